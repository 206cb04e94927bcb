"""Finding what separates the cells of a file, from its first rows."""

from annealer.errors import InputError
from annealer.files.numbers import is_number
from annealer.files.sheet import Sheet, split
from annealer.files.text import FilePath

# In order of preference: a comma in a file with tabs or semicolons is usually a decimal mark.
_DELIMITERS = "\t;|,"
_HEAD_ROWS = 100


def heads(text: str, file: FilePath) -> list[Sheet]:
    """The first rows under each delimiter that can split them, and last under white space."""
    sheets, errors = [], []
    for delimiter in [*filter(text.__contains__, _DELIMITERS), " "]:
        try:
            sheets.append(split(text, delimiter, file, _HEAD_ROWS))
        except InputError as error:
            errors.append((delimiter, error))
    # A stray quote must be reported, not hidden by reading the file in some other way.
    blocked = not sheets or any(not delimiter.isspace() for delimiter, _ in errors)
    if blocked and not any(_share_split(sheet) > 0.5 for sheet in sheets if sheet.delimiter != " "):
        raise max((error for _, error in errors), key=lambda error: error.line or 0)
    if not all(sheets):
        raise InputError("the file has no data.", file=file)
    return sheets


def likeliest_head(text: str, file: FilePath) -> Sheet:
    """The first rows under the first delimiter that splits most of them."""
    sheets = heads(text, file)
    best = max(map(_share_split, sheets))
    head = next((sheet for sheet in sheets if 2 * _share_split(sheet) > best), sheets[-1])
    return sheets[-1] if _is_spaced(sheets[-1], head) else head


def _share_split(sheet: Sheet) -> float:
    return float((sheet.widths > 1).sum()) / max(len(sheet), 1)


def _is_spaced(spaced: Sheet, rival: Sheet) -> bool:
    """Whether white space is the delimiter after all: in `a b 0,5`, or in `1 2<tab>5`."""
    tail = spaced[len(spaced) // 2 :][:5]
    rows = [tail.row(index) for index in range(len(tail))]
    width = len(rows[0])
    if spaced.delimiter != " " or width < 2 or any(len(row) != width for row in rows):
        return False
    if rival.delimiter == "," and width == 3:
        return all(is_number(cell) for row in rows for cell in row if "," in cell)
    splits_more = rival.delimiter == "," or spaced.widths.sum() > rival.widths.sum()
    return bool(splits_more) and all(is_number(cell) for row in rows for cell in row)
