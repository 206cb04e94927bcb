"""Short vectors for kernels, on LLVM's vector types, which it maps to whatever the CPU has.

A mask is an unsigned integer with a bit for each lane. An argument called `like` gives the number
of lanes: it is a mask, or other lanes. Arithmetic wraps around, and `<=` gives a mask.
"""

# mypy: disable-error-code="untyped-decorator"

import operator
from collections.abc import Callable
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


def _count(like: Any) -> int:
    return int(like.count if isinstance(like, Lanes) else like.bitwidth)


def _is_real(kind: Lanes) -> bool:
    return isinstance(kind.dtype, types.Float)


def _splat(builder: Any, value: Any, count: int) -> Any:
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, count)(None))


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    """The place of the lanes that start at the index `args[1]` of the array `args[0]`."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    start = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [start]), context.get_value_type(lanes).as_pointer())


@intrinsic
def spread(typing: Any, value: Any, like: Any) -> Any:
    """One value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _splat(builder, args[0], _count(like))

    return Lanes(value, _count(like))(value, like), generate


@intrinsic
def load(typing: Any, array: Any, start: Any, like: Any) -> Any:
    """The entries of a contiguous array from a flat index on. Nothing checks that they exist."""
    lanes = Lanes(array.dtype, _count(like))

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
        bits = builder.trunc(args[0], ir.IntType(chosen.count))  # numba widens `a & b`
        flags = builder.bitcast(bits, ir.VectorType(cgutils.bool_t, chosen.count))
        return builder.select(flags, args[1], args[2])

    return chosen(mask, chosen, other), generate


@intrinsic
def widen(typing: Any, lanes: Any, example: Any) -> Any:
    """Signed lanes in the type of an example, which is at least as wide."""
    result = Lanes(example, lanes.count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.sitofp if _is_real(result) else builder.sext
        return args[0] if result == lanes else convert(args[0], context.get_value_type(result))

    return result(lanes, example), generate


@intrinsic
def halves(typing: Any, lanes: Any) -> Any:
    """Lanes of 64 bits as twice as many of 32."""
    result = Lanes(types.uint32, 2 * lanes.count)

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
def count_bits(typing: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.ctpop(args[0]), ir.IntType(64))

    return types.int64(mask), generate


def _define(symbol: Callable[..., Any], whole: str, real: str = "") -> None:
    """An operator between lanes and their like, or a number. LLVM names its two instructions."""

    @type_callable(symbol)
    def typing(context: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            if not isinstance(left, Lanes) or (isinstance(right, Lanes) and right != left):
                return None
            return types.Integer(f"uint{left.count}") if symbol is operator.le else left

        return result

    @lower_builtin(symbol, Lanes, types.Any)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (kind, other), (left, right) = signature.args, args
        if not isinstance(other, Lanes):
            right = _splat(builder, context.cast(builder, right, other, kind.dtype), kind.count)
        if symbol is not operator.le:
            return getattr(builder, real if _is_real(kind) else whole)(left, right)
        name = real if _is_real(kind) else whole + ("signed" if kind.dtype.signed else "unsigned")
        return builder.bitcast(getattr(builder, name)("<=", left, right), ir.IntType(kind.count))


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.xor, "xor")
_define(operator.or_, "or_")
_define(operator.and_, "and_")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
_define(operator.le, "icmp_", "fcmp_ordered")
