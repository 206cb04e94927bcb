"""What `compare` returns."""

from __future__ import annotations

import dataclasses
import io
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annealer import files
from annealer.errors import InputError
from annealer.report.summary import printable
from annealer.result.folder import claim_folder
from annealer.result.store import to_json
from annealer.study import store
from annealer.study.records import Design, Record
from annealer.study.standings import Sample, Standing, Standings, rank_runs
from annealer.study.tables import Table, table
from annealer.study.verdict import notes, verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
_MEASURED = ("energy", "final_energy", "objective", "final_objective", "steps", "seconds")


class Study:
    """The runs of a comparison, and what follows from them."""

    winner: str | None
    """The variant that is shown to beat every other, if there is one."""
    verdict: str
    notes: list[str]

    def __init__(self, design: Design, outcomes: store.Outcomes, interrupted: bool = False) -> None:
        self.design, self.interrupted = design, interrupted
        self.samples = [Sample(cell, design.judge, outcomes) for cell in design.cells]
        by_instance, by_variant = defaultdict(list), defaultdict(list)
        for sample in self.samples:
            by_instance[sample.cell.instance].append(sample)
            by_variant[sample.cell.variant].append(sample)
        self.standings: dict[str, Standings] = {}
        for instance, rivals in by_instance.items():
            rank_runs(rivals)
            self.standings[instance] = Standings({s.cell.variant: [s] for s in rivals})
        first, *others = self.standings.values()
        self.overall = Standings(by_variant) if others else first
        self.winner, self.verdict = verdict(design, self.overall, self.standings)
        self.notes = notes(self.overall, self.standings)

    @property
    def variants(self) -> dict[str, Standing]:
        """The figures of each variant, over all instances."""
        return {row.name: row for row in self.overall.rows}

    @property
    def instances(self) -> dict[str, dict[str, Standing]]:
        """The same on each instance."""
        return {name: {r.name: r for r in of.rows} for name, of in self.standings.items()}

    @property
    def failed(self) -> int:
        return sum(row.failed for row in self.overall.rows)

    @property
    def complete(self) -> bool:
        """Whether every run has ended, well or badly."""
        return all(all(sample.outcomes) for sample in self.samples)

    def config(self, variant: str | None = None) -> dict[str, Any]:
        """The run file of a variant, by default the leader, on the first instance."""
        return self.overall.samples[variant or self.overall.leader.name][0].cell.config

    def to_yaml(self, variant: str | None = None) -> str:
        from ruamel.yaml import YAML

        yaml, text = YAML(), io.StringIO()
        yaml.default_flow_style, yaml.width = None, 4096
        yaml.dump(self.config(variant), text)
        return text.getvalue()

    def rows(self) -> list[dict[str, Any]]:
        """One for each run, as `pandas.DataFrame` takes them."""
        rows = []
        for sample in self.samples:
            cell, successes = sample.cell, sample.successes.tolist()
            labels = {"variant": cell.variant, "instance": cell.instance or self.design.title}
            labels |= {f"grid.{key}": value for key, value in cell.point.items()}
            for outcome in filter(None, sample.outcomes):
                row = labels | {"run": outcome.run, "seed": cell.seed, "engine": cell.engine}
                row |= {name: getattr(outcome, name, None) for name in _MEASURED}
                row["success"] = None if cell.success is None else int(successes[outcome.run])
                row["stop_reason"] = getattr(outcome, "stop_reason", "error")
                row["error"] = None if isinstance(outcome, Record) else outcome.error
                rows.append(row)
        return rows

    def tables(self) -> list[Table]:
        """One for each instance, and with several, one for all of them."""
        tables = [table(of, self.caption(name)) for name, of in self.standings.items()]
        if len(tables) > 1:
            tables.append(table(self.overall, "All instances", across_instances=True))
        return tables

    def caption(self, instance: str) -> str:
        cell = self.standings[instance].samples[self.overall.leader.name][0].cell
        text = f"{instance}: {self.design.judge}" if instance else self.design.judge.capitalize()
        text += f" {self.design.objective_name}, {'higher' if cell.maximize else 'lower'} is better"
        return text if cell.success is None else f"{text}; success at {cell.success:.10g}"

    def to_json(self) -> str:
        design = self.design

        def plain(standings: Standings) -> list[dict[str, Any]]:
            cells = [own[0].cell for own in standings.samples.values()]
            return [
                dataclasses.asdict(row) | {"grid": cell.point, "config": cell.config}
                for row, cell in zip(standings.rows, cells, strict=True)
            ]

        several = self.standings if len(self.standings) > 1 else {}
        return to_json(
            {
                "format": FORMAT,
                "winner": self.winner,
                "verdict": self.verdict,
                "notes": self.notes,
                "judge": design.judge,
                "measure": "rank" if several else design.objective_name,
                "variants": plain(self.overall),
                "instances": [
                    {"name": name, "variants": plain(of)} for name, of in several.items()
                ],
                "complete": self.complete,
                "seed": design.seed,
                "versions": design.versions,
            }
        )

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        from annealer.study.report import report

        return report(self)

    def plot(self, file: str | Path | None = None) -> Figure:
        """The main charts, saved if a file is given."""
        from annealer.study.report import picture

        return picture(self, None if file is None else Path(file))

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write all that `out` would have: the reports, and the runs to go on from."""
        claim_folder(Path(folder), overwrite=overwrite)
        outcomes = (outcome for sample in self.samples for outcome in sample.outcomes if outcome)
        journal = store.design_line(self.design) + store.outcome_lines(outcomes)
        files.write_atomic(Path(folder, store.FILE), journal)
        self.save_reports(Path(folder))

    def save_reports(self, folder: Path) -> None:
        files.write_atomic(folder / "study.json", self.to_json() + "\n")
        rows = self.rows()
        files.write_csv(folder / "runs.csv", rows[0] if rows else (), map(dict.values, rows))
        files.write_atomic(folder / "report.html", self.to_html())
        self.plot(folder / "study.png")

    def __repr__(self) -> str:
        lines = map(printable, [self.verdict, *self.notes, f"Seed {self.design.seed}."])
        return "\n\n".join([*(each.to_text() for each in self.tables()), "\n".join(lines)])

    def _repr_html_(self) -> str:
        from annealer.study.report import summary

        return summary(self)


def load_study(folder: str | Path) -> Study:
    """A stored study, finished or not. It needs neither its plugins nor its data files."""
    path = Path(folder, store.FILE) if Path(folder).is_dir() else Path(folder)
    stored = store.read_journal(path)
    if stored.design is None:
        raise InputError("holds no study.", file=path)
    return Study(stored.design, stored.outcomes)
