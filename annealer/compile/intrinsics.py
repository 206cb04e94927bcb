"""The compiled forms of the functions in `states`, which depend on a state's type."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload

from annealer.compile import states

_INLINE = {"forceinline": True}


def is_typed(function: Any) -> bool:
    """Whether numba has been told how to compile this Python function, as by `@overload`."""
    cpu_target.typing_context.refresh()
    try:
        cpu_target.typing_context.resolve_value_type(function)
    except ValueError:
        return False
    return True


def _members(builder: Any, kind: Any, value: Any) -> Any:
    return zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)


def _without_counts(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = [_without_counts(context, builder, *m) for m in _members(builder, kind, value)]
        return context.make_tuple(builder, kind, members)
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = cgutils.get_null_value(array.meminfo.type)
        return array._getvalue()
    context.nrt.incref(builder, kind, value)
    return value


@intrinsic  # type: ignore[untyped-decorator]
def _borrow(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _without_counts(context, builder, value, args[0])

    return value(value), generate


@overload(states.borrowed, jit_options=_INLINE)  # type: ignore[untyped-decorator]
def _borrowed(value):  # type: ignore[no-untyped-def]
    return lambda value: _borrow(value)


@overload(states.copy_into, jit_options=_INLINE)  # type: ignore[untyped-decorator]
def _copy_into(target, source):  # type: ignore[no-untyped-def]
    def copy_array(target, source):  # type: ignore[no-untyped-def]
        if target.size != source.size:
            raise ValueError("a compiled state must keep its shape")
        old, new = target.flat, source.flat
        for index in range(target.size):  # compiles far sooner than a slice assignment
            old[index] = new[index]

    def copy_members(target, source):  # type: ignore[no-untyped-def]
        states.copy_into(target[0], source[0])
        states.copy_into(target[1:], source[1:])

    if isinstance(target, types.Array):
        return copy_array
    if isinstance(target, types.BaseTuple) and len(target):
        return copy_members
    return lambda target, source: None
