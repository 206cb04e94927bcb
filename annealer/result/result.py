"""What `solve` returns."""

from __future__ import annotations

import platform
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annealer.plugins.problem import Problem
from annealer.result.trace import Trace

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Run:
    """One independent trial."""

    energy: float
    final_energy: float
    steps: int
    seconds: float
    stop_reason: str
    trace: Trace = field(repr=False)
    state: Any = field(default=None, repr=False)
    final_state: Any = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The best of the runs of a search. `energy` is recomputed from `state`."""

    objective: float
    objective_name: str
    solution: Any
    violation: str | None
    """The constraint that the solution breaks, if no state that keeps them all was found."""
    seconds: float
    stop_reason: str
    engine: str
    seed: int
    runs: tuple[Run, ...]
    config: dict[str, Any]
    """The settings with every default filled in, which `solve` takes back."""
    versions: dict[str, str]
    problem: Problem | None
    """As it was run. None in a loaded result whose plugin or data is gone."""

    @property
    def best_run(self) -> Run:
        return min(self.runs, key=lambda run: run.energy)

    @property
    def energy(self) -> float:
        return self.best_run.energy

    @property
    def state(self) -> Any:
        return self.best_run.state

    @property
    def final_energy(self) -> float:
        return self.best_run.final_energy

    @property
    def final_state(self) -> Any:
        return self.best_run.final_state

    @property
    def trace(self) -> Trace:
        return self.best_run.trace

    @property
    def steps(self) -> int:
        return sum(run.steps for run in self.runs)

    def to_json(self) -> str:
        from annealer.result.store import result_json

        return result_json(self)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write result.json, trace.csv, the pictures and the problem's own files."""
        from annealer.result.store import save

        save(self, Path(folder), overwrite)

    def plot(self, file: str | Path | None = None) -> Figure:
        """The solution beside the course of the search, saved if a file is given."""
        from annealer.report.plots import plot_result

        return plot_result(self, file)

    def __repr__(self) -> str:
        from annealer.report.summary import result_rows, text_table

        return text_table(result_rows(self))

    def _repr_html_(self) -> str:
        from annealer.report.summary import html_table, result_rows

        return html_table(result_rows(self))


@cache
def _versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("annealer", "numpy", "numba")}
    return packages | {"python": platform.python_version()}


def versions() -> dict[str, str]:
    return dict(_versions())
