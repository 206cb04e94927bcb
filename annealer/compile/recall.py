"""Fingerprints of kernels without reading them again, which would be most of a small search."""

import operator
from types import CodeType, ModuleType
from typing import NamedTuple

from annealer.compile.fingerprint import ATOMS, Fingerprints, fingerprint

_MOST_HELD = 512


class Reading(NamedTuple):
    digest: str
    names: set[str]  # every name that the code mentions


class _Held(NamedTuple):
    reading: Reading
    fingerprints: Fingerprints
    bindings: list[object]
    mutable: list[object]  # those of the bindings that can change in place, such as tables
    contents: str


_held: dict[tuple[object, ...], _Held] = {}


def read_kernels(*functions: object) -> Reading:
    """An earlier reading stands while each name in the code means the same, unchanged object."""
    if (
        (held := _held.get(functions))
        and all(map(operator.is_, held.bindings, held.fingerprints.bindings()))
        and fingerprint(*held.mutable) == held.contents
    ):
        return held.reading
    fingerprints = Fingerprints()
    reading = Reading(fingerprints.of(functions), fingerprints.names)
    bindings = fingerprints.bindings()
    mutable = [value for value in bindings if not _cannot_change(value)]
    if len(_held) >= _MOST_HELD:
        _held.clear()
    _held[functions] = _Held(reading, fingerprints, bindings, mutable, fingerprint(*mutable))
    return reading


def _cannot_change(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_cannot_change, value))
    return isinstance(value, (*ATOMS, CodeType, ModuleType)) or callable(value)
