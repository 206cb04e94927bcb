"""Chains in files: CSV matrices and edge lists."""

import os
import re
from pathlib import Path
from typing import Any, Literal

from annealer import files
from annealer.chains.constructors import walk_on
from annealer.chains.graphs import as_graph
from annealer.chains.markov import MarkovChain
from annealer.chains.matrices import BadRow, sum_to_one
from annealer.errors import InputError
from annealer.files.text import FilePath

Layout = Literal["matrix", "edges"]

_PROBABILITY = re.compile(r"0?[.,]\d+|\d+/\d+")


def read_chain(
    path: FilePath,
    layout: Layout | None = None,
    *,
    undirected: bool = False,
    encoding: str = "utf-8",
) -> MarkovChain:
    """Read a square matrix, or an edge list. Without a `layout`, the content tells which.

    An edge list holds probabilities if most of its nodes' weights sum to 1. Otherwise the chain is
    the random walk on it.
    """
    if layout not in (None, "matrix", "edges"):
        raise InputError(f"should be 'matrix' or 'edges', not {layout!r}.", key="layout")
    if layout == "matrix" and undirected:
        raise InputError("is for edge lists, not for a matrix.", key="undirected")
    if layout == "edges" or undirected or (layout is None and _is_long(path, encoding)):
        return _read_edges(path, undirected, encoding)
    try:
        return _read_matrix(path, encoding)
    except InputError:
        if layout is None and _is_edge_list(path, encoding):
            return _read_edges(path, undirected, encoding)
        raise


def as_chain(source: Any, **reading: Any) -> MarkovChain:
    """A chain as it is, from its file, or from anything that `MarkovChain` takes."""
    if isinstance(source, str | os.PathLike):
        return read_chain(source, **reading)
    if given := [key for key, value in reading.items() if value]:
        raise InputError("is for files only.", key=given[0])
    return source if isinstance(source, MarkovChain) else MarkovChain(source)


def write_chain(chain: MarkovChain, path: str | Path) -> None:
    labels = [str(label) for label in chain.labels]
    if not chain.is_sparse:
        rows = ([label, *row.tolist()] for label, row in zip(labels, chain.matrix, strict=True))
        files.write_csv(path, ["state", *labels], rows)
        return
    edges = chain.matrix.tocoo()
    ends = (map(labels.__getitem__, end.tolist()) for end in (edges.row, edges.col))
    files.write_csv(
        path, ["from", "to", "probability"], zip(*ends, edges.data.tolist(), strict=True)
    )


def _is_long(path: FilePath, encoding: str) -> bool:
    """Whether it has more lines than a matrix of its size could, which has as many columns."""
    text = files.read_text(path, encoding)
    return text.count("\n") > 100 + 2 * len(text) ** 0.5


def _is_edge_list(path: FilePath, encoding: str) -> bool:
    """Whether what failed as a matrix is a list of edges, and not a matrix with a fault."""
    try:
        edges = files.read_edges(path, encoding)
    except InputError:
        return False
    if any(map(_PROBABILITY.fullmatch, edges.labels)):
        return False
    return not (set(edges.labels) <= {"0", "1"} and files.suffix(path) in (".csv", ".tsv"))


def _read_matrix(path: FilePath, encoding: str) -> MarkovChain:
    table = files.read_matrix(path, encoding, empty=0.0)
    try:
        return MarkovChain(table.values, table.labels)
    except InputError as error:
        line = int(table.lines[error.row]) if isinstance(error, BadRow) else None
        raise InputError(error.message, file=path, line=line) from None


def _read_edges(path: FilePath, undirected: bool, encoding: str) -> MarkovChain:
    graph = as_graph(path, undirected=undirected, encoding=encoding)
    weights = graph.weights.tocsr()
    if (graph.weights.data == 1).all():
        return walk_on(graph)
    fits, leaves = sum_to_one(weights), weights.sum(axis=1) > 0
    if weights.max() > 1 or 2 * fits.sum() < leaves.sum():
        chain = walk_on(graph)
        chain.note("The weights are not probabilities, so this is the random walk on them.")
        return chain
    try:
        return MarkovChain(weights, graph.labels)
    except InputError as error:
        hint = " A state that stays put needs an edge to itself." * (not leaves.all())
        raise InputError(error.message + hint, file=path) from None
