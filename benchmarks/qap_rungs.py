"""The tutorial's quadratic assignment problem on each rung, and the same moves for simanneal."""

import random
from functools import cached_property

import simanneal

import annealer
from annealer import kernel, moves


def cost(flow, distance, site):
    total = 0.0
    for i in range(len(site)):
        flows, distances = flow[i], distance[site[i]]
        for j in range(len(site)):
            total += flows[j] * distances[site[j]]
    return total


def change(flow, distance, site, i, j):
    """Of swapping two facilities, for symmetric matrices with zeros on their diagonals."""
    flows_i, flows_j, here, there = flow[i], flow[j], distance[site[i]], distance[site[j]]
    total = 0.0
    for k in range(len(site)):
        total += (flows_i[k] - flows_j[k]) * (there[site[k]] - here[site[k]])
    return 2 * total + 4 * flows_i[j] * here[site[j]]


class Rung1(annealer.Problem):
    flow: annealer.Array
    distance: annealer.Array

    @cached_property
    def lists(self):
        return self.flow.tolist(), self.distance.tolist()

    def initial(self, rng):
        return rng.permutation(len(self.flow)).tolist()

    def energy(self, site):
        return cost(*self.lists, site)

    def move(self, site, rng, scale):
        moves.swap(site, rng)


class PlainRung3(Rung1):
    def propose(self, site, rng, scale):
        i, j = moves.pair(len(site), rng)
        return change(*self.lists, site, i, j), (i, j)

    def commit(self, site, move):
        i, j = move
        site[i], site[j] = site[j], site[i]


class Rung2(Rung1):
    def initial(self, rng):
        return rng.permutation(len(self.flow))

    @kernel
    def energy(self, site):
        return cost(self.flow, self.distance, site)

    @kernel
    def move(self, site, rng, scale):
        moves.swap(site, rng)


class Rung3(Rung2):
    @kernel
    def propose(self, site, rng, scale):
        i, j = moves.pair(len(site), rng)
        return change(self.flow, self.distance, site, i, j), (i, j)

    @kernel
    def commit(self, site, move):
        i, j = move
        site[i], site[j] = site[j], site[i]


class Peer(simanneal.Annealer):
    """Recomputes the energy, as rung 1 does."""

    copy_strategy, updates = "slice", 0

    def __init__(self, flow, distance):
        self.lists = flow.tolist(), distance.tolist()
        super().__init__(random.sample(range(len(flow)), len(flow)))

    def energy(self):
        return cost(*self.lists, self.state)

    def move(self):
        site, (i, j) = self.state, peer_pair(len(self.state))
        site[i], site[j] = site[j], site[i]


class PeerWithChange(Peer):
    def move(self):
        site, (i, j) = self.state, peer_pair(len(self.state))
        delta = change(*self.lists, site, i, j)
        site[i], site[j] = site[j], site[i]
        return delta


def peer_pair(count):
    """`moves.pair`, from the generator that simanneal uses."""
    i, j = random.randrange(count), random.randrange(count - 1)
    return (i, j + 1) if j >= i else (j, i)
