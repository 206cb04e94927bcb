"""Ctrl-C, checkpoints, saved samples and the command."""

import itertools
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import annealer
import sampled
from annealer import InputError
from annealer.result.archive import read_archive
from annealer.sampling.sampler import Sampler
from sampled import CommitRing, KernelRing, PlainRing, SweptRing, same_samples

FIXTURE = Path(__file__).parents[2] / "fixtures" / "sample-1"
SETTINGS = {"temperatures": [0.5, 2], "steps": 600, "chains": 2, "draws": 16, "keep_states": True}


@pytest.fixture
def interrupted(monkeypatch):
    """Sample with a Ctrl-C in a given turn, where each turn is a few steps."""

    def run(problem, turn, **settings):
        advance, turns = Sampler.advance, itertools.count(1)

        def briefly(self, chain, seconds):
            if next(turns) == turn:
                signal.raise_signal(signal.SIGINT)
            return advance(self, chain, 0)

        with monkeypatch.context() as patch:
            patch.setattr(Sampler, "advance", briefly)
            patch.setattr(annealer.Samples, "save", lambda *_, **__: None)  # pictures are slow
            return annealer.sample(problem, workers=1, **SETTINGS | settings)

    return run


class TunedRing(PlainRing):
    uses_scale = True

    def move(self, state, rng, scale):
        if rng.random() < scale / (1 + scale):
            super().move(state, rng, scale)


@pytest.mark.parametrize(
    ("kind", "exchange"),
    [(TunedRing, True), (KernelRing, False), (CommitRing, True), (SweptRing, False)],
)
def test_a_run_that_is_interrupted_again_and_again_ends_the_same(
    kind, exchange, interrupted, tmp_path
):
    settings = {"exchange": exchange, "thin": 3, "out": tmp_path, "resume": True}
    pieces = [interrupted(kind(), 1, **settings)]
    while pieces[-1].stop_reason == "interrupted":
        pieces.append(interrupted(kind(), 31 if kind is SweptRing else 251, **settings))
    assert len(pieces) > 5
    alone = annealer.sample(
        kind(), **SETTINGS, exchange=exchange, thin=3, seed=pieces[0].seed, workers=1
    )
    assert same_samples(pieces[-1], alone)
    assert same_samples(interrupted(kind(), 0, **settings), alone)  # killed while it was saving


@pytest.mark.parametrize("turn", [1, 200])
def test_ctrl_c_in_the_burn_in_reports_nothing_as_reliable(turn, interrupted, tmp_path):
    handler = signal.getsignal(signal.SIGINT)
    samples = interrupted(PlainRing(), turn)
    assert (samples.stop_reason, samples.steps) == ("interrupted", turn)
    assert {one.doubt for one in samples.at(2).observables.values()} == {"the burn-in did not end"}
    assert "interrupted" in repr(samples)
    samples.save(tmp_path)
    assert annealer.load(tmp_path).to_json() == samples.to_json()
    assert signal.getsignal(signal.SIGINT) is handler


def test_the_checkpoint_of_another_run_is_refused(interrupted, tmp_path):
    interrupted(PlainRing(), 50, out=tmp_path, seed=1)
    for problem, changes, message in (
        (PlainRing(forwards=0.6), {}, "different `problem`"),
        (PlainRing(), {"temperatures": [0.5, 3]}, "different `temperatures`"),
        (PlainRing(), {"seed": 2}, "the seed 1"),
        (PlainRing(), {"resume": False}, "--resume"),
    ):
        with pytest.raises(InputError, match=message):
            interrupted(problem, 0, **{"out": tmp_path, "resume": True} | changes)


def test_a_state_that_cannot_be_stored_is_announced(tmp_path, caplog):
    class Sites(list):
        pass

    class Boxed(PlainRing):
        def initial(self, rng):
            return Sites(super().initial(rng))

    annealer.sample(Boxed(), 1, steps=10, workers=1, out=tmp_path)
    assert "cannot be resumed" in caplog.text
    assert annealer.load(tmp_path).draws["site"].shape == (4, 8)


def test_the_first_formats_are_still_read(interrupted, tmp_path):
    shutil.copy(FIXTURE / "checkpoint.zip", tmp_path)
    resumed = interrupted(PlainRing(), 0, exchange=True, out=tmp_path, resume=True)
    for point, saved in zip(resumed.points, annealer.load(FIXTURE).points, strict=True):
        assert np.array_equal(point.states, saved.states)
        assert np.array_equal(point.draws["site"], saved.draws["site"])
        assert point.observables["site"].error == pytest.approx(saved.observables["site"].error)
    assert resumed.steps == 2400


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("draws.npz", b"PK\x03\x04 cut short", "damaged"),
        ("draws.npz", b"\x80\x04K\x01.", "damaged"),  # a pickle
        ("states.zip", b"", "cannot be read"),
        ("result.json", b'{"format": 1, "points": [{}]}', "damaged"),
        ("result.json", b'{"format": 1, "points": []}', "damaged"),
        ("result.json", b'{"format": 2, "points": []}', "newer annealer"),
    ],
)
def test_damaged_files_are_named(name, content, message, tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        annealer.load(tmp_path)


def test_a_scan_is_drawn_with_its_exact_curves_and_final_states():
    samples = annealer.sample(PlainRing(), [0.5, 1, 2], steps=2000, seed=1, workers=1)
    panels = samples.plot().axes
    exact = next(line for line in panels[0].lines if line.get_label() == "exact")
    truth = [PlainRing().exact(temperature)["energy"] for temperature in exact.get_xdata()]
    assert exact.get_ydata() == pytest.approx(truth)
    assert panels[0].lines[0].get_ydata() == pytest.approx(samples.curve("energy")[0])
    assert [panel.get_title() for panel in panels[-3:]] == ["T = 0.5", "T = 1", "T = 2"]


def test_a_killed_command_is_resumed_saved_and_drawn_again(cli, tmp_path):
    settings = {"temperatures": [0.5, 2], "stop": {"steps": 20_000}, "seed": 5, "workers": 1}
    (tmp_path / "run.json").write_text(json.dumps({"problem": "plain-ring"} | settings))
    plugin = "--plugin", sampled.__file__
    arguments = "sample", "run.json", *plugin, "--json", "--out=out"
    eager = "import annealer.run.snapshots as s; s.INTERVAL = 0; import annealer.__main__"
    path = tmp_path / "out" / "checkpoint.zip"
    with subprocess.Popen([sys.executable, "-c", eager, *arguments], cwd=tmp_path) as child:
        while child.poll() is None and not (path.exists() and "0" in read_archive(path, 1)):
            time.sleep(0.005)
        child.kill()
    assert 0 < read_archive(path, 1)["0"]["steps"] < 20_000

    answer = json.loads(cli(*arguments, "--resume").stdout)
    alone = annealer.sample(PlainRing(), **settings)
    assert answer["points"] == json.loads(alone.to_json())["points"]
    assert (answer["format"], answer["steps"]) == (1, 160_000)
    assert {"mean", "error", "tau"} <= answer["points"][0]["observables"]["site"].keys()
    assert same_samples(annealer.load(tmp_path / "out"), alone)
    assert np.array_equal(np.load(path.with_name("draws.npz"))["1/site"], alone.at(2).draws["site"])
    cli("plot", "out", *plugin)
    for picture in ("observables.png", "states.png", "plot.png"):
        assert path.with_name(picture).read_bytes().startswith(b"\x89PNG")


def test_the_command_refuses_temperatures_that_are_not_numbers(cli):
    assert "'1;2'" in cli("sample", "potential", "-T", "1;2", code=2).stderr
