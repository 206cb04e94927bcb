import errno
import json
import re
from pathlib import Path

import numpy as np
import pytest

import annealer
import toys
from annealer import InputError
from annealer.plugins import registry
from toys import PlainSpins, spins

FIXTURE = Path(toys.__file__).parent / "fixtures" / "solve-1"


class Drawn(PlainSpins):
    objective_name = r"<b>gain</b> $\oops$"

    def objective(self, energy):
        return -energy

    def draw(self, state, axes):
        axes.bar(range(len(state)), state)


@pytest.fixture(autouse=True)
def toy_plugins(monkeypatch):
    offer = registry.Offer("toys", (PlainSpins, Drawn))
    monkeypatch.setattr(registry, "_from_files", {"toys": offer})


def test_a_saved_result_loads_whole(tmp_path):
    result = annealer.solve(spins(Drawn), steps=900, runs=3, workers=1, out=tmp_path)
    assert {"result.json", "trace.csv", "trace.png", "solution.png"} <= {
        path.name for path in tmp_path.iterdir()
    }
    loaded = annealer.load(tmp_path)
    assert (loaded.to_json(), repr(loaded)) == (result.to_json(), repr(result))
    for ours, theirs in zip(result.runs, loaded.runs, strict=True):
        np.testing.assert_equal(ours.trace.columns(), theirs.trace.columns())
    bars = loaded.plot().axes[0].patches
    assert [bar.get_height() for bar in bars] == result.solution


def test_a_result_of_format_1_loads():
    stored, result = json.loads((FIXTURE / "result.json").read_text()), annealer.load(FIXTURE)
    assert json.loads(result.to_json()) == stored
    assert result.problem.energy(result.state) == stored["energy"] == result.trace.best_energy[-1]


def test_a_result_whose_plugin_is_gone_still_loads_and_plots(monkeypatch):
    monkeypatch.setattr(registry, "_from_files", {})
    result = annealer.load(FIXTURE)
    assert (result.problem, len(result.solution), len(result.plot().axes)) == (None, 40, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 99, "solution": 1}', "needs a newer annealer"),
        ('{"format": 1, "solution": 1}', "damaged"),
        ('{"format": 1,\n', "result.json:2: not valid JSON"),
        ("[]", "is not a result"),
    ],
)
def test_a_file_that_is_no_result_is_refused(text, message, tmp_path):
    (tmp_path / "result.json").write_text(text)
    with pytest.raises(InputError, match=message):
        annealer.load(tmp_path)


def test_earlier_results_and_unwritable_folders_are_found_before_the_run(tmp_path):
    (tmp_path / "result.json").write_text("precious")
    events = []
    for out, message in [
        (tmp_path, "already holds"),
        (tmp_path / "result.json" / "x", "cannot write"),
    ]:
        with pytest.raises(InputError, match=message):
            annealer.solve(spins(), out=out, callback=events.append)
    assert (events, (tmp_path / "result.json").read_text()) == ([], "precious")


def test_a_full_disk_does_not_lose_the_result(tmp_path, monkeypatch, caplog):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(annealer.files, "write_atomic", full)
    assert annealer.solve(spins(), steps=100, out=tmp_path).steps == 100
    assert "result was not saved" in caplog.text


def test_labels_stay_text():
    result = annealer.solve(spins(Drawn), steps=10)
    assert "&lt;b&gt;gain" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")  # as TeX, the name would fail
    escape = annealer.anneal(len, lambda text, rng: text, "\x1b[2Jgone", steps=1)
    assert r"\x1b[2Jgone" in repr(escape)


def test_a_long_solution_is_abridged():
    text = repr(annealer.solve(spins(count=5000), steps=10))
    assert re.search(r"solution +(-?1, )+\.\.\. \(5,000 in all\)", text)
