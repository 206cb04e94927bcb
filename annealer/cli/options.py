"""The options that commands share, and what they do with them."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from annealer.errors import InputError

if TYPE_CHECKING:
    from annealer.config.document import Document

RunFile = Annotated[
    str, typer.Argument(metavar="FILE", help="A run file, a data file, or a problem's name.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a setting: schedule.end=0.1"),
]
Time = Annotated[float | None, typer.Option(metavar="SECONDS", help="The time limit.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Default: drawn, and reported.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Default: every core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load the plugins in a Python file."),
]
Interpret = Annotated[
    bool, typer.Option("--interpret", help="Run kernels as plain Python, for a debugger.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save results and pictures here.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Save a picture.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in --out.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in --out.")]

INTERRUPTED = 130


def load_plugins(paths: list[Path] | None) -> None:
    from annealer.plugins.registry import load_plugin

    for path in paths or ():
        load_plugin(path)


def read_document(
    file: str, plugins: list[Path] | None, assignments: list[str] | None, **overrides: Any
) -> Document:
    """The run file, with `--set` and then the other options laid over it."""
    from annealer.config.document import Document

    load_plugins(plugins)
    document = Document.of(file)
    for assignment in assignments or ():
        document = document.with_setting(*_parse_assignment(assignment))
    return document.with_overrides(overrides)


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    from annealer.config.yaml import parse

    key, equals, text = assignment.partition("=")
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
    if (key == "start" or key.endswith(".file")) and text and Path(text).exists():
        return key, Path(text).absolute()  # typed from here, not from the run file's folder
    try:
        return key, parse(text)[0]
    except InputError as error:
        raise InputError(error.message, key=key) from None


def check_picture(path: Path | None) -> None:
    if path is not None:
        from annealer.report.figures import require_picture_path

        require_picture_path(path)


@contextmanager
def saving() -> Iterator[None]:
    """For the writes that follow the answer on the screen."""
    try:
        yield
    except OSError as error:
        typer.echo(f"The result was not saved: {error}", err=True)
        raise typer.Exit(1) from None


def stdout_for_the_answer(as_json: bool) -> AbstractContextManager[object]:
    """With --json, what plugins print goes to stderr, so that stdout holds one object."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()
