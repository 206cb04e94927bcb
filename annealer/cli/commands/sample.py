from typing import Annotated

import typer

from annealer.cli import options
from annealer.errors import InputError


def command(
    file: options.RunFile,
    temperatures: Annotated[
        str | None,
        typer.Option("--temperatures", "-T", metavar="T,T,...", help="One, or a scan: 2,2.5,3"),
    ] = None,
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
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Sample a problem at fixed temperatures and print its averages."""
    from annealer.sampling.sample import draw_samples

    overrides = {"time": time, "seed": seed, "workers": workers, "interpret": interpret or None}
    document = options.read_document(
        file, plugins, assignments, temperatures=_numbers(temperatures), **overrides
    )
    options.check_picture(plot)
    with options.stdout_for_the_answer(as_json):
        samples = draw_samples(
            document, out, scheduler, progress=True, resume=resume, overwrite=overwrite
        )
    typer.echo(samples.to_json() if as_json else repr(samples))
    with options.saving(), options.stdout_for_the_answer(as_json):
        if out is not None:
            samples.save(out, overwrite=True)
        if plot is not None:
            samples.plot(plot)
    if samples.stop_reason == "interrupted":
        raise typer.Exit(options.INTERRUPTED)


def _numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f"--temperatures takes numbers between commas, not '{text}'.") from None
