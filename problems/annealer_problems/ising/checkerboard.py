"""Exact sweeps of one lattice. Sites of one colour share no bond, so many are decided at once."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import Acceptance, Replicas, Rng, kernel
from annealer_problems.ising.bonds import Floats, Lattice, Spins
from annealer_problems.ising.frame import BLOCK, Frame, copy
from annealer_problems.ising.lanes import as_bytes, count_true, load, look_up, only, store, where
from annealer_problems.ising.sampling import flip_chance, flip_cluster, mirrors, negate

_STREAMS = BLOCK // 8
_LIKE_STREAMS = (0,) * _STREAMS
_DIGITS = 5  # of a chance, in base 256
_OPENING_CLUSTERS = 40  # which wipe out the stripes that a start of the user's may freeze into

# A batch's totals: the sum of s s over bonds, the sum of s, and clusters that are due.
_ALIGNED, _SPIN, _DUE = range(3)


class Batch(NamedTuple):
    cells: Spins  # the lattice within its frame
    decided: Spins  # the blocks as they will be
    totals: NDArray[np.int64]
    streams: NDArray[np.uint64]  # the four words of SFC64, for each of the streams of a block
    chances: NDArray[np.uint8]  # of a flip, by (digit, case)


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
            decided=np.zeros(self.frame.blocks * BLOCK, np.int8),
            totals=np.array([0, 0, due]),
            streams=rng.integers(2**64, size=(4, _STREAMS), dtype=np.uint64),
            chances=np.zeros((_DIGITS, BLOCK), np.uint8),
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
        lattice, frame, flips = self.lattice, self.frame, 0
        for spin in (-1, 1):
            for around in range(-len(lattice.steps), len(lattice.steps) + 1):
                delta = 2 * spin * (lattice.coupling * around + lattice.uniform_field)
                chance = flip_chance(acceptance, n, temperature, delta, energies[0])
                _write_digits(batch.chances[:, _case(spin, around)], chance)
        for colour in range(1, frame.last_colour + 1):
            flips += self.decide(batch, colour)
            copy(batch.cells[frame.strides[0] :][: len(batch.decided)], batch.decided)
            frame.wrap(batch.cells)
        self.recount(batch)
        if self.sampling:
            self.leap(batch, acceptance, rng, n, temperature)
        energies[0] = self.energy(batch)
        return flips / lattice.size

    @kernel
    def decide(self, batch: Batch, colour: int) -> int:
        """Choose and count the flips of one colour. Making them here would stall the next loads.

        A site flips if a random number is below its chance. Digits of the number are drawn only
        until that is clear, which is nearly always after the first.
        """
        streams, flips = _load_streams(batch.streams), 0
        for block in range(self.frame.blocks):
            spins, around = self.frame.neighbourhood(batch.cells, block)
            is_due = load(self.frame.colours, block * BLOCK, spins) == colour
            undecided, after = only(is_due, _case(spins, around)), spins
            for digit in range(_DIGITS):
                chance = look_up(load(batch.chances, digit * BLOCK, spins), undecided)
                streams, draws = _draw(streams)
                taken = chance > draws
                after, flips = where(taken, spins * -1, after), flips + count_true(taken)
                undecided = only(chance == draws, undecided)
                if not count_true(undecided > 0):
                    break
            store(batch.decided, block * BLOCK, after)
        _store_streams(batch.streams, streams)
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
        equal, up = self.frame.tally(batch.cells)
        batch.totals[_ALIGNED] = 2 * equal - self.frame.bonds
        batch.totals[_SPIN] = 2 * up - self.lattice.size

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
def _case(spin: Any, around: Any) -> Any:
    """From 2 to 30, for a spin and the sum of its neighbours. The case 0 never flips."""
    return spin * 8 + around + 16


@kernel(inline=True)
def _write_digits(digits: NDArray[np.uint8], chance: float) -> None:
    whole = min(int(chance * 256.0**_DIGITS + 0.5), 256**_DIGITS - 1)
    for digit in range(_DIGITS):
        digits[digit] = whole >> 8 * (_DIGITS - 1 - digit) & 255


@kernel(inline=True)
def _draw(streams: Any) -> tuple[Any, Any]:
    """A step of SFC64 in each stream, which gives a random byte to each of eight cells."""
    a, b, c, counter = streams
    word = a + b + counter
    return (b ^ b >> 11, c + (c << 3), (c << 24 | c >> 40) + word, counter + 1), as_bytes(word)


@kernel(inline=True)
def _load_streams(words: NDArray[np.uint64]) -> Any:
    a, b = load(words, 0, _LIKE_STREAMS), load(words, _STREAMS, _LIKE_STREAMS)
    return a, b, load(words, 2 * _STREAMS, a), load(words, 3 * _STREAMS, a)


@kernel(inline=True)
def _store_streams(words: NDArray[np.uint64], streams: Any) -> None:
    for index in range(4):
        store(words, index * _STREAMS, streams[index])
