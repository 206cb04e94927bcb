"""Short vectors for kernels, on LLVM's vector types, which it maps to whatever the CPU has.

Arithmetic wraps around, and a comparison gives a mask: lanes of booleans. The number of lanes is
part of the type, so an argument called `like` gives it: other lanes, or a tuple of that length.
"""

# mypy: disable-error-code="untyped-decorator"

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _is_real(kind: Lanes) -> bool:
    return isinstance(kind.dtype, types.Float)


def _splat(builder: Any, value: Any, count: int) -> Any:
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, count)(None))


def _shuffle(builder: Any, first: Any, second: Any, lanes: range) -> Any:
    picks = ir.VectorType(cgutils.int32_t, len(lanes))(list(lanes))
    return builder.shuffle_vector(first, second, picks)


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    """The place of the lanes that start at the index `args[1]` of the array `args[0]`."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    start = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [start]), context.get_value_type(lanes).as_pointer())


@intrinsic
def spread(typing: Any, value: Any, like: Any) -> Any:
    """One value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _splat(builder, args[0], like.count)

    return Lanes(value, like.count)(value, like), generate


@intrinsic
def load(typing: Any, array: Any, start: Any, like: Any) -> Any:
    """The entries of a contiguous array from a flat index on. Nothing checks that they exist."""
    lanes = Lanes(array.dtype, like.count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, lanes), align=1)

    return lanes(array, start, like), generate


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, lanes), align=1)

    return types.void(array, start, lanes), generate


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(*args)

    return chosen(mask, chosen, other), generate


@intrinsic
def only(typing: Any, mask: Any, lanes: Any) -> Any:
    """The lanes where the mask holds, and 0 elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], args[1], args[1].type(None))

    return lanes(mask, lanes), generate


@intrinsic
def widen(typing: Any, lanes: Any, example: Any) -> Any:
    """Signed lanes in the type of an example, which is at least as wide."""
    result = Lanes(example, lanes.count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.sitofp if _is_real(result) else builder.sext
        return args[0] if result == lanes else convert(args[0], context.get_value_type(result))

    return result(lanes, example), generate


@intrinsic
def join(typing: Any, low: Any, high: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], args[1], range(2 * low.count))

    return Lanes(low.dtype, 2 * low.count)(low, high), generate


@intrinsic
def fold(typing: Any, lanes: Any) -> Any:
    """The first half of the lanes plus the second."""
    half = lanes.count // 2

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = range(half), range(half, 2 * half)
        return builder.add(*(_shuffle(builder, args[0], args[0], part) for part in halves))

    return Lanes(lanes.dtype, half)(lanes), generate


@intrinsic
def as_bytes(typing: Any, lanes: Any) -> Any:
    result = Lanes(types.uint8, lanes.count * lanes.dtype.bitwidth // 8)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(result))

    return result(lanes), generate


@intrinsic
def look_up(typing: Any, table: Any, indices: Any) -> Any:
    """For each index, that lane of the table."""
    result = Lanes(table.dtype, indices.count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        found = context.get_value_type(result)(ir.Undefined)
        for lane in map(cgutils.int32_t, range(indices.count)):  # LLVM makes this one permutation
            entry = builder.extract_element(args[0], builder.extract_element(args[1], lane))
            found = builder.insert_element(found, entry, lane)
        return found

    return result(table, indices), generate


@intrinsic
def count_true(typing: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], ir.IntType(mask.count))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.int64(mask), generate


def _define(symbol: Callable[..., Any], emit: Callable[..., Any], compares: bool = False) -> None:
    """An operator between lanes and their like, or a number."""

    @type_callable(symbol)
    def typing(context: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            if not isinstance(left, Lanes) or (isinstance(right, Lanes) and right != left):
                return None
            return Lanes(types.boolean, left.count) if compares else left

        return result

    @lower_builtin(symbol, Lanes, types.Any)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (kind, other), (left, right) = signature.args, args
        if not isinstance(other, Lanes):
            right = _splat(builder, context.cast(builder, right, other, kind.dtype), kind.count)
        return emit(builder, kind, left, right)


def _arithmetic(whole: str, real: str, builder: Any, kind: Lanes, left: Any, right: Any) -> Any:
    return getattr(builder, real if _is_real(kind) else whole)(left, right)


def _comparison(sign: str, builder: Any, kind: Lanes, left: Any, right: Any) -> Any:
    if _is_real(kind):
        return builder.fcmp_ordered(sign, left, right)
    return (builder.icmp_signed if kind.dtype.signed else builder.icmp_unsigned)(sign, left, right)


for _name in ("add", "sub", "mul", "xor", "or_", "and_"):
    _define(getattr(operator, _name), partial(_arithmetic, _name, f"f{_name}"))
for _symbol, _name in ((operator.lshift, "shl"), (operator.rshift, "lshr")):
    _define(_symbol, partial(_arithmetic, _name, ""))
for _name, _sign in (("eq", "=="), ("le", "<="), ("gt", ">")):
    _define(getattr(operator, _name), partial(_comparison, _sign), compares=True)
