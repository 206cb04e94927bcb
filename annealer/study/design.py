"""Describing prepared trials as plain data, with the keys under which their runs are stored."""

import contextlib
import json
import typing
from pathlib import Path
from typing import Any

from annealer.compile.fingerprint import Fingerprints, digest
from annealer.compile.rng import stream
from annealer.plugins.plugin import Plugin
from annealer.result.result import Result, versions
from annealer.result.store import to_json
from annealer.study.records import Cell, Design
from annealer.study.trials import Trial

_LONGEST_SETTING = 2000  # characters; more is data, which nobody pastes


def describe(trials: list[Trial], seed: int) -> Design:
    first, digests = trials[0].entry, _Digests()
    problem = first.settings.problem
    return Design(
        title=first.document.file.name if first.document.file else problem.name,
        seed=seed,
        judge=first.settings.judge,
        objective_name=first.problem.objective_name,
        other_moves=_other_moves(problem),
        cells=[_cell(trial, digests) for trial in trials],
        versions=versions(),
    )


class _Digests:
    def __init__(self) -> None:
        self.of = Fingerprints().of
        self._probes: dict[int, float] = {}

    def runs(self, trial: Trial) -> str:
        """Code, settings and data: whatever could change a run changes this."""
        settings, search = trial.settings, trial.search
        plugins = settings.problem, trial.entry.problem, settings.schedule, settings.acceptance
        start = settings.start.solution if isinstance(settings.start, Result) else settings.start
        unseen = [(_files(plugin), plugin.__pydantic_private__) for plugin in plugins]
        limits = settings.stop, settings.replicas, settings.seed, settings.interpret
        engine = search and (search.engine.name, search.ceiling, self._probe(trial))
        return digest(self.of((plugins, unseen, start, limits)), engine, versions()["annealer"])

    def subject(self, trial: Trial) -> str:
        return digest(self.of(_files(trial.settings.problem)), trial.search and trial.search.sweep)

    def _probe(self, trial: Trial) -> float | None:
        """The energy of one state, which shows a change in data that no setting names."""
        problem = trial.entry.problem
        if trial.search and id(problem) not in self._probes:
            with contextlib.suppress(Exception):  # the runs will report it
                state = problem.initial(stream(0))
                self._probes[id(problem)] = trial.search.engine.energy(state)
        return self._probes.get(id(problem))


def _cell(trial: Trial, digests: _Digests) -> Cell:
    entry, settings = trial.entry, trial.settings
    return Cell(
        variant=entry.variant.name,
        instance=entry.instance,
        key=digests.runs(trial),
        runs=settings.runs or 1,
        seed=settings.seed or 0,
        engine=trial.search.engine.name if trial.search else "",
        maximize=entry.problem.objective(1.0) < entry.problem.objective(0.0),
        success=settings.success,
        subject=digests.subject(trial),
        family=entry.variant.family,
        point=entry.variant.point,
        config=_config(trial),
    )


def _files(plugin: Plugin) -> list[Path]:
    """The files that its settings name, as paths or as text."""
    paths = []
    for _, value in plugin:
        with contextlib.suppress(OSError, ValueError):  # text need not be a possible path
            if isinstance(value, str | Path) and Path(value).is_file():
                paths.append(Path(value))
    return paths


def _config(trial: Trial) -> dict[str, Any]:
    """The settings that were given, without the study's own."""
    settings = trial.settings
    config: dict[str, Any] = {
        plugin.kind: {"type": plugin.name} | plugin.model_dump(exclude_unset=True, warnings=False)
        for plugin in (settings.problem, settings.schedule, settings.acceptance)
    }
    config["stop"] = settings.stop.model_dump(exclude_none=True) or None
    config["replicas"] = None if settings.replicas == "auto" else settings.replicas
    config["start"] = getattr(settings.start, "solution", settings.start)
    given = {key: value for key, value in config.items() if value is not None}
    texts = {key: to_json(value) for key, value in given.items() if not _holds_data(value)}
    return {key: json.loads(text) for key, text in texts.items() if len(text) <= _LONGEST_SETTING}


def _holds_data(value: Any) -> bool:
    """Spares writing out a large array only to find it too long."""
    members = value.values() if isinstance(value, dict) else [value]
    return any(getattr(member, "size", 0) > _LONGEST_SETTING for member in members)


def _other_moves(problem: Plugin) -> list[str]:
    for name, field in type(problem).model_fields.items():
        if (field.alias or name) == "move":
            choices = typing.get_args(field.annotation)
            return [c for c in choices if isinstance(c, str) and c != getattr(problem, name)]
    return []
