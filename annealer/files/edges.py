"""Edge lists: `from to [weight]` on each line."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from annealer.errors import InputError
from annealer.files.blocks import blank_comments, content_lines, load_plain
from annealer.files.edge_layout import Layout, find_layout
from annealer.files.numbers import Floats, Indices, find_notation, parse_numbers
from annealer.files.sheet import Sheet, as_labels, split
from annealer.files.text import FilePath, read_text

_COMMENTS = "#%"
_INTEGER = re.compile(r"-?[0-9]{1,18}")
# 007, +7 and -0, outside exponents. Each pattern starts with a literal, which is fast to find.
_ODD_INTEGERS = (r"0(?<![\d.]0)(?<![eE][+-]0)\d", r"\+(?<![eE]\+)", r"-0(?![.\d])")
_SPREADSHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!")


class Edges(NamedTuple):
    """Edge k goes from `labels[sources[k]]` to `labels[targets[k]]`, and is on line `lines[k]`.

    Labels are in numeric order if all are integers, and otherwise in order of first appearance.
    Loops and repeated edges are kept.
    """

    labels: list[str]
    sources: Indices
    targets: Indices
    weights: Floats | None
    lines: Indices


def read_edges(path: FilePath, encoding: str = "utf-8") -> Edges:
    """Read an edge list split by white space or CSV, with `#` or `%` comments and any labels."""
    original = read_text(path, encoding)
    if original.startswith("%%MatrixMarket"):
        raise InputError(
            "this is a Matrix Market file, whose line of sizes would be read as an edge. "
            "Save it as an edge list.",
            file=path,
            line=1,
        )
    text = blank_comments(original, _COMMENTS)
    head, layout = find_layout(text, path)
    edges = _read_integers(text, head, layout) or _read_labels(
        split(text, head.delimiter, path)[layout.top :], layout
    )
    _refuse_false_comments(original, text, edges.labels, path)
    return edges


def _refuse_false_comments(original: str, blanked: str, labels: list[str], path: FilePath) -> None:
    """A node called `#python` must not lose its edges in silence."""
    suspects = {label for label in labels if label[0] in _COMMENTS}
    suspects.update(error for error in _SPREADSHEET_ERRORS if error in original)
    if not suspects:
        return
    pairs = zip(original.split("\n"), blanked.split("\n"), strict=True)
    for number, (line, kept) in enumerate(pairs, 1):
        if line != kept and (start := re.split(r"[\s,;|]", line.strip())[0]) in suspects:
            raise InputError(
                f"{start!r} could be a node or start a comment. Put quotes around a node.",
                file=path,
                line=number,
            )


def _read_integers(text: str, head: Sheet, layout: Layout) -> Edges | None:
    """The fast way, where the labels are integers that print as they were written."""
    first_line = int(head.lines[layout.top])
    body = text.split("\n", first_line - 1)[-1]
    if any(re.search(pattern, body) for pattern in _ODD_INTEGERS):
        return None
    ends = (layout.source, layout.target)
    fields = [(f"f{place}", "i8" if place in ends else "f8") for place in range(layout.width)]
    rows = load_plain(body, fields, head.delimiter.strip() or None)
    if rows is None:
        return None
    columns = [rows[name][:, 0] for name, _ in fields]
    weights = None if layout.weight is None else columns[layout.weight].copy()
    if weights is not None and not np.isfinite(weights).all():
        return None
    ids, (sources, targets) = _renumber(np.stack([columns[place] for place in ends]))
    lines = content_lines(body, len(rows)) + first_line
    return Edges(list(map(str, ids.tolist())), sources, targets, weights, lines)


def _renumber(ids: Indices) -> tuple[Indices, Indices]:
    """The distinct ids in order, and the place of each id among them."""
    if ids.min() < 0 or ids.max() > 4 * ids.size:
        distinct, places = np.unique(ids, return_inverse=True)
        return distinct, places.reshape(ids.shape)
    # A table by id is ten times faster than sorting.
    used = np.zeros(ids.max() + 1, dtype=bool)
    used[ids] = True
    return np.flatnonzero(used), (np.cumsum(used) - 1)[ids]


def _read_labels(body: Sheet, layout: Layout) -> Edges:
    body.require_width(layout.width)
    ends = [""] * (2 * len(body))
    ends[::2], ends[1::2] = body.column(layout.source), body.column(layout.target)
    if not "".join(ends).isascii():  # an accent may be part of its letter here, and apart there
        spellings: dict[str, str] = {}
        ends = [spellings.setdefault(unicodedata.normalize("NFC", end), end) for end in ends]
    labels = list(dict.fromkeys(ends))
    if "" in labels:
        raise body.error(ends.index("") // 2, "an edge needs two nodes, and one is missing.")
    if all(map(_INTEGER.fullmatch, labels)):
        labels.sort(key=int)
    places = {label: place for place, label in enumerate(labels)}
    nodes = np.fromiter(map(places.__getitem__, ends), np.int64, len(ends))
    weights = None
    if layout.weight is not None:
        cells = body.column(layout.weight)
        weights = parse_numbers(
            cells,
            lambda row, message: body.error(row, f"in the weights, {message}"),
            find_notation(cells, body.delimiter),
        )
    return Edges(as_labels(labels), nodes[::2].copy(), nodes[1::2].copy(), weights, body.lines)
