"""`solve`: from settings to a result."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annealer.compile import clock
from annealer.config.document import Document, Source
from annealer.config.run import RunSettings
from annealer.report.progress import progress_line
from annealer.result.folder import claim_folder
from annealer.result.result import Result, Run, versions
from annealer.run.checkpoint import Checkpoint
from annealer.run.coordinator import Coordinator
from annealer.run.job import Job
from annealer.run.monitor import Callback
from annealer.run.pool import count_workers, open_pool
from annealer.run.search import HASTY_MERGE, TOO_LITTLE, Search
from annealer.run.snapshots import Snapshots

log = logging.getLogger("annealer")


def solve(
    problem: Source,
    *,
    callback: Callback | Sequence[Callback] = (),
    progress: bool = True,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    scheduler: Any = None,
    **settings: Any,
) -> Result:
    """Anneal a problem: a `Problem`, a plugin's name, a run file, its dict, or a data file.

    `settings` are the keys of a run file, and override it: `schedule`, `acceptance`, `stop`,
    `runs`, `replicas`, `workers`, `seed`, `start` and `interpret`. Those of `stop` (`steps`,
    `sweeps`, `time`, `target`, `stall`) can also be given directly.

    `progress` shows on a terminal only. `out` is a folder for the result and for a checkpoint,
    from which `resume` goes on. `scheduler` is a Dask client or address. Ctrl-C returns the best
    so far.
    """
    folder = None if out is None else Path(out)
    result = find_result(
        Document.of(problem, settings),
        callbacks=[callback] if callable(callback) else callback,
        progress=progress,
        folder=folder,
        resume=resume,
        overwrite=overwrite,
        scheduler=scheduler,
    )
    if folder is not None:
        try:
            result.save(folder, overwrite=True)
        except OSError as error:  # raising would lose the result
            log.error("The result was not saved: %s", error)
    return result


def find_result(
    document: Document,
    *,
    callbacks: Sequence[Callback] = (),
    progress: bool = True,
    folder: Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    scheduler: Any = None,
) -> Result:
    """The search itself, which keeps a checkpoint in the folder and saves nothing else."""
    settings = document.validate(RunSettings)
    problem = document.build(settings.problem, "solve")
    claim_folder(folder, resume=resume, overwrite=overwrite)
    workers = 1 if settings.interpret else settings.workers
    if workers is None:
        workers = count_workers(scheduler) if settings.stop.time or (settings.runs or 1) > 1 else 1
    runs = settings.runs or (workers if settings.stop.time else 1)
    snapshots = None if folder is None else Snapshots(folder, settings, resume)
    if snapshots:
        settings, runs = settings.replace(seed=snapshots.seed), snapshots.header.get("runs", runs)

    began = clock.now()
    with document.blame(), clock.time_limit(settings.stop.time or math.inf):
        search = Search(settings, problem, runs, rounds=math.ceil(runs / workers))
    checkpoint = Checkpoint(snapshots, search) if snapshots else None
    if snapshots:
        snapshots.begin(search.engine, search.example, seed=search.seed, runs=runs)
        began -= snapshots.seconds
    jobs = [checkpoint.job(index) if checkpoint else Job(index) for index in range(runs)]

    with (
        open_pool(min(workers, runs), search, search.holds_gil, scheduler) as pool,
        progress_line(problem.objective_name, enabled=progress) as line,
    ):
        coordinator = Coordinator(search, jobs, began, [*callbacks, *line], checkpoint)
        results = coordinator.run(pool)
    return _result(search, results, coordinator.stop_reason, began, workers, runs)


def _result(
    search: Search, results: list[Run], stopped: str | None, began: float, workers: int, runs: int
) -> Result:
    problem, settings = search.problem, search.settings
    winner = min(range(len(results)), key=lambda index: results[index].energy)
    if settings.runs is None:  # the runs were there to use the cores, not to be counted
        seconds = HASTY_MERGE if stopped else TOO_LITTLE * (settings.stop.time or math.inf)
        results[winner] = search.merged(results, seconds)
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
