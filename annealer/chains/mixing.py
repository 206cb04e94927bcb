"""How fast an ergodic chain forgets its start."""

import numpy as np
from scipy.sparse import linalg

from annealer import files
from annealer.chains.matrices import Floats, Matrix, dense, is_sparse
from annealer.errors import InputError

MAX_DENSE = 5000  # states, for work that grows with their cube
_MAX_DOUBLINGS = 1100  # more steps than a float can count
_MAX_WORK = 2e10  # products, in following one start a step at a time


def spectral_gap(matrix: Matrix, reversible: bool) -> float:
    """1 minus the second largest modulus of an eigenvalue. `reversible` includes irreducible."""
    size = matrix.shape[0]
    if size == 1:
        return 1.0
    if reversible:  # a symmetric matrix with the same eigenvalues
        root = matrix.sqrt() if is_sparse(matrix) else np.sqrt(matrix)
        matrix = root * root.T
    if not is_sparse(matrix) or size <= 1000:
        values = (np.linalg.eigvalsh if reversible else np.linalg.eigvals)(dense(matrix, copies=3))
    else:
        values = _outer_eigenvalues(matrix, reversible)
    return max(0.0, 1 - float(np.sort(np.abs(values))[-2]))


def _outer_eigenvalues(matrix: Matrix, symmetric: bool) -> Matrix:
    start = np.random.default_rng(0).random(matrix.shape[0])
    options = {"v0": start, "return_eigenvectors": False}
    find: Matrix = linalg.eigsh if symmetric else linalg.eigs
    try:
        return find(matrix, k=2 if symmetric else 6, ncv=40, maxiter=100, tol=1e-12, **options)
    except linalg.ArpackNoConvergence:
        if symmetric:  # they crowd the ends of [-1, 1], where inverting spreads them out
            top = find(matrix.tocsc(), k=2, sigma=1 + 1e-12, **options)
            # No eigenvalue lies under 2 min P(i, i) - 1, by Gershgorin's discs.
            if 1 - 2 * matrix.diagonal().min() <= top.min():
                return top
            return np.append(top, find(matrix.tocsc(), k=1, sigma=-1 - 1e-12, **options))
        if matrix.shape[0] <= MAX_DENSE:
            return np.linalg.eigvals(dense(matrix, copies=3))
        raise InputError("the eigenvalues of this chain lie too close to be told apart.") from None


def mixing_time(matrix: Matrix, law: Floats, epsilon: float, start: Floats | None) -> float:
    """The least k with a total variation of at most epsilon, from `start` or from every state."""
    size = len(law)

    def mixed(laws: Floats) -> bool:
        return bool(np.abs(laws - law).sum(axis=-1).max() / 2 <= epsilon)

    if size > MAX_DENSE:
        if start is None:
            raise InputError(f"with over {MAX_DENSE:,} states, the mixing time needs a `start`.")
        for steps in range(limit := int(_MAX_WORK / matrix.size)):
            if mixed(start):
                return steps
            start = start @ matrix
        raise InputError(f"the chain has not mixed after {limit:,} steps.")

    laws = np.eye(size) if start is None else start
    if mixed(laws):
        return 0
    powers = [dense(matrix)]
    while not mixed(powers[-1] if start is None else start @ powers[-1]):
        if len(powers) == _MAX_DOUBLINGS:
            return np.inf
        files.require_memory(powers[0].nbytes * (len(powers) + 3), "the mixing time of this chain")
        square = powers[-1] @ powers[-1]
        powers.append(square / square.sum(axis=1, keepdims=True))  # or rounding doubles too
    steps = 0  # the distance never grows, so the last unmixed step is found digit by digit
    for digit in reversed(range(len(powers) - 1)):
        if not mixed(later := laws @ powers[digit]):
            laws, steps = later, steps + 2**digit
    return steps + 1
