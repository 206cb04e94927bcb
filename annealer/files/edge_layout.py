"""Finding where the edges of an edge list start, and which column is which."""

from typing import NamedTuple

from annealer.files.delimiters import likeliest_head
from annealer.files.numbers import is_number, is_word
from annealer.files.sheet import Sheet, header_key, trimmed
from annealer.files.table import Columns
from annealer.files.text import FilePath

_COLUMNS = Columns(
    {
        "source": ["from", "src", "source id", "from id", "source node", "from node"]
        + ["from node id", "origin", "start", "node 1", "node a", "vertex 1", "u", "i"],
        "target": ["to", "dst", "target id", "to id", "target node", "to node", "to node id"]
        + ["destination", "dest", "end", "node 2", "node b", "vertex 2", "v", "j"],
        "weight": [
            "w",
            "value",
            "coupling",
            "cost",
            "distance",
            "count",
            "probability",
            "prob",
            "p",
        ],
    },
    required=[("source", "target")],
)
_NOT_WEIGHTS = {"id", "index", "time", "timestamp", "date", "year"}


class Layout(NamedTuple):
    """The number of rows above the first edge, the cells in a row, and the columns' places."""

    top: int
    width: int
    source: int = 0
    target: int = 1
    weight: int | None = None


def find_layout(text: str, file: FilePath) -> tuple[Sheet, Layout]:
    """The first rows of the text, and the layout that they show."""
    head = likeliest_head(text, file)
    rows = [trimmed(head.row(index)) for index in range(len(head))]
    for index, row in enumerate(rows):
        if _is_known_header(row, rows):
            return head, _by_name(head, rows, index)
        # No header follows an edge, whereas a title has another width or nodes of its own.
        if len(row) == len(rows[-1]) and (
            any(map(is_number, row)) or not _nodes(rows[index + 1 :]).isdisjoint(row[:2])
        ):
            break
    top = _count_titles(rows)
    if sum(len(row) == len(rows[-1]) for row in rows[:top]) > 1:
        raise head.error(
            0, "the first rows could be titles or edges. Put a header `from to` above the edges."
        )
    width = len(rows[top])
    if width not in (2, 3):
        raise head.error(
            top,
            f"expected 2 or 3 cells (from, to, and perhaps a weight), but found {width}. With "
            "more columns, add a header that names 'source', 'target' and 'weight'.",
        )
    return head, Layout(top, width, weight=2 if width == 3 else None)


def _nodes(rows: list[list[str]]) -> set[str]:
    return {cell for row in rows for cell in row[:2]}


def _is_known_header(row: list[str], rows: list[list[str]]) -> bool:
    found = _COLUMNS.find(row)
    if len(found) < 2 or any(map(is_number, row[:3])):
        return False
    # `u v` is an edge like any other if u or v is a node elsewhere.
    nodes = _nodes([other for other in rows if other != row])
    names = {row[places[0]] for places in found.values()}
    return names.isdisjoint(nodes) or (row is rows[0] and set(found) == names)


def _by_name(head: Sheet, rows: list[list[str]], index: int) -> Layout:
    header, body = rows[index], rows[index + 1 :]
    found = _COLUMNS.find(header)
    if not _COLUMNS.complete_sets(header):
        raise head.error(index, "the header needs both a 'source' and a 'target' column.")
    if not body:
        raise head.error(index, "there are no edges under the header.")
    if header[:3] == ["i", "j", "J"]:
        found = {"source": [0], "target": [1], "weight": [2]}
    for first, *repeats in found.values():
        if repeats:
            raise head.error(index, f"two columns are called {header[first]!r}. Rename one.")
    places = {name: first for name, (first,) in found.items()}
    if len(header) == 3 and "weight" not in places:
        (spare,) = {0, 1, 2} - set(places.values())
        numeric = all(len(row) == 3 and is_number(row[spare]) for row in body)
        if numeric and header[spare] and header_key(header[spare]) not in _NOT_WEIGHTS:
            raise head.error(
                index,
                f"the column {header[spare]!r} could hold weights. Call it 'weight' if it does, "
                "and delete it if not.",
            )
    return Layout(index + 1, len(header), **places)


def _count_titles(rows: list[list[str]]) -> int:
    """The rows at the top that cannot be edges like the last row: titles, or an unknown header."""
    last = rows[-1]
    numbered = all(is_number(cell) for row in rows[len(rows) // 2 :] for cell in row[:2])

    def is_title(row: list[str]) -> bool:
        if len(row) == 1:
            return is_word(row[0])
        if numbered:
            return is_word(row[0]) and (len(row) != len(last) or is_word(row[1]))
        return len(row) == len(last) == 3 and all(map(is_word, row)) and is_number(last[2])

    top = next((index for index, row in enumerate(rows) if not is_title(row)), 0)
    # Words that come back as nodes were nodes all along.
    nodes = _nodes(rows[top:])
    return next((index for index in range(top) if rows[index][0] in nodes), top)
