"""Temperatures from the problem's own energy changes, at whatever scale they are."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile import clock
from annealer.compile.kernel import kernel, view
from annealer.compile.rng import Rng, words_of
from annealer.compile.states import borrowed
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.problem import Problem
from annealer.run.engine import StepEngine
from annealer.run.pace import Pace

FALLBACK = 1.0, 1e-3  # where no move changes the energy, any temperature will do
SHARE_OF_BUDGET = 0.05
_SAMPLE = 2**13
_DEEP = 2**17  # steps
_SETTLED = 5e-4  # the share of proposals that still lead down


@dataclass
class _Descent:
    problem: Problem

    @kernel
    def run(self, state: Any, rng: Rng, changes: NDArray[np.float64], start: int, end: int) -> None:
        """Descend greedily, and keep the latest proposed changes in a ring."""
        problem, state, rng = borrowed((self.problem, state, rng))
        for step in range(start, end):
            delta, move = problem.propose(state, rng, 1.0)
            changes[step % len(changes)] = delta
            if delta <= 0:
                problem.commit(state, move)
            else:
                problem.rollback(state, move)


@dataclass
class Survey:
    """What `Problem.suggest_temperatures` may ask. It costs steps only when it is asked."""

    problem: Problem
    state: Any
    """A start state, which must be left as it is."""
    rng: np.random.Generator
    budget: int | None
    interpret: bool = False

    def temperatures(self, hot: float = 0.2, cold: float | None = None) -> tuple[float, float]:
        """Where these shares of the uphill moves from a local minimum would be accepted."""
        if not len(self.uphill):
            return FALLBACK
        if cold is None:  # so that most sweeps at the end climb nowhere
            cold = min(1e-3, 0.02 / max(1, self.problem.sweep_length(self.state)))
        return self.temperature(hot), self.temperature(cold)

    def temperature(self, rate: float) -> float:
        """The T at which exp(-change / T) has this mean over `uphill`."""
        changes = np.quantile(self.uphill, np.linspace(0, 1, 257) ** 3)
        weights = np.gradient(np.linspace(0, 1, 257) ** 3)
        # The mean lies between those of the smallest change alone and of the largest.
        grid = np.geomspace(changes[0], changes[-1], 48) / -math.log(rate)
        rates = np.exp(-changes / grid[:, None]) @ weights / weights.sum()
        return float(np.exp(np.interp(math.log(rate), np.log(rates), np.log(grid))))

    @cached_property
    def uphill(self) -> NDArray[np.float64]:
        """The sizes of the climbs that were proposed late in a greedy descent."""
        changes, energy = self._descend()
        changes = changes[np.isfinite(changes)]
        noise = 1e-12 * np.abs(changes).max(initial=0) + 1e-15 * abs(energy)
        climbs = changes[changes > noise]
        if not len(climbs):
            climbs = -changes[changes < -noise]
        # A few nearly free moves must not drag the cold end down.
        floor = np.quantile(climbs, 0.02) / 20 if len(climbs) else 0.0
        return np.asarray(np.maximum(climbs, floor))

    def _descend(self) -> tuple[NDArray[np.float64], float]:
        deadline = clock.now() + SHARE_OF_BUDGET * clock.time_left()
        engine = StepEngine(self.problem, Acceptance(), self.state, interpret=self.interpret)
        descent = view(_Descent(engine.mover)) if engine.native else _Descent(engine.mover)
        energy = engine.energy(self.state)
        state, rng = engine.hold(engine.copy(self.state), energy), engine.rng(words_of(self.rng))
        ring, pace, done = np.zeros(_SAMPLE), Pace(), 0
        for look, goal in enumerate(self._looks()):
            while done < goal and (not done or clock.now() < deadline):
                end = min(goal, done + pace.steps_in(deadline - clock.now()))
                with pace.timing(end - done):
                    descent.run(state, rng, ring, done, end)
                done = end
            changes = ring[np.arange(max(done // 2, done - _SAMPLE), done) % _SAMPLE]
            settled = look > 0 and np.mean(changes < 0) < _SETTLED
            if settled or done < goal or not ring.any():
                break
        return changes, energy if math.isfinite(energy) else 0.0

    def _looks(self) -> list[int]:
        """The steps at which to see how the descent is doing, whatever its pace.

        It may go on well past 50 sweeps, as a swap has many more moves than it has variables.
        """
        sweep = self.problem.sweep_length(self.state)
        looks = [max(200, 2 * sweep), max(2000, 50 * sweep)]
        while looks[-1] < _DEEP:
            looks.append(2 * looks[-1])
        if self.budget is None:
            return looks
        allowed = max(int(self.budget * SHARE_OF_BUDGET), min(self.budget // 5, 50))
        return [min(steps, allowed) for steps in looks]
