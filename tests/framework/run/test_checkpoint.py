import dataclasses
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import annealer
import toys
from annealer import InputError
from annealer.result.archive import read_archive
from annealer.run import pace
from toys import CommitSpins, KernelSpins, MergingSpins, PlainSpins, same_runs, spins

FIXTURES = Path(toys.__file__).parent / "fixtures"
SETTINGS = {"schedule": {"start": 20, "end": 5}, "steps": 400, "runs": 2, "replicas": 2, "seed": 4}


@pytest.fixture(autouse=True)
def short_turns(monkeypatch):
    monkeypatch.setattr(pace.Pace, "steps_in", lambda self, seconds: 90)
    monkeypatch.setattr("annealer.run.coordinator.Coordinator._submit", one_slice)
    monkeypatch.setattr("annealer.report.plots.save_pictures", lambda result, folder: None)


def one_slice(self, pool, job):
    return pool.executor.submit(self.search.advance, job, 0)


def stop_after(turns):
    count = iter(range(turns - 1, -99, -1))
    return lambda event: next(count) <= 0


@dataclasses.dataclass
class Box:
    spins: list


class Boxed(PlainSpins):
    def initial(self, rng):
        return Box(super().initial(rng))

    def energy(self, box):
        return super().energy(box.spins)

    def move(self, box, rng, scale):
        super().move(box.spins, rng, scale)


class Encoded(Boxed):
    def decode(self, box):
        return list(box.spins)

    def encode(self, solution):
        return Box(list(solution))


@pytest.mark.parametrize("kind", [PlainSpins, KernelSpins, CommitSpins, Encoded])
@pytest.mark.parametrize("turns", [2, 7, 13, 99])
def test_a_resumed_search_ends_as_one_left_alone(kind, turns, tmp_path):
    problem = spins(kind, 40)
    annealer.solve(problem, out=tmp_path, workers=1, callback=stop_after(turns), **SETTINGS)
    resumed = annealer.solve(problem, out=tmp_path, workers=1, resume=True, **SETTINGS)
    assert same_runs(resumed, annealer.solve(problem, workers=1, **SETTINGS))


def test_a_search_resumes_in_the_midst_of_merging(tmp_path, monkeypatch):
    problem, settings = spins(MergingSpins, 200), {"steps": 1, "replicas": 3, "seed": 1}
    alone = annealer.solve(problem, **settings)
    monkeypatch.setattr("annealer.run.search.SLICE", 2e-4)
    annealer.solve(problem, out=tmp_path, callback=stop_after(6), **settings)
    stored = read_archive(tmp_path / "checkpoint.zip", 1)["0"]
    assert stored["walks_left"] == 0
    assert stored["result"] is None
    assert same_runs(annealer.solve(problem, out=tmp_path, resume=True, **settings), alone)


def test_resuming_does_not_start_again_and_keeps_a_drawn_seed(tmp_path):
    first = annealer.solve(spins(), steps=900, out=tmp_path, callback=stop_after(5))
    events = []
    second = annealer.solve(spins(), steps=900, out=tmp_path, resume=True, callback=events.append)
    assert (second.seed, events[0].step) == (first.seed, 540)


def test_a_killed_process_is_resumed(cli, tmp_path):
    problem = spins(count=300)
    settings = {"schedule": {"start": 20, "end": 5}, "stop": {"steps": 30_000_000}, "seed": 4}
    run = {"problem": {"type": "commit-spins", "fields": problem.fields.tolist()}} | settings
    (tmp_path / "run.json").write_text(json.dumps(run))
    arguments = ["solve", "run.json", "--plugin", toys.__file__, "--json"]
    eager = "import annealer.run.snapshots as c; c.INTERVAL = 0; import annealer.__main__"
    path = tmp_path / "out" / "checkpoint.zip"
    with subprocess.Popen(
        [sys.executable, "-c", eager, *arguments, "--out=out"], cwd=tmp_path
    ) as child:
        while child.poll() is None and not (path.exists() and "0" in read_archive(path, 1)):
            time.sleep(0.005)
        child.kill()
    assert read_archive(path, 1)["0"]["walk"]["status"]["step"] < 30_000_000
    resumed = json.loads(cli(*arguments, "--out=out", "--resume").stdout)
    alone = json.loads(cli(*arguments).stdout)
    assert resumed["solution"] == alone["solution"]
    assert resumed["runs"][0]["final_energy"] == alone["runs"][0]["final_energy"]


def test_a_state_that_cannot_be_stored_is_announced(tmp_path, caplog):
    annealer.solve(spins(Boxed), steps=10, out=tmp_path)
    assert "cannot be resumed" in caplog.text
    assert (tmp_path / "result.json").exists()


def test_the_checkpoint_of_another_search_is_refused(tmp_path):
    def resume(problem, **changes):
        annealer.solve(problem, out=tmp_path, resume=True, workers=1, **SETTINGS | changes)

    annealer.solve(spins(), out=tmp_path, workers=1, callback=stop_after(2), **SETTINGS)
    with pytest.raises(InputError, match="different `problem`"):
        resume(spins(seed=1))
    with pytest.raises(InputError, match="different `stop`"):
        resume(spins(), steps=401)
    with pytest.raises(InputError, match="the seed 4"):
        resume(spins(), seed=5)
    (tmp_path / "checkpoint.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match="cannot be read"):
        resume(spins())


def test_a_changed_energy_function_is_refused(tmp_path):
    def solve(weight, **settings):
        move = lambda k, rng: k + rng.choice((-1, 1))  # noqa: E731
        annealer.anneal(lambda k: weight + k * k, move, 9, steps=900, out=tmp_path, **settings)

    solve(1, callback=stop_after(2))
    with pytest.raises(InputError, match="different problem"):
        solve(2, resume=True)


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    shutil.copy(FIXTURES / "solve-1" / "checkpoint.zip", tmp_path)
    events = []
    problem = spins(PlainSpins, 40)
    resumed = annealer.solve(
        problem, out=tmp_path, resume=True, workers=1, callback=events.append, **SETTINGS
    )
    assert events[0].run == 1
    assert same_runs(resumed, annealer.solve(problem, workers=1, **SETTINGS))
