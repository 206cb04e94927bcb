import json
import os
import pty
import signal
import subprocess
import sys

import pytest

import toys

PLUGIN = f"--plugin={toys.__file__}"


@pytest.fixture(autouse=True)
def run_file(tmp_path):
    text = "problem: {type: plain-spins, fields: [1, -2, 4]}\nstop: {steps: 500}\n"
    (tmp_path / "run.yaml").write_text(text)


def test_json_holds_the_contract_and_nothing_is_written(cli, tmp_path):
    done = cli("solve", "run.yaml", PLUGIN, "--json", "--seed=3", "--set=schedule.end=0.01")
    result = json.loads(done.stdout)
    expected = {"format": 1, "energy": -7, "objective": -7, "solution": [-1, 1, -1], "steps": 500}
    expected |= {"stop_reason": "steps", "engine": "interpreted", "seed": 3}
    assert expected.items() <= result.items()
    assert {"energy", "final_energy"} <= result["runs"][0].keys()
    assert result["config"]["schedule"]["start"] > result["config"]["schedule"]["end"] == 0.01
    assert result["seconds"] > 0
    assert "numba" in result["versions"]
    assert (done.stderr, [path.name for path in tmp_path.iterdir()]) == ("", ["run.yaml"])


def test_a_saved_result_is_redrawn(cli, tmp_path):
    assert cli("solve", "run.yaml", PLUGIN, "--out=out").stdout.split()[:2] == ["energy", "-7"]
    cli("plot", "out", PLUGIN, "--plot=again.svg")
    assert "temperature" in (tmp_path / "again.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing.yaml"], "nothing.yaml: there is no such file."),
        (["run.yaml"], "run.yaml:1: problem: no problem is named 'plain-spins'."),
        (["run.yaml", PLUGIN, "--set=seed"], "--set takes KEY=VALUE"),
    ],
)
def test_bad_input_is_one_line_and_exit_code_2(cli, arguments, message):
    done = cli("solve", *arguments, code=2)
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
    assert done.stderr.startswith(message)


def test_a_failed_plugin_is_exit_code_1(cli):
    assert (
        "Spins needs a `move`"
        in cli("solve", "run.yaml", PLUGIN, "--set=problem.type=spins", code=1).stderr
    )


def test_help_imports_nothing_heavy(cli):
    imports = cli("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imports
    assert not [name for name in ("numpy", "numba", "pydantic", "matplotlib") if name in imports]


def test_a_terminal_shows_progress_and_ctrl_c_gives_the_best_so_far(tmp_path):
    screen, terminal = pty.openpty()
    arguments = ["solve", "run.yaml", PLUGIN, "--set=stop.steps=1e13", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "annealer", *arguments, "--set=problem.type=commit-spins"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120", "FORCE_COLOR": "1"},
    ) as child:
        os.close(terminal)
        shown = b""
        while b"s left" not in shown:
            shown += os.read(screen, 4096)
        child.send_signal(signal.SIGINT)
        result = json.loads(child.stdout.read())
    os.close(screen)
    assert all(part in shown for part in (b"best energy -7", b" T ", b"accepted"))
    assert (child.returncode, result["stop_reason"], result["energy"]) == (130, "interrupted", -7)
