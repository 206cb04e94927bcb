"""Fingerprints of kernels without reading them again, which would be most of a small search."""

import operator
from types import CodeType, ModuleType
from typing import NamedTuple

from annealer.compile.fingerprint import ATOMS, Fingerprints

_MOST_HELD = 512


class Reading(NamedTuple):
    digest: str
    names: set[str]  # every name that the code mentions


_held: dict[tuple[object, ...], tuple[Reading, Fingerprints, list[object]]] = {}


def read_kernels(*functions: object) -> Reading:
    """An earlier reading stands for as long as each name in the code means the very same object."""
    if held := _held.get(functions):
        reading, fingerprints, bindings = held
        if all(map(operator.is_, bindings, fingerprints.bindings())):
            return reading
    fingerprints = Fingerprints()
    reading = Reading(fingerprints.of(functions), fingerprints.names)
    if all(map(_cannot_change, bindings := fingerprints.bindings())):
        if len(_held) >= _MOST_HELD:
            _held.clear()
        _held[functions] = reading, fingerprints, bindings
    return reading


def _cannot_change(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_cannot_change, value))
    return isinstance(value, (*ATOMS, CodeType, ModuleType)) or callable(value)
