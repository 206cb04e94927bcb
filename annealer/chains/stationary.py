"""Stationary laws, by the quickest method that keeps small masses right in relative terms."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from annealer.chains import gth
from annealer.chains.classes import Classes
from annealer.chains.matrices import (
    Floats,
    Matrix,
    Sparse,
    block,
    dense,
    is_sparse,
    off_diagonal,
    rows_of,
)
from annealer.chains.reduction import Reduction
from annealer.chains.wide import Wide

_BALANCED = 1e-13  # the relative imbalance of a pair that rounding explains
_SETTLED = 1e-13
_ITERATIONS = 2000
_TINY = 30  # states for which sparse arithmetic is all overhead


def stationary_masses(matrix: Matrix, classes: Classes) -> Wide:
    """Each state's mass in the stationary law of its own class; 0 for a transient state."""
    masses = Wide.of(classes.recurrent.astype(float))
    members = classes.members(closed_only=True)
    order, end = np.concatenate(members), 0
    if len(members) > 1 or len(order) < classes.size:
        matrix = matrix[order][:, order]  # once, as slices are much cheaper than such indexing
    for states in members:
        start, end = end, end + len(states)
        if len(states) > 1:
            part = matrix[start:end, start:end]
            law = _of_irreducible(dense(part) if len(states) <= _TINY else part)
            masses.put(states, law.over(law.sum()))
    return masses


def _of_irreducible(matrix: Matrix) -> Wide:
    if not is_sparse(matrix):
        try:
            return gth.stationary(matrix)
        except gth.Underflow:
            return _of_irreducible(sparse.csr_array(matrix))
    moves = off_diagonal(matrix)
    if (law := _by_detailed_balance(moves)) is not None:
        return law
    reduction = Reduction(moves, np.zeros(moves.shape[0]))
    reduction.shrink(max_entries=1.5 * moves.nnz)
    # A well-connected chain fills in hopelessly, but it also mixes fast.
    if len(reduction.exits) > 2000 and (settled := _by_iteration(reduction.moves)) is not None:
        return reduction.extend(Wide.of(settled))
    reduction.shrink()
    return reduction.extend(_by_elimination(reduction.moves))


def _by_detailed_balance(moves: Sparse) -> Wide | None:
    """The law that balances a spanning tree, if it balances every other pair too."""
    moves.sort_indices()
    backward = moves.T.tocsr()
    if not np.array_equal(moves.indices, backward.indices):  # some move has no way back
        return None
    parents = csgraph.breadth_first_order(moves, 0)[1]
    parents[0] = 0
    sources, targets = rows_of(moves), moves.indices
    ratios = Wide.of(moves.data).over(Wide.of(backward.data))
    law, in_tree = Wide.of(np.ones(len(parents))), parents[targets] == sources
    law.put(targets[in_tree], ratios.at(in_tree))
    while parents.any():  # each pass doubles the stretch of the path that is multiplied in
        law, parents = law.times(law.at(parents)), parents[parents]
    imbalance = law.at(sources).times(ratios).over(law.at(targets)).floats() - 1
    return law if np.abs(imbalance).max() <= _BALANCED else None


def _by_iteration(moves: Sparse) -> Floats | None:
    """The law on which two very different starts agree in every entry, if they soon do.

    A small residual would prove nothing: each block of a nearly reducible chain keeps its mass.
    """
    leaving: Floats = moves.sum(axis=1)[:, None]
    if not leaving.all():
        return None
    inflow, size = moves.T.tocsr(), len(leaving)
    flows = np.column_stack([np.full(size, 1 / size), np.arange(size) == 0])
    for iteration in range(_ITERATIONS):
        flows = 0.25 * flows + 0.75 * (inflow @ (flows / leaving))  # lazy, in case of a period
        if iteration % 10 == 0:
            flows /= flows.sum(axis=0)
            if flows.all() and np.allclose(flows[:, 0], flows[:, 1], rtol=_SETTLED, atol=0):
                return np.asarray(flows[:, 0] / leaving[:, 0])
            if iteration == _ITERATIONS // 10 and np.abs(np.diff(flows)).sum() > 0.1:
                break  # too slow to get there
    return None


def _by_elimination(moves: Sparse) -> Wide:
    """Climbs may have underflowed to 0. That is harmless while a single well holds the mass."""
    classes = Classes(moves)
    if classes.closed.sum() > 1:
        raise gth.Underflow
    (states,) = classes.members(closed_only=True)
    law = Wide.of(classes.recurrent.astype(float))
    if len(states) > 1:
        try:
            law.put(states, gth.stationary(block(moves, states)))
        except gth.Underflow as error:  # the bottom of the well has to go last
            states = np.append(np.delete(states, error.state), states[error.state])
            law.put(states, gth.stationary(moves[states][:, states]))
    return law
