from typing import Annotated

import typer

from annealer.cli import options


def command(
    file: options.RunFile,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Default: the file's, or 0.")
    ] = None,
    assignments: options.Set = None,
    plugins: options.Plugins = None,
    interpret: options.Interpret = False,
    as_json: options.Json = False,
) -> None:
    """Look for faults in a run file's plugins, and time them."""
    from annealer.checks.check import check_document

    document = options.read_document(
        file, plugins, assignments, seed=seed, interpret=interpret or None
    )
    with options.stdout_for_the_answer(as_json):
        report = check_document(document)
    typer.echo(report.to_json() if as_json else repr(report))
    if not report.ok:
        raise typer.Exit(1)
