"""Formulas in run files: a whitelist of arithmetic, turned into a kernel."""

import ast
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from annealer.compile.kernel import kernel
from annealer.errors import InputError, suggestion

MAX_LENGTH = 10_000

_CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}
_FUNCTIONS = {"abs": abs, "min": min, "max": max, "ln": np.log} | {
    name: getattr(np, name)
    for name in [
        "exp",
        "log",
        "log2",
        "log10",
        "sqrt",
        "sin",
        "cos",
        "tan",
        "tanh",
        "floor",
        "ceil",
    ]
}
_SYNTAX = (
    *(ast.Expression, ast.Load, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Mod, ast.Pow, ast.USub, ast.UAdd),
    *(ast.And, ast.Or, ast.Not, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
)


def formula(text: str, variables: Sequence[str]) -> Callable[..., float]:
    """A kernel that takes the variables in order. Bad text raises InputError."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"is longer than {MAX_LENGTH} characters.")
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise InputError(f"is not a formula: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value = float(node.value)
        elif isinstance(node, ast.Name):
            if node.id not in (known := [*variables, *_CONSTANTS, *_FUNCTIONS]):
                raise InputError(f"has the unknown name '{node.id}'. {suggestion(node.id, known)}")
        elif not isinstance(node, (*_SYNTAX, ast.Call)):
            raise InputError(f"is not arithmetic: {text}")
    floats = "".join(f"    {name} = _float({name})\n" for name in variables)
    source = f"def formula({', '.join(variables)}):\n{floats}    return _float({ast.unparse(tree)})"
    scope: dict[str, Any] = {"__name__": __name__, "_float": np.float64} | _CONSTANTS | _FUNCTIONS
    exec(source, scope)
    return kernel(scope["formula"])  # type: ignore[no-any-return]
