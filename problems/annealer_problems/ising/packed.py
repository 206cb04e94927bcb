"""Replicas of a sparse model side by side: a site is a row with half a byte for each replica.

That half is 1 where the spin is up. Adding the rows of a site's neighbours therefore counts, for
all replicas at once, how many pull it up. Each row is also stored inverted, which is what a
negative coupling reads. So all couplings count as positive, and where they are of one size the
count is all that a local field needs.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annealer import Acceptance, Replicas, Rng, files, kernel
from annealer_problems.ising.bonds import Bonds, Floats, Sparse, Spins
from annealer_problems.ising.lanes import (
    count_true,
    fold,
    join,
    load,
    only,
    spread,
    store,
    where,
    widen,
)
from annealer_problems.ising.units import MAX_LANES, Units

CACHED_SITES = 2**17
_FEW_LANES = 16  # each number of lanes is compiled anew
_GROUP = 4  # neighbours whose rows are added before the halves are parted
_CHUNK = 256  # sites whose costs a lane of twice their width can add up
_WIDER = {"int8": np.int16, "int16": np.int32}
_LOW, _HIGH, _BOTH = np.int8(0x01), np.int8(0x10), np.int8(0x11)  # a byte's two spins
_ONE = np.uint64(1)  # unsigned indices need no test for being negative


def lanes_for(bonds: Bonds) -> int:
    """Lanes cost little where neighbours are only counted, and their rows stay in the cache."""
    return MAX_LANES if bonds.size <= CACHED_SITES and bonds.is_uniform() else _FEW_LANES


class Batch(NamedTuple):
    rows: NDArray[np.int8]  # (block of replicas, row, byte): the sites, their inverses, and zeros
    limits: NDArray[Any]
    totals: Floats  # for each lane of a block


@dataclass(frozen=True, eq=False)
class Packed(Replicas):
    """Each site's slots are filled up to whole groups, with the row of zeros."""

    count: int
    like_row: tuple[int, ...]  # an entry for each byte of a row
    units: Units
    starts: NDArray[np.uint32]  # each site's first slot
    sources: NDArray[np.uint32]  # for each slot, where the row begins that tells whom it pulls up
    rises: NDArray[Any]  # for each slot, of those replicas' local fields
    common_rise: Any  # or 0, if they differ
    floors: NDArray[Any]  # the local field when every neighbour pulls down
    fields: NDArray[Any]
    wide_zero: Any  # of the type in which costs are added up

    @classmethod
    def of(cls, graph: Sparse, count: int) -> Self:
        files.require_memory(2 * count * graph.size, f"a batch of {count:,} replicas")
        units, size = Units.of(graph), graph.size
        width = (lanes_for(graph) if count > _FEW_LANES else _FEW_LANES) // 2
        degrees = np.diff(graph.starts).astype(np.int32)
        spare = -degrees % _GROUP
        is_real = np.tile([True, False], size).repeat(np.stack([degrees, spare], 1).ravel())
        sources = graph.neighbours + np.uint32(size) * (graph.couplings < 0)
        rises = units.express(2 * abs(graph.couplings))
        return cls(
            count=count,
            like_row=(0,) * width,
            units=units,
            starts=np.append(0, np.cumsum(degrees + spare)).astype(np.uint32),
            sources=_filled_up(sources * width, is_real, 2 * size * width),
            rises=_filled_up(rises, is_real, 0),
            common_rise=rises[0] if len(rises) and graph.is_uniform() else rises.dtype.type(0),
            floors=units.express(graph.fields - graph.strengths),
            fields=units.express(graph.fields),
            wide_zero=_WIDER.get(rises.dtype.name, np.float64)(0),
        )

    def initial(self, rng: np.random.Generator, start: Spins | None) -> Batch:
        """`start` may also have a row for each replica. Lanes that are left over walk unseen."""
        size, width = len(self.floors), len(self.like_row)
        blocks = -(-self.count // (2 * width))
        rows = _aligned_zeros((blocks, 2 * size + 1, width))
        if start is None:
            noise = rng.bit_generator.random_raw((blocks, size, width // 8))
            rows[:, :size] = noise.view(np.int8) & _BOTH
        else:
            up = np.resize(start > 0, (blocks, 2, width, size)).transpose(1, 0, 3, 2)
            rows[:, :size] = up[0] * _LOW + up[1] * _HIGH
        rows[:, size:-1] = rows[:, :size] ^ _BOTH
        return Batch(rows, self.units.new_limits(blocks * size), np.zeros(2 * width))

    @kernel
    def sweep(
        self,
        batch: Batch,
        energies: Floats,
        acceptance: Acceptance,
        rng: Rng,
        n: int,
        temperature: float,
    ) -> float:
        lanes, size, flips = len(batch.totals), len(self.floors), 0
        self.units.draw_limits(batch.limits, acceptance, rng, n, temperature)
        for block in range(len(batch.rows)):
            for first in range(0, size, _CHUNK):
                seed = np.uint64(rng.integers(2**53))
                flips += self.flip_chunk(batch, batch.rows[block], first, seed)
                own = energies[block * lanes : (block + 1) * lanes]
                for lane in range(len(own)):
                    own[lane] += 2 * self.units.unit * batch.totals[lane]
        return flips / (len(batch.rows) * lanes * size)

    @kernel
    def flip_chunk(self, batch: Batch, rows: Any, first: int, seed: Any) -> int:
        """Offer each site a flip. Leave the costs in `totals`, and count the flips."""
        size, width, bits = len(self.floors), len(self.like_row), _bits(self.like_row)
        spent, flips = spread(self.wide_zero, bits), 0
        for site in range(np.uint64(first), np.uint64(min(first + _CHUNK, size))):
            row = load(rows, site * np.uint64(width), self.like_row)
            cost = _signed(row, self.local_fields(rows, site))
            seed, place = _next_place(seed, batch.limits)
            taken = cost <= load(batch.limits, place, cost)
            row = row ^ fold(only(taken, bits))
            store(rows, site * np.uint64(width), row)
            store(rows, (site + np.uint64(size)) * np.uint64(width), row ^ _BOTH)
            spent = spent + widen(only(taken, cost), self.wide_zero)
            flips += count_true(taken)
        store(batch.totals, 0, widen(spent, 0.0))
        return flips

    @kernel
    def local_fields(self, rows: Any, site: Any) -> Any:
        """Of one site, in a lane for each replica."""
        first, end = np.uint64(self.starts[site]), np.uint64(self.starts[site + _ONE])
        zero = self.floors.dtype.type(0)
        total = spread(zero, _bits(self.like_row))
        while first < end:
            slots = range(first, first + np.uint64(_GROUP))
            if self.common_rise:
                counts = spread(np.int8(0), self.like_row)
                for slot in slots:
                    counts = counts + load(rows, self.sources[slot], counts)
                total = total + widen(join(counts & 15, counts >> 4), zero)
            else:
                for slot in slots:
                    pulled = _is_up(load(rows, self.sources[slot], self.like_row))
                    total = total + only(pulled, spread(self.rises[slot], total))
            first += np.uint64(_GROUP)
        return (total * self.common_rise if self.common_rise else total) + self.floors[site]

    @kernel
    def measure(self, batch: Batch, energies: Floats, problem: Any, spare: Spins) -> None:
        lanes, width = len(batch.totals), np.uint64(len(self.like_row))
        for block in range(len(batch.rows)):
            rows = batch.rows[block]
            total = spread(0.0, _bits(self.like_row))
            for site in range(np.uint64(len(self.floors))):
                local = widen(self.local_fields(rows, site), 0.0) + self.fields[site]
                total = total + _signed(load(rows, site * width, self.like_row), local)
            store(batch.totals, 0, total * (self.units.unit / 2))
            for lane in range(min(lanes, self.count - block * lanes)):
                energies[block * lanes + lane] = problem.offset - batch.totals[lane]

    @kernel
    def extract(self, batch: Batch, replica: int, state: Spins) -> None:
        block, lane = divmod(replica, len(batch.totals))
        half, byte = divmod(lane, len(self.like_row))
        column = batch.rows[block, :, byte]
        for site in range(len(state)):
            state[site] = 2 * (column[site] >> 4 * half & 1) - 1


def _filled_up(values: NDArray[Any], is_real: NDArray[np.bool], filler: int) -> NDArray[Any]:
    slots = np.full(len(is_real), filler, values.dtype)
    slots[is_real] = values
    return slots


def _aligned_zeros(shape: tuple[int, ...]) -> NDArray[np.int8]:
    """A row that straddles two cache lines takes twice as long to read."""
    room = np.zeros(math.prod(shape) + 64, np.int8)
    return room[-room.ctypes.data % 64 :][: math.prod(shape)].reshape(shape)


@kernel(inline=True)
def _bits(like_row: Any) -> Any:
    """For each replica, its spin's bit: the low halves of a row come first, then the high."""
    return join(spread(_LOW, like_row), spread(_HIGH, like_row))


@kernel(inline=True)
def _is_up(row: Any) -> Any:
    return (join(row, row) & _bits(row)) == _bits(row)


@kernel(inline=True)
def _signed(row: Any, values: Any) -> Any:
    """Each replica's value times its spin."""
    return where(_is_up(row), values, values * -1)


@kernel(inline=True)
def _next_place(seed: Any, limits: NDArray[Any]) -> tuple[Any, Any]:
    """A linear congruential step (Knuth's constants), and the place in the ring that it picks."""
    seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return seed, seed >> np.uint64(48) & np.uint64(len(limits) - MAX_LANES - 1)
