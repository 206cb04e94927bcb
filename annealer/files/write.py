"""Writing files so that a reader finds the old content or the new, never a part."""

import csv
import io
import os
import re
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from annealer.files.text import FilePath

# Text that a spreadsheet would run. Apostrophes may lead, so that the escape can be undone.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?!(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?\Z))")
# Text that, without quotes, would read as a comment or as more than one cell.
_MISLEADING = re.compile(r"^\s*[#%]|[;|\t\r]")
_MARKS = "=@+-#%;|\t\r"  # Both patterns need one of these.


def write_atomic(path: FilePath, data: str | bytes) -> None:
    """Write bytes, or text as UTF-8. On failure, raise OSError and leave the old file as it was."""
    content = data.encode() if isinstance(data, str) else data
    if Path(path).exists() and not Path(path).is_file():
        Path(path).write_bytes(content)  # A pipe or a device must be written to, not replaced.
        return
    target = Path(path).resolve()
    # Not `tempfile`, whose files only their owner can read.
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_csv(path: FilePath, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    write_atomic(path, csv_text(header, rows))


def csv_text(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """A table, with an apostrophe before text that would be a live formula."""
    stream = io.StringIO()
    plain = csv.writer(stream, lineterminator="\n")
    quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    remaining = map(tuple, chain([header], rows))
    while batch := list(islice(remaining, 256)):
        texts = "".join([cell for row in batch for cell in row if isinstance(cell, str)])
        if not any(mark in texts for mark in _MARKS):  # the fast way
            plain.writerows(batch)
            continue
        for row in batch:
            cells = [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
            needs_quotes = any(isinstance(cell, str) and _MISLEADING.search(cell) for cell in cells)
            (quoted if needs_quotes else plain).writerow(cells)
    return stream.getvalue()


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
