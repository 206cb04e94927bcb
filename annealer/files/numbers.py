"""Numbers as people and spreadsheets spell them."""

import math
import re
import reprlib
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

_GROUPED_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([. '’]\d{3})+),\d+([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3}){2,}")
_TYPOGRAPHY = str.maketrans("−－．，\u00a0\u202f", "--.,  ")

# A dash is how people leave a cell empty, above all on a diagonal.
BLANKS = ("", "-", "–", "—")


class Notation(NamedTuple):
    """How a file writes numbers. It only settles `1,234` and `1.234`: all else is clear."""

    decimal_comma: bool = False
    groups_thousands: bool = False


def find_notation(cells: Iterable[str], delimiter: str | None = None) -> Notation:
    """The notation that the cells prove. Failing a proof, semicolons imply decimal commas."""
    with_commas = [cell for cell in cells if "," in cell]
    with_both = (cell for cell in with_commas if "." in cell)
    for cell in chain(with_both, with_commas):
        cell = cell.translate(_TYPOGRAPHY).strip()
        if _GROUPED_OR_DECIMAL.fullmatch(cell):
            if delimiter == ";":
                return Notation(decimal_comma=True)
        elif _DECIMAL_COMMA.fullmatch(cell):
            return Notation(decimal_comma=True, groups_thousands="." in cell)
        elif _GROUPED.fullmatch(cell):
            return Notation(groups_thousands=True)
    return Notation()


def parse_number(text: str, notation: Notation) -> float:
    """A number, fraction or percentage. ValueError ends a sentence that starts with the text."""
    text = text.translate(_TYPOGRAPHY).replace("∞", "inf").strip()
    if text.endswith("%"):
        return parse_number(text.rstrip("% "), notation) / 100
    if _GROUPED_OR_DECIMAL.fullmatch(text) and ("," in text) != notation.decimal_comma:
        whole, decimal = re.sub("[.,]", "", text), re.sub("[.,]", ".", text)
        if notation.groups_thousands:
            return float(whole)
        raise ValueError(
            f"could be {whole} or {decimal}. Save the file with decimal points and without "
            "thousands separators"
        )
    if _DECIMAL_COMMA.fullmatch(text):
        text = re.sub("[. '’]", "", text).replace(",", ".")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    elif _GROUPED_BY_POINTS.fullmatch(text):
        text = text.replace(".", "")
    numerator, slash, denominator = text.partition("/")
    try:
        return float(numerator) / float(denominator) if slash else float(text)
    except (ValueError, ZeroDivisionError):
        raise ValueError("is not a number") from None


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    try:
        parse_number(text, Notation(groups_thousands=True))
    except ValueError:
        return False
    return True


def is_word(text: str) -> bool:
    """Whether the text is neither a number nor a blank."""
    return text not in BLANKS and not is_number(text)


def parse_numbers(
    cells: Sequence[str],
    blame: Callable[[int, str], InputError],
    notation: Notation,
    *,
    empty: float | None = None,
    allow_inf: bool = False,
) -> Floats:
    """The cells as an array. `blame(index, message)` makes the error that says where a cell is."""
    values = _parse_plain(cells, notation.decimal_comma)
    if values is not None and (values > -np.inf if allow_inf else np.isfinite(values)).all():
        return values
    known = {} if empty is None else dict.fromkeys(BLANKS, empty)
    for index, cell in enumerate(cells):
        if cell not in known:
            try:
                known[cell] = _parse_checked(cell, notation, allow_inf)
            except ValueError as error:
                subject = reprlib.repr(cell) if cell else "an empty cell"
                raise blame(index, f"{subject} {error}.") from None
    return np.array([known[cell] for cell in cells], dtype=np.float64)


def _parse_plain(cells: Sequence[str], decimal_comma: bool) -> Floats | None:
    """The fast way, for cells that are all plain numbers."""
    if decimal_comma:
        if "." in "".join(cells):
            return None
        cells = [cell.replace(",", ".") for cell in cells]
    try:
        return np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return None


def _parse_checked(cell: str, notation: Notation, allow_inf: bool) -> float:
    value = parse_number(cell, notation)
    if math.isnan(value):
        raise ValueError("is not a number")
    if math.isinf(value) and not (allow_inf and value > 0):
        raise ValueError("is not a finite number")
    return value
