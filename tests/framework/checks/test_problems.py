"""Faulty problems, which must be caught and named, and awkward correct ones, which must not."""

import copy
import itertools
import math
import random
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytest

import annealer
from annealer import kernel, moves
from annealer.checks import check as check_module
from annealer.checks.preflight import preflight
from annealer.compile.rng import stream


@pytest.fixture(autouse=True)
def _short_trial(monkeypatch):
    monkeypatch.setattr(check_module, "TRIAL_SECONDS", 0.01)


class Bits(annealer.Problem):
    """A ring of bits. The weights are such that no two states have one energy."""

    weights: tuple[float, ...] = (1.1, -2.3, 4.7, -9.7, 19.9)

    def initial(self, rng):
        return [0] * len(self.weights)

    def energy(self, bits):
        total = 50.0 + 0.3 * bits[0] * bits[1]
        for site in range(len(bits)):
            total += self.weights[site] * bits[site]
        return total

    def change(self, bits, site):
        coupling = 0.3 * bits[1 - site] if site < 2 else 0.0
        return (1 - 2 * bits[site]) * (self.weights[site] + coupling)


class Moved(Bits):
    def move(self, bits, rng, scale):
        moves.flip(bits, rng)


class Committed(Bits):
    def propose(self, bits, rng, scale):
        site = rng.integers(len(bits))
        return self.change(bits, site), site

    def commit(self, bits, site):
        bits[site] ^= 1


class RolledBack(Bits):
    def propose(self, bits, rng, scale):
        site = rng.integers(len(bits))
        change = self.change(bits, site)
        bits[site] ^= 1
        return change, site

    def rollback(self, bits, site):
        bits[site] ^= 1


# Faults that `solve` finds too


class ReturnsEnergy(RolledBack):
    def propose(self, bits, rng, scale):
        site = super().propose(bits, rng, scale)[1]
        return self.energy(bits), site


class WrongSign(Committed):
    def change(self, bits, site):
        return -super().change(bits, site)


class ForgetsCoupling(Committed):
    def change(self, bits, site):
        return (1 - 2 * bits[site]) * self.weights[site]


class NotUndone(RolledBack):
    def rollback(self, bits, site):
        bits[site] = 0


class Alters(Committed):
    def propose(self, bits, rng, scale):
        return RolledBack.propose(self, bits, rng, scale)

    def commit(self, bits, site):
        pass


class NoPair(Committed):
    def propose(self, bits, rng, scale):
        return 1.0


class NoScale(Bits):
    def move(self, bits, rng):
        pass


class NotStatic(Bits):
    move = moves.flip


class MoveReturnsChange(Bits):
    def move(self, bits, rng, scale):
        return 1.0


class NanEnergy(Moved):
    def energy(self, bits):
        return math.nan if bits[2] else super().energy(bits)


class NanChange(Committed):
    def change(self, bits, site):
        return math.nan if site == 3 else super().change(bits, site)


class NoisyEnergy(Moved):
    def energy(self, bits):
        return super().energy(bits) + random.random()


class ShallowCopy(Bits):
    def initial(self, rng):
        return {"bits": super().initial(rng)}

    def energy(self, state):
        return super().energy(state["bits"])

    def move(self, state, rng, scale):
        moves.flip(state["bits"], rng)

    def copy_state(self, state):
        return copy.copy(state)


class NoCopy(Committed):
    def copy_state(self, bits):
        return bits


class Nurse:
    def __init__(self, name):
        self.name = name


ADA, BEA = Nurse("Ada"), Nurse("Bea")


class ByIdentity(annealer.Problem):
    def initial(self, rng):
        return [ADA, BEA, ADA]

    def energy(self, roster):
        return sum(2**day for day, nurse in enumerate(roster) if nurse is ADA)

    def move(self, roster, rng, scale):
        roster[rng.integers(3)] = rng.choice([ADA, BEA])


class OutOfBounds(Bits):
    """One step in two thousand writes past the end."""

    def initial(self, rng):
        return np.zeros(5, np.int64)

    @kernel
    def energy(self, bits):
        return float(bits[0])

    @kernel
    def propose(self, bits, rng, scale):
        return 0.0, 5 if rng.integers(2000) == 0 else 0

    @kernel
    def commit(self, bits, site):
        bits[site] += 0  # the bad line


QUICK = [
    (ReturnsEnergy, "propose", "returns the energy, not the change"),
    (WrongSign, "propose", "sign is wrong"),
    (ForgetsCoupling, "propose", "wrong energy change"),
    (NotUndone, "rollback", "does not restore"),
    (Alters, "propose", "alters the state"),
    (NoPair, "propose", "must return .energy change, move"),
    (NoScale, "move", "must take .self, state, rng, scale"),
    (NotStatic, "move", "staticmethod"),
    (MoveReturnsChange, "move", "returned the number"),
    (NanEnergy, "energy", "nan|NaN"),
    (NanChange, "propose", "NaN"),
    (NoisyEnergy, "energy", "different values"),
    (ShallowCopy, "copy_state", "aliased"),
    (NoCopy, "copy_state", "aliased"),
    (ByIdentity, "copy_state", "another energy"),
    (OutOfBounds, "commit", "out of bounds"),
]

# Faults that only `check` looks for


class GlobalRandom(Bits):
    def move(self, bits, rng, scale):
        bits[random.randrange(5)] ^= 1


class GlobalStart(Moved):
    def initial(self, rng):
        return [random.randrange(2) for _ in range(5)]


class SharedStart(Committed):
    @cached_property
    def start(self):
        return [0] * 5

    def initial(self, rng):
        return self.start


class StateOnSelf(Committed):
    @cached_property
    def visits(self):
        return np.zeros(5)

    def commit(self, bits, site):
        self.visits[site] += 1
        super().commit(bits, site)


class Rebinds(Bits):
    def move(self, bits, rng, scale):
        bits = [1 - bit for bit in bits]


class HiddenResidue(RolledBack):
    """The last bit has no weight, so the energy cannot show that it stays flipped."""

    weights: tuple[float, ...] = (1.1, -2.3, 4.7, 0.0)

    def rollback(self, bits, site):
        bits[site] ^= site < 3


class OneWay(Bits):
    def move(self, bits, rng, scale):
        bits[rng.integers(5)] = 1


class OneWayAtScale(Bits):
    """Too many states to visit them all."""

    def initial(self, rng):
        return rng.permutation(12).tolist()

    def energy(self, order):
        return float(order[0])

    def move(self, order, rng, scale):
        order.append(order.pop(rng.integers(12)))


class Lopsided(Bits):
    reversible = True

    def move(self, bits, rng, scale):
        bits[rng.integers(5)] = int(rng.random() < 0.8)


class SkipsLast(Bits):
    def move(self, bits, rng, scale):
        bits[rng.integers(4)] ^= 1


class KeepsParity(Bits):
    def move(self, bits, rng, scale):
        for site in moves.pair(5, rng):
            bits[site] ^= 1


class EvenOrders(Bits):
    def initial(self, rng):
        return np.arange(5)

    def move(self, order, rng, scale):
        moves.swap(order, rng)
        moves.swap(order, rng)


class Listed(Moved):
    def list_states(self):
        return map(list, itertools.product((0, 1), repeat=5))

    def list_moves(self, bits):
        return (([bit ^ (i == site) for i, bit in enumerate(bits)], 0.2) for site in range(5))


class StaleList(Listed):
    move = SkipsLast.move


class ListsMore(Listed):
    def list_states(self):
        return [*super().list_states(), [2, 0, 0, 0, 0]]


class Overflows(annealer.Problem):
    """numpy keeps a product of int8 in 8 bits, and numba widens it."""

    def initial(self, rng):
        return np.array([100, 90, 3], np.int8)

    @kernel
    def energy(self, values):
        return float(values[0] * values[1])

    move = staticmethod(moves.swap)


class Crashes(Moved):
    def energy(self, bits):
        return 1 / (sum(bits) - 3)


class Curved(Moved):
    def objective(self, energy):
        return energy**2


class BadEncode(Moved):
    def encode(self, solution):
        return [1 - bit for bit in solution]


THOROUGH = [
    (GlobalRandom, "move", "ignores the seed"),
    (GlobalStart, "initial", "ignores the seed"),
    (SharedStart, "initial", "share data"),
    (StateOnSelf, "propose", "changes the problem.*self.visits"),
    (Rebinds, "move", "never changes anything"),
    (HiddenResidue, "rollback", r"does not restore.*state\[3\]"),
    (OneWay, "move", "not reversible"),
    (OneWayAtScale, "move", "not reversible"),
    (Lopsided, "move", "not reversible as the class claims"),
    (SkipsLast, "move", "cannot reach every state: it reaches 16"),
    (KeepsParity, "move", "cannot reach every state: it reaches 16"),
    (EvenOrders, "move", "cannot reach every state: it reaches 60"),
    (StaleList, "list_moves", "does not match"),
    (ListsMore, "move", "cannot reach every state: it reaches 32"),
    (Overflows, "energy", "differs compiled and interpreted"),
    (Crashes, "energy", "ZeroDivisionError"),
    (Curved, "objective", "linear"),
    (BadEncode, "encode", "does not undo"),
]


@pytest.mark.parametrize(("kind", "method", "words"), QUICK)
def test_solve_names_the_method_before_it_searches(kind, method, words):
    with pytest.raises(annealer.PluginError, match=rf"{kind.__name__}\.{method} .*?(?:{words})"):
        annealer.solve(kind(), seed=1, callback=lambda event: pytest.fail("it searched"))


@pytest.mark.parametrize(("kind", "method", "words"), QUICK + THOROUGH)
def test_check_names_the_method(kind, method, words):
    with pytest.raises(AssertionError) as caught:
        annealer.assert_valid(kind())
    text = " ".join(str(caught.value).split())
    assert re.search(rf"{kind.__name__}\.{method} .*?(?:{words})", text), text


def test_the_case_reproduces_a_wrong_change():
    problem = ForgetsCoupling()
    case = {key: eval(value) for key, value in annealer.check(problem).failures[0].case.items()}
    bits = case["state"]
    assert problem.change(bits, case["move"]) == case["reported"]
    problem.commit(bits, case["move"])
    assert problem.energy(bits) == case["after"] != case["before"] + case["reported"]


def test_a_bad_index_is_shown_with_its_line():
    case = annealer.check(OutOfBounds()).failures[0].case
    assert case["line"].endswith("# the bad line")
    assert case["move"] == "5"


# Correct problems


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


class MeantOneWay(OneWay):
    reversible = False


CORRECT = [
    *(Moved, Committed, RolledBack, Listed, Single, Forbids, StartsForbidden, Scratch, ByValue),
    *(KeepsObjects, Continuous, Hastings, FixedFirst, KeepsWithinCapacity, RareMove, MeantOneWay),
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
