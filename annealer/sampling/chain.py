"""One chain, as a value that can be paused, sent and stored."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annealer.compile.rng import Words
from annealer.run.pace import Pace
from annealer.run.status import Status
from annealer.sampling.blocks import Series, merge_pairs
from annealer.sampling.loop import Ladder

TARGET_RATE = 0.35  # between the best rates of a random walk in one dimension and in many


@dataclass
class Walks:
    """The walks on a chain's ladder, and their random numbers."""

    states: list[Any]  # in the walker's form
    statuses: list[Status]
    start_energies: list[float]
    words: Words


@dataclass
class Chain:
    """At one temperature, or with replica exchange at all. Times here count rounds.

    It measures during the burn-in too, so that a run that is interrupted has something to show.
    """

    number: int  # among those at its temperatures
    points: list[int]  # for each rung, the place of its temperature in the settings
    ladder: Ladder
    burn_in: int
    next_tuning: int
    visits: int = 0  # to rungs
    first_round: int = 0
    block_size: int = 1
    solutions: list[list[Any]] = field(default_factory=list)  # (block, rung)
    walks: Walks | None = None  # from its first turn until it has finished
    final_states: list[Any] | None = None
    steps: int = 0
    pace: Pace = field(default_factory=Pace)

    @property
    def round(self) -> int:
        return self.visits // len(self.points)

    @property
    def blocks(self) -> int:
        """How many are complete."""
        return (self.round - self.first_round) // self.block_size

    @property
    def warm(self) -> bool:
        return self.round > self.burn_in

    @property
    def finished(self) -> bool:
        return self.final_states is not None

    def end_of_block(self, count: int) -> int:
        return self.first_round + count * self.block_size

    def series(self, rung: int) -> Series:
        solutions = [solutions[rung] for solutions in self.solutions]
        return Series(self.ladder.blocks[rung, : self.blocks], self.block_size, solutions)

    def make_room(self) -> None:
        for rows in self.ladder.blocks:
            rows[: len(rows) // 2] = merge_pairs(rows, self.block_size)
        self.block_size, self.solutions = 2 * self.block_size, self.solutions[1::2]

    def end_burn_in(self) -> None:
        self.first_round, self.block_size, self.solutions = self.round, 1, []
        self._reset_counts()

    def tune(self) -> None:
        """Steer the step scales towards the target rate, by the steps since the last tuning."""
        ladder, damping = self.ladder, 0.05
        factors = (ladder.accepted / ladder.steps + damping) / (TARGET_RATE + damping)
        # Where every move is accepted the scale would grow until it had no precision left.
        ladder.scales[:] = np.clip(ladder.scales * factors, 1e-30, 1e9)
        self._reset_counts()

    def _reset_counts(self) -> None:
        ladder = self.ladder
        for counts in (ladder.steps, ladder.accepted, ladder.offers, ladder.swaps):
            counts[:] = 0
