"""The sampled law against enumeration."""

import math

import numpy as np
import pytest

import annealer
from annealer import kernel
from sampled import CommitRing, KernelRing, PlainRing, SweptRing, follows_the_law


def sampled(problem, temperatures=0.8, **settings):
    defaults = {"steps": 12_000, "thin": 20, "seed": 1, "workers": 1}
    return annealer.sample(problem, temperatures, **defaults | settings)


@pytest.mark.parametrize("forwards", [0.5, 0.7], ids=["symmetric", "hastings"])
@pytest.mark.parametrize("kind", [PlainRing, KernelRing, CommitRing])
def test_every_rung_samples_the_gibbs_law(kind, forwards):
    problem = kind(forwards=forwards)
    samples = sampled(problem, steps=24_000, thin=80)
    assert follows_the_law(problem, samples.points[0])
    assert samples.engine == ("interpreted" if kind is PlainRing else "compiled")


class Lopsided(PlainRing):
    """Claims to be reversible, but does not make up for its drift."""

    def log_ratio(self, state, new):
        return 0.0


def test_a_wrong_move_fails_the_same_harness():
    problem = Lopsided(forwards=0.7)
    assert not follows_the_law(problem, sampled(problem, steps=24_000, thin=80).points[0])


def test_barkers_rule_samples_the_same_law_with_a_hastings_ratio():
    problem = PlainRing(forwards=0.7)
    samples = sampled(problem, acceptance="barker", steps=24_000, thin=80)
    assert follows_the_law(problem, samples.points[0])


BARRIERS = np.array([0.0, 6.0, 0.2, 6.0, 0.1, 6.0])


def test_exchange_samples_wells_that_single_chains_cannot_leave():
    problem, temperatures = CommitRing(costs=BARRIERS, forwards=0.6), [2.0, 0.2, 5.0, 0.7]
    alone = sampled(problem, 0.2, steps=200_000)
    assert not alone.reliable
    assert "UNRELIABLE" in repr(alone)

    samples = sampled(problem, temperatures, steps=1_000_000, thin=1, exchange=True)
    assert samples.temperatures.tolist() == temperatures
    assert [point.swap_rate is None for point in samples.points] == [False, False, True, False]
    for point in samples.points:
        assert follows_the_law(problem, point)
        for name, found in point.observables.items():
            assert abs(found.mean - point.exact[name]) < 4 * found.error
    assert samples.at(0.2).observables["site"].reliable


def test_the_rates_are_those_of_the_exact_chain():
    problem = CommitRing()
    cold, hot = sampled(problem, [0.5, 2.0], steps=200_000, thin=1, exchange=True).points
    costs, cold_law, hot_law = problem.costs, problem.law(0.5), problem.law(2.0)
    swaps = np.minimum(1, np.exp((costs[:, None] - costs) * (1 / 0.5 - 1 / 2.0)))
    assert cold.swap_rate == pytest.approx(cold_law @ swaps @ hot_law, abs=0.01)
    moves = [np.minimum(1, np.exp((costs - np.roll(costs, way)) / 2.0)) for way in (1, -1)]
    assert hot.acceptance_rate == pytest.approx(hot_law @ np.mean(moves, axis=0), abs=0.01)


def test_tau_is_that_of_the_exact_chain():
    problem, sites = CommitRing(), np.arange(6)
    law, steps = problem.law(0.8), np.zeros((6, 6))
    for way in (1, -1):
        steps[sites, np.roll(sites, way)] = np.minimum(1, np.roll(law, way) / law) / 2
    steps += np.diag(1 - steps.sum(axis=1))
    centred = sites - law @ sites
    sums = np.linalg.solve(np.eye(6) - steps + law, centred)  # of steps^k @ centred, from k = 0
    tau = 2 * (law * centred) @ sums / (law @ centred**2) - 1
    found = sampled(problem, steps=200_000, thin=1).observables["site"]
    assert found.tau == pytest.approx(tau, rel=0.12)


def test_error_bars_cover_the_truth_as_often_as_they_claim():
    temperatures = np.linspace(0.8, 0.81, 300)  # as many independent trials
    points = sampled(CommitRing(forwards=0.6), temperatures, steps=8000, thin=1, draws=400).points
    for name in ("energy", "site", "site_variance", "heat_capacity"):
        found = [(point.observables[name], point.exact[name]) for point in points]
        sigmas = np.array([abs(one.mean - truth) / one.error for one, truth in found])
        assert np.mean(sigmas < 1) == pytest.approx(0.683, abs=0.08)
        assert np.mean(sigmas < 2) == pytest.approx(0.954, abs=0.04)
        assert np.mean([one.reliable for one, _ in found]) > 0.98


def test_chains_that_are_all_stuck_are_given_away_by_a_hotter_temperature():
    costs = np.array([1.0, 1.1, 4.0, -3.0, -2.9, 4.0])
    cold, hot = sampled(CommitRing(costs=costs), [0.1, 1.0], start=[0], steps=400_000).points
    assert cold.observables["site"].rhat < 1.01
    assert "stuck" in cold.observables["site"].doubt
    assert hot.reliable


def test_a_problems_own_sweep_is_used_in_whole_sweeps():
    samples = sampled(SweptRing(), steps=200_005)
    assert (samples.engine, samples.steps) == ("vector", 4 * 200_010)
    assert follows_the_law(SweptRing(), samples.points[0])


class FreeBits(annealer.Problem):
    """Every flip is accepted, so the parity of the state is that of the step."""

    size: int
    reversible = True

    def initial(self, rng):
        return [0] * self.size

    def energy(self, bits):
        return 0.0

    def move(self, bits, rng, scale):
        bits[rng.integers(self.size)] ^= 1

    def observable_names(self):
        return ("blank",)

    def observe(self, bits, values):
        values[0] = not any(bits)


@pytest.mark.parametrize("size", [2, 3])
def test_a_walk_of_period_two_is_measured_in_both_phases(size):
    point = sampled(FreeBits(size=size), steps=4000, thin=1, draws=400).points[0]
    blank = point.observables["blank"]
    assert abs(blank.mean - 2.0**-size) < 4 * blank.error < 0.04
    assert point.draws["blank"].mean() == pytest.approx(2.0**-size, abs=0.05)


class Wells(annealer.Problem):
    """Two narrow wells. The start is in the one that holds a fifth of the mass at T = 1."""

    width: float
    reversible = uses_scale = True

    def initial(self, rng):
        return np.zeros(1)

    @kernel
    def energy(self, x):
        position = x[0] / self.width
        return min(position**2 / 2 + math.log(4), (position - 30) ** 2 / 2)

    @kernel
    def move(self, x, rng, scale):
        x[0] += rng.uniform(-scale, scale)

    def observable_names(self):
        return ("far",)

    @kernel
    def observe(self, x, values):
        values[0] = x[0] > 15 * self.width


@pytest.mark.parametrize("width", [1e-6, 1.0, 1e4])
def test_the_step_scale_is_tuned_and_yet_leaves_its_well(width):
    point = sampled(Wells(width=width), 1.0, steps=200_000, thin=1).points[0]
    assert 2 < point.scale / width < 10
    assert point.acceptance_rate == pytest.approx(0.35, abs=0.05)
    assert point.reliable
    assert abs(point.observables["far"].mean - 0.8) < 4 * point.observables["far"].error < 0.05


def test_a_scale_that_is_given_is_kept():
    point = sampled(Wells(width=1.0), 1.0, scale=0.5, thin=1).points[0]
    assert point.scale == 0.5
    assert point.observables["far"].mean == 0
    assert not point.observables["far"].reliable
