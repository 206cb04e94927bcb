"""The numbers that the loop keeps about one walk."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

NEVER = 2**61  # a step that no run reaches, and to which another can be added

# Why the loop stopped. The first six are its own; the rest come from outside it.
REASONS = (
    "running", "steps", "target", "stall", "schedule", "fault",
    "time", "callback", "interrupted", "other-run",
)  # fmt: skip
RUNNING, STEPS, TARGET, STALL, SCHEDULE, FAULT = range(6)

# What went wrong, when the reason is FAULT.
BAD_CHANGE, BAD_PROBABILITY, BAD_STAGE = range(1, 4)


@dataclass
class Status:
    """Compiled code gets this as a numpy record, with the same attributes."""

    step: int = 0
    stop: int = RUNNING
    fault: int = 0

    # Limits
    max_steps: int = NEVER
    stall: int = NEVER
    target: float = -math.inf

    # The budget as the schedule sees it. Between looks at the clock, time is told from steps.
    budget: int = NEVER
    sweep: int = 1
    grain: int = 1
    time_used: float = 0.0
    time_read_at: int = 0
    time_per_step: float = 0.0

    # The stage
    stages: int = 0
    stage_start: int = 0
    stage_end: int = 0
    accepted_before_stage: float = 0.0
    temperature: float = 0.0
    scale: float = 1.0

    # The walk
    energy: float = math.inf
    accepted: float = 0.0
    travelled: float = 0.0  # the sum of the sizes of accepted changes, which bounds rounding
    lowest: float = math.inf
    improved_at: int = 0

    # The copy of the best state
    best_energy: float = math.inf
    next_copy: int = 0
    copy_gap: int = 0

    # The trace
    rows: int = 0
    next_row: int = 0
    stride: int = 1

    def to_record(self) -> Any:
        return np.array([tuple(vars(self).values())], _RECORD)[0]


_RECORD = np.dtype((np.record, [(field.name, field.type) for field in dataclasses.fields(Status)]))
