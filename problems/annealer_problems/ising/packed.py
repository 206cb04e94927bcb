"""Replicas of a sparse model side by side: a site is a word with a bit for each replica.

A site's local field is summed in a lane for each replica, under the words of its neighbours. Each
word is stored beside its complement, which is what a negative coupling reads. So all couplings
count as positive, and where they are of one size the sum needs to load none.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annealer import Acceptance, Replicas, Rng, files, kernel
from annealer_problems.ising.bonds import Floats, Sparse, Spins
from annealer_problems.ising.lanes import count_bits, load, spread, store, where, widen
from annealer_problems.ising.units import MAX_LANES, Units, next_place

_CHUNK = 256  # sites whose costs a lane of twice their width can add up
_WIDER = {"int8": np.int16, "int16": np.int32}
_ONE, _TWO = np.uint64(1), np.uint64(2)  # unsigned indices need no test for being negative


class Batch(NamedTuple):
    words: NDArray[Any]  # for each block of replicas: at 2 site, who is up; after it, who is down
    limits: NDArray[Any]
    totals: Floats  # for each lane of a block


@dataclass(frozen=True, eq=False)
class Packed(Replicas):
    count: int
    units: Units
    starts: NDArray[np.uint32]
    sources: NDArray[np.uint32]  # for each slot, the word of the replicas that it pulls up
    rises: NDArray[Any]  # of the local field, under that word
    is_uniform: bool
    floors: NDArray[Any]  # the local field when every neighbour pulls down
    fields: NDArray[Any]
    wide_zero: Any

    @classmethod
    def of(cls, graph: Sparse, count: int) -> Self:
        files.require_memory(count * graph.size / 2, f"a batch of {count:,} replicas")
        units = Units.of(graph)
        rises = units.express(2 * abs(graph.couplings))
        return cls(
            count=count,
            units=units,
            starts=graph.starts,
            sources=2 * graph.neighbours + (graph.couplings < 0),
            rises=rises,
            is_uniform=bool(np.all(rises == rises[:1])),
            floors=units.express(graph.fields - graph.strengths),
            fields=units.express(graph.fields),
            wide_zero=_WIDER.get(rises.dtype.name, np.float64)(0),
        )

    def initial(self, rng: np.random.Generator, start: Spins | None) -> Batch:
        """`start` may also have a row for each replica."""
        lanes = 8 if self.count <= 8 else MAX_LANES  # each width is compiled anew
        blocks, size, word = -(-self.count // lanes), len(self.floors), np.dtype(f"u{lanes // 8}")
        if start is None:
            up = rng.integers(2**lanes, size=(blocks, size), dtype=word)
        else:
            up = np.zeros((blocks, size), word)
            for replica, spins in enumerate(np.broadcast_to(start, (self.count, size))):
                up[replica // lanes] |= (spins > 0).astype(word) << replica % lanes
        words = np.stack([up, ~up], axis=-1).reshape(blocks, -1)
        return Batch(words, self.units.new_limits(size), np.zeros(lanes))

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
        for block in range(len(batch.words)):
            used = min(lanes, self.count - block * lanes)
            for first in range(0, size, _CHUNK):
                seed = np.uint64(rng.integers(2**53))
                flips += self.flip_chunk(batch, batch.words[block], first, seed, used)
                for lane in range(used):
                    energies[block * lanes + lane] += 2 * self.units.unit * batch.totals[lane]
        return flips / (self.count * size)

    @kernel
    def flip_chunk(self, batch: Batch, words: Any, first: int, seed: Any, used: int) -> int:
        """Offer each site a flip. Leave the costs in `totals`, and count the flips."""
        in_use = ~np.uint64(0) >> np.uint64(MAX_LANES - used)
        spent, flips = spread(self.wide_zero, words[0]), 0
        for site in range(np.uint64(first), np.uint64(min(first + _CHUNK, len(self.floors)))):
            up = words[_TWO * site]
            cost = _signed(up, self.local_fields(words, site))
            seed, place = next_place(seed, batch.limits)
            taken = cost <= load(batch.limits, place, up)
            words[_TWO * site], words[_TWO * site + _ONE] = up ^ taken, ~(up ^ taken)
            spent = where(taken, spent + widen(cost, self.wide_zero), spent)
            flips += count_bits(taken & in_use)
        store(batch.totals, 0, widen(spent, 0.0))
        return flips

    @kernel
    def local_fields(self, words: Any, site: Any) -> Any:
        if self.is_uniform:
            return self.add_rises(words, site, np.uint64(0))
        return self.add_rises(words, site, _ONE)

    @kernel
    def add_rises(self, words: Any, site: Any, stride: Any) -> Any:
        """In two sums, because each addition must wait for the one before it."""
        even = spread(self.floors[site], words[0])
        odd = spread(self.floors.dtype.type(0), even)
        slot, end = np.uint64(self.starts[site]), np.uint64(self.starts[site + _ONE])
        while slot + _ONE < end:
            even = self.add_rise(even, words, slot, stride)
            odd = self.add_rise(odd, words, slot + _ONE, stride)
            slot += _TWO
        if slot < end:
            even = self.add_rise(even, words, slot, stride)
        return even + odd

    @kernel
    def add_rise(self, total: Any, words: Any, slot: Any, stride: Any) -> Any:
        return where(words[self.sources[slot]], total + self.rises[slot * stride], total)

    @kernel
    def measure(self, batch: Batch, energies: Floats, problem: Any, spare: Spins) -> None:
        lanes = len(batch.totals)
        for block in range(len(batch.words)):
            words = batch.words[block]
            total = spread(0.0, words[0])
            for site in range(np.uint64(len(self.floors))):
                local = widen(self.add_rises(words, site, _ONE), 0.0)
                total = total + _signed(words[_TWO * site], local + self.fields[site])
            store(batch.totals, 0, total * (self.units.unit / 2))
            for lane in range(min(lanes, self.count - block * lanes)):
                energies[block * lanes + lane] = problem.offset - batch.totals[lane]

    @kernel
    def extract(self, batch: Batch, replica: int, state: Spins) -> None:
        block, lane = divmod(replica, len(batch.totals))
        words, bit = batch.words[block], _ONE << np.uint64(lane)
        for site in range(np.uint64(len(state))):
            state[site] = 1 if words[_TWO * site] & bit else -1


@kernel(inline=True)
def _signed(up: Any, values: Any) -> Any:
    return where(up, values, values * -1)
