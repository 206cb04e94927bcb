"""What the preflight may cost, and that it leaves no mark."""

import numpy as np
import pytest

import annealer
from annealer import kernel
from annealer.checks.preflight import preflight
from annealer.compile import clock
from annealer.compile.rng import stream
from toys import CommitSpins, PlainSpins, same_runs, spins


def counting(evaluations):
    class Counted(PlainSpins):
        def energy(self, state):
            evaluations.append(state)
            return super().energy(state)

    return spins(Counted)


@pytest.mark.parametrize("kind", [PlainSpins, CommitSpins])
def test_it_never_changes_the_result(kind, monkeypatch):
    checked = annealer.solve(spins(kind), steps=2000, seed=3)
    monkeypatch.setattr(kind, "preflight", False)
    assert same_runs(checked, annealer.solve(spins(kind), steps=2000, seed=3))


@pytest.mark.parametrize(("budget", "most"), [(1, 6), (100, 10), (10_000, 500)])
def test_it_takes_few_evaluations_of_a_small_budget(budget, most):
    problem = counting(evaluations := [])
    preflight(problem, problem.initial(stream(0)), budget, False)
    assert 0 < len(evaluations) <= most


def test_a_slow_energy_is_evaluated_once(monkeypatch):
    problem = counting(evaluations := [])
    monkeypatch.setattr(clock, "now", lambda: 0.1 * len(evaluations))
    with clock.time_limit(1.0):
        preflight(problem, problem.initial(stream(0)), None, False)
    assert len(evaluations) == 1


class Lookup(annealer.Problem):
    """Each label costs 1 / its size, so a size of 0 forbids it."""

    sizes: annealer.Array

    def initial(self, rng):
        return np.zeros(4, np.int64)

    @kernel
    def energy(self, labels):
        total = 0.0
        for label in labels:
            total += 1.0 / self.sizes[label]
        return total

    move = staticmethod(annealer.moves.relabel(3))


def test_division_by_zero_is_no_fault_in_a_kernel():
    assert annealer.solve(Lookup(sizes=[1.0, 0.0, 2.0]), steps=500, seed=1).solution == [2] * 4


def test_new_data_or_a_new_start_is_checked_again():
    problem = Lookup(sizes=[1.0, 3.0, 2.0])
    preflight(problem, problem.initial(None), None, False)
    with pytest.raises(annealer.PluginError, match=r"Lookup.energy uses an index out of bounds"):
        preflight(Lookup(sizes=[1.0, 3.0]), problem.initial(None), None, False)
    with pytest.raises(annealer.PluginError, match=r"self.sizes\[label\]"):
        annealer.solve(problem, start=[0, 0, 7, 0])
