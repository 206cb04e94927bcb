"""What the parts of the search share."""

import math
from typing import Any, NamedTuple

import numpy as np

from annealer import kernel
from annealer_problems.potential.linking import Vector

Notes = Any  # a numpy record of named numbers, which compiled code changes in place


def notes_type(*others: tuple[Any, ...], floats: str, integers: str) -> np.dtype[Any]:
    fields = [(name, "f8") for name in floats.split()] + [(name, "i8") for name in integers.split()]
    return np.dtype([*fields, *others])


class Draws(NamedTuple):
    """Enough uniform random numbers for one step. The move replaces the `drawn` ones."""

    supply: Vector
    notes: Notes


@kernel(inline=True, allocates=False)
def uniform(draws: Draws) -> float:
    draws.notes.drawn += 1
    return draws.supply[draws.notes.drawn - 1]  # type: ignore[no-any-return]


@kernel(allocates=False)
def fill_normal(draws: Draws, values: Vector) -> None:
    for index in range(0, len(values), 2):
        radius = math.sqrt(-2.0 * math.log(1.0 - uniform(draws)))
        angle = 2.0 * math.pi * uniform(draws)
        values[index] = radius * math.cos(angle)
        if index + 1 < len(values):
            values[index + 1] = radius * math.sin(angle)


@kernel(allocates=False)
def assign(target: Vector, source: Vector) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@kernel(allocates=False)
def clear(target: Vector) -> None:
    for index in range(len(target)):
        target[index] = 0.0


@kernel(allocates=False)
def add(target: Vector, factor: float, source: Vector) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]


@kernel(allocates=False)
def multiply(target: Vector, factor: float) -> None:
    for index in range(len(target)):
        target[index] *= factor


@kernel(allocates=False, fastmath=True)
def dot(first: Vector, second: Vector) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total
