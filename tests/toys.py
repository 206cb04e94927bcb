"""Small problems with known answers, on each rung."""

import numpy as np

import annealer
from annealer import kernel


class Spins(annealer.Problem):
    """Uncoupled spins in fields, whose least energy is shift - sum(abs(fields))."""

    fields: annealer.Array
    shift: float = 0.0

    def initial(self, rng):
        return rng.choice([-1.0, 1.0], len(self.fields))

    @kernel
    def energy(self, spins):
        total = self.shift
        for site in range(len(spins)):
            total += self.fields[site] * spins[site]
        return total


class PlainSpins(Spins):
    def initial(self, rng):
        return super().initial(rng).tolist()

    def energy(self, spins):
        return super().energy(spins)

    def move(self, spins, rng, scale):
        spins[rng.integers(len(spins))] *= -1


class KernelSpins(Spins):
    @kernel
    def move(self, spins, rng, scale):
        spins[rng.integers(len(spins))] *= -1


class CommitSpins(Spins):
    @kernel
    def propose(self, spins, rng, scale):
        site = rng.integers(len(spins))
        return -2 * self.fields[site] * spins[site], site

    @kernel
    def commit(self, spins, site):
        spins[site] *= -1


class RollbackSpins(Spins):
    @kernel
    def propose(self, spins, rng, scale):
        site = rng.integers(len(spins))
        spins[site] *= -1
        return 2 * self.fields[site] * spins[site], site

    @kernel
    def rollback(self, spins, site):
        spins[site] *= -1


class MergingSpins(PlainSpins):
    """Takes one better spin from the donor, so that it needs many meetings."""

    def merge(self, spins, donor, rng):
        better = [site for site in range(len(spins)) if donor[site] < spins[site]]
        if not better:
            return 0.0
        site = rng.choice(better)
        spins[site] = donor[site]
        return -2 * self.fields[site]


RUNGS = [PlainSpins, KernelSpins, CommitSpins, RollbackSpins]


def spins(kind=CommitSpins, count=20, seed=0, **settings):
    """Whole-numbered fields, so that every rung adds them up without rounding."""
    fields = np.random.default_rng(seed).integers(1, 9, count).astype(float)
    return kind(fields=fields, **settings)


def ground(problem):
    return problem.shift - np.abs(problem.fields).sum()


class Ladder(annealer.Problem):
    """Every move changes the energy by `rise`, so the state counts the moves accepted."""

    rise: float

    def initial(self, rng):
        return np.zeros(1)

    def energy(self, state):
        return state[0] * self.rise

    @kernel
    def propose(self, state, rng, scale):
        return self.rise, 0

    @kernel
    def commit(self, state, move):
        state[0] += 1


def at(temperature):
    return {"type": "constant", "temperature": temperature}


def same_runs(first, second):
    def course(result):
        return [
            (run.energy, run.final_energy, run.steps, run.stop_reason, list(run.trace.energy))
            for run in result.runs
        ]

    return course(first) == course(second) and first.solution == second.solution
