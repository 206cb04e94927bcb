"""The digraph of a small chain, and the head of a ranking."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path as Curve
from scipy import sparse

from annealer.chains.markov import MarkovChain
from annealer.chains.matrices import Floats
from annealer.chains.report import require_drawable
from annealer.report.figures import new_figure, save_figure
from annealer.report.summary import printable

_MAX_WRITTEN = 50  # edges that still have room for their probabilities
_ON_A_CIRCLE = 12


def draw_ranking(top: list[tuple[Hashable, float]], file: Path) -> None:
    with new_figure(6, 1 + 0.25 * len(top)) as figure:
        axes = figure.add_subplot(xlabel="PageRank", ylim=(len(top) - 0.4, -0.6))
        names = [f"{printable(str(label)):.30}" for label, _ in top]
        axes.barh(range(len(top)), [score for _, score in top], tick_label=names)
    save_figure(figure, file)


def draw_chain(chain: MarkovChain, file: str | Path | None) -> Figure:
    require_drawable(chain)
    edges = sparse.coo_array(chain.matrix)
    places = _layout(edges)
    radius = min(0.22, 0.7 / np.sqrt(len(chain)) if len(chain) <= _ON_A_CIRCLE else 0.07)
    side = 5 if len(chain) <= 6 else 8
    with new_figure(side, side) as figure:
        axes = figure.add_subplot(aspect="equal", xlim=(-1.6, 1.6), ylim=(-1.6, 1.6))
        axes.set_axis_off()
        for source, target, chance in zip(edges.row, edges.col, edges.data, strict=True):
            curve = _curve(places[source], places[target], radius, loop=source == target)
            _draw_edge(axes, curve, chance, written=edges.nnz <= _MAX_WRITTEN)
        _draw_states(axes, chain, places, radius)
        axes.set_title("A colour for each closed class, with its stationary law", fontsize=10)
    if file is not None:
        save_figure(figure, Path(file))
    return figure


def _layout(edges: "sparse.coo_array[np.float64]") -> Floats:
    size = edges.shape[0]
    if size <= _ON_A_CIRCLE:
        angles = np.pi - 2 * np.pi * np.arange(size) / size
        return np.column_stack([np.cos(angles), np.sin(angles)]) if size > 1 else np.zeros((1, 2))
    graph = nx.from_scipy_sparse_array(edges)
    lay_out = nx.kamada_kawai_layout if nx.is_connected(graph) else nx.circular_layout
    places: Any = lay_out(nx.Graph(nx.to_dict_of_lists(graph)))
    points = np.array([places[state] for state in range(size)])
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return np.asarray(1.4 * points / np.maximum(points.max(axis=0), 0.5))  # fills the square


def _curve(source: Floats, target: Floats, radius: float, loop: bool) -> Floats:
    """A cubic Bezier curve from rim to rim. It bends, to make room for the way back."""
    start, end = complex(*source), complex(*target)
    if loop:
        out = np.exp(1j * np.angle(start)) * radius
        turn = np.exp(0.45j)
        points = start + out * np.array([turn, 2.6 * turn, 2.6 / turn, 1 / turn])
    else:
        along, turn = (end - start) / abs(end - start), np.exp(0.25j)
        reach = np.array([radius, max(abs(end - start) / 2.6, radius * 1.1)]) * along
        points = np.append(start + reach * turn, (end - reach / turn)[::-1])
    return np.column_stack([points.real, points.imag])


def _draw_edge(axes: Axes, curve: Floats, chance: float, written: bool) -> None:
    path = Curve(curve, [Curve.MOVETO, Curve.CURVE4, Curve.CURVE4, Curve.CURVE4])
    style = {"color": "0.35", "linewidth": 0.4 + 1.4 * chance, "mutation_scale": 12}
    axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", **style))  # type: ignore[arg-type]
    if written:
        x, y = np.array([0.216, 0.432, 0.288, 0.064]) @ curve  # off the middle, where edges cross
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}
        axes.text(x, y, f"{chance:.3g}", ha="center", va="center", fontsize=8, bbox=box)


def _draw_states(axes: Axes, chain: MarkovChain, places: Floats, radius: float) -> None:
    colours = {
        label: f"C{number % 7}"
        for number, members in enumerate(chain.closed_classes)
        for label in members
    }
    roomy = len(chain) <= _ON_A_CIRCLE
    for label, (x, y), time in zip(chain.labels, places, chain.return_times, strict=True):
        pale = tuple(0.65 + 0.35 * np.array(to_rgb(colours.get(label, "0.6"))))
        axes.add_patch(Circle((x, y), radius, facecolor=pale, edgecolor="white", zorder=2))
        mass = f"{1 / time:.3g}" if label in colours else "transient"
        text = f"{printable(str(label)):.16}\n{mass}"
        axes.text(x, y, text, ha="center", va="center", fontsize=9 if roomy else 6)
