"""Weighted digraphs, from whatever form they come in."""

import os
import re
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from annealer import files
from annealer.chains.matrices import Floats, Labels, require_nonnegative, square_matrix
from annealer.errors import InputError

PROBABILITY = re.compile(r"0?[.,]\d+|\d+/\d+")  # which is hardly the name of a node


class Graph(NamedTuple):
    labels: Labels
    weights: "sparse.coo_array[np.float64]"  # repeated entries add up


def as_graph(
    source: Any, *, weight: str | None = "weight", undirected: bool = False, encoding: str = "utf-8"
) -> Graph:
    """From an edge list's path, a networkx graph, `(sources, targets[, weights])` or a matrix.

    `weight` names the attribute of a networkx graph's edges. None ignores weights of any source.
    """
    if isinstance(source, str | os.PathLike):
        graph = _from_file(source, encoding)
    elif is_networkx(source):
        graph, undirected = _from_networkx(source, weight), undirected or not source.is_directed()
    elif isinstance(source, tuple):
        graph = _from_arrays(*source)
    else:
        labels, source = files.unframed(source)
        matrix = sparse.coo_array(square_matrix(source))
        graph = Graph(labels or range(matrix.shape[0]), matrix)
    edges = graph.weights
    if weight is None:
        edges.data = np.ones(edges.nnz)
    require_nonnegative(edges, graph.labels)
    if not undirected:
        return graph
    back = edges.row != edges.col  # a loop is one edge
    ends = np.append(edges.row, edges.col[back]), np.append(edges.col, edges.row[back])
    return _graph(graph.labels, *ends, np.append(edges.data, edges.data[back]))


def is_networkx(source: Any) -> bool:
    return hasattr(source, "is_directed") and hasattr(source, "edges")


def _graph(labels: Labels, sources: Any, targets: Any, weights: Any) -> Graph:
    if not len(labels):
        raise InputError("the graph has no nodes.")
    data = np.ones(len(sources)) if weights is None else np.asarray(weights, dtype=float)
    ends = sources.astype(np.int32), targets.astype(np.int32)  # half the memory to stream
    return Graph(labels, sparse.coo_array((data, ends), shape=(len(labels),) * 2))


def _from_file(path: Any, encoding: str) -> Graph:
    edges = files.read_edges(path, encoding)
    # Only a matrix of two or three states has rows that pass for edges.
    if len(edges.lines) <= 3 and (entry := next(filter(PROBABILITY.fullmatch, edges.labels), None)):
        message = f"this looks like a matrix, not an edge list: {entry} would be a node."
        raise InputError(message, file=path)
    if edges.weights is not None and edges.weights.min() < 0:
        bad = int(np.argmax(edges.weights < 0))
        message = f"a weight should be at least 0, not {edges.weights[bad]:g}."
        raise InputError(message, file=path, line=int(edges.lines[bad]))
    return _graph(edges.labels, edges.sources, edges.targets, edges.weights)


def _from_networkx(graph: Any, weight: str | None) -> Graph:
    index = {node: place for place, node in enumerate(graph)}
    edges = list(graph.edges(data=weight or "weight"))
    missing = [(source, target) for source, target, value in edges if value is None]
    unweighted = weight is None or (weight == "weight" and len(missing) == len(edges))
    if missing and not unweighted:
        raise InputError(
            f"the edge {missing[0]} has no '{weight}'. Name the attribute that holds the "
            "weights with `weight=`, or pass `weight=None` to count each edge as 1."
        )
    ends = np.array([(index[edge[0]], index[edge[1]]) for edge in edges], int).reshape(-1, 2)
    weights = None if unweighted else [edge[2] for edge in edges]
    return _graph(list(index), ends[:, 0], ends[:, 1], weights)


def _from_arrays(*columns: Any) -> Graph:
    """The nodes are 0 up to the largest id."""
    arrays = [np.asarray(column) for column in columns]
    fits = len(arrays) in (2, 3) and all(a.ndim == 1 and len(a) == len(arrays[0]) for a in arrays)
    if not (fits and all(a.size and a.dtype.kind in "iu" and a.min() >= 0 for a in arrays[:2])):
        raise InputError(
            "a tuple should hold sources, targets and perhaps weights: arrays of one length, "
            "with nodes numbered from 0. Give a matrix as a list or an array."
        )
    size = int(max(arrays[0].max(), arrays[1].max())) + 1
    if size >= 2**31:
        raise InputError(f"the node {size - 1:,} is too large: number the nodes from 0.")
    files.require_memory(64 * size, f"a graph with the nodes 0 to {size - 1:,}")
    return _graph(range(size), arrays[0], arrays[1], arrays[2] if len(arrays) == 3 else None)


def reciprocals(totals: Floats, labels: Labels) -> Floats:
    """One over the total weight that leaves each node; 1 where none does."""
    totals = np.where(totals > 0, totals, 1.0)
    if (extreme := (totals < 1e-300) | (totals > 1e300)).any():
        node = int(extreme.argmax())
        raise InputError(f"the weights of node {labels[node]} sum to {totals[node]:g}. Scale them.")
    return 1 / totals


def find_state(labels: Labels, label: Hashable) -> int:
    """A label's place. Labels from files are text, and 7 finds '7'."""
    if isinstance(labels, range):
        if str(label).isdecimal() and int(str(label)) in labels:
            return int(str(label))
    else:
        for candidate in (label, str(label)):
            if candidate in labels:
                return labels.index(candidate)
    raise InputError(f"there is no state {label!r:.60}.")


def as_law(weights: Any, labels: Labels, key: str) -> Floats:
    """Weights, one for each state or as a mapping from labels, scaled to sum to 1."""
    try:
        if isinstance(weights, Mapping):
            places = {str(label): place for place, label in enumerate(labels)}
            law = np.zeros(len(labels))
            law[[places[str(label)] for label in weights]] = list(weights.values())
        else:
            law = np.array(weights, dtype=float)
    except KeyError as error:
        raise InputError(f"there is no state {error}.", key=key) from None
    except (TypeError, ValueError):
        raise InputError("should be numbers, or a mapping from labels to them.", key=key) from None
    if law.shape != (len(labels),):
        raise InputError(f"should have {len(labels):,} numbers, not {law.size:,}.", key=key)
    if not (law.min() >= 0 and 0 < law.max() < np.inf):
        raise InputError("should be finite, at least 0, and not all 0.", key=key)
    law = np.ldexp(law, -np.frexp(law.max())[1])  # exactly, so that the sum cannot overflow
    return np.asarray(law / law.sum())
