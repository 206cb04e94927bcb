"""From the syntax tree of a formula to Python source that numba compiles without allocating."""

import ast
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from annealer.config.formula.indices import (
    MAX_DEPTH,
    MAX_TERMS,
    TOO_DEEP,
    Indices,
    Whole,
    quoted,
    range_values,
    stride_of,
)
from annealer.config.formula.vocabulary import CONSTANTS, FUNCTIONS, REDUCTIONS, SCOPE, UNARY
from annealer.errors import InputError, suggestion

MAX_CHAIN = 1000  # terms of a + b - c ..., which count as one level
MAX_LOOPS = 8  # one inside another

_SUMS = {ast.Add: "+", ast.Sub: "-"}
_PRODUCTS = {ast.Mult: "*", ast.Div: "/", ast.Mod: "%"}
_COMPARISONS = {
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip


class Real(NamedTuple):
    """Code for a number or, with a length, for element `_k` of a vector."""

    code: str
    length: Whole | None = None


class Translator:
    def __init__(self, variables: Sequence[str], length: int | None) -> None:
        self.scope = dict(SCOPE)
        self.variables, self.indices = list(variables), Indices(list(variables), length)
        self.elements: dict[str, Real] = {}  # the variables of `for v in x`
        self.lines: list[str] = []
        self.depth = self.loops = self.terms = 0

    def function(self, tree: ast.expr) -> str:
        arguments = [f"_a{place}" for place in range(len(self.variables))]
        if self.indices.length is None:
            for argument in arguments:
                self.emit(f"{argument} = _float({argument})")
        self.emit(f"return {self.number(tree).code}")
        return "\n".join([f"def formula({', '.join(arguments)}):", *self.lines])

    def emit(self, line: str) -> None:
        self.lines.append("    " * (self.loops + 1) + line)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        yield
        self.depth -= 1

    # Real numbers, and vectors of them

    def number(self, node: ast.expr) -> Real:
        if (real := self.real(node)).length is not None:
            raise InputError(
                f"has the vector {quoted(node)} where one number is needed. "
                "Pick an element, as in x[0], or add them up with sum(...)."
            )
        return real

    def real(self, node: ast.expr) -> Real:
        with self.deeper():
            match node:
                case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                    return self.constant(value if value < 1.79e308 else math.inf)
                case _ if self.indices.is_length(node):
                    return self.constant(self.indices.length or 0)
                case ast.Name(name):
                    return self.named(name)
                case ast.Subscript(ast.Name(name), index) if self.is_vector(name):
                    return self.part(f"_a{self.variables.index(name)}", index, node)
                case ast.Subscript(ast.Name(name)):
                    self.named(name)  # an unknown name has a better message
                case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                    return self.fill("(-{})" if isinstance(sign, ast.USub) else "{}", [operand])
                case ast.UnaryOp(ast.Not(), operand):
                    return self.fill("_float({} == 0)", [operand])
                case ast.BinOp():
                    return self.arithmetic(node)
                case ast.BoolOp(op, operands):
                    word = " and " if isinstance(op, ast.And) else " or "
                    return self.fill(f"_float({word.join(['{} != 0'] * len(operands))})", operands)
                case ast.Compare(left, ops, rest) if all(type(op) in _COMPARISONS for op in ops):
                    chain = "".join(f" {_COMPARISONS[type(op)]} {{}}" for op in ops)
                    return self.fill(f"_float({{}}{chain})", [left, *rest])
                case ast.IfExp(test, body, otherwise):
                    return self.fill("({} if {} != 0 else {})", [body, test, otherwise])
                case ast.Call(ast.Name(name), arguments, []):
                    return self.call(name, arguments)
                case ast.Call(ast.Attribute(attr=name)) if name in FUNCTIONS:
                    raise InputError(f"has {quoted(node.func)}. Write just '{name}'.")
        raise InputError(f"has {quoted(node)}, which is not arithmetic that a formula allows.")

    def constant(self, value: float) -> Real:
        # Not a literal: among Python's own floats, 1 / 0 raises and (-1) ** 0.5 is complex.
        name = f"_c{len(self.scope)}"
        self.scope[name] = np.float64(value)
        return Real(name)

    def is_vector(self, name: str) -> bool:
        return self.indices.length is not None and name in self.variables

    def known_names(self) -> list[str]:
        length = ["n"] if self.indices.length else []
        return [*self.variables, *length, *self.indices.counters, *self.elements, *CONSTANTS]

    def named(self, name: str) -> Real:
        if name in self.indices.counters:
            return Real(f"_float({self.indices.counters[name].code})")
        if name in self.elements:
            return self.elements[name]
        if name in self.variables:
            argument, length = f"_a{self.variables.index(name)}", self.indices.length
            if length is None or length == 1:  # in one dimension, x is also a number
                return Real(f"{argument}[0]" if length else argument)
            return Real(f"{argument}[_k]", self.indices.constant(length))
        if name in CONSTANTS:
            return self.constant(CONSTANTS[name])
        if name in FUNCTIONS:
            raise InputError(f"has the function '{name}' without brackets: write {name}(...).")
        known = self.known_names()
        same_letters = [other for other in known if other.lower() == name.lower()]
        hint = f"Did you mean '{same_letters[0]}'?" if same_letters else suggestion(name, known)
        if self.indices.length and not same_letters:
            hint += f" The variables are {self.variables[0]}[0], {self.variables[0]}[1], ..."
        raise InputError(f"has the unknown name '{name:.60}'. {hint}")

    def fill(self, template: str, operands: Sequence[ast.expr]) -> Real:
        """Code that works element by element, on numbers and on vectors of one length."""
        if len(operands) > MAX_CHAIN:
            raise InputError(f"has more than {MAX_CHAIN} terms in a row.")
        parts = [self.real(operand) for operand in operands]
        lengths = [part.length for part in parts if part.length is not None]
        for other in lengths[1:]:
            if len(differ := np.flatnonzero(other.values != lengths[0].values)):
                sizes = f"{lengths[0].values[differ[0]]} and {other.values[differ[0]]}"
                raise InputError(f"combines vectors of the lengths {sizes}.")
        return Real(template.format(*(part.code for part in parts)), next(iter(lengths), None))

    def arithmetic(self, node: ast.BinOp) -> Real:
        match node.op, node.right:
            case ast.Pow(), ast.Constant(int() as power) if 2 <= power <= 64:
                return self.fill(f"_whole_power({{}}, {power})", [node.left])
            case ast.Pow(), _:
                return self.fill("({} ** {})", [node.left, node.right])
            case ast.FloorDiv(), _:
                return self.fill("_floor({} / {})", [node.left, node.right])
            case ast.BitXor(), _:
                raise InputError("has '^'. Write a power with '**', as in x**2.")
        symbols = _SUMS if type(node.op) in _SUMS else _PRODUCTS
        first: ast.expr = node
        template, operands = "", []
        while isinstance(first, ast.BinOp) and type(first.op) in symbols:
            template = f" {symbols[type(first.op)]} {{}}{template}"
            operands.append(first.right)
            first = first.left
        if not operands:
            raise InputError(f"has {quoted(node)}, whose operator a formula does not allow.")
        return self.fill(f"({{}}{template})", [first, *reversed(operands)])

    def call(self, name: str, arguments: list[ast.expr]) -> Real:
        if name not in FUNCTIONS:
            if name in self.known_names():
                raise InputError(f"calls '{name}', which is no function. Is a '*' missing?")
            raise InputError(
                f"has the unknown function '{name:.60}'. {suggestion(name, FUNCTIONS)}"
            )
        if name in ("min", "max") and len(arguments) > 1:
            return self.fill(_tournament(REDUCTIONS[name][1], len(arguments)), arguments)
        if len(arguments) != 1:
            raise InputError(f"gives '{name}' {len(arguments)} arguments, but it takes one.")
        if name in UNARY:
            return self.fill(f"_{name}({{}})", arguments)
        if name == "len":
            raise InputError(f"takes `len` of {quoted(arguments[0])}, which is no vector variable.")
        return self.reduction(name, arguments[0])

    # Indices and loops

    def part(self, vector: str, index: ast.expr, node: ast.expr) -> Real:
        indices = self.indices
        if not isinstance(index, ast.Slice):
            return Real(f"{vector}[{indices.position(indices.whole(index), node).code}]")
        start, stop = (
            indices.position(indices.whole(end or ast.Constant(default)), node, end=True)
            for end, default in ((index.lower, 0), (index.upper, indices.length))
        )
        stride = stride_of(index.step)
        return Real(f"{vector}[{start.code} + {stride} * _k]", indices.count(start, stop, stride))

    def reduction(self, name: str, terms: ast.expr) -> Real:
        """Emit the loops of a sum or the like, ahead of the line that will use its total."""
        empty, update = REDUCTIONS[name]
        total = f"_t{len(self.lines)}"
        self.emit(f"{total} = {self.constant(empty).code}")
        outside = self.indices, self.elements, self.loops
        if isinstance(terms, ast.GeneratorExp | ast.ListComp):
            for clause in terms.generators:
                self.begin_clause(clause)
            term = self.number(terms.elt).code
        else:
            term = self.begin_elements(terms, f"'{name}'")
        self.emit(f"{total} = {update.format(total, term)}")
        self.indices, self.elements, self.loops = outside
        return Real(total)

    def begin_clause(self, clause: ast.comprehension) -> None:
        if clause.ifs or clause.is_async or not isinstance(clause.target, ast.Name):
            raise InputError("has a loop other than `for i in range(...)` or `for v in x`.")
        name, code = clause.target.id, f"_v{len(self.lines)}"
        if name in (*self.known_names(), *FUNCTIONS):
            raise InputError(f"loops over '{name}', but that name is taken.")
        match clause.iter:
            case ast.Call(ast.Name("range"), [_, *more] as ends, []) if len(more) <= 2:
                start = self.indices.whole(ends[0] if more else ast.Constant(0))
                stop = self.indices.whole(more[0] if more else ends[0])
                stride = stride_of(more[1] if len(more) == 2 else None)
                count = self.indices.count(start, stop, stride)
                self.begin_loop(f"for {code} in range({start.code}, {stop.code}, {stride}):", count)
                self.indices.counters[name] = Whole(code, range_values(start, count, stride))
            case ast.Call(ast.Name("range")):
                raise InputError(f"has {quoted(clause.iter)}, but 'range' takes 1 to 3 arguments.")
            case vector:
                self.emit(f"{code} = {self.begin_elements(vector, 'a loop')}")
                self.elements = self.elements | {name: Real(code)}

    def begin_elements(self, node: ast.expr, user: str) -> str:
        """Begin a loop over a vector, and give the code of its element."""
        code, length = self.real(node)
        if length is None and self.indices.length != 1:
            raise InputError(f"gives {user} the one number {quoted(node)}, but it needs several.")
        length = length or self.indices.constant(1)
        self.begin_loop(f"for _k in range({length.code}):", length)
        return code

    def begin_loop(self, header: str, count: Whole) -> None:
        self.terms += int(count.values.sum())
        if self.terms > MAX_TERMS:
            raise InputError(f"has more than {MAX_TERMS:,} terms in its sums and products.")
        if self.loops == MAX_LOOPS:
            raise InputError(f"has more than {MAX_LOOPS} loops inside one another.")
        self.emit(header)
        self.indices = self.indices.within(count)
        self.loops += 1


def _tournament(pair: str, count: int) -> str:
    """A template for the best of several, nested as little as it can be."""
    if count == 1:
        return "{}"
    return pair.format(_tournament(pair, count // 2), _tournament(pair, count - count // 2))
