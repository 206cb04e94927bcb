"""Calls from kernels to code that is not compiled into them.

A kernel that calls by address is compiled once, whatever stands behind the address. So a new
formula compiles only itself, and a new schedule does not compile the search again.
"""

from collections.abc import Callable
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import NumbaError
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Vector = NDArray[np.float64]


# What the same calls reach when their callers run as plain Python. These are functions because a
# kernel's fingerprint covers the globals that it reads, and must not change as the tables fill.
@cache
def _compiled() -> dict[int, Callable[..., float]]:
    return {}


@cache
def _receivers() -> WeakValueDictionary[int, "Receiver"]:
    return WeakValueDictionary()


def address_of(function: Any, examples: tuple[Any, ...]) -> int | None:
    """Where a numba function's code for arguments like these is. None unless it gives a float."""
    try:
        wanted = tuple(map(numba.typeof, examples))
        if wanted in function.overloads:
            taken = wanted
        else:  # compile it, or take the signature that it was declared with
            taken = types.Dispatcher(function).get_call_type(function.typingctx, wanted, {}).args
        code = function.overloads[taken]
    except (NumbaError, ValueError, TypeError, AttributeError, KeyError):
        return None
    same_in_memory = len(taken) == len(wanted) and all(
        ours == theirs or isinstance(ours, types.Array) and isinstance(theirs, types.Array)
        for ours, theirs in zip(wanted, taken, strict=True)
    )
    if not same_in_memory or code.signature.return_type != types.float64:
        return None
    address: int = code.library.get_pointer_to_function(code.fndesc.llvm_func_name)
    _compiled()[address] = function
    return address


def call_address(address: int, arguments: tuple[Any, ...]) -> float:
    """The arguments must have exactly the types of the examples that gave the address."""
    return _compiled()[address](*arguments)


class Receiver:
    """A Python function of an array and some floats. Its `handle` is valid while it lives."""

    def __init__(self, function: Callable[..., float]) -> None:
        self.function = function
        self.handle = id(self)
        _receivers()[self.handle] = self

    def __call__(self, data: bytearray, *numbers: float) -> float:
        return self.function(np.frombuffer(data), *numbers)


def call_python(handle: int, x: Vector, numbers: tuple[float, ...]) -> float:
    """The receiver gets a copy of x. What it raises passes through the kernels unchanged."""
    return _receivers()[handle](bytearray(x), *numbers)


@intrinsic  # type: ignore[untyped-decorator]
def _call_address(typing_context: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        pointer = convention.get_function_type(types.float64, kinds).as_pointer()
        status, result = convention.call_function(
            builder,
            builder.inttoptr(values[0], pointer),
            types.float64,
            kinds,
            cgutils.unpack_tuple(builder, values[1], len(kinds)),
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.float64(address, arguments), generate


@intrinsic  # type: ignore[untyped-decorator]
def _call_python(typing_context: Any, handle: Any, x: Any, numbers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        array = context.make_array(x)(context, builder, values[1])
        kind = ir.FunctionType(python.pyobj, [python.cstring, python.py_ssize_t])
        copy = cgutils.get_or_insert_function(builder.module, kind, "PyByteArray_FromStringAndSize")
        data = (
            builder.bitcast(array.data, python.cstring),
            builder.mul(array.nitems, array.itemsize),
        )

        lock = python.gil_ensure()
        floats = cgutils.unpack_tuple(builder, values[2], len(numbers))
        arguments = [builder.call(copy, data), *map(python.float_from_double, floats)]
        answer = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), arguments)
        for argument in arguments:
            python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)  # Python's exception is set, and stays so
        result = python.float_as_double(answer)
        python.decref(answer)
        python.gil_release(lock)
        return result

    return types.float64(handle, x, numbers), generate


@overload(call_address, jit_options={"forceinline": True})
def _compiled_call_address(address, arguments):  # type: ignore[no-untyped-def]
    return lambda address, arguments: _call_address(address, arguments)


@overload(call_python)
def _compiled_call_python(handle, x, numbers):  # type: ignore[no-untyped-def]
    return lambda handle, x, numbers: _call_python(handle, x, numbers)
