import dataclasses
import itertools
import math

import numpy as np
import pytest
from scipy import stats

import annealer
from annealer import InputError, PluginError, kernel
from annealer.run import pace
from toys import RUNGS, CommitSpins, Ladder, PlainSpins, RollbackSpins, at, ground, same_runs, spins


@pytest.mark.parametrize("kind", RUNGS)
@pytest.mark.parametrize("interpret", [False, True])
def test_every_rung_takes_the_same_walk(kind, interpret):
    settings = {"schedule": {"start": 9, "end": 2}, "steps": 3000, "seed": 3}
    result = annealer.solve(spins(kind), interpret=interpret, **settings)
    assert result.engine == ("interpreted" if interpret or kind is PlainSpins else "compiled")
    assert same_runs(result, annealer.solve(spins(), **settings))


@pytest.mark.parametrize("acceptance", ["exponential", "barker"])
def test_final_states_follow_the_gibbs_law(acceptance):
    problem = CommitSpins(fields=[0.3, -0.8, 1.1])
    result = annealer.solve(
        problem, schedule=at(1.5), acceptance=acceptance, steps=60, runs=3000, workers=1, seed=1
    )
    states = list(itertools.product([-1.0, 1.0], repeat=3))
    finals = [tuple(run.final_state) for run in result.runs]

    def fit(temperature):
        weights = np.exp([-problem.energy(state) / temperature for state in states])
        counts = [finals.count(state) for state in states]
        return stats.chisquare(counts, weights / weights.sum() * len(finals)).pvalue

    assert fit(1.5) > 0.001 > fit(1.8)


@pytest.mark.parametrize("kind", RUNGS)
def test_the_best_state_is_the_lowest_one_visited(kind):
    result = annealer.solve(spins(kind), schedule=at(12), steps=500, seed=2)
    assert len(result.trace) == 501  # a row for each step
    assert result.energy == result.trace.energy.min() < result.final_energy
    assert result.energy == result.problem.energy(result.state)
    assert list(result.trace.best_energy) == list(np.minimum.accumulate(result.trace.energy))


def test_a_descent_does_not_copy_the_state_at_each_improvement():
    copies = []

    class Counting(RollbackSpins):
        preflight = False

        def copy_state(self, state):
            copies.append(1)
            return state.copy()

    annealer.solve(spins(Counting, 400), schedule=at(0), steps=5000, interpret=True, seed=1)
    assert len(copies) < 5


def test_a_large_state_still_reports_a_state_of_its_energy():
    problem = spins(RollbackSpins, 50_000)
    result = annealer.solve(problem, sweeps=30, seed=1)
    assert result.energy == problem.fields @ result.state < 0.999 * ground(problem)


def test_a_move_may_point_into_a_state_of_objects():
    @dataclasses.dataclass
    class Lamp:
        on: bool

    class Lamps(annealer.Problem):
        def initial(self, rng):
            return [Lamp(True) for _ in range(12)]

        def energy(self, lamps):
            return sum(lamp.on for lamp in lamps)

        def propose(self, lamps, rng, scale):
            lamp = rng.choice(lamps)
            lamp.on = not lamp.on
            return 1 if lamp.on else -1, lamp

        def rollback(self, lamps, lamp):
            lamp.on = not lamp.on

    result = annealer.solve(Lamps(), schedule=at(2), steps=400, seed=1)
    assert result.energy == result.trace.energy.min() < result.final_energy


def test_where_python_takes_control_does_not_change_the_result(monkeypatch):
    settings = {"schedule": "adaptive", "steps": 20_000, "stall": 9000, "seed": 5}
    whole = annealer.solve(spins(), **settings)
    monkeypatch.setattr(pace.Pace, "steps_in", lambda self, seconds: 7)
    assert same_runs(whole, annealer.solve(spins(), **settings))


def test_a_schedule_in_python_drives_a_compiled_problem():
    seen = []

    class Halving(annealer.Schedule):
        def next_stage(self, last):
            seen.append(last)
            return (100 if last.number < 3 else 0), 8.0 / 2**last.number, 1.0

    result = annealer.solve(Ladder(rise=-1), schedule=Halving(), steps=1000)
    assert (result.engine, result.stop_reason, result.steps) == ("compiled", "schedule", 300)
    assert [(s.step, s.used, s.temperature, s.acceptance_rate, s.energy) for s in seen[1:]] == [
        (100, 0.1, 8, 1, -100),
        (200, 0.2, 4, 1, -200),
        (300, 0.3, 2, 1, -300),
    ]


def test_a_rule_in_python_takes_the_same_walk():
    def metropolis(n, T, delta, old, new):
        return math.exp(min(0, -delta / T))

    rule = {"type": "general", "probability": metropolis}
    result = annealer.solve(spins(), acceptance=rule, steps=2000, seed=1)
    assert result.engine == "interpreted"
    assert result.solution == annealer.solve(spins(), steps=2000, seed=1).solution


def test_functions_are_enough():
    def step(x, rng):
        return x + rng.normal(0, 0.3)

    result = annealer.anneal(
        lambda x: 5 - (x - 2) ** 2, step, 0.0, maximize=True, steps=5000, seed=1
    )
    assert result.solution == pytest.approx(2, abs=0.01)
    assert result.objective == -result.energy == pytest.approx(5, abs=1e-4)


def test_kernel_functions_are_compiled_and_leave_the_start_alone():
    @kernel
    def energy(x):
        return (x[0] - 2) ** 2

    @kernel
    def step(x, rng):
        x[0] += rng.uniform(-0.5, 0.5)

    start = np.zeros(1)
    result = annealer.anneal(energy, step, start, steps=20_000, seed=1)
    assert (result.engine, start[0]) == ("compiled", 0)
    assert result.solution == pytest.approx([2], abs=0.01)


def test_a_kernel_may_return_a_new_state_but_not_a_change():
    energy = kernel(lambda x: abs(x[0] - 2.0))
    backwards = kernel(lambda x, rng: (x + rng.integers(-1, 2))[::-1])
    assert annealer.anneal(energy, backwards, np.zeros(2), steps=99, seed=1).solution == [2, 2]
    with pytest.raises(PluginError, match="move returned the number"):
        annealer.anneal(energy, kernel(lambda x, rng: 1.0), np.zeros(2))


def walk_on_integers(energy, start=0, **settings):
    return annealer.anneal(
        energy, lambda k, rng: k + rng.choice((-1, 1)), start, seed=1, **settings
    )


def test_an_infinite_energy_is_never_accepted():
    always = {"type": "general", "probability": "1"}
    result = walk_on_integers(
        lambda k: -k if abs(k) <= 3 else math.inf, acceptance=always, steps=500
    )
    assert result.solution == 3
    assert np.isfinite(result.trace.energy).all()


def test_a_forbidden_start_is_left_or_reported():
    assert walk_on_integers(lambda k: abs(k) if abs(k) > 3 else math.inf, steps=900).energy == 4
    stuck = walk_on_integers(lambda k: math.inf, steps=50)
    assert "infinite" in stuck.violation
    assert "INFEASIBLE" in repr(stuck)


def test_a_sum_of_changes_does_not_blur_a_small_energy():
    result = walk_on_integers(lambda k: 1e-9 + 1e9 * k**2, start=20, steps=500, target=1e-9)
    assert (result.energy, result.stop_reason) == (1e-9, "target")


def test_nan_is_an_error_that_says_where():
    with pytest.raises(PluginError, match=r"energy.*(?i:nan)"):
        walk_on_integers(lambda k: math.nan if k == 9 else -k, schedule=at(1), steps=500)
    with pytest.raises(PluginError, match="'general' gave NaN at step 0"):
        annealer.solve(
            Ladder(rise=1), acceptance={"type": "general", "probability": "sqrt(-delta)"}
        )
    with pytest.raises(InputError, match=r"fields has NaN at \[1\]"):
        CommitSpins(fields=[1, math.nan])


class ReturnsTheEnergy(CommitSpins):
    @kernel
    def propose(self, spins, rng, scale):
        site = rng.integers(len(spins))
        return self.energy(spins) - 2 * self.fields[site] * spins[site], site


class DoesNotUndo(RollbackSpins):
    @kernel
    def rollback(self, spins, site):
        pass


class SharesItsCopies(PlainSpins):
    def copy_state(self, state):
        return state


class ReturnsItsChange(PlainSpins):
    def move(self, spins, rng, scale):
        return 1.0


class HalfMarked(CommitSpins):
    def commit(self, spins, site):
        spins[site] *= -1


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        (ReturnsTheEnergy, "propose"),
        (DoesNotUndo, "rollback"),
        (SharesItsCopies, "copy_state"),
        (ReturnsItsChange, "move"),
        (HalfMarked, "commit"),
    ],
)
@pytest.mark.parametrize("preflight", [True, False])
def test_a_broken_problem_is_caught_and_its_method_named(kind, method, preflight, monkeypatch):
    monkeypatch.setattr(kind, "preflight", preflight)
    with pytest.raises(PluginError, match=rf"{kind.__name__}\.{method}"):
        annealer.solve(spins(kind), steps=3000, seed=1, interpret=True)


def test_a_schedule_that_goes_negative_is_named():
    class Freezing(annealer.Schedule):
        def next_stage(self, last):
            return 10, 1.0 - last.number, 1.0

    with pytest.raises(PluginError, match=r"Freezing\.next_stage .* at step 20"):
        annealer.solve(spins(), schedule=Freezing(), steps=100)
