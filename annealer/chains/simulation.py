"""Paths of a chain, in compiled code."""

import numpy as np
from scipy import sparse

from annealer import files
from annealer.chains.matrices import Floats, Indices, Matrix, Sparse
from annealer.compile.kernel import compiled, kernel

_CHUNK = 2**20  # steps between chances to notice Ctrl-C


def cumulative_rows(matrix: Sparse) -> Floats:
    """For each entry of a CSR array, the sum of its row up to and including it."""
    # Row by row: differences of one long running sum would lose the small entries.
    sums, lengths = matrix.data.copy(), np.diff(matrix.indptr)
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        entries = matrix.indptr[rows, None] + np.arange(lengths[rows[0]])
        sums[entries] = sums[entries].cumsum(axis=1)
    return sums


class Simulator:
    def __init__(self, matrix: Matrix) -> None:
        rows = sparse.csr_array(matrix)
        self.tables = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
        self.cumulative = cumulative_rows(rows)
        self.walk = compiled(_walk)

    def path(self, start: int, steps: int, rng: np.random.Generator) -> Indices:
        files.require_memory(8 * steps, f"a path of {steps:,} steps")
        path = np.empty(steps + 1, dtype=np.int64)
        path[0] = start
        for done in range(0, steps, _CHUNK):
            part = path[done : done + _CHUNK + 1]
            self.walk(*self.tables, self.cumulative, rng.random(len(part) - 1), part)
        return path


@kernel
def _walk(bounds: Indices, targets: Indices, sums: Floats, draws: Floats, path: Indices) -> None:
    for step in range(len(draws)):
        # The search ends on one of the row's own entries, even if their sum falls short of 1.
        low, high = bounds[path[step]], bounds[path[step] + 1] - 1
        while low < high:
            middle = (low + high) // 2
            if draws[step] < sums[middle]:
                high = middle
            else:
                low = middle + 1
        path[step + 1] = targets[low]
