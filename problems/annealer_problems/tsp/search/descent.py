"""Lin-Kernighan descent, whose step is the best sequential exchange of a few edges.

From a cut edge t0-t1, the search adds an edge from the loose end to one of its candidates and cuts
an edge there, for as long as the cuts outweigh the additions. If joining the loose end to t0 gives
a shorter tour, that is kept. If not, the most promising exchange is made on trial, and the search
goes on from it.
"""

import math

import numpy as np

from annealer import kernel
from annealer_problems.tsp.metric import Index, distance
from annealer_problems.tsp.search.candidates import Graph
from annealer_problems.tsp.search.exchanges import FLIP_COUNTS, FLIPS, LARGEST, extended
from annealer_problems.tsp.search.tour import (
    JOURNAL,
    LOCKED,
    QUEUE,
    Tour,
    are_linked,
    locate,
    same_edge,
    settle,
    side_of,
    take_back,
    try_flip,
)

DEPTH = 30  # exchanges on trial at once


@kernel(allocates=False)
def descend(graph: Graph, tour: Tour, change: float) -> float:
    """Search from each queued edge. Returns the change in length, which begins as the kick's."""
    counts = tour.counts[0]
    while counts["head"] < counts["tail"]:
        start, loose = tour.queue[counts["head"] % QUEUE, 0], tour.queue[counts["head"] % QUEUE, 1]
        counts["head"] += 1
        gain = _improve(graph, tour, start, loose) if are_linked(tour, start, loose) else 0.0
        if gain:
            settle(tour, graph.metric)
            change -= gain
            if abs(change) <= graph.noise:  # the kick is undone, and this tour has been searched
                break
    return change


@kernel(inline=True, allocates=False)
def _improve(graph: Graph, tour: Tour, start: int, loose: int) -> float:
    """The gain of the flips that this leaves on trial, or 0 if it leaves none."""
    counts, levels = tour.counts[0], tour.levels
    gain = tour.savings[start, side_of(tour, start, loose)]
    levels[0]["near"], levels[0]["far"] = start, loose
    for _ in range(DEPTH):
        if gain == LOCKED or counts["flips"] + LARGEST >= JOURNAL:
            break
        cuts, pattern, gain, closes = _best_exchange(graph, tour, gain)
        if not cuts:
            break
        for flip in range(FLIP_COUNTS[cuts, pattern]):
            a, b, c, d = FLIPS[cuts, pattern, flip]
            try_flip(tour, _end(tour, a), _end(tour, b), _end(tour, c), _end(tour, d))
        if closes:
            return float(gain)
        levels[0]["far"] = levels[cuts - 1]["best_far"]
    take_back(tour, counts["settled"])
    return 0.0


@kernel(inline=True, allocates=False)
def _best_exchange(graph: Graph, tour: Tour, gain: float) -> tuple[int, int, float, bool]:
    """Search depth first. Gives the cuts (0 for none), pattern and gain, and whether it closes.

    The ends of the exchange are left in the levels, as their best.
    """
    levels, start = tour.levels, tour.levels[0]["near"]
    allowance = graph.penalties[start] - graph.noise
    levels[0]["gain"], levels[1]["tried"] = gain, 0
    best_cuts, best_pattern, best_gain, best_promise = 0, 0, 0.0, -math.inf
    depth, known = 1, 0  # the pattern is worked out only on demand, and holds for `known` levels
    while depth:
        above, level = levels[np.uint32(depth - 1)], levels[np.uint32(depth)]
        loose = above["far"]
        choice, side = np.uint32(level["tried"] >> 1), np.uint32(level["tried"] & 1)
        level["tried"] += 1
        if graph.reach[loose, choice] >= above["gain"] + allowance:
            depth -= 1
            continue
        near = graph.candidates[loose, choice]
        if are_linked(tour, loose, near):
            level["tried"] += 1
            continue
        far, saving = tour.links[near, side], tour.savings[near, side]
        if saving == LOCKED or _is_cut(tour, depth, near, far):
            continue
        gain = above["gain"] - graph.lengths[loose, choice] + saving
        if gain + allowance <= graph.reach[far, 0]:
            continue
        level["near"], level["far"], level["gain"] = near, far, gain
        known = min(known, depth)
        closed = gain - distance(graph.metric, far, start)
        deepest = depth + 1 == LARGEST
        promise = gain + graph.penalties[far]
        if closed > graph.noise or (deepest and promise > best_promise):
            pattern, known = _pattern(tour, known, depth), depth + 1
            if FLIP_COUNTS[depth + 1, pattern]:
                for each in levels[: depth + 1]:
                    each["best_near"], each["best_far"] = each["near"], each["far"]
                if closed > graph.noise:
                    return depth + 1, pattern, closed, True
                best_cuts, best_pattern, best_gain, best_promise = depth + 1, pattern, gain, promise
        if not deepest:
            depth += 1
            levels[np.uint32(depth)]["tried"] = 0
    return best_cuts, best_pattern, best_gain, False


@kernel(inline=True, allocates=False)
def _is_cut(tour: Tour, depth: int, a: int, b: int) -> bool:
    found = False
    for index in range(depth):
        found |= same_edge(a, b, tour.levels[index]["near"], tour.levels[index]["far"])
    return found


@kernel(inline=True, allocates=False)
def _pattern(tour: Tour, known: int, depth: int) -> int:
    """The pattern of the cuts down to a depth. The first level keeps its place and direction."""
    levels, origin = tour.levels, tour.levels[0]
    for index in range(known, depth + 1):
        level = levels[np.uint32(index)]
        place, forwards = locate(tour, level["near"], level["far"])
        if not index:
            origin["offset"], origin["tried"] = place, forwards
            continue
        offset = place - origin["offset"] if origin["tried"] else origin["offset"] - place
        level["offset"] = offset = offset + len(tour.links) * (offset < 0)
        earlier = 0
        for other in range(1, index):
            earlier += levels[np.uint32(other)]["offset"] < offset
        level["pattern"] = extended(
            levels[np.uint32(index - 1)]["pattern"], index, earlier, forwards != origin["tried"]
        )
    return int(levels[depth]["pattern"])


@kernel(inline=True, allocates=False)
def _end(tour: Tour, index: int) -> Index:
    level = tour.levels[index >> 1]
    return level["best_far"] if index & 1 else level["best_near"]
