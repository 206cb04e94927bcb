import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import annealer
from annealer import InputError
from annealer.study import runner
from annealer.study.study import Study
from studies import COLD_AND_HOT, Lottery, column, numbers, small
from toys import at

FIXTURE = Path(__file__).parents[2] / "fixtures" / "study-1"

PLUGIN = """
import os
import signal

import annealer

def weight():
    return 1.0

class Weighed(annealer.Problem):
    file: annealer.File

    def initial(self, rng):
        return [rng.random()]

    def energy(self, state):
        return state[0] * weight() + float(self.file.read_text())

    def move(self, state, rng, scale):
        state[0] = rng.random()
        if state[0] < float(os.environ.get("FATAL_BELOW", 0)):
            os.kill(os.getpid(), signal.SIGKILL)
"""

STUDY = """
problem: {type: weighed, file: offset.txt}
schedule: {type: constant}
grid: {schedule.temperature: [0, 1]}
stop: {steps: 10}
runs: 50
workers: 1
"""


@pytest.fixture
def computed(monkeypatch):
    """The numbers of the runs that are computed. Reports, which take long to draw, are left out."""
    runs, record_of = [], runner.record_of
    monkeypatch.setattr(runner, "record_of", lambda *args: runs.append(args[2]) or record_of(*args))
    monkeypatch.setattr(Study, "save_reports", lambda self, folder: None)
    return runs


@pytest.fixture
def from_files(tmp_path, monkeypatch):
    monkeypatch.setattr("annealer.plugins.registry._from_files", {})
    for name, text in {"weighed.py": PLUGIN, "study.yaml": STUDY, "offset.txt": "10"}.items():
        (tmp_path / name).write_text(text)

    def run(**settings):
        annealer.load_plugin(tmp_path / "weighed.py")
        return annealer.compare(tmp_path / "study.yaml", **{"out": tmp_path / "out"} | settings)

    return run


def test_more_runs_and_variants_compute_only_the_new_ones(tmp_path, computed):
    small(out=tmp_path, runs=3, seed=None)
    computed.clear()
    variants = {"warm": {"schedule": at(3)}} | COLD_AND_HOT
    study = small(out=tmp_path, runs=5, seed=None, variants=variants)
    assert sorted(computed) == [0, 1, 2, 3, 3, 3, 4, 4, 4]
    assert numbers(study) == numbers(small(runs=5, seed=study.design.seed, variants=variants))


def test_judging_anew_and_renaming_compute_nothing(tmp_path, computed):
    small(out=tmp_path)
    computed.clear()
    variants = {"renamed": COLD_AND_HOT["cold"]}
    study = small(out=tmp_path, runs=4, judge="final", success=0, variants=variants)
    assert not computed
    assert (study.variants["renamed"].runs, study.variants["renamed"].success_rate) == (4, 1)


@pytest.mark.parametrize(
    "change",
    [{"steps": 99}, {"seed": 2}, {"replicas": 2}, {"acceptance": "barker"}, {"overwrite": True}],
)
def test_a_changed_setting_is_run_afresh(tmp_path, computed, change):
    small(out=tmp_path)
    small(out=tmp_path, **change)
    assert len(computed) == 32


def test_a_changed_file_or_helper_is_run_afresh(tmp_path, computed, from_files, caplog):
    from_files()
    from_files()
    assert len(computed) == 100
    (tmp_path / "offset.txt").write_text("20")
    assert min(column(from_files(), "energy")) > 20
    (tmp_path / "weighed.py").write_text(PLUGIN.replace("return 1.0", "return -1."))
    assert max(column(from_files(), "energy")) < 20
    assert "100 stored runs are not used" in caplog.text


def test_data_that_no_setting_names_is_noticed_too(tmp_path, computed, monkeypatch):
    class Hidden(Lottery):
        def energy(self, state):
            return float(Path("hidden.txt").read_text())

    monkeypatch.chdir(tmp_path)
    for value in (1, 2):
        Path("hidden.txt").write_text(str(value))
        assert set(column(small(Hidden(), out="out"), "energy")) == {value}


def test_a_plugins_own_log_and_cache_are_not_changes(tmp_path, computed, from_files):
    noting = """
SEEN = {}

class Noting(Weighed):
    log: str

    def initial(self, rng):
        with open(self.log, "a") as log:
            log.write("start\\n")
        return SEEN.setdefault(start := rng.random(), [start])
"""
    (tmp_path / "weighed.py").write_text(PLUGIN + noting)
    problem = {"problem.type": "noting", "problem.log": str(tmp_path / "log.txt")}
    from_files(**problem)
    from_files(**problem, grid={"schedule.temperature": [0, 1, 2]})
    assert len(computed) == 150


def test_a_file_that_is_named_in_text_counts_too(tmp_path, computed):
    class Named(Lottery):
        file: str

    for text in "112":
        (tmp_path / "data").write_text(text)
        small(Named(file=str(tmp_path / "data")), out=tmp_path / "out")
    assert len(computed) == 32


def test_a_file_in_a_named_folder_counts_too(tmp_path, computed):
    class Filed(Lottery):
        folder: Path

    (tmp_path / "data").mkdir()
    for text in "112":
        (tmp_path / "data" / "part").write_text(text)
        small(Filed(folder=tmp_path / "data"), out=tmp_path / "out")
    assert len(computed) == 32


def test_a_helper_that_the_move_imports_as_it_runs_counts_too(tmp_path, computed, from_files):
    importing = "        import late_helper\n        state[0] = rng.random()"
    (tmp_path / "weighed.py").write_text(
        PLUGIN.replace("        state[0] = rng.random()", importing)
    )
    for text in ("STEP = 1", "STEP = 1", "STEP = 2"):
        (tmp_path / "late_helper.py").write_text(text)
        from_files()
    assert len(computed) == 200


def test_a_killed_study_resumes_where_it_stopped(tmp_path, computed, from_files, cli):
    arguments = "compare study.yaml --plugin weighed.py --seed 1 --out out"
    cli(*arguments.split(), code=-9, FATAL_BELOW="0.002")
    journal = tmp_path / "out" / "runs.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])  # as if the kill had come within a write
    stored = len(annealer.load(tmp_path / "out").rows())
    resumed = from_files(seed=1)
    assert 0 < stored == 100 - len(computed) < 100
    assert numbers(resumed) == numbers(from_files(seed=1, out=None))
    assert annealer.load(tmp_path / "out").rows() == resumed.rows()


def test_failed_runs_are_tried_again(tmp_path, computed, monkeypatch):
    class Moody(Lottery):
        def move(self, state, rng, scale):
            if state[0] > 1 and not Path("calm").exists():
                raise RuntimeError("not now")

    monkeypatch.chdir(tmp_path)
    assert small(Moody(), out="out").failed == annealer.load("out").failed > 0
    Path("calm").touch()
    assert small(Moody(), out="out").failed == annealer.load("out").failed == 0
    assert len(computed) == 16


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="already holds report.html"):
        small(out=tmp_path)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_does_not_end_the_study(tmp_path, computed, caplog, monkeypatch):
    open_file = Path.open

    def on_a_full_disk(path, *args, **options):
        return open_file(Path("/dev/full") if path.parent == tmp_path else path, *args, **options)

    monkeypatch.setattr(Path, "open", on_a_full_disk)
    assert small(out=tmp_path).winner == "cold"
    assert caplog.text.count("Runs are not being stored") == 1


def test_the_first_format_opens_whole():
    """The sample was stored by release 0.1, with a plugin that is gone."""
    study, then = annealer.load(FIXTURE), json.loads((FIXTURE / "study.json").read_text())
    now = json.loads(study.to_json())
    assert now["winner"] == then["winner"] == "cold"
    for key in ("name", "runs", "failed", "median", "success_rate", "config"):
        assert [row[key] for row in now["variants"]] == [row[key] for row in then["variants"]]
    header, *lines = (FIXTURE / "runs.csv").read_text().splitlines()
    assert list(study.rows()[0]) == header.split(",")
    assert len(study.rows()) == len(lines)
    assert all(record.curve for sample in study.samples for record in sample.records)


def test_a_later_format_and_a_foreign_file_are_refused(tmp_path):
    (tmp_path / "runs.jsonl").write_text('{"format": 2, "design": {}}\n')
    with pytest.raises(InputError, match="format 2, which needs a newer annealer"):
        small(out=tmp_path)
    (tmp_path / "runs.jsonl").write_bytes(b"\x80\x04[1]\n[]\n{}\n")
    with pytest.raises(InputError, match="holds no study"):
        annealer.load(tmp_path)


def test_the_bundled_problems_have_the_same_digests_in_every_process(examples):
    """An address or a cache in a digest would make a study start afresh each time."""
    script = """
from annealer.config.document import Document
from annealer.study.plan import plan
from annealer.study.sources import Sources

general = {"type": "general", "probability": "min(1, exp(-delta / T))"}
for source in "study-gamma.yaml", "study-glass.yaml", "study-tsp.yaml", "tsp.yaml":
    entries = plan(Document.of(source, {"variants": {"a": {}, "b": {"acceptance": general}}}))
    print(source, *map(Sources(entries).of_all, entries))
"""

    def digests(hash_seed):
        options = {"cwd": examples, "env": os.environ | {"PYTHONHASHSEED": hash_seed}}
        return subprocess.check_output([sys.executable, "-c", script], **options).splitlines()

    assert digests("1") == digests("2")
