"""Numbers as people and spreadsheets spell them."""

import math
import re
import reprlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from annealer.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

_GROUPED_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}([. '’]\d{3})+),\d+([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3}){2,}")
_TYPOGRAPHY = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "∞": "inf"})


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """One number or fraction. `decimal_comma` only settles `1,234` and `1.234`: the rest is clear.

    Raises ValueError with the end of a sentence that starts with the text.
    """
    text = text.translate(_TYPOGRAPHY).strip()
    if _GROUPED_OR_DECIMAL.fullmatch(text) and ("," in text) != decimal_comma:
        whole, decimal = re.sub("[.,]", "", text), re.sub("[.,]", ".", text)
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
        parse_number(text, "," in text)
    except ValueError:
        return False
    return True


def has_decimal_commas(cells: Iterable[str], delimiter: str | None) -> bool:
    """Whether the first telling cell has a decimal comma. Failing that, semicolons imply them."""
    implied = False
    for cell in (cell.translate(_TYPOGRAPHY).strip() for cell in cells if "," in cell):
        if _GROUPED_OR_DECIMAL.fullmatch(cell):
            implied = delimiter == ";"
        elif _DECIMAL_COMMA.fullmatch(cell):
            return True
        elif _GROUPED.fullmatch(cell):
            return False
    return implied


def parse_numbers(
    cells: Sequence[str],
    blame: Callable[[int, str], InputError],
    *,
    decimal_comma: bool = False,
    empty: float | None = None,
    allow_inf: bool = False,
) -> Floats:
    """The cells as an array. `blame(index, message)` makes the error that says where a cell is."""
    values = _parse_plain(cells, decimal_comma)
    if values is not None and (values > -np.inf if allow_inf else np.isfinite(values)).all():
        return values
    known = {} if empty is None else {"": empty}
    for index, cell in enumerate(cells):
        if cell not in known:
            try:
                known[cell] = _parse_checked(cell, decimal_comma, allow_inf)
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


def _parse_checked(cell: str, decimal_comma: bool, allow_inf: bool) -> float:
    value = parse_number(cell, decimal_comma)
    if math.isnan(value):
        raise ValueError("is not a number")
    if math.isinf(value) and not (allow_inf and value > 0):
        raise ValueError("is not a finite number")
    return value
