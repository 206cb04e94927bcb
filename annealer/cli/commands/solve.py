import typer

from annealer.cli import options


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
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Anneal a problem and print the best solution."""
    from annealer.run.solve import find_result

    overrides = {"time": time, "seed": seed, "workers": workers, "interpret": interpret or None}
    document = options.read_document(file, plugins, assignments, **overrides)
    options.check_picture(plot)
    with options.stdout_for_the_answer(as_json):
        result = find_result(
            document, folder=out, resume=resume, overwrite=overwrite, scheduler=scheduler
        )
    typer.echo(result.to_json() if as_json else repr(result))
    with options.saving():
        if out is not None:
            result.save(out, overwrite=True)
        if plot is not None:
            result.plot(plot)
    if result.stop_reason == "interrupted":
        raise typer.Exit(options.INTERRUPTED)
