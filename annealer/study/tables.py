"""The tables of a study, as text cells for a terminal or a page."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from annealer.report.summary import printable
from annealer.study.formats import NONE, count, duration, number, percent
from annealer.study.standings import Standing, Standings


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]

    def to_text(self) -> str:
        from rich.cells import cell_len

        lines = [[printable(text) for text in line] for line in (self.header, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        aligned = [printable(self.caption)]
        for name, *figures in lines:
            cells = [text.rjust(width) for text, width in zip(figures, widths[1:], strict=True)]
            aligned.append("  ".join([name + " " * (widths[0] - cell_len(name)), *cells]))
        return "\n".join(aligned)


def table(standings: Standings, caption: str, across_instances: bool = False) -> Table:
    rows, digits = standings.rows, _digits(standings.rows)
    columns: dict[str, Callable[[Standing], str]] = {"variant": lambda row: row.name}
    columns["runs"] = lambda row: count(row.runs)
    if any(row.failed for row in rows):
        columns["failed"] = lambda row: count(row.failed)
    if across_instances:
        columns["mean rank"] = lambda row: NONE if math.isnan(row.rank) else f"{row.rank:.2f}"
    else:
        columns["median"] = lambda row: number(row.median, digits)
        columns["95% interval"] = lambda row: (
            " to ".join(number(end, digits) for end in row.interval) if row.runs else NONE
        )
        columns["mean"] = lambda row: number(row.mean, digits)
        columns["best"] = lambda row: number(row.best, digits)
    if any(row.success_rate is not None for row in rows):
        columns["success"] = _success
        columns["to solution"] = lambda row: duration(row.time_to_solution)
    columns["steps"] = lambda row: count(row.steps)
    columns["time"] = lambda row: duration(row.seconds)
    if len(rows) > 1:
        tied = sum(row.rank == standings.leader.rank for row in rows) > 1
        columns["p"] = lambda row: _chance(row, "ties" if tied else "leads")
    return Table(caption, list(columns), [[show(row) for show in columns.values()] for row in rows])


def _digits(rows: list[Standing]) -> int:
    """Enough to show where the figures differ, and whole numbers in full."""
    figures = [x for row in rows for x in (*row.interval, row.best) if math.isfinite(x)]
    if not figures or not (size := max(map(abs, figures))):
        return 6
    spread = max(figures) - min(figures)
    telling = math.ceil(math.log10(size / spread)) + 2 if spread > 1e-12 * size else 7
    return min(13, max(4, telling, math.ceil(math.log10(size)) if size < 1e13 else 0))


def _success(row: Standing) -> str:
    if row.success_interval is None:
        return NONE
    low, high = row.success_interval
    return f"{percent(row.success_rate)} ({100 * low:.0f}-{100 * high:.0f})"


def _chance(row: Standing, of_the_leader: str) -> str:
    if row.p_value is None:
        return of_the_leader if row.runs else NONE
    return "<0.001" if row.p_value < 0.001 else f"{row.p_value:.2g}"
