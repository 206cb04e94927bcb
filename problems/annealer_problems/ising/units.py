"""Weights in the narrowest numbers that hold every local field exactly, and limits to match."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annealer import Acceptance, Rng, kernel
from annealer_problems.ising.bonds import Floats, Graph

MAX_LANES = 64
_GLANCE = 256  # entries that are enough to tell that most real weights have no common unit


@dataclass(frozen=True)
class Units:
    """Local fields count `unit`s. They lie above `lowest`, a number of their type."""

    unit: float
    lowest: Any
    whole: bool

    @classmethod
    def of(cls, graph: Graph) -> Self:
        parts = graph.couplings.ravel(), graph.fields
        # Integer weights give whole numbers, or quarters as a QUBO; equal ones need not.
        first = np.abs(np.concatenate([part[:_GLANCE] for part in parts]))
        for unit in (float(first[first > 0].min(initial=1e300)), 1.0, 0.5, 0.25):
            if all(_are_multiples(values, unit) for values in (first, *parts)):
                bound = (graph.strengths + abs(graph.fields)).max()
                for dtype in (np.int8, np.int16):
                    if bound / unit < np.iinfo(dtype).max + 0.5:
                        return cls(unit, dtype(np.iinfo(dtype).min), True)
        return cls(1.0, np.float64(-math.inf), False)

    def express(self, values: Floats) -> NDArray[Any]:
        """Sums that leave the type's range wrap around, and are back in it when complete."""
        if not self.whole:
            return values
        return _counts(values, self.unit).astype(np.int64).astype(self.lowest.dtype)

    def new_limits(self, visits: int) -> NDArray[Any]:
        """Room for `draw_limits`, in proportion to a sweep so that filling it costs little."""
        strata = min(1024, max(MAX_LANES, 1 << (visits // 16).bit_length()))
        return np.zeros(strata + MAX_LANES, self.lowest.dtype)

    @kernel
    def draw_limits(
        self, limits: NDArray[Any], acceptance: Acceptance, rng: Rng, n: int, temperature: float
    ) -> None:
        """Fill a ring with the most that spin times local field may be in a flip.

        Each equal stratum of u gives one, so that an entry picked at random follows the rule. The
        start is repeated at the end, so that all lanes can read on from any place.
        """
        strata = len(limits) - MAX_LANES
        offset, width, scale = rng.uniform(1e-12, 1 - 1e-12), 1 / strata, 0.5 / self.unit
        for stratum in range(strata):
            limit = acceptance.threshold(n, temperature, (stratum + offset) * width) * scale
            if self.whole:
                limit = np.floor(min(max(limit, self.lowest), -1.0 - self.lowest))
            place = rng.integers(stratum + 1)  # shuffled, or neighbouring lanes would move alike
            limits[stratum] = limits[place]
            limits[place] = limit
        # One entry skips its site. Without that, flips that are always taken go in lockstep.
        limits[rng.integers(strata)] = self.lowest
        for place in range(MAX_LANES):
            limits[strata + place] = limits[place]


def _counts(values: Floats, unit: float) -> Floats:
    counts = values / unit
    return np.rint(counts, out=counts)


def _are_multiples(values: Floats, unit: float) -> bool:
    with np.errstate(all="ignore"):
        nearest = _counts(values, unit)
        nearest *= unit
        return np.array_equal(nearest, values)
