"""Small problems whose laws are known by enumeration, for the tests of sampling."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

import annealer
from annealer import kernel

COSTS = np.array([0.0, 1.5, 0.4, 2.0, 0.1, 1.0])


class Ring(annealer.Problem):
    """A walk on a ring of costs, which steps forwards with the chance `forwards`."""

    costs: annealer.Array = COSTS
    forwards: float = 0.5
    reversible = True

    def initial(self, rng):
        return rng.integers(len(self.costs), size=1)

    @kernel
    def energy(self, state):
        return self.costs[state[0]]

    @kernel
    def neighbour(self, state, rng):
        return (state[0] + (1 if rng.random() < self.forwards else -1)) % len(self.costs)

    @kernel
    def ratio_to(self, state, site):
        odds = math.log((1 - self.forwards) / self.forwards)
        return odds if site == (state[0] + 1) % len(self.costs) else -odds

    def observable_names(self):
        return "site", "_site_squared"

    @kernel
    def observe(self, state, values):
        values[0], values[1] = state[0], state[0] ** 2

    def derive(self, means, temperature):
        return {
            "site_variance": means["_site_squared"] - means["site"] ** 2,
            "heat_capacity": means["energy_variance"] / temperature**2,
        }

    def law(self, temperature):
        weights = np.exp(-(self.costs - self.costs.min()) / temperature)
        return weights / weights.sum()

    def exact(self, temperature):
        law, sites = self.law(temperature), np.arange(len(self.costs))
        energy, site = law @ self.costs, law @ sites
        return {
            "energy": energy,
            "site": site,
            "site_variance": law @ (sites - site) ** 2,
            "heat_capacity": law @ (self.costs - energy) ** 2 / temperature**2,
        }

    def draw(self, state, axes):
        axes.bar(range(len(self.costs)), self.costs)
        axes.plot(state[0], self.costs[state[0]], "ko")


class PlainRing(Ring):
    def initial(self, rng):
        return super().initial(rng).tolist()

    def energy(self, state):
        return super().energy(state)

    def move(self, state, rng, scale):
        state[0] = self.neighbour(state, rng)

    def log_ratio(self, state, new):
        return self.ratio_to(state, new[0])


class KernelRing(Ring):
    @kernel
    def move(self, state, rng, scale):
        state[0] = self.neighbour(state, rng)

    @kernel
    def log_ratio(self, state, new):
        return self.ratio_to(state, new[0])


class CommitRing(Ring):
    @kernel
    def propose(self, state, rng, scale):
        site = self.neighbour(state, rng)
        return self.costs[site] - self.costs[state[0]], site

    @kernel
    def commit(self, state, site):
        state[0] = site

    @kernel
    def log_ratio(self, state, site):
        return self.ratio_to(state, site)


@dataclass
class Jumps(annealer.Replicas):
    """One replica, whose sweep is a single jump to any site."""

    costs: np.ndarray
    count: int = 1

    def initial(self, rng, start):
        return np.zeros(1, np.int64)

    @kernel
    def sweep(self, batch, energies, acceptance, rng, n, temperature):
        site = rng.integers(len(self.costs))
        if self.costs[site] - energies[0] > acceptance.threshold(n, temperature, rng.random()):
            return 0.0
        batch[0], energies[0] = site, self.costs[site]
        return 1.0

    @kernel
    def extract(self, batch, replica, state):
        state[0] = batch[replica]


class SweptRing(CommitRing):
    def vectorize(self, replicas):
        return Jumps(self.costs)

    def sweep_length(self, state):
        return 10


def follows_the_law(problem, point):
    """A chi-squared test of the draws, which must be far enough apart to be independent."""
    counts = np.bincount(point.draws["site"].astype(int).ravel(), minlength=len(problem.costs))
    return stats.chisquare(counts, counts.sum() * problem.law(point.temperature)).pvalue > 1e-3


def same_samples(first, second):
    def course(samples):
        return [
            (
                repr(point),
                {name: draws.tolist() for name, draws in point.draws.items()},
                np.asarray(point.states).tolist(),
                repr(point.final_state),
            )
            for point in samples.points
        ]

    return course(first) == course(second) and first.steps == second.steps
