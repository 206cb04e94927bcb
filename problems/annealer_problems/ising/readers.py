"""Files of weights: Gset, qbsolv, edge lists and matrices."""

import math
import re
from itertools import chain, islice
from pathlib import Path

import numpy as np

from annealer import InputError, files
from annealer_problems.ising.labels import Labels
from annealer_problems.ising.weights import Weights, require_size

_CONTENT = re.compile(r"^[ \t]*[^\s#%].*", re.MULTILINE)
_GSET_HEADER = re.compile(r"\s*([0-9]{1,18})[\s,;|]+([0-9]{1,18})[\s,;|]*")
_PROGRAM_LINE = re.compile(r"^[ \t]*p[\s,;|]+qubo\b.*", re.MULTILINE | re.IGNORECASE)
_QBSOLV_HEADER = re.compile(
    r"\s*p[\s,;|]+qubo[\s,;|]+[^\s,;|]+" + r"[\s,;|]+([0-9]{1,18})" * 3 + r"[\s,;|]*", re.IGNORECASE
)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def read_graph(path: Path, format: str, encoding: str) -> Weights:
    if format in ("auto", "gset"):
        text = files.read_text(path, encoding)
        header = _gset_header(text)
        if header and (format == "gset" or _is_gset(text, header, path)):
            return _read_gset(text, header, path)
        if format == "gset":
            raise InputError("a Gset file starts with its numbers of nodes and edges.", file=path)
        if text.count("\n") <= 100 + 2 * math.isqrt(len(text)):  # few enough lines for a square
            return _read_matrix_or_edges(path, encoding)
    return _read_matrix(path, encoding) if format == "matrix" else _read_edges(path, encoding)


def read_qubo(path: Path, format: str, encoding: str) -> Weights:
    if format in ("auto", "qbsolv"):
        text = files.read_text(path, encoding)
        if header := _PROGRAM_LINE.search(text):
            return _read_qbsolv(text, header, path)
        if format == "qbsolv" or files.suffix(path) == ".qubo":
            raise InputError("the line `p qubo 0 NODES DIAGONALS COUPLERS` is missing.", file=path)
    return _read_edges(path, encoding) if format == "edges" else _read_matrix(path, encoding)


def _read_matrix_or_edges(path: Path, encoding: str) -> Weights:
    try:
        matrix = _read_matrix(path, encoding)
    except InputError:
        return _read_edges(path, encoding)
    try:
        edges = _read_edges(path, encoding)
    except InputError:
        return matrix
    if matrix.entries.diagonal().any():  # which a graph's matrix would not have
        return edges
    raise InputError(
        "this could be a matrix or a list of edges. Set `format` to matrix or to edges.", file=path
    )


def _read_matrix(path: Path, encoding: str) -> Weights:
    matrix = files.read_matrix(path, encoding, empty=0.0)
    return Weights(Labels(matrix.values.shape[:1], matrix.labels), matrix.values, "matrix")


def _read_edges(path: Path, encoding: str) -> Weights:
    edges = files.read_edges(path, encoding)
    numbered = all(map(_INTEGER.fullmatch, edges.labels))
    names = list(map(int, edges.labels)) if numbered else edges.labels
    values = np.ones(len(edges.sources)) if edges.weights is None else edges.weights
    return Weights.listed(names, edges.sources, edges.targets, values, "edges")


def _gset_header(text: str) -> re.Match[str] | None:
    """The first line that starts with a digit, after any titles, if it is two counts."""
    for line in islice(_CONTENT.finditer(text), 20):
        if line[0].lstrip()[0].isdigit():
            return line if _GSET_HEADER.fullmatch(line[0]) else None
    return None


def _is_gset(text: str, header: re.Match[str], path: Path) -> bool:
    """Whether two numbers on the first line are the counts of Gset rather than an edge."""
    rows = (line[0] for line in _CONTENT.finditer(text, header.end()) if line[0].strip(" \t,;|"))
    first = _cells(next(rows, ""))
    if len(first) not in (0, 2):
        return True
    nodes, count = map(int, _cells(header[0]))
    if first:  # edges without weights, which are Gset's only if they fit its counts
        if count > text.count("\n") or len(rest := list(islice(rows, count))) != count - 1:
            return False
        ends = chain(first, *map(_cells, rest))
        if not all(_INTEGER.fullmatch(end) and 0 <= int(end) <= nodes for end in ends):
            return False
    raise InputError(
        "this line could be an edge, or the numbers of nodes and edges. "
        "Set `format` to edges or to gset.",
        file=path,
        line=_line_of(header),
    )


def _read_gset(text: str, header: re.Match[str], path: Path) -> Weights:
    nodes, count = map(int, _cells(header[0]))
    rows = _rows_under(header, None, count, path, comments="#%")
    if count and rows.values.shape[1] not in (2, 3):
        raise InputError("expected two nodes and a weight.", file=path, line=int(rows.lines[0]))
    return _numbered(rows, range(1, nodes + 1), header, path)


def _read_qbsolv(text: str, header: re.Match[str], path: Path) -> Weights:
    if not (counts := _QBSOLV_HEADER.fullmatch(header[0])):
        raise InputError(
            "expected `p qubo 0 NODES DIAGONALS COUPLERS`.", file=path, line=_line_of(header)
        )
    if early := re.search(r"(?m)^[ \t]*\d+[ \t]+\d+[ \t]+\S+[ \t]*$", text[: header.start()]):
        raise InputError("an entry comes before the `p` line.", file=path, line=_line_of(early))
    nodes, diagonals, couplers = map(int, counts.groups())
    rows = _rows_under(header, 3, diagonals + couplers, path, comments="cC#%")
    return _numbered(rows, range(nodes), header, path)


def _rows_under(
    header: re.Match[str], width: int | None, count: int, path: Path, comments: str
) -> files.Rows:
    """The rest of the file. A spreadsheet separates its cells as it did the header's."""
    body = header.string[header.end() :]
    for delimiter in set(header[0]) & set(",;|"):
        body = body.replace(delimiter, " ")
    line = _line_of(header)
    return files.read_rows(body, width, file=path, first_line=line, count=count, comments=comments)


def _numbered(rows: files.Rows, names: range, header: re.Match[str], path: Path) -> Weights:
    try:
        require_size(len(names))
    except InputError as error:
        raise InputError(error.message, file=path, line=_line_of(header)) from None
    table = rows.values if len(rows.values) else np.empty((0, 3))
    ends = table[:, :2].T.copy()
    wrong = (ends < names.start) | (ends >= names.stop) | (ends != np.floor(ends))
    if wrong.any():
        row, column = np.argwhere(wrong.T)[0]
        raise InputError(
            f"there is no node {ends[column, row]:.15g}: by the header, they are numbered from "
            f"{names.start} to {names.stop - 1}.",
            file=path,
            line=int(rows.lines[row]),
        )
    values = table[:, 2] if table.shape[1] == 3 else np.ones(len(table))
    return Weights.listed(names, ends[0] - names.start, ends[1] - names.start, values, "terms")


def _cells(line: str) -> list[str]:
    return re.findall(r"[^\s,;|]+", line)


def _line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1
