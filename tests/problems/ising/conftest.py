"""The truth about small models, written without the package: plain sums over every state."""

import itertools

import numpy as np
import pytest


class Truth:
    """Of the energy -sum of couplings[i, j] s[i] s[j] - sum of fields[i] s[i]."""

    def __init__(self, couplings, fields=0.0):
        self.couplings, self.size = np.asarray(couplings, float), len(couplings)
        self.fields = np.broadcast_to(fields, self.size)

    @classmethod
    def of_lattice(cls, lattice, periodic=True, coupling=1.0, field=0.0):
        sites = np.arange(np.prod(lattice)).reshape(lattice)
        couplings = np.zeros((sites.size, sites.size))
        for place, axis in itertools.product(np.ndindex(*lattice), range(len(lattice))):
            if lattice[axis] > 1 and (periodic or place[axis]):
                couplings[sites[place], np.roll(sites, 1, axis)[place]] += coupling
        return cls(couplings, np.ravel(field))

    def energy(self, spins):
        spins = np.asarray(spins, float)
        return -np.sum(spins @ self.couplings * spins, axis=-1) - spins @ self.fields

    @property
    def states(self):
        """State k has spin i up where bit i of k is set."""
        return 2 * (np.arange(2**self.size)[:, None] >> np.arange(self.size) & 1) - 1

    def ground(self):
        return self.energy(self.states).min()

    def law(self, temperature):
        energies = self.energy(self.states)
        weights = np.exp((energies.min() - energies) / temperature)
        return weights / weights.sum()

    def observables(self, temperature):
        law, n = self.law(temperature), self.size
        e, m = self.energy(self.states) / n, self.states.mean(axis=1)
        order = m if self.fields.any() else abs(m)
        return {
            "energy_per_spin": law @ e,
            "magnetization": law @ m,
            "abs_magnetization": law @ abs(m),
            "specific_heat": n * (law @ e**2 - (law @ e) ** 2) / temperature**2,
            "susceptibility": n * (law @ m**2 - (law @ order) ** 2) / temperature,
            "binder_cumulant": 1 - law @ m**4 / (3 * (law @ m**2) ** 2),
        }


@pytest.fixture(scope="session")
def truth():
    return Truth
