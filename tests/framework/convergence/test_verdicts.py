import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annealer
from annealer.convergence.depth import climbs, irreversible_move
from annealer.convergence.landscape import list_landscape
from annealer_problems.chain import Chain

GEOMETRIC = {"type": "geometric", "start": 2, "end": 0.01}
SKEWED = [[0.5, 0.1, 0.4], [0.3, 0.3, 0.4], [0.2, 0.2, 0.6]]
GREEDY = "1 if delta <= 0 else 0"


def on_a_line(*costs):
    moves = (np.eye(len(costs), k=1) + np.eye(len(costs), k=-1)) / 4
    return Chain(costs=costs, proposal=moves + np.diag(1 - moves.sum(axis=1)))


def logarithmic(c):
    return {"type": "logarithmic", "c": c}


def general(probability, limit=GREEDY):
    return {"type": "general", "probability": probability, "limit": limit}


def judge(problem, schedule=GEOMETRIC, acceptance="exponential", steps=50, **settings):
    """Interpreted, as a verdict needs no long run."""
    settings |= {"schedule": schedule, "acceptance": acceptance, "steps": steps}
    return annealer.converge(problem, runs=0, interpret=True, **settings)


@pytest.mark.parametrize(
    ("schedule", "verdict"),
    [
        (logarithmic(2), "converges"),
        (logarithmic(5), "converges"),
        (logarithmic(1.999), "does-not-converge"),
        (logarithmic(1), "does-not-converge"),
        (logarithmic(0), "does-not-converge"),
        (GEOMETRIC, "does-not-converge"),
        (GEOMETRIC | {"type": "adaptive", "cooling": 0.1}, "does-not-converge"),
    ],
)
def test_hajek(schedule, verdict):
    found = judge(on_a_line(1, 3, 0, 2), schedule)
    assert (found.verdict, found.depth, found.least_constant) == (verdict, 2, 2)
    assert "for ever" in found.reason
    assert "state 0" in found.reason
    assert found.forgets_start == (verdict == "converges")
    if verdict == "converges":
        assert found.limit.tolist() == [0, 0, 1, 0]


def test_rounding_decides_neither_the_constant_nor_a_tie():
    assert judge(on_a_line(0.1, 0.1 + 0.2, 0), logarithmic(0.2)).verdict == "converges"
    assert judge(on_a_line(0.1 + 0.2, 1, 0.3)).depth == 0
    assert judge(on_a_line(1e-12, 3e-12, 0), logarithmic(1e-12)).verdict == "does-not-converge"


def test_converging_and_forgetting_the_start_are_two_questions():
    found = judge(on_a_line(0, 2, 0), logarithmic(1), steps=3000)
    assert (found.verdict, found.depth, found.forgets_start) == ("converges", 0, False)
    assert found.limit is None
    assert found.optimal_mass > 0.999
    assert found.spread > 0.4
    assert judge(on_a_line(0, 2, 0), logarithmic(2)).forgets_start


@pytest.mark.parametrize("schedule", [GEOMETRIC, logarithmic(0.1), logarithmic(1000)])
@pytest.mark.parametrize("acceptance", ["exponential", "barker", "threshold", "tsallis"])
def test_every_fall_to_zero_converges_with_a_uniform_proposal(schedule, acceptance):
    found = judge(Chain(costs=[0, 2, 0]), schedule, acceptance)
    assert (found.verdict, found.depth, found.forgets_start) == ("converges", 0, True)
    assert_allclose(found.limit, [0.5, 0, 0.5])
    assert found.hypotheses[1].holds == (acceptance != "barker")


@pytest.mark.parametrize(
    "acceptance",
    [
        "exponential",
        {"type": "tsallis", "q": 2.5},
        general("min(1, (n + 1) ** -delta)"),
        general("min(1, (n + 1) ** -delta)", "min(1, (n + 1) ** -delta)"),
        general("min(1, (n + 1) ** (-delta / 1000))"),
        general("1 if delta <= 0 else 1 / ln(n + 3)"),
    ],
)
def test_the_limit_need_not_be_uniform_on_the_minima(acceptance):
    found = judge(Chain(costs=[0, 0, 1], proposal=SKEWED), logarithmic(1), acceptance)
    assert (found.verdict, found.forgets_start) == ("converges", True)
    assert "general-acceptance theorem" in found.reason
    assert_allclose(found.limit, [3 / 4, 1 / 4, 0])
    assert found.assumptions


@pytest.mark.parametrize(
    "probability",
    [
        "1 if delta <= 0 else 0.01 + 1 / (n + 1)",
        "1 if delta <= 0 else 0.01 + 1 / ln(n + 3)",
        "min(1, exp(-delta / (T * ln(n + 2))))",  # the cooling cancels out
        "1 if delta <= 0 else n % 2",
        "1 if delta <= 0 else 1e-9",
    ],
)
def test_a_false_limit_is_not_believed(probability):
    found = judge(Chain(costs=[0, 1]), logarithmic(1), general(probability))
    assert (found.verdict, found.limit) == ("undecided", None)
    assert "is in doubt" in found.reason


def test_a_rule_that_keeps_climbing_does_not_converge():
    climbing = "1 if delta <= 0 else 0.25"
    found = judge(Chain(costs=[0, 1]), acceptance=general(climbing, climbing))
    assert found.verdict == "does-not-converge"
    assert_allclose(found.limit, [0.8, 0.2])
    assert "from state 0 to 1" in found.hypotheses[1].failure


@pytest.mark.parametrize("acceptance", ["exponential", "barker"])
@pytest.mark.parametrize("temperature", [1, 0.01])
def test_a_constant_temperature_tends_to_the_gibbs_law(acceptance, temperature):
    found = judge(
        on_a_line(1, 3, 0, 2), {"type": "constant", "temperature": temperature}, acceptance
    )
    weights = np.exp(-found.energies / temperature)
    assert (found.verdict, found.forgets_start) == ("does-not-converge", True)
    assert_allclose(found.limit, weights / weights.sum(), rtol=1e-9)


def test_the_exponential_rule_is_known_by_its_behaviour():
    for rule in general("min(1, exp(-delta / T))"), {"type": "tsallis", "q": 1}:
        assert judge(on_a_line(1, 3, 0, 2), logarithmic(2), rule).verdict == "converges"


@pytest.mark.parametrize(
    ("schedule", "acceptance", "cause"),
    [
        (GEOMETRIC | {"type": "linear"}, "exponential", "no law"),
        ({"type": "piecewise", "points": [[0, 1], [1, 0]]}, "exponential", "no law"),
        (logarithmic(9), general("min(1, exp(-delta / T))", None), "declares no limit"),
        (logarithmic(3), general("min(1, exp(-2 * delta / T))"), "is not exp"),
        (logarithmic(9), {"type": "tsallis", "q": 1.0001}, "is not exp"),
        (logarithmic(9), "threshold", "state 0 never proposes 2"),
    ],
)
def test_undecided_still_has_its_evidence(schedule, acceptance, cause):
    found = judge(on_a_line(1, 3, 0, 2), schedule, acceptance)
    assert (found.verdict, found.forgets_start, found.limit) == ("undecided", None, None)
    assert cause in found.reason
    assert 0.25 < found.optimal_mass < 1


def test_proposals_outside_hajeks_theorem():
    one_way = judge(Chain(costs=[1, 3, 0, 2], proposal=np.roll(np.eye(4), 1, 1)), logarithmic(9))
    assert (one_way.verdict, one_way.least_constant) == ("undecided", None)
    assert "no way back is as low" in one_way.reason
    apart = judge(Chain(costs=[0, 1], proposal=np.eye(2)), logarithmic(9))
    assert (apart.verdict, apart.depth) == ("does-not-converge", math.inf)


def test_depth_and_weak_reversibility_against_their_definitions():
    rng, seen = np.random.default_rng(3), set()
    for trial in range(150):
        size = rng.integers(2, 8)
        costs, edges = rng.integers(5, size=size), rng.random((size, size)) < 0.3
        edges |= np.eye(size, dtype=bool) | (edges.T & (trial % 2 == 0))
        # The least height at which each state reaches each other, over all paths.
        height = np.where(edges, np.maximum.outer(costs, costs), np.inf)
        for via, i, j in itertools.product(range(size), repeat=3):
            height[i, j] = min(height[i, j], max(height[i, via], height[via, j]))
        depths = [
            height[i, costs < cost].min() - cost
            for i, cost in enumerate(costs)
            if cost > costs.min()
        ]

        problem = Chain(costs=costs, proposal=edges / edges.sum(axis=1, keepdims=True))
        landscape = list_landscape(problem.build("converge"))
        depth = climbs(landscape, np.flatnonzero(landscape.optimal)).max()
        weakly_reversible = irreversible_move(landscape) is None
        assert depth == max(depths, default=0)
        assert weakly_reversible == np.array_equal(height, height.T)
        seen.add((depth, weakly_reversible))
    assert len(seen) >= 8


def test_the_constant_on_the_screen_is_enough():
    assert "c >= 0.3333334\n" in repr(judge(on_a_line(1, 4 / 3, 0)))
