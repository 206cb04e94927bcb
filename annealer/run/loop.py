"""The annealing loop: stages, stopping and the trace. It runs both compiled and interpreted."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel
from annealer.compile.rng import Rng
from annealer.compile.states import borrowed
from annealer.plugins.schedule import Schedule, Stage
from annealer.run.status import (
    BAD_STAGE,
    FAULT,
    NEVER,
    RUNNING,
    SCHEDULE,
    STALL,
    STEPS,
    TARGET,
    Status,
)
from annealer.run.walker import Walker

# The columns of the trace. The problem's observables follow them.
STEP, SECONDS, TEMPERATURE, SCALE, ENERGY, BEST_ENERGY, ACCEPTED, OBSERVABLES = range(8)

Rows = NDArray[np.float64]


@dataclass
class Loop:
    walker: Walker
    schedule: Schedule

    @kernel
    def advance(
        self, state: Any, best: Any, rng: Rng, status: Status, trace: Rows, until: int
    ) -> None:
        """Anneal up to a step. Where the caller pauses never changes what happens."""
        loop, state, best, rng, trace = borrowed((self, state, best, rng, trace))
        while status.stop == RUNNING:
            stalls_at = status.improved_at + status.stall
            if status.lowest <= status.target:
                status.stop = TARGET
            elif status.step >= status.max_steps:
                status.stop = STEPS
            elif status.step >= stalls_at:
                status.stop = STALL
            elif status.step >= until:
                break
            elif status.step >= status.stage_end:
                loop.begin_stage(status)
            else:
                if status.step >= status.next_row:
                    loop.record(state, status, trace)
                end = min(until, status.max_steps, stalls_at, status.stage_end, status.next_row)
                loop.walker.walk(state, best, rng, status, end)

    @kernel
    def begin_stage(self, status: Status) -> None:
        length = status.step - status.stage_start
        last = Stage(
            status.stages,
            status.step,
            share_used(status),
            status.budget,
            status.sweep,
            status.grain,
            length,
            status.temperature,
            status.scale,
            (status.accepted - status.accepted_before_stage) / max(length, 1),
            status.energy,
            status.lowest,
        )
        steps, temperature, scale = self.schedule.next_stage(last)
        if steps == 0:
            status.stop = SCHEDULE
            return
        if not (steps >= 1 and temperature >= 0 and 0 <= scale < math.inf):
            status.stop, status.fault = FAULT, BAD_STAGE
            return
        status.temperature, status.scale = temperature, scale
        status.stages += 1
        status.stage_start, status.stage_end = status.step, status.step + int(min(steps, NEVER))
        status.accepted_before_stage = status.accepted

    @kernel
    def record(self, state: Any, status: Status, trace: Rows) -> None:
        if status.rows == len(trace):  # full: keep every second row, and record half as often
            status.rows, status.stride = len(trace) // 2, status.stride * 2
            for kept in range(status.rows):
                for column in range(trace.shape[1]):
                    trace[kept, column] = trace[2 * kept, column]
        row = trace[status.rows]
        write_row(row, status)
        if len(row) > OBSERVABLES:
            self.walker.observe(state, row[OBSERVABLES:])
        status.rows += 1
        status.next_row = status.step + status.stride


@kernel
def share_used(status: Status) -> float:
    by_time = status.time_used + (status.step - status.time_read_at) * status.time_per_step
    return min(1.0, max(status.step / max(status.budget, 1), by_time))


@kernel(inline=True)
def write_row(row: Rows, status: Status) -> None:
    """The seconds are left to Python, which has the clock."""
    row[STEP], row[SECONDS], row[ACCEPTED] = status.step, math.nan, status.accepted
    row[TEMPERATURE], row[SCALE] = status.temperature, status.scale
    row[ENERGY], row[BEST_ENERGY] = status.energy, min(status.energy, status.best_energy)
