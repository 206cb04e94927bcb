"""What `sample` returns."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annealer.errors import InputError
from annealer.plugins.problem import Problem
from annealer.sampling.blocks import Floats
from annealer.sampling.estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Point:
    """The chains at one temperature."""

    temperature: float
    observables: dict[str, Estimate]
    """From every measurement after the burn-in, whether or not it was kept as a draw."""
    exact: dict[str, float]
    """The true values that the problem knows."""
    acceptance_rate: float
    swap_rate: float | None
    """With the next hotter temperature, under replica exchange."""
    scale: float
    sweeps_per_draw: float
    draws: dict[str, Floats] = field(repr=False)
    """Each observable as (chain, draw), which `arviz.from_dict` takes."""
    states: Any = field(default=None, repr=False)
    """With `keep_states`, each draw's solution: an array (chain, draw, ...), or lists."""
    final_state: Any = field(default=None, repr=False)
    """Of the first chain."""

    @property
    def reliable(self) -> bool:
        return all(estimate.reliable for estimate in self.observables.values())


@dataclass(frozen=True, eq=False, repr=False)
class Samples:
    """A point for each temperature, in the order in which they were given."""

    points: tuple[Point, ...]
    steps: int
    """Of all chains at all temperatures, with the burn-in."""
    seconds: float
    stop_reason: str
    engine: str
    seed: int
    config: dict[str, Any]
    """The settings with the defaults filled in, which `sample` takes back."""
    versions: dict[str, str]
    problem: Problem | None
    """As it was run. None in a loaded result whose plugin or data is gone."""

    @property
    def temperatures(self) -> Floats:
        return np.array([point.temperature for point in self.points])

    @property
    def reliable(self) -> bool:
        return all(point.reliable for point in self.points)

    @property
    def observables(self) -> dict[str, Estimate]:
        """Of a run at one temperature."""
        if len(self.points) > 1:
            raise InputError("a scan has observables at each temperature: use `at` or `curve`.")
        return self.points[0].observables

    @property
    def draws(self) -> dict[str, Floats]:
        """Each observable as (chain, draw), or for a scan as (chain, draw, temperature)."""
        if len(self.points) == 1:
            return self.points[0].draws
        # A time limit leaves more draws at some temperatures than at others.
        chains, count = np.min([point.draws["energy"].shape for point in self.points], axis=0)
        return {
            name: np.stack([point.draws[name][:chains, :count] for point in self.points], axis=-1)
            for name in self.points[0].draws
        }

    def at(self, temperature: float) -> Point:
        nearest = min(self.points, key=lambda point: abs(point.temperature - temperature))
        if not math.isclose(nearest.temperature, temperature, rel_tol=1e-6):
            raise InputError(f"T = {temperature} was not sampled, but {nearest.temperature} was.")
        return nearest

    def curve(self, name: str) -> tuple[Floats, Floats]:
        """The means of an observable at `temperatures`, and their errors."""
        found = [point.observables[name] for point in self.points]
        return np.array([one.mean for one in found]), np.array([one.error for one in found])

    def to_json(self) -> str:
        from annealer.sampling.store import samples_json

        return samples_json(self)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write result.json, the estimates as CSV, the draws, the states and the pictures."""
        from annealer.sampling.store import save_samples

        save_samples(self, Path(folder), overwrite)

    def plot(self, file: str | Path | None = None) -> Figure:
        """A scan's observables against T, or one temperature's draws. Saved if a file is given."""
        from annealer.sampling.plots import plot_samples

        return plot_samples(self, file)

    def __repr__(self) -> str:
        from annealer.sampling.summary import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from annealer.sampling.summary import as_html

        return as_html(self)
