"""Walkers take the steps within a stage. This one proposes a move at a time."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel
from annealer.compile.rng import Rng
from annealer.compile.states import copy_into, in_registers
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.problem import Problem
from annealer.run.status import BAD_CHANGE, BAD_PROBABILITY, FAULT, Status

COPY_BURST = 256


class Walker(ABC):
    """`state` and `best` have whatever form the walker's engine gives them."""

    @abstractmethod
    def walk(self, state: Any, best: Any, rng: Rng, status: Status, end: int, /) -> None:
        """Go on to the step `end` at the status's temperature, or stop at the target."""

    @abstractmethod
    def observe(self, state: Any, values: NDArray[np.float64]) -> None: ...


@dataclass
class StepWalker(Walker):
    problem: Problem  # on the third rung, or lifted to it
    acceptance: Acceptance
    # Each is True or None. None is a type of its own, which takes its test out of compiled code.
    hastings: bool | None
    rolls_back: bool | None
    holds_energy: bool | None

    @kernel
    def walk(self, state: Any, best: Any, stream: Rng, status: Status, end: int) -> None:
        rng = in_registers(stream)
        # Locals, because looking these up would be much of an interpreted step.
        problem, probability, draw = self.problem, self.acceptance.probability, rng.draw
        propose, commit, rollback = problem.propose, problem.commit, problem.rollback
        hastings, rolls_back, holds_energy = self.hastings, self.rolls_back, self.holds_energy
        temperature, scale, infinity = status.temperature, status.scale, math.inf
        energy, accepted, travelled = status.energy, status.accepted, status.travelled

        for n in range(status.step, end):
            delta, move = propose(state, rng, scale)
            felt = delta - temperature * problem.log_ratio(state, move) if hastings else delta
            chance = probability(n, temperature, felt, energy) if felt < infinity else 0.0
            if chance >= 1.0 or (chance > 0.0 and draw() < chance):
                # The best state is copied only as the walk leaves it, not on each improvement.
                if energy < status.best_energy and delta > 0.0 and n >= status.next_copy:
                    self.keep(best, state, move)
                    note_copy(status, energy, n)
                commit(state, move)
                energy += delta
                if holds_energy:
                    energy = problem.running_energy(state, energy)
                accepted += 1.0
                travelled += abs(delta)
                if energy < status.lowest and note_record(status, energy, n + 1):
                    end = n + 1
                    break
            elif felt != felt or chance != chance:
                status.stop, status.fault = FAULT, BAD_CHANGE if felt != felt else BAD_PROBABILITY
                end = n
                break
            elif rolls_back:
                rollback(state, move)

        copy_into(stream, rng)
        status.step, status.energy = end, energy
        status.accepted, status.travelled = accepted, travelled

    @kernel
    def keep(self, best: Any, state: Any, move: Any) -> None:
        """Copy the state as it was before a move that has been proposed."""
        copy_into(best, state)
        self.problem.rollback(best, move)

    @kernel
    def observe(self, state: Any, values: NDArray[np.float64]) -> None:
        self.problem.observe(state, values)


@dataclass
class ObjectWalker(StepWalker):
    """For states of any type. They cannot be overwritten, so `best` is a list of one."""

    copy_state: Callable[[Any], Any]

    def keep(self, best: Any, state: Any, move: Any) -> None:
        if self.copy_state is copy.deepcopy:  # the move may point into the state
            best[0], move = copy.deepcopy((state, move))
        else:
            best[0] = self.copy_state(state)
        self.problem.rollback(best[0], move)


@kernel(inline=True)
def note_copy(status: Status, energy: float, step: int) -> None:
    """Copies are `copy_gap` steps apart on average, but a burst of them is allowed."""
    status.best_energy = energy
    status.next_copy = max(status.next_copy, step - COPY_BURST * status.copy_gap) + status.copy_gap


@kernel(inline=True)
def note_record(status: Status, energy: float, step: int) -> bool:
    """Note a new lowest energy, and tell whether it reaches the target."""
    if status.lowest - energy > 1e-13 * abs(energy):  # the drift of a sum is no improvement
        status.improved_at = step
    status.lowest = energy
    return energy <= status.target
