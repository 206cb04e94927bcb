"""Communicating classes and their periods, which depend only on which entries are positive."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from annealer.chains.matrices import Indices, Matrix, is_sparse, keep_entries, rows_of


class Classes:
    """Classes are numbered in the order of their first states."""

    def __init__(self, matrix: Matrix) -> None:
        self.size = matrix.shape[0]
        if not is_sparse(matrix) and matrix.all():  # spares a dense chain the graph
            self.of_state: Indices = np.zeros(self.size, dtype=int)
            self.first_states: Indices = np.zeros(1, dtype=int)
            self.closed: NDArray[np.bool_] = np.ones(1, dtype=bool)
            self.periods = np.ones(1, dtype=int)
            return
        graph = sparse.csr_array(matrix)
        count, found = csgraph.connected_components(graph, connection="strong")
        firsts = np.unique(found, return_index=True)[1]
        self.first_states = np.sort(firsts)
        self.of_state = np.searchsorted(self.first_states, firsts)[found].astype(found.dtype)
        sources = self.of_state[rows_of(graph)]
        self._inside = sources == self.of_state[graph.indices]
        self._graph = graph
        self.closed = np.ones(count, dtype=bool)
        self.closed[sources[~self._inside]] = False

    @cached_property
    def periods(self) -> Indices:
        """The gcd of each class's cycle lengths; 0 for a lone state that never returns."""
        graph = self._graph if self._inside.all() else keep_entries(self._graph, self._inside)
        # With distances d from one state, it is also the gcd of d(i) + 1 - d(j) over the edges.
        distance = csgraph.dijkstra(
            graph, indices=self.first_states, unweighted=True, min_only=True
        ).astype(graph.indices.dtype)
        sources = rows_of(graph)
        periods = np.zeros(len(self.closed), dtype=distance.dtype)
        np.gcd.at(periods, self.of_state[sources], distance[sources] + 1 - distance[graph.indices])
        return periods

    @property
    def recurrent(self) -> NDArray[np.bool_]:
        """For each state, whether its class is closed."""
        return self.closed[self.of_state]

    def members(self, *, closed_only: bool = False) -> list[Indices]:
        states = np.flatnonzero(self.recurrent) if closed_only else np.arange(self.size)
        states = states[np.argsort(self.of_state[states], kind="stable")]
        return np.split(states, np.flatnonzero(np.diff(self.of_state[states])) + 1)


def reaching(matrix: Matrix, targets: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The states from which some path leads to a target."""
    backwards = sparse.csr_array(matrix).T
    steps = csgraph.dijkstra(
        backwards, indices=np.flatnonzero(targets), unweighted=True, min_only=True
    )
    return np.asarray(np.isfinite(steps))
