"""The names that a formula may use. Each has the same meaning compiled and interpreted."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from annealer.compile.kernel import kernel


@kernel(inline=True)
def least(a: float, b: float) -> float:
    """Unlike Python's `min`, it never loses a NaN."""
    return a if a < b or a != a else b


@kernel(inline=True)
def greatest(a: float, b: float) -> float:
    return a if a > b or a != a else b


@kernel(inline=True)
def whole_power(base: float, exponent: int) -> float:
    """By repeated squaring, which unrolls into a few products where `pow` is a slow call."""
    result: Any = np.float64(1.0)
    while exponent > 1:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result * base  # type: ignore[no-any-return]


CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}

# numpy's functions, because those of `math` raise in Python where they give NaN compiled.
_AS_IN_NUMPY = (
    "abs", "sign", "floor", "ceil", "sqrt", "exp", "log", "log2", "log10",
    "sin", "cos", "tan", "sinh", "cosh", "tanh",
)  # fmt: skip
UNARY: dict[str, Callable[..., Any]] = {name: getattr(np, name) for name in _AS_IN_NUMPY}
UNARY |= {"ln": np.log, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}

# For each, the value over no terms, and the code that takes in one more.
REDUCTIONS = {
    "sum": (0.0, "{} + {}"),
    "prod": (1.0, "{} * {}"),
    "min": (math.inf, "_least({}, {})"),
    "max": (-math.inf, "_greatest({}, {})"),
}

FUNCTIONS = (*UNARY, *REDUCTIONS, "len")

SCOPE: dict[str, Any] = {f"_{name}": function for name, function in UNARY.items()} | {
    "_float": np.float64,
    "_least": least,
    "_greatest": greatest,
    "_whole_power": whole_power,
}
