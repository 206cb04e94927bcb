"""Results as files: result.json, trace.csv and pictures."""

import csv
import dataclasses
import io
import json
import logging
import math
from pathlib import Path
from typing import Any

import numpy as np
import pydantic_core

from annealer import files
from annealer.errors import InputError
from annealer.plugins.problem import Problem
from annealer.plugins.registry import create
from annealer.result.folder import claim_folder
from annealer.result.result import Result, Run
from annealer.result.trace import Trace

FORMAT = 1
_RUN_KEYS = ("energy", "final_energy", "steps", "seconds", "stop_reason")
_RESULT_KEYS = (
    *("objective", "objective_name", "solution", "violation", "seconds", "stop_reason"),
    *("engine", "seed", "config", "versions"),
)


def to_json(value: Any) -> str:
    """Strict JSON: arrays become lists, infinities null, and other Python objects their names."""
    return pydantic_core.to_json(value, inf_nan_mode="null", fallback=_plain).decode()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if callable(value) or " at 0x" in repr(value):
        return f"<{getattr(value, '__qualname__', type(value).__name__)}>"
    return repr(value)


def result_json(result: Result) -> str:
    return to_json(
        {"format": FORMAT, "energy": result.energy, "steps": result.steps}
        | {key: getattr(result, key) for key in _RESULT_KEYS}
        | {"runs": [{key: getattr(run, key) for key in _RUN_KEYS} for run in result.runs]}
    )


def save(result: Result, folder: Path, overwrite: bool) -> None:
    claim_folder(folder, overwrite=overwrite)
    files.write_atomic(folder / "result.json", result_json(result) + "\n")
    rows = (
        (index, *row)
        for index, run in enumerate(result.runs)
        for row in zip(*(column.tolist() for column in run.trace.columns().values()), strict=True)
    )
    files.write_csv(folder / "trace.csv", ["run", *result.trace.columns()], rows)
    if result.problem is not None:
        result.problem.export(result.state, folder)
    from annealer.report.plots import save_pictures

    save_pictures(result, folder)


def result_path(path: str | Path) -> Path:
    return Path(path) / "result.json" if Path(path).is_dir() else Path(path)


def read_json(path: Path, format: int | None = None) -> dict[str, Any]:
    """A document that a command saved, which must be of this format if one is given."""
    try:
        document = json.loads(files.read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}.", file=path, line=error.lineno) from None
    if not isinstance(document, dict) or "format" not in document:
        raise InputError("is not a result of annealer.", file=path)
    if format not in (None, found := document["format"]):
        raise InputError(f"has format {found}, which needs a newer annealer.", file=path)
    return document


def read_document(path: Path) -> dict[str, Any]:
    if "solution" not in (document := read_json(path, FORMAT)):
        raise InputError("is not a result of `annealer solve`.", file=path)
    return document


def load_result(path: str | Path) -> Result:
    """A saved result, from its folder or its JSON file.

    It has its `problem` and best `state` if the plugin and the data are still there.
    """
    path = result_path(path)
    document = read_document(path)
    try:
        traces = _read_traces(path.with_name("trace.csv"), len(document["runs"]))
        runs = [_run(run, trace) for run, trace in zip(document["runs"], traces, strict=True)]
        best = min(range(len(runs)), key=lambda index: runs[index].energy)
        fields = {key: document[key] for key in _RESULT_KEYS}
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"this result or its trace is damaged: {error!r}", file=path) from None
    if fields["objective"] is None:
        fields["objective"] = math.inf
    problem, state = _rebuild(document, runs[best].energy)
    runs[best] = dataclasses.replace(runs[best], state=state)
    return Result(**fields, runs=tuple(runs), problem=problem)


def _run(stored: dict[str, Any], trace: Trace) -> Run:
    fields: Any = {key: math.inf if stored[key] is None else stored[key] for key in _RUN_KEYS}
    return Run(**fields, trace=trace)


def _read_traces(path: Path, runs: int) -> list[Trace]:
    names = [field.name for field in dataclasses.fields(Trace)][:-1]
    header, table = ["run", *names], np.empty((0, 1 + len(names)))
    if path.exists():  # the output of --json has none beside it
        text = io.StringIO(files.read_text(path))
        header = next(csv.reader([text.readline()]))
        table = np.loadtxt(text, delimiter=",", ndmin=2)
    traces = []
    for rows in np.split(table, np.searchsorted(table[:, 0], range(1, runs))):
        columns: dict[str, Any] = dict(zip(header[1:], rows.T[1:], strict=True))
        own = {name: columns.pop(name) for name in names}
        observed = {name.removeprefix("observed_"): column for name, column in columns.items()}
        traces.append(Trace(**own | {"step": own["step"].astype(np.int64)}, observables=observed))
    return traces


def _rebuild(document: dict[str, Any], energy: float) -> tuple[Problem | None, Any]:
    try:
        problem = create(Problem, document["config"]["problem"]).build("solve")
        state = problem.encode(document["solution"])
        if not math.isclose(problem.energy(state), energy, rel_tol=1e-6, abs_tol=1e-12):
            raise InputError("its data has changed since.")
    except InputError as error:
        logging.getLogger("annealer").warning("The result's problem was not rebuilt: %s", error)
        return None, None
    return problem, state
