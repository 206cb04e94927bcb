"""Making the searches of a study fair: the same seeds, engine and budget on each instance."""

import itertools
import math
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from annealer.compile import clock
from annealer.errors import InputError
from annealer.plugins.acceptance import Acceptance
from annealer.run.engine import Engine, StepEngine
from annealer.run.search import Search
from annealer.study.plan import Entry, blaming
from annealer.study.settings import StudySettings

_ATTEMPTS = 3
_LEAST_TIME_TO_CALIBRATE_FOR = 20.0  # seconds, of which a survey takes a small share at most
_TRACES_AS_FOR = 2048  # runs of one search, which gives each 128 rows


class _InPython(Acceptance):
    """A rule that is not compiled, though it could be."""

    rule: Acceptance

    def probability(self, *arguments: Any) -> float:
        return self.rule.probability(*arguments)


@dataclass
class Calibration:
    """One for all variants on an instance. With a survey each, chance would set them apart."""

    seed: int
    timed: dict[object, tuple[float, float]] = field(default_factory=dict)


class LevelSearch(Search):
    """A search that can be held to a slower engine, and prepared on the start of any run."""

    def __init__(self, trial: "Trial", ceiling: str, first_run: int) -> None:
        entry, settings = trial.entry, trial.settings
        self.ceiling, self.calibration, self._shift = ceiling, trial.calibration, first_run
        limit = clock.time_limit(settings.stop.time or math.inf)
        with blaming(entry.variant.name), entry.document.blame(), limit:
            shared = settings.replace(seed=self.calibration.seed)
            super().__init__(shared, entry.problem, _TRACES_AS_FOR)
        self.seed = settings.seed or 0
        self._shift, self._first = 0, []  # so each run makes its own start, on its own clock

    def _opening(self, run: int, replica: int) -> Any:
        return super()._opening(run + self._shift, replica)

    def _suggested_walks(self) -> None:
        """The suggestion depends on the budget, and variants must have the same replicas."""

    def _temperatures(self) -> tuple[float, float]:
        """A survey that the clock cuts short cannot be repeated, so it gets time and is kept."""
        settings, known = self.settings, self.calibration.timed
        if settings.stop.time is None:
            return super()._temperatures()
        key = id(self.problem), id(settings.start), self.max_steps
        if key not in known:
            with clock.time_limit(max(settings.stop.time, _LEAST_TIME_TO_CALIBRATE_FOR)):
                known[key] = super()._temperatures()
        return known[key]

    @cached_property
    def engine(self) -> Engine:
        if self.ceiling == "vector":
            return super().engine
        rule = self.settings.acceptance
        rule = _InPython(rule=rule) if self.ceiling == "interpreted" else rule
        return StepEngine(self.problem, rule, self.example)


@dataclass
class Trial:
    """An entry that is ready to run, or the error that its plugins raised on the way."""

    entry: Entry
    settings: StudySettings
    calibration: Calibration
    search: LevelSearch | None = None
    error: Exception | None = None

    def prepare(self, ceiling: str = "vector") -> None:
        """Checks and calibration use one run's start. If that run fails, another will do."""
        for run in range(_ATTEMPTS):
            try:
                self.search, self.error = LevelSearch(self, ceiling, run), None
                return
            except (InputError, MemoryError):
                raise
            except Exception as error:  # one broken variant must not cost the others their runs
                self.search, self.error = None, self.error or error


def prepare(entries: list[Entry], seed: int) -> list[Trial]:
    trials = []
    for instance, of_instance in itertools.groupby(entries, lambda entry: entry.instance):
        # Instances get streams of their own, so that their runs are independent evidence.
        offset = zlib.crc32(instance.encode())
        calibration, rivals = Calibration(seed + offset), []
        for entry in of_instance:
            own = seed if entry.settings.seed is None else entry.settings.seed
            rivals.append(Trial(entry, entry.settings.replace(seed=own + offset), calibration))
            rivals[-1].prepare()
        _level_engines(rivals)
        _level_default_budgets(rivals)
        trials += rivals
    errors = [trial.error for trial in trials if trial.error]
    if len(errors) == len(trials):
        raise errors[0]
    return trials


def _level_engines(rivals: list[Trial]) -> None:
    """The vector engine sweeps many replicas, so either all variants get it or none does.

    Under a time limit, a rule in plain Python also takes the others out of the compiled loop. With
    a step budget both loops give the same numbers.
    """
    searches = [trial.search for trial in rivals if trial.search]
    if all(search.engine.name == "vector" for search in searches):
        return
    rule_in_python = any(
        search.engine.name == "interpreted" and search.engine.native and search.settings.stop.time
        for search in searches
    )
    faster = ("vector", "compiled") if rule_in_python else ("vector",)
    for trial in rivals:
        if trial.search and trial.search.engine.name in faster:
            trial.prepare("interpreted" if rule_in_python else "compiled")


def _level_default_budgets(rivals: list[Trial]) -> None:
    """Without a `stop`, problems and engines suggest budgets of their own. All get the least."""
    suggested = [
        (trial, trial.search.ceiling, trial.search.max_steps)
        for trial in rivals
        if trial.search and trial.search.max_steps is not None
        if trial.settings.stop.steps is None and trial.settings.stop.sweeps is None
    ]
    least = min((steps for _, _, steps in suggested), default=0)
    for trial, ceiling, steps in suggested:
        trial.settings = trial.settings.replace(stop=trial.settings.stop.replace(steps=least))
        if steps != least:
            trial.prepare(ceiling)
