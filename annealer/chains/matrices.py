"""Transition matrices, dense or sparse: making them, checking them, and what all else needs."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from annealer import files
from annealer.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.integer[Any]]
Sparse: TypeAlias = "sparse.csr_array[np.float64]"
Matrix: TypeAlias = Any  # a dense array or a sparse CSR array, which share their arithmetic
Labels: TypeAlias = Sequence[Hashable]

ROUNDING = 1e-9  # a row that is this near to 1 is not worth a note
# Entries typed with two decimals are each off by less than 0.005.
_TYPING_PER_ENTRY, _TYPING_PER_ROW = 0.00499, 0.0201


class BadRow(InputError):
    """It keeps the row, from which a reader can tell the line."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def is_sparse(matrix: Any) -> bool:
    return sparse.issparse(matrix)


def square_matrix(source: Any) -> Matrix:
    """A copy in floats: an array, or a CSR array with no repeated or zero entries."""
    matrix: Matrix
    if is_sparse(source):
        matrix = sparse.csr_array(source, dtype=float, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    else:
        try:
            matrix = np.array(source, dtype=float, order="C")
        except (TypeError, ValueError):
            raise InputError("a matrix needs rows of numbers, all of one length.") from None
    if matrix.ndim != 2 or not matrix.shape[0] == matrix.shape[1] > 0:
        raise InputError(f"the matrix should be square and not empty; its shape is {matrix.shape}.")
    return matrix


def require_nonnegative(matrix: Matrix, labels: Labels) -> None:
    values = matrix.data if is_sparse(matrix) else matrix
    if values.size and not (values.min() >= 0 and values.max() < np.inf):
        entries = sparse.coo_array(matrix)
        bad = int(np.argmin((entries.data >= 0) & (entries.data < np.inf)))
        row, column = int(entries.row[bad]), int(entries.col[bad])
        raise BadRow(
            f"the entry from state {labels[row]} to state {labels[column]} is "
            f"{entries.data[bad]:g}; it should be a finite number of at least 0.",
            row,
        )


def make_stochastic(matrix: Matrix, labels: Labels) -> tuple[Matrix, list[str]]:
    """The matrix with rows that sum to 1, and a note if that took more than rounding."""
    require_nonnegative(matrix, labels)
    sums = matrix.sum(axis=1)
    errors = np.abs(sums - 1)
    if errors.max() <= 1e-14:
        return matrix, []
    if not (fits := sum_to_one(matrix)).all():
        row = int(fits.argmin())
        if sum_to_one(matrix.T).all():
            raise InputError(
                "the columns sum to 1, not the rows. Row i should hold the probabilities of "
                "going from state i, so transpose the matrix."
            )
        raise BadRow(f"the row of state {labels[row]} sums to {sums[row]:.6g}, not 1.", row)
    worst, count = int(errors.argmax()), int((errors > ROUNDING).sum())
    note = (
        f"Renormalised {count:,} row{'s' * (count > 1)} to sum to 1; "
        f"that of state {labels[worst]} summed to {sums[worst]:.10g}."
    )
    return scale_rows(matrix, 1 / sums), [note] if count else []


def sum_to_one(matrix: Matrix) -> NDArray[np.bool_]:
    """Which rows sum to 1, give or take the decimals that were left off in typing them."""
    allowed = np.minimum(_TYPING_PER_ENTRY * (matrix > 0).sum(axis=1), _TYPING_PER_ROW)
    return np.asarray(np.abs(matrix.sum(axis=1) - 1) <= allowed)


def scale_rows(matrix: Matrix, factors: Floats) -> Matrix:
    if not is_sparse(matrix):
        return matrix * factors[:, None]
    data = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def rows_of(matrix: Sparse) -> Indices:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=matrix.indices.dtype), np.diff(matrix.indptr))


def keep_entries(matrix: Sparse, keep: NDArray[np.bool_]) -> Sparse:
    kept = matrix.copy()
    kept.data *= keep
    kept.eliminate_zeros()
    return kept


def off_diagonal(matrix: Matrix) -> Sparse:
    matrix = sparse.csr_array(matrix)
    return keep_entries(matrix, rows_of(matrix) != matrix.indices)


def with_diagonal(moves: Sparse) -> Sparse:
    """The transition matrix that stays put with whatever probability these moves leave over."""
    rest: Floats = 1 - moves.sum(axis=1)
    # What rounding leaves over must not become a loop, which would hide a period.
    rest[rest < 4 * np.finfo(float).eps * np.sqrt(np.diff(moves.indptr))] = 0
    return sparse.csr_array(moves + sparse.diags_array(rest))


def block(matrix: Matrix, states: Indices) -> Matrix:
    """The rows and columns of some states, which are in order."""
    return matrix if len(states) == matrix.shape[0] else matrix[states][:, states]


def dense(matrix: Matrix, copies: int = 1) -> Floats:
    """An array of the caller's own, if there is memory for this many."""
    rows, columns = matrix.shape
    files.require_memory(8 * copies * rows * columns, f"a dense matrix of {rows:,} states")
    return matrix.toarray() if is_sparse(matrix) else np.array(matrix)
