"""Describing prepared trials as plain data, with the keys under which their runs are stored."""

import json
from typing import Any

from annealer.compile.fingerprint import digest
from annealer.compile.rng import stream
from annealer.result.result import versions
from annealer.result.store import to_json
from annealer.run.search import Search
from annealer.study.records import Cell, Design
from annealer.study.sources import Sources
from annealer.study.trials import Trial

_LONGEST_SETTING = 2000  # characters; more is data, which nobody pastes


def describe(trials: list[Trial], sources: Sources, seed: int) -> Design:
    first = trials[0].entry
    searches = {id(trial.entry.problem): trial.search for trial in trials if trial.search}
    probes = {problem: _probe(search) for problem, search in searches.items()}
    return Design(
        title=first.document.file.name if first.document.file else first.settings.problem.name,
        seed=seed,
        judge=first.settings.judge,
        objective_name=first.problem.objective_name,
        plain_move=first.problem.plain_move,
        cells=[_cell(trial, sources, probes.get(id(trial.entry.problem))) for trial in trials],
        versions=versions(),
    )


def _cell(trial: Trial, sources: Sources, probe: float | None) -> Cell:
    entry, settings, search = trial.entry, trial.settings, trial.search
    limits = settings.stop.model_dump(), settings.replicas, settings.seed, settings.interpret
    engine = search and (search.engine.name, search.ceiling, trial.calibration.seed)
    return Cell(
        variant=entry.variant.name,
        instance=entry.instance,
        key=digest(sources.of_all(entry), limits, engine, probe, versions()["annealer"]),
        runs=settings.runs or 1,
        seed=settings.seed or 0,
        engine=search.engine.name if search else "",
        maximize=entry.problem.objective(1.0) < entry.problem.objective(0.0),
        success=settings.success,
        subject=digest(sources.of_data(entry), search and search.sweep),
        family=entry.variant.family,
        point=entry.variant.point,
        config=_config(trial),
    )


def _probe(search: Search) -> float | None:
    """The energy of one state, which shows a change in data that no setting names."""
    try:
        return float(f"{search.engine.energy(search.problem.initial(stream(0))):.12g}")
    except Exception:  # the runs will report it
        return None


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
