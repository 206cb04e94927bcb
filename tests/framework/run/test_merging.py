import numpy as np
import pytest

import annealer
from toys import MergingSpins, ground, same_runs, spins

HOT = {"schedule": {"type": "constant", "temperature": 1e6}, "seed": 1}


class Several(MergingSpins):
    def suggest_steps(self):
        return 400

    def suggest_replicas(self, seconds):
        return 20


def test_replicas_are_merged_and_counted_runs_are_not():
    problem = spins(MergingSpins, 40)
    merged = annealer.solve(problem, replicas=20, steps=1, seed=1)
    assert merged.energy == ground(problem) == merged.trace.best_energy[-1]
    assert merged.final_energy == annealer.solve(problem, steps=1, seed=1).final_energy
    assert annealer.solve(problem, runs=20, steps=1, seed=1, workers=1).energy > ground(problem)


def test_the_trace_follows_each_replica_in_turn():
    trace = annealer.solve(spins(count=40), replicas=50, steps=100, **HOT).trace
    assert trace.step[-1] == 5000
    assert len(trace) <= 513
    assert (np.diff(trace.step) >= 0).all()
    assert (np.diff(trace.best_energy) <= 0).all()


def test_suggested_replicas_share_the_suggested_steps_only():
    problem = spins(Several, 40)
    result = annealer.solve(problem, **HOT)
    assert (result.config["replicas"], result.steps, result.energy) == (20, 400, ground(problem))
    assert same_runs(result, annealer.solve(result.config | {"problem": problem}))
    assert annealer.solve(problem, steps=30, **HOT).steps == 30
    assert annealer.solve(problem, replicas=2, **HOT).steps == 800


def test_a_timed_run_leaves_time_for_merging_and_a_target_ends_it():
    problem = spins(Several, 40)
    result = annealer.solve(problem, time=2, target=ground(problem), workers=1, **HOT)
    assert (result.stop_reason, result.energy) == ("target", ground(problem))


def test_a_run_that_is_stopped_merges_what_it_has():
    problem, seen = spins(MergingSpins, 40), []

    def stop(event):
        seen.append((event.best_energy, problem.energy(event.best_solution())))
        return event.used > 0.3

    result = annealer.solve(problem, replicas=100, steps=500, callback=stop, **HOT)
    reported, measured = np.transpose(seen)
    assert (reported == measured).all()
    assert (np.diff(reported) <= 0).all()
    assert result.energy < reported[-1]


@pytest.mark.parametrize("lie", [lambda change: 2 * change, abs, lambda change: None])
def test_a_wrong_change_from_merging_is_caught(lie):
    class Lying(MergingSpins):
        def merge(self, spins, donor, rng):
            return lie(super().merge(spins, donor, rng))

    with pytest.raises(annealer.PluginError, match=r"Lying\.merge"):
        annealer.solve(spins(Lying), replicas=5, steps=1, seed=1)
