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
from annealer_problems.ising.lanes import load, store, where

BLOCK = 64  # cells, each with a bit in a mask

Masks = NDArray[np.uint64]
Cells = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Frame:
    sides: NDArray[np.int64]
    strides: NDArray[np.int64]  # the blocks start at the first of these
    blocks: int
    inside: Masks
    colours: Masks  # (colour, block)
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
        colours = np.array([_masks(painted == colour + 1) for colour in range(painted.max())])
        tables = cells(len(sides) - 1, [1]), copies[wrapped], originals[wrapped]
        return cls(sides, strides, blocks, _masks(painted > 0), colours, *tables)

    def around(self, spins: Spins) -> Spins:
        framed = np.pad(spins.reshape(self.sides), 1, "wrap" if len(self.copies) else "constant")
        return np.pad(framed.ravel(), (0, BLOCK))

    @kernel
    def alignment(self, cells: Spins, block: int) -> tuple[Any, Any]:
        """Which cells of a block are up, and each one's spin times the sum of its neighbours."""
        start = self.strides[0] + block * BLOCK
        spins = load(cells, start, np.uint64(0))
        total = load(cells, start - 1, spins) + load(cells, start + 1, spins)
        for axis in range(len(self.strides) - 1):
            stride = self.strides[axis]
            total = total + load(cells, start - stride, spins) + load(cells, start + stride, spins)
        up = ~(spins <= 0)
        return up, where(up, total, total * -1)

    @kernel
    def flip(self, cells: Spins, flips: Masks) -> None:
        first = self.strides[0]
        for block in range(self.blocks):
            spins = load(cells, first + block * BLOCK, flips[block])
            store(cells, first + block * BLOCK, where(flips[block], spins * -1, spins))
        self.wrap(cells)

    @kernel
    def wrap(self, cells: Spins) -> None:
        for index in range(len(self.copies)):
            cells[self.copies[index]] = cells[self.originals[index]]

    @kernel
    def take(self, cells: Spins, spins: Spins) -> None:
        length = self.sides[-1]
        for row in range(len(self.rows)):
            _copy(spins[row * length : (row + 1) * length], cells[self.rows[row] :])

    @kernel
    def put(self, cells: Spins, spins: Spins) -> None:
        length = self.sides[-1]
        for row in range(len(self.rows)):
            _copy(cells[self.rows[row] : self.rows[row] + length], spins[row * length :])
        self.wrap(cells)


@kernel(inline=True)
def _copy(target: Spins, source: Spins) -> None:
    for index in range(len(target)):
        target[index] = source[index]


def _colours(lattice: Lattice) -> NDArray[np.uint8]:
    """No two neighbours share a colour. A ring of odd length needs a third for its last site."""
    along = [np.resize(np.array([0, 1], np.uint8), side) for side in lattice.sides]
    odd_rings = [colours for colours in along if lattice.periodic and len(colours) % 2]
    for colours in odd_rings:
        colours[-1] = 2
    return reduce(np.add.outer, along) % np.uint8(3 if odd_rings else 2)


def _masks(flags: NDArray[np.bool]) -> Masks:
    return np.packbits(flags, bitorder="little").view("<u8")
