"""The function to minimise, in one form for formulas, numba functions and plain Python."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from annealer import InputError, compiled, kernel
from annealer_problems.potential.box import Box
from annealer_problems.potential.linking import (
    Receiver,
    Vector,
    address_of,
    call_address,
    call_python,
)

_EXAMPLE = np.zeros(1)


@kernel(inline=True, allocates=False)
def quartic(point: Vector) -> float:
    """V(x) = x^4/4 + 7x^3/15 - 4x^2/5 - 4x/5 + 2."""
    x = point[0]
    return float((((x / 4 + 7 / 15) * x - 4 / 5) * x - 4 / 5) * x + 2)


@dataclass
class Objective:
    """The fields are what kernels read. They hold addresses, so a pickle makes them anew."""

    built_in: bool  # V(x) is so cheap that it is compiled into the loop, which spares a call
    address: int  # of machine code, which is given `extras` too
    extras: tuple[Any, ...]
    handle: int  # of a Python function, where there is no address
    fallback: int  # the handle of `_not_a_number`

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...], box: Box) -> None:
        self.source = function, args, box
        self.built_in, self.address, native = function is quartic, 0, function
        if hasattr(function, "__kernel__") and not self.built_in:
            native = compiled(function)
        if hasattr(native, "py_func") and all(map(_is_numeric, args)):
            self.address = address_of(native, (_EXAMPLE, *args)) or 0
        self.extras = args if self.address else ()
        self.receivers = Receiver(_as_float(native, args)), Receiver(partial(_not_a_number, box))
        self.handle, self.fallback = (receiver.handle for receiver in self.receivers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Objective, self.source

    @kernel
    def unchecked(self, scratch: Vector) -> float:
        if self.built_in:
            return quartic(scratch)
        if self.address:
            return call_address(self.address, (scratch, *self.extras))
        return call_python(self.handle, scratch, ())

    @kernel
    def value(self, x: Vector, scratch: Vector) -> float:
        """A number or +inf. The function gets `scratch`, since it may write to its argument."""
        for index in range(len(x)):
            scratch[index] = x[index]
        return self.checked(x, scratch)

    @kernel
    def checked(self, x: Vector, scratch: Vector) -> float:
        """The same, where `scratch` already holds x."""
        value = self.unchecked(scratch)
        return value if value > -math.inf else call_python(self.fallback, x, (value,))

    def over(self, points: Vector) -> Vector:
        """The values at each row, NaN included."""
        return np.array([self.unchecked(point.copy()) for point in points])


def _is_numeric(value: Any) -> bool:
    """Whether the driver hands this to kernels as it is."""
    if type(value) is np.ndarray:
        return value.dtype.kind in "biufc"
    return isinstance(value, int | float | np.number)


def _as_float(function: Callable[..., Any], args: tuple[Any, ...]) -> Callable[[Vector], float]:
    def call(x: Vector) -> float:
        value = function(x, *args)
        if isinstance(value, float):
            return value
        if np.size(value) == 1 and (array := np.asarray(value)).dtype.kind in "biuf":
            return float(array.item())
        raise InputError(f"The function must return one real number, not {value!r:.80}.")

    return call


def _not_a_number(box: Box, x: Vector, value: float) -> float:
    """An error, except that a function such as x log x may be undefined on a bound itself."""
    if math.isnan(value) and (((x == box.low) | (x == box.high)) & (box.width > 0)).any():
        return math.inf
    shown = ", ".join(map(repr, x[:12].tolist())) + (", ..." if len(x) > 12 else "")
    raise InputError(
        f"The function is {'NaN' if math.isnan(value) else '-inf'} at x = [{shown}]. "
        "Keep x away from there with `bounds`, or give +inf where x is not allowed."
    )
