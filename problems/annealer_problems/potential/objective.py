"""The function to minimise, in one form for formulas, numba functions and plain Python."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn, Self

import numpy as np

from annealer import InputError, compiled, kernel
from annealer_problems.potential.linking import (
    Receiver,
    Vector,
    address_of,
    call_address,
    call_python,
)

_EXAMPLE = np.zeros(1)


@dataclass
class Objective:
    """The fields are what kernels read. They hold addresses, so a pickle makes them anew."""

    address: int
    extras: tuple[Any, ...]
    complaint: int

    @classmethod
    def of(cls, function: Callable[..., Any], args: tuple[Any, ...]) -> Self:
        native = compiled(function) if hasattr(function, "__kernel__") else function
        address = None
        if hasattr(native, "py_func") and all(map(_is_numeric, args)):
            address = address_of(native, (_EXAMPLE, *args))
        if address is not None:
            objective = cls(address, args, _COMPLAINT.handle)
            objective._keep(function, args, None)
        else:
            receiver = Receiver(_as_float(native, args))
            objective = cls(_relay_address(), (receiver.handle,), _COMPLAINT.handle)
            objective._keep(function, args, receiver)
        return objective

    def _keep(
        self, function: Callable[..., Any], args: tuple[Any, ...], receiver: Receiver | None
    ) -> None:
        self.source, self.receiver = (function, args), receiver

    def __reduce__(self) -> tuple[Any, ...]:
        return Objective.of, self.source

    @kernel
    def unchecked(self, scratch: Vector) -> float:
        return call_address(self.address, (scratch, *self.extras))

    @kernel
    def value(self, x: Vector, scratch: Vector) -> float:
        """A number or +inf. The function gets `scratch`, since it may write to its argument."""
        for index in range(len(x)):
            scratch[index] = x[index]
        value = self.unchecked(scratch)
        if not value > -math.inf:
            call_python(self.complaint, x, (value,))
        return value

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


@kernel
def _relay(x: Vector, handle: int) -> float:
    return call_python(handle, x, ())


@cache
def _relay_address() -> int:
    address = address_of(compiled(_relay), (_EXAMPLE, 0))
    assert address is not None
    return address


def _complain(x: Vector, value: float) -> NoReturn:
    shown = ", ".join(map(repr, x[:12].tolist())) + (", ..." if len(x) > 12 else "")
    raise InputError(
        f"The function is {'NaN' if math.isnan(value) else '-inf'} at x = [{shown}]. "
        "Keep x away from there with `bounds`, or give +inf where x is not allowed."
    )


_COMPLAINT = Receiver(_complain)
