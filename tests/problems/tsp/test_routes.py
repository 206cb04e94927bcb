"""Both moves against brute force, and the cases on which other solvers stumble."""

import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import annealer
from annealer import InputError
from annealer.checks import check as check_module
from annealer_problems.tsp import Tsp

both_moves = pytest.mark.parametrize("move", ["two-opt", "large-step"])
SHAPES = {
    "tour": {},
    "tour from": {"first": 2},
    "path": {"open": True},
    "path from": {"open": True, "first": 2},
    "path to": {"last": 0},
    "path between": {"first": 2, "last": 0},
}


def solve(move, steps=None, **settings):
    return annealer.solve(Tsp(move=move, **settings), seed=1, steps=steps)


def routes(matrix, open=False, first=None, last=None, fixed=()):
    """Every order that keeps to the settings, with its length."""
    table, is_symmetric, found = matrix.tolist(), np.array_equal(matrix, matrix.T), {}
    for order in itertools.permutations(range(len(table))):
        if first in (None, order[0]) and last in (None, order[-1]):
            legs = list(itertools.pairwise(order + order[: not open and last is None]))
            if all(edge in legs or (is_symmetric and edge[::-1] in legs) for edge in fixed):
                found[order] = sum(table[a][b] for a, b in legs if a != b)
    return found


def instance(kind, cities, rng):
    """Its settings, and its distances. The matrices break the triangle inequality."""
    if kind == "points":
        points = rng.random((cities, 2))
        return {"points": points}, cdist(points, points)
    matrix = rng.random((cities, cities)) ** 3 - 0.1
    if "sparse" in kind:
        matrix[rng.random(matrix.shape) < 0.3] = math.inf
    if "one-way" not in kind:
        matrix = np.triu(matrix, 1) + np.triu(matrix, 1).T
    return {"matrix": matrix}, matrix


def assert_optimal(move, source, matrix, **settings):
    known = routes(matrix, **settings)
    if not known:
        with pytest.raises(InputError, match="no route can keep to the fixed edges"):
            solve(move, **source, **settings)
        return
    result, best = solve(move, **source, **settings), min(known.values())
    assert known[tuple(result.solution)] == pytest.approx(best), settings
    assert (result.violation is None) == (best < math.inf)
    assert result.violation or result.objective == pytest.approx(best)


KINDS = ["points", "matrix", "one-way", "sparse", "sparse one-way"]


@both_moves
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_defaults_find_the_optimum(move, kind, shape):
    rng = np.random.default_rng([KINDS.index(kind), list(SHAPES).index(shape)])
    for cities, edges in (7, 0), (7, 1), (6, 2), (6, 3), (4, 2), (3, 1):
        fixed = [tuple(rng.permutation(cities)[:2].tolist()) for _ in range(edges)]
        assert_optimal(move, *instance(kind, cities, rng), **SHAPES[shape], fixed=fixed)


@both_moves
@pytest.mark.parametrize("kind", ["points", "one-way"])
@pytest.mark.parametrize("cities", [1, 2, 3])
def test_the_smallest_instances(move, kind, cities):
    source, matrix = instance(kind, cities, np.random.default_rng(cities))
    ends = {"first": cities - 1, "last": 0}
    for settings in {}, {"open": True}, {"open": True, "first": cities - 1}, {"last": 0}, ends:
        assert_optimal(move, source, matrix, **settings)


@both_moves
@pytest.mark.parametrize("kind", ["points", "one-way"])
def test_fixed_edges_may_leave_no_choice(move, kind):
    ring = [(0, 2), (2, 1), (1, 4), (4, 3), (3, 0)]
    source, matrix = instance(kind, 5, np.random.default_rng(0))
    for fixed, shape in itertools.product([ring, ring[1:], ring[2:]], SHAPES.values()):
        assert_optimal(move, source, matrix, **shape, fixed=fixed)


@both_moves
@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([[0.1, 0.1]] * 12, 0),
        ([[0.1 * x, 0] for x in (3, 9, 0, 5, 1, 7, 11, 2, 8, 4, 10, 6)], 2.2),
        ([[3, 2], [3, 3], [0, 1], [1, 2], [2, 1]], 3 + 2 * math.sqrt(2) + math.sqrt(5)),
        ([[0.1 * x, 0.1 * y] for x in range(4) for y in range(4)], 1.6),
    ],
    ids=["equal", "line", "ties", "grid"],
)
def test_ties_do_not_stop_the_search_from_ending(move, points, length):
    result = solve(move, points=points)
    assert sorted(result.solution) == list(range(len(points)))
    assert result.objective == pytest.approx(length)


@both_moves
@pytest.mark.parametrize(("factor", "toll"), [(1e-9, 0), (1e9, 0), (1, 1e6), (1, -50)])
def test_quality_does_not_depend_on_the_unit_or_on_a_toll(move, factor, toll):
    angles = np.random.default_rng(0).random(25) * 2 * math.pi
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    result = solve(move, matrix=cdist(points, points) * factor + toll)
    turns = np.diff(np.argsort(np.argsort(angles))[result.solution]) % 25
    assert set(turns) in ({1}, {24})


@both_moves
@pytest.mark.parametrize("large", [1e9, 2**63 - 1, 1e308])
def test_a_large_number_may_stand_for_no_edge(move, large):
    _, matrix = instance("sparse one-way", 7, np.random.default_rng(1))
    result = solve(move, matrix=np.minimum(matrix, large))
    assert result.objective == pytest.approx(min(routes(matrix).values()))


@both_moves
def test_it_says_when_it_found_no_route(move):
    petersen = nx.petersen_graph()  # it has a path through all its nodes, but no such cycle
    nx.set_edge_attributes(petersen, 1, "weight")
    tour, path = solve(move, graph=petersen), solve(move, graph=petersen, open=True)
    assert "no route was found" in tour.violation
    assert "needs 1 that is missing" in repr(tour)
    assert (path.violation, path.objective) == (None, 9)
    assert nx.is_path(petersen, path.solution)


@both_moves
def test_a_warm_start_is_in_the_users_labels(move):
    problem = Tsp(points=[[0, 0], [3, 0], [3, 4], [0, 4]], labels=list("abcd"), move=move)
    assert annealer.solve(problem, start=list("acbda"), steps=0).objective == 18
    for start, message in ("abc", "visits 'd' 0 times"), ("abce", "no city 'e'"):
        with pytest.raises(InputError, match=f"start.* {message}"):
            annealer.solve(problem, start=list(start))


def law_p_value(matrix, settings, interpret, temperature, assumed):
    """Of the draws against the Gibbs law at the assumed temperature."""
    draws = 1000 if interpret else 20_000
    sampling = {"steps": 48 * draws, "thin": 8, "chains": 1, "draws": draws, "keep_states": True}
    problem = Tsp(matrix=matrix, **settings)
    samples = annealer.sample(problem, temperature, seed=1, interpret=interpret, **sampling)
    assert samples.engine == ("interpreted" if interpret else "compiled")
    is_symmetric = np.array_equal(matrix, matrix.T)

    def legs(order):
        pairs = itertools.pairwise([*order, "depot" if settings.get("open") else order[0]])
        return frozenset(tuple(sorted(leg)) if is_symmetric else leg for leg in pairs)

    counts = Counter(map(legs, np.asarray(samples.points[0].states)[0].tolist()))
    lengths = {legs(order): length for order, length in routes(matrix, **settings).items()}
    law = np.exp(-np.array(list(lengths.values())) / assumed)
    expected = law / law.sum() * counts.total()
    return stats.chisquare([counts[route] for route in lengths], expected).pvalue


@pytest.mark.parametrize("interpret", [False, True], ids=["compiled", "interpreted"])
def test_two_opt_samples_the_gibbs_law(interpret):
    _, matrix = instance("points", 6, np.random.default_rng(0))
    assert law_p_value(matrix, {}, interpret, 0.5, assumed=0.5) > 1e-3


def test_the_law_at_another_temperature_is_told_apart():
    _, matrix = instance("points", 6, np.random.default_rng(0))
    assert law_p_value(matrix, {}, False, 0.5, assumed=0.55) < 1e-3


@pytest.mark.parametrize("settings", [{}, {"open": True, "first": 3}], ids=["tour", "path"])
def test_two_opt_samples_the_law_with_one_way_fixed_edges(settings):
    _, matrix = instance("one-way", 6, np.random.default_rng(0))
    assert law_p_value(matrix, settings | {"fixed": [(4, 1)]}, False, 1.0, assumed=1.0) > 1e-3


@both_moves
@pytest.mark.parametrize(
    ("kind", "cities", "settings"),
    [
        ("points", 30, {}),
        ("sparse", 6, {"open": True, "first": 2}),
        ("one-way", 7, {"fixed": [(3, 1), (1, 5)]}),
    ],
)
def test_the_moves_pass_the_checks(move, kind, cities, settings, monkeypatch):
    monkeypatch.setattr(check_module, "TRIAL_SECONDS", 0.02)
    source, _ = instance(kind, cities, np.random.default_rng(0))
    annealer.assert_valid(Tsp(move=move, **source, **settings))
