"""The compiled forms of the functions in `states`, which depend on a state's type."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload

from annealer.compile import states

WORDS = 4  # in the state of a random stream
_SAME_FORM = "a compiled move must change its state in place, or return one of the same shape"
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


def _copy_elements(target: Any, source: Any) -> None:
    for index in range(target.size):  # compiles far sooner than a slice assignment
        target.flat[index] = source.flat[index]


def _copy_arrays(context: Any, builder: Any, target: Any, source: Any) -> None:
    """Each of the two is a type and a value."""
    if isinstance(target[0], types.BaseTuple):
        for pair in zip(_members(builder, *target), _members(builder, *source), strict=True):
            _copy_arrays(context, builder, *pair)
    elif isinstance(target[0], types.Array):
        old, new = (context.make_array(kind)(context, builder, v) for kind, v in (target, source))
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", old.nitems, new.nitems)):
            context.call_conv.return_user_exc(builder, ValueError, (_SAME_FORM,))
        if target[0] == source[0] and target[0].is_contig:
            size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(target[0].dtype)))
            cgutils.raw_memmove(builder, old.data, new.data, new.nitems, size)
        else:
            kinds, values = zip(target, source, strict=True)
            context.compile_internal(builder, _copy_elements, types.none(*kinds), values)


def _form(kind: Any) -> object:
    is_tuple = isinstance(kind, types.BaseTuple)
    return [*map(_form, kind)] if is_tuple else isinstance(kind, types.Array)


@intrinsic  # type: ignore[untyped-decorator]
def _copy(typing_context: Any, target: Any, source: Any) -> Any:
    if _form(target) != _form(source):
        raise TypingError(f"{_SAME_FORM}, but {source} was to replace {target}")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _copy_arrays(context, builder, (target, args[0]), (source, args[1]))
        return context.get_dummy_value()

    return types.none(target, source), generate


@overload(states.copy_into, **_INLINE)  # type: ignore[untyped-decorator]
def _copy_into(target: Any, source: Any) -> Any:
    return lambda target, source: _copy(target, source)


@overload(states.member_at, **_INLINE)  # type: ignore[untyped-decorator]
def _member_at(items: Any, share: Any) -> Any:
    if isinstance(items, types.Integer):
        return lambda items, share: int(share * items)
    return lambda items, share: items[int(share * len(items))]
