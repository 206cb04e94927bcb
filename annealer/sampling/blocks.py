"""Any number of measurements in bounded memory, as blocks of consecutive ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel

Floats = NDArray[np.float64]

# What a block holds of each observable: its last measurement, the mean of them all, and the sum
# of their squared distances from that mean.
DRAW, MEAN, SCATTER = range(3)


@kernel(inline=True)
def add_measurement(block: Floats, count: int, values: Floats) -> None:
    """Welford's update, for the block's measurement number `count`, from 1."""
    for column in range(len(values)):
        value = mean = values[column]
        scatter = 0.0
        if count > 1:
            distance = value - block[MEAN, column]
            mean = block[MEAN, column] + distance / count
            scatter = block[SCATTER, column] + distance * (value - mean)
        block[DRAW, column], block[MEAN, column], block[SCATTER, column] = value, mean, scatter


@np.errstate(all="ignore")  # an infinite energy is reported with the estimates
def merge_pairs(rows: Floats, size: int) -> Floats:
    """Half as many blocks, of twice the size. An odd one at the end is dropped."""
    early, late = rows[:-1:2], rows[1::2]
    merged = late.copy()
    distance = late[:, MEAN] - early[:, MEAN]
    merged[:, MEAN] -= distance / 2
    merged[:, SCATTER] += early[:, SCATTER] + distance**2 * size / 2
    return merged


@dataclass(frozen=True)
class Series:
    """What one chain measured at one temperature."""

    rows: Floats  # (block, DRAW or MEAN or SCATTER, observable)
    size: int  # measurements in a block, a power of two
    solutions: list[Any]  # one for each block, if states are kept

    def __len__(self) -> int:
        return len(self.rows) * self.size

    def coarsened(self, size: int) -> "Series":
        if self.size >= size:
            return self
        merged = Series(merge_pairs(self.rows, self.size), 2 * self.size, self.solutions[1::2])
        return merged.coarsened(size)


def aligned(chains: Sequence[Series]) -> list[Series]:
    """Series of one shape. A time limit or Ctrl-C leaves chains of different lengths."""
    longest = max(map(len, chains))
    chains = [series for series in chains if 4 * len(series) >= longest]
    size = max(series.size for series in chains)
    chains = [series.coarsened(size) for series in chains]
    count = min(len(series.rows) for series in chains)
    return [Series(series.rows[:count], size, series.solutions[:count]) for series in chains]
