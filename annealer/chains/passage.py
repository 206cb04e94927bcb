"""Where a chain ends up, and how long it takes to get somewhere."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from annealer import files
from annealer.chains import reduction
from annealer.chains.classes import Classes, reaching
from annealer.chains.matrices import Floats, Matrix, Sparse, block, dense, scale_rows


def hitting_times(matrix: Matrix, targets: NDArray[np.bool_]) -> Floats:
    """The mean steps from each state to a target: infinite where it may never arrive."""
    stopped = sparse.csr_array(scale_rows(matrix, (~targets).astype(float)), copy=True)
    stopped.eliminate_zeros()
    lost = ~reaching(stopped, targets)
    if lost.any():
        lost = reaching(stopped, lost)
    times = np.where(lost, np.inf, 0.0)
    if len(states := np.flatnonzero(~lost & ~targets)):
        exits = (matrix @ targets.astype(float))[states]
        with np.errstate(over="ignore"):
            steps = reduction.solve(block(matrix, states), exits, np.ones((len(states), 1)))
        times[states] = steps[:, 0]
    return times


def membership(classes: Classes) -> Sparse:
    """A row for each state and a column for each closed class, with 1 where it belongs."""
    states = np.flatnonzero(classes.recurrent)
    columns = (np.cumsum(classes.closed) - 1)[classes.of_state[states]]
    shape = classes.size, int(classes.closed.sum())
    return sparse.csr_array((np.ones(len(states)), (states, columns)), shape=shape)


def absorption(matrix: Matrix, classes: Classes) -> Sparse:
    """The probability of ending in each closed class (column) from each state (row)."""
    ends = membership(classes)
    if ends.shape[1] == 1:
        return sparse.csr_array(np.ones((classes.size, 1)))
    if not len(states := np.flatnonzero(~classes.recurrent)):
        return ends
    files.require_memory(32 * len(states) * ends.shape[1], "the table of absorption probabilities")
    entries = dense(matrix[states] @ ends)
    chances = sparse.coo_array(reduction.solve(block(matrix, states), entries.sum(axis=1), entries))
    return ends + sparse.csr_array((chances.data, (states[chances.row], chances.col)), ends.shape)
