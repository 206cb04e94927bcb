"""Edge lists: `from to [weight]` on each line."""

import re
from typing import NamedTuple

import numpy as np

from annealer.files.blocks import blank_comments, content_lines, load_plain
from annealer.files.numbers import Floats, Indices, has_decimal_commas, is_number, parse_numbers
from annealer.files.sheet import Sheet, as_labels, evenest_head, split, trimmed
from annealer.files.table import Columns
from annealer.files.text import FilePath, read_text

_COLUMNS = Columns(
    {
        "source": ["from", "src", "from node", "from node id", "from id", "source id", "origin"]
        + ["source node", "node 1", "node a", "vertex 1", "start", "tail", "u", "i"],
        "target": ["to", "dst", "to node", "to node id", "to id", "target id", "destination"]
        + ["target node", "dest", "node 2", "node b", "vertex 2", "end", "head", "v", "j"],
        "weight": ["w", "value", "coupling", "cost", "count", "strength", "probability"],
    },
    required=[("source", "target")],
)
_PADDED_NUMBER = re.compile(r"0(?<![\d.+-]0)\d")
_INTEGER = re.compile(r"-?[0-9]{1,18}")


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


class _Layout(NamedTuple):
    top: int
    width: int
    source: int = 0
    target: int = 1
    weight: int | None = None


def read_edges(path: FilePath, encoding: str = "utf-8") -> Edges:
    """Read an edge list split by white space or CSV, with `#` or `%` comments and any labels."""
    text = blank_comments(read_text(path, encoding), "#%")
    head = evenest_head(text, path)
    layout = _layout(head)
    if layout.top == len(head):
        raise head.error(-1, "there are no edges under the header.")
    return _read_integers(text, head, layout) or _read_labels(
        split(text, head.delimiter, path)[layout.top :], layout
    )


def _layout(head: Sheet) -> _Layout:
    rows = [trimmed(head.row(index)) for index in range(len(head))]
    for index, row in enumerate(rows):
        found = {name: places[0] for name, places in _COLUMNS.find(row).items()}
        if "source" in found and "target" in found:
            source, target = found["source"], found["target"]
            # `u v` is an edge like any other if u or v is a node elsewhere.
            others = {cell for other in rows if other is not row for cell in other[:2]}
            if not {row[source], row[target]} & others:
                return _Layout(index + 1, len(row), source, target, found.get("weight"))
    top = int(_is_unknown_header(rows))
    width = len(rows[0])
    if width not in (2, 3):
        raise head.error(
            0,
            f"expected `from to` or `from to weight`, but found {width} cells. With more columns, "
            "add a header that names `source`, `target` and `weight`.",
        )
    return _Layout(top, width, weight=2 if width == 3 else None)


def _is_unknown_header(rows: list[list[str]]) -> bool:
    """Whether the first row is all words, above a column of numbers."""
    first, *rest = rows
    if not rest or any(map(is_number, first)):
        return False
    numeric = slice(2, 3) if len(first) == 3 else slice(2)
    return all(is_number(cell) for row in rest for cell in row[numeric])


def _read_integers(text: str, head: Sheet, layout: _Layout) -> Edges | None:
    """The fast way, where the labels are integers that print as they were written."""
    first_line = int(head.lines[layout.top])
    body = text.split("\n", first_line - 1)[-1]
    if _PADDED_NUMBER.search(body):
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


def _read_labels(body: Sheet, layout: _Layout) -> Edges:
    body.require_width(layout.width)
    ends = [""] * (2 * len(body))
    ends[::2], ends[1::2] = body.column(layout.source), body.column(layout.target)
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
            decimal_comma=has_decimal_commas(cells, body.delimiter),
        )
    return Edges(as_labels(labels), nodes[::2].copy(), nodes[1::2].copy(), weights, body.lines)
