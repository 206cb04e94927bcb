"""CSV and TSV tables with a header."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from annealer.errors import InputError
from annealer.files.delimiters import heads
from annealer.files.numbers import Floats, Indices, Notation, find_notation, is_word, parse_numbers
from annealer.files.sheet import Sheet, WrongLayout, as_labels, header_key, split
from annealer.files.text import FilePath, read_text

_TOTALS = {"total", "totals", "grandtotal", "sum"}


@dataclass(frozen=True)
class Columns:
    """The columns that a reader wants.

        Columns(
            {"name": ["city", "id"], "x": [], "y": [], "lat": ["latitude"], "lon": ["lng"]},
            required=[("x", "y"), ("lat", "lon")],
        )

    `synonyms` has every column with its other headers, best first. A file must have one of the
    `required` sets in full, and only one. Columns in none of the sets are optional.
    """

    synonyms: Mapping[str, Sequence[str]]
    required: Sequence[Sequence[str]]

    def find(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each column in the header, the places of its best name."""
        keys = [header_key(cell) for cell in header]
        found = {}
        for name, others in self.synonyms.items():
            if best := next((key for key in map(header_key, (name, *others)) if key in keys), None):
                found[name] = [place for place, key in enumerate(keys) if key == best]
        return found

    def complete_sets(self, header: Sequence[str]) -> list[Sequence[str]]:
        found = self.find(header)
        if not self.required:
            return [()] if found else []
        return [names for names in self.required if all(name in found for name in names)]


class Table:
    """The wanted columns of a file, by their canonical names. `"lat" in table` asks for one."""

    def __init__(self, header: list[str], body: Sheet, places: Mapping[str, int]) -> None:
        self.header = header
        self._body, self._places = body, places
        self._cells = {name: body.column(place) for name, place in places.items()}
        self.lines: Indices = body.lines

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self._cells

    def text(self, name: str) -> list[str]:
        return as_labels(self._cells[name])

    def row_names(self) -> list[str] | None:
        """The first column, if it is not a wanted one and gives each row a name of its own.

        Numbers are names only under an empty header, which is how pandas and R write theirs.
        """
        if 0 in self._places.values() or (self.header[0] and not is_word(self._body.row(0)[0])):
            return None
        names = as_labels(self._body.column(0))
        return names if all(names) and len(set(names)) == len(names) else None

    def numbers(self, name: str, *, empty: float | None = None) -> Floats:
        """A column of finite numbers. An empty cell is an error unless `empty` gives its value."""
        values = parse_numbers(
            self._cells[name],
            lambda row, message: self.error(row, f"in column '{name}', {message}"),
            self._notation,
            empty=empty,
        )
        named_total = len(self) > 2 and _TOTALS.intersection(map(header_key, self._body.row(-1)))
        if named_total and math.isclose(values[-1], sum(values[:-1].tolist()), rel_tol=1e-3):
            raise self.error(-1, "this row is the total of the others. Delete it.")
        return values

    def error(self, row: int, message: str) -> InputError:
        """An error that points at a row's line, for the caller's own checks."""
        return self._body.error(row, message)

    @cached_property
    def _notation(self) -> Notation:
        return find_notation(chain(*self._cells.values()), self._body.delimiter)


def read_table(path: FilePath, columns: Columns, encoding: str = "utf-8") -> Table:
    """Read the rows under the first one that names the required columns."""
    text = read_text(path, encoding)
    head, top = _find_header(heads(text, path), columns)
    places = _places(head, top, columns)
    body = split(text, head.delimiter, path)[top + 1 :]
    if not body:
        raise head.error(top, "there are no rows under the header.")
    body.require_width(len(head.row(top)))
    return Table(head.row(top), body, places)


def _find_header(sheets: list[Sheet], columns: Columns) -> tuple[Sheet, int]:
    for sheet in sheets:
        for index in range(len(sheet)):
            if columns.complete_sets(sheet.row(index)):
                return sheet, index
    sheet, index = max(
        ((sheet, index) for sheet in sheets for index in range(len(sheet))),
        key=lambda place: len(columns.find(place[0].row(place[1]))),
    )
    wanted = _listed(columns.required or [[name] for name in columns.synonyms], ", or ")
    raise sheet.error(
        index,
        f"expected a header that names the columns {wanted}, "
        f"but found {sheet.delimiter.join(sheet.row(index))[:80]!r}.",
        WrongLayout,
    )


def _places(head: Sheet, top: int, columns: Columns) -> dict[str, int]:
    header = head.row(top)
    chosen, *others = sets = columns.complete_sets(header)
    if others:
        both = _listed(sets, " as well as ")
        raise head.error(top, f"the header has {both}. Remove or rename the ones not to be used.")
    unused = set(chain(*columns.required)) - set(chosen)
    found = {name: places for name, places in columns.find(header).items() if name not in unused}
    for first, *repeats in found.values():
        if repeats:
            raise head.error(top, f"two columns are called {header[first]!r}. Rename one.")
    return {name: places[0] for name, places in found.items()}


def _listed(sets: Sequence[Sequence[str]], joint: str) -> str:
    return joint.join(" and ".join(map(repr, names)) for names in sets)
