"""Who is coupled to whom. The energy is -sum of J_ij s_i s_j over pairs, less the sum of h_i s_i.

A model is a lattice, a sparse graph or a dense one. Kernels see only what `Bonds` offers.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from annealer import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Spins = NDArray[np.int8]
Floats = NDArray[np.float64]

_CRITICAL = {1: 0.0, 2: 2 / math.log(1 + math.sqrt(2)), 3: 4.5115}  # by dimension


def random_spins(rng: np.random.Generator, shape: int | tuple[int, ...]) -> Spins:
    return 2 * rng.integers(2, size=shape, dtype=np.int8) - 1


class Bonds(ABC):
    size: int

    @abstractmethod
    def slots(self, site: int) -> tuple[int, int]:
        """The range of the numbers that `bond` takes for this site."""

    @abstractmethod
    def bond(self, site: int, slot: int) -> tuple[int, float]:
        """A neighbour, and the coupling to it."""

    @abstractmethod
    def field(self, site: int) -> float: ...

    @abstractmethod
    def has_field(self) -> bool: ...

    @abstractmethod
    def is_uniform(self) -> bool:
        """Whether all couplings are of one size."""

    @abstractmethod
    def entries(self) -> int:
        """The number of slots of all sites, which the cost of a sweep follows."""

    @abstractmethod
    def sparse(self) -> Sparse:
        """The same model as neighbour lists."""

    def start(self, rng: np.random.Generator, sampling: bool) -> Spins:
        return random_spins(rng, self.size)

    @kernel(fastmath=True)
    def local_field(self, spins: Spins, site: int) -> float:
        """The field plus the pull of the neighbours. A flip costs twice this times the spin."""
        total = self.field(site)
        first, last = self.slots(site)
        for slot in range(first, last):
            neighbour, coupling = self.bond(site, slot)
            total += coupling * spins[neighbour]
        return total

    @kernel
    def energy(self, spins: Spins) -> float:
        total = 0.0
        for site in range(self.size):
            total -= spins[site] * (self.local_field(spins, site) + self.field(site))
        return total / 2

    @kernel
    def descend(self, spins: Spins, sweeps: int, costs: Floats) -> None:
        """Flip greedily, and note the size of the change that each site last offered."""
        for _ in range(sweeps):
            for site in range(self.size):
                cost = 2.0 * spins[site] * self.local_field(spins, site)
                spins[site] *= -1 if cost <= 0 else 1
                costs[site] = abs(cost)


@dataclass(frozen=True, eq=False)
class Graph(Bonds):
    """Any couplings, and a field on each site."""

    size: int
    fields: Floats
    couplings: Floats

    @abstractmethod
    def matrix(self) -> Any:
        """The symmetric matrix of the couplings, without a copy."""

    @cached_property
    def strengths(self) -> Floats:
        """The sum of the sizes of each site's couplings."""
        return abs(self.matrix()) @ np.ones(self.size)  # type: ignore[no-any-return]

    @kernel
    def field(self, site: int) -> float:
        return self.fields[site]  # type: ignore[no-any-return]

    def has_field(self) -> bool:
        return bool(self.fields.any())

    def is_uniform(self) -> bool:
        sizes = abs(self.couplings)
        return bool(np.all(sizes == sizes.flat[:1]))

    def entries(self) -> int:
        return self.couplings.size


@dataclass(frozen=True, eq=False)
class Sparse(Graph):
    """Compressed rows. Unsigned indices spare the kernels Python's test for negative ones."""

    starts: NDArray[np.uint32]
    neighbours: NDArray[np.uint32]

    @classmethod
    def of(cls, matrix: csr_array[np.float64], fields: Floats) -> Self:
        starts, neighbours = (
            part.astype(np.int32, copy=False).view(np.uint32)
            for part in (matrix.indptr, matrix.indices)
        )
        return cls(len(fields), fields, matrix.data, starts, neighbours)

    @kernel
    def slots(self, site: int) -> tuple[int, int]:
        return self.starts[site], self.starts[site + 1]

    @kernel
    def bond(self, site: int, slot: int) -> tuple[int, float]:
        return self.neighbours[slot], self.couplings[slot]

    def sparse(self) -> Sparse:
        return self

    def matrix(self) -> csr_array[np.float64]:
        from scipy.sparse import csr_array

        parts = self.couplings, self.neighbours.view(np.int32), self.starts.view(np.int32)
        return csr_array(parts, shape=(self.size, self.size))


@dataclass(frozen=True, eq=False)
class Dense(Graph):
    @kernel
    def slots(self, site: int) -> tuple[int, int]:
        return 0, self.size

    @kernel
    def bond(self, site: int, slot: int) -> tuple[int, float]:
        return slot, self.couplings[site, slot]

    def sparse(self) -> Sparse:
        from scipy.sparse import csr_array

        return Sparse.of(csr_array(self.couplings), self.fields)

    def matrix(self) -> Floats:
        return self.couplings


@dataclass(frozen=True, eq=False)
class Lattice(Bonds):
    """One coupling and one field throughout, at a byte a site.

    A slot is a direction. `steps` and `couplings` have a row for each, whose second entry is for
    a bond that crosses the boundary; `borders` has a bit for each, which is set where it does.
    """

    size: int
    sides: NDArray[np.int64]
    periodic: bool
    coupling: float
    uniform_field: float
    steps: NDArray[np.int64]
    couplings: Floats
    borders: NDArray[np.uint8]

    @classmethod
    def of(cls, shape: tuple[int, ...], periodic: bool, coupling: float, field: float) -> Self:
        sides = [side for side in shape if side > 1] or [1]  # a side of 1 has no bonds along it
        periodic = periodic and sides != [1]
        borders, steps = np.zeros(sides, np.uint8), []  # type: NDArray[np.uint8], list[Any]
        for axis, side in enumerate(sides):
            stride = math.prod(sides[axis + 1 :])
            for end, step in ((0, -stride), (-1, stride)):
                np.moveaxis(borders, axis, 0)[end] |= 1 << len(steps)
                steps.append((step, step * (1 - side)))
        couplings = np.tile([coupling, coupling * periodic], (len(steps), 1))
        tables = np.array(steps), couplings, borders.ravel()
        return cls(borders.size, np.array(sides), periodic, coupling, field, *tables)

    @kernel
    def slots(self, site: int) -> tuple[int, int]:
        return 0, len(self.steps)

    @kernel
    def bond(self, site: int, slot: int) -> tuple[int, float]:
        crosses = self.borders[site] >> slot & 1
        return site + self.steps[slot, crosses], self.couplings[slot, crosses]

    @kernel
    def field(self, site: int) -> float:
        return self.uniform_field

    def has_field(self) -> bool:
        return self.uniform_field != 0

    def is_uniform(self) -> bool:
        return True

    def sparse(self) -> Sparse:
        from scipy.sparse import csr_array

        from annealer_problems.ising.weights import require_size

        require_size(self.size)
        slots = np.arange(len(self.steps), dtype=np.uint8)
        crosses = self.borders[:, None] >> slots & 1
        neighbours = np.arange(self.size)[:, None] + self.steps[slots, crosses]
        starts = np.arange(self.size + 1) * len(slots)
        matrix = csr_array((self.couplings[slots, crosses].ravel(), neighbours.ravel(), starts))
        matrix.sum_duplicates()  # around a side of 2
        matrix.eliminate_zeros()  # across an open boundary
        return Sparse.of(matrix, np.full(self.size, self.uniform_field))

    def entries(self) -> int:
        return self.size * len(self.steps)

    def start(self, rng: np.random.Generator, sampling: bool) -> Spins:
        """Sampling starts in order, which melts where it should. Disorder freezes into stripes."""
        if not sampling:
            return random_spins(rng, self.size)
        sign = np.sign(self.uniform_field) or random_spins(rng, 1)[0]
        spins = np.full(tuple(self.sides), sign, np.int8)
        for axis in range(spins.ndim if self.coupling < 0 else 0):
            np.moveaxis(spins, axis, 0)[1::2] *= -1
        return spins.ravel()

    def critical_temperature(self) -> float:
        """Of the infinite lattice without a field."""
        return abs(self.coupling) * _CRITICAL[len(self.sides)]
