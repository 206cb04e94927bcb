"""The default move: annealing from one polished local minimum to the next (basin hopping)."""

import math
from functools import cache
from time import perf_counter
from typing import ClassVar

import numpy as np

from annealer import Rng, Survey, compiled, kernel, time_left
from annealer_problems.potential.box import Box
from annealer_problems.potential.landscape import Landscape
from annealer_problems.potential.linking import Vector, address_of, call_address
from annealer_problems.potential.search import rounds
from annealer_problems.potential.search.rounds import OFFER, State

PROBES = 7  # evaluations that set the temperatures
PROBE_LENGTH = 0.01  # of the width
SHARE_FOR_PROBES = 0.05  # of the budget, at most
COOLING = 1e-4  # from the first temperature to the last


class Hopping(Landscape):
    """Each step evaluates one point, which `search` chooses, so the polish is within the budget.

    A point below the walk's own is proposed at once. One above it is proposed only if it is the
    minimum that a round ends in, so the temperature decides between basins and spoils no polish.
    """

    name = "potential"
    preflight = False
    reversible: ClassVar[bool] = False
    keeps_every_record: ClassVar[bool] = True
    plain_move = "step: 0.1"

    def model_post_init(self, context: object) -> None:
        _linked_search()  # compiled now, while no clock runs

    @property
    def search_address(self) -> int:
        return _linked_search()

    def new_state(self, x: Vector, value: float) -> State:
        return rounds.new_state(x, value)

    @kernel
    def propose(self, state: State, rng: Rng, scale: float) -> tuple[float, float]:
        notes = state.notes[0]
        # The search is compiled apart from the driver's generator, and draws from this supply.
        for index in range(notes["drawn"]):
            state.supply[index] = rng.random()
        call_address(self.search_address, (state, self.box))
        value = notes["value"] = self.evaluate(state)
        change = value - state.value[0]
        return change if change < 0 or notes["phase"] == OFFER else math.inf, value

    @kernel
    def evaluate(self, state: State) -> float:
        return self.function.value(state.trial, state.scratch)

    def suggest_steps(self) -> int:
        size = len(self.box.low)
        return min(100_000 * size, max(3_000_000, 200 * size), 10**10 // size)

    def suggest_temperatures(self, survey: Survey) -> tuple[float, float]:
        start = survey.state.x, survey.state.value[0]
        return self.temperatures(*start, survey.rng, survey.budget, time_left())

    def temperatures(
        self,
        start: Vector,
        value: float,
        rng: np.random.Generator,
        budget: int | None,
        seconds: float,
    ) -> tuple[float, float]:
        """From the typical change over a short step. Evaluations may be costly, so few are made."""
        count = PROBES if budget is None else min(PROBES, int(SHARE_FOR_PROBES * budget))
        deadline = perf_counter() + SHARE_FOR_PROBES * seconds
        axes, changes = np.flatnonzero(self.box.width).tolist() or [0], []
        for pick, length in rng.random((count, 2)).tolist():
            if perf_counter() > deadline:
                break
            x, axis = start.copy(), axes[int(pick * len(axes))]
            step = PROBE_LENGTH * self.box.width[axis] * (0.5 + length)
            x[axis] += step if x[axis] + step <= self.box.high[axis] else -step
            if 1e-300 < (change := abs(self.value_at(x) - value)) < math.inf:
                changes.append(change)
        hot = sorted(changes)[len(changes) // 2] if changes else 1.0
        return float(hot), float(hot * COOLING)


@cache
def _linked_search() -> int:
    examples = rounds.new_state(np.zeros(1), 0.0), Box.of([(0.0, 1.0)], None)
    address = address_of(compiled(rounds.advance), examples)
    assert address is not None
    return address
