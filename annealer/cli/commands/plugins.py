from typing import Annotated

import typer

from annealer.cli import options


def command(
    name: Annotated[str | None, typer.Argument(help="Describe this plugin's settings.")] = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """List the plugins, with their origins and settings."""
    from annealer.report.catalogue import catalogue, catalogue_text
    from annealer.result.store import to_json

    options.load_plugins(plugins)
    listed = catalogue(name)
    typer.echo(to_json(listed) if as_json else catalogue_text(listed, detailed=name is not None))
