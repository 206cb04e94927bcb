"""From a solution that went through YAML or JSON back to a state."""

import copy
import numbers
from typing import Any

import numpy as np

from annealer.errors import InputError


def shaped_like(example: Any, solution: Any) -> Any:
    """The solution with the arrays, tuples, sets and dict keys that an example state has."""
    is_sequence = isinstance(solution, list | tuple | set | frozenset | np.ndarray)
    match example:
        case np.ndarray():
            state = np.array(solution, dtype=example.dtype)
            if state.shape != example.shape:
                raise InputError(f"should have the shape {example.shape}, not {state.shape}.")
            return state
        case tuple() if is_sequence and len(solution) == len(example):
            return getattr(example, "_make", tuple)(map(shaped_like, example, solution))
        case list() | set() | frozenset() if is_sequence:
            members = list(example)
            if not isinstance(example, list) or len(solution) != len(members):
                members = (members[:1] or [None]) * len(solution)
            return type(example)(map(shaped_like, members, solution))
        case dict() if isinstance(solution, dict):
            known = {_as_json_key(key): key for key in example}
            keys = (known.get(_as_json_key(key), key) for key in solution)
            pairs = zip(keys, solution.values(), strict=True)
            return {key: shaped_like(example.get(key), value) for key, value in pairs}
        case numbers.Number() if isinstance(solution, numbers.Number):
            return solution
    if example is None or solution is None or isinstance(solution, type(example)):
        return copy.deepcopy(solution)
    message = f"has {solution!r:.40} where a state has a {type(example).__name__}."
    if type(example).__module__ not in ("builtins", "numpy"):
        message += " Give the problem `decode` and `encode` methods."
    raise InputError(message)


def _as_json_key(key: object) -> str:
    return ",".join(map(str, key)) if isinstance(key, tuple) else str(key)
