"""The state of the large-step move: a tour that changes by flips, with a journal to undo them.

A flip is a 2-opt move. It is first made on trial: the links change, but the ranking does not, and
its ranks are found by replaying the flips on trial. Most are taken back at that stage, in O(1).
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import kernel
from annealer_problems.tsp.metric import Floats, Index, Metric, Nodes, distance, distances, is_fixed
from annealer_problems.tsp.search.ranking import Ranking, rank, ranking_of, reverse

LOCKED = -math.inf  # the saving of an edge that may not be cut: a fixed one, or one on trial
JOURNAL = QUEUE = 512

# The edges a-b and c-d, with these savings, became a-c and b-d, which reversed low to high.
FLIP = np.dtype(
    [*((end, np.uint32) for end in "abcd"), ("low", np.int32), ("high", np.int32)]
    + [("saving_ab", np.float64), ("saving_cd", np.float64)]
)
# A level of the search for an exchange: the edge that it cuts, and how far the search has come.
LEVEL = np.dtype(
    [("near", np.uint32), ("far", np.uint32), ("best_near", np.uint32), ("best_far", np.uint32)]
    + [("gain", np.float64), ("tried", np.int64), ("offset", np.int64), ("pattern", np.int64)]
)
# The places in the journal and in the queue, and where the first descent began and has come to.
_COUNTED = "flips", "settled", "head", "tail", "origin", "swept"
COUNTS = np.dtype([(name, np.int64) for name in _COUNTED])


class Tour(NamedTuple):
    links: Nodes  # each node's two neighbours, in no order
    savings: Floats  # what cutting each of these edges saves
    ranking: Ranking
    journal: NDArray[Any]  # the flips of this proposal: first the settled, then those on trial
    queue: Nodes  # a ring of the edges from which a descent will search
    levels: NDArray[Any]  # they also hold the four cuts of a kick
    counts: NDArray[Any]  # one record


def tour_of(metric: Metric, order: NDArray[Any]) -> Tour:
    order = order.astype(np.uint32)
    after = np.roll(order, -1)
    lengths = distances(metric, order, after)
    if len(metric.partners):
        lengths[(metric.partners[order] == after[:, None]).any(1)] = LOCKED
    links, savings = np.empty((len(order), 2), np.uint32), np.empty((len(order), 2))
    links[order, 0], savings[order, 0] = after, lengths
    links[after, 1], savings[after, 1] = order, lengths
    journal, queue = np.zeros(JOURNAL, FLIP), np.zeros((QUEUE, 2), np.uint32)
    levels, counts = np.zeros(4, LEVEL), np.zeros(1, COUNTS)
    return Tour(links, savings, ranking_of(order), journal, queue, levels, counts)


@kernel(inline=True, allocates=False)
def side_of(tour: Tour, node: int, neighbour: int) -> Index:
    return np.uint32(tour.links[node, 0] != neighbour)


@kernel(inline=True, allocates=False)
def are_linked(tour: Tour, a: int, b: int) -> bool:
    return bool((tour.links[a, 0] == b) | (tour.links[a, 1] == b))


@kernel(inline=True, allocates=False)
def locate(tour: Tour, a: int, b: int) -> tuple[int, bool]:
    """The rank after which the edge a-b lies, and whether the ranks run from a to b."""
    counts, i, j = tour.counts[0], rank(tour.ranking, a), rank(tour.ranking, b)
    for flip in tour.journal[counts["settled"] : counts["flips"]]:
        low, high = flip["low"], flip["high"]
        i = low + high - i if (low <= i) & (i <= high) else i
        j = low + high - j if (low <= j) & (j <= high) else j
    forwards = (j == i + 1) | (j < i - 1)
    return i if forwards else j, forwards


@kernel(inline=True, allocates=False)
def try_flip(tour: Tour, a: int, b: int, c: int, d: int) -> None:
    """Replace a-b and c-d, which run the same way, by a-c and b-d."""
    if b == c or a == d:
        return
    one, other = locate(tour, a, b)[0], locate(tour, c, d)[0]
    counts = tour.counts[0]
    flip = tour.journal[counts["flips"]]
    counts["flips"] += 1
    flip["a"], flip["b"], flip["c"], flip["d"] = a, b, c, d
    flip["low"], flip["high"] = min(one, other) + 1, max(one, other)
    flip["saving_ab"] = relink(tour, a, b, c, LOCKED)
    flip["saving_cd"] = relink(tour, c, d, a, LOCKED)
    relink(tour, b, a, d, LOCKED)
    relink(tour, d, c, b, LOCKED)


@kernel(inline=True, allocates=False)
def take_back(tour: Tour, keep: Index) -> None:
    """Undo all but so many of the journal's flips."""
    counts = tour.counts[0]
    for index in range(counts["flips"] - 1, keep - 1, -1):
        flip = tour.journal[index]
        a, b, c, d = flip["a"], flip["b"], flip["c"], flip["d"]
        relink(tour, a, c, b, flip["saving_ab"])
        relink(tour, b, d, a, flip["saving_ab"])
        relink(tour, c, a, d, flip["saving_cd"])
        relink(tour, d, b, c, flip["saving_cd"])
        if index < counts["settled"]:
            reverse(tour.ranking, np.int64(flip["low"]), np.int64(flip["high"]))
    counts["flips"], counts["settled"] = keep, min(keep, counts["settled"])


@kernel(allocates=False)
def settle(tour: Tour, metric: Metric) -> None:
    """Make the flips on trial real, and queue the edges that they have added."""
    counts = tour.counts[0]
    for flip in tour.journal[counts["settled"] : counts["flips"]]:
        reverse(tour.ranking, np.int64(flip["low"]), np.int64(flip["high"]))
        for a, b in ((flip["a"], flip["c"]), (flip["b"], flip["d"])):
            if are_linked(tour, a, b) and not is_fixed(metric, a, b):
                length = distance(metric, a, b)
                tour.savings[a, side_of(tour, a, b)] = tour.savings[b, side_of(tour, b, a)] = length
                if not _is_back(tour, a, b):
                    enqueue(tour, a, b)
                    enqueue(tour, b, a)
    counts["settled"] = counts["flips"]


@kernel(inline=True, allocates=False)
def _is_back(tour: Tour, a: int, b: int) -> bool:
    """Whether this proposal had cut the edge. If so, it has been searched from before."""
    found = False
    for flip in tour.journal[: tour.counts[0]["settled"]]:
        found |= same_edge(a, b, flip["a"], flip["b"]) | same_edge(a, b, flip["c"], flip["d"])
    return found


@kernel(inline=True)
def same_edge(a: int, b: int, c: int, d: int) -> bool:
    return ((a == c) & (b == d)) | ((a == d) & (b == c))


@kernel(inline=True, allocates=False)
def enqueue(tour: Tour, a: Index, b: Index) -> None:
    counts = tour.counts[0]
    if counts["tail"] - counts["head"] < QUEUE:
        tour.queue[counts["tail"] % QUEUE, 0], tour.queue[counts["tail"] % QUEUE, 1] = a, b
        counts["tail"] += 1


@kernel(inline=True, allocates=False)
def relink(tour: Tour, node: int, old: int, new: int, saving: float) -> float:
    """Change one end of an edge, and return the saving that it had."""
    side = side_of(tour, node, old)
    former = tour.savings[node, side]
    tour.links[node, side], tour.savings[node, side] = new, saving
    return float(former)
