"""`new`: a small installable package around a plugin that already works."""

import keyword
import re
from pathlib import Path

import jinja2

from annealer import files
from annealer.errors import InputError, suggestion
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.plugin import Plugin
from annealer.plugins.problem import Problem
from annealer.plugins.registry import named
from annealer.plugins.schedule import Schedule

_KINDS: dict[str, type[Plugin]] = {kind.kind: kind for kind in (Problem, Schedule, Acceptance)}
_BUNDLED_PACKAGES = ("plugins", "problems")


def new(kind: str, name: str, out: str | Path | None = None) -> Path:
    """Write the package of a "problem", "schedule" or "acceptance", and return its folder.

    The folder is `out`, or else `name`. It must be new or empty.
    """
    if kind not in _KINDS:
        raise InputError(f"'{kind}' is not a kind of plugin. {suggestion(kind, _KINDS)}")
    words = _words(name)
    plugin = "-".join(words)
    if plugin in (taken := named(_KINDS[kind])):
        origin = next(iter(taken[plugin].values()))
        raise InputError(f"There is a {kind} named '{plugin}' already, from {origin}.")
    folder = Path(name if out is None else out)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("already exists. Choose another name, or a new folder.", file=folder)

    module = "_".join(["annealer", *words])
    values = {"kind": kind, "name": plugin, "module": module, "cls": _class_name(words)}
    skeletons = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "skeletons"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    layout = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "run.yaml": "run.yaml",
        f"{module}/__init__.py": f"{kind}.py",
        f"tests/test_{'_'.join(words)}.py": "test.py",
    }
    try:
        for target, skeleton in layout.items():
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            text = skeletons.get_template(f"{skeleton}.jinja").render(values)
            files.write_atomic(folder / target, text)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", file=folder) from None
    return folder


def _words(name: str) -> list[str]:
    """The words of `graph-colouring`, `graph_colouring` or `GraphColouring`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", name).lower().removeprefix("annealer-")
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", spaced) or len(spaced) > 64:
        raise InputError(
            f"{name!r} cannot name a plugin. Use up to 64 letters, digits and hyphens, beginning "
            "with a letter, as in graph-colouring."
        )
    words = spaced.split("-")
    if spaced in _BUNDLED_PACKAGES or keyword.iskeyword(_class_name(words)):
        raise InputError(f"{name!r} is reserved. Choose another name.")
    return words


def _class_name(words: list[str]) -> str:
    return "".join(map(str.capitalize, words))
