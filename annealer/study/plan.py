"""From a study file to the settings of each variant on each instance."""

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from annealer.compile.fingerprint import Fingerprints
from annealer.config.document import Document
from annealer.config.run import Stop
from annealer.errors import InputError, Key
from annealer.plugins.plugin import Plugin
from annealer.plugins.problem import Problem
from annealer.plugins.registry import named, problem_for_file
from annealer.plugins.schedule import Schedule
from annealer.result.store import to_json
from annealer.study.settings import MAX_STUDY_RUNS, MAX_TRIALS, MAX_VARIANTS, Layout, StudySettings

_OF_THE_WHOLE_STUDY = ("variants", "grid", "instances", "judge", "workers")
_BUDGETS = {"steps", "sweeps", "time"}

Changes = list[tuple[str, Any, Key]]  # a dotted key, its value, and where the file gives it


@dataclass(frozen=True)
class Variant:
    name: str
    changes: Changes
    family: str = ""  # its name without the grid's part
    point: dict[str, Any] = field(default_factory=dict)  # its place on the grid


@dataclass(frozen=True)
class Entry:
    """One variant on one instance."""

    variant: Variant
    instance: str
    document: Document
    settings: StudySettings
    problem: Problem  # built


def plan(document: Document) -> list[Entry]:
    """Every entry, validated and with its files read, instance by instance."""
    layout = replace(document, data=_only(document.data, Layout.model_fields)).validate(Layout)
    base = replace(document, data=_only(document.data, document.data.keys() - Layout.model_fields))
    instances = _instances(layout, base)
    build = _Builder()
    if layout.variants is None and layout.grid is None:
        variants = _schedules([(each, build(each)) for each in instances.values()])
    else:
        with document.blame():
            variants = _variants(layout)
    _require_at_most(MAX_TRIALS, len(variants) * len(instances), "pairs of variant and instance")

    entries = []
    for (instance, of_instance), variant in itertools.product(instances.items(), variants):
        with blaming(variant.name):
            own = _changed(of_instance, variant.changes)
            entries.append(Entry(variant, instance, own, own.validate(StudySettings), build(own)))
    _require_at_most(MAX_STUDY_RUNS, sum(entry.settings.runs or 0 for entry in entries), "runs")
    return entries


@contextmanager
def blaming(variant: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.message += f" (In the variant '{variant}'.)"
        raise


class _Builder:
    """Builds each distinct problem once, for all the variants that share it."""

    def __init__(self) -> None:
        self.fingerprints = Fingerprints()
        self.built: dict[str, Problem] = {}

    def __call__(self, document: Document) -> Problem:
        problem = document.validate(StudySettings).problem
        if (key := self.fingerprints.of(problem)) not in self.built:
            self.built[key] = document.build(problem, "solve")
        return self.built[key]


def _instances(layout: Layout, base: Document) -> dict[str, Document]:
    if not isinstance(layout.instances, dict):
        return {"": base}
    documents = {}
    for number, (name, instance) in enumerate(layout.instances.items()):
        where: Key = ("instances", name if ("instances", name) in base.lines else number)
        if isinstance(instance, str | Path):
            kind = {} if "problem" in base.data else {"type": problem_for_file(Path(instance))}
            instance = {"problem": kind | {"file": instance}}
        elif not isinstance(instance, Mapping) or "type" in instance:
            instance = {"problem": instance}
        with base.blame():
            documents[name] = _changed(base, _changes(instance, where, _OF_THE_WHOLE_STUDY))
    return documents


def _variants(layout: Layout) -> list[Variant]:
    families, grid = layout.variants or {"": {}}, layout.grid or {}
    size = len(families) * math.prod(map(len, grid.values()))
    _require_at_most(MAX_VARIANTS, size, "variants", ("grid" if grid else "variants",))
    fixed = (*_OF_THE_WHOLE_STUDY, "success")
    endings = [key.rpartition(".")[2] for key in grid]
    labels = endings if len(set(endings)) == len(endings) else list(grid)

    variants: dict[str, Variant] = {}
    for (family, overrides), *values in itertools.product(families.items(), *grid.values()):
        point = dict(zip(grid, values, strict=True))
        changes = _changes(overrides, ("variants", family), fixed) + _changes(
            point, ("grid",), fixed
        )
        shown = [_shown(value) for value in values]
        parts = [f"{label}={value}" for label, value in zip(labels, shown, strict=True)]
        name = ", ".join(filter(None, [family, *parts]))
        if name in variants:
            raise InputError(f"has {name} twice.", key=("grid",))
        variants[name] = Variant(name, changes, family, dict(zip(grid, shown, strict=True)))
    return list(variants.values())


def _schedules(instances: list[tuple[Document, Problem]]) -> list[Variant]:
    """The file's own schedule, each one that needs no settings, and greedy descent."""
    document = instances[0][0]
    own = document.validate(StudySettings).schedule
    uses_scale = any(problem.uses_scale for _, problem in instances)
    schedules: dict[str, Schedule] = {}
    for name, offers in named(Schedule).items():
        for kind in offers:
            has_defaults = not any(field.is_required() for field in kind.model_fields.values())
            if has_defaults and (uses_scale or not kind.steers_scale):
                schedules[name] = kind()
    default = document.with_setting("schedule", {"start": 0, "end": 0})
    schedules["greedy (T = 0)"] = default.validate(StudySettings).schedule
    variants = [Variant(name, [("schedule", each, ())]) for name, each in schedules.items()]
    if own.model_fields_set or own.name not in schedules:
        variants.insert(0, Variant(f"{own.name} (as given)", []))
    return variants


def _changes(overrides: Mapping[str, Any], where: Key, fixed: tuple[str, ...]) -> Changes:
    changes = []
    for name, value in overrides.items():
        key = f"stop.{name}" if name in Stop.model_fields else str(name)
        if key.partition(".")[0] in fixed:
            raise InputError("cannot differ from one variant to another.", key=(*where, name))
        changes.append((key, value, (*where, name)))
    return changes


def _changed(document: Document, changes: Changes) -> Document:
    """A mapping is merged into the one that it meets, unless it names another `type`."""
    if any(_sets_budget(key, value) for key, value, _ in changes):
        for budget in _BUDGETS:  # or else the study's budget would cap the variant's
            document = document.with_setting(f"stop.{budget}", None)
    for key, value, where in changes:
        parts = {key: (value, where)}
        if isinstance(value, Mapping) and key != "start":
            kind = _type_of(document.data.get(key))
            if value.get("type", kind) == kind:
                parts = {f"{key}.{name}": (item, (*where, name)) for name, item in value.items()}
        for dotted, (item, source) in parts.items():
            known = (source[:n] for n in range(len(source), 0, -1) if source[:n] in document.lines)
            line = {tuple(dotted.split(".")): document.lines.get(next(known, ()), 0)}
            document = document.with_setting(dotted, item)
            document = replace(document, lines=document.lines | line)
    return document


def _sets_budget(key: str, value: Any) -> bool:
    if key == "stop":
        return isinstance(value, Mapping) and not _BUDGETS.isdisjoint(value)
    return key in (f"stop.{budget}" for budget in _BUDGETS)


def _type_of(spec: Any) -> Any:
    kind = spec.get("type") if isinstance(spec, Mapping) else spec
    return getattr(kind, "name", kind)


def _shown(value: Any) -> Any:
    """A grid's value as a number or as text."""
    if isinstance(value, Plugin):
        value = {"type": value.name} | value.model_dump(exclude_unset=True, warnings=False)
    if isinstance(value, str | int | float | Path):
        return str(value) if isinstance(value, Path | bool) else value
    return to_json(value).replace('"', "")


def _only(data: dict[str, Any], keys: Any) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key in keys}


def _require_at_most(limit: int, count: int, what: str, key: Key = ()) -> None:
    if count > limit:
        raise InputError(f"the study has {count:,} {what}; the limit is {limit:,}.", key=key)
