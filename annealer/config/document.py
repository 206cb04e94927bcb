"""Settings on their way in: from a run file or from Python, with overrides, and with lines."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from annealer import files
from annealer.config.fields import paths_relative_to
from annealer.config.run import Stop
from annealer.config.settings import Settings
from annealer.errors import InputError, Key, PluginError, suggestion
from annealer.plugins.plugin import Plugin
from annealer.plugins.problem import Problem, Purpose
from annealer.plugins.registry import problem_for_file

Source = Problem | Mapping[str, Any] | str | Path
Model = TypeVar("Model", bound=Settings)

_KEYS_OF_COMMANDS = {
    key: command
    for command, keys in {
        "solve": "schedule runs replicas",
        "sample": "temperatures chains burn_in exchange thin draws",
        "compare": "variants grid instances judge success",
        "converge": "every_start",
    }.items()
    for key in keys.split()
}
# What the Python functions take besides the keys of a file.
_KEYWORDS = (*Stop.model_fields, "callback", "progress", "out", "resume", "overwrite", "scheduler")


@dataclass(frozen=True)
class Document:
    data: dict[str, Any]
    file: Path | None = None
    lines: dict[Key, int] = field(default_factory=dict)

    @classmethod
    def of(cls, source: Source, overrides: Mapping[str, Any] | None = None) -> Self:
        """From a run file, its mapping, a data file, or a problem in any form."""
        if isinstance(source, Mapping) and "type" not in source:
            document = cls(dict(source))
        elif isinstance(source, Path) or (isinstance(source, str) and re.search(r"[./\\]", source)):
            document = cls._read(Path(source))
        else:
            document = cls({"problem": source})
        return document.with_overrides(overrides or {})

    @classmethod
    def _read(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError("there is no such file.", file=path)
        if files.suffix(path) not in (".yaml", ".yml", ".json"):
            return cls({"problem": {"type": problem_for_file(path), "file": path}})
        from annealer.config.yaml import parse

        data, lines = parse(files.read_text(path), path)
        if not isinstance(data, dict):
            raise InputError("should hold settings, such as `problem: ...`.", file=path, line=1)
        return cls(data, path, lines)

    def with_overrides(self, overrides: Mapping[str, Any]) -> Self:
        """A copy with keyword arguments laid over it. None leaves a setting as it is."""
        document = self
        for key, value in sorted(overrides.items(), key=lambda item: item[0] != "stop"):
            if value is not None:
                full_key = f"stop.{key}" if key in Stop.model_fields else key
                document = document.with_setting(full_key, value)
        return document

    def with_setting(self, dotted_key: str, value: Any) -> Self:
        """A copy with one value replaced, as by `--set schedule.cooling=0.1`."""
        key = tuple(dotted_key.split("."))
        lines = {known: line for known, line in self.lines.items() if known[: len(key)] != key}
        return replace(self, data=_with(self.data, key, value), lines=lines | {key: 0})

    def validate(self, model: type[Model]) -> Model:
        with self.blame(), paths_relative_to(self.file.parent if self.file else Path()):
            for key in (key for key in self.data if key not in model.setting_names()):
                hint = suggestion(key, model.setting_names())
                if key in Stop.model_fields and "stop" in model.model_fields:
                    hint = "It belongs under `stop`."
                elif key in _KEYS_OF_COMMANDS:
                    hint = f"It belongs to `annealer {_KEYS_OF_COMMANDS[key]}`."
                elif not self.file:
                    near = suggestion(key, [*model.setting_names(), *_KEYWORDS])
                    hint = near if near.startswith("Did you") else hint
                raise InputError(f"is not a setting here. {hint}", key=(key,))
            return model(**self.data)

    def build(self, problem: Problem, purpose: Purpose) -> Problem:
        """What `Problem.build` gives, with its complaints traced to this document."""
        with self.blame("problem"):
            built = problem.build(purpose)
        if not isinstance(built, Problem):
            raise PluginError(f"{type(problem).__name__}.build must return a Problem.")
        return built

    @contextmanager
    def blame(self, *under: str) -> Iterator[None]:
        """Give errors about settings their file and line."""
        try:
            yield
        except InputError as error:
            if error.file is None:
                key = error.key = (*under, *error.key)
                known = (key[:n] for n in range(len(key), 0, -1) if key[:n] in self.lines)
                line = self.lines.get(next(known, ()), 1)
                if line:  # an override has none
                    error.file, error.line = self.file, line
            raise


def _with(data: Any, key: tuple[str, ...], value: Any) -> Any:
    if not key:
        return value
    if isinstance(data, Plugin):
        data = {"type": type(data)} | data.model_dump(exclude_unset=True, warnings=False)
    elif isinstance(data, Settings):
        data = data.model_dump(exclude_unset=True)
    elif isinstance(data, str):
        data = {"type": data}
    elif not isinstance(data, Mapping):
        data = {}
    return {**data, key[0]: _with(data.get(key[0]), key[1:], value)}
