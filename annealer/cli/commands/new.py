import shlex
from pathlib import Path
from typing import Annotated

import typer

from annealer.cli import options


def command(
    kind: Annotated[str, typer.Argument(help="problem, schedule or acceptance")],
    name: Annotated[str, typer.Argument(help="Its `type` in run files: graph-colouring")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: ./NAME")] = None,
    as_json: options.Json = False,
) -> None:
    """Write an installable package with a working plugin to start from."""
    from annealer.authoring.templates import new
    from annealer.result.store import to_json

    folder = new(kind, name, out)
    written = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    if as_json:
        typer.echo(to_json({"folder": folder.absolute(), "files": written}))
        return
    steps = [f"cd {shlex.quote(str(folder))}", "pip install -e ."]
    steps += ["annealer check run.yaml", "annealer solve run.yaml"]
    typer.echo("\n  ".join([f"Wrote {folder}:", *written]) + "\n" + "\n  ".join(["Next:", *steps]))
