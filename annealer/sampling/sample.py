"""`sample`: from settings to samples."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from annealer.compile import clock
from annealer.config.document import Document, Source
from annealer.report.progress import progress_bar
from annealer.result.folder import claim_folder
from annealer.result.result import versions
from annealer.run.pool import count_workers, open_pool
from annealer.run.snapshots import Snapshots
from annealer.run.status import NEVER
from annealer.sampling.checkpoint import ChainCheckpoint
from annealer.sampling.points import gather_points
from annealer.sampling.sampler import Sampler
from annealer.sampling.samples import Samples
from annealer.sampling.settings import SampleSettings
from annealer.sampling.turns import Turns


def sample(
    problem: Source,
    temperatures: float | Iterable[float] | dict[str, Any] | None = None,
    *,
    progress: bool = True,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    scheduler: Any = None,
    **settings: Any,
) -> Samples:
    """Draw from exp(-energy / T) at each temperature, for a problem whose move is reversible.

    `problem` is a `Problem`, a plugin's name, a run file, its dict, or a data file. `settings` are
    the keys of a run file, and override it: `chains`, `burn_in`, `thin`, `draws`, `exchange`,
    `keep_states`, `scale`, `start`, `acceptance`, `stop`, `workers`, `seed` and `interpret`. Those
    of `stop` (`steps`, `sweeps`, `time`) can also be given directly.

    `progress` shows on a terminal only. `out` is a folder for the result and for a checkpoint,
    from which `resume` goes on. `scheduler` is the address of a Dask scheduler, or a client.
    Ctrl-C returns the draws so far.
    """
    folder = None if out is None else Path(out)
    document = Document.of(problem, settings | {"temperatures": temperatures})
    options = {"progress": progress, "resume": resume, "overwrite": overwrite}
    samples = draw_samples(document, folder, scheduler, **options)
    if folder is not None:
        try:
            samples.save(folder, overwrite=True)
        except OSError as error:  # raising would lose the samples
            logging.getLogger("annealer").error("The samples were not saved: %s", error)
    return samples


def draw_samples(
    document: Document,
    folder: Path | None,
    scheduler: Any,
    *,
    progress: bool,
    resume: bool,
    overwrite: bool,
) -> Samples:
    """The sampling itself, which keeps a checkpoint in the folder and saves nothing else."""
    settings = document.validate(SampleSettings)
    problem = document.build(settings.problem, "sample")
    claim_folder(folder, resume=resume, overwrite=overwrite)
    snapshots = None if folder is None else Snapshots(folder, settings, resume)
    if snapshots:
        settings = settings.replace(seed=snapshots.seed)

    began = clock.now()
    with document.blame(), clock.time_limit(settings.stop.time or float("inf")):
        sampler = Sampler(settings, problem)
    chains, checkpoint = sampler.chains(), None
    if snapshots:
        snapshots.begin(sampler.engine, sampler.example, seed=sampler.seed)
        checkpoint, began = ChainCheckpoint(snapshots, sampler), began - snapshots.seconds
        chains = [checkpoint.restored(index, chain) for index, chain in enumerate(chains)]

    workers = 1 if settings.interpret else settings.workers or count_workers(scheduler)
    holds_gil = sampler.engine.name == "interpreted"
    with (
        open_pool(min(workers, len(chains)), sampler, holds_gil, scheduler) as pool,
        progress_bar(progress) as show,
    ):
        stop_reason = Turns(sampler, chains, began, checkpoint).run(pool, show)
    steps = None if sampler.max_steps == NEVER else sampler.max_steps
    stop = settings.stop.replace(steps=steps, sweeps=None)
    return Samples(
        points=gather_points(sampler, chains),
        steps=sum(chain.steps for chain in chains),
        seconds=clock.now() - began,
        stop_reason=stop_reason,
        engine=sampler.engine.name,
        seed=sampler.seed,
        config=settings.replace(stop=stop, workers=pool.workers, seed=sampler.seed).to_config(),
        versions=versions(),
        problem=problem,
    )
