"""Compiling kernels with numba.

A kernel is never compiled in place. A copy is, whose globals are a snapshot in which each helper
is replaced by its own compiled copy. Copies are kept by fingerprint, so an edit to a helper or a
constant makes new ones, in a running notebook too.
"""

from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.registry import CPUDispatcher

from annealer.compile import intrinsics  # noqa: F401  # registers them with numba
from annealer.compile.cache import DiskCache
from annealer.compile.clock import off_the_clock
from annealer.compile.diagnosis import explain
from annealer.compile.fingerprint import (
    Fingerprints,
    attributes_of,
    closure_of,
    digest,
    in_library,
    overloads_of,
    read_code,
)
from annealer.compile.kernel import is_kernel
from annealer.compile.recall import read_kernels

_dispatchers: dict[str, Any] = {}
_USER_OPTIONS = ("forceinline", "_nrt", "fastmath", "boundscheck")
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _Entry(CPUDispatcher):  # type: ignore[misc]
    """A compiled function that Python calls."""

    def _compile_for_args(self, *args: Any, **kwargs: Any) -> Any:
        with off_the_clock():
            try:
                return super()._compile_for_args(*args, **kwargs)
            except (NumbaError, UnsupportedBytecodeError, NotImplementedError) as error:
                raise explain(error) from error


class Compiler:
    """Compiles functions as they stand now. `checked` makes bad indices raise."""

    def __init__(self, checked: bool = False) -> None:
        self.fingerprints = Fingerprints()
        self.checked = checked

    def entry(self, function: Callable[..., Any]) -> Any:
        """The function compiled for callers in Python."""
        key = digest(read_kernels(function).digest, self.checked, "entry")
        if key not in _dispatchers:
            with off_the_clock():
                options = self._options(function) | {"nogil": True, "no_cfunc_wrapper": True}
                options |= {"nopython": True, "forceinline": False, "_nrt": True}
                copy = self._copy(function)
                self._fill(copy, function)
                entry = _Entry(copy, targetoptions=options)
                entry._cache = DiskCache(key)
                _dispatchers[key] = entry
        return _dispatchers[key]

    def helper(self, function: Callable[..., Any], inline: bool = False) -> Any:
        """The function compiled for callers that are compiled."""
        key = digest(self.fingerprints.of(function), self.checked, inline)
        if key not in _dispatchers:
            copy, options = self._copy(function), self._options(function)
            options["forceinline"] |= inline
            # Stored before its globals are filled, so that it can call itself.
            _dispatchers[key] = numba.njit(**options, **_NO_WRAPPERS)(copy)
            self._fill(copy, function)
        return _dispatchers[key]

    def _options(self, function: Any) -> dict[str, Any]:
        given = getattr(function, "__kernel__", None) or getattr(function, "targetoptions", {})
        options = {"_nrt": True, "fastmath": False, "forceinline": False}
        options |= {name: given[name] for name in _USER_OPTIONS if given.get(name) is not None}
        return options | {"error_model": "numpy"} | ({"boundscheck": True} if self.checked else {})

    def _copy(self, function: Any) -> FunctionType:
        source = getattr(function, "py_func", function)
        cells = tuple(CellType() for _ in source.__code__.co_freevars)
        # numba imports a function's module when it loads it from disk; this one always exists.
        scope = {"__name__": __name__}
        copy = FunctionType(source.__code__, scope, source.__name__, source.__defaults__, cells)
        # Machine code is linked by name, so the name must differ where the code does.
        version = digest(self.fingerprints.of(function), self.checked)[:12]
        copy.__qualname__ = f"{source.__name__}_{version}"
        return copy

    def _fill(self, copy: FunctionType, function: Any) -> None:
        source = getattr(function, "py_func", function)
        _, names, loaded = read_code(source.__code__)
        for name in source.__globals__.keys() & loaded:
            copy.__globals__[name] = self._freeze(source.__globals__[name], names)
        captured = closure_of(source)
        for name, cell in zip(source.__code__.co_freevars, copy.__closure__ or (), strict=True):
            cell.cell_contents = self._freeze(captured[name], names)

    def _freeze(self, value: Any, names: tuple[str, ...], parents: tuple[Any, ...] = ()) -> Any:
        if isinstance(value, ModuleType):
            if in_library(value) or value in parents:
                return value
            module = ModuleType(value.__name__)
            for name, attribute in attributes_of(value, names).items():
                setattr(module, name, self._freeze(attribute, names, (*parents, value)))
            return module
        if isinstance(value, FunctionType) and not is_kernel(value):
            return value if in_library(value) or overloads_of(value) else self.helper(value)
        if isinstance(value, FunctionType | CPUDispatcher):
            return self.helper(value)
        return value.copy() if isinstance(value, np.ndarray) else value
