"""The picture of a convergence test."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from annealer.chains.matrices import Floats
from annealer.convergence.exact import History
from annealer.convergence.result import Convergence
from annealer.report.figures import new_figure, save_figure
from annealer.report.summary import abridged, printable

_MAX_BARS = 16


def draw(result: Convergence, file: str | Path | None) -> Figure:
    history = result.history if result.steps else None
    has_spread = history is not None and result.spread is not None
    panels = 1 + (history is not None) + has_spread
    with new_figure(max(4 * panels, 6), 3.6) as figure:
        axes = figure.subplots(1, panels, squeeze=False)[0]
        figure.suptitle(f"{result.verdict}, with d* = {result.depth:.4g}")
        if history is not None:
            _draw_mass(axes[0], result, history)
            if has_spread:
                _draw_spread(axes[1], history)
        _draw_laws(axes[-1], result)
    if file is not None:
        save_figure(figure, Path(file))
    return figure


def _error(shares: Floats | float, runs: int) -> Floats:
    return np.asarray(2 * np.sqrt(shares * (1 - shares) / runs))


def _draw_mass(axes: Axes, result: Convergence, history: History) -> None:
    steps, by_start = history.step[1:], history.optimal_mass_by_start[1:]
    if len(result.starts) > 1:
        low, high = by_start.min(axis=1), by_start.max(axis=1)
        axes.fill_between(steps, low, high, alpha=0.2, linewidth=0, label="worst to best start")
    axes.plot(steps, history.optimal_mass[1:], label="exact")
    if (mass := result.simulated_optimal_mass) is not None:
        axes.errorbar(steps[-1], mass, _error(mass, result.runs), fmt="oC1", label="driver")
    axes.set(xscale="log", ylim=(-0.02, 1.02), xlabel="step n", title="Mass on the global minima")
    axes.legend(frameon=False)


def _draw_spread(axes: Axes, history: History) -> None:
    axes.plot(history.step[1:], np.maximum(history.spread[1:], 1e-12))  # below is rounding
    axes.set(xscale="log", yscale="log", xlabel="step n", ylabel="total variation")
    axes.set_ylim(min(axes.get_ylim()[0], 0.05), 1.2)
    axes.set_title("How far the starts differ")


def _draw_laws(axes: Axes, result: Convergence) -> None:
    laws = {"exact": result.law, "driver": result.simulated_law, "limit": result.limit}
    known = {name: law for name, law in laws.items() if law is not None}
    axes.set_title(f"Law after {result.steps:,} steps")
    colours = dict(zip(laws, ("C0", "C1", "0.6"), strict=True))
    names = [printable(abridged(state, 12)) for state in result.states[: _MAX_BARS + 1]]
    if len(names) > _MAX_BARS:
        levels, of_state = np.unique(result.energies, return_inverse=True)
        for name, law in known.items():
            points = np.append(levels[0], levels), np.append(0, np.bincount(of_state, law).cumsum())
            dashes = "-" if name == "exact" else "--"
            axes.step(*points, dashes, color=colours[name], where="post", label=name)
        axes.set(xlabel="energy", ylabel="mass at or below it", ylim=(0, 1.02))
    else:
        places, width = np.arange(len(names)), 0.8 / max(len(known), 1)
        for number, (name, law) in enumerate(known.items()):
            errors = _error(law, result.runs) if name == "driver" else None
            middles = places - 0.4 + (number + 0.5) * width
            axes.bar(middles, law, width, yerr=errors, color=colours[name], label=name)
        axes.set_xticks(places, names, rotation=90 if sum(map(len, names)) > 36 else 0)
        axes.set_xlabel("state")
    if known:
        axes.legend(frameon=False)
