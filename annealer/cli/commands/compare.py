from pathlib import Path

import typer

from annealer.cli import options
from annealer.errors import InputError


def command(
    file: options.RunFile,
    time: options.Time = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
    plot: options.Plot = None,
    out: options.Out = None,
    resume: bool = typer.Option(False, "--resume", hidden=True),  # a study always does
    overwrite: options.Overwrite = False,
) -> None:
    """Compare schedules or other settings, and say which is best.

    FILE is a study, or a plain run file, on which the schedules are compared. --time is for each
    run. With --out, runs that are already stored there are not run again. FILE can also be such a
    folder, to show its study without running anything.
    """
    from annealer.study.compare import run_study
    from annealer.study.store import FILE as JOURNAL
    from annealer.study.study import load_study

    options.check_picture(plot)
    overrides = {"time": time, "seed": seed, "workers": workers, "interpret": interpret or None}
    if stored := Path(file, JOURNAL).is_file():
        if assignments or any(value is not None for value in overrides.values()):
            raise InputError("is a stored study. To change it, give its file and --out.", file=file)
        study = load_study(file)
    else:
        document = options.read_document(file, plugins, assignments, **overrides)
        with options.stdout_for_the_answer(as_json):
            study = run_study(document, out, overwrite, scheduler, progress=True)
    typer.echo(study.to_json() if as_json else repr(study))
    with options.saving():
        if out is not None and stored and out.resolve() != Path(file).resolve():
            study.save(out, overwrite=overwrite)
        elif out is not None:
            study.save_reports(out)
        if plot is not None:
            study.plot(plot)
    if study.interrupted or study.failed or not (stored or study.complete):
        raise typer.Exit(options.INTERRUPTED if study.interrupted else 1)
