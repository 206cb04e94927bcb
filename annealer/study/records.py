"""A study as plain data, which needs neither its plugins nor its files."""

import math
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from annealer.result.result import Run
from annealer.result.trace import Trace
from annealer.run.search import Search


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class Cell(_Data):
    """One variant on one instance."""

    variant: str
    instance: str
    key: str
    """A digest of all that its runs depend on, under which they are stored."""
    runs: int
    seed: int
    engine: str
    maximize: bool
    success: float | None
    subject: str
    """A digest of the problem's data. Cells that differ in it do not measure the same thing."""
    family: str
    point: dict[str, Any]
    config: dict[str, Any]
    """The run file that solves the problem this way."""


class Design(_Data):
    title: str
    seed: int
    judge: Literal["best", "final"]
    objective_name: str
    plain_move: str
    """The setting for a weaker move, to suggest when every variant solves the problem."""
    cells: list[Cell]
    versions: dict[str, str]


class Record(_Data):
    """One finished run."""

    key: str
    run: int
    energy: float
    final_energy: float
    objective: float
    final_objective: float
    feasible: bool
    final_feasible: bool
    steps: int
    seconds: float
    stop_reason: str
    curve: dict[str, list[float]] | None
    """Its course, with energies as objective values. Only the first runs of a cell keep one."""


class Failure(_Data):
    """A run that raised an error. It is tried again when the study goes on."""

    key: str
    run: int
    error: str


Outcome = Record | Failure


def record_of(search: Search, key: str, index: int, run: Run, with_curve: bool) -> Record:
    problem = search.problem
    return Record(
        key=key,
        run=index,
        energy=run.energy,
        final_energy=run.final_energy,
        objective=problem.objective(run.energy),
        final_objective=problem.objective(run.final_energy),
        feasible=search.violation(run) is None,
        final_feasible=run.final_energy < math.inf and problem.violation(run.final_state) is None,
        steps=run.steps,
        seconds=run.seconds,
        stop_reason=run.stop_reason,
        curve=_curve(run.trace, problem.objective) if with_curve else None,
    )


def _curve(trace: Trace, objective: Callable[[float], float]) -> dict[str, list[float]]:
    offset = objective(0.0)  # it is linear, and need not take arrays
    slope = objective(1.0) - offset
    columns = {
        "step": trace.step,
        "seconds": trace.seconds.round(7),  # short numbers keep the journal small
        "best": offset + slope * trace.best_energy,
        "current": offset + slope * trace.energy,
        "temperature": trace.temperature,
        "acceptance_rate": trace.acceptance_rate.round(4),
    }
    return {name: column.tolist() for name, column in columns.items()}


def failure_of(key: str, index: int, error: BaseException) -> Failure:
    return Failure(key=key, run=index, error=f"{type(error).__name__}: {error}")
