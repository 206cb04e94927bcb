"""The keys that a study adds to a run file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from annealer.config.run import RunSettings
from annealer.config.settings import Settings
from annealer.errors import InputError

DEFAULT_RUNS = 12
MAX_VARIANTS = 1000  # with the grid multiplied out
MAX_TRIALS = 10_000  # variants times instances
MAX_STUDY_RUNS = 1_000_000

Overrides = dict[str, Any]


class Layout(Settings):
    """What is compared, and on what."""

    variants: dict[str, Overrides] | None = Field(
        None, description="Names, each with the settings that it changes. Default: the schedules."
    )
    grid: dict[str, list[Any]] | None = Field(
        None, description="Settings such as schedule.cooling, each with the values to try."
    )
    instances: dict[str, Any] | list[Any] | None = Field(
        None, description="Data files, or names that each have a file or the settings it changes."
    )

    @field_validator("variants", mode="before")
    @classmethod
    def _named_settings(cls, variants: Any) -> Any:
        if variants is None:
            return None
        if not isinstance(variants, Mapping) or not variants:
            raise ValueError("should give names with settings, as in `fast: {schedule: linear}`.")
        for name, overrides in variants.items():
            if not isinstance(overrides, Mapping | None):
                hint = f"should hold settings, such as `schedule: {overrides!s:.40}`."
                raise InputError(hint, key=(str(name),))
        return _by_name({name: overrides or {} for name, overrides in variants.items()})

    @field_validator("grid", mode="before")
    @classmethod
    def _lists_of_values(cls, grid: Any) -> Any:
        if grid is None:
            return None
        if not isinstance(grid, Mapping) or not grid:
            raise ValueError("should give settings with lists, as in `schedule.end: [0.1, 1]`.")
        return dict(_axes(grid, ()))

    @field_validator("instances", mode="before")
    @classmethod
    def _named_instances(cls, instances: Any) -> Any:
        if instances is None:
            return None
        if not isinstance(instances, Mapping | list | tuple) or not instances:
            raise ValueError("should be a list of files, or names with a file or settings each.")
        if isinstance(instances, Mapping):
            return _by_name(instances)
        names = [
            Path(instance).name if isinstance(instance, str | Path) else f"instance {number}"
            for number, instance in enumerate(instances, 1)
        ]
        if len(set(names)) < len(names):
            raise ValueError("has two files of one name. Name them, as in `first: a/data.txt`.")
        return dict(zip(names, instances, strict=True))


class StudySettings(Layout, RunSettings):
    """A study file. Each variant on each instance is validated as one, without its layout."""

    runs: int | None = Field(
        DEFAULT_RUNS, ge=1, le=MAX_STUDY_RUNS, description="For each variant on each instance."
    )
    judge: Literal["best", "final"] = Field("best", description="Which state of a run counts.")
    success: float | None = Field(
        None, allow_inf_nan=False, description="The objective value at which a run has succeeded."
    )


def _by_name(named: Mapping[Any, Any]) -> dict[str, Any]:
    by_text = {str(name): value for name, value in named.items()}
    if len(by_text) < len(named):
        raise ValueError("has the same name twice.")
    return by_text


def _axes(grid: Mapping[Any, Any], under: tuple[str, ...]) -> Any:
    """Dotted keys with their values. `--set grid.schedule.end=...` arrives nested."""
    for name, values in grid.items():
        key = (*under, str(name))
        if isinstance(values, Mapping):
            yield from _axes(values, key)
            continue
        values = values.tolist() if hasattr(values, "tolist") else values
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"should be a list of values, not {values!r:.60}.", key=key)
        if len(values) > MAX_VARIANTS:
            raise InputError(f"has {len(values):,} values; the limit is {MAX_VARIANTS:,}.", key=key)
        yield ".".join(key), list(values)
