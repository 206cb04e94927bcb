"""Delimited text as rows of cells: what tables, matrices and edge lists have in common."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from annealer.errors import InputError
from annealer.files.numbers import Indices
from annealer.files.text import FilePath
from annealer.files.write import unescape_formula

# In order of preference: a comma in a file with tabs or semicolons is usually a decimal mark.
DELIMITERS = ("\t", ";", "|", ",", " ")
HEAD_ROWS = 100


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty. Cells lie in one flat array: a list for each row is slow."""

    file: FilePath
    delimiter: str
    cells: NDArray[np.object_]
    starts: Indices
    widths: Indices
    lines: Indices

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> "Sheet":
        return replace(
            self, starts=self.starts[rows], widths=self.widths[rows], lines=self.lines[rows]
        )

    def row(self, index: int) -> list[str]:
        start = self.starts[index]
        return [cell.strip() for cell in self.cells[start : start + self.widths[index]]]

    def column(self, index: int) -> list[str]:
        """A column's cells, with empty ones for the rows that end before it."""
        places = np.where(index < self.widths, self.starts + index, -1)
        return list(map(str.strip, self.cells[places].tolist()))

    def error(self, row: int, message: str) -> InputError:
        return InputError(message, file=self.file, line=int(self.lines[row]))

    def require_width(self, width: int) -> None:
        """Refuse a row with content beyond `width` cells: its columns have probably shifted."""
        for index in np.flatnonzero(self.widths > width).tolist():
            if any((row := self.row(index))[width:]):
                raise self.error(
                    index,
                    f"expected {width} cells, but found {len(trimmed(row))}. Put quotes around "
                    f"a name or a number that contains {self.delimiter!r}.",
                )


def split(text: str, delimiter: str, file: FilePath, limit: int | None = None) -> Sheet:
    """Split the text, or its first `limit` rows. The delimiter " " stands for any white space."""
    cells: list[str] = []
    widths, lines = array("q"), array("q")
    for line, row in islice(_rows(text, delimiter, file), limit):
        cells += row
        widths.append(len(row))
        lines.append(line)
    cells.append("")  # What `Sheet.column` gives for a short row.
    sizes = np.array(widths)
    flat = np.array(cells, dtype=object)
    return Sheet(file, delimiter, flat, np.cumsum(sizes) - sizes, sizes, np.array(lines))


def heads(text: str, file: FilePath) -> list[Sheet]:
    """The first rows under each delimiter that can split them."""
    sheets, errors = [], []
    for delimiter in DELIMITERS:
        try:
            sheets.append(split(text, delimiter, file, HEAD_ROWS))
        except InputError as error:
            errors.append(error)
    if not sheets:
        raise errors[0]
    if not all(sheets):
        raise InputError("the file has no data.", file=file)
    return sheets


def evenest_head(text: str, file: FilePath) -> Sheet:
    """The first rows under the first delimiter that splits most of them, for headerless files."""

    def rows_split(sheet: Sheet) -> int:
        return int((sheet.widths > 1).sum())

    sheets = heads(text, file)
    most = max(map(rows_split, sheets))
    return next(sheet for sheet in sheets if 2 * rows_split(sheet) > most or not most)


def usual_width(sheet: Sheet) -> int:
    return Counter(sheet.widths.tolist()).most_common(1)[0][0]


def trimmed(row: list[str]) -> list[str]:
    """The row without the empty cells at its end."""
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return row[:end]


def as_labels(cells: list[str]) -> list[str]:
    """Cells as their author meant them, without the guard that `write_csv` puts on a formula."""
    return [unescape_formula(cell) if cell.startswith("'") else cell for cell in cells]


def header_key(cell: str) -> str:
    """What is left of a header without its case, spacing, punctuation and unit: `X (km)` is `x`."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", cell.casefold())


def _rows(text: str, delimiter: str, file: FilePath) -> Iterator[tuple[int, list[str]]]:
    """Each row with content, after the number of the line on which it starts."""
    lines = _lines(text)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"this row cannot be split into cells ({error}). Is a quote left open?",
            file=file,
            line=line,
        ) from None


def _lines(text: str) -> Iterator[str]:
    """Lines, split a piece at a time so that a look at the first few costs little."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 2**14) + 1 or len(text)
        yield from io.StringIO(text[start:end])
        start = end
