"""Random numbers for moves: one SFC64 stream that is the same compiled and interpreted.

The methods have the names and meanings of `numpy.random.Generator`'s, at a fraction of the cost
for single draws. `random` gives exactly numpy's numbers; the others are built on it.
"""

import itertools
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel
from annealer.compile.states import member_at

Words = NDArray[np.uint64]  # the four words of SFC64's state


class Rng:
    """What a move receives as `rng`."""

    def draw(self) -> float:
        """The next number of the stream, uniform on [0, 1)."""
        raise NotImplementedError

    @kernel
    def random(self, size: Any = None) -> Any:
        if size is None:
            return self.draw()
        values = np.empty(size)
        for index in range(values.size):
            values.flat[index] = self.draw()
        return values

    @kernel
    def integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        """Uniform on low, ..., high - 1, or on 0, ..., low - 1 when there is no `high`."""
        if size is not None:
            if high is None:
                return (self.random(size) * low).astype(np.int64)
            return low + (self.random(size) * (high - low)).astype(np.int64)
        if high is None:
            return int(self.draw() * low)
        return low + int(self.draw() * (high - low))

    @kernel
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return low + (high - low) * self.random(size)

    @kernel
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if size is None:
            return loc + scale * _box_muller(self.draw(), self.draw())
        values = np.empty(size)
        for index in range(values.size):
            values.flat[index] = _box_muller(self.draw(), self.draw())
        return loc + scale * values

    @kernel
    def standard_normal(self, size: Any = None) -> Any:
        return self.normal(0.0, 1.0, size)

    @kernel
    def exponential(self, scale: float = 1.0) -> float:
        return -scale * math.log(1.0 - self.draw())

    @kernel
    def choice(self, items: Any) -> Any:
        """One member of a sequence, or of 0, ..., items - 1."""
        return member_at(items, self.draw())

    @kernel
    def shuffle(self, items: Any) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = int(self.draw() * (last + 1))
            items[last], items[other] = items[other], items[last]

    @kernel
    def permutation(self, count: int) -> NDArray[np.int64]:
        order = np.arange(count)
        self.shuffle(order)
        return order


@kernel
def _box_muller(first: float, second: float) -> float:
    return math.sqrt(-2.0 * math.log(1.0 - first)) * math.cos(2.0 * math.pi * second)


@dataclass
class NativeRng(Rng):
    """The stream for compiled code, which advances `words` in place."""

    words: Words

    @kernel
    def draw(self) -> float:
        a, b, c, counter = self.words[0], self.words[1], self.words[2], self.words[3]
        word = a + b + counter
        self.words[0] = b ^ (b >> np.uint64(11))
        self.words[1] = c + (c << np.uint64(3))
        self.words[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
        self.words[3] = counter + np.uint64(1)
        return float(np.int64(word >> np.uint64(11))) * 2.0**-53


class BufferedRng(Rng):
    """The stream for plain Python, which numpy fills a block at a time."""

    BLOCK = 512

    def __init__(self, words: Words) -> None:
        self._generator = generator_at(words)
        self._block_start = words.copy()
        self._block: Iterator[float] = iter(())
        self._block_length = 0
        # A draw is then one call into C, with no Python frame.
        self.draw = itertools.chain.from_iterable(self._blocks()).__next__  # type: ignore[method-assign]

    def _blocks(self) -> Iterator[Iterator[float]]:
        while True:
            self._block_start, self._block_length = words_of(self._generator), self.BLOCK
            self._block = iter(self._generator.random(self.BLOCK).tolist())
            yield self._block

    @property
    def words(self) -> Words:
        """The state after the draws that were used, not after those that were buffered."""
        generator = generator_at(self._block_start)
        generator.random(self._block_length - operator.length_hint(self._block))
        return words_of(generator)

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferedRng, (self.words,)


def stream(seed: int, *key: int) -> np.random.Generator:
    """One of the independent streams of a seed."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


def words_of(generator: np.random.Generator) -> Words:
    return np.array(generator.bit_generator.state["state"]["state"], dtype=np.uint64)


def generator_at(words: Words) -> np.random.Generator:
    bits = np.random.SFC64(0)
    bits.state = {**bits.state, "state": {"state": words}}
    return np.random.Generator(bits)
