"""From a path to text."""

import gzip
import zlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from annealer.errors import InputError

FilePath = str | PathLike[str]

MAX_BYTES = 2**30


def suffix(path: FilePath) -> str:
    """The suffix in lower case, ignoring `.gz`: `.tsp` for `A280.TSP.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_text(path: FilePath, encoding: str = "utf-8") -> str:
    """The text of a plain or gzipped file, without a BOM and with `\\n` line ends."""
    data = _read_bytes(path)
    try:
        text = _unix_lines(data.decode(encoding)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        line = _unix_lines(before).count("\n") + 1
        raise _undecodable(f"byte {error.object[error.start]:#04x}", path, line, encoding) from None
    except (LookupError, ValueError):
        raise InputError(
            f"{encoding!r} is not a known text encoding. Set `encoding` to one such as utf-8, "
            "cp1252 or utf-16.",
            file=path,
        ) from None
    # UTF-16 without a BOM is valid UTF-8, with a NUL beside each letter.
    if (nul := text.find("\0")) >= 0:
        raise _undecodable("a NUL byte", path, text.count("\n", 0, nul) + 1, encoding)
    return text


def pieces(text: str, size: int) -> Iterator[str]:
    """Runs of whole lines, of about `size` characters, so that no step copies all of a text."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield text[start:end]
        start = end


def _read_bytes(path: FilePath) -> bytes:
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    chunks, size = [], 0
    try:
        size_on_disk = Path(path).stat().st_size
        with opener(path, "rb") as stream:
            while max(size, size_on_disk) <= MAX_BYTES and (chunk := stream.read(2**24)):
                chunks.append(chunk)
                size += len(chunk)
    except FileNotFoundError:
        raise InputError("there is no such file.", file=path) from None
    except IsADirectoryError:
        raise InputError("this is a folder, not a file.", file=path) from None
    except EOFError:
        raise InputError("the gzip data is truncated. Copy the file again.", file=path) from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"the file is damaged, or is not gzip: {error}.", file=path) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"the file cannot be read: {reason}.", file=path) from None
    if max(size, size_on_disk) > MAX_BYTES:
        raise InputError(f"the text is over the limit of {MAX_BYTES / 2**30:g} GiB.", file=path)
    return b"".join(chunks)


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _undecodable(what: str, path: FilePath, line: int, encoding: str) -> InputError:
    return InputError(
        f"{what} is not {encoding} text: the file has another encoding, or is not text at all. "
        "Save it as UTF-8, or set the `encoding` key: for example cp1252 (a Western Windows code "
        'page) or utf-16 ("Unicode text").',
        file=path,
        line=line,
    )
