"""Digests of code together with all that it reads, so that nothing stale is ever reused."""

import contextlib
import dis
import enum
import functools
import hashlib
import sys
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "llvmlite", "scipy", "pydantic"}
ATOMS = (type(None), bool, int, float, complex, str, bytes, np.generic, np.dtype, enum.Enum)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def fingerprint(*values: object) -> str:
    """One digest of any values: plugins with their code and settings, arrays, files' contents."""
    return Fingerprints().of(values)


def in_library(value: Any) -> bool:
    """Whether a module, class or function belongs to Python or its numerical libraries."""
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__
    package = (module or "").partition(".")[0]
    return package in _LIBRARIES and package != "__main__"


def _in_framework(value: Any) -> bool:
    return (value.__module__ or "").startswith("annealer.")


def overloads_of(function: FunctionType) -> list[Any]:
    """The functions that tell numba how to compile this one, as by `@overload`."""
    templates = sys.modules.get("numba.core.typing.templates")
    if templates is None or hasattr(function, "__kernel__"):
        return []
    found = (
        getattr(template, "_overload_func", None) or template.generic
        for value, kind in templates.builtin_registry.globals
        if value is function
        for template in kind.templates
    )
    # `register_jitable` only says to compile the function itself.
    return [each for each in found if "register_jitable" not in each.__code__.co_qualname]


class Code(NamedTuple):
    digest: str  # the same wherever the code stands
    names: tuple[str, ...]  # of globals and of attributes
    globals: tuple[str, ...]


@functools.lru_cache(maxsize=4096)
def read_code(code: CodeType) -> Code:
    names, constants = set(code.co_names), []
    loaded = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            constant, inner_names, inner_globals = read_code(constant)
            names.update(inner_names)
            loaded.update(inner_globals)
        constants.append(sorted(map(repr, constant)) if type(constant) is frozenset else constant)
    parts = code.co_code, code.co_names, code.co_varnames, code.co_freevars, code.co_argcount
    return Code(digest(parts, constants), tuple(sorted(names)), tuple(sorted(loaded)))


def closure_of(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # a cell that is not filled yet
            values[name] = cell.cell_contents
    return values


def attributes_of(module: ModuleType, names: tuple[str, ...]) -> dict[str, Any]:
    """The attributes of a module that code with these names can reach, lazy ones included."""
    offered = vars(module).get("__all__", ())
    return {n: getattr(module, n) for n in names if n in vars(module) or n in offered}


class Fingerprints:
    """One pass over code and data. It remembers what it has seen, so make a new one each time."""

    def __init__(self) -> None:
        self._seen: dict[object, tuple[str, object]] = {}
        self.names: set[str] = set()  # every name that the code seen so far mentions
        self._scopes: list[tuple[dict[str, Any], tuple[str, ...]]] = []
        self._functions: list[FunctionType] = []

    def bindings(self) -> list[object]:
        """What the names in the code seen so far stand for at this moment."""
        values = [value for scope, names in self._scopes for value in map(scope.get, names)]
        for function in self._functions:
            values += function.__code__, function.__defaults__
            if function.__closure__:
                values += closure_of(function).values()
        return values

    def of(self, value: Any, names: tuple[str, ...] = ()) -> str:
        if isinstance(value, ATOMS):
            return repr(value)
        key = (id(value), names) if isinstance(value, ModuleType) else id(value)
        if key not in self._seen:
            # The value is kept so that its id stays its own; the first entry ends recursion.
            self._seen[key] = "itself", value
            self._seen[key] = digest(self._describe(value, names)), value
        return self._seen[key][0]

    def _describe(self, value: Any, names: tuple[str, ...]) -> object:
        match value:
            case ModuleType() | FunctionType() | type() if in_library(value):
                return getattr(value, "__module__", ""), value.__name__
            case FunctionType():
                return self._function(value)
            case ModuleType():
                self._scopes.append((vars(value), names))
                return [(n, self.of(v, names)) for n, v in attributes_of(value, names).items()]
            case type():
                return self._class(value)
            case np.ndarray() if not value.dtype.hasobject:
                data = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
                return value.dtype, value.shape, hashlib.sha256(data).digest()
            case tuple() | list():
                return getattr(value, "_fields", type(value).__name__), list(map(self.of, value))
            case set() | frozenset():
                return sorted(map(self.of, value))
            case dict():
                return [(self.of(key), self.of(item)) for key, item in value.items()]
            case Path():
                return hashlib.sha256(value.read_bytes()).digest() if value.is_file() else value
            case MethodType():
                return self.of(value.__func__), self.of(value.__self__)
            case property() | functools.cached_property():
                return self.of(getattr(value, "fget", None) or getattr(value, "func", None))
        return self._object(value)

    def _function(self, function: FunctionType) -> object:
        code, names, loaded = read_code(function.__code__)
        self.names.update(names)
        scope = function.__globals__
        self._scopes.append((scope, loaded))
        self._functions.append(function)
        reads = {name: scope[name] for name in loaded if name in scope} | closure_of(function)
        reads.pop("__class__", None)
        if not _in_framework(function):  # the framework's own are part of the cache's key
            reads["<overloads>"] = overloads_of(function)
        options = function.__defaults__, function.__kwdefaults__, vars(function).get("__kernel__")
        return code, self.of(options), [(n, self.of(value, names)) for n, value in reads.items()]

    def _class(self, cls: type) -> object:
        # Following the framework's own methods would take in the whole framework.
        own = [b for b in cls.__mro__ if not in_library(b) and not _in_framework(b)]
        members = [
            (name, self.of(member))
            for base in own
            for name, member in vars(base).copy().items()  # reading may add caches to it
            if not name.startswith(("_abc_", "model_", "__annotate"))
            and (not name.startswith("__") or isinstance(member, FunctionType))
        ]
        return cls.__name__, members

    def _object(self, value: Any) -> object:
        if hasattr(value, "__wrapped__"):  # numba's functions and intrinsics, staticmethod
            return self.of(value.__wrapped__), self.of(getattr(value, "targetoptions", None))
        fields = getattr(type(value), "model_fields", getattr(value, "__dataclass_fields__", None))
        if fields is not None:  # without cached properties, which come and go
            return self.of(type(value)), [(name, self.of(getattr(value, name))) for name in fields]
        try:
            recipe = value.__reduce_ex__(2)
        except TypeError:  # locks, open files and the like hold nothing that a result depends on
            return type(value).__name__
        return self.of([list(part) if hasattr(part, "__next__") else part for part in recipe])
