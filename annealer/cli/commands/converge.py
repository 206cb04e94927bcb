import typer

from annealer.cli import options


def command(
    file: options.RunFile,
    seed: options.Seed = None,
    workers: options.Workers = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
    plot: options.Plot = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Tell whether a schedule converges on a small problem, exactly."""
    from annealer.convergence.converge import find_convergence

    overrides = {"seed": seed, "workers": workers, "interpret": interpret or None}
    document = options.read_document(file, plugins, assignments, **overrides)
    options.check_picture(plot)
    with options.stdout_for_the_answer(as_json):
        result = find_convergence(document, True, out, overwrite)
    typer.echo(result.to_json() if as_json else repr(result))
    with options.saving():
        if out is not None:
            result.save(out, overwrite=True)
        if plot is not None:
            result.plot(plot)
    if result.fit is not None and not result.fit.passed:
        raise typer.Exit(1)
