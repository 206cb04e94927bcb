"""One step of the laws for each row of acceptance chances. Laws are columns: [state, start]."""

from typing import NamedTuple, Self

import numpy as np

from annealer.chains.matrices import Floats, Indices
from annealer.compile.kernel import kernel
from annealer.convergence.landscape import Landscape


class Moves(NamedTuple):
    """Q off its diagonal, by source, with the column of each move's chance."""

    bounds: Indices
    target: Indices
    proposal: Floats
    change: Indices
    stay: Floats

    @classmethod
    def of(cls, landscape: Landscape) -> Self:
        moves = landscape.moves
        # Unsigned, which spares each look-up the test for a negative index.
        bounds, target, change = (
            indices.astype(np.uint32)
            for indices in (moves.indptr, moves.indices, landscape.changes.of_move)
        )
        return cls(bounds, target, moves.data, change, landscape.stay)


@kernel
def step_sparse(moves: Moves, chances: Floats, laws: Floats) -> Floats:
    size = len(laws)
    new = np.empty_like(laws)
    for step in range(len(chances)):
        new[:] = 0.0
        for state in range(size):
            stay = moves.stay[state]
            for move in range(moves.bounds[state], moves.bounds[state + 1]):
                taken = moves.proposal[move] * chances[step, moves.change[move]]
                stay += moves.proposal[move] - taken
                _add_row(new, moves.target[move], taken, laws, state)
            _add_row(new, state, stay, laws, state)
        laws, new = new, laws
    return laws


@kernel(inline=True, allocates=False, fastmath=True)
def _add_row(new: Floats, target: int, weight: float, laws: Floats, source: int) -> None:
    for start in range(laws.shape[1]):
        new[target, start] += weight * laws[source, start]


@kernel(fastmath=True)
def step_dense(moves: Moves, chances: Floats, laws: Floats) -> Floats:
    size = len(laws)
    new, matrix = np.empty_like(laws), np.zeros((size, size))
    for step in range(len(chances)):
        for state in range(size):
            stay = moves.stay[state]
            for move in range(moves.bounds[state], moves.bounds[state + 1]):
                taken = moves.proposal[move] * chances[step, moves.change[move]]
                stay += moves.proposal[move] - taken
                matrix[state, moves.target[move]] = taken
            matrix[state, state] = stay
        np.dot(matrix.T, laws, new)
        laws, new = new, laws
    return laws
