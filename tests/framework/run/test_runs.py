import json
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import annealer
import toys
from toys import CommitSpins, PlainSpins, at, same_runs, spins

SHORT = {"steps": 150, "runs": 4, "seed": 7}


@pytest.mark.parametrize("kind", [CommitSpins, PlainSpins])
def test_the_result_does_not_depend_on_the_workers(kind):
    class Local(kind):  # a class that no other process could import
        pass

    problem = spins(Local, 60)
    alone = annealer.solve(problem, workers=1, **SHORT)
    assert same_runs(alone, annealer.solve(problem, workers=2, **SHORT))
    assert len({tuple(run.final_state) for run in alone.runs}) == 4
    assert alone.energy == min(run.energy for run in alone.runs)
    assert alone.steps == 600


def test_a_problem_that_cannot_be_pickled_still_runs(caplog):
    lock = threading.Lock()

    def energy(k):
        with lock:
            return abs(k)

    result = annealer.anneal(energy, lambda k, rng: k + rng.choice((-1, 1)), 3, workers=2, **SHORT)
    assert result.energy == 0
    assert "share one core" in caplog.text


def test_other_processes_and_hash_seeds_agree(cli, tmp_path):
    problem = spins(PlainSpins, 60)
    run = {"problem": {"type": "plain-spins", "fields": problem.fields.tolist()}}
    (tmp_path / "run.json").write_text(json.dumps(run | {"stop": {"steps": 150}, "seed": 7}))
    here = annealer.solve(problem, steps=150, seed=7)
    for hash_seed in "12":
        done = cli(
            "solve", "run.json", "--plugin", Path(toys.__file__), "--json", PYTHONHASHSEED=hash_seed
        )
        assert json.loads(done.stdout)["solution"] == here.solution


def test_a_drawn_seed_is_reported_and_the_config_repeats_the_result():
    problem = spins(count=60)
    first, second = (annealer.solve(problem, steps=150) for _ in range(2))
    assert first.seed != second.seed
    assert same_runs(first, annealer.solve(first.config | {"problem": problem}))


def test_a_run_is_the_best_of_its_replicas():
    problem, settings = spins(count=60), {"schedule": at(20), "steps": 100, "seed": 1}
    one, many = (annealer.solve(problem, replicas=count, **settings) for count in (1, 20))
    assert many.energy < one.energy
    assert (many.final_energy, many.steps, len(many.runs)) == (one.final_energy, 2000, 1)


def test_a_warm_start_takes_a_solution_a_result_or_a_saved_one(tmp_path):
    problem = spins(count=200)
    first = annealer.solve(problem, steps=900, seed=1)
    (tmp_path / "result.json").write_text(first.to_json())
    for start in (first.solution, first.state, first, tmp_path, str(tmp_path / "result.json")):
        again = annealer.solve(problem, start=start, steps=900, seed=2)
        assert again.trace.energy[0] == first.energy >= again.energy
    assert problem.energy(first.state) == first.energy
    assert again.config["schedule"]["start"] < first.config["schedule"]["start"]
    with pytest.raises(annealer.InputError, match=r"start should have the shape \(200,\)"):
        annealer.solve(problem, start=[1, -1])


def test_a_saved_solution_gets_its_sets_tuples_and_keys_back(tmp_path):
    state = {3: ({1, 2}, np.arange(2)), (4, 5): [[0], [1]]}
    functions = (lambda state: 0.0), (lambda state, rng: None), state
    (tmp_path / "result.json").write_text(annealer.anneal(*functions, steps=0).to_json())
    problem = annealer.anneal(*functions, steps=0).problem
    np.testing.assert_equal(again := annealer.solve(problem, start=tmp_path, steps=0).state, state)
    assert list(map(type, again[3])) == [set, np.ndarray]
    with pytest.raises(annealer.InputError, match="start has 7 where a state has a dict"):
        annealer.solve(problem, start=7)


def test_a_start_that_the_problem_owns_is_not_overwritten():
    class FromField(CommitSpins):
        first: annealer.Array

        def initial(self, rng):
            return self.first

    problem = spins(FromField, first=np.ones(20))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("annealer.run.search.preflight", lambda *arguments: None)
        annealer.solve(problem, steps=100, interpret=True)
    assert (problem.first == 1).all()


def test_workers_end_with_a_parent_that_is_killed():
    script = """
import os, annealer
die = lambda event: os.kill(os.getpid(), 9)
annealer.anneal(abs, lambda k, rng: k + 1, 0, steps=10**9, runs=2, workers=2, callback=die)
"""
    # This returns once every process has let go of the pipes.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert done.returncode == -9
