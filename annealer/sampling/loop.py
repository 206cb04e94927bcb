"""The sampling loop: walk, measure, exchange. It runs both compiled and interpreted.

A ladder is one walk without replica exchange, and with it one for each temperature, coldest
first. In a round, the walk on each rung takes about `thin` steps and is measured.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel
from annealer.compile.rng import Rng
from annealer.compile.states import borrowed
from annealer.run.status import RUNNING
from annealer.run.walker import Walker
from annealer.sampling.blocks import Floats, add_measurement

_GOLDEN = (math.sqrt(5) - 1) / 2


class Ladder(NamedTuple):
    """Each array but the last has an entry for each rung."""

    temperatures: Floats
    scales: Floats
    walks: NDArray[np.int64]  # which walk is there now
    steps: Floats
    accepted: Floats
    offers: Floats  # of a swap with the next rung
    swaps: Floats
    blocks: Floats  # (rung, block, ...)
    measurement: Floats


class Plan(NamedTuple):
    thin: int  # steps in a round
    staggered: bool  # whether some rounds end a step early
    max_steps: int
    first_round: int  # of the first block
    block_size: int
    leaps: bool  # whether some rounds take longer steps
    pause: int  # the round before which to return


@dataclass
class Loop:
    walker: Walker

    @kernel
    def advance(
        self,
        states: Any,
        best: Any,
        rng: Rng,
        statuses: Any,
        ladder: Ladder,
        plan: Plan,
        visits: int,
        steps: int,
    ) -> int:
        """Take about this many steps, and return how many rungs have been visited in all.

        Where the caller pauses never changes what happens.
        """
        walker, states, best, rng, ladder = borrowed((self.walker, states, best, rng, ladder))
        statuses, rungs, values = borrowed(statuses), len(ladder.walks), ladder.measurement
        round, rung = divmod(visits, rungs)
        block, count = divmod(round - plan.first_round, plan.block_size)
        while round < plan.pause and steps > 0:
            if rung == 0 and rungs > 1 and statuses[ladder.walks[0]].step == steps_in(plan, round):
                exchange(ladder, statuses, rng, round % 2)
            state, status = states[ladder.walks[rung]], statuses[ladder.walks[rung]]
            leap = leap_factor(round) if plan.leaps else 1
            status.temperature, status.scale = ladder.temperatures[rung], ladder.scales[rung] * leap
            goal = steps_in(plan, round + 1)
            step, accepted = status.step, status.accepted
            walker.walk(state, best, rng, status, min(goal, step + steps))
            steps -= status.step - step
            if leap == 1:
                ladder.steps[rung] += status.step - step
                ladder.accepted[rung] += status.accepted - accepted
            if status.step < goal or status.stop != RUNNING:
                break

            values[0] = status.energy
            if len(values) > 1:
                walker.observe(state, values[1:])
            add_measurement(ladder.blocks[rung, block], count + 1, values)
            rung += 1
            if rung == rungs:
                round, rung, count = round + 1, 0, count + 1
                if count == plan.block_size:
                    block, count = block + 1, 0
        return round * rungs + rung


@kernel(inline=True)
def steps_in(plan: Plan, rounds: int) -> int:
    """The steps of each walk after this many rounds.

    Where all moves are accepted, a reversible walk can have period 2: each spin flip changes the
    parity. Measurements at an even distance would then see only half of the states. The golden
    ratio makes half of the counts odd, among all rounds and among those kept as draws.
    """
    steps = rounds * plan.thin
    if steps >= plan.max_steps:
        return plan.max_steps
    return steps - int(rounds * _GOLDEN) % 2 if plan.staggered else steps


@kernel(inline=True)
def leap_factor(round: int) -> int:
    """4, 16, 64 or 256 in every fourth round. A step that suits one well never leaves it."""
    return 4 << (2 * (round // 4 % 4)) if round % 4 == 3 else 1


@kernel(inline=True)
def exchange(ladder: Ladder, statuses: Any, rng: Rng, first: int) -> None:
    """Offer swaps to every second pair of rungs. Alternate pairs carry a state far in one go."""
    walks, temperatures = ladder.walks, ladder.temperatures
    for cold in range(first, len(walks) - 1, 2):
        hot = cold + 1
        excess = statuses[walks[cold]].energy - statuses[walks[hot]].energy
        log_chance = excess * (1 / temperatures[cold] - 1 / temperatures[hot])
        ladder.offers[cold] += 1
        if log_chance >= 0 or rng.draw() < math.exp(log_chance):
            walks[cold], walks[hot] = walks[hot], walks[cold]
            ladder.swaps[cold] += 1
