"""The keys of a run file."""

import math
import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, InstanceOf

from annealer.config.fields import locate
from annealer.config.settings import Settings
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.plugin import Plugin
from annealer.plugins.problem import Problem
from annealer.plugins.registry import create
from annealer.plugins.schedule import Schedule

# Each takes a plugin, its name, or a mapping of its `type` and settings.
AnyProblem = Annotated[InstanceOf[Problem], BeforeValidator(lambda s: create(Problem, s))]
AnySchedule = Annotated[
    InstanceOf[Schedule],
    BeforeValidator(lambda spec: create(Schedule, spec, default="geometric")),
    Field(default_factory=dict, validate_default=True),
]
AnyAcceptance = Annotated[
    InstanceOf[Acceptance],
    BeforeValidator(lambda spec: create(Acceptance, spec, default="exponential")),
    Field(default_factory=dict, validate_default=True),
]


def _saved_result(start: Any) -> Any:
    if isinstance(start, str | Path) and os.path.exists(path := locate(start)):  # noqa: PTH110
        return path / "result.json" if path.is_dir() else path
    if isinstance(start, Path) or (isinstance(start, str) and start.endswith(".json")):
        raise ValueError(f"there is no saved result at {locate(start)}")
    return start


Start = Annotated[
    Any,
    BeforeValidator(_saved_result),
    Field(description="A solution to start from, or a saved result's path."),
]

MAX_RUNS = 10_000_000
MAX_REPLICAS = 65_536


class Stop(Settings):
    """Whichever comes first ends a run. Steps and sweeps count for each replica."""

    steps: int | None = Field(None, ge=0, description="Proposals.")
    sweeps: float | None = Field(
        None, ge=0, allow_inf_nan=False, description="Steps, in units of the number of variables."
    )
    time: float | None = Field(
        None, gt=0, allow_inf_nan=False, description="Seconds for the whole search."
    )
    target: float | None = Field(
        None, allow_inf_nan=False, description="An objective value that is good enough."
    )
    stall: int | None = Field(None, ge=1, description="Steps without a new best energy.")

    def max_steps(self, sweep: int) -> int | None:
        sweeps = None if self.sweeps is None else math.ceil(self.sweeps * sweep)
        return min((steps for steps in (self.steps, sweeps) if steps is not None), default=None)


class FileSettings(Settings):
    """The keys that the files of all commands share."""

    problem: AnyProblem
    acceptance: AnyAcceptance
    stop: Stop = Field(default_factory=Stop)
    workers: int | None = Field(None, ge=1, le=4096, description="Default: every core.")
    seed: int | None = Field(None, ge=0, description="Default: drawn, and reported.")
    interpret: bool = Field(False, description="Run kernels as plain Python, for a debugger.")

    @classmethod
    def _title(cls) -> str:
        return "a run file"

    def to_config(self) -> dict[str, Any]:
        """The settings as a run file would give them."""
        return {name: _plain(value) for name, value in self if value is not None}


class RunSettings(FileSettings):
    schedule: AnySchedule
    runs: int | None = Field(
        None, ge=1, le=MAX_RUNS, description="Independent trials. Default: 1; with `time`, workers."
    )
    replicas: Annotated[int, Field(ge=1, le=MAX_REPLICAS)] | Literal["auto"] = Field(
        "auto", description="States that one run anneals."
    )
    start: Start = None


def _plain(value: Any) -> Any:
    if isinstance(value, Plugin):
        return value.to_config()
    if isinstance(value, Settings):
        return value.model_dump(exclude_none=True)
    return getattr(value, "solution", value)  # a result that served as the start
