"""The compiled forms of the functions in `states`, which depend on a state's type."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from annealer.compile import states

WORDS = 4  # in the state of a random stream
_INLINE = {"jit_options": {"forceinline": True}, "strict": False}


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


@overload(states.borrowed, **_INLINE)  # type: ignore[untyped-decorator]
def _borrowed(value: Any) -> Any:
    return lambda value: _borrow(value)


@intrinsic  # type: ignore[untyped-decorator]
def _copy_to_stack(typing_context: Any, rng: Any) -> Any:
    field = rng.fields.index("words")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        copy = _without_counts(context, builder, rng, args[0])
        words = context.make_array(rng[field])(context, builder, builder.extract_value(copy, field))
        stack = cgutils.alloca_once(builder, context.get_data_type(types.uint64), size=WORDS)
        for index in range(WORDS):
            word = builder.load(cgutils.gep(builder, words.data, index))
            builder.store(word, cgutils.gep(builder, stack, index))
        words.data, words.nitems = stack, cgutils.intp_t(WORDS)
        return builder.insert_value(copy, words._getvalue(), field)

    return rng(rng), generate


# Inlined by numba itself, so that the copy is on the caller's stack.
@overload(states.in_registers, inline="always", strict=False)  # type: ignore[untyped-decorator]
def _in_registers(rng: Any) -> Any:
    return lambda rng: _copy_to_stack(rng)


@overload(states.copy_into, **_INLINE)  # type: ignore[untyped-decorator]
def _copy_into(target: Any, source: Any) -> Any:
    def copy_array(target: Any, source: Any) -> None:
        if target.size != source.size:
            raise ValueError("a compiled state must keep its shape")
        old, new = target.flat, source.flat
        for index in range(target.size):  # compiles far sooner than a slice assignment
            old[index] = new[index]

    def copy_members(target: Any, source: Any) -> None:
        states.copy_into(target[0], source[0])
        states.copy_into(target[1:], source[1:])

    if isinstance(target, types.Array):
        return copy_array
    if isinstance(target, types.BaseTuple) and len(target):
        return copy_members
    return lambda target, source: None


@overload(states.member_at, **_INLINE)  # type: ignore[untyped-decorator]
def _member_at(items: Any, share: Any) -> Any:
    if isinstance(items, types.Integer):
        return lambda items, share: int(share * items)
    return lambda items, share: items[int(share * len(items))]
