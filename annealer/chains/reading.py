"""Chains in files: CSV matrices and edge lists."""

import math
import os
import re
from typing import Any

from annealer import files
from annealer.chains.constructors import walk_on
from annealer.chains.graphs import PROBABILITY, as_graph
from annealer.chains.markov import MarkovChain
from annealer.chains.matrices import BadRow, sum_to_one
from annealer.errors import InputError
from annealer.files.numbers import Notation, parse_number
from annealer.files.text import FilePath
from annealer.files.write import csv_text

_WEIGHTS = files.Columns(
    {
        "label": ["state", "node", "name", "id"],
        "weight": ["probability", "target", "score", "mass", "value", "p", "pi"],
    },
    required=[("weight",)],
)
# Two cells, and not the corner of a matrix, such as `from/to` or `From To,A,B`.
_EDGE_HEADER = re.compile(r'\W*(?:from|source)"?([,;|\s])["\s]*(?:to|target)"?(?:\1|\s|$)', re.I)
_BARE_NUMBERS = re.compile(r"[\d./eE,+ -]+\s*|[\d./eE+\s-]+")  # one row, or one column


def read_chain(
    path: FilePath,
    layout: str | None = None,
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
    if layout == "edges" or undirected or (layout is None and _looks_like_edges(path, encoding)):
        return _read_edges(path, undirected, encoding)
    try:
        return _read_matrix(path, encoding)
    except InputError as error:
        if layout is not None or not _is_edge_list(path, encoding):
            raise
        if isinstance(error.__cause__, InputError) and _is_csv(path):  # it is square, too
            message = f"{error.message} If this is an edge list, put `from,to,weight` above it."
            raise InputError(message, file=path, line=error.line) from None
        return _read_edges(path, undirected, encoding)


def as_chain(source: Any, **reading: Any) -> MarkovChain:
    """A chain as it is, from its file, or from anything that `MarkovChain` takes."""
    if isinstance(source, str | os.PathLike):
        return read_chain(source, **reading)
    if given := [key for key, value in reading.items() if value]:
        raise InputError("is for files only.", key=given[0])
    return source if isinstance(source, MarkovChain) else MarkovChain(source)


def chain_csv(chain: MarkovChain) -> str:
    if chain.is_sparse:
        edges = ((str(source), str(target), chance) for source, target, chance in chain.edges())
        return csv_text(["from", "to", "probability"], edges)
    labels = [str(label) for label in chain.labels]
    rows = ([label, *row.tolist()] for label, row in zip(labels, chain.matrix, strict=True))
    return csv_text(["state", *labels], rows)


def read_weights(text: str, encoding: str = "utf-8") -> dict[str, float] | list[float]:
    """Weights from a command line: `a=2,b=1`, `2,1`, or the path of a table of them."""
    if os.path.isfile(text):  # noqa: PTH113  # Path.is_file raises on a long list
        content = files.read_text(text, encoding)
        if _BARE_NUMBERS.fullmatch(content):
            return read_weights(",".join(content.replace(",", " ").split()))
        table = files.read_table(text, _WEIGHTS, encoding)
        weights = table.numbers("weight").tolist()
        labels = table.text("label") if "label" in table else []
    else:
        items = [item.rpartition("=") for item in text.split(",")]
        labels = [label.strip() for label, equals, _ in items if equals]
        try:
            weights = [parse_number(number, Notation()) for _, _, number in items]
        except ValueError:
            raise InputError(
                f"{text!r:.60} is neither a file nor weights such as a=2,b=1 or 1/2,1/4,1/4."
            ) from None
    if labels and len(set(labels)) != len(weights):
        raise InputError(f"in {text!r:.60}, each weight needs a label of its own.")
    return dict(zip(labels, weights, strict=True)) if labels else weights


def _is_csv(path: FilePath) -> bool:
    return files.suffix(path) in (".csv", ".tsv")


def _looks_like_edges(path: FilePath, encoding: str) -> bool:
    """Whether its header says so, or it has more lines than a square table of its size could."""
    text = files.read_text(path, encoding)
    return bool(_EDGE_HEADER.match(text)) or text.count("\n") > 100 + 2 * math.isqrt(len(text))


def _is_edge_list(path: FilePath, encoding: str) -> bool:
    """Whether what failed as a matrix is a list of edges, and not a matrix with a fault."""
    try:
        edges = files.read_edges(path, encoding)
    except InputError:
        return False
    if any(map(PROBABILITY.fullmatch, edges.labels)):
        return False
    is_bare_csv = edges.lines[0] == 1 and _is_csv(path)
    return not (is_bare_csv and set(edges.labels) <= {"0", "1"})


def _read_matrix(path: FilePath, encoding: str) -> MarkovChain:
    table = files.read_matrix(path, encoding, empty=0.0)
    try:
        return MarkovChain(table.values, table.labels)
    except InputError as error:
        line = int(table.lines[error.row]) if isinstance(error, BadRow) else None
        raise InputError(error.message, file=path, line=line) from error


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
