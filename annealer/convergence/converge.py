"""`converge`: from settings to the verdict, the exact law, and the driver's law beside it."""

import logging
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from annealer.chains.matrices import Floats, Indices
from annealer.config.document import Document, Source
from annealer.config.run import MAX_RUNS, RunSettings, Stop
from annealer.convergence.exact import Evolution, Exact, seconds_per_step
from annealer.convergence.landscape import Landscape, list_landscape
from annealer.convergence.result import Convergence
from annealer.convergence.timeline import Timeline
from annealer.convergence.trials import Trials, goodness_of_fit
from annealer.convergence.verdict import Judge
from annealer.errors import InputError
from annealer.plugins.problem import Problem
from annealer.report.progress import progress_bar
from annealer.result.folder import claim_folder
from annealer.result.result import versions
from annealer.run.start import start_state

log = logging.getLogger("annealer")

EVERY_START_SECONDS = 20  # by `seconds_per_step`; beyond it only a few starts are followed
MAX_SECONDS = 3600
_FEW_STARTS = 7


class ConvergeSettings(RunSettings):
    runs: int | None = Field(
        None,
        ge=0,
        le=MAX_RUNS,
        description="Runs of the driver. Default: up to 2000, by the steps.",
    )
    every_start: bool | Literal["auto"] = Field(
        "auto", description="Whether to follow the law from each state. `auto`: if that is quick."
    )


def converge(
    problem: Source,
    *,
    progress: bool = True,
    out: str | Path | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Convergence:
    """Tell whether annealing converges on a small problem, given in any form that `solve` takes.

    `settings` are the keys of a run file, and override it: `schedule`, `acceptance`, `steps` or
    `sweeps`, `start` (default: uniform), `every_start`, `runs` (0 leaves the driver out), `seed`,
    `workers` and `interpret`. `out` is a folder for the result and its picture.
    """
    folder = None if out is None else Path(out)
    result = find_convergence(Document.of(problem, settings), progress, folder, overwrite)
    if folder is not None:
        try:
            result.save(folder, overwrite=True)
        except (OSError, InputError) as error:  # raising would lose the result
            log.error("The result was not saved: %s", error)
    return result


def find_convergence(
    document: Document, progress: bool, folder: Path | None, overwrite: bool
) -> Convergence:
    settings, notes = _in_steps(document.validate(ConvergeSettings))
    problem = document.build(settings.problem, "converge")
    with document.blame("problem"):
        landscape = list_landscape(problem)
    with document.blame():
        start_law = _start_law(settings, problem, landscape)
        trials = Trials(settings, problem, landscape, start_law)
        steps = trials.budget or 0
        starts = _starts(settings, landscape, start_law, steps)
    claim_folder(folder, overwrite=overwrite)

    timeline = Timeline(trials, landscape.energies)
    obstacle = timeline.obstacle()
    judge = Judge(landscape, trials.schedule, settings.acceptance, start_law, obstacle)
    if obstacle:
        notes.append(f"There is no exact law: {obstacle}.")
    elif len(starts) < len(landscape) and settings.start is None:
        starts = np.union1d(starts, [judge.deepest])
        notes.append(
            f"{len(starts)} starts are followed one by one; `every_start: true` takes all."
        )
    runs = _default_runs(trials, steps) if settings.runs is None else settings.runs

    exact: Exact | None = None
    with progress_bar(progress) as bar:
        show = bar or (lambda done, text: None)
        if not obstacle:
            laws = Evolution(landscape, settings.acceptance, starts, start_law, settings.interpret)
            exact = laws.follow(timeline.temperatures(), lambda n: show(n / steps, "exact law"))
        counts = trials.count_finals(runs, lambda n: show(n / runs, "driver")) if runs else None

    resolved = settings.replace(
        schedule=trials.schedule, stop=Stop(steps=trials.max_steps), runs=runs, seed=trials.seed
    )
    fit = None
    if exact is not None and counts is not None:
        fit = goodness_of_fit(counts, exact.law, landscape.energies)
    return Convergence(
        **judge.finding._asdict(),
        depth=judge.depth,
        least_constant=judge.least_constant,
        hypotheses=list(judge.hypotheses),
        assumptions=judge.assumptions,
        states=landscape.solutions,
        energies=landscape.energies,
        steps=steps if exact is None else int(exact.history.step[-1]),
        starts=starts,
        law=exact and exact.law,
        laws=exact and exact.laws,
        history=exact and exact.history,
        runs=runs,
        simulated_law=None if counts is None else counts / runs,
        fit=fit,
        notes=notes,
        seed=trials.seed,
        config=resolved.to_config(),
        versions=versions(),
    )


def _in_steps(settings: ConvergeSettings) -> tuple[ConvergeSettings, list[str]]:
    """The settings without those keys of `solve` that mean nothing for the law of X_n."""
    stop = settings.stop
    unused = [
        f"stop.{key}" for key, value in stop if key not in ("steps", "sweeps") and value is not None
    ]
    unused += ["replicas"] * (settings.replicas not in ("auto", 1))
    notes = [f"Not used, as this is the law of one walk after n steps: {', '.join(unused)}."]
    only_steps = Stop(steps=stop.steps, sweeps=stop.sweeps)
    return settings.replace(stop=only_steps, replicas=1), notes if unused else []


def _start_law(settings: ConvergeSettings, problem: Problem, landscape: Landscape) -> Floats:
    if settings.start is None:
        return np.full(len(landscape), 1 / len(landscape))
    if (place := landscape.find(problem.decode(start_state(problem, settings.start)))) is None:
        raise InputError("is not one of the states that the problem lists and allows.", key="start")
    return np.asarray(np.arange(len(landscape)) == place, dtype=float)


def _starts(
    settings: ConvergeSettings, landscape: Landscape, start_law: Floats, steps: int
) -> Indices:
    """The states from which the law is followed."""
    size, every_start = len(landscape), settings.every_start
    if every_start == "auto":
        is_quick = steps * seconds_per_step(landscape, size) <= EVERY_START_SECONDS
        every_start = settings.start is None and is_quick
    if every_start:
        starts: Indices = np.arange(size)
    elif settings.start is not None:
        starts = np.flatnonzero(start_law)
    else:  # from the lowest energy to the highest
        ranks = np.linspace(0, size - 1, _FEW_STARTS).astype(int)
        starts = np.unique(np.argsort(landscape.energies)[ranks])
    if (seconds := steps * seconds_per_step(landscape, len(starts))) > MAX_SECONDS:
        raise InputError(
            f"the exact law after {steps:,} steps would take about {seconds / 3600:,.0f} hours. "
            "Take fewer: the verdict does not depend on them.",
            key="stop",
        )
    return starts


def _default_runs(trials: Trials, steps: int) -> int:
    """A few seconds' worth, but enough for the test to mean something."""
    affordable = 2_000_000 if trials.engine.name == "interpreted" else 100_000_000
    return min(2000, max(20, affordable // max(steps, 1)))
