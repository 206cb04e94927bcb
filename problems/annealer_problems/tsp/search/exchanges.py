"""Tables of the sequential exchanges of a few edges: which leave a tour, and by which flips.

An exchange cuts the edges t0-t1, t2-t3, ... and adds t1-t2, t3-t4, ... and an edge back to t0. Its
pattern tells how the cuts lie when the tour is walked from t0 through t1. Each cut after the first
adds a digit: twice the number of earlier cuts that the walk meets first, plus 1 if it is met from
its far end.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from annealer import kernel

LARGEST = 3  # edges in one exchange; more give no better tours in the same time

Flip = tuple[int, int, int, int]
Ends = tuple[int, ...]


@kernel(inline=True)
def extended(pattern: int, cuts: int, earlier: int, backwards: bool) -> int:
    """The pattern of so many cuts, with one more."""
    return (pattern * cuts + earlier) * 2 + backwards


def _reconnections(cuts: int) -> dict[Ends, list[Flip]]:
    """Each tour that the cuts allow, as the order of their ends, with the fewest flips to it."""
    found: dict[Ends, list[Flip]] = {tuple(range(2 * cuts)): []}
    frontier = list(found)
    for ends in frontier:
        for i, j in combinations(range(0, 2 * cuts, 2), 2):
            if (flipped := ends[: i + 1] + ends[j:i:-1] + ends[j + 1 :]) not in found:
                found[flipped] = [*found[ends], (ends[i], ends[i + 1], ends[j], ends[j + 1])]
                frontier.append(flipped)
    return found


def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    patterns = int(np.prod(np.arange(2, 2 * LARGEST, 2)))
    counts = np.zeros((LARGEST + 1, patterns), np.uint8)
    flips = np.zeros((LARGEST + 1, patterns, LARGEST + 1, 4), np.uint8)
    for cuts in range(2, LARGEST + 1):
        for ends, steps in _reconnections(cuts).items():
            t, pattern = [0, 1], 0
            while near := ends[ends.index(t[-1]) ^ 1]:  # along the added edge, until back at t0
                earlier = sum(end < near for end in t[2::2])
                pattern = extended(pattern, len(t) // 2, earlier, bool(near & 1))
                t += [near, near ^ 1]
            if len(t) == 2 * cuts:
                counts[cuts, pattern] = len(steps)
                flips[cuts, pattern, : len(steps)] = [[t.index(end) for end in f] for f in steps]
    return counts, flips


# By the number of cuts and the pattern: how many flips make the exchange (0 if it leaves no tour),
# and the four ends of each as indices of t.
FLIP_COUNTS, FLIPS = _tables()
