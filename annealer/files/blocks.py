"""Blocks of numbers split by white space, as in TSPLIB, Gset, qbsolv and QAPLIB files."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from annealer.errors import InputError
from annealer.files.numbers import Floats, Indices, find_notation, parse_numbers
from annealer.files.text import FilePath, pieces

Block = str | Sequence[str]
"""Text, or its lines without their line ends."""


class Rows(NamedTuple):
    """A row of `values` for each line with content, and that line's number in the file."""

    values: Floats
    lines: Indices


def read_numbers(
    block: Block,
    *,
    file: FilePath,
    first_line: int = 1,
    count: int | None = None,
    allow_inf: bool = False,
) -> Floats:
    """All the numbers of a block, wrapped anywhere, as a flat array: exactly `count`, if given.

    `first_line` is the number in `file` of the block's first line.
    """
    text = _as_text(block)
    values = _load_wrapped(text)
    if values is None or not np.isfinite(values).all():
        values = _parse_words(text, file, first_line, allow_inf)
    if count is not None and len(values) != count:
        cause = "Is the file truncated?" if len(values) < count else "The extra ones start here."
        raise InputError(
            f"expected {count} numbers, but found {len(values)}. {cause}",
            file=file,
            line=first_line + _line_of_word(text, count),
        )
    return values


def read_rows(
    block: Block,
    width: int | None = None,
    *,
    file: FilePath,
    first_line: int = 1,
    count: int | None = None,
    comments: str = "",
) -> Rows:
    """Lines of `width` numbers each (by default, as many as the first): exactly `count`, if given.

    Blank lines are skipped, and so are lines that start with a character in `comments`.
    `first_line` is the number in `file` of the block's first line.
    """
    text = blank_comments(_as_text(block), comments)
    values = load_plain(text, np.float64)
    if values is None or width not in (None, values.shape[1]) or not np.isfinite(values).all():
        width = _common_width(text, width, file, first_line)
        values = _parse_words(text, file, first_line, allow_inf=False).reshape(-1, width)
    lines = content_lines(text, len(values)) + first_line
    if count is not None and len(values) != count:
        cause = "Is the file truncated?" if len(values) < count else "The extra ones start here."
        raise InputError(
            f"expected {count} lines of numbers, but found {len(values)}. {cause}",
            file=file,
            line=int(lines[: max(count, 0) + 1][-1]) if len(lines) else first_line,
        )
    return Rows(values, lines)


def load_plain(text: str, dtype: DTypeLike, delimiter: str | None = None) -> NDArray[Any] | None:
    """The fast way: a 2-D array if the text is nothing but even rows of plain numbers."""
    if not text or text.isspace() or not text.isascii():
        return None
    try:
        # Before 2.3, numpy only warns when it cuts 1.5 down to an integer.
        with warnings.catch_warnings(action="error"):
            stream = io.BytesIO(text.encode())
            return np.loadtxt(stream, dtype, comments=None, delimiter=delimiter, ndmin=2)
    except (ValueError, Warning):
        return None


def blank_comments(text: str, marks: str) -> str:
    """Empty each line that starts with one of the marks, so that the others keep their numbers."""
    if not any(mark in text for mark in marks):
        return text
    comment = rf"\n[ \t]*[{re.escape(marks)}].*"
    if '"' not in text:
        return re.sub(comment, "\n", "\n" + text)[1:]
    # A line break inside a quoted cell starts no comment.
    quoted = r'(?<![^\s,;|])"(?:[^"]|"")*+"'
    return re.sub(f"({quoted})|{comment}", lambda match: match[1] or "\n", "\n" + text)[1:]


def content_lines(text: str, count: int) -> Indices:
    """The offsets of the `count` lines that are not blank."""
    body = text.strip()
    if body.count("\n") + 1 == count:
        return np.arange(count) + text.count("\n", 0, text.find(body[0]))
    return np.fromiter((offset for offset, _ in _word_counts(text)), np.int64, count)


def _as_text(block: Block) -> str:
    return block if isinstance(block, str) else "\n".join(block)


def _load_wrapped(text: str) -> Floats | None:
    parts = [np.empty(0)]
    for piece in pieces(text.strip(), 2**20):
        if (row := load_plain(piece.replace("\n", " "), np.float64)) is None:
            return None
        parts.append(row.ravel())
    return np.concatenate(parts)


def _word_counts(text: str) -> Iterator[tuple[int, int]]:
    """The offset and the number of words of each line that is not blank."""
    for offset, line in enumerate(text.split("\n")):
        if words := line.split():
            yield offset, len(words)


def _line_of_word(text: str, index: int) -> int:
    """The offset of the line that holds a word, or of the last line with content."""
    offset = 0
    for offset, words in _word_counts(text):
        index -= words
        if index < 0:
            return offset
    return offset


def _common_width(text: str, width: int | None, file: FilePath, first_line: int) -> int:
    for offset, words in _word_counts(text):
        width = width or words
        if words != width:
            raise InputError(
                f"expected {width} numbers on this line, but found {words}.",
                file=file,
                line=first_line + offset,
            )
    return width or 1


def _parse_words(text: str, file: FilePath, first_line: int, allow_inf: bool) -> Floats:
    def blame(index: int, message: str) -> InputError:
        return InputError(message, file=file, line=first_line + _line_of_word(text, index))

    words = text.split()
    return parse_numbers(words, blame, find_notation(words), allow_inf=allow_inf)
