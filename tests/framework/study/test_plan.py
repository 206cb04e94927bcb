import re

import pytest

import annealer
from annealer import InputError
from annealer.config.document import Document
from annealer.study.plan import plan
from studies import Lottery, column, small
from toys import PlainSpins, at, spins


def planned(problem=None, **settings):
    entries = plan(Document.of(problem or Lottery(), settings))
    return {entry.variant.name: entry.settings for entry in entries}


class Count(Lottery):
    file: annealer.File

    def energy(self, state):
        return state[0] + float(self.file.read_text())


def test_a_plain_run_file_compares_the_schedules_and_greedy_descent():
    variants = planned()
    assert {"geometric", "linear", "logarithmic", "constant"} <= variants.keys()
    assert not {"adaptive", "piecewise"} & variants.keys()
    trace = annealer.solve(Lottery(), schedule=variants["greedy (T = 0)"].schedule, steps=9).trace
    assert not trace.temperature.any()


def test_adaptive_joins_where_the_move_uses_the_scale():
    class Scaled(Lottery):
        uses_scale = True

    assert "adaptive" in planned(Scaled())


def test_the_files_own_schedule_joins_the_others():
    variants = planned(schedule={"type": "geometric", "start": 5})
    assert variants["geometric (as given)"].schedule.start == 5
    assert not variants["geometric"].schedule.model_fields_set


def test_variants_merge_into_the_base_unless_they_name_another_type():
    variants = planned(
        schedule={"type": "geometric", "start": 5, "cooling": 0.5},
        variants={
            "same": None,
            "merged": {"schedule": {"cooling": 0.1}},
            "dotted": {"schedule.cooling": 0.1},
            "other": {"schedule": {"type": "linear"}},
            "named": {"schedule": "geometric"},
        },
    )
    given = {name: each.schedule.model_dump(exclude_unset=True) for name, each in variants.items()}
    assert given["same"] == {"start": 5, "cooling": 0.5}
    assert given["merged"] == given["dotted"] == {"start": 5, "cooling": 0.1}
    assert given["other"] == given["named"] == {}


def test_a_variants_budget_replaces_the_studys():
    variants = planned(stop={"steps": 10, "stall": 5}, variants={"long": {"stop": {"sweeps": 99}}})
    assert variants["long"].stop.model_dump(exclude_none=True) == {"sweeps": 99, "stall": 5}


def test_a_grid_multiplies_the_variants():
    variants = planned(
        variants={"g": {}, "l": {"schedule": "linear"}},
        grid={"schedule.start": [1, 2.5], "acceptance": ["barker"]},
    )
    assert len(variants) == 4
    last = variants["l, start=2.5, acceptance=barker"]
    assert (last.schedule.name, last.schedule.start, last.acceptance.name) == (
        "linear",
        2.5,
        "barker",
    )


def test_instances_are_files_or_settings_with_their_own_target(tmp_path):
    for name, text in {"a.txt": "100", "b.txt": "-100"}.items():
        (tmp_path / name).write_text(text)
    study = small({"type": Count}, instances=[tmp_path / "a.txt", tmp_path / "b.txt"], success=0)
    assert [on["cold"].success_rate for on in study.instances.values()] == [0, 1]
    assert list(study.instances) == ["a.txt", "b.txt"]

    named = {"high": {"problem.shift": 100, "success": 110}, "object": spins(PlainSpins)}
    study = small(Lottery(), instances=named)
    assert study.instances["high"]["hot"].success_rate == 1
    assert study.instances["object"]["hot"].success_rate is None
    assert len(set(column(study, "seed"))) == 2


def test_results_on_different_data_are_not_ranked(tmp_path):
    for name in "19":
        (tmp_path / name).write_text(name * 3)
    grid = {"problem.file": [tmp_path / "1", tmp_path / "9"]}
    study = small({"type": Count}, variants=None, grid=grid, schedule=at(0))
    assert study.winner is None
    assert "`instances`" in study.verdict


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("varaints: {a: {}}", ":2: varaints is not a setting here. Did you mean 'variants'?"),
        (
            "variants:\n  a: {}\n  b:\n    schedule:\n      colling: 0.1",
            ":6: schedule.colling is not a setting of 'geometric'. Did you mean 'cooling'? "
            "(In the variant 'b'.)",
        ),
        ("grid:\n  schedule.cooling: [0.1, 7]", ":3: schedule.cooling should be less than 1"),
        ("grid:\n  schedule.cooling: 0.1", ":3: grid.schedule.cooling should be a list"),
        ("grid:\n  seed: [1, 1]", ":2: grid has seed=1 twice"),
        ("variants:\n  a: linear", ":3: variants.a should hold settings"),
        ("variants: [linear]", ":2: variants should give names with settings"),
        ("variants:\n  a: {judge: final}", ":3: variants.a.judge: cannot differ"),
        ("judge: last", ":2: judge should be 'best' or 'final'"),
        ("instances: []", ":2: instances should be a list of files"),
        ("runs: 900000", "runs; the limit is 1,000,000"),
        (
            "grid:" + "".join(f"\n  key{k}: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]" for k in range(12)),
            ":2: grid: the study has 1,000,000,000,000 variants; the limit is 1,000.",
        ),
    ],
)
def test_bad_studies_are_refused_with_their_line(tmp_path, text, message):
    (file := tmp_path / "study.yaml").write_text(
        f"problem: {{type: ising, lattice: [4]}}\n{text}\n"
    )
    with pytest.raises(InputError, match=re.escape(message)):
        annealer.compare(file, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
