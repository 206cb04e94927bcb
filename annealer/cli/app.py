"""The command line: each module of `commands` gives a `command`, a function or a Typer group."""

import importlib
import pkgutil
import sys

import typer

from annealer.cli import commands
from annealer.errors import InputError, PluginError

_FIRST = ("solve", "sample", "compare", "converge", "chain", "plot")  # the order of --help


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Simulated annealing and Metropolis sampling, with plugins.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in sorted(names, key=lambda name: (*_FIRST, name).index(name)):
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    try:
        build_app()(prog_name="annealer")
    except InputError as error:
        _fail(error, 2)
    except PluginError as error:
        _fail(error, 1)
    except MemoryError as error:
        _fail(f"There is not enough memory. {error}", 2)


def _fail(message: object, code: int) -> None:
    print(message, file=sys.stderr)
    sys.exit(code)
