"""Square matrices in CSV, with or without labels."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from annealer.errors import InputError
from annealer.files.numbers import Floats, Indices, has_decimal_commas, is_number, parse_numbers
from annealer.files.sheet import Sheet, as_labels, evenest_head, split, trimmed
from annealer.files.text import FilePath, read_text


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
    sheet = _without_titles(split(text, evenest_head(text, path).delimiter, path))
    rows = [sheet.row(index) for index in range(len(sheet))]
    has_header, has_side = _layout(sheet, rows)
    header = rows[0] if has_header else None
    body, rows = sheet[has_header:], rows[has_header:]
    _require_square(body, rows, has_side)
    size = len(rows)
    side = [row[0] for row in rows] if has_side else None
    cells = list(chain.from_iterable(row[has_side : has_side + size] for row in rows))
    values = parse_numbers(
        cells,
        lambda at, message: body.error(
            at // size, f"in column {at % size + 1 + has_side}, {message}"
        ),
        decimal_comma=has_decimal_commas(cells, sheet.delimiter),
        empty=empty,
        allow_inf=allow_inf,
    ).reshape(size, size)
    if header is None:
        return Matrix(side and _checked_labels(side, body, down=True), values, body.lines)
    header = trimmed(header)
    if len(header) not in (size, size + has_side):
        raise sheet.error(0, f"the header has {len(header)} cells, but there are {size} rows.")
    labels = _checked_labels(header[-size:], sheet, down=False)
    if side is None:
        return Matrix(labels, values, body.lines)
    side = _checked_labels(side, body, down=True)
    return Matrix(side, values[:, _column_order(labels, side, body)], body.lines)


def _is_name(cell: str) -> bool:
    return bool(cell) and not is_number(cell)


def _without_titles(sheet: Sheet) -> Sheet:
    """Drop the rows at the top that hold text in their first cell and little else."""
    for top in range(len(sheet)):
        row = trimmed(sheet.row(top))
        rest = len(sheet) - top - 1
        is_title = _is_name(row[0]) and not any(map(is_number, row)) and len(row) < max(rest - 1, 2)
        if not is_title or rest < 2:
            return sheet[top:]
    return sheet


def _layout(sheet: Sheet, rows: list[list[str]]) -> tuple[bool, bool]:
    """Whether the first row and the first column hold labels."""
    corner, *across = trimmed(rows[0])
    down = [row[0] for row in rows[1:]]
    if not down:
        return False, _is_name(corner) and bool(across)
    has_header = _mostly_names(across or [corner])
    has_side = _mostly_names(down)
    if has_header or has_side:
        return has_header, has_side or set(down) == set(across)
    # Numbers as labels: the corner is not a number, and the two sets of labels agree.
    numbered = not is_number(corner) and len(set(down)) == len(down) and set(down) <= set(across)
    if numbered and (corner or len(down) > 1):
        return True, True
    if len(across) + 1 == len(down) and [corner, *across] in _countings(len(down)):
        return True, False
    if len(across) == len(rows) and [corner, *down] in _countings(len(rows)):
        return False, True
    return False, False


def _mostly_names(cells: list[str]) -> bool:
    return 2 * sum(map(_is_name, cells)) > len(cells)


def _countings(size: int) -> list[list[str]]:
    return [[str(first + index) for index in range(size)] for first in (0, 1)]


def _require_square(body: Sheet, rows: list[list[str]], has_side: bool) -> None:
    size = len(rows)
    counts = [len(trimmed(row)) - has_side for row in rows]
    usual = Counter(counts).most_common(1)[0][0]
    for index, row in enumerate(rows):
        if counts[index] > size or len(row) - has_side < size:
            if counts[index] != usual:
                raise body.error(index, f"expected {size} entries, but found {counts[index]}.")
            raise _not_square(body, usual)


def _not_square(body: Sheet, columns: int) -> InputError:
    hint = " Is the file truncated?" if len(body) < columns else ""
    return body.error(
        -1, f"the matrix is not square: it has {len(body)} rows and {columns} columns.{hint}"
    )


def _checked_labels(cells: list[str], sheet: Sheet, *, down: bool) -> list[str]:
    labels, seen = as_labels(cells), set()
    for index, label in enumerate(labels):
        if not label or label in seen:
            fault = f"the label {label!r} is used twice" if label else "a label is missing"
            raise sheet.error(index if down else 0, f"{fault}.")
        seen.add(label)
    return labels


def _column_order(across: list[str], down: list[str], body: Sheet) -> list[int]:
    """The column of each row's label."""
    places = {label: place for place, label in enumerate(across)}
    for index, label in enumerate(down):
        if label not in places:
            raise body.error(index, f"the row {label!r} has no column of that name in the header.")
    return [places[label] for label in down]
