"""A user's own problem beside simanneal, with the same moves, temperatures and steps.

python benchmarks/simanneal_speed.py [overhead] [two-opt] [qap]
"""

import harness

harness.one_core()

import itertools
import random
import sys
from collections import deque
from functools import cached_property, partial

import numpy as np
import qap_rungs
import simanneal

import annealer
from annealer import kernel, moves

sys.path.insert(0, str(harness.ROOT / "examples" / "annealer-qap"))
from annealer_qap.problem import read_qaplib
from annealer_qap.swaps import Swaps


def ours(problem, steps, hot, cold):
    """A whole call, with its checks, and its number of steps."""
    settings = {"schedule": {"start": hot, "end": cold}, "seed": 1, "progress": False}
    annealer.solve(problem, steps=100, **settings)
    return partial(annealer.solve, problem, steps=steps, **settings), steps


def theirs(kind, arguments, steps, hot, cold):
    def anneal():
        random.seed(1)
        peer = kind(*arguments)
        peer.Tmax, peer.Tmin, peer.steps = hot, cold, steps
        peer.anneal()

    return anneal, steps


def repeated(function, steps):
    return lambda: deque(itertools.starmap(function, itertools.repeat((), steps)), 0), steps


def seconds_a_step(repeats=5, **calls):
    """The best of several, taken in turns so that a busy spell does not fall on one side."""
    rounds = [
        [harness.fastest(call, 1) / steps for call, steps in calls.values()] for _ in range(repeats)
    ]
    return dict(zip(calls, np.min(rounds, axis=0), strict=True))


def temperatures(problem):
    schedule = annealer.solve(problem, steps=1_000_000, seed=1, progress=False).config["schedule"]
    return schedule["start"], schedule["end"]


# The driver alone. The energy is state[0], which each move sets to the next of some levels.

next_level = itertools.cycle(np.random.default_rng(0).uniform(0, 8, 1009).tolist()).__next__
copies = itertools.count()


class Levels(annealer.Problem):
    size: int

    def initial(self, rng):
        return np.linspace(8, 9, self.size).tolist()

    def energy(self, state):
        return state[0]

    def move(self, state, rng, scale):
        state[0] = next_level()


class LevelsWithChange(Levels):
    def propose(self, state, rng, scale):
        level = next_level()
        return level - state[0], level

    def commit(self, state, level):
        state[0] = level


class CountsCopies(LevelsWithChange):
    def copy_state(self, state):
        next(copies)
        return state.copy()


class PeerLevels(simanneal.Annealer):
    copy_strategy, updates = "slice", 0

    def energy(self):
        return self.state[0]

    def move(self):
        self.state[0] = next_level()


class PeerLevelsWithChange(PeerLevels):
    def move(self):
        level, state = next_level(), self.state
        delta, state[0] = level - state[0], level
        return delta


def overhead(steps=200_000):
    pairs = {1: (Levels, PeerLevels), 3: (LevelsWithChange, PeerLevelsWithChange)}
    for size, (rung, (mine, peer)) in itertools.product((10, 100, 1000), pairs.items()):
        example = peer(mine(size=size).initial(None))
        seconds = seconds_a_step(
            repeats=15,
            here=ours(mine(size=size), steps, 1.0, 1.0),
            there=theirs(peer, [example.state], steps, 1.0, 1.0),
            move=repeated(example.move, steps),
            energy=repeated(example.energy, steps),
            copy=repeated(example.state.copy, steps),
        )
        own = seconds["move"] + (seconds["energy"] if rung == 1 else 0)  # the user's own work
        here, there = seconds["here"] - own, seconds["there"] - own
        what = f"rung {rung}, {size} items: {here * 1e9:.0f} ns beside {there * 1e9:.0f}, ratio"
        harness.verdict(what, here / there, at_most=0.5)
        if rung == 1:
            ratio = (here - seconds["copy"]) / (there - seconds["copy"])
            harness.verdict("  without the one copy that both make", ratio, at_most=0.5)
    annealer.solve(CountsCopies(size=100), steps=steps, schedule={"start": 1, "end": 1}, seed=1)
    harness.verdict("copies for each step on rung 3", next(copies) / steps, at_most=0.01)


# 2-opt on random cities


def length(distance, tour):
    total = 0.0
    for i in range(len(tour)):
        total += distance[tour[i - 1]][tour[i]]
    return total


def two_opt_change(distance, tour, i, j):
    """Of reversing tour[i + 1 : j + 1]."""
    a, b, c, d = tour[i], tour[i + 1], tour[j], tour[(j + 1) % len(tour)]
    return distance[a][c] + distance[b][d] - distance[a][b] - distance[c][d]


class Tour(annealer.Problem):
    distance: annealer.Array

    @cached_property
    def rows(self):
        return self.distance.tolist()

    def initial(self, rng):
        return rng.permutation(len(self.distance)).tolist()

    def energy(self, tour):
        return length(self.rows, tour)

    def move(self, tour, rng, scale):
        i, j = moves.pair(len(tour), rng)
        tour[i + 1 : j + 1] = tour[j:i:-1]


class TourWithChange(Tour):
    def propose(self, tour, rng, scale):
        i, j = moves.pair(len(tour), rng)
        return two_opt_change(self.rows, tour, i, j), (i, j)

    def commit(self, tour, move):
        i, j = move
        tour[i + 1 : j + 1] = tour[j:i:-1]


class CompiledTour(Tour):
    def initial(self, rng):
        return rng.permutation(len(self.distance))

    @kernel
    def propose(self, tour, rng, scale):
        i, j = moves.pair(len(tour), rng)
        return two_opt_change(self.distance, tour, i, j), (i, j)

    @kernel
    def commit(self, tour, move):
        moves.reverse_segment(tour, move[0] + 1, move[1])


class PeerTour(simanneal.Annealer):
    copy_strategy, updates = "slice", 0

    def __init__(self, rows):
        self.rows = rows
        super().__init__(random.sample(range(len(rows)), len(rows)))

    def energy(self):
        return length(self.rows, self.state)

    def move(self):
        tour, (i, j) = self.state, qap_rungs.peer_pair(len(self.state))
        tour[i + 1 : j + 1] = tour[j:i:-1]


class PeerTourWithChange(PeerTour):
    def move(self):
        tour, (i, j) = self.state, qap_rungs.peer_pair(len(self.state))
        delta = two_opt_change(self.rows, tour, i, j)
        tour[i + 1 : j + 1] = tour[j:i:-1]
        return delta


def two_opt():
    for size in (50, 200, 1000):
        points = np.random.default_rng(size).random((size, 2))
        distance = np.linalg.norm(points[:, None] - points, axis=2)
        rows, compiled = distance.tolist(), CompiledTour(distance=distance)
        heat, few = temperatures(compiled), 4_000_000 // size
        print(f"2-opt, {size} cities")
        compare(
            at_least=50,
            peer=theirs(PeerTour, [rows], few, *heat),
            rung_1=ours(Tour(distance=distance), few, *heat),
            peer_with_change=theirs(PeerTourWithChange, [rows], 100_000, *heat),
            plain_rung_3=ours(TourWithChange(distance=distance), 100_000, *heat),
            rung_3=ours(compiled, 10_000_000, *heat),
        )


def qap():
    for name in ("nug30", "tai50a", "sko100a"):
        flow, distance = read_qaplib(harness.DATA / "qaplib" / f"{name}.dat")
        data, size = {"flow": flow, "distance": distance}, len(flow)
        heat, few = temperatures(qap_rungs.Rung3(**data)), 10_000_000 // size**2
        print(f"QAP, {name}")
        compare(
            at_least=40,
            peer=theirs(qap_rungs.Peer, (flow, distance), few, *heat),
            rung_1=ours(qap_rungs.Rung1(**data), few, *heat),
            peer_with_change=theirs(qap_rungs.PeerWithChange, (flow, distance), 50_000, *heat),
            plain_rung_3=ours(qap_rungs.PlainRung3(**data), 50_000, *heat),
            rung_2=ours(qap_rungs.Rung2(**data), 30 * few, *heat),
            rung_3=ours(qap_rungs.Rung3(**data), 4_000_000, *heat),
            rung_3_with_a_cache=ours(Swaps(**data), 4_000_000, *heat),
        )


def compare(at_least, **calls):
    seconds = seconds_a_step(**calls)
    for name, each in seconds.items():
        label = name.replace("_", " ").replace("peer", "simanneal")
        print(f"  {label:<24} {1 / each:>14,.0f} steps a second")
    peer = seconds["peer_with_change"]
    harness.verdict("  rung 1, times as fast", seconds["peer"] / seconds["rung_1"], at_least=1)
    harness.verdict("  plain rung 3, times as fast", peer / seconds["plain_rung_3"], at_least=1)
    harness.verdict("  compiled rung 3, times as fast", peer / seconds["rung_3"], at_least=at_least)


if __name__ == "__main__":
    parts = {"overhead": overhead, "two-opt": two_opt, "qap": qap}
    for part in sys.argv[1:] or parts:
        parts[part]()
