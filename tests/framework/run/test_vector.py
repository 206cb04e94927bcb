"""The vector engine, through a plugin that has nothing to do with spins."""

import math
import signal
from dataclasses import dataclass

import numpy as np
import pytest

import annealer
from annealer import kernel
from toys import same_runs


class Dials(annealer.Problem):
    """Each dial costs its distance from 0."""

    preflight = False

    size: int = 6
    error: float = 0.0  # which the sweep adds to each change that it reports

    def initial(self, rng):
        return rng.integers(-20, 21, self.size)

    @kernel
    def energy(self, dials):
        total = 0.0
        for dial in dials:
            total += abs(dial)
        return total

    @kernel
    def propose(self, dials, rng, scale):
        at, turn = rng.integers(len(dials)), 2 * rng.integers(2) - 1
        return float(abs(dials[at] + turn) - abs(dials[at])), (at, turn)

    @kernel
    def commit(self, dials, move):
        dials[move[0]] += move[1]

    def vectorize(self, replicas):
        return Rows(replicas or 5, self.size, self.error)


@dataclass
class Rows(annealer.Replicas):
    count: int
    size: int
    error: float

    def initial(self, rng, start):
        if start is None:
            return rng.integers(-20, 21, (self.count, self.size))
        return np.tile(start, (self.count, 1))

    @kernel
    def sweep(self, rows, energies, acceptance, rng, n, temperature):
        accepted = 0
        for replica in range(self.count):
            for at in range(self.size):
                new = rows[replica, at] + 2 * rng.integers(2) - 1
                change = abs(new) - abs(rows[replica, at])
                if change <= acceptance.threshold(n, temperature, 1 - rng.random()):
                    rows[replica, at] = new
                    energies[replica] += change + self.error
                    accepted += 1
        return accepted / rows.size

    @kernel
    def extract(self, rows, replica, dials):
        for at in range(self.size):
            dials[at] = rows[replica, at]


def solve(problem=None, **settings):
    defaults = {"schedule": {"start": 2, "end": 0.05}, "sweeps": 200, "seed": 1, "workers": 1}
    return annealer.solve(problem or Dials(), **defaults | settings)


def test_it_anneals_and_counts_steps_for_each_replica_in_whole_sweeps():
    result = solve(steps=1195, sweeps=None, replicas=3)
    assert (result.engine, result.energy, result.config["replicas"]) == ("vector", 0, 3)
    assert result.steps == 3 * 1200


def test_the_energy_is_the_best_replicas_and_the_final_one_the_first_replicas():
    result = solve(sweeps=0, replicas=50)
    assert result.energy == abs(result.state).sum()
    assert result.final_energy == abs(result.final_state).sum() == result.trace.energy[0]
    assert result.energy < result.final_energy


def test_the_schedule_and_the_rule_set_the_acceptance_rate():
    trace = solve(schedule={"start": 1, "end": 1}, sweeps=20_000, start=[0] * 6).trace
    q = math.exp(-1)  # the law of a dial is proportional to q ** abs(dial)
    assert trace.acceptance_rate.mean() == pytest.approx(2 * q / (1 + q), abs=0.005)
    assert trace.energy.mean() == pytest.approx(6 * 2 * q / (1 - q**2), abs=0.5)


def test_a_target_and_a_stall_end_the_run():
    reached, stalled = solve(target=20), solve(stall=60, sweeps=10_000, start=[0] * 6)
    assert (reached.stop_reason, stalled.stop_reason) == ("target", "stall")
    assert 0 < reached.energy <= 20
    assert stalled.steps == 5 * 60


def test_workers_do_not_change_the_runs():
    assert same_runs(solve(runs=3), solve(runs=3, workers=2))


def test_a_resumed_search_ends_as_one_left_alone(tmp_path):
    settings = {"sweeps": 500_000, "schedule": {"start": 3, "end": 2}}
    stopped = solve(**settings, out=tmp_path, callback=lambda _: signal.raise_signal(signal.SIGINT))
    resumed, alone = solve(**settings, out=tmp_path, resume=True), solve(**settings)
    assert stopped.stop_reason == "interrupted"
    assert stopped.steps < alone.steps
    assert same_runs(resumed, alone)


def test_the_interpreter_and_a_rule_without_a_threshold_take_the_ordinary_loop():
    class Greedy(annealer.Acceptance):
        def probability(self, n, temperature, delta, old):
            return float(delta <= 0)

    assert solve(interpret=True).engine == solve(acceptance=Greedy()).engine == "interpreted"


@pytest.mark.parametrize(("error", "message"), [(0.01, "Dials.vectorize"), (math.nan, "NaN")])
def test_wrong_energies_are_blamed_on_the_plugin(error, message):
    with pytest.raises(annealer.PluginError, match=message):
        solve(Dials(error=error))


def test_a_sweep_that_is_not_a_kernel_is_named():
    class PlainRows(Rows):
        def sweep(self, *arguments):
            return 0.0

    class Plain(Dials):
        preflight = False

        def vectorize(self, replicas):
            return PlainRows(1, self.size, 0.0)

    with pytest.raises(annealer.PluginError, match="PlainRows.sweep to be marked"):
        solve(Plain())
