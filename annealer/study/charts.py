"""The charts of a study on one instance. Each draws on the axes that it is given."""

import textwrap
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from annealer.report.summary import printable
from annealer.study.records import Design
from annealer.study.scales import focus_on_the_best, plain_or_log
from annealer.study.standings import Sample, Standing, Standings
from annealer.study.statistics import Values

COLOURS = (
    *("#1f77b4", "#e8790c", "#2ca02c", "#d62728", "#9467bd"),
    *("#8c564b", "#e377c2", "#555555", "#a8a920", "#17becf"),
)
_POINTS = 120  # along a curve
_MOST_DOTS = 200


class Chart(NamedTuple):
    title: str
    draw: Callable[[Axes], None]


def colours(overall: Standings) -> dict[str, str]:
    """The variants that are drawn: the best ones, as many as can be told apart by colour."""
    best = set(overall.order[: len(COLOURS)])
    return dict(zip((name for name in overall.samples if name in best), COLOURS, strict=False))


def label(text: object, width: int = 32) -> str:
    text = printable(str(text))
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


class Charts:
    def __init__(self, design: Design, standings: Standings, drawn: dict[str, str]) -> None:
        self.design, self.standings = design, standings
        samples = {colour: standings.samples[name][0] for name, colour in drawn.items()}
        self.samples = {colour: sample for colour, sample in samples.items() if sample.records}
        first = next(iter(samples.values()))
        self.sign, self.success = first.sign, first.cell.success
        self.judged = f"{design.judge} {design.objective_name}"

    def of_the_grid(self) -> list[Chart]:
        keys = next(iter(self.standings.samples.values()))[0].cell.point
        measures = {f"Median {self.judged}": False}
        if self.success is not None:
            measures = {"Success rate": True} | measures
        return [
            Chart(f"{title} against {key}", partial(self._grid, key, of_success))
            for key in keys
            for title, of_success in measures.items()
        ]

    def of_the_results(self) -> list[Chart]:
        best = f"Best {self.design.objective_name} against"
        return [
            Chart(f"{best} steps", partial(self._progress, "step")),
            Chart(f"Spread of the {self.judged}", self._spread),
            Chart(f"{best} time", partial(self._progress, "seconds")),
            Chart("Share of runs on target against time", self._on_target),
        ]

    def of_the_schedules(self) -> list[Chart]:
        return [Chart("Temperature", self._temperature), Chart("Acceptance rate", self._acceptance)]

    def _progress(self, along: str, axes: Axes) -> None:
        drawn = self._bands(axes, along, "best", to_the_end=True)
        results = np.array([r.objective for s in self.samples.values() for r in s.records])
        focus_on_the_best(axes, "y", drawn, results, self.sign)
        axes.set_ylabel(label(f"best {self.design.objective_name}"))

    def _temperature(self, axes: Axes) -> None:
        drawn = self._bands(axes, "step", "temperature")
        if plain_or_log(axes, "y", drawn):
            axes.set_ylim(bottom=max(drawn[drawn > 0].min() / 1.5, drawn.max() * 1e-9))
        zero = " (0 is off the scale)" if axes.get_yscale() == "log" and not drawn.all() else ""
        axes.set_ylabel(f"temperature{zero}")

    def _acceptance(self, axes: Axes) -> None:
        self._bands(axes, "step", "acceptance_rate")
        axes.yaxis.set_major_formatter(PercentFormatter(1.0))
        axes.set_ylabel("moves accepted")

    def _on_target(self, axes: Axes) -> None:
        """Without `success`, the target is what a quarter of all runs reach."""
        results = np.concatenate([[], *(sample.values for sample in self.samples.values())])
        target = self.success
        if target is None and len(results):
            target = self.sign * np.quantile(self.sign * results, 0.25, method="lower")
        column = "current" if self.design.judge == "final" else "best"
        for colour, (x, runs) in self._curves(axes, "seconds", column, True).items():
            share = self.samples[colour].reaches(runs, target or 0.0).mean(axis=0)
            axes.plot(x, share, color=colour, drawstyle="steps-post")
        axes.yaxis.set_major_formatter(PercentFormatter(1.0))
        axes.set_ylim(-0.03, 1.03)
        axes.set_ylabel(f"runs at {target or 0:.7g} or better")

    def _spread(self, axes: Axes) -> None:
        rng = np.random.default_rng(0)
        for place, (colour, sample) in enumerate(self.samples.items()):
            values = sample.values[np.isfinite(sample.values)]
            if not len(values):
                continue
            low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
            dots = values[:_MOST_DOTS]
            axes.fill_betweenx(
                [place - 0.33, place + 0.33], low, high, color=colour, alpha=0.2, lw=0
            )
            axes.plot(
                dots, place + rng.uniform(-0.22, 0.22, len(dots)), ".", color=colour, alpha=0.6
            )
            axes.plot([middle, middle], [place - 0.38, place + 0.38], color=colour, linewidth=2.2)
        names = [textwrap.fill(label(s.cell.variant, 44), 24) for s in self.samples.values()]
        axes.set_yticks(range(len(names)), names, fontsize="small", linespacing=0.95)
        axes.set_ylim(max(1, len(names)) - 0.5, -0.5)
        results = np.concatenate([[], *(sample.values for sample in self.samples.values())])
        focus_on_the_best(axes, "x", results, results, self.sign)
        axes.set_xlabel(label(self.judged))

    def _grid(self, key: str, of_success: bool, axes: Axes) -> None:
        lines = _grid_lines(self.standings, key)
        cells = (own[0].cell for own in self.standings.samples.values())
        ticks = list(dict.fromkeys(cell.point[key] for cell in cells))
        numeric = not any(isinstance(tick, str) for tick in ticks)
        handles = []
        for colour, points in zip(COLOURS, lines.values(), strict=False):
            placed = [(x if numeric else ticks.index(x), row) for x, row in points]
            estimates = sorted((x, *_estimate(row, of_success)) for x, row in placed)
            x, middle, low, high = np.array(estimates, float).T
            colour = colour if len(lines) > 1 else "#333333"  # a variant's colour would mislead
            axes.vlines(x, low, high, color=colour, alpha=0.55, linewidth=2)
            handles += axes.plot(x, middle, "o-" if numeric else "o", color=colour, markersize=4)
        if len(lines) > 1:
            axes.legend(handles, map(label, lines), frameon=False, fontsize="small")
        if not numeric:
            names = [label(tick, 16) for tick in ticks]
            axes.set_xticks(range(len(ticks)), names, rotation=25, horizontalalignment="right")
        else:
            plain_or_log(axes, "x", ticks if min(ticks) > 0 else [])
        if of_success:
            axes.yaxis.set_major_formatter(PercentFormatter(1.0))
            axes.set_ylim(-0.03, 1.03)
        else:
            axes.ticklabel_format(axis="y", useOffset=False)
        axes.set(xlabel=label(key), ylabel="success rate" if of_success else label(self.judged))

    def _bands(self, axes: Axes, along: str, column: str, to_the_end: bool = False) -> Values:
        """The median of the runs in the band of their middle half. Returns the values drawn."""
        drawn: list[Any] = [[]]
        for colour, (x, runs) in self._curves(axes, along, column, to_the_end).items():
            low, high = np.quantile(runs, [0.25, 0.75], axis=0, method="nearest")
            axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
            axes.plot(x, np.median(runs, axis=0), color=colour, linewidth=1.6)
            drawn += [low, high]
        return np.concatenate(drawn)

    def _curves(
        self, axes: Axes, along: str, column: str, to_the_end: bool
    ) -> dict[str, tuple[Values, Values]]:
        """Each variant's runs at common points, until half of them have ended or all have."""
        curves = {colour: _kept_curves(sample) for colour, sample in self.samples.items()}
        curves = {colour: runs for colour, runs in curves.items() if runs}
        ends = {colour: [run[along][-1] for run in runs] for colour, runs in curves.items()}
        logarithmic = plain_or_log(axes, "x", [*map(np.median, ends.values())], wide=10)
        axes.set_xlabel(along)
        resampled = {}
        for colour, runs in curves.items():
            usual, late, last = np.quantile(ends[colour], [0.5, 0.9, 1])
            end = min(last, 2 * late) if to_the_end else usual  # one stalled run sets no scale
            x = np.linspace(0, end, _POINTS)
            if logarithmic and usual > 0:
                # Before a run's first reading, only its start is known.
                first = np.median([next(filter(None, run[along]), usual) for run in runs])
                x = np.geomspace(max(float(first), usual / 1000), end, _POINTS)
            resampled[colour] = x, np.array([_held(run[along], run[column], x) for run in runs])
        return resampled


def _grid_lines(standings: Standings, key: str) -> dict[str, list[tuple[Any, Standing]]]:
    """The variants along one setting, for each of the best few choices of the others."""
    lines, line_of = defaultdict(list), {}
    for row in standings.rows:
        cell = standings.samples[row.name][0].cell
        others = [f"{k.rpartition('.')[2]}={v}" for k, v in cell.point.items() if k != key]
        line_of[row.name] = ", ".join(filter(None, [cell.family, *others]))
        lines[line_of[row.name]].append((cell.point[key], row))
    best = list(dict.fromkeys(map(line_of.get, standings.order)))[: len(COLOURS)]
    return {name: points for name, points in lines.items() if name in best}


def _kept_curves(sample: Sample) -> list[dict[str, list[float]]]:
    return [record.curve for record in sample.records if record.curve]


def _held(known_at: list[float], values: list[float], x: Values) -> Values:
    """The latest value that was known at each point."""
    return np.array(values)[np.maximum(np.searchsorted(known_at, x, side="right") - 1, 0)]


def _estimate(row: Standing, of_success: bool) -> tuple[float, ...]:
    if not of_success:
        return row.median, *row.interval
    if row.success_rate is None or row.success_interval is None:
        return (np.nan,) * 3
    return row.success_rate, *row.success_interval
