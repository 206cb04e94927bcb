"""Looking inside states of any type: what they hold, where two differ, and what two share."""

import cmath
import enum
import numbers
import pickle
import sys
from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Set
from itertools import islice, zip_longest
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

MAX_PARTS = 20_000  # objects that refer to each other have no end of paths

_ATOMS = (type(None), numbers.Number, str, bytes, np.generic, enum.Enum)
_OPAQUE = (type, FunctionType, ModuleType)
_PLAIN = (*_ATOMS, np.ndarray, list, tuple, dict, set, frozenset, deque, bytearray)


def _leaves(value: Any, path: str, above: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    """(path, leaf) for all that a value holds. An array of numbers is one leaf."""
    if _is_atom(value) or _is_array(value):
        yield path, value if _is_atom(value) else value.copy()
    elif id(value) not in above:  # or else it is a cycle
        members = _members(value)
        for step, member in members:
            yield from _leaves(member, path + step, (*above, id(value)))
        if not members:  # empty, or an object of an extension module
            yield path, _pickled(value)


def _pickled(value: Any) -> bytes | str:
    if isinstance(value, _PLAIN):
        return "empty"
    try:
        return pickle.dumps(value)
    except Exception:  # objects refuse in many ways
        return type(value).__name__


def _members(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, _ATOMS + _OPAQUE) or _is_array(value):
        return []
    if isinstance(value, Mapping):
        keyed = sorted(value.items(), key=lambda item: _label(item[0]))
        return [(f"[{_label(key)}]", member) for key, member in keyed]
    if isinstance(value, Set):
        return [(f"{{{_label(member)}}}", member) for member in sorted(value, key=_label)]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return [(f".{name}", member) for name, member in zip(value._fields, value, strict=True)]
    if isinstance(value, list | tuple | deque | bytearray | np.ndarray):
        return [(f"[{index}]", member) for index, member in enumerate(value)]
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ())]
    names = [*getattr(value, "__dict__", ()), *(n for n in slots if not n.startswith("__"))]
    return [(f".{name}", getattr(value, name, None)) for name in sorted(names)]


def _label(key: Any) -> str:
    """A name for a key that is the same for its copy, unlike an address."""
    if isinstance(key, _ATOMS) or " at 0x" not in repr(key):
        return repr(key)
    atoms = (repr(part) for part in getattr(key, "__dict__", {}).values() if _is_atom(part))
    return f"{type(key).__name__}({', '.join(atoms)})"


def _is_atom(value: Any) -> bool:
    return isinstance(value, _ATOMS)


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and not value.dtype.hasobject


def is_flat(value: Any) -> bool:
    """Whether this is one array or one container of numbers, with no room for a cache."""
    return all(_is_atom(member) for _, member in _members(value)) and isinstance(value, _PLAIN)


def holds_objects(value: Any) -> bool:
    """Whether it holds instances of the user's own classes, which may compare by identity."""
    if not isinstance(value, _PLAIN):
        return True
    if isinstance(value, _ATOMS) or _is_array(value):
        return False
    return any(map(holds_objects, value.items() if isinstance(value, dict) else value))


Snapshot = list[tuple[str, Any]]
_ABSENT: tuple[str, Any] = "", None


def snapshot(value: Any, path: str = "state") -> Snapshot:
    """The numbers and text in a value, safe from later changes to it."""
    return list(islice(_leaves(value, path), MAX_PARTS))


def identity(value: Any) -> Hashable:
    """A key that equal values share."""
    if type(value) is list and all(type(member) is int for member in value):
        return tuple(value)
    return tuple((p, v.tobytes() if _is_array(v) else v) for p, v in snapshot(value))


def difference(first: Snapshot, second: Snapshot, rounding: float = 0.0) -> str | None:
    """The first place where two snapshots differ by more than this share, in words."""
    for (path, old), (other_path, new) in zip_longest(first, second, fillvalue=_ABSENT):
        if path != other_path:
            return f"{path or other_path} is in one and not in the other"
        if _is_array(old) and _is_array(new):
            if old.shape != new.shape:
                return f"{path} has the shape {new.shape}, not {old.shape}"
            if len(places := np.argwhere(_unequal(old, new, rounding))):
                place = tuple(places[0].tolist())
                return f"{path}{list(place)} is {new[place]}, not {old[place]}"
        elif _is_array(old) or _is_array(new) or not _alike(old, new, rounding):
            return f"{path} is {show(new)}, not {show(old)}"
    return None


def _unequal(old: Any, new: Any, rounding: float) -> Any:
    if old.dtype.kind not in "fc":
        return old != new
    size = np.abs(old[np.isfinite(old)]).max(initial=0)
    return ~np.isclose(old, new, rtol=0, atol=rounding * max(size, 1), equal_nan=True)


def _alike(old: Any, new: Any, rounding: float) -> bool:
    if not all(isinstance(value, float | np.inexact) for value in (old, new)):
        return bool(old == new)
    both_nan = cmath.isnan(old) and cmath.isnan(new)
    return both_nan or cmath.isclose(old, new, rel_tol=rounding, abs_tol=rounding)


def show(value: Any, width: int = 240) -> str:
    """A value on one line, cut short."""
    with np.printoptions(linewidth=sys.maxsize, threshold=width // 4, legacy="1.25"):
        text = " ".join(repr(value).split())
        if " at 0x" in text:  # an address says nothing, so tell what the objects hold
            leaves = islice(_leaves(value, ""), width)
            parts = (f"{path.lstrip('.')}={leaf!r}" for path, leaf in leaves if path)
            text = " ".join(f"{type(value).__name__}({', '.join(parts)})".split())
    return text if len(text) <= width else f"{text[:width]}..."
