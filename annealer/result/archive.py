"""Nested arrays and plain values in one zip file. Reading one never runs code."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer import files
from annealer.errors import InputError


class Packed:
    """A copy of a value, ready to write. Raises TypeError for what an archive cannot hold."""

    def __init__(self, value: Any) -> None:
        self.arrays: list[NDArray[Any]] = []
        self.outline = self._outline(value)

    def _outline(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return [self._outline(member) for member in value]
        if isinstance(value, tuple):
            return {"tuple": self._outline(list(value))}
        if type(value) is dict:
            return {"keys": self._outline(list(value)), "values": self._outline([*value.values()])}
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            self.arrays.append(np.array(value))
            return {"array" if isinstance(value, np.ndarray) else "scalar": len(self.arrays) - 1}
        raise TypeError(f"an archive cannot hold a {type(value).__name__}")


def write_archive(path: Path, format: int, parts: dict[str, Packed]) -> None:
    # One buffer for all arrays: thousands of small zip members would be slow.
    data = io.BytesIO()
    for part in parts.values():
        for array in part.arrays:
            np.save(data, array, allow_pickle=False)
    outlines = {name: [len(part.arrays), part.outline] for name, part in parts.items()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("contents.json", json.dumps({"format": format, "parts": outlines}))
        archive.writestr("arrays", data.getbuffer())
    files.write_atomic(path, packed.getvalue())


def read_archive(path: Path, format: int) -> dict[str, Any]:
    """The parts by name. Named tuples come back as plain ones; `like` restores their types."""
    try:
        with zipfile.ZipFile(path) as archive:
            contents = json.loads(archive.read("contents.json"))
            data = io.BytesIO(archive.read("arrays"))
        found = contents["format"]
        if found == format:
            return {
                name: _value(outline, [np.load(data, allow_pickle=False) for _ in range(count)])
                for name, (count, outline) in contents["parts"].items()
            }
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot be read: {error}", file=path) from None
    raise InputError(f"has format {found}, which needs a newer annealer.", file=path)


def like(template: Any, value: Any) -> Any:
    """A value from an archive, with the named tuples that a template of the same shape has."""
    if isinstance(template, tuple) and isinstance(value, tuple) and len(template) == len(value):
        return getattr(template, "_make", tuple)(map(like, template, value))
    if isinstance(template, list) and isinstance(value, list) and template:
        return [like(template[0], member) for member in value]
    if isinstance(template, dict) and isinstance(value, dict):
        return {key: like(template.get(key), member) for key, member in value.items()}
    return value


def _value(outline: Any, arrays: list[NDArray[Any]]) -> Any:
    match outline:
        case list():
            return [_value(member, arrays) for member in outline]
        case {"tuple": members}:
            return tuple(_value(members, arrays))
        case {"keys": keys, "values": values}:
            return dict(zip(_value(keys, arrays), _value(values, arrays), strict=True))
        case {"array": index}:
            return arrays[index]
        case {"scalar": index}:
            return arrays[index][()]
    return outline
