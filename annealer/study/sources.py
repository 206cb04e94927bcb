"""Digests of the code, settings and files that runs depend on, so that none is served stale."""

import dis
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType
from typing import Any

from annealer.compile.fingerprint import Fingerprints, digest, fingerprint, in_library
from annealer.plugins.plugin import Plugin
from annealer.result.result import Result
from annealer.study.plan import Entry


class _Snapshot(Fingerprints):
    """A digest of plugins, but for the files that they name, which are set aside."""

    def __init__(self, *plugins: Plugin) -> None:
        super().__init__()
        self.stamps: dict[Path, object] = {}
        self.digest = self.of([(plugin, plugin.__pydantic_private__) for plugin in plugins])
        texts = (value for plugin in plugins for _, value in plugin if isinstance(value, str))
        self._note(map(Path, texts))

    def _note(self, paths: Iterable[Path]) -> None:
        self.stamps |= {path: _stamp(path) for path in paths}

    def _describe(self, value: Any, names: tuple[str, ...]) -> object:
        """Unlike the compile cache's digests, these must not depend on the state of a process."""
        if isinstance(value, Path):
            self._note(sorted(value.iterdir()) if value.is_dir() else [value])
            return str(value) if value.is_dir() else "a file"
        if _is_framework_function(value):  # which leads to its clock and caches
            return value.__name__
        if isinstance(value, FunctionType) and not in_library(value):
            self._note(_imported_by(value))
        if not in_library(type(value)) and "__reduce__" in vars(type(value)):
            return self.of((type(value), value.__reduce__()))  # its makings, not its addresses
        return super()._describe(value, names)

    def inputs(self) -> Iterable[Path]:
        """A file that the plugins have written to since is their log, not their data."""
        return (path for path, stamp in self.stamps.items() if stamp and _stamp(path) == stamp)


class Sources:
    """Make it before the plugins run and fill any caches of theirs, and ask it afterwards."""

    def __init__(self, entries: list[Entry]) -> None:
        self._problems: dict[int, _Snapshot] = {}
        self._rules: dict[int, _Snapshot] = {}
        self._contents: dict[Path, str] = {}
        for entry in entries:
            settings = entry.settings
            self._rules[id(entry)] = _Snapshot(settings.schedule, settings.acceptance)
            if id(entry.problem) not in self._problems:
                self._problems[id(entry.problem)] = _Snapshot(settings.problem, entry.problem)

    def of_data(self, entry: Entry) -> str:
        """The problem's files alone."""
        return digest(self._read(self._problems[id(entry.problem)]))

    def of_all(self, entry: Entry) -> str:
        snapshots = self._problems[id(entry.problem)], self._rules[id(entry)]
        start = entry.settings.start
        start = fingerprint(start.solution if isinstance(start, Result) else start)
        return digest([(each.digest, self._read(each)) for each in snapshots], start)

    def _read(self, snapshot: _Snapshot) -> list[str]:
        paths = list(snapshot.inputs())
        self._contents |= {path: fingerprint(path) for path in paths if path not in self._contents}
        return [self._contents[path] for path in paths]


def _is_framework_function(value: Any) -> bool:
    """One of its own, and not one that it made from a user's function or formula."""
    if not isinstance(value, FunctionType) or not (value.__module__ or "").startswith("annealer."):
        return False
    return getattr(sys.modules.get(value.__module__), value.__name__, None) is value


def _imported_by(function: FunctionType) -> list[Path]:
    """The files beside its own that a function may import as it runs, which no global shows."""
    code, folder = function.__code__, Path(function.__globals__.get("__file__") or "").parent
    if dis.opmap["IMPORT_NAME"] not in code.co_code[::2]:
        return []
    return [folder / f"{name.rpartition('.')[2]}.py" for name in code.co_names]


def _stamp(path: Path) -> object:
    try:
        return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None
    except (OSError, ValueError):  # a text need not be a possible path
        return None
