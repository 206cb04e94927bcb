"""Pictures of samples: observables against T or draws against time, and the final states."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FormatStrFormatter, NullFormatter

from annealer.report.figures import new_figure, save_figure
from annealer.sampling.samples import Point, Samples
from annealer.sampling.summary import with_error

_MOST_PANELS = 12
_MOST_CHAINS_DRAWN = 8
_MOST_STATES_DRAWN = 5
_WIDTH = 11.0


def plot_samples(samples: Samples, file: str | Path | None = None) -> Figure:
    shown, height = _drawable(samples), _height(samples)
    if not shown:
        with new_figure(_WIDTH, height) as figure:
            _draw_observables(samples, figure)
    elif len(samples.points) == 1:
        with new_figure(_WIDTH + 2, max(height, 5)) as figure:
            grid = figure.add_gridspec(1, 2, width_ratios=[5, 8])
            _draw_states(samples, shown, figure.add_subfigure(grid[0]))
            _draw_observables(samples, figure.add_subfigure(grid[1]))
    else:
        with new_figure(_WIDTH, height + 2.6) as figure:
            grid = figure.add_gridspec(2, 1, height_ratios=[height, 2.6])
            _draw_observables(samples, figure.add_subfigure(grid[0]))
            _draw_states(samples, shown, figure.add_subfigure(grid[1]))
    if file is not None:
        save_figure(figure, Path(file))
    return figure


def save_pictures(samples: Samples, folder: Path) -> None:
    with new_figure(_WIDTH, _height(samples)) as figure:
        _draw_observables(samples, figure)
    save_figure(figure, folder / "observables.png")
    if shown := _drawable(samples):
        side = max(3.0, 7 / len(shown))
        with new_figure(side * len(shown), side) as figure:
            _draw_states(samples, shown, figure)
        save_figure(figure, folder / "states.png")


def _has_traces(samples: Samples) -> bool:
    return len(samples.points) == 1 and any(d.size for d in samples.points[0].draws.values())


def _names(samples: Samples) -> list[str]:
    first = samples.points[0]
    return list(first.draws if _has_traces(samples) else first.observables)[:_MOST_PANELS]


def _height(samples: Samples) -> float:
    count = len(_names(samples))
    return 0.6 + (1.7 * count if _has_traces(samples) else 2.7 * _rows(count))


def _rows(panels: int) -> int:
    return math.ceil(panels / (3 if panels <= 6 else 4))


def _drawable(samples: Samples) -> list[Point]:
    """A few points, from cold to hot, whose final states the problem can draw."""
    if samples.problem is None or not samples.problem.defines("draw"):
        return []
    points = [point for point in samples.points if point.final_state is not None]
    points.sort(key=lambda point: point.temperature)
    picks = np.linspace(0, len(points) - 1, min(len(points), _MOST_STATES_DRAWN))
    return [points[round(pick)] for pick in picks]


def _draw_states(samples: Samples, points: list[Point], figure: Any) -> None:
    assert samples.problem is not None
    for point, axes in zip(points, figure.subplots(1, len(points), squeeze=False)[0], strict=True):
        samples.problem.draw(point.final_state, axes)
        axes.set_title(f"T = {point.temperature:.6g}")


def _draw_observables(samples: Samples, figure: Any) -> None:
    if _has_traces(samples):
        _draw_traces(samples.points[0], _names(samples), figure)
    else:
        _draw_curves(samples, _names(samples), figure)


def _draw_traces(point: Point, names: list[str], figure: Any) -> None:
    grid = figure.subplots(len(names), 2, sharey="row", width_ratios=[4, 1], squeeze=False)
    for name, (trace, histogram) in zip(names, grid, strict=True):
        draws, estimate = point.draws[name][:_MOST_CHAINS_DRAWN], point.observables[name]
        sweeps = point.sweeps_per_draw * np.arange(1, draws.shape[1] + 1)
        trace.plot(sweeps, draws.T, linewidth=0.5, alpha=0.7)
        edges = _bin_edges(draws[np.isfinite(draws)])
        histogram.hist(
            list(draws), edges, histtype="step", orientation="horizontal", color=_colors(draws)
        )
        histogram.set_xticks([])
        if name in point.exact:
            trace.axhline(point.exact[name], color="black", linestyle="--", linewidth=1)
        title = f"{name}  {with_error(estimate.mean, estimate.error)}"
        title += f"  (exact {point.exact[name]:.6g})" if name in point.exact else ""
        title += "" if estimate.reliable else f"  unreliable: {estimate.doubt}"
        color = "black" if estimate.reliable else "C3"
        trace.set_title(title, loc="left", fontsize="medium", color=color)
        trace.ticklabel_format(axis="y", useOffset=False)
        trace.xaxis.set_major_formatter(EngFormatter(sep=""))
    grid[-1, 0].set_xlabel(f"sweeps at T = {point.temperature:.6g}, a colour for each chain")


def _colors(draws: Any) -> list[str]:
    return [f"C{chain}" for chain in range(len(draws))]


def _bin_edges(values: Any) -> Any:
    """Bins that hold equally many of the levels, as those of a lattice would else alias."""
    levels = np.unique(values)
    if len(levels) < 2:
        return np.histogram_bin_edges(levels, 1)
    span, gap = levels[-1] - levels[0], np.diff(levels).min()
    gap = max(gap, span * 1e-6)
    width = gap * math.ceil(span / 40 / gap)
    return levels[0] - gap / 2 + width * np.arange(math.ceil((span + gap) / width) + 1)


def _draw_curves(samples: Samples, names: list[str], figure: Any) -> None:
    temperatures, rows = samples.temperatures, _rows(len(names))
    wide = temperatures.max() > 20 * temperatures.min()
    known_at, known = _exact_values(samples, wide)
    legend: dict[str, Any] = {}
    for index, name in enumerate(names):
        axes = figure.add_subplot(rows, math.ceil(len(names) / rows), index + 1)
        exact = [values.get(name, math.nan) for values in known]
        _draw_estimates(samples, name, axes)
        if np.isfinite(exact).any():
            style = "-" if len(known) > len(temperatures) else "_"
            axes.plot(known_at, exact, style, color="black", linewidth=1, label="exact", zorder=1)
        axes.set(xlabel="temperature", ylabel=name)
        axes.ticklabel_format(axis="y", useOffset=False)
        if wide:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
            axes.xaxis.set_minor_formatter(NullFormatter())
        handles, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=3, frameon=False)


def _draw_estimates(samples: Samples, name: str, axes: Axes) -> None:
    means, errors = samples.curve(name)
    reliable = np.array([point.observables[name].reliable for point in samples.points])
    styles: dict[str, tuple[Any, dict[str, Any]]] = {
        "mean and standard error": (reliable, {"color": "C0"}),
        "unreliable": (~reliable, {"color": "C3", "markerfacecolor": "white"}),
    }
    for label, (chosen, style) in styles.items():
        if chosen.any():
            at, bars = samples.temperatures[chosen], np.nan_to_num(errors[chosen])
            axes.errorbar(at, means[chosen], bars, fmt="o", markersize=4, label=label, **style)


def _exact_values(samples: Samples, wide: bool) -> tuple[Any, list[Any]]:
    """On a fine grid, or where the problem is gone, at the temperatures that were sampled."""
    temperatures = samples.temperatures
    if samples.problem is None or len(temperatures) == 1:
        return temperatures, [point.exact for point in samples.points]
    spaced = np.geomspace if wide else np.linspace
    grid = spaced(temperatures.min(), temperatures.max(), len(temperatures) + 100)
    return grid, [samples.problem.exact(float(temperature)) for temperature in grid]
