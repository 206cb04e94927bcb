"""Opening whatever a command saved with `--out`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from annealer.result.result import Result
from annealer.result.store import load_result, read_json, result_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from annealer.convergence.result import Convergence
    from annealer.sampling.samples import Samples
    from annealer.study.study import Study

    Saved = Result | Samples | Study | Convergence


def load(path: str | Path) -> Saved:
    """What `solve`, `sample`, `compare` or `converge` saved, from its folder or its JSON file."""
    from annealer.convergence import store as convergence
    from annealer.sampling.store import load_samples
    from annealer.study import store, study

    path = Path(path)
    folder = path if path.is_dir() else path.parent
    if path.is_dir():  # after --overwrite it may hold the files of several commands
        files = folder / store.FILE, folder / convergence.FILE, result_path(folder)
        found = [file for file in files if file.exists()]
        path = max(found, key=lambda file: file.stat().st_mtime, default=result_path(folder))
    if path.name in (store.FILE, "study.json"):
        return study.load_study(folder)
    if path.name == convergence.FILE:
        return convergence.load_convergence(path)
    return (load_samples if "points" in read_json(path) else load_result)(path)


def plot(result: Saved | str | Path, file: str | Path | None = None) -> Figure:
    """Draw a result, or a saved one, and save the picture if a file is given."""
    return (load(result) if isinstance(result, str | Path) else result).plot(file)
