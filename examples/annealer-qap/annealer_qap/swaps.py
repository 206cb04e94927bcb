"""The search: swaps of two facilities, priced in constant time."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

import annealer
from annealer import kernel, moves


class Layout(NamedTuple):
    site: np.ndarray  # of each facility
    pull: np.ndarray  # [i, s]: what facility i's flows would cost from site s, with no other moved


class Swaps(annealer.Problem):
    """Minimises the sum of flow[i, j] * distance[site[i], site[j]]."""

    name = "qap"
    objective_name = "cost"
    reversible = True

    flow: annealer.Array
    distance: annealer.Array

    @cached_property
    def terms(self):
        """(flows, distances) for traffic in and out. If either is symmetric, one pair does."""
        a, b = self.flow, self.distance
        if (b == b.T).all():
            pairs = [(a + a.T, b)]
        else:
            pairs = [(a, b + b.T)] if (a == a.T).all() else [(a, b), (a.T, b.T)]
        # Where 32 bits are exact, they halve the time of a commit.
        whole = not (a % 1).any() and not (b % 1).any()
        fits = 8 * len(a) * (abs(a).max() + 1.0) * (abs(b).max() + 1.0) < 2**31
        dtype = np.int32 if whole and fits else np.float64
        return tuple(np.array(side, dtype, order="C") for side in zip(*pairs, strict=True))

    @cached_property
    def mutual(self):
        """Their product corrects `pull` for the flows between the two that trade places."""
        both = (
            np.add.outer(m.diagonal(), m.diagonal()) - m - m.T for m in (self.flow, self.distance)
        )
        return tuple(m.astype(self.terms[0].dtype) for m in both)

    def layout(self, site):
        flows, distances = self.terms
        pull = sum(a.T @ b[site].astype(float) for a, b in zip(flows, distances, strict=True))
        return Layout(site, pull.astype(flows.dtype))

    def initial(self, rng):
        return self.layout(rng.permutation(len(self.flow)))

    def energy(self, layout):
        return (self.flow * self.distance[np.ix_(layout.site, layout.site)]).sum()

    @kernel
    def change(self, layout, i, j):
        (site, pull), (flow_between, distance_between) = layout, self.mutual
        r, s = site[i], site[j]
        apart = pull[i, s] + pull[j, r] - pull[i, r] - pull[j, s]
        return apart + flow_between[i, j] * distance_between[r, s]

    @kernel
    def propose(self, layout, rng, scale):
        i, j = moves.pair(len(layout.site), rng)
        return self.change(layout, i, j), (i, j)

    @kernel
    def commit(self, layout, move):
        (site, pull), (flows, distances), (i, j) = layout, self.terms, move
        r, s = site[i], site[j]
        site[i], site[j] = s, r
        for term in range(len(flows)):
            a, arriving, leaving = flows[term], distances[term, s], distances[term, r]
            for k in range(len(site)):
                weight, row = a[i, k] - a[j, k], pull[k]
                if weight:
                    for t in range(len(row)):
                        row[t] += weight * (arriving[t] - leaving[t])

    def suggest_temperatures(self, survey):
        """The range in which a layout sets. The more alike the climbs are, the narrower it is."""
        if not len(survey.uphill):
            return survey.temperatures()
        warm, cool = survey.temperatures(hot=0.2, cold=0.02)
        cold = 0.75 * cool * (cool / warm)
        return max(survey.uphill.mean() / 10, cold), cold

    def suggest_steps(self):
        return min(30_000 * len(self.flow) ** 2, 1_500_000_000 // len(self.flow))

    def decode(self, layout):
        """The site of each facility, from 0."""
        return layout.site.tolist()

    def encode(self, solution):
        if sorted(solution) != list(range(len(self.flow))):
            raise annealer.InputError(f"should be a permutation of 0 to {len(self.flow) - 1}.")
        return self.layout(np.array(solution, np.int64))


class BestSwaps(Swaps):
    """Proposes a facility's best swap with a quarter of the others.

    Most swaps are hopeless, and this spares the driver those. It suits a search, not `sample`.
    """

    name = "qap"
    reversible = False

    @kernel
    def propose(self, layout, rng, scale):
        size = len(layout.site)
        i, j = rng.integers(size), rng.integers(size)
        least, partner = np.inf, i
        for _ in range(max(1, size // 4)):
            j = j + 1 if j + 1 < size else 0
            change = self.change(layout, i, j)
            if change < least and j != i:
                least, partner = change, j
        return least, (i, partner)

    def suggest_temperatures(self, survey):
        plain = Swaps(flow=self.flow, distance=self.distance)
        return plain.suggest_temperatures(replace(survey, problem=plain))
