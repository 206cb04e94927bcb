"""Spins as an image of their lattice, or as the nodes of their graph."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch
from numpy.typing import NDArray

from annealer_problems.ising.bonds import Bonds, Lattice, Sparse, Spins
from annealer_problems.ising.labels import Labels

_DOWN, _UP = "#2b5c8a", "#f2b84b"
_MOST_NODES, _MOST_EDGES, _MOST_NAMES = 200, 1000, 60
_MOST_PIXELS = 1024


def draw_spins(bonds: Bonds, labels: Labels, spins: Spins, down: int, axes: Axes) -> None:
    shape = [side for side in labels.shape if side > 1]
    is_lattice = isinstance(bonds, Lattice) or len(labels.shape) > 1
    if is_lattice and len(shape) > 1:
        lattice = spins.reshape(shape)
        _draw_image(lattice if len(shape) == 2 else lattice[shape[0] // 2], axes)
        caption = "" if len(shape) == 2 else f"the middle of {shape[0]} layers"
    elif not is_lattice and len(spins) <= _MOST_NODES and bonds.entries() <= 2 * _MOST_EDGES:
        _draw_graph(bonds.sparse(), labels, spins, axes)
        caption = "dark edges join unlike values"
    else:
        width = math.ceil(math.sqrt(len(spins)))
        padded = np.pad(spins.astype(np.float32), (0, -len(spins) % width), constant_values=np.nan)
        _draw_image(padded.reshape(-1, width), axes)
        caption = f"{len(spins):,} variables in order, {width} to a row"
    axes.set(xticks=[], yticks=[], frame_on=False)
    keys = [Patch(color=_UP, label="1"), Patch(color=_DOWN, label=str(down))]
    keys += [Patch(visible=False, label=caption)] if caption else []
    axes.legend(
        handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False,
        handlelength=1, fontsize="small",
    )  # fmt: skip


def _draw_image(spins: NDArray[Any], axes: Axes) -> None:
    """A huge lattice shows every few sites: matplotlib would take 50 bytes for each."""
    rows, columns = (math.ceil(side / _MOST_PIXELS) for side in spins.shape)
    colours = LinearSegmentedColormap.from_list("spins", [_DOWN, _UP])
    is_strip = max(spins.shape) > 8 * min(spins.shape)
    axes.imshow(
        spins[::rows, ::columns], colours, vmin=-1, vmax=1, aspect="auto" if is_strip else 1
    )


def _draw_graph(graph: Sparse, labels: Labels, spins: Spins, axes: Axes) -> None:
    import networkx

    network = networkx.from_scipy_sparse_array(graph.matrix())
    places = np.array(list(networkx.spring_layout(network, weight=None, seed=0).values()))
    edges = np.array(network.edges, int).reshape(-1, 2)
    shades = np.where(spins[edges[:, 0]] != spins[edges[:, 1]], "0.25", "0.82")
    axes.add_collection(LineCollection(list(places[edges]), colors=shades, linewidths=1, zorder=1))
    is_named = len(spins) <= _MOST_NAMES
    axes.scatter(places[:, 0], places[:, 1], s=40, c=np.where(spins > 0, _UP, _DOWN), zorder=2)
    names = (labels.names or range(len(spins))) if is_named else ()
    for name, (x, y), spin in zip(names, places, spins, strict=False):
        text = f"{name!s:.12}"
        box = {"boxstyle": "round", "color": _UP if spin > 0 else _DOWN}
        ink = "black" if spin > 0 else "white"
        axes.text(
            x, y, text, ha="center", va="center", size=7, color=ink, bbox=box, parse_math=False
        )
    axes.set_aspect("equal")
