"""The function on a grid: a finite problem, on which `converge` can be exact."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from annealer import Array, InputError, Problem, Rng, kernel
from annealer_problems.potential.landscape import Landscape
from annealer_problems.potential.settings import FAR

Cell = NDArray[np.int64]  # an index along each axis

DEFAULT_POINTS = 51  # along one axis; for V(x) they are 0.1 apart and hit all three extrema
DEFAULT_CELLS = 1000
MAX_CELLS = 1_000_000


class Grid(Problem):
    """One coordinate moves by 1 to `reach` points either way, or stays where that is no point."""

    name = "potential"
    preflight = False
    reversible: ClassVar[bool] = True

    ticks: Array  # a row of coordinates for each axis
    values: Array  # flat, in C order
    reach: Array
    start: Array  # empty if none was given

    @classmethod
    def of(cls, landscape: Landscape, points: int | None, step: float | None) -> Self:
        low, high = landscape.box.low, landscape.box.high
        if len(landscape.window):
            low, high = landscape.window[:, None]
        if not ((low > -FAR) & (low < high) & (high < FAR)).all():
            raise InputError("must give each variable a finite range for the grid.", key="bounds")
        points = points or max(2, min(DEFAULT_POINTS, int(DEFAULT_CELLS ** (1 / len(low)))))
        if len(low) * math.log(points) > math.log(MAX_CELLS + 0.5):
            raise InputError(f"has {points}^{len(low)} points, over {MAX_CELLS:,}.", key="grid")
        ticks = np.linspace(low, high, points, axis=1)
        values = np.array([landscape.value_at(np.array(x)) for x in itertools.product(*ticks)])
        if values.min() == math.inf:
            raise InputError("has no point where the function is finite.", key="grid")
        spacings = (step or 0.0) * (points - 1) / (high - low)
        reach = np.clip(spacings + 1e-9, 1, points - 1).astype(np.int64)
        ticks = np.ascontiguousarray(ticks)
        return cls(ticks=ticks, values=values, reach=reach, start=landscape.start)

    def initial(self, rng: np.random.Generator) -> Cell:
        if len(self.start) and self.energy(cell := self.encode(self.start)) < math.inf:
            return cell
        place = rng.choice(np.flatnonzero(self.values < math.inf))
        return np.array(np.unravel_index(place, [self.ticks.shape[1]] * len(self.ticks)))

    @kernel
    def energy(self, state: Cell) -> float:
        return self.value_beside(state, 0, 0)

    @kernel
    def value_beside(self, state: Cell, axis: int, shift: int) -> float:
        points, place = self.ticks.shape[1], 0
        if not 0 <= state[axis] + shift < points:
            return math.inf
        for other in range(len(state)):
            place = place * points + state[other] + (shift if other == axis else 0)
        return float(self.values[place])

    @kernel
    def propose(self, state: Cell, rng: Rng, scale: float) -> tuple[float, tuple[int, int]]:
        axis = rng.integers(len(state))
        shift = (1 + rng.integers(self.reach[axis])) * (2 * rng.integers(2) - 1)
        value = self.value_beside(state, axis, shift)
        return (
            (0.0, (axis, 0)) if value == math.inf else (value - self.energy(state), (axis, shift))
        )

    @kernel
    def commit(self, state: Cell, move: tuple[int, int]) -> None:
        state[move[0]] += move[1]

    @kernel
    def running_energy(self, state: Cell, total: float) -> float:
        return self.energy(state)

    def decode(self, state: Cell) -> list[float]:
        coordinates = self.ticks[np.arange(len(state)), state]
        # Without the rounding errors of the spacing: -0.4, not -0.3999999999999999.
        digits = 13 - np.floor(np.log10(np.abs(self.ticks).max(axis=1))).astype(int)
        return [round(float(x), int(d)) + 0.0 for x, d in zip(coordinates, digits, strict=True)]

    def encode(self, solution: Any) -> Cell:
        """The nearest point of the grid."""
        x = np.array(solution, dtype=np.float64).reshape(len(self.ticks), 1)
        return np.abs(self.ticks - x).argmin(axis=1)  # type: ignore[no-any-return]

    def list_states(self) -> Iterator[Cell]:
        cells = itertools.product(range(self.ticks.shape[1]), repeat=len(self.ticks))
        return (np.array(cell) for cell in itertools.compress(cells, self.values < math.inf))

    def list_moves(self, state: Cell) -> Iterator[tuple[Cell, float]]:
        chances: defaultdict[tuple[int, ...], float] = defaultdict(float)
        for axis, reach in enumerate(self.reach.tolist()):
            for shift in (*range(-reach, 0), *range(1, reach + 1)):
                cell = state.tolist()
                if self.value_beside(state, axis, shift) < math.inf:
                    cell[axis] += shift
                chances[tuple(cell)] += 1 / (2 * reach * len(state))
        return ((np.array(cell), chance) for cell, chance in chances.items())
