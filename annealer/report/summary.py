"""Short tables of labelled values, for terminals and notebooks."""

import html
import itertools
import re
import statistics
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from annealer.result.result import Result

Rows = list[tuple[str, str]]

_STOPPED = {
    "steps": "the steps were used up",
    "time": "the time was used up",
    "target": "the target was reached",
    "stall": "it stalled",
    "schedule": "the schedule ended",
    "callback": "a callback asked for it",
    "interrupted": "it was interrupted; this is the best so far",
    "other-run": "the target was reached",
}


def result_rows(result: Result) -> Rows:
    rows = [(result.objective_name, f"{result.objective:.10g}")]
    if result.violation:
        rows.append(("INFEASIBLE", result.violation))
    shown = abridged(result.solution)
    if " object at 0x" in shown:
        shown = "Python objects; give the problem a `decode` method to show and save them"
    rows.append(("solution", shown))
    if len(result.runs) > 1:
        energies = [run.energy for run in result.runs]
        middle, worst = statistics.median(energies), max(energies)
        if result.problem:
            middle, worst = map(result.problem.objective, (middle, worst))
        rows.append(("runs", f"{len(energies):,}; median {middle:.10g}, worst {worst:.10g}"))
    stopped = _STOPPED[result.stop_reason]
    if "target" in result.config["stop"] and "target" not in stopped:
        stopped += ", short of the target"
    return [
        *rows,
        ("steps", f"{result.steps:,} in {result.seconds:.3g} s ({result.engine})"),
        ("stopped", stopped),
        ("seed", str(result.seed)),
    ]


def abridged(value: Any, width: int = 80) -> str:
    """The start of a solution, and how long it is."""
    if isinstance(value, Mapping):
        items: Iterable[str] = (f"{key}: {_item(item)}" for key, item in value.items())
    elif isinstance(value, np.ndarray):
        value = value.reshape(-1)
        items = map(_item, value)
    elif isinstance(value, list | tuple):
        items = map(_item, value)
    else:
        text = _item(value)
        return text if len(text) <= width else text[:width] + "..."
    text = ", ".join(itertools.islice(items, width))
    if len(text) <= width:
        return text
    return f"{text[:width].rpartition(', ')[0] or text[:width]}, ... ({len(value):,} in all)"


def _item(value: Any) -> str:
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def text_table(rows: Rows) -> str:
    width = max(len(label) for label, _ in rows)
    return "\n".join(printable(f"{label:<{width}}  {value}") for label, value in rows)


def html_table(rows: Rows) -> str:
    cell = '<{0} style="text-align: left">{1}</{0}>'.format
    body = (cell("th", html.escape(label)) + cell("td", html.escape(text)) for label, text in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in body) + "</table>"
