"""`compare`: from a study file to a verdict."""

import logging
import secrets
import time
from pathlib import Path
from typing import Any

from annealer.config.document import Document, Source
from annealer.errors import InputError
from annealer.report.progress import progress_bar
from annealer.result.folder import claim_folder
from annealer.run.search import Search
from annealer.study import store
from annealer.study.design import describe
from annealer.study.plan import Entry, plan
from annealer.study.records import Design, Outcome, failure_of
from annealer.study.runner import Bench, Runner, Task
from annealer.study.sources import Sources
from annealer.study.study import Study
from annealer.study.trials import Trial, prepare

log = logging.getLogger("annealer")


def compare(
    problem: Source,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    scheduler: Any = None,
    progress: bool = True,
    **settings: Any,
) -> Study:
    """Find out which settings solve a problem best. It is given as for `solve`.

    `settings` are those of `solve`, with `runs` and `time` counting for each variant and run, and:

    - `variants`: names, each with the settings that it changes. Default: the schedules;
    - `grid`: settings such as "schedule.cooling", each with the values to try;
    - `instances`: data files or problems, on each of which every variant is run;
    - `judge`: whether the "best" or the "final" state of a run counts;
    - `success`: the objective value at which a run has succeeded.

    `out` is a folder for the report and the runs. Those that it already holds are not run again,
    unless `overwrite` is set. `scheduler` is a Dask address or client. Ctrl-C returns what is done.
    """
    settings.pop("resume", None)  # unlike a search, a study always does
    folder = None if out is None else Path(out)
    study = run_study(Document.of(problem, settings), folder, overwrite, scheduler, progress)
    if folder is not None:
        try:
            study.save_reports(folder)
        except (OSError, InputError) as error:  # raising would lose the study
            log.error("The report was not saved: %s", error)
    return study


def run_study(
    document: Document, folder: Path | None, overwrite: bool, scheduler: Any, progress: bool
) -> Study:
    """The runs themselves, which go into the folder's journal. Nothing else is saved."""
    entries = plan(document)
    stored = _claim(folder, overwrite)
    seed = _seed(document, entries, stored.design)
    sources = Sources(entries)
    trials = prepare(entries, seed)
    design = describe(trials, sources, seed)
    outcomes = store.finished(stored.outcomes)
    _say_what_is_unused(stored.design, design, outcomes)
    journal = None if folder is None else store.Journal(folder / store.FILE, design)

    searches, tasks, failures = _work_left(trials, design, outcomes)
    began, before, total = time.monotonic(), len(outcomes), len(tasks) + len(failures)
    with progress_bar(progress) as show:

        def report(ended: list[Outcome]) -> None:
            outcomes.update({(outcome.key, outcome.run): outcome for outcome in ended})
            if journal:
                journal.add(ended)
            if show and (done := len(outcomes) - before):
                left = (time.monotonic() - began) * (total - done) / done
                show(done / total, f"{done:,} of {total:,} runs  {left:.0f} s left")

        report(failures)
        settings = entries[0].settings
        bench = Bench(searches, curves=min(100, max(3, 10_000 // len(trials))))
        workers = 1 if settings.interpret else settings.workers
        interrupted = bool(tasks) and Runner(bench, tasks, report).run(workers, scheduler)
    if journal:
        journal.sync()
    return Study(design, outcomes, interrupted)


def _seed(document: Document, entries: list[Entry], earlier: Design | None) -> int:
    """That of the calibration, and of every variant without one of its own."""
    if isinstance(given := document.data.get("seed"), int):
        return given
    if earlier is not None:
        return earlier.seed
    seeds = [entry.settings.seed for entry in entries if entry.settings.seed is not None]
    return min(seeds) if len(seeds) == len(entries) else secrets.randbits(32)


def _claim(folder: Path | None, overwrite: bool) -> store.Stored:
    if folder is None:
        return store.Stored()
    journal = folder / store.FILE
    claim_folder(folder, overwrite=overwrite or journal.exists())
    if overwrite:
        journal.unlink(missing_ok=True)
    return store.read_journal(journal) if journal.exists() else store.Stored()


def _work_left(
    trials: list[Trial], design: Design, outcomes: store.Outcomes
) -> tuple[dict[str, Search], list[Task], list[Outcome]]:
    """The runs that are not stored. Variants with the very same settings share theirs."""
    searches: dict[str, Search] = {}
    places: dict[tuple[str, int], tuple[int, int]] = {}
    failures: dict[tuple[str, int], Outcome] = {}
    for number, (trial, cell) in enumerate(zip(trials, design.cells, strict=True)):
        for index in range(cell.runs):
            if (cell.key, index) in outcomes:
                continue
            if trial.search:
                searches[cell.key] = trial.search
                # Round by round, each led by another variant, so that all meet the same machine.
                places[cell.key, index] = index, (number - index) % len(trials)
            elif trial.error:
                failures[cell.key, index] = failure_of(cell.key, index, trial.error)
    tasks = [Task(*run) for run in sorted(places, key=places.__getitem__)]
    return searches, tasks, list(failures.values())


def _say_what_is_unused(earlier: Design | None, design: Design, outcomes: store.Outcomes) -> None:
    if earlier is None:
        return
    now = {(cell.variant, cell.instance): cell.key for cell in design.cells}
    changed = {c.key for c in earlier.cells if now.get((c.variant, c.instance), c.key) != c.key}
    if count := sum(key in changed for key, _ in outcomes):
        log.warning(
            "%d stored runs are not used, because a setting, a file or a plugin has changed.", count
        )
