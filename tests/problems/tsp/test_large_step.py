"""The parts of the large step against plain references, and the whole against known optima."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree

import annealer
from annealer.compile import clock
from annealer_problems.tsp import Tsp
from annealer_problems.tsp.search import candidates, ranking, spanning
from annealer_problems.tsp.search.neighbours import near_edges


def scattered(cities, seed=0):
    return np.random.default_rng(seed).random((cities, 2))


def length(points, order):
    return np.linalg.norm(points[order] - points[np.roll(order, 1)], axis=1).sum()


@pytest.mark.parametrize("size", [5, 128, 129, 1000])
def test_the_ranking_follows_a_list_through_reversals(size):
    rng = np.random.default_rng(size)
    order = rng.permutation(size).astype(np.uint32)
    ranks, reverse = ranking.ranking_of(order), annealer.compiled(ranking.reverse)
    for _ in range(500):
        low, high = sorted(rng.integers(size, size=2).tolist())
        reverse(ranks, low, high)
        order[low : high + 1] = order[low : high + 1][::-1]
        assert np.array_equal(ranking.order_of(ranks), order)


def test_the_sparse_graph_holds_the_nearest_and_its_tree_is_least():
    problem = Tsp(points=scattered(700) ** 3).build("solve")
    points = problem.places
    ends = near_edges(problem.node_metric, points, np.arange(700, dtype=np.uint32), 6, 2)
    nearest = KDTree(points).query(points, 2)[1]
    assert {*map(frozenset, nearest.tolist())} <= {*map(frozenset, ends.tolist())}

    edges = spanning.Edges(ends, np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1))
    tree = spanning.span(edges, np.zeros(700), spanning.empty_forest(edges, 700))
    least = minimum_spanning_tree(coo_array((edges.lengths, ends.T.astype(np.int32)), (700, 700)))
    assert edges.lengths[tree].sum() == pytest.approx(least.sum())


def test_merging_gives_a_tour_that_is_shorter_by_what_it_says():
    points = scattered(1000)
    result = annealer.solve(Tsp(points=points), steps=200, runs=2, seed=1)
    problem, (tour, donor) = result.problem, (run.state for run in result.runs)
    before, given = length(points, problem.decode(tour)), problem.decode(donor)
    change = problem.merge(tour, donor, np.random.default_rng(0))
    assert sorted(problem.decode(tour)) == list(range(1000))
    assert length(points, problem.decode(tour)) == pytest.approx(before + change)
    assert change < 0
    assert problem.decode(donor) == given


def test_merged_replicas_repeat_and_beat_separate_runs():
    cities, settings = Tsp(points=scattered(1000)), {"steps": 200, "seed": 1}
    merged = annealer.solve(cities, replicas=8, **settings)
    assert annealer.solve(cities, replicas=8, **settings).solution == merged.solution
    assert merged.objective < 0.999 * annealer.solve(cities, runs=8, **settings).objective


@pytest.mark.parametrize("ends", [{}, {"open": True}, {"open": True, "first": 0}])
def test_kicks_go_on_improving_a_local_optimum(ends):
    cities = Tsp(points=scattered(1000), **ends)
    descended, kicked = (annealer.solve(cities, steps=n, seed=1).objective for n in (126, 3000))
    assert kicked < 0.998 * descended


@pytest.mark.parametrize("name", ["tsplib/kroA100.tsp", "tsplib/pcb442.tsp", "atsp/ftv70.atsp"])
def test_the_defaults_reach_a_published_optimum(data, name):
    optimum = {"kroA100": 21282, "pcb442": 50778, "ftv70": 1950}[(data / name).stem]
    assert annealer.solve(data / name, target=optimum, seed=1).objective == optimum


@pytest.mark.parametrize(("seconds", "width", "factor"), [(0, 1, 1.5), (0.2, 5, 1.25)])
@pytest.mark.parametrize("is_open", [False, True])
def test_a_short_time_limit_buys_a_rougher_start(seconds, width, factor, is_open, monkeypatch):
    monkeypatch.setattr(candidates, "time_left", lambda: seconds)
    problem = Tsp(points=scattered(40_000), open=is_open).build("solve")
    with clock.time_limit(seconds and 60):
        tour = problem.initial(np.random.default_rng(0))
    assert problem.graph.candidates.shape[1] == width + 1 + is_open
    assert sorted(problem.decode(tour)) == list(range(40_000))
    assert problem.energy(tour) < factor * 0.7124 * 40_000**0.5
