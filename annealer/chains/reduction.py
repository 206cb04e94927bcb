"""Sparse chains made smaller by the same elimination as `gth`, many unconnected states at once."""

from typing import NamedTuple

import numpy as np

from annealer import files
from annealer.chains import gth
from annealer.chains.matrices import (
    Floats,
    Indices,
    Matrix,
    Sparse,
    is_sparse,
    off_diagonal,
    rows_of,
    scale_rows,
)
from annealer.chains.wide import Wide

_SMALL = 500  # states that dense elimination takes in no time
_DENSE = 0.05  # the share of positive entries from which it is quicker


class Round(NamedTuple):
    gone: Indices
    kept: Indices
    pivots: Floats  # each gone state's probability of moving
    onward: Sparse  # and the law of that move, over the kept states
    inward: Sparse  # from the kept states to the gone


class Reduction:
    """The chain as it looks when it is watched on ever fewer states."""

    def __init__(self, matrix: Matrix, exits: Floats) -> None:
        self.moves: Matrix = off_diagonal(matrix) if is_sparse(matrix) else matrix
        self.exits = exits
        self.rounds: list[Round] = []

    @property
    def is_dense(self) -> bool:
        size = len(self.exits)
        return not is_sparse(self.moves) or size <= _SMALL or self.moves.nnz > _DENSE * size**2

    def shrink(self, max_entries: float = np.inf) -> None:
        """Go on until the rest is fit for dense elimination, or has filled in too far."""
        rng = np.random.default_rng(0)
        while not self.is_dense and 0 < self.moves.nnz <= max_entries:
            files.require_memory(100 * self.moves.nnz, "eliminating the states of this chain")
            self._eliminate(rng)

    def _eliminate(self, rng: np.random.Generator) -> None:
        moves, size = self.moves, len(self.exits)
        pivots = moves.sum(axis=1) + self.exits
        sources, targets = rows_of(moves), moves.indices
        # A state goes if it fills in fewer entries than its neighbours, and than most states.
        fill = np.diff(moves.indptr) * np.bincount(targets, minlength=size) + rng.random(size)
        fill[pivots < 1e-280] = np.inf
        goes = (fill <= 2 * np.quantile(fill, 0.5, method="lower")) & (fill < np.inf)
        goes[np.where(fill[sources] > fill[targets], sources, targets)] = False
        if not goes.any():
            raise gth.Underflow
        gone, kept = np.flatnonzero(goes), np.flatnonzero(~goes)
        onward, staying = scale_rows(moves[gone][:, kept], 1 / pivots[gone]), moves[kept]
        inward = staying[:, gone]
        self.moves = off_diagonal(staying[:, kept] + inward @ onward)
        self.exits = self.exits[kept] + inward @ (self.exits[gone] / pivots[gone])
        self.rounds.append(Round(gone, kept, pivots[gone], onward, inward))

    def extend(self, law: Wide) -> Wide:
        """The stationary law of the whole chain, from that of the rest."""
        for gone, kept, pivots, _, inward in reversed(self.rounds):
            flows = law.at(rows_of(inward)).times(Wide.of(inward.data))
            whole = Wide.of(np.zeros(len(gone) + len(kept)))
            whole.put(kept, law)
            whole.put(gone, flows.sums(inward.indices, len(gone)).over(Wide.of(pivots)))
            law = whole
        return law


def solve(moves: Matrix, exits: Floats, rewards: Floats) -> Floats:
    """`gth.solve` for any chain that leaves in the end. `rewards` has a column for each problem."""
    reduction = Reduction(moves, exits)
    reduction.shrink()
    earned = []
    for gone, kept, pivots, _, inward in reduction.rounds:
        earned.append(rewards[gone] / pivots[:, None])
        rewards = rewards[kept] + inward @ earned[-1]
    if reduction.is_dense:
        values = gth.solve(reduction.moves, reduction.exits, rewards)
    else:  # no moves are left
        values = rewards / reduction.exits[:, None]
    for gone, kept, _, onward, _ in reversed(reduction.rounds):
        whole = np.empty((len(gone) + len(kept), values.shape[1]))
        whole[kept], whole[gone] = values, earned.pop() + onward @ values
        values = whole
    return values
