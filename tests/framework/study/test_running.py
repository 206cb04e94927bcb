import os
import signal
from typing import ClassVar

import pytest

import annealer
from annealer.study import runner
from studies import COLD_AND_HOT, Lottery, column, numbers, small
from toys import CommitSpins, PlainSpins, at, spins


def test_a_run_is_that_of_solve_with_the_same_seed():
    result = annealer.solve(
        spins(PlainSpins), schedule=at(1000), steps=100, runs=8, seed=1, workers=1
    )
    assert column(small(), "final_energy", "hot") == [run.final_energy for run in result.runs]


def test_variants_share_their_starts_and_runs_do_not():
    study = small(Lottery())
    assert column(study, "energy", "cold") == column(study, "energy", "hot")
    assert len(set(column(study, "energy"))) == 8


@pytest.mark.parametrize("stop", [{"steps": 100}, {"time": 0.001}])
def test_variants_share_their_automatic_temperatures_even_with_own_seeds(stop, monkeypatch):
    temperatures, record_of = set(), runner.record_of

    def noting(search, *rest):
        temperatures.add(search.schedule.temperature)
        return record_of(search, *rest)

    monkeypatch.setattr(runner, "record_of", noting)
    settings = {"variants": None, "grid": {"seed": [1, 2, 3]}, "seed": None, "steps": None}
    study = small(schedule="constant", runs=1, stop=stop, **settings)
    assert len(temperatures) == 1
    assert len({sample.records[0].curve["current"][0] for sample in study.samples}) > 1


def test_threads_give_the_same_numbers():
    studies = [small(spins(CommitSpins), runs=200, workers=workers) for workers in (1, 2)]
    assert numbers(studies[0]) == numbers(studies[1])
    assert set(column(studies[1], "engine")) == {"compiled"}


def test_processes_take_a_local_class_and_outlive_a_run_that_kills_its_own():
    def doomed_above(limit):
        class Doomed(Lottery):
            def move(self, state, rng, scale):
                if state[0] > limit:
                    os._exit(1)

        return Doomed()

    settings = {"variants": {"only": {"schedule": at(0)}}, "runs": 6}
    alone = small(Lottery(), **settings)
    shared = small(doomed_above(99), workers=2, **settings)
    assert column(shared, "energy") == column(alone, "energy")

    *others, highest = sorted(column(alone, "energy"))
    study = small(doomed_above((others[-1] + highest) / 2), workers=2, **settings)
    assert study.failed == 1
    assert sorted(filter(None, column(study, "energy"))) == others


@pytest.mark.parametrize(("run", "error"), [(0, ZeroDivisionError), (5, SystemExit)])
def test_one_failing_run_is_reported_and_loses_no_other(run, error):
    unlucky = column(small(Lottery()), "energy")[run]

    class Fragile(Lottery):
        def move(self, state, rng, scale):
            if self.shift and state[0] == unlucky:
                raise error("bad luck")

    study = small(Fragile(), variants={"sound": {}, "fragile": {"problem.shift": 1e-30}})
    assert [(row.runs, row.failed) for row in study.variants.values()] == [(8, 0), (7, 1)]
    assert "1 of 8 runs of 'fragile' failed" in study.notes[0]
    assert f"Run {run}: {error.__name__}: bad luck" in study.notes[0]
    assert column(study, "stop_reason").count("error") == 1


def test_a_variant_that_cannot_start_fails_alone():
    class Unready(annealer.Schedule):
        pass

    study = small(variants=COLD_AND_HOT | {"broken": {"schedule": Unready()}})
    assert [row.runs for row in study.variants.values()] == [8, 8, 0]
    assert "next_stage" in study.notes[0]
    with pytest.raises(annealer.PluginError, match="next_stage"):
        small(variants={"broken": {"schedule": Unready()}})


def test_without_a_stop_all_get_one_budget_but_a_schedule_with_its_own_length():
    class Eager(Lottery):
        def suggest_steps(self):
            return 50 + 100 * int(self.shift)

    own = {"type": "geometric", "start": 1, "end": 0.3, "cooling": 0.5, "stage": 200}
    variants = {"short": {}, "long": {"problem.shift": 1}, "own": {"schedule": own}}
    study = small(Eager(), variants=variants, steps=None)
    assert [row.steps for row in study.variants.values()] == [50, 50, 400]


def test_a_costly_winner_is_shown_with_its_cost():
    study = small(variants={"short": {"steps": 5}, "long": {"steps": 2000}}, schedule=at(0))
    assert study.verdict.endswith("though it takes 400 times the steps.")


class InPython(annealer.Acceptance):
    def probability(self, n, temperature, delta, old):
        return float(delta <= 0)


def test_the_vector_engine_is_for_all_variants_or_none():
    def engines_and_steps(variants):
        study = small({"type": "ising", "lattice": [4, 4]}, variants=variants, steps=160, runs=1)
        return set(column(study, "engine")), set(column(study, "steps"))

    assert engines_and_steps({"a": {}})[0] == {"vector"}
    engines, steps = engines_and_steps({"a": {}, "b": {"acceptance": InPython()}})
    assert "vector" not in engines
    assert steps == {160}


def test_under_a_time_limit_a_rule_in_python_slows_all_alike():
    variants = {"a": {}, "b": {"acceptance": InPython()}}
    study = small(spins(CommitSpins), variants=variants, schedule=at(1), steps=None, time=0.002)
    assert set(column(study, "engine")) == {"interpreted"}
    assert set(column(study, "stop_reason")) == {"time"}


def test_timed_runs_take_turns_and_get_a_core_each(monkeypatch):
    pools, order = [], []
    open_pool, record_of = runner.open_pool, runner.record_of

    def noting_pool(workers, *rest):
        pools.append(workers)
        return open_pool(workers, *rest)

    def noting_run(search, key, index, *rest):
        order.append((index, search.schedule.temperature))
        return record_of(search, key, index, *rest)

    monkeypatch.setattr(runner, "cores", lambda: 1)
    monkeypatch.setattr(runner, "open_pool", noting_pool)
    monkeypatch.setattr(runner, "record_of", noting_run)
    small(steps=None, time=0.001, runs=2, workers=16)
    assert pools == [1]
    assert order == [(0, 0), (0, 1000), (1, 1000), (1, 0)]


def test_ctrl_c_returns_what_is_done():
    class Impatient(Lottery):
        starts: ClassVar[list] = []

        def initial(self, rng):
            self.starts.append(None)
            if len(self.starts) == 20:
                signal.raise_signal(signal.SIGINT)
            return super().initial(rng)

    handler = signal.getsignal(signal.SIGINT)
    study = small(Impatient(), runs=5000)
    assert study.interrupted
    assert 10 < len(study.rows()) < 1000
    assert "runs still to do" in study.notes[0]
    assert signal.getsignal(signal.SIGINT) is handler
