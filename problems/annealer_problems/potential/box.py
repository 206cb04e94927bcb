"""The bounds of the variables, and the lengths that steps are measured in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annealer import kernel
from annealer_problems.potential.linking import Vector
from annealer_problems.potential.settings import FAR


class Box(NamedTuple):
    low: Vector
    high: Vector
    corner: Vector  # random points are drawn from here to corner + width
    width: Vector  # high - low, or a guess where a bound is missing

    @classmethod
    def of(cls, limits: Sequence[tuple[float, float]], start: Sequence[float] | None) -> "Box":
        low, high = np.clip(limits, -FAR, FAR).T.copy()
        centre = np.clip(0.0 if start is None else start, low, high)
        reach = np.where((low > -FAR) & (high < FAR), np.inf, 5 * np.maximum(1.0, np.abs(centre)))
        corner, top = np.maximum(low, centre - reach), np.minimum(high, centre + reach)
        return cls(low, high, corner, top - corner)

    def draw(self, rng: np.random.Generator) -> Vector:
        return np.minimum(self.corner + self.width * rng.random(len(self.low)), self.high)

    def is_escaped_by(self, x: Vector, value: float) -> bool:
        """Whether a search has run off through a missing bound, to what stands for infinity."""
        is_open = np.abs(np.where(x < 0, self.low, self.high)) == FAR
        return bool((is_open & ((np.abs(x) > FAR / 2) | (value < -FAR))).any())


@kernel(inline=True, allocates=False)
def holds(box: Box, index: int, value: float) -> bool:
    return bool(box.low[index] <= value <= box.high[index])


@kernel(inline=True, allocates=False)
def unit_at(box: Box, index: int, x: Vector) -> float:
    """What a small change is small against. Generous bounds say nothing about that."""
    return float(min(box.width[index], max(abs(x[index]), 1.0)))


@kernel(inline=True, allocates=False)
def clipped(box: Box, index: int, value: float) -> float:
    """The nearest value within the bounds. NaN, from an overflow, becomes the corner."""
    if value != value:
        return float(box.corner[index])
    return float(min(max(value, box.low[index]), box.high[index]))


@kernel(allocates=False)
def moved_within(box: Box, index: int, value: float, step: float) -> float:
    """A step across a bound ends just short of it, unless it began close by.

    Functions are often singular exactly there: x log x at 0, or two atoms in one corner.
    """
    if holds(box, index, value + step):
        return value + step
    bound = clipped(box, index, value + step)
    close = abs(value - bound) < 1e-5 * box.width[index]
    return bound if close else bound + 1e-6 * (value - bound)


@kernel(allocates=False)
def mirrored(box: Box, index: int, value: float) -> float:
    """The value reflected at the bounds, which unlike clipping makes no flat ground outside."""
    if holds(box, index, value):
        return value
    low, high = box.low[index], box.high[index]
    excess = (low - value if value < low else value - high) % (2 * (high - low))
    inwards = min(excess, 2 * (high - low) - excess)
    return clipped(box, index, low + inwards if value < low else high - inwards)


@kernel(inline=True)
def jump(uniform: float) -> float:
    """A symmetric step in widths: half are shorter than 1/8, and a tenth shorter than 1/1000."""
    signed = 2.0 * uniform - 1.0
    return signed * signed * signed
