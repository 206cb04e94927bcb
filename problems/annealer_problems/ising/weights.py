"""Weighted graphs and matrices in every form that Python users hold them, brought to one."""

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from annealer import InputError, files
from annealer_problems.ising.bonds import Dense, Floats, Graph, Sparse
from annealer_problems.ising.labels import Labels

MAX_VARIABLES = 100_000_000
MAX_TOTAL = 1e100  # of the sizes of all weights, so that even squared energies are finite
_BYTES_PER_VARIABLE = 250  # most of it for the dict of the solution

Form = Literal["matrix", "edges", "terms"]


class Weights(NamedTuple):
    """A square matrix, dense or sparse, with its entries where the user put them.

    A symmetric "matrix" or list of "edges" gives each pair twice. "terms" always add up.
    """

    labels: Labels
    entries: Any
    form: Form

    @classmethod
    def listed(
        cls, names: Sequence[Hashable], rows: Any, columns: Any, values: Any, form: Form
    ) -> "Weights":
        size = len(names)
        places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
        entries = sparse.csr_array((values, places), shape=(size, size), dtype=np.float64)
        return cls(Labels((size,), names), entries, form)

    def split(self, *, undirected: bool) -> tuple[Floats, Any]:
        """The diagonal, and a new symmetric matrix of the weight of each pair."""
        entries, diagonal = self.entries, self.entries.diagonal().copy()
        if not len(diagonal):
            raise InputError("has no variables.")
        largest = _largest(entries)
        if not np.isfinite(largest):
            listed = sparse.coo_array(entries)
            at = np.isfinite(listed.data).argmin()
            raise InputError(f"has {listed.data[at]} at [{listed.row[at]}, {listed.col[at]}].")
        if largest * entries.size >= MAX_TOTAL:
            raise InputError(f"has weights whose sum could pass {MAX_TOTAL:g}. Scale them down.")
        mirror = entries.T.tocsr() if _is_sparse(entries) else entries.T
        pairs = entries + mirror
        if undirected and self.form != "terms" and _overlap(entries, pairs, diagonal):
            if _largest(entries - mirror) <= 1e-12 * largest:
                pairs *= 0.5
            elif self.form == "matrix":
                _require_one_entry_a_pair(entries, mirror)
        if not _is_sparse(pairs):
            np.fill_diagonal(pairs, 0)
        elif diagonal.any():
            pairs = pairs - sparse.diags_array(pairs.diagonal())
        return diagonal, pairs


def bonds_of(pairs: Any, factor: float, fields: Floats) -> Graph:
    """The model whose couplings are a multiple of `pairs`, which it takes over."""
    if factor != 1:
        pairs *= factor
    size, is_sparse = len(fields), _is_sparse(pairs)
    if size >= 128 and _count(pairs) >= 0.3 * size**2:
        return Dense(size, fields, np.ascontiguousarray(pairs.toarray() if is_sparse else pairs))
    return Sparse.of(pairs if is_sparse else sparse.csr_array(pairs), fields)


def require_size(size: int) -> None:
    if size > MAX_VARIABLES:
        raise InputError(f"{size:,} variables are over the limit of {MAX_VARIABLES:,}.")
    files.require_memory(size * _BYTES_PER_VARIABLE, f"a model of {size:,} variables")


def from_graph(graph: Any, weight: str | None) -> Weights:
    """A list is a list of edges, whatever its shape."""
    networkx = sys.modules.get("networkx")  # whoever holds such a graph has imported it
    if networkx and isinstance(graph, networkx.Graph):
        form: Form = "edges" if graph.is_directed() else "terms"
        return _from_edges(_weighted_edges(graph, weight), graph.nodes, form)
    if isinstance(graph, list | tuple | set):
        return _from_edges(graph, (), "edges")
    if isinstance(graph, Mapping) or _is_sparse(graph) or hasattr(graph, "__array__"):
        return from_matrix(graph)
    raise InputError(
        f"should be a list of edges, a networkx graph, a dict or a matrix, not {graph!r:.60}."
    )


def from_matrix(matrix: Any) -> Weights:
    """A square array, nested lists, a scipy sparse matrix, or a dict from pairs to weights."""
    if isinstance(matrix, Mapping):
        if odd := [key for key in matrix if not (isinstance(key, tuple) and len(key) == 2)]:
            raise InputError(f"should have pairs such as (0, 1) as its keys, not {odd[0]!r:.60}.")
        return _from_edges(((*pair, value) for pair, value in matrix.items()), (), "edges")
    try:
        entries = matrix if _is_sparse(matrix) else np.asarray(matrix)
    except ValueError:
        raise InputError("has rows of different lengths.") from None
    if entries.dtype.kind not in "biuf":
        raise InputError(f"should be a matrix of real numbers, not {matrix!r:.60}.")
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1]:
        raise InputError(f"should be a square matrix, but has the shape {entries.shape}.")
    require_size(entries.shape[0])
    entries = entries.astype(np.float64, copy=False)
    entries = sparse.csr_array(entries) if _is_sparse(entries) else entries
    return Weights(Labels(entries.shape[:1]), entries, "matrix")


def _from_edges(edges: Iterable[Any], nodes: Iterable[Hashable], form: Form) -> Weights:
    places = {node: place for place, node in enumerate(nodes)}
    rows, columns, values, widths = [], [], [], set()
    for edge in edges:
        try:
            source, target, value = edge if len(edge) == 3 else (*edge, 1)
            rows.append(places.setdefault(source, len(places)))
            columns.append(places.setdefault(target, len(places)))
            is_sound = abs(value) < MAX_TOTAL and not isinstance(value, complex)
        except (TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise InputError(f"has {edge!r:.60}, which is not two nodes and a finite weight.")
        values.append(value)
        widths.add(len(edge))
    if len(widths) > 1:
        raise InputError("has some edges with a weight and some without.")
    return Weights.listed(list(places), rows, columns, np.array(values, np.float64), form)


def _weighted_edges(graph: Any, weight: str | None) -> Iterable[Any]:
    """Edges weigh 1 only on request, or where the graph has no attribute that could be meant."""
    edges = list(graph.edges(data=True))
    if weight is None or (weight == "weight" and not any(data for *_, data in edges)):
        return [(source, target) for source, target, _ in edges]
    for source, target, data in edges:
        if weight not in data:
            raise InputError(
                f"has no {weight!r} on the edge {(source, target)!r:.60}, which has {list(data)}. "
                "Set `weight` to the attribute that holds the weights, or to None for 1 on all."
            )
    return [(source, target, data[weight]) for source, target, data in edges]


def _is_sparse(matrix: Any) -> bool:
    return sparse.issparse(matrix)


def _largest(entries: Any) -> float:
    values = entries.data if _is_sparse(entries) else entries
    return float(max(values.max(initial=0), -values.min(initial=0)))


def _overlap(entries: Any, pairs: Any, diagonal: Floats) -> bool:
    """Whether a pair may have both its entries. Counting rules that out for a triangle."""
    return _count(pairs) < 2 * _count(entries) - int(np.count_nonzero(diagonal))


def _count(entries: Any) -> int:
    return int(entries.nnz if _is_sparse(entries) else np.count_nonzero(entries != 0))


def _require_one_entry_a_pair(entries: Any, mirror: Any) -> None:
    rows, columns = ((entries != 0) * (mirror != 0)).nonzero()
    if (rows != columns).any():
        row, column = divmod(int(abs(entries - mirror).argmax()), entries.shape[0])
        raise InputError(
            f"is neither symmetric nor triangular: it has {entries[row, column]:g} at "
            f"[{row}, {column}] and {entries[column, row]:g} at [{column}, {row}]."
        )
