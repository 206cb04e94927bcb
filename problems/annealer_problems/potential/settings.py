"""The keys of the `potential` problem, and the choice of the move that they make."""

import math
import re
from collections.abc import Callable, Sized
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, model_validator
from pydantic.json_schema import SkipJsonSchema

from annealer import InputError, Problem, Purpose, formula

QUARTIC_WINDOW = (-3.0, 2.0)  # both wells, for the grid and for pictures
MAX_DIMENSIONS = 100_000
FAR = 1e100  # stands for no bound, and keeps the squares of differences finite


def _listed(value: Any) -> Any:
    return np.atleast_1d(value).tolist() if isinstance(value, np.ndarray | int | float) else value


def _pairs(bounds: Any) -> Any:
    bounds = _listed(bounds)
    if isinstance(bounds, list | tuple) and not all(map(_is_pair, bounds)):
        raise InputError("must be a list of pairs, as in [[-5, 5], [0, 1]].")
    return bounds


def _is_pair(ends: Any) -> bool:
    return isinstance(ends, Sized) and len(ends) == 2


class Potential(Problem):
    """A function of real variables: a formula, a Python function, or else the quartic V(x)."""

    expression: Annotated[
        str | None, BeforeValidator(lambda text: str(text) if type(text) in (int, float) else text)
    ] = Field(None, description="A formula in x, or in x[0], x[1], ...")
    function: SkipJsonSchema[Callable[..., Any] | None] = Field(
        None, description="From Python: f(x, *args) of an array, plain or numba."
    )
    args: SkipJsonSchema[tuple[Any, ...]] = Field((), description="More arguments of `function`.")
    bounds: Annotated[list[tuple[float | None, float | None]] | None, BeforeValidator(_pairs)] = (
        Field(None, min_length=1, description="[low, high] for each variable, or one for all.")
    )
    start: Annotated[list[FiniteFloat] | None, BeforeValidator(_listed)] = Field(
        None, min_length=1, description="The first point. Default: drawn; for V(x), 0."
    )
    dimensions: int | None = Field(
        None, ge=1, le=MAX_DIMENSIONS, description="Default: as `bounds` or `start` have."
    )
    step: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="Selects the plain move, uniform within +-step, with no polish.",
    )
    grid: int | None = Field(None, ge=2, description="For `converge`: points along each variable.")

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.expression is not None and self.function is not None:
            raise InputError("cannot be given together with `expression`.", key="function")
        if self.args and self.function is None:
            raise InputError("needs a `function`.", key="args")
        limits = self.limits()
        for index, (low, high) in enumerate(limits):
            if not (low <= high and low < math.inf and high > -math.inf):
                raise InputError(
                    f"has [{low}, {high}], which holds no point.", key=("bounds", index)
                )
            if any(FAR <= abs(end) < math.inf for end in (low, high)):
                raise InputError(f"must be within +-{FAR:g}, or else null.", key=("bounds", index))
        for index, (value, (low, high)) in enumerate(zip(self.start or (), limits, strict=False)):
            if not max(low, -FAR) <= value <= min(high, FAR):
                raise InputError(f"is {value}, outside [{low}, {high}].", key=("start", index))
        return self

    @property
    def is_quartic(self) -> bool:
        return self.expression is None and self.function is None

    def size(self) -> int:
        """The number of variables."""
        given = {
            "dimensions": self.dimensions,
            "start": len(self.start or ()),
            "bounds": len(self.bounds) if self.bounds and len(self.bounds) > 1 else None,
        }
        sizes = [(key, size) for key, size in given.items() if size]
        if not sizes:
            return 1 if self.bounds else self._size_by_indices()
        (first, size), *others = sizes
        for key, other in others:
            if other != size:
                raise InputError(f"is for {other} variables, but `{first}` for {size}.", key=key)
        if size > MAX_DIMENSIONS:
            raise InputError(f"has more than {MAX_DIMENSIONS:,} entries.", key=first)
        if self.is_quartic and size > 1:
            raise InputError(
                "is for several variables, but V(x) has one. Give an `expression`.", key=first
            )
        return size

    def _size_by_indices(self) -> int:
        if self.function is not None or re.search(r"\b(sum|prod|len|n)\b", self.expression or ""):
            raise InputError("is needed, or else `bounds` or `start`.", key="dimensions")
        indices = re.findall(r"\[\s*([0-9]{1,5})\s*\]", self.expression or "")
        return 1 + max(map(int, indices), default=0)

    def limits(self) -> list[tuple[float, float]]:
        """The bounds of each variable, infinite where there are none."""
        pairs = [
            (-math.inf if low is None else low, math.inf if high is None else high)
            for low, high in self.bounds or [(None, None)]
        ]
        return pairs * (self.size() // len(pairs))

    def parts(self) -> dict[str, Any]:
        """The fields that the problems of all the moves have."""
        from annealer_problems.potential.box import Box
        from annealer_problems.potential.objective import Objective, quartic

        limits = self.limits()
        function: Callable[..., Any] = self.function or quartic
        try:
            if self.expression is not None:
                function = formula(self.expression, ["x"], length=len(limits))
        except InputError as error:
            raise InputError(error.message, key="expression") from None
        start = self.start or ([0.0] if self.is_quartic and not self.bounds else None)
        box = Box.of(limits, start)
        return {
            "function": Objective(function, self.args, box),
            "recomputes": self.function is None,  # a caller's own may be costly, or noisy
            "box": box,
            "start": np.array(start or []),
            "window": np.array(QUARTIC_WINDOW if self.is_quartic and not self.bounds else []),
        }

    def build(self, purpose: Purpose) -> Problem:
        from annealer_problems.potential import grid, hopping, landscape, steps

        parts = self.parts()
        if purpose == "converge":
            return grid.Grid.of(landscape.Landscape(**parts), self.grid, self.step)
        parts["sampling"] = purpose == "sample"
        if self.step is not None:
            move = steps.LineStep if self.size() == 1 else steps.UniformStep
            return move(step=self.step, **parts)
        return steps.Jump(**parts) if purpose == "sample" else hopping.Hopping(**parts)
