"""The heights that Hajek's theorem is about."""

import heapq

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from annealer.chains.matrices import Floats, Indices, keep_entries
from annealer.convergence.landscape import Landscape


def climbs(landscape: Landscape, goals: Indices) -> Floats:
    """The least climb with which each state reaches a goal; infinite where none does.

    With the global minima as goals, the greatest of these is the depth d*: a state that can climb
    to a lower one goes on from there without getting any higher than its own depth allows.
    """
    energies, incoming = landscape.energies, landscape.moves.T.tocsr()
    heights = np.full(len(landscape), np.inf)
    heights[goals] = energies[goals]
    flood = sorted(zip(heights[goals].tolist(), goals.tolist(), strict=True))
    while flood:
        height, state = heapq.heappop(flood)
        sources = incoming.indices[incoming.indptr[state] : incoming.indptr[state + 1]]
        for source in sources[np.isinf(heights[sources])].tolist():
            heights[source] = max(height, energies[source])
            heapq.heappush(flood, (heights[source], source))
    return np.asarray(heights - energies)


def irreversible_move(landscape: Landscape) -> tuple[int, int] | None:
    """A move with no way back that stays as low as it does, or None if Q is weakly reversible."""
    moves, energies = landscape.moves, landscape.energies
    one_way = sparse.coo_array((moves > 0) > (moves.T > 0))
    heights = np.maximum(energies[landscape.sources], energies[moves.indices])
    own_heights = np.maximum(energies[one_way.row], energies[one_way.col])
    for height in np.unique(own_heights):
        low = keep_entries(moves, heights <= height)
        _, classes = csgraph.connected_components(low, connection="strong")
        broken = (own_heights == height) & (classes[one_way.row] != classes[one_way.col])
        if broken.any():
            return int(one_way.row[broken][0]), int(one_way.col[broken][0])
    return None
