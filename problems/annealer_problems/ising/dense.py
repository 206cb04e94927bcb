"""Replicas of a dense model. Each keeps its local fields, and a flip adds a row to them."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annealer import Acceptance, Replicas, Rng, files, kernel
from annealer_problems.ising.bonds import Dense, Floats, Spins, random_spins
from annealer_problems.ising.units import MAX_LANES, Units


class Batch(NamedTuple):
    spins: Spins  # (replica, site)
    local_fields: NDArray[Any]
    limits: NDArray[Any]


@dataclass(frozen=True, eq=False)
class KeptFields(Replicas):
    count: int
    units: Units
    couplings: NDArray[Any]
    graph: Dense

    @classmethod
    def of(cls, graph: Dense, count: int) -> Self:
        files.require_memory(32 * count * graph.size, f"a batch of {count:,} replicas")
        units = Units.of(graph)
        return cls(count, units, units.express(graph.couplings), graph)

    def initial(self, rng: np.random.Generator, start: Spins | None) -> Batch:
        """`start` may also have a row for each replica."""
        shape = self.count, self.graph.size
        spins = random_spins(rng, shape) if start is None else np.broadcast_to(start, shape).copy()
        local_fields = self.units.express(spins @ self.graph.couplings + self.graph.fields)
        return Batch(spins, local_fields, self.units.new_limits(self.graph.size))

    @kernel
    def sweep(
        self,
        batch: Batch,
        energies: Floats,
        acceptance: Acceptance,
        rng: Rng,
        n: int,
        temperature: float,
    ) -> float:
        self.units.draw_limits(batch.limits, acceptance, rng, n, temperature)
        strata, flips = len(batch.limits) - MAX_LANES, 0
        for first in range(0, self.graph.size, MAX_LANES):
            for replica in range(self.count):  # within, so that they find shared rows in the cache
                spins, local_fields = batch.spins[replica], batch.local_fields[replica]
                limits = batch.limits[rng.integers(strata) :]
                for index in range(min(MAX_LANES, len(spins) - first)):
                    site = np.uint64(first + index)
                    cost = spins[site] * local_fields[site]
                    if cost <= limits[index]:
                        spins[site] = -spins[site]
                        _add_row(local_fields, self.couplings[site], 2 * spins[site])
                        energies[replica] += 2 * self.units.unit * cost
                        flips += 1
        return flips / batch.spins.size

    @kernel
    def measure(self, batch: Batch, energies: Floats, problem: Any, spare: Spins) -> None:
        for replica in range(self.count):
            total = 0.0
            for site in range(self.graph.size):
                local = self.units.unit * batch.local_fields[replica, site]
                total += batch.spins[replica, site] * (local + self.graph.fields[site])
            energies[replica] = problem.offset - total / 2

    @kernel
    def extract(self, batch: Batch, replica: int, state: Spins) -> None:
        for site in range(len(state)):
            state[site] = batch.spins[replica, site]


@kernel(allocates=False, fastmath=True)
def _add_row(totals: NDArray[Any], row: NDArray[Any], factor: int) -> None:
    for site in range(len(row)):
        totals[site] += factor * row[site]
