"""The Schedule contract: the length, temperature and step scale of each stage."""

import math
from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple, Self

from annealer.plugins.plugin import Plugin


class Stage(NamedTuple):
    """The run as a stage ends. Before the first stage, `number` and `length` are 0."""

    number: int  # of stages so far
    step: int  # steps so far, for each replica
    used: float  # share of the budget, from 0 to 1
    budget: int  # steps in all; under a time limit, an estimate
    sweep: int  # steps in a sweep
    grain: int  # stages are rounded up to this: one step, or a sweep on the vector engine
    length: int
    temperature: float
    scale: float
    acceptance_rate: float
    energy: float
    best_energy: float


class Asymptote(NamedTuple):
    """A schedule's law continued for ever, from which `converge` draws its verdict."""

    form: Literal["constant", "logarithmic", "geometric"]
    constant: float  # T itself; c in T = c / ln(n + 2); or the ratio from stage to stage


class Schedule(Plugin):
    """Define `next_stage`. Mark it `@kernel`, or a compiled run pays for Python on each stage."""

    kind = "schedule"
    _claims = {"next_stage": ("asymptote",)}

    steers_scale: ClassVar[bool] = False
    """Whether it varies the step scale, which only matters to a move that uses it."""

    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        """The length in steps, the temperature and the step scale. A length of 0 ends the run."""
        raise NotImplementedError

    def calibrate(self, temperatures: Callable[[], tuple[float, float]]) -> Self:
        """A copy with each `auto` filled in from the problem's (hot, cold), which cost some steps.

        By default a field named `end` gets the cold one and any other the hot one.
        """
        auto = [key for key, value in self if isinstance(value, float) and math.isnan(value)]
        if not auto:
            return self
        hot, cold = temperatures()
        return self.replace(**{key: cold if key == "end" else hot for key in auto})

    def total_steps(self) -> int | None:
        """The length of a calibrated schedule that sets its own, or None if it spans the budget."""
        return None

    def asymptote(self) -> Asymptote | None:
        """None if the law has no known form, or if its temperatures depend on the run."""
        return None
