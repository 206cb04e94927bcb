from pathlib import Path
from typing import Annotated

import typer

from annealer.cli import options


def command(
    result: Annotated[
        Path, typer.Argument(help="The folder of an earlier --out, or its result.json.")
    ],
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: plot.png beside the result.")
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """Redraw a saved result."""
    from annealer.saved import load

    options.load_plugins(plugins)
    loaded = load(result)
    picture = plot or (result if result.is_dir() else result.parent) / "plot.png"
    with options.saving():
        loaded.plot(picture)
    typer.echo(picture)
