"""A lattice in a frame of cells, so that every site finds its neighbours at the same offsets.

The frame copies the opposite edge of a periodic lattice, and holds zeros around an open one.
"""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annealer import kernel
from annealer_problems.ising.bonds import Lattice, Spins
from annealer_problems.ising.lanes import count_true, load

BLOCK = 32  # cells that are handled at once
LIKE_BLOCK = (0,) * BLOCK

Cells = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Frame:
    sides: NDArray[np.int64]
    strides: tuple[int, ...]  # of three axes, or 0. The blocks start at the first of these
    blocks: int
    bonds: int
    colours: NDArray[np.uint8]  # of each cell of the blocks: from 1, and 0 on the frame
    last_colour: int
    rows: Cells  # where each begins
    copies: Cells
    originals: Cells

    @classmethod
    def of(cls, lattice: Lattice) -> Self:
        sides = lattice.sides
        strides = np.array([math.prod(sides[axis + 1 :] + 2) for axis in range(len(sides))])
        blocks = -(-int(sides[0] * strides[0]) // BLOCK)

        def cells(axis: int, places: list[int]) -> Cells:
            """Those of some layers across an axis."""
            ranges = [np.arange(1, side + 1) for side in sides[:axis]] + [np.array(places, int)]
            ranges += [np.arange(1, side + 1) for side in sides[axis + 1 :]]
            offsets = [along * stride for along, stride in zip(ranges, strides, strict=True)]
            return np.asarray(reduce(np.add.outer, offsets), np.uint32).ravel()

        copies = np.concatenate([cells(axis, [0, side + 1]) for axis, side in enumerate(sides)])
        originals = np.concatenate([cells(axis, [side, 1]) for axis, side in enumerate(sides)])
        wrapped = slice(None if lattice.periodic else 0)
        painted = np.zeros(blocks * BLOCK, np.uint8)
        framed = np.pad(_colours(lattice) + 1, 1)[1:-1].ravel()
        painted[: len(framed)] = framed
        bonds = int(sum(lattice.size // sides * (sides - (not lattice.periodic))))
        tables = cells(len(sides) - 1, [1]), copies[wrapped], originals[wrapped]
        steps = (*strides.tolist(), 0, 0)[:3]  # one length, so that one compilation serves all
        return cls(sides, steps, blocks, bonds, painted, int(painted.max()), *tables)

    def around(self, spins: Spins) -> Spins:
        framed = np.pad(spins.reshape(self.sides), 1, "wrap" if len(self.copies) else "constant")
        return np.pad(framed.ravel(), (0, BLOCK))

    @kernel
    def neighbourhood(self, cells: Spins, block: int) -> tuple[Any, Any]:
        """The spins of a block, and the sum of each one's neighbours."""
        start = self.strides[0] + block * BLOCK
        spins = load(cells, start, LIKE_BLOCK)
        total = spins * 0
        for stride in self.strides:
            if stride:
                total = total + load(cells, start - stride, spins)
                total = total + load(cells, start + stride, spins)
        return spins, total

    @kernel
    def tally(self, cells: Spins) -> tuple[int, int]:
        """How many bonds join equal spins, and how many spins are up."""
        equal, up = 0, 0
        for block in range(self.blocks):
            start = self.strides[0] + block * BLOCK
            spins = load(cells, start, LIKE_BLOCK)
            inside = load(self.colours, block * BLOCK, spins) > 0
            up += count_true(inside & (spins > 0))
            for stride in self.strides:
                if stride:
                    equal += count_true(inside & (spins == load(cells, start + stride, spins)))
        return equal, up

    @kernel
    def wrap(self, cells: Spins) -> None:
        for index in range(len(self.copies)):
            cells[self.copies[index]] = cells[self.originals[index]]

    @kernel
    def take(self, cells: Spins, spins: Spins) -> None:
        length = self.sides[-1]
        for row in range(len(self.rows)):
            copy(spins[row * length : (row + 1) * length], cells[self.rows[row] :])

    @kernel
    def put(self, cells: Spins, spins: Spins) -> None:
        length = self.sides[-1]
        for row in range(len(self.rows)):
            copy(cells[self.rows[row] : self.rows[row] + length], spins[row * length :])
        self.wrap(cells)


@kernel(inline=True)
def copy(target: Spins, source: Spins) -> None:
    for index in range(len(target)):
        target[index] = source[index]


def _colours(lattice: Lattice) -> NDArray[np.uint8]:
    """No two neighbours share a colour. A ring of odd length needs a third for its last site."""
    along = [np.resize(np.array([0, 1], np.uint8), side) for side in lattice.sides]
    odd_rings = [colours for colours in along if lattice.periodic and len(colours) % 2]
    for colours in odd_rings:
        colours[-1] = 2
    return reduce(np.add.outer, along) % np.uint8(3 if odd_rings else 2)
