"""Exact sampling steps for any bonds: sweeps of single flips, Wolff clusters, and the mirror."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from annealer import Acceptance, Replicas, Rng, kernel
from annealer_problems.ising.bonds import Bonds, Floats, Spins, random_spins


@dataclass(frozen=True, eq=False)
class GraphSampler(Replicas):
    """A batch is just the spins."""

    bonds: Bonds
    offset: float
    cluster_chance: float  # after each sweep
    count: int = 1

    def initial(self, rng: np.random.Generator, start: Spins | None) -> Spins:
        return random_spins(rng, self.bonds.size) if start is None else start.copy()

    @kernel
    def sweep(
        self,
        batch: Spins,
        energies: Floats,
        acceptance: Acceptance,
        rng: Rng,
        n: int,
        temperature: float,
    ) -> float:
        flips, field_energy = 0, 0.0
        for site in range(len(batch)):
            delta = 2.0 * batch[site] * self.bonds.local_field(batch, site)
            if rng.draw() < flip_chance(acceptance, n, temperature, delta, energies[0]):
                batch[site] = -batch[site]
                energies[0] += delta
                flips += 1
            field_energy -= batch[site] * self.bonds.field(site)
        if mirrors(acceptance, rng, n, temperature, field_energy):
            negate(batch)
            energies[0] -= 2 * field_energy
        if rng.draw() < self.cluster_chance:
            flip_cluster(self.bonds, batch, rng, temperature)
            energies[0] = self.offset + self.bonds.energy(batch)
        return flips / len(batch)

    @kernel
    def extract(self, batch: Spins, replica: int, state: Spins) -> None:
        for site in range(len(state)):
            state[site] = batch[site]


@kernel(inline=True)
def flip_chance(
    acceptance: Acceptance, n: int, temperature: float, delta: float, old: float
) -> float:
    """The rule's probability, damped where a flip and its undoing are both nearly certain.

    Such flips would go in lockstep under a fixed order. Both directions are damped alike, which
    keeps detailed balance.
    """
    forth = acceptance.probability(n, temperature, delta, old)
    back = acceptance.probability(n, temperature, -delta, old + delta)
    return forth * 1.5 / max(1.5, forth + back)


@kernel(inline=True)
def mirrors(
    acceptance: Acceptance, rng: Rng, n: int, temperature: float, field_energy: float
) -> bool:
    """Whether to flip all spins at once, which single flips never achieve in an ordered phase."""
    return rng.draw() < 0.5 * acceptance.probability(n, temperature, -2 * field_energy, 0.0)


@kernel(allocates=False)
def negate(spins: Spins) -> None:
    for site in range(len(spins)):
        spins[site] = -spins[site]


@kernel(inline=True)
def flip_cluster(bonds: Bonds, spins: Spins, rng: Rng, temperature: float) -> None:
    """Grow a cluster along satisfied bonds and flip it, if the fields agree (U. Wolff, 1989)."""
    members, signs = np.empty(len(spins) + 1, np.uint32), np.empty(len(spins) + 1, np.int8)
    size = _grow(bonds, spins, members, signs, rng, temperature)
    delta = 0.0
    for index in range(size):
        delta += 2.0 * signs[index] * bonds.field(members[index])
    turn = -1 if rng.draw() < math.exp(-delta / temperature) else 1
    for index in range(size):
        spins[members[index]] = turn * signs[index]


@kernel(allocates=False)
def _grow(
    bonds: Bonds, spins: Spins, members: Any, signs: Spins, rng: Rng, temperature: float
) -> int:
    """List a cluster's sites and their spins. In `spins` they become 0, which satisfies no bond."""
    members[0] = rng.integers(len(spins))
    signs[0], spins[members[0]] = spins[members[0]], 0
    done, size, strength, chance = 0, 1, 0.0, 0.0
    while done < size:
        site, sign = members[done], signs[done]
        first, last = bonds.slots(site)
        for slot in range(first, last):
            neighbour, coupling = bonds.bond(site, slot)
            if abs(coupling) != strength:
                strength, chance = abs(coupling), -math.expm1(-2 * abs(coupling) / temperature)
            # Without a branch, which near the transition would be a toss of a coin.
            members[size], signs[size] = neighbour, spins[neighbour]
            joins = (coupling * sign * signs[size] > 0) & (rng.draw() < chance)
            spins[neighbour] *= 1 - joins
            size += joins
        done += 1
    return size
