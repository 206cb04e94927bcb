"""Whole numbers in a formula. Every value that each can take is known before any run."""

import ast
import operator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer.errors import InputError

MAX_DEPTH = 50
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep."
MAX_TERMS = 5_000_000  # in all the sums and products of one formula
_LARGEST = 2**31  # so that the product of two still fits 64 bits

_OPERATORS = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
}


class Whole(NamedTuple):
    code: str
    values: NDArray[np.int64]  # one for each pass through the loops around it


def quoted(node: ast.AST) -> str:
    """A part of a formula, for a message."""
    try:
        return repr(ast.unparse(node)[:60])
    except (RecursionError, ValueError):  # too deep, or a number too long to print
        return "a part"


class Indices:
    """The loop variables at one place in a formula, and the length of its vectors."""

    def __init__(self, vectors: list[str], length: int | None) -> None:
        self.vectors, self.length = vectors, length
        self.passes = 1
        self.counters: dict[str, Whole] = {}

    def constant(self, value: int) -> Whole:
        return Whole(str(value), np.broadcast_to(value, self.passes))

    def is_length(self, node: ast.expr) -> bool:
        match node:
            case ast.Name("n") | ast.Call(ast.Name("len"), [ast.Name()], []) if self.length:
                return isinstance(node, ast.Name) or ast.unparse(node.args[0]) in self.vectors
        return False

    def whole(self, node: ast.expr, depth: int = 0) -> Whole:
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        match node:
            case ast.Constant(int() as value) if not isinstance(value, bool):
                self.require_small(value, node)
                return self.constant(value)
            case ast.Name(name) if name in self.counters:
                return self.counters[name]
            case _ if self.is_length(node):
                return self.constant(self.length or 0)
            case ast.UnaryOp(ast.USub(), inner):
                return self.combine(self.constant(0), ast.Sub(), self.whole(inner, depth + 1), node)
            case ast.BinOp(left, op, right):
                first, second = self.whole(left, depth + 1), self.whole(right, depth + 1)
                return self.combine(first, op, second, node)
        raise InputError(
            f"has {quoted(node)} where a whole number is needed, "
            "made of integers, n and the variables of `for i in range(...)`."
        )

    def combine(self, left: Whole, op: ast.operator, right: Whole, node: ast.expr) -> Whole:
        if type(op) not in _OPERATORS:
            raise InputError(f"has {quoted(node)} for a whole number. Use only + - * // and %.")
        symbol, apply = _OPERATORS[type(op)]
        if symbol in ("//", "%") and not right.values.all():
            raise InputError(f"divides by 0 in {quoted(node)}.")
        values = apply(left.values, right.values)
        self.require_small(np.abs(values).max(initial=0), node)
        return Whole(f"({left.code} {symbol} {right.code})", values)

    def require_small(self, value: int, node: ast.expr) -> None:
        if value > _LARGEST:
            raise InputError(f"has {quoted(node)}, which is too large for an index or a count.")

    def position(self, index: Whole, node: ast.expr, *, end: bool = False) -> Whole:
        """An index, or with `end` one end of a slice. A negative one counts from the back."""
        assert self.length
        values, highest = index.values, self.length - (not end)
        if len(outside := values[(values < -self.length) | (values > highest)]):
            raise InputError(
                f"reads index {outside[0]} in {quoted(node)}, "
                f"but the indices go from 0 to {self.length - 1}."
            )
        if not (values < 0).any():
            return index
        code = f"({index.code} + {self.length} * ({index.code} < 0))"
        return Whole(code, values + self.length * (values < 0))

    def count(self, start: Whole, stop: Whole, stride: int) -> Whole:
        """The length of a range or a slice."""
        code = f"max(0, ({stop.code} - {start.code} + {stride - 1}) // {stride})"
        return Whole(code, np.maximum(0, (stop.values - start.values + stride - 1) // stride))

    def within(self, count: Whole) -> "Indices":
        """The same, inside one more loop."""
        inner = Indices(self.vectors, self.length)
        inner.passes = int(count.values.sum())
        inner.counters = {
            name: Whole(code, np.repeat(values, count.values))
            for name, (code, values) in self.counters.items()
        }
        return inner


def stride_of(node: ast.expr | None) -> int:
    match node:
        case None:
            return 1
        case ast.Constant(int() as stride) if 1 <= stride <= MAX_TERMS:
            return int(stride)
    raise InputError(f"has the stride {quoted(node)}, which must be a positive integer.")


def range_values(start: Whole, count: Whole, stride: int) -> NDArray[np.int64]:
    """The values of a loop's variable, through all the passes of the loops around it."""
    earlier = np.cumsum(count.values) - count.values
    firsts = np.repeat(start.values - stride * earlier, count.values)
    return firsts + stride * np.arange(len(firsts))
