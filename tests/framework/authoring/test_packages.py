"""The templates and the QAP example, installed by pip and found through their entry points."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import annealer

KINDS = ("problem", "schedule", "acceptance")

# One process for all of them, since most of a command's time here would be its start-up.
COMMANDS = """
import json, shlex, sys
from typer.testing import CliRunner
from annealer.cli.app import build_app

for line in sys.argv[1:]:
    done = CliRunner().invoke(build_app(), [*shlex.split(line), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    print(json.dumps(json.loads(done.stdout)))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("packages")
    packages = [annealer.new(kind, f"my-{kind}", folder / kind) for kind in KINDS]
    packages.append(shutil.copytree(examples / "annealer-qap", folder / "qap"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--target", "site"]
    python(folder, "-m", "pip", "install", *options, *packages)
    return folder


def python(folder, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commands(folder, *lines):
    return map(json.loads, python(folder, "-c", COMMANDS, *lines).splitlines())


def test_they_are_listed_and_solve(folder):
    solves = [f"solve {name}/run.yaml --seed 1" for name in KINDS]
    listed, schema, qap, *solved = commands(
        folder, "plugins", "schema", "solve qap/office12.dat --set stop.steps=100000", *solves
    )
    names = {"qap", *(f"my-{kind}" for kind in KINDS)}
    assert names <= {plugin["name"] for plugin in listed["plugins"]}
    assert all(f'"const": "{name}"' in json.dumps(schema) for name in names)
    assert [result["objective"] for result in solved] == [0, 0, 0]
    assert solved[0]["engine"] == qap["engine"] == "compiled"
    assert sorted(qap["solution"]) == list(range(12))


def test_every_command_works_on_the_problem_template(folder):
    checked, sampled, compared, converged = commands(
        folder,
        "check problem/run.yaml",
        "sample problem/run.yaml -T 1e6 --seed 1 --workers 1",
        "compare problem/run.yaml --set 'grid={stop.steps: [1, 5000]}' --seed 1 --workers 1",
        "converge problem/run.yaml --set runs=0 --set stop.steps=200",
    )
    assert {finding["status"] for finding in checked["checks"]} == {"ok"}
    assert sampled["points"][0]["observables"]["energy"]["mean"] > 20
    assert "5000" in compared["winner"]
    assert converged["optimal_mass"] > 0


def test_their_own_tests_pass(folder):
    tests = [f"{name}/tests" for name in (*KINDS, "qap")]
    assert "failed" not in python(folder, "-m", "pytest", "-q", "--rootdir", ".", *tests)


def test_qaplib_optima(folder, data):
    optima = {"nug12": 578, "nug20": 2570}
    lines = [f"solve {data}/qaplib/{name}.dat --seed 1 --set stop.steps=2e6" for name in optima]
    assert [result["objective"] for result in commands(folder, *lines)] == [*optima.values()]
