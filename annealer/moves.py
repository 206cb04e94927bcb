"""Ready-made moves for the common states, and the steps they are made of.

A move takes `(state, rng, scale)` and changes the state in place: a list in plain Python, or an
array anywhere. Each is as likely as the move that undoes it, so all of them suit `sample` too.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

from annealer.compile.kernel import is_kernel, kernel
from annealer.compile.rng import Rng
from annealer.errors import InputError

Move = Callable[[Any, Rng, float], Any]

# Moves


@kernel(inline=True)
def swap(order: Any, rng: Rng, scale: float = 1.0) -> None:
    """Swap two items of a permutation."""
    i, j = pair(len(order), rng)
    order[i], order[j] = order[j], order[i]


@kernel(inline=True)
def insert(order: Any, rng: Rng, scale: float = 1.0) -> None:
    """Take an item out of a permutation, and put it back elsewhere."""
    source = rng.integers(len(order))
    move_item(order, source, other(source, len(order), rng))


@kernel(inline=True)
def reverse(order: Any, rng: Rng, scale: float = 1.0) -> None:
    """Reverse a segment of a permutation: the 2-opt move of a tour."""
    i, j = pair(len(order), rng)
    reverse_segment(order, i, j)


@kernel(inline=True)
def flip(bits: Any, rng: Rng, scale: float = 1.0) -> None:
    """Flip one bit of a vector of 0 and 1."""
    i = rng.integers(len(bits))
    bits[i] = 1 - bits[i]


@kernel(inline=True)
def exchange(bits: Any, rng: Rng, scale: float = 1.0) -> None:
    """Trade a member of a subset for an outsider. The subset is a vector of 0 and 1."""
    leaving, joining = index_of(bits, True, rng), index_of(bits, False, rng)
    if leaving >= 0 and joining >= 0:
        bits[leaving], bits[joining] = bits[joining], bits[leaving]


def relabel(count: int) -> Move:
    """The move that gives one item another of the labels 0, ..., count - 1."""
    if count < 1:
        raise InputError(f"relabel needs at least one label, not {count}.")

    @kernel(inline=True)
    def move(labels: Any, rng: Rng, scale: float = 1.0) -> None:
        i = rng.integers(len(labels))
        labels[i] = other(labels[i], count, rng)

    return move


def nudge(step: float, low: float = -math.inf, high: float = math.inf) -> Move:
    """The move that shifts one coordinate by a normal draw of width `step` times the scale."""
    if not (0 < step < math.inf and low < high):
        raise InputError(f"nudge needs step > 0 and low < high, not {step}, {low} and {high}.")

    @kernel(inline=True)
    def move(point: Any, rng: Rng, scale: float = 1.0) -> None:
        i = rng.integers(len(point))
        point[i] = reflect(point[i] + rng.normal(0.0, step * scale), low, high)

    return move


def mix(weights: Mapping[Move, float]) -> Move:
    """The move that picks one of several by weight, as in `mix({swap: 3, reverse: 1})`."""
    if not any(weights.values()) or not all(0 <= w < math.inf for w in weights.values()):
        raise InputError(f"mix needs weights from 0 up, not all 0; got {[*weights.values()]}.")
    first, *others = (move for move, weight in weights.items() if weight)
    if not others:
        return first
    share = weights[first] / sum(weights.values())
    rest = mix({move: weights[move] for move in others})

    def move(state: Any, rng: Rng, scale: float = 1.0) -> Any:
        if rng.random() < share:
            return first(state, rng, scale)
        return rest(state, rng, scale)

    return kernel(inline=True)(move) if is_kernel(first) and is_kernel(rest) else move


# Steps, for moves of your own


@kernel(inline=True)
def other(value: int, count: int, rng: Rng) -> int:
    """Uniform on 0, ..., count - 1 without `value`; or 0, where there is no other."""
    drawn: int = rng.integers(count - 1)
    return drawn + (drawn >= value) if count > 1 else 0


@kernel(inline=True)
def pair(count: int, rng: Rng) -> tuple[int, int]:
    """Two indices i < j below `count`, each pair as likely as any; (0, 0) if `count` is 1."""
    # Not by way of `integers` and `other`, whose calls would be much of an interpreted step.
    i, j = int(rng.random() * count), int(rng.random() * (count - 1))
    return (i, j + (count > 1)) if i <= j else (j, i)


@kernel(inline=True)
def reverse_segment(items: Any, i: int, j: int) -> None:
    """Reverse the items from i to j, both included."""
    while i < j:
        items[i], items[j] = items[j], items[i]
        i, j = i + 1, j - 1


@kernel(inline=True)
def move_item(items: Any, source: int, target: int) -> None:
    """Carry an item to the index `target`. Those in between close the gap."""
    item, direction = items[source], 1 if source < target else -1
    for i in range(source, target, direction):
        items[i] = items[i + direction]
    items[target] = item


@kernel(inline=True)
def index_of(bits: Any, value: bool, rng: Rng) -> int:
    """Uniform on the indices where a vector of 0 and 1 has this value; or -1, if it has none."""
    for _ in range(len(bits)):
        i: int = rng.integers(len(bits))
        if bits[i] == value:
            return i
    chosen, seen = -1, 0  # guessing failed, so they are rare or absent: look at every bit
    for i in range(len(bits)):
        if bits[i] == value:
            seen += 1
            if rng.integers(seen) == 0:
                chosen = i
    return chosen


@kernel(inline=True)
def reflect(value: float, low: float, high: float) -> float:
    """Fold a value back between bounds. Clipping would pile states up on them."""
    if value < low:
        value = low + (low - value) % (2.0 * (high - low))
    if value > high:
        value = high - (value - high) % (2.0 * (high - low))
    return value if value >= low else 2.0 * low - value
