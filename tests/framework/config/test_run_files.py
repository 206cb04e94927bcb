import pytest

import annealer
import toys
from annealer import InputError
from annealer.config.document import Document
from annealer.config.run import RunSettings
from annealer.plugins import registry
from toys import CommitSpins, spins

PROBLEM = "problem: {type: plain-spins, fields: [1, 2]}\n"


@pytest.fixture(autouse=True)
def toy_plugins(monkeypatch, tmp_path):
    offer = registry.Offer("toys", (toys.PlainSpins, Reader))
    monkeypatch.setattr(registry, "_from_files", {"toys": offer})
    monkeypatch.chdir(tmp_path)


class Reader(toys.PlainSpins):
    suffixes = (".fields",)
    file: annealer.File
    fields: None = None

    def build(self, purpose):
        if not (words := self.file.read_text().split()):
            raise InputError("has no fields.", key="file")
        return toys.PlainSpins(fields=[float(word) for word in words])


def read(text, **overrides):
    with open("run.yaml", "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        file.write(text)
    return Document.of("run.yaml", overrides).validate(RunSettings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "schedule:\n  type: geometric\n  colling: 0.1",
            "run.yaml:4: schedule.colling is not a setting of 'geometric'. Did you mean 'cooling'?",
        ),
        ("shedule: linear", "run.yaml:2: shedule is not a setting here. Did you mean 'schedule'?"),
        ("steps: 5", "run.yaml:2: steps is not a setting here. It belongs under `stop`."),
        ("schedule: liner", "run.yaml:2: schedule: no schedule is named 'liner'. Did you mean 'li"),
        ("stop:\n  step: 5", "run.yaml:3: stop.step is not a setting of 'stop'. Did you mean 'ste"),
        ("stop:\n  time: soon", "run.yaml:3: stop.time should be a valid number, not 'soon'."),
        ("stop: {time: .nan}", "run.yaml:2: stop.time should be a finite number"),
        ("stop: 5", "run.yaml:2: stop should be"),
        ("runs: 0", "run.yaml:2: runs should be greater than or equal to 1, not 0."),
        ("runs: true", "run.yaml:2: runs should be a number, not True."),
        ("replicas: many", "run.yaml:2: replicas should be a valid integer or 'auto', not 'many'"),
        ("acceptance: general", "run.yaml:2: acceptance.probability is required by 'general'."),
        (
            "acceptance:\n  type: general\n  probability: __import__('os')",
            "run.yaml:4: acceptance.",
        ),
        ("seed: 1\nseed: 2", "run.yaml:3: not valid YAML: found duplicate key"),
        ("stop: {steps: 5", "run.yaml:2: not valid YAML"),
        ("seed: !!python/object/apply:os.getpid []", "run.yaml:2: not valid YAML"),
        ("start: old/result.json", "run.yaml:2: start: there is no saved result"),
        ("start: &a [*a]", "run.yaml: is nested more than"),
    ],
)
def test_a_fault_is_told_with_its_file_line_and_key(text, message):
    with pytest.raises(InputError) as caught:
        read(PROBLEM + text)
    assert str(caught.value).startswith(message)


def test_aliases_cannot_blow_up():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 10)]
    with pytest.raises(InputError, match="expands to more than"):
        read("\n".join(["a0: &a0 [0]", *levels]))


def test_a_file_saved_on_windows_reads_the_same():
    text = PROBLEM + "schedule: {start: 1e-4}\nstop: {steps: 1e6}\n"
    settings = read("\ufeff" + text.replace("\n", "\r\n"))
    assert (settings.schedule.start, settings.stop.steps) == (1e-4, 1_000_000)


def test_overrides_reach_into_names_and_defaults():
    text = PROBLEM + "schedule: linear\nstop: {steps: 5}"
    settings = read(text, time=2, **{"schedule.end": 0.5, "acceptance.type": "barker"})
    assert (settings.schedule.name, settings.schedule.end) == ("linear", 0.5)
    assert (settings.stop.steps, settings.stop.time, settings.acceptance.name) == (5, 2, "barker")


def test_a_bad_override_is_not_blamed_on_the_file():
    with pytest.raises(InputError, match=r"^stop.time should be greater than 0"):
        read(PROBLEM + "stop: {time: 1}", time=-1)


def test_paths_are_relative_to_the_run_file(tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "far" / "a.fields").write_text("1 2 4")
    (tmp_path / "far" / "run.yaml").write_text("problem:\n  type: reader\n  file: a.fields")
    assert annealer.solve("far/run.yaml", target=-7).energy == -7
    assert annealer.solve("far/a.fields", target=-7).energy == -7
    (tmp_path / "far" / "a.fields").write_text("")
    with pytest.raises(InputError, match=r"run.yaml:3: problem.file has no fields"):
        annealer.solve("far/run.yaml")
    (tmp_path / "far" / "a.fields").unlink()
    with pytest.raises(InputError, match=r"run.yaml:3: problem.file: there is no file"):
        annealer.solve("far/run.yaml")


def test_a_misspelt_argument_is_never_ignored():
    with pytest.raises(InputError, match="stpes is not a setting here. Did you mean 'steps'"):
        annealer.solve(spins(), stpes=5)
    with pytest.raises(InputError, match="Did you mean 'callback'"):
        annealer.solve(spins(), callbacks=print)
    with pytest.raises(InputError, match="Did you mean 'fields'"):
        CommitSpins(feilds=[1])
