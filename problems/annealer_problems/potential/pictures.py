"""The landscape, with the best run's path and the points where all the runs ended."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from annealer import Result
from annealer_problems.potential.landscape import Landscape
from annealer_problems.potential.linking import Vector
from annealer_problems.potential.settings import FAR

LINE_POINTS, MAP_POINTS = 600, 120  # along an axis


def draw(problem: Landscape, x: Vector, result: Result | None, axes: Axes) -> None:
    """A point, which is the best of the result if there is one."""
    label = "state" if result is None else "best"
    if len(x) > 2:
        _draw_coordinates(problem, x, label, axes)
    else:
        _draw_landscape(problem, x[None], label, result, axes)
    # Anchored by a distance in text heights, so that it clears the axis label at any size.
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=3.5, ncols=3, frameon=False
    )


def _draw_landscape(
    problem: Landscape, point: Vector, label: str, result: Result | None, axes: Axes
) -> None:
    path = ends = point[:0]
    if result is not None:
        paths = [np.column_stack([*run.trace.observables.values()]) for run in result.runs]
        path = paths[result.runs.index(result.best_run)]
        ends = np.array([points[-1] for points in paths])
    low, high = _window(problem, np.vstack([point, path, ends]))
    with np.errstate(all="ignore"):
        if len(low) == 1:
            _draw_line(problem, low, high, axes)
            point, path, ends = (_lifted(problem, x) for x in (point, path, ends))
        else:
            _draw_map(problem, low, high, axes)
    if result is not None:
        axes.plot(*path.T, ".-", color="C1", linewidth=0.6, markersize=4, label="path")
        _draw_ends(ends, high - low, axes)
    axes.plot(*point.T, "*", color="gold", mec="black", markersize=12, zorder=4, label=label)


def _window(problem: Landscape, points: Vector) -> tuple[Vector, Vector]:
    """The bounds where there are any, and else what was visited, with a margin."""
    box, low, high = problem.box, points.min(axis=0), points.max(axis=0)
    margin = np.maximum(0.15 * (high - low), 0.1 * box.width)
    if len(problem.window):
        return np.minimum(low, problem.window[0]), np.maximum(high, problem.window[1])
    bounded = (box.low > -FAR) & (box.high < FAR)
    return (
        np.where(bounded, box.low, np.maximum(box.low, low - margin)),
        np.where(bounded, box.high, np.minimum(box.high, high + margin)),
    )


def _lifted(problem: Landscape, points: Vector) -> Vector:
    return np.column_stack([points, problem.function.over(points)])


def _draw_line(problem: Landscape, low: Vector, high: Vector, axes: Axes) -> None:
    axes.plot(*_lifted(problem, np.linspace(low, high, LINE_POINTS)).T, color="C0", linewidth=2)
    axes.set(xlabel="x", ylabel="energy")


def _draw_map(problem: Landscape, low: Vector, high: Vector, axes: Axes) -> None:
    across, up = np.meshgrid(*np.linspace(low, high, MAP_POINTS).T)
    values = problem.function.over(np.column_stack([across.ravel(), up.ravel()]))
    finite = values[np.isfinite(values)]
    axes.set(xlabel="x[0]", ylabel="x[1]")
    # Each shade covers the same area, so that a valley shows beside walls of any height.
    levels = np.unique(np.quantile(finite, np.linspace(0, 1, 17))) if len(finite) else finite
    if len(levels) > 1:
        shades = colormaps["Blues_r"](np.linspace(0.1, 1, len(levels) - 1))
        heights = np.ma.masked_invalid(values.reshape(across.shape))
        filled = axes.contourf(across, up, heights, levels, colors=shades)
        axes.figure.colorbar(filled, ax=axes, label="energy", format="%.3g")


def _draw_ends(ends: Vector, extent: Vector, axes: Axes) -> None:
    """Runs that ended on one spot share a dot, and the commonest spots tell their counts."""
    first, counts = [], []
    left, places = np.arange(len(ends)), ends[:, : len(extent)]
    while len(left):
        near = (np.abs(places[left] - places[left[0]]) <= extent / 50).all(axis=1)
        first.append(left[0])
        counts.append(near.sum())
        left = left[~near]
    label = "end" if len(ends) == 1 else f"ends of {len(ends):,} runs"
    across, up = ends[first].T
    areas = 40 + 500 * (np.array(counts) - 1) / len(ends)
    axes.scatter(across, up, areas, color="C3", edgecolors="white", zorder=3, label=label)
    for spot in np.argsort(counts)[-8:]:
        if counts[spot] > 1:
            axes.annotate(
                f"{counts[spot]:,}",
                ends[first[spot]],
                xytext=(0, 14),
                textcoords="offset points",
                ha="center",
                bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
            )


def _draw_coordinates(problem: Landscape, x: Vector, label: str, axes: Axes) -> None:
    indices = np.arange(len(x))
    axes.plot(indices, x, "o", markersize=5 if len(x) < 100 else 2, label=label)
    for bound, name in ((problem.box.low, "bounds"), (problem.box.high, None)):
        if (given := np.abs(bound) < FAR).any():
            axes.plot(indices[given], bound[given], "_", color="0.5", label=name)
    axes.set(xlabel="i", ylabel="x[i]")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
