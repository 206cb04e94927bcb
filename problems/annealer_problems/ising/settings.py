"""The three problems as users set them up. Each builds the same kind of spin model."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from annealer import File, InputError, Problem, Purpose, files

if TYPE_CHECKING:
    from annealer_problems.ising.model import SpinModel
    from annealer_problems.ising.weights import Weights

MAX_SITES = 2**31 - 1
_BYTES_PER_SITE = 16


class _Spins(Problem):
    sources: ClassVar[tuple[str, ...]]
    """The keys that can give the model, of which exactly one must."""

    file: File | None = Field(None, description="The file of weights.")
    encoding: str = Field("utf-8", description="The file's text encoding.")
    move: Literal["auto", "single", "sweep", "wolff"] = Field(
        "auto",
        description="single: a random site a step. sweep: every site in turn, vectorised. "
        "wolff, for sampling: a sweep and then a cluster.",
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(getattr(self, key) is not None for key in self.sources) != 1:
            keys = ", ".join(f"`{key}`" for key in self.sources)
            raise InputError(f"'{self.name}' needs exactly one of {keys}.")
        return self

    def build(self, purpose: Purpose) -> Problem:
        from annealer_problems.ising.model import Move

        return self._model().replace(sweeping=Move(self.move)).build(purpose)

    def _model(self) -> SpinModel:
        raise NotImplementedError

    @contextmanager
    def _blaming(self, key: str | None = None) -> Iterator[None]:
        """Trace a complaint to a key: by default, to the one that gives the model."""
        try:
            yield
        except InputError as error:
            if error.file is not None or error.key:
                raise
            key = key or next(key for key in self.sources if getattr(self, key) is not None)
            raise InputError(error.message, key=key) from None


class _OnGraph(_Spins):
    graph: Any = Field(
        None, description="A list of edges; in Python also networkx, scipy sparse or an array."
    )
    weight: str | None = Field("weight", description="The attribute of networkx edges to use.")
    format: Literal["auto", "gset", "edges", "matrix"] = Field(
        "auto", description="The file's format. auto tells them apart."
    )

    def _weights(self) -> Weights:
        from annealer_problems.ising import readers, weights

        if self.file is None:
            return weights.from_graph(self.graph, self.weight)
        return readers.read_graph(self.file, self.format, self.encoding)


class Ising(_OnGraph):
    """Spins of +1 or -1 on a lattice or a graph, with the energy -sum J s s - sum h s."""

    sources = ("lattice", "file", "graph")

    lattice: list[Annotated[int, Field(ge=1)]] | None = Field(
        None, min_length=1, max_length=3, description="The sides, such as [128, 128]."
    )
    periodic: bool = Field(True, description="Whether the lattice wraps around.")
    coupling: float = Field(
        1.0, gt=-1e50, lt=1e50, description="J. On a graph it multiplies the weights."
    )
    field: Any = Field(0.0, description="h: a number, or one for each spin, in order or by label.")

    def _model(self) -> SpinModel:
        from annealer_problems.ising.model import SpinModel

        bonds, labels = self._on_graph() if self.lattice is None else self._on(tuple(self.lattice))
        return SpinModel(bonds=bonds, labels=labels)

    def _on(self, shape: tuple[int, ...]) -> tuple[Any, Any]:
        from annealer_problems.ising.bonds import Lattice, Sparse
        from annealer_problems.ising.labels import Labels

        with self._blaming():
            if (size := math.prod(shape)) > MAX_SITES:
                raise InputError(f"has {size:,} sites, over the limit of {MAX_SITES:,}.")
            files.require_memory(size * _BYTES_PER_SITE, f"a lattice of {size:,} sites")
        labels = Labels(shape)
        if isinstance(field := self._field(labels), float):
            return Lattice.of(shape, self.periodic, self.coupling, field), labels
        bare = Lattice.of(shape, self.periodic, self.coupling, 0.0)
        return Sparse.of(bare.sparse().matrix(), field), labels

    def _on_graph(self) -> tuple[Any, Any]:
        from annealer_problems.ising.weights import bonds_of

        with self._blaming():
            weights = self._weights()
            loops, pairs = weights.split(undirected=True)
            if weights.form == "matrix" and loops.any():
                raise InputError("must have a diagonal of zeros. Give fields as `field`.")
        return bonds_of(pairs, self.coupling, loops + self._field(weights.labels)), weights.labels

    def _field(self, labels: Any) -> Any:
        with self._blaming("field"):
            uniform = isinstance(self.field, int | float | np.number)
            field = self.field if uniform else labels.detach(self.field, default=0.0)
            if not np.all(abs(field) < 1e50):
                raise InputError("should be finite, and smaller than 1e50.")
        return float(field) if uniform else field.copy()


class MaxCut(_OnGraph):
    """Split a graph's nodes in two, so that the edges between the sides weigh the most."""

    name = "maxcut"
    sources = ("file", "graph")
    suffixes = (".gset", ".mc")
    objective_name = "cut"

    def _model(self) -> SpinModel:
        from annealer_problems.ising.model import SpinModel, Terms
        from annealer_problems.ising.weights import bonds_of

        with self._blaming():
            weights = self._weights()
            loops, pairs = weights.split(undirected=True)
        # An edge adds w (1 - s s) / 2 to the cut, and a loop is never cut.
        offset = -float(pairs.sum()) / 4
        bonds = bonds_of(pairs, -0.5, np.zeros_like(loops))
        return SpinModel(bonds=bonds, labels=weights.labels, offset=offset, terms=Terms.CUT)


class Qubo(_Spins):
    """Bits x of 0 or 1 that minimise, or maximise, the sum of Q[i, j] x[i] x[j]."""

    sources = ("file", "matrix")
    suffixes = (".qubo",)
    objective_name = "value"

    matrix: Any = Field(
        None, description="Q as rows; in Python also scipy sparse, or a dict from pairs to weights."
    )
    maximize: bool = Field(False, description="Whether the largest value is sought.")
    format: Literal["auto", "qbsolv", "edges", "matrix"] = Field(
        "auto", description="The file's format. auto tells qbsolv from a matrix."
    )

    def _model(self) -> SpinModel:
        from annealer_problems.ising.model import SpinModel, Terms
        from annealer_problems.ising.readers import read_qubo
        from annealer_problems.ising.weights import bonds_of, from_matrix

        with self._blaming():
            if self.file is None:
                weights = from_matrix(self.matrix)
            else:
                weights = read_qubo(self.file, self.format, self.encoding)
            linear, pairs = weights.split(undirected=False)
        # With x = (1 + s) / 2.
        terms = Terms.GREATEST_VALUE if self.maximize else Terms.LEAST_VALUE
        sign, totals = terms.sign, pairs.sum(axis=1)
        return SpinModel(
            bonds=bonds_of(pairs, -sign / 4, -sign * (linear / 2 + totals / 4)),
            labels=weights.labels,
            offset=sign * float(linear.sum() / 2 + totals.sum() / 8),
            terms=terms,
        )
