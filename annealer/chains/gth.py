"""Gaussian elimination without subtraction (Grassmann, Taksar and Heyman), for dense chains.

Each pivot is the sum of the probabilities of leaving a state, never 1 minus that of staying. So
every result, however small, is right in relative terms, also on a nearly reducible chain.
"""

from typing import Literal

import numpy as np
from scipy.linalg import solve_triangular

from annealer.chains.matrices import Floats, Matrix, dense
from annealer.chains.wide import Wide
from annealer.errors import InputError

Transposed = Literal["N", "T"]

_LEAF = 48  # larger blocks are halved, so that BLAS does nearly all the work


class Underflow(InputError):
    def __init__(self, state: int = 0) -> None:
        self.state = state
        super().__init__(
            "some states are left with a probability under 1e-308, which floats cannot hold."
        )


def factor(moves: Floats, exits: Floats, offset: int = 0) -> None:
    """Eliminate the states in order, in place. `exits` leave them all; the diagonal is ignored.

    As state k goes, row k gets the law of its next move among the later states, column k their
    probabilities of moving to k, and the diagonal its probability of moving at all.
    """
    size = len(moves)
    if size <= _LEAF:
        work = np.column_stack([moves, exits])
        for k in range(size):
            onward = work[k, k + 1 :]
            work[k, k] = pivot = onward.sum()
            if not pivot > 1e-300:
                raise Underflow(offset + k)
            onward /= pivot
            work[k + 1 :, k + 1 :] += work[k + 1 :, k, None] * onward
        moves[:] = work[:, :size]
        return
    half = size // 2
    first, out = moves[:half, :half], moves[:half, half:]
    back, second = moves[half:, :half], moves[half:, half:]
    factor(first, exits[:half] + out.sum(axis=1), offset)
    triangles = _triangles(first)
    out[:] = _forward(triangles, out)
    back[:] = _backward(triangles, back.T, trans="T").T
    second += back @ out
    factor(second, exits[half:] + back @ _forward(triangles, exits[:half]), offset + half)


def solve(moves: Matrix, exits: Floats, rewards: Floats) -> Floats:
    """x = rewards + P x, where P is `moves` with the diagonal that `exits` leave over."""
    factors = dense(moves, copies=3)
    factor(factors, exits)
    triangles = _triangles(factors)
    return _backward(triangles, _forward(triangles, rewards))


def stationary(moves: Matrix) -> Wide:
    """The stationary law of an irreducible chain, not normalised."""
    work = dense(moves, copies=2)
    factors = work[:-1, :-1]
    factor(factors, work[:-1, -1])
    triangles = _triangles(factors)
    work[-1, :-1] = _backward(triangles, work[-1, :-1], trans="T")
    law = np.append(_forward(triangles, work[-1, :-1], trans="T"), 1.0)
    if law.min() > 1e-150 and law.max() < 1e150:
        return Wide.of(law)
    wide = Wide.of(np.ones(len(work)))  # the same substitution, where floats may not reach
    for k in reversed(range(len(factors))):
        inflow = wide.at(slice(k + 1, None)).times(Wide.of(work[k + 1 :, k])).sum()
        wide.put(k, inflow.over(Wide.of(work[k, k])))
    return wide


def _triangles(factors: Floats) -> Floats:
    """L and the unit triangle U of I - P = L U. Their signs make each substitution a sum."""
    triangles = -factors
    np.fill_diagonal(triangles, factors.diagonal())
    return triangles


def _forward(triangles: Floats, values: Floats, trans: Transposed = "N") -> Floats:
    return solve_triangular(triangles, values, trans, lower=True, check_finite=False)


def _backward(triangles: Floats, values: Floats, trans: Transposed = "N") -> Floats:
    return solve_triangular(triangles, values, trans, unit_diagonal=True, check_finite=False)
