"""Samples as a short table, for terminals and notebooks."""

import html
import math

from annealer.report.summary import Rows, html_table, printable, text_table
from annealer.sampling.estimates import Estimate
from annealer.sampling.samples import Point, Samples

Grid = list[list[str]]

_WIDTH = 100
_STOPPED = {
    "steps": "the steps were used up",
    "time": "the time was used up",
    "interrupted": "it was interrupted; these are the draws so far",
}


def as_text(samples: Samples) -> str:
    first, *others = map(_padded, zip(*_grid(samples), strict=True))
    blocks = [first]
    for column in others:  # a wide scan goes on below, with its temperatures again
        if len(samples.points) > 1 and len(blocks[-1][0] + column[0]) > _WIDTH:
            blocks.append(first)
        blocks[-1] = [line + cell for line, cell in zip(blocks[-1], column, strict=True)]
    tables = ("\n".join(line.rstrip() for line in block) for block in blocks)
    return "\n\n".join([*tables, text_table(_facts(samples))])


def _padded(column: tuple[str, ...]) -> list[str]:
    cells = [printable(cell) for cell in column]
    width = max(map(len, cells)) + 2
    return [cell.ljust(width) for cell in cells]


def as_html(samples: Samples) -> str:
    cell = '<{0} style="text-align: left">{1}</{0}>'.format
    rows = (
        "".join(cell("td" if index else "th", html.escape(text)) for text in row)
        for index, row in enumerate(_grid(samples))
    )
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table>{table}</table>{html_table(_facts(samples))}"


def with_error(mean: float, error: float) -> str:
    """The error to two digits, and the mean to the same place."""
    if not (math.isfinite(mean) and 0 < error < math.inf):
        return f"{mean:.6g}" if math.isfinite(mean) else "-"
    place = math.floor(math.log10(error)) - 1
    if -15 <= place <= 6 and max(abs(mean), error) > 1e-6:
        return "{:.{n}f} +- {:.{n}f}".format(mean, error, n=max(0, -place))
    digits = math.floor(math.log10(max(abs(mean), error))) - place
    return f"{mean:.{min(digits, 15)}e} +- {error:.1e}"


def _grid(samples: Samples) -> Grid:
    if len(samples.points) == 1:
        return _point_grid(samples.points[0])
    grid = [["T", *samples.points[0].observables, "max tau"]]
    for point in samples.points:
        found = point.observables.values()
        slowest = max((one.tau for one in found if math.isfinite(one.tau)), default=math.nan)
        grid.append([f"{point.temperature:.6g}", *map(_marked, found), _number(slowest, ".3g")])
    return grid


def _point_grid(point: Point) -> Grid:
    grid = [[f"T = {point.temperature:.6g}", "mean", "exact", "tau", "R-hat", ""]]
    for name, one in point.observables.items():
        exact = _number(point.exact.get(name, math.nan), ".6g")
        mixing = _number(one.tau, ".3g"), _number(one.rhat, ".3f")
        doubt = "" if one.reliable else f"unreliable: {one.doubt}"
        grid.append([name, with_error(one.mean, one.error), exact, *mixing, doubt])
    return grid if point.exact else [row[:2] + row[3:] for row in grid]


def _marked(estimate: Estimate) -> str:
    return with_error(estimate.mean, estimate.error) + ("" if estimate.reliable else " ?")


def _number(value: float, format: str) -> str:
    return "-" if math.isnan(value) else f"{value:{format}}"


def _facts(samples: Samples) -> Rows:
    points, rows = samples.points, []
    doubts = [one.doubt for point in points for one in point.observables.values() if one.doubt]
    if doubts:
        advice = "Sample for longer" + ("" if samples.config["exchange"] else ", or use `exchange`")
        count = f"{len(doubts)} of {len(points) * len(points[0].observables)} estimates"
        causes = f" (?): {'; '.join(dict.fromkeys(doubts))}" if len(points) > 1 else ""
        rows.append(("UNRELIABLE", f"{count}{causes}. {advice}."))
    rows.append(("accepted", _span([point.acceptance_rate for point in points])))
    if swaps := [point.swap_rate for point in points if point.swap_rate is not None]:
        rows.append(("swapped", _span(swaps)))
    chains = f"{samples.config['chains']}" + (" at each temperature" if len(points) > 1 else "")
    return [
        *rows,
        ("chains", chains),
        ("steps", f"{samples.steps:,} in {samples.seconds:.3g} s ({samples.engine})"),
        ("stopped", _STOPPED[samples.stop_reason]),
        ("seed", str(samples.seed)),
    ]


def _span(rates: list[float]) -> str:
    rates = [rate for rate in rates if not math.isnan(rate)] or [math.nan]
    return " to ".join(dict.fromkeys(_number(rate, ".1%") for rate in (min(rates), max(rates))))
