"""Marking functions as kernels. Nothing here imports numba until a kernel is compiled."""

from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar, cast, overload

from annealer.compile.clock import off_the_clock

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(
    *, inline: bool = ..., allocates: bool = ..., fastmath: bool = ...
) -> Callable[[Function], Function]: ...
def kernel(
    function: Any = None, /, *, inline: bool = False, allocates: bool = True, fastmath: bool = False
) -> Any:
    """Mark a method or function as one that numba can compile. It stays plain Python.

    `inline` merges it into its callers (methods always are). `allocates=False` promises that it
    neither creates nor returns an array, which spares it numba's reference counting. `fastmath`
    lets sums be reordered, so that they vectorise.
    """

    def mark(function: Any) -> Any:
        function.__kernel__ = {
            "forceinline": inline,
            "_nrt": allocates,
            "fastmath": {"reassoc", "contract", "nsz"} if fastmath else False,
        }
        return function

    return mark if function is None else mark(function)


def is_kernel(function: object) -> bool:
    """Whether this is marked `@kernel`, or is already a numba function."""
    return hasattr(function, "__kernel__") or hasattr(function, "py_func")


def compiled(function: Function) -> Function:
    """The machine-code form of a kernel or a bound kernel method, to call from Python.

    It is cached on disk, and releases the GIL.
    """
    if isinstance(function, MethodType):
        return cast(Function, getattr(view(function.__self__), function.__name__))
    with off_the_clock():
        from annealer.compile import native
    return cast(Function, native.Compiler().entry(function))


def view(component: Any, *, checked: bool = False) -> Any:
    """The compiled form of an object with kernel methods. `checked` adds bounds checks."""
    with off_the_clock():
        from annealer.compile import views
    return views.view(component, checked)


def is_view(value: object) -> bool:
    return type(value).__module__ == "annealer.compile.views"
