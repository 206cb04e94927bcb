"""Exact sweeps of one lattice. Sites of one colour share no bond, so 64 are decided at once."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import Acceptance, Replicas, Rng, kernel
from annealer_problems.ising.bonds import Floats, Lattice, Spins
from annealer_problems.ising.frame import BLOCK, Frame
from annealer_problems.ising.lanes import (
    count_bits,
    halves,
    load,
    look_up,
    spread,
    store,
    where,
    widen,
)
from annealer_problems.ising.sampling import flip_chance, flip_cluster, mirrors, negate

_MOST = 6  # neighbours
_TABLE = 16  # room for each alignment from -6 to 6
_STREAMS = BLOCK // 2
_OPENING_CLUSTERS = 40  # which wipe out the stripes that a start of the user's may freeze into

# Masks that stand for a number of lanes.
_BLOCK_LANES, _STREAM_LANES, _TABLE_LANES = np.uint64(0), np.uint32(0), np.uint16(0)

# A batch's totals: the sum of s s over bonds, the sum of s, and clusters that are due.
_ALIGNED, _SPIN, _DUE = range(3)


class Batch(NamedTuple):
    cells: Spins  # the lattice within its frame
    totals: NDArray[np.int64]
    streams: NDArray[np.uint64]  # the four words of SFC64, for each stream
    chances: NDArray[np.uint32]  # of a flip, in 2**32, by (spin is up, alignment)
    flips: NDArray[np.uint64]  # a mask for each block
    sums: NDArray[np.int32]  # for each lane


class Clusters(NamedTuple):
    """The chance that a Wolff cluster follows a sweep, within a range of T and outside it."""

    coldest: float
    hottest: float
    within: float
    outside: float


@dataclass(frozen=True, eq=False)
class Checkerboard(Replicas):
    lattice: Lattice
    frame: Frame
    sampling: bool
    clusters: Clusters
    count: int = 1

    def initial(self, rng: np.random.Generator, start: Spins | None) -> Batch:
        due = _OPENING_CLUSTERS if start is not None and self.clusters.outside else 0
        if start is None:
            start = self.lattice.start(rng, self.sampling)
        return Batch(
            cells=self.frame.around(start),
            totals=np.array([0, 0, due]),
            streams=rng.integers(2**64, size=(4, _STREAMS), dtype=np.uint64),
            chances=np.zeros((2, _TABLE), np.uint32),
            flips=np.zeros(self.frame.blocks, np.uint64),
            sums=np.zeros(BLOCK, np.int32),
        )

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
        lattice, flips = self.lattice, 0
        for up in range(2):
            for alignment in range(-len(lattice.steps), len(lattice.steps) + 1):
                delta = 2 * (lattice.coupling * alignment + lattice.uniform_field * (2 * up - 1))
                chance = flip_chance(acceptance, n, temperature, delta, energies[0])
                batch.chances[up, _MOST + alignment] = min(chance * 2.0**32 + 0.5, 2.0**32 - 1)
        for colour in range(len(self.frame.colours)):
            flips += self.decide(batch, self.frame.colours[colour])
            self.frame.flip(batch.cells, batch.flips)
        if self.sampling:
            self.leap(batch, acceptance, rng, n, temperature)
        energies[0] = self.energy(batch)
        return flips / lattice.size

    @kernel
    def decide(self, batch: Batch, colour: NDArray[np.uint64]) -> int:
        """Mark and count the flips of one colour. Making them here would stall the next loads."""
        streams, cells = _load_streams(batch.streams), batch.cells
        if_down = load(batch.chances, 0, _TABLE_LANES)
        if_up = load(batch.chances, _TABLE, _TABLE_LANES)
        sums, flips, falls = spread(np.int32(0), _BLOCK_LANES), 0, 0
        for block in range(len(colour)):
            up, alignment = self.frame.alignment(cells, block)
            index = widen(alignment + _MOST, np.int32(0))
            chance = where(up, look_up(if_up, index), look_up(if_down, index))
            streams, draws = _draw(streams)
            batch.flips[block] = taken = colour[block] & ~(chance <= draws)
            sums = where(taken, sums + index, sums)
            flips, falls = flips + count_bits(taken), falls + count_bits(taken & up)
        _store_streams(batch.streams, streams)
        batch.totals[_ALIGNED] -= 2 * (_total(sums, batch.sums) - _MOST * flips)
        batch.totals[_SPIN] += 2 * (flips - 2 * falls)
        return flips

    @kernel
    def leap(
        self, batch: Batch, acceptance: Acceptance, rng: Rng, n: int, temperature: float
    ) -> None:
        """The moves that change many spins at once."""
        totals, clusters = batch.totals, self.clusters
        if mirrors(acceptance, rng, n, temperature, -self.lattice.uniform_field * totals[_SPIN]):
            negate(batch.cells)
            totals[_SPIN] = -totals[_SPIN]
        is_within = clusters.coldest <= temperature <= clusters.hottest
        if totals[_DUE] or rng.draw() < (clusters.within if is_within else clusters.outside):
            totals[_DUE] = max(0, totals[_DUE] - 1)
            spins = np.empty(self.lattice.size, np.int8)
            self.frame.take(batch.cells, spins)
            flip_cluster(self.lattice, spins, rng, temperature)
            self.frame.put(batch.cells, spins)
            self.recount(batch)

    @kernel
    def recount(self, batch: Batch) -> None:
        sums, ups = spread(np.int32(0), _BLOCK_LANES), 0
        for block in range(self.frame.blocks):
            up, alignment = self.frame.alignment(batch.cells, block)
            sums = where(self.frame.inside[block], sums + widen(alignment, np.int32(0)), sums)
            ups += count_bits(up & self.frame.inside[block])
        batch.totals[_ALIGNED] = _total(sums, batch.sums) // 2
        batch.totals[_SPIN] = 2 * ups - self.lattice.size

    @kernel
    def energy(self, batch: Batch) -> float:
        aligned, spin = float(batch.totals[_ALIGNED]), float(batch.totals[_SPIN])
        return -self.lattice.coupling * aligned - self.lattice.uniform_field * spin

    @kernel
    def measure(self, batch: Batch, energies: Floats, problem: Any, spare: Spins) -> None:
        self.recount(batch)
        energies[0] = self.energy(batch)

    @kernel
    def observe(self, batch: Batch, values: Floats, problem: Any, spare: Spins) -> None:
        problem.describe(self.energy(batch), batch.totals[_SPIN], values)

    @kernel
    def extract(self, batch: Batch, replica: int, state: Spins) -> None:
        self.frame.take(batch.cells, state)


@kernel(inline=True)
def _draw(streams: Any) -> tuple[Any, Any]:
    """A step of SFC64 in each stream, which gives 32 random bits to each of two sites."""
    a, b, c, counter = streams
    word = a + b + counter
    return (b ^ b >> 11, c + (c << 3), (c << 24 | c >> 40) + word, counter + 1), halves(word)


@kernel(inline=True)
def _load_streams(words: NDArray[np.uint64]) -> Any:
    a, b = load(words, 0, _STREAM_LANES), load(words, _STREAMS, _STREAM_LANES)
    return a, b, load(words, 2 * _STREAMS, _STREAM_LANES), load(words, 3 * _STREAMS, _STREAM_LANES)


@kernel(inline=True)
def _store_streams(words: NDArray[np.uint64], streams: Any) -> None:
    for index in range(4):
        store(words, index * _STREAMS, streams[index])


@kernel(inline=True)
def _total(lanes: Any, room: NDArray[np.int32]) -> int:
    store(room, 0, lanes)
    total = 0
    for lane in range(BLOCK):
        total += room[lane]
    return total
