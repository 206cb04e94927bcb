"""Types for the fields of plugins."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, PlainSerializer, PlainValidator, WithJsonSchema

AUTO = math.nan  # a float, so that kernels and type checkers see a temperature as one

_folder: ContextVar[Path] = ContextVar("folder", default=Path())


@contextmanager
def paths_relative_to(folder: Path) -> Iterator[None]:
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def locate(path: str | Path) -> Path:
    """A path from the settings that are being read, made absolute."""
    return (_folder.get() / Path(path).expanduser()).absolute()


def _existing_file(path: Path) -> Path:
    if not (found := locate(path)).is_file():
        raise ValueError(f"there is no file {found}")
    return found


def _numbers(value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(value, order="C")
    except ValueError:
        raise ValueError("has rows of different lengths.") from None
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise ValueError(f"should be an array of numbers, not {value!r:.60}.")
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise ValueError(f"has NaN at {np.argwhere(np.isnan(array))[0].tolist()}.")
    return array


def _temperature(value: Any) -> float:
    if value is AUTO or value == "auto":
        return AUTO
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        raise ValueError(f"should be a number or 'auto', not {value!r:.60}.")
    if not 0 <= value < math.inf:
        raise ValueError(f"should be finite and at least 0, not {value}.")
    return float(value)


File = Annotated[Path, AfterValidator(_existing_file)]
"""A file that exists. In a run file, its path is relative to that file."""

Array = Annotated[
    NDArray[Any],
    PlainValidator(_numbers),
    PlainSerializer(np.ndarray.tolist, when_used="json"),
    WithJsonSchema({"type": "array"}),
]
"""A numpy array of numbers, from an array or from nested lists."""

Temperature = Annotated[
    float,
    PlainValidator(_temperature),
    PlainSerializer(lambda value: "auto" if math.isnan(value) else value),
    WithJsonSchema({"anyOf": [{"type": "number", "minimum": 0}, {"const": "auto"}]}),
]
"""A temperature, or `auto` (the value `AUTO`) for one that is calibrated on the problem."""
