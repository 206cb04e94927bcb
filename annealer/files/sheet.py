"""Delimited text as rows of cells: what tables, matrices and edge lists have in common."""

import csv
import io
import re
import unicodedata
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from annealer.errors import InputError
from annealer.files.memory import require_memory
from annealer.files.numbers import Indices
from annealer.files.text import FilePath, pieces
from annealer.files.write import unescape_formula

_BYTES_PER_CELL = 80


class WrongLayout(InputError):
    """The file is not a table or matrix with a fault, but seems to be something else altogether."""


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

    def error(self, row: int, message: str, kind: type[InputError] = InputError) -> InputError:
        return kind(message, file=self.file, line=int(self.lines[row]))

    def require_width(self, width: int) -> None:
        """Refuse a row with content beyond `width` cells: its columns have probably shifted."""
        # White space cannot mark an empty cell, so there a short row has shifted too.
        if self.delimiter == " " and (short := np.flatnonzero(self.widths < width)).size:
            raise self.error(
                short[0], f"expected {width} cells, but found {self.widths[short[0]]}."
            )
        for index in np.flatnonzero(self.widths > width).tolist():
            if any((row := self.row(index))[width:]):
                raise self.error(
                    index,
                    f"expected {width} cells, but found {len(trimmed(row))}. Put quotes around "
                    f"a name or a number that contains {self.delimiter!r}.",
                )


def split(text: str, delimiter: str, file: FilePath, limit: int | None = None) -> Sheet:
    """Split the text, or its first `limit` rows. The delimiter " " stands for any white space."""
    if limit is None:
        count = text.count(delimiter) + text.count("\n")
        require_memory(count * _BYTES_PER_CELL, f"a table of {count} cells", file=file)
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


def trimmed(row: list[str]) -> list[str]:
    """The row without the empty cells at its end."""
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return row[:end]


def as_labels(cells: list[str]) -> list[str]:
    """Cells as their author meant them, without the guard that `write_csv` puts on a formula."""
    return [unescape_formula(cell) if cell.startswith("'") else cell for cell in cells]


def label_key(label: str) -> str:
    """The same for labels that look the same, with a no-break space or a separate accent."""
    return " ".join(unicodedata.normalize("NFKC", label).split())


def header_key(cell: str) -> str:
    """What is left of a header without its case, spacing, punctuation and unit: `X (km)` is `x`."""
    plain = unicodedata.normalize("NFKC", cell).casefold()
    # Delimiters stay, so that a row split by the wrong one matches nothing.
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[^\w,;|\t]|_", "", plain)


def _rows(text: str, delimiter: str, file: FilePath) -> Iterator[tuple[int, list[str]]]:
    """Each row with content, after the number of the line on which it starts."""
    lines: Iterator[str] = chain.from_iterable(map(io.StringIO, pieces(text, 2**14)))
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
