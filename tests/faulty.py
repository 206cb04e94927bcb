"""Problems with one fault each, and the method and the words that must report it."""

import copy
import itertools
import math
import random
from functools import cached_property

import numpy as np

import annealer
from annealer import kernel, moves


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


class SaysMaximize(Moved):
    maximize: bool = True


class CountsOnSelf(Bits):
    def move(self, bits, rng, scale):
        self.calls = 1


QUICK = [
    (SaysMaximize, "maximize", "minus the value"),
    (CountsOnSelf, "calls", "cannot be set.*cached_property"),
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


class SubtractsBooleans(Overflows):
    @kernel
    def energy(self, values):
        return (values[0] > 5) - (values[1] > 5)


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
    (SubtractsBooleans, "energy", "in plain Python alone, it raised TypeError"),
    (Crashes, "energy", "ZeroDivisionError"),
    (Curved, "objective", "linear"),
    (BadEncode, "encode", "does not undo"),
]
