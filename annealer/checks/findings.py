"""What the checks find, and how it reads."""

import inspect
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from annealer.checks.contents import show
from annealer.compile.diagnosis import is_users
from annealer.errors import PluginError
from annealer.plugins.plugin import Plugin


class Fault(PluginError):
    """A broken contract: the method at fault, what it did, and a case that shows it."""

    def __init__(self, method: str, message: str, case: Mapping[str, str]) -> None:
        super().__init__(method, message, case)
        self.method, self.message, self.case = method, message, dict(case)

    def __str__(self) -> str:
        width = max(map(len, self.case), default=0)
        case = (f"  {key:<{width}}  {value}" for key, value in self.case.items())
        return "\n".join([f"{self.method} {self.message}", *case])


class Doubt(Exception):
    """Something that the author should know, but that may be meant."""


class Skip(Exception):
    """Why a check does not apply."""


def fault(plugin: Plugin, method: str, message: str, **case: Any) -> Fault:
    shown = {key: value if key == "line" else show(value) for key, value in case.items()}
    return Fault(f"{type(plugin).__name__}.{method}".rstrip("."), message, shown)


def raised(plugin: Plugin, method: str, error: Exception, **case: Any) -> Fault:
    """An exception as a fault of the plugin's method that it passed through, or else of this."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_users(f.filename)]
    if frames:
        last = frames[-1]
        case = {"line": f"{Path(last.filename).name}:{last.lineno}: {last.line}"} | case
        methods = (f.name for f in frames if inspect.isroutine(getattr(type(plugin), f.name, None)))
        method = next(methods, method)
    if isinstance(error, IndexError):
        return fault(plugin, method, f"uses an index out of bounds: {error}.", **case)
    return fault(plugin, method, f"raised {type(error).__name__}: {error}", **case)
