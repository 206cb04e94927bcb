"""On a real scheduler with two workers. The tests share them, and the last kills one."""

import json
import socket

import pytest

import annealer
from annealer.run import cluster as clusters
from annealer.run import remote
from annealer.run.pool import count_workers, open_pool
from annealer.study import runner
from dask_cluster import start_cluster
from studies import COLD_AND_HOT, numbers, small
from toys import CommitSpins, same_runs, spins

psutil = pytest.importorskip("psutil", reason="it comes with Dask, which is not installed")
pytest.importorskip("distributed")

PLUGIN = """
from typing import NamedTuple

import numpy as np

import annealer
from bowl_helper import square

class Point(NamedTuple):
    x: np.ndarray

class Bowl(annealer.Problem):
    file: annealer.File

    def build(self, purpose):
        built = BuiltBowl(centre=np.loadtxt(self.file))
        for path in self.file.parent.iterdir():  # so that no worker can read them
            if path.is_file():
                path.unlink()
        return built

class BuiltBowl(annealer.Problem):
    preflight = False
    centre: annealer.Array

    def initial(self, rng):
        return Point(rng.normal(size=len(self.centre)))

    @annealer.kernel
    def energy(self, point):
        return square(point.x[0] - self.centre[0]) + square(point.x[1] - self.centre[1])

    @annealer.kernel
    def move(self, point, rng, scale):
        point.x[rng.integers(2)] += rng.random() - 0.5
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("dask")) as running:
        yield running


def test_the_cluster_listens_on_loopback_only(cluster):
    processes = [psutil.Process(each.pid) for each in (cluster.scheduler, *cluster.workers)]
    sockets = [each for process in processes for each in process.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_each_worker_gets_the_work_once_with_its_arrays_as_they_were(cluster):
    class Tally:
        def __init__(self):
            self.warmed, self.calls, self.fields = 0, 0, spins().fields

        def warm_up(self):
            self.warmed += 1

        def call(self):
            self.calls += 1
            return self.warmed, self.calls, self.fields.flags.behaved

    tally = Tally()
    with open_pool(None, tally, False, cluster.client) as pool:
        assert pool.workers == count_workers(cluster.address) == min(2, psutil.cpu_count())
        answers = [pool.executor.submit(tally.call).result() for _ in range(5)]
        assert max(calls for _, calls, _ in answers) >= 3
        # As for a worker that joins late:
        cluster.client.run(remote.forget, pool.executor.shipment.token)
        answers.append(pool.executor.submit(tally.call).result())
    assert {(warmed, behaved) for warmed, _, behaved in answers} == {(1, True)}
    assert answers[-1][1] == 1
    assert cluster.client.status == "running"


def test_solve_gives_the_same_runs(cluster):
    settings = {"steps": 2000, "runs": 3, "seed": 1, "schedule": "constant"}
    here = annealer.solve(spins(CommitSpins), workers=1, **settings)
    assert same_runs(here, annealer.solve(spins(CommitSpins), scheduler=cluster.client, **settings))


def test_sample_gives_the_same_points(cluster):
    class Symmetric(CommitSpins):
        reversible = True

    def points(**where):
        settings = {"temperatures": [2, 9], "steps": 4000, "seed": 1, "interpret": True}
        return json.loads(annealer.sample(spins(Symmetric), **settings, **where).to_json())[
            "points"
        ]

    assert points(workers=1) == points(scheduler=cluster.address)


def test_workers_need_neither_the_input_nor_the_plugin(cluster, cli, tmp_path):
    for name, text in {
        "bowl.py": PLUGIN,
        "bowl_helper.py": "def square(x):\n    return x * x\n",
        "centre.txt": "3 4",
        "run.yaml": "problem: {type: bowl, file: centre.txt}\nstop: {steps: 5000}\nruns: 2\n"
        "schedule: {type: constant, temperature: 0}\n",
    }.items():
        (tmp_path / name).write_text(text)
    done = cli("solve", "run.yaml", "--plugin", "bowl.py", "--scheduler", cluster.address, "--json")
    assert not list(tmp_path.glob("*.*"))
    assert json.loads(done.stdout)["solution"] == [pytest.approx([3, 4], abs=0.05)]


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(clusters, "PATIENCE", 0.1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(annealer.InputError, match="cannot reach"):
            small(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_compare_gives_the_same_numbers_though_a_worker_is_killed_midway(cluster, monkeypatch):
    settings = {"variants": COLD_AND_HOT, "runs": 40, "steps": 20_000}
    here = small(spins(CommitSpins), **settings)
    submit, turns = runner.Runner._submit, []

    def submit_then_kill(*arguments):
        turns.append(submit(*arguments))
        if len(turns) == 4:
            cluster.workers[0].kill()
        return turns[-1]

    monkeypatch.setattr(runner.Runner, "_submit", submit_then_kill)
    there = small(spins(CommitSpins), **settings, workers=None, scheduler=cluster.address)
    assert len(turns) > 4
    assert len(cluster.client.nthreads()) == 1
    assert numbers(there) == numbers(here)
