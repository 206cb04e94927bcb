import json
from pathlib import Path
from typing import Annotated

import typer

from annealer.cli import options


def command(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: stdout.")] = None,
    plugins: options.Plugins = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it even with --out.")] = False,
) -> None:
    """Write a JSON Schema of run files, for completion in editors."""
    from annealer import files
    from annealer.authoring.schema import schema

    with options.stdout_for_the_answer(as_json=True):
        options.load_plugins(plugins)
        text = json.dumps(schema(), indent=2)
    if out is None or as_json:
        typer.echo(text)
    if out is not None:
        with options.saving():
            files.write_atomic(out, text + "\n")
