"""Correct problems that are awkward to check."""

import array
import math
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest

import annealer
from annealer import moves
from annealer.checks import check as check_module
from annealer.checks.preflight import preflight
from annealer.compile.rng import stream
from faulty import Bits, ByIdentity, Committed, Listed, Lopsided, Moved, OneWay, RolledBack


@pytest.fixture(autouse=True)
def _short_trial(monkeypatch):
    monkeypatch.setattr(check_module, "TRIAL_SECONDS", 0.01)


class Single(Committed):
    """Sums of float32, near an offset."""

    def energy(self, bits):
        return np.float32(1000) + np.float32(super().energy(bits))

    def change(self, bits, site):
        return np.float32(super().change(bits, site))


class Forbids(Committed):
    def energy(self, bits):
        return math.inf if sum(bits) > 2 else super().energy(bits)

    def change(self, bits, site):
        return math.inf if sum(bits) == 2 and not bits[site] else super().change(bits, site)


class StartsForbidden(Moved):
    def energy(self, bits):
        return math.inf if sum(bits) < 2 else super().energy(bits)


class Scratch(Bits):
    """Has both `commit` and `rollback`, a cache, and a counter that nothing restores."""

    def initial(self, rng):
        return {"bits": [0] * 5, "ones": 0, "last": 0}

    def energy(self, state):
        return super().energy(state["bits"])

    def propose(self, state, rng, scale):
        change, state["last"] = RolledBack.propose(self, state["bits"], rng, scale)
        return change, None

    def commit(self, state, move):
        state["ones"] = sum(state["bits"])

    def rollback(self, state, move):
        state["bits"][state["last"]] ^= 1


@dataclass(frozen=True)
class Person:
    name: str


class ByValue(annealer.Problem):
    def initial(self, rng):
        return [{Person("Ada")}, set(), set()]

    def energy(self, roster):
        return sum(2**day for day, staff in enumerate(roster) if Person("Ada") in staff)

    def move(self, roster, rng, scale):
        roster[rng.integers(3)] ^= {Person("Ada")}


class KeepsObjects(ByIdentity):
    def copy_state(self, roster):
        return roster.copy()


class Continuous(annealer.Problem):
    """Its rollback leaves rounding errors."""

    reversible = uses_scale = True

    def initial(self, rng):
        return rng.random(3)

    def energy(self, point):
        return 1e-9 * (point @ point)

    def propose(self, point, rng, scale):
        axis, step, before = rng.integers(3), rng.normal(0, scale), self.energy(point)
        point[axis] += step
        return self.energy(point) - before, (axis, step)

    def rollback(self, point, move):
        point[move[0]] -= move[1]


class Hastings(Lopsided):
    def log_ratio(self, old, new):
        return (sum(old) - sum(new)) * math.log(4)


class FixedFirst(annealer.Problem):
    """The orders that it never reaches are rotations of those that it does."""

    def initial(self, rng):
        return rng.permutation(5).tolist()

    def energy(self, tour):
        return float(sum(abs(3 ** tour[i] - 3 ** tour[i - 1]) for i in range(5)))

    def move(self, tour, rng, scale):
        i, j = moves.pair(4, rng)
        moves.reverse_segment(tour, i + 1, j + 1)


class KeepsWithinCapacity(Bits):
    def move(self, bits, rng, scale):
        site = rng.integers(5)
        bits[site] ^= bits[site] or sum(bits) < 2


class RareMove(Bits):
    def move(self, bits, rng, scale):
        bits[4 if rng.random() < 0.01 else rng.integers(4)] ^= 1


class Network(annealer.Problem):
    """Its edges are keys of empty dicts, and it caches views of itself."""

    def initial(self, rng):
        return nx.empty_graph(3)

    def energy(self, graph):
        return abs(graph.number_of_edges() - 2)

    def move(self, graph, rng, scale):
        edge = moves.pair(3, rng)
        (graph.remove_edge if graph.has_edge(*edge) else graph.add_edge)(*edge)


class Packed(Moved):
    """An `array` has no attributes to look at."""

    def initial(self, rng):
        return array.array("i", super().initial(rng))


class MeantOneWay(OneWay):
    reversible = False


CORRECT = [
    *(Moved, Committed, RolledBack, Listed, Single, Forbids, StartsForbidden, Scratch, ByValue),
    *(KeepsObjects, Continuous, Hastings, FixedFirst, KeepsWithinCapacity, RareMove, MeantOneWay),
    *(Network, Packed),
]


@pytest.mark.parametrize("kind", CORRECT)
def test_no_false_alarm(kind):
    annealer.assert_valid(kind(), schedule={"start": 5, "end": 0.1})
    for seed in range(3):
        preflight(kind(), kind().initial(stream(seed)), None, False)


def test_a_small_instance_is_explored_in_full():
    report = annealer.check(Committed())
    skipped = [finding.check for finding in report.findings if finding.status != "ok"]
    assert skipped == ["compiled and interpreted agree"]
    assert (report.speed.rung, report.speed.engine) == (3, "interpreted")
    assert "compile" in report.speed.advice
