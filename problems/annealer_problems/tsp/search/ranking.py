"""Where each node stands in the tour, under reversals that cost O(sqrt n).

The nodes lie in fixed slots, and the slots are cut into pieces that the tour runs through forwards
or backwards. A reversal splits at most two pieces, then turns and reorders whole pieces. When the
pieces grow too many, the nodes are laid out afresh in the order of the tour.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import kernel
from annealer_problems.tsp.metric import Index, Nodes

Integers = NDArray[np.int32]
SPARE = 3  # the room for pieces, in multiples of their number in a fresh layout


class Ranking(NamedTuple):
    node: Nodes  # in each slot
    slot: Nodes  # of each node
    piece: Nodes  # of each node
    base: Integers  # of each piece: a node's rank is base + sign * slot
    sign: Integers
    sequence: Nodes  # the pieces in the order of the tour
    start: Integers  # the first rank at each place of the sequence, and then the number of nodes
    pieces: Integers  # their number, alone
    shift: int  # a fresh piece has 2 ** shift slots


def ranking_of(order: Nodes) -> Ranking:
    size = len(order)
    shift = max(7, round(math.log2(size) / 2) + 1)
    pieces = (size - 1 >> shift) + 1
    room = SPARE * pieces + 8
    slot = np.empty(size, np.uint32)
    slot[order] = np.arange(size)
    start = np.minimum(np.arange(room + 1) << shift, size).astype(np.int32)
    base, sign = np.zeros(room, np.int32), np.ones(room, np.int32)
    sequence, count = np.arange(room, dtype=np.uint32), np.array([pieces], np.int32)
    piece = slot >> np.uint32(shift)
    return Ranking(order.copy(), slot, piece, base, sign, sequence, start, count, shift)


def order_of(ranking: Ranking) -> NDArray[np.int64]:
    ranks = ranking.base[ranking.piece] + ranking.sign[ranking.piece] * ranking.slot
    order = np.empty(len(ranks), np.int64)
    order[ranks] = np.arange(len(ranks))
    return order


@kernel(inline=True, allocates=False)
def rank(ranking: Ranking, node: int) -> int:
    piece = ranking.piece[node]
    return int(ranking.base[piece] + ranking.sign[piece] * np.int64(ranking.slot[node]))


@kernel(inline=True, allocates=False)
def node_at(ranking: Ranking, rank: int) -> Index:
    piece = ranking.sequence[_place_of(ranking, rank)]
    return ranking.node[_slot_at(ranking, piece, rank)]


@kernel(allocates=False)
def reverse(ranking: Ranking, low: Index, high: Index) -> None:
    """Reverse the ranks from low to high."""
    place = _place_of(ranking, low)
    if high < ranking.start[place + 1]:
        piece = ranking.sequence[place]
        _reverse_slots(ranking, _slot_at(ranking, piece, low), _slot_at(ranking, piece, high))
        return
    if ranking.pieces[0] + 2 > len(ranking.sequence):
        _lay_out(ranking)
    first = _split(ranking, low)
    beyond = _split(ranking, high + 1)
    sequence, start = ranking.sequence[first:beyond], ranking.start[first : beyond + 1]
    for piece in sequence:
        ranking.base[piece] = low + high - ranking.base[piece]
        ranking.sign[piece] = -ranking.sign[piece]
    count = len(sequence)
    for i in range(count // 2 + 1):
        j = np.uint32(count - i)
        start[i], start[j] = low + high + 1 - start[j], low + high + 1 - start[i]
    for i in range(count // 2):
        j = np.uint32(count - 1 - i)
        sequence[i], sequence[j] = sequence[j], sequence[i]


@kernel(inline=True, allocates=False)
def _place_of(ranking: Ranking, rank: int) -> int:
    """The last place that starts at or before a rank."""
    place, count = 0, ranking.pieces[0] + 1
    while count > 1:
        half = count >> 1
        place += half * (ranking.start[np.uint32(place + half)] <= rank)
        count -= half
    return int(place)


@kernel(inline=True, allocates=False)
def _slot_at(ranking: Ranking, piece: int, rank: int) -> int:
    return int((rank - ranking.base[piece]) * ranking.sign[piece])


@kernel(inline=True, allocates=False)
def _reverse_slots(ranking: Ranking, one: int, other: int) -> None:
    low, high = min(one, other), max(one, other)
    for step in range((high - low + 1) // 2):
        i, j = np.uint32(low + step), np.uint32(high - step)
        a, b = ranking.node[i], ranking.node[j]
        ranking.node[i], ranking.node[j] = b, a
        ranking.slot[a], ranking.slot[b] = j, i


@kernel(inline=True, allocates=False)
def _split(ranking: Ranking, rank: int) -> int:
    """Make a piece start at this rank, and return its place."""
    sequence, start = ranking.sequence, ranking.start
    place = _place_of(ranking, rank)
    if start[place] == rank:
        return place
    old, new = sequence[place], ranking.pieces[0]
    ranking.pieces[0] += 1
    ranking.base[new], ranking.sign[new] = ranking.base[old], ranking.sign[old]
    start[new + 1] = start[new]
    for later in range(new, place, -1):
        to, source = np.uint32(later), np.uint32(later - 1)
        sequence[to], start[to] = sequence[source], start[source]
    start[place + 1] = rank
    # The shorter part becomes the new piece.
    shorter = place if rank - start[place] < start[place + 2] - rank else place + 1
    sequence[shorter] = new
    one, other = (
        _slot_at(ranking, old, start[shorter]),
        _slot_at(ranking, old, start[shorter + 1] - 1),
    )
    for node in ranking.node[min(one, other) : max(one, other) + 1]:
        ranking.piece[node] = new
    return place + 1


@kernel(inline=True, allocates=False)
def _lay_out(ranking: Ranking) -> None:
    size = len(ranking.node)
    for node in range(size):
        slot = np.uint32(rank(ranking, node))
        ranking.node[slot], ranking.slot[node] = node, slot
        ranking.piece[node] = slot >> ranking.shift
    pieces = ranking.pieces[0] = (size - 1 >> ranking.shift) + 1
    for piece in range(pieces):
        ranking.base[piece], ranking.sign[piece] = 0, 1
        ranking.sequence[piece], ranking.start[piece] = piece, piece << ranking.shift
    ranking.start[pieces] = size
