"""A convergence test as files: convergence.json, laws.csv and a picture."""

import dataclasses
import math
from pathlib import Path
from typing import Any

import numpy as np

from annealer import files
from annealer.convergence.exact import History
from annealer.convergence.hypotheses import Hypothesis
from annealer.convergence.result import Convergence
from annealer.convergence.trials import Fit
from annealer.errors import InputError
from annealer.result.folder import claim_folder
from annealer.result.store import read_json, to_json

FORMAT = 1
FILE = "convergence.json"
_MAX_JSON_LAWS = 100_000  # numbers; laws.csv always has them all
_ARRAYS = ("limit", "energies", "law", "starts", "laws", "simulated_law")


def convergence_json(result: Convergence) -> str:
    first = ("verdict", "reason", "optimal_mass", "simulated_optimal_mass", "spread")
    fields = {key: getattr(result, key) for key in first} | vars(result)
    fields["hypotheses"] = [hypothesis._asdict() for hypothesis in result.hypotheses]
    fields["fit"] = result.fit and result.fit._asdict()
    fields["history"] = result.history and result.history._asdict()
    if result.laws is not None and result.laws.size > _MAX_JSON_LAWS:
        fields["laws"] = None
    return to_json({"format": FORMAT} | fields)


def save_convergence(result: Convergence, folder: Path, overwrite: bool) -> None:
    claim_folder(folder, overwrite=overwrite)
    files.write_atomic(folder / FILE, convergence_json(result))
    names = [state if isinstance(state, str) else to_json(state) for state in result.states]
    laws = {"exact": result.law, "driver": result.simulated_law, "limit": result.limit}
    columns = {"energy": result.energies} | {k: law for k, law in laws.items() if law is not None}
    if result.laws is not None:
        pairs = zip(result.starts, result.laws, strict=True)
        columns |= {f"from {names[start]}": law for start, law in pairs}
    rows = zip(names, *(column.tolist() for column in columns.values()), strict=True)
    files.write_csv(folder / "laws.csv", ["state", *columns], rows)
    result.plot(folder / "plot.png")


def load_convergence(path: Path) -> Convergence:
    """A saved test, from its JSON file."""
    stored = read_json(path, FORMAT)
    try:
        fields: Any = {field.name: stored[field.name] for field in dataclasses.fields(Convergence)}
        fields |= {key: np.array(fields[key]) for key in _ARRAYS if fields[key] is not None}
        fields["hypotheses"] = [Hypothesis(**one) for one in fields["hypotheses"]]
        fields["fit"] = fields["fit"] and Fit(**fields["fit"])
        if history := fields["history"]:
            columns: Any = {key: np.array(column, dtype=float) for key, column in history.items()}
            fields["history"] = History(**columns | {"step": np.array(history["step"])})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"this convergence test is damaged: {error!r}", file=path) from None
    if fields["depth"] is None:
        fields["depth"] = math.inf
    return Convergence(**fields)
