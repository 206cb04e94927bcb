"""A run under way, as a value that can be paused, sent and stored."""

import math
from dataclasses import dataclass, field

from annealer.result.result import Run
from annealer.run.merging import Finished
from annealer.run.pace import Pace
from annealer.run.walk import Walk


@dataclass
class Job:
    """On the ordinary loop, its replicas walk one after another, and then they merge."""

    index: int
    time_limit: float = math.inf
    seconds: float = 0.0
    walk: Walk | None = None
    walk_began: float = 0.0
    walks_left: int | None = None  # with the one under way; None before the first
    finished: Finished = field(default_factory=Finished)
    result: Run | None = None
    pace: Pace = field(default_factory=Pace)

    @property
    def begun(self) -> bool:
        return self.walks_left is not None
