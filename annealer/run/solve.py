"""`solve`: from settings to a result."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annealer.compile import clock
from annealer.config.document import Document, Source
from annealer.config.run import RunSettings
from annealer.errors import InputError
from annealer.report.progress import progress_line
from annealer.result.folder import claim_folder
from annealer.result.result import Result, Run, versions
from annealer.run import checkpoint as checkpoints
from annealer.run.coordinator import Coordinator
from annealer.run.monitor import Callback
from annealer.run.pool import cores, open_pool
from annealer.run.search import Job, Search

log = logging.getLogger("annealer")


def solve(
    problem: Source,
    *,
    callback: Callback | Sequence[Callback] = (),
    progress: bool = True,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Result:
    """Anneal a problem: a `Problem`, a plugin's name, a run file, its dict, or a data file.

    `settings` are the keys of a run file, and override it: `schedule`, `acceptance`, `stop`,
    `runs`, `replicas`, `workers`, `seed`, `start` and `interpret`. Those of `stop` (`steps`,
    `sweeps`, `time`, `target`, `stall`) can also be given directly.

    `progress` shows on a terminal only. `out` is a folder for the result and for a checkpoint,
    from which `resume` goes on. Ctrl-C returns the best so far.
    """
    folder = None if out is None else Path(out)
    callbacks = [callback] if callable(callback) else list(callback)
    document = Document.of(problem, settings)
    result = find_result(document, callbacks, progress, folder, resume, overwrite)
    if folder is not None:
        try:
            save_result(result, folder)
        except (OSError, InputError) as error:  # raising would lose the result
            log.error("The result was not saved: %s", error)
    return result


def save_result(result: Result, folder: Path) -> None:
    result.save(folder, overwrite=True)
    if result.stop_reason != "interrupted":
        (folder / checkpoints.FILE).unlink(missing_ok=True)


def find_result(
    document: Document,
    callbacks: list[Callback],
    progress: bool,
    folder: Path | None,
    resume: bool,
    overwrite: bool,
) -> Result:
    """The search itself, which keeps a checkpoint in the folder and saves nothing else."""
    settings = document.validate(RunSettings)
    problem = document.build(settings.problem, "solve")
    workers = 1 if settings.interpret else settings.workers
    if workers is None:
        workers = cores() if settings.stop.time or (settings.runs or 1) > 1 else 1
    runs = settings.runs or (workers if settings.stop.time else 1)

    claim_folder(folder, resume=resume, overwrite=overwrite)
    header, stored = {}, None
    if folder is not None:
        header["identity"] = checkpoints.identity(settings, ignore=("workers", "seed"))
        stored = checkpoints.read_checkpoint(folder, header["identity"]) if resume else None
    if stored is not None:
        seed, runs = stored["header"]["seed"], stored["header"]["runs"]
        if settings.seed not in (None, seed):
            raise InputError(f"belongs to a search with the seed {seed}.", file=folder)
        settings = settings.replace(seed=seed)

    began = clock.now()
    with document.blame(), clock.time_limit(settings.stop.time or float("inf")):
        search = Search(settings, problem, runs)
    jobs = [Job(index) for index in range(runs)]
    checkpoint = None
    if folder is not None:
        checkpoint = _checkpoint(folder, search, header | {"seed": search.seed, "runs": runs})
    if checkpoint and stored:
        checkpoint.restore(stored, jobs)
        began = clock.now() - stored["header"]["seconds"]

    with (
        open_pool(min(workers, runs), search, holds_gil=search.holds_gil) as pool,
        progress_line(problem.objective_name, enabled=progress) as line,
    ):
        coordinator = Coordinator(search, jobs, began, callbacks + line, checkpoint)
        results = coordinator.run(pool)
    return _result(search, results, coordinator.stop_reason, began, workers, runs)


def _checkpoint(
    folder: Path, search: Search, header: dict[str, Any]
) -> checkpoints.Checkpoint | None:
    try:
        return checkpoints.Checkpoint(folder, search, header)
    except TypeError as error:
        log.warning(
            "This run cannot be resumed: %s. Give the problem `decode` and `encode` methods "
            "that turn its state into plain values and back.",
            error,
        )
        return None


def _result(
    search: Search, results: list[Run], stopped: str | None, began: float, workers: int, runs: int
) -> Result:
    problem, settings = search.problem, search.settings
    winner = min(range(len(results)), key=lambda index: results[index].energy)
    if settings.runs is None:  # the runs were there to use the cores, not to be counted
        results[winner] = search.merged(results)
    best = results[winner]
    stop = settings.stop.replace(steps=search.max_steps, sweeps=None)
    resolved = settings.replace(
        schedule=search.schedule,
        stop=stop,
        runs=runs,
        replicas=search.walks * search.engine.width,
        workers=workers,
        seed=search.seed,
    )
    return Result(
        objective=problem.objective(best.energy),
        objective_name=problem.objective_name,
        solution=problem.decode(best.state),
        violation=search.violation(best),
        seconds=clock.now() - began,
        stop_reason=stopped if stopped in ("interrupted", "callback") else best.stop_reason,
        engine=search.engine.name,
        seed=search.seed,
        runs=tuple(results),
        config=resolved.to_config(),
        versions=versions(),
        problem=problem,
    )
