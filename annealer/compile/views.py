"""Objects as compiled code sees them.

A view is a named tuple of an object's numeric attributes. Its methods are the object's kernels,
compiled, whether Python calls them or another kernel does. A view may hold other views, which is
how a problem, a schedule and an acceptance rule become one loop.
"""

import dataclasses
from collections import namedtuple
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from types import FunctionType
from typing import Any

import numpy as np
from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import infer_getattr, lower_builtin

from annealer.compile.fingerprint import digest, in_library
from annealer.compile.kernel import is_kernel, is_view, kernel
from annealer.compile.native import Compiler
from annealer.compile.recall import read_kernels

Kernels = dict[str, Callable[..., Any]]

_methods: dict[tuple[type, str], Callable[..., Any]] = {}
_UNREADABLE = object()
_READ_FROM_CLASS = (property, cached_property, int, float, tuple, np.ndarray)


def view(component: Any, checked: bool) -> Any:
    methods, members = _class_members(type(component))
    kernels, reading = dict(methods), read_kernels(*methods.values())
    version = [reading.digest]
    values: dict[str, Any] = {"_never_empty": 0}  # numba drops a `self` that is an empty tuple
    # Properties may be costly, so only those that a kernel mentions are evaluated.
    for name in (*_fields(component), *sorted(members & reading.names)):
        value = getattr(component, name)
        if is_kernel(value):
            kernels[name] = _as_method(value)
            version.append(read_kernels(value).digest)
        elif (readable := _readable(value, checked)) is not _UNREADABLE:
            values[name] = readable
    # numba tells named tuples apart by name, so the name carries the fingerprint.
    name = f"{type(component).__name__}_{digest([*kernels], version, [*values], checked)}"
    name = name if name.isidentifier() else f"View_{digest(name)}"
    if name not in globals():
        globals()[name] = _view_class(name, tuple(values), kernels, Compiler(checked))  # for pickle
    return globals()[name](*values.values())


def _fields(component: Any) -> list[str]:
    if dataclasses.is_dataclass(component):
        return [field.name for field in dataclasses.fields(component)]
    return list(getattr(type(component), "model_fields", ()))


def _class_members(cls: type) -> tuple[Kernels, set[str]]:
    """A class's kernel methods, and the names of its properties and constants."""
    bases = (base for base in cls.__mro__[::-1] if not in_library(base))
    members = {name: member for base in bases for name, member in vars(base).items()}
    methods, others = {}, set(getattr(cls, "__private_attributes__", ()))
    for name, member in members.items():
        if isinstance(member, staticmethod) and is_kernel(member.__func__):
            methods[name] = _as_method(member.__func__)
        elif type(member) is FunctionType:
            if is_kernel(member):
                methods[name] = member
        elif isinstance(member, _READ_FROM_CLASS):
            others.add(name)
    return methods, others


@lru_cache(maxsize=256)  # the same object each time, so that its reading is recalled
def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    @kernel
    def method(self: Any, *args: Any) -> Any:
        return function(*args)

    return method


def _readable(value: Any, checked: bool) -> Any:
    """A value as a kernel can read it: lists of numbers become arrays, and objects views."""
    if value is None or isinstance(value, bool | int | float | complex | str | np.number | np.bool):
        return value
    if isinstance(value, list | np.ndarray):
        try:
            array = np.asarray(value)
        except ValueError:  # ragged
            return _UNREADABLE
        return array if array.dtype.kind in "biufcV" else _UNREADABLE
    if is_view(value):
        return value
    if isinstance(value, tuple):
        members = [_readable(member, checked) for member in value]
        if any(member is _UNREADABLE for member in members):
            return _UNREADABLE
        return getattr(value, "_make", tuple)(members)
    return view(value, checked) if _class_members(type(value))[0] else _UNREADABLE


def _view_class(name: str, fields: tuple[str, ...], kernels: Kernels, compiler: Compiler) -> type:
    make: Any = namedtuple
    cls = make(name, fields, rename=True, module=__name__)
    cls._fields = fields  # namedtuple renames private attributes, but numba can read them
    for method, function in kernels.items():
        setattr(cls, method, compiler.entry(function))
        _methods[cls, method] = compiler.helper(function, inline=True)
        _declare(method)
    return cls  # type: ignore[no-any-return]


@cache
def _declare(name: str) -> None:
    """Teach numba that `view.name(...)` calls that view's kernel."""

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = (types.BaseNamedTuple, name)

        def generic(self, args: Any, keywords: Any) -> Any:
            method = _method(self.this, name)
            return method.get_call_type(self.context, (self.this, *args), keywords).as_method()

    class Attribute(AttributeTemplate):  # type: ignore[misc]
        key = types.BaseNamedTuple

        def generic_resolve(self, owner: Any, attribute: str) -> Any:
            if attribute == name and (owner.instance_class, name) in _methods:
                return types.BoundFunction(Call, owner)
            return None

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        method = context.get_function(_method(signature.args[0], name), signature)
        context.add_linking_libs(getattr(method, "libs", ()))
        return method(builder, args)

    infer_getattr(Attribute)
    lower_builtin(Call.key, types.BaseNamedTuple, types.VarArg(types.Any))(call)


def _method(owner: Any, name: str) -> Any:
    return types.Dispatcher(_methods[owner.instance_class, name])
