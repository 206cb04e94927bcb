"""Square matrices in CSV, with or without labels."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from annealer.files.delimiters import likeliest_head
from annealer.files.numbers import (
    BLANKS,
    Floats,
    Indices,
    find_notation,
    is_number,
    is_word,
    parse_numbers,
)
from annealer.files.sheet import Sheet, WrongLayout, as_labels, label_key, split, trimmed
from annealer.files.text import FilePath, read_text

Grid = list[list[str]]

_MOST_SPARE_ROWS = 100  # with more, it is not worth looking for the one that is at fault


class Matrix(NamedTuple):
    """The labels if the file has any, the square array, and the line number of each row."""

    labels: list[str] | None
    values: Floats
    lines: Indices


def read_matrix(
    path: FilePath, encoding: str = "utf-8", *, empty: float | None = None, allow_inf: bool = False
) -> Matrix:
    """Read a square matrix, labelled by a header row, a first column, both or neither.

    An empty cell is an error unless `empty` gives its value; `inf` is one unless `allow_inf`.
    """
    text = read_text(path, encoding)
    sheet = _without_titles(split(text, likeliest_head(text, path).delimiter, path))
    if len(sheet) > (width := sheet.widths.max()) + _MOST_SPARE_ROWS:
        message = f"the file has {len(sheet):,} rows of at most {width} cells, so it is not square."
        raise sheet.error(-1, message, WrongLayout)
    rows = [sheet.row(index) for index in range(len(sheet))]
    places = _useful_columns(rows)
    rows = [[row[place] for place in places if place < len(row)] for row in rows]
    has_header, has_side = _find_labels(sheet, rows)
    header, rows, body = trimmed(rows[0]), rows[has_header:], sheet[has_header:]
    size = len(rows)
    if has_header and has_side and empty is not None and _is_staircase(rows):
        rows = [row + [""] * (size + 1 - len(row)) for row in rows]
    _require_square(body, rows, has_side)
    cells = [cell for row in rows for cell in row[has_side : has_side + size]]
    values = parse_numbers(
        cells,
        lambda index, message: body.error(
            index // size, f"in column {places[index % size + has_side] + 1}, {message}"
        ),
        find_notation(cells, sheet.delimiter),
        empty=empty,
        allow_inf=allow_inf,
    ).reshape(size, size)
    down = _checked_labels([row[0] for row in rows], body, down=True) if has_side else None
    if not has_header:
        return Matrix(down, values, body.lines)
    if len(header) not in (size, size + has_side):
        raise sheet.error(0, f"the header has {len(header)} cells, but there are {size} rows.")
    across = _checked_labels(header[-size:], sheet, down=False)
    if down is None:
        return Matrix(across, values, body.lines)
    return Matrix(down, values[:, _column_order(across, down, body)], body.lines)


def _without_titles(sheet: Sheet) -> Sheet:
    """Drop the rows at the top that start with a word and are too short to be a header."""
    width = sheet.widths.max()
    while True:
        row = trimmed(sheet.row(0))
        if len(row) >= min(len(sheet) - 1, width) or not is_word(next(filter(None, row))):
            return sheet
        sheet = sheet[1:]


def _useful_columns(rows: Grid) -> list[int]:
    """The column of labels, if any, then those of entries: not margins or columns of notes."""
    places = list(range(max(map(len, rows))))
    if len(rows) < 2 or len(places) < len(rows):
        return places
    header = {cell.casefold() for cell in rows[0]}

    def cells(place: int) -> Iterator[str]:
        return (row[place] for row in rows[1:] if place < len(row))

    numberless = (place for place in places if not any(map(is_number, cells(place))))
    wordy = [place for place in numberless if any(map(is_word, cells(place)))]
    echoes = [place for place in wordy if header.issuperset(map(str.casefold, cells(place)))]
    if len(places) == len(rows) and not echoes:
        return places
    margin = takewhile(
        lambda place: not any(cells(place)) and not any(rows[0][: place + 1]), places
    )
    entries = sorted(set(places).difference(wordy, margin))
    leading = [place for place in wordy if not entries or place < entries[0]]
    return (echoes or leading)[:1] + entries


def _find_labels(sheet: Sheet, rows: Grid) -> tuple[bool, bool]:
    """Whether the first row, and whether the first column, holds labels."""
    corner, *across = trimmed(rows[0]) or [""]
    down = [row[0] if row else "" for row in rows[1:]]
    if not down:
        return False, is_word(corner) and bool(across)
    has_header, has_side = _mostly_words(across or [corner]), _mostly_words(down)
    if has_header or has_side:
        echoed = set(down) == set(across)
        return has_header or echoed, has_side or echoed
    if not is_number(corner) and len(set(down)) == len(down) and set(down) <= set(across):
        # A symmetric matrix with a blank diagonal also repeats its first row as its first column.
        blank_diagonal = all("".join(row[at : at + 1]) in BLANKS for at, row in enumerate(rows))
        if blank_diagonal and not (len(down) > 3 and _is_counting(down)):
            raise sheet.error(
                0,
                "the first row and column could be labels or entries. Write a word such as "
                "'name' in the corner if they are labels, or 0 if they are entries.",
            )
        return True, True
    return (
        len(across) + 1 == len(down) and _is_counting([corner, *across]),
        len(across) == len(rows) and _is_counting([corner, *down]),
    )


def _mostly_words(cells: list[str]) -> bool:
    return 2 * sum(map(is_word, cells)) > len(cells)


def _is_counting(cells: list[str]) -> bool:
    counts = (list(map(str, range(first, first + len(cells)))) for first in (0, 1))
    return len(cells) > 1 and cells in counts


def _is_staircase(rows: Grid) -> bool:
    """Whether labelled rows end at the diagonal, or all just before it."""
    return {len(row) - index for index, row in enumerate(rows)} in ({1}, {2})


def _require_square(body: Sheet, rows: Grid, has_side: bool) -> None:
    size = len(rows)
    counts = [max(len(trimmed(row)), min(len(row), size + has_side)) - has_side for row in rows]
    usual = size if size in counts else Counter(counts).most_common(1)[0][0]
    for index, count in enumerate(counts):
        if count != usual:
            raise body.error(index, f"expected {usual} entries in this row, but found {count}.")
    if usual != size:
        message = f"the matrix is {size} by {usual}, which is not square."
        if size < usual:
            raise body.error(-1, f"{message} Is the file truncated?")
        raise body.error(-1, message, WrongLayout)


def _checked_labels(cells: list[str], sheet: Sheet, *, down: bool) -> list[str]:
    labels, seen = as_labels(cells), set()
    for index, label in enumerate(labels):
        if not label or label in seen:
            fault = f"the label {label!r} is used twice" if label else "a label is missing"
            raise sheet.error(index if down else 0, f"{fault}.")
        seen.add(label)
    return labels


def _column_order(across: list[str], down: list[str], body: Sheet) -> list[int]:
    """The column of each row's label. Case and spacing count only if they tell labels apart."""

    def loosely(label: str) -> str:
        return label_key(label).casefold()

    key = loosely if len(set(map(loosely, down))) == len(down) else str
    places = {key(label): place for place, label in enumerate(across)}
    for index, label in enumerate(down):
        if key(label) not in places:
            raise body.error(index, f"the row {label!r} has no column of that name in the header.")
    return [places[key(label)] for label in down]
