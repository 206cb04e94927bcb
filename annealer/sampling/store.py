"""Samples as files: result.json, estimates.csv, draws.npz, states.zip and pictures."""

import dataclasses
import io
import logging
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from annealer import files
from annealer.compile.rng import stream
from annealer.compile.states import arrays_in
from annealer.errors import InputError
from annealer.plugins.problem import Problem
from annealer.plugins.registry import create
from annealer.result.archive import Packed, like, read_archive, write_archive
from annealer.result.folder import claim_folder
from annealer.result.store import read_json, result_path, to_json
from annealer.sampling.estimates import Estimate
from annealer.sampling.samples import Point, Samples

FORMAT = 1
_SAMPLES_KEYS = ("steps", "seconds", "stop_reason", "engine", "seed", "config", "versions")
_POINT_KEYS = ("temperature", "exact", "acceptance_rate", "swap_rate", "scale", "sweeps_per_draw")
_NUMBERS = ("mean", "error", "tau", "ess", "rhat")

log = logging.getLogger("annealer")


def samples_json(samples: Samples) -> str:
    points = [
        {key: getattr(point, key) for key in _POINT_KEYS}
        | {"observables": {name: _plain(one) for name, one in point.observables.items()}}
        for point in samples.points
    ]
    document = {"format": FORMAT, "points": points, "reliable": samples.reliable}
    return to_json(document | {key: getattr(samples, key) for key in _SAMPLES_KEYS})


def _plain(estimate: Estimate) -> dict[str, Any]:
    return dataclasses.asdict(estimate) | {"reliable": estimate.reliable}


def save_samples(samples: Samples, folder: Path, overwrite: bool) -> None:
    claim_folder(folder, overwrite=overwrite)
    files.write_atomic(folder / "result.json", samples_json(samples) + "\n")
    rows = (
        (point.temperature, name, *(getattr(one, key) for key in _NUMBERS), one.reliable)
        for point in samples.points
        for name, one in point.observables.items()
    )
    header = ("temperature", "observable", *_NUMBERS, "reliable")
    files.write_csv(folder / "estimates.csv", header, rows)
    _save_draws(samples, folder / "draws.npz")
    _save_states(samples, folder / "states.zip")
    from annealer.sampling.plots import save_pictures

    save_pictures(samples, folder)


def _save_draws(samples: Samples, path: Path) -> None:
    arrays: dict[str, Any] = {
        f"{index}/{name}": draws
        for index, point in enumerate(samples.points)
        for name, draws in point.draws.items()
    }
    np.savez(data := io.BytesIO(), **arrays)
    files.write_atomic(path, data.getvalue())


def _save_states(samples: Samples, path: Path) -> None:
    parts = {}
    for name in ("states", "final_state"):
        try:
            parts[name] = Packed([getattr(point, name) for point in samples.points])
        except TypeError as error:
            log.warning("The `%s` of the samples were not saved: %s.", name, error)
    write_archive(path, FORMAT, parts)


def load_samples(path: str | Path) -> Samples:
    """Saved samples, from their folder or their JSON file. The output of --json has no draws.

    They have their `problem` if the plugin and the data are still there.
    """
    path = result_path(path)
    document = read_json(path, FORMAT)
    try:
        points = [_point(point) for point in document["points"]]
        if path.name == "result.json":
            points = _with_states(_with_draws(points, path.with_name("draws.npz")), path)
        problem, points = _rebuilt(document["config"]["problem"], points)
        fields = {key: document[key] for key in _SAMPLES_KEYS}
    except InputError:
        raise
    except (AttributeError, EOFError, LookupError, TypeError, ValueError, zipfile.error) as error:
        raise InputError(
            f"these samples or their draws are damaged: {error!r}", file=path
        ) from None
    return Samples(**fields, points=tuple(points), problem=problem)


def _point(stored: dict[str, Any]) -> Point:
    observables = {
        name: Estimate(**{key: _number(one[key]) for key in _NUMBERS}, doubt=one["doubt"])
        for name, one in stored["observables"].items()
    }
    fields = {key: stored[key] for key in _POINT_KEYS}
    fields["exact"] = {name: _number(value) for name, value in fields["exact"].items()}
    fields["acceptance_rate"] = _number(fields["acceptance_rate"])
    return Point(**fields, observables=observables, draws={})


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)


def _with_draws(points: list[Point], path: Path) -> list[Point]:
    if path.exists():
        with np.load(path, allow_pickle=False) as arrays:
            for key, draws in arrays.items():
                index, _, name = key.partition("/")
                points[int(index)].draws[name] = draws
    return points


def _with_states(points: list[Point], beside: Path) -> list[Point]:
    path = beside.with_name("states.zip")
    for name, values in (read_archive(path, FORMAT) if path.exists() else {}).items():
        pairs = zip(points, values, strict=True)
        points = [dataclasses.replace(point, **{name: value}) for point, value in pairs]
    return points


def _rebuilt(config: Any, points: list[Point]) -> tuple[Problem | None, list[Point]]:
    """The problem, and the points with their final states in its own types."""
    try:
        problem = create(Problem, config).build("sample")
        example = problem.initial(stream(0))
        finals = [like(example, point.final_state) for point in points]
        if any(final is not None and _shapes(final) != _shapes(example) for final in finals):
            raise InputError("its data has changed since.")
    except InputError as error:
        log.warning("The problem of the samples was not rebuilt: %s", error)
        return None, points
    pairs = zip(points, finals, strict=True)
    return problem, [dataclasses.replace(point, final_state=final) for point, final in pairs]


def _shapes(state: Any) -> list[tuple[int, ...]]:
    return [array.shape for array in arrays_in(state)]
