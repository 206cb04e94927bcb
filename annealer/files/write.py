"""Writing files so that a reader finds the old content or the new, never a part."""

import csv
import io
import os
import re
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from annealer.files.text import FilePath

# Text that a spreadsheet would run. Apostrophes may lead, so that the escape can be undone.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?!(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?\Z))")


def write_atomic(path: FilePath, data: str | bytes) -> None:
    """Write bytes, or text as UTF-8. On failure, raise OSError and leave the old file as it was."""
    target = Path(path).resolve()
    # Not `tempfile`, whose files only their owner can read.
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as stream:
            stream.write(data.encode() if isinstance(data, str) else data)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_csv(path: FilePath, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Write a table atomically, with an apostrophe before text that would be a live formula."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
        for row in chain([header], rows)
    )
    write_atomic(path, stream.getvalue())


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
