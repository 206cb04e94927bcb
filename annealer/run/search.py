"""A search: settings made definite on a problem, from which each run follows by its number."""

import dataclasses
import math
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from annealer.checks.preflight import preflight
from annealer.compile import clock
from annealer.compile.rng import stream
from annealer.config.run import RunSettings
from annealer.errors import InputError, PluginError
from annealer.plugins.problem import Problem
from annealer.result.result import Run
from annealer.run import loop, rungs
from annealer.run.budget import default_steps
from annealer.run.calibration import Survey
from annealer.run.engine import Engine, choose_engine
from annealer.run.pace import Pace
from annealer.run.start import opening_state, start_state
from annealer.run.status import NEVER, Status
from annealer.run.walk import Driver, Walk


@dataclass
class Job:
    """A run under way. On the ordinary loop, its replicas walk one after another."""

    index: int
    time_limit: float = math.inf
    seconds: float = 0.0
    walk: Walk | None = None
    walk_began: float = 0.0
    replicas: list[Run] = field(default_factory=list)
    result: Run | None = None
    pace: Pace = field(default_factory=Pace)


class Search:
    """Preparing one calibrates and compiles. It can then be pickled, and shared by threads."""

    def __init__(self, settings: RunSettings, problem: Problem, runs: int = 1) -> None:
        """`problem` is what the settings' problem built. `runs` bounds the size of the traces."""
        rungs.require_contract(problem)
        settings.schedule.require("next_stage")
        settings.acceptance.require("probability")
        self.problem, self.settings = problem, settings
        self.seed = secrets.randbits(32) if settings.seed is None else settings.seed
        self.trace_rows = 2 * min(256, max(16, 2**17 // runs))
        self.start = None if settings.start is None else start_state(problem, settings.start)
        # A start state can be costly to make, so the first run's also serves as the example.
        opening = self._opening(0, 0)
        self.example = problem.copy_state(opening[0])
        self.sweep = max(1, problem.sweep_length(self.example))

        self.max_steps = settings.stop.max_steps(self.sweep)
        if problem.preflight and self.max_steps != 0:
            preflight(problem, self.example, self.max_steps, settings.interpret)
        self.schedule = settings.schedule.calibrate(self._temperatures)
        self.budget = self._budget()
        self._first = [self.walk_from(*opening)]
        self.warm_up()

    def warm_up(self) -> None:
        """Compile the loop in this process, before any run waits for it."""
        self._first = self._first or [self.begin(0, 0)]
        self.driver.advance(self._first[0], 0)

    @cached_property
    def engine(self) -> Engine:
        settings = self.settings
        replicas = None if settings.replicas == "auto" else settings.replicas
        return choose_engine(
            self.problem, settings.acceptance, self.example, replicas, interpret=settings.interpret
        )

    @cached_property
    def driver(self) -> Driver:
        return Driver(self.engine, self.schedule, self.settings.acceptance)

    @property
    def walks(self) -> int:
        """How many walks make one run."""
        if self.settings.replicas == "auto" or self.engine.name == "vector":
            return 1
        return self.settings.replicas

    @property
    def holds_gil(self) -> bool:
        return self.engine.name == "interpreted"

    def violation(self, run: Run) -> str | None:
        if run.energy == math.inf:
            return "every state that was tried has an infinite energy"
        return self.problem.violation(run.state)

    def __getstate__(self) -> dict[str, Any]:
        machine_code = ("engine", "driver")
        return {k: v for k, v in vars(self).items() if k not in machine_code} | {"_first": []}

    def run(self, index: int, time_limit: float = math.inf) -> Run:
        """One whole run."""
        result = self.advance(Job(index, time_limit), math.inf).result
        assert result is not None
        return result

    def advance(self, job: Job, seconds: float) -> Job:
        """Work on a run for about this long, or until it has its result."""
        zero = clock.now() - job.seconds
        pause = job.seconds + seconds
        while job.result is None:
            if job.walk is None:
                with clock.time_limit(job.time_limit - job.seconds):
                    job.walk = self.begin(job.index, len(job.replicas))
                job.seconds = job.walk_began = clock.now() - zero
            self._take_slice(job, job.walk)
            job.seconds = clock.now() - zero
            if not job.walk.running:
                self._end_walk(job, job.walk)
            if job.seconds >= pause:
                break
        return job

    def cut_short(self, job: Job, reason: str) -> Job:
        """End a run that is under way, with what it has."""
        if job.walk is not None:
            job.walk.stop(reason)
            self._end_walk(job, job.walk)
        if job.result is None:
            job.result = dataclasses.replace(self.best_of(job.replicas), stop_reason=reason)
        return job

    def best_of(self, replicas: list[Run]) -> Run:
        """The result of a run: its best replica, with the first one's final state."""
        if len(replicas) == 1:
            return replicas[0]
        return dataclasses.replace(
            self.merged(replicas),
            final_energy=replicas[0].final_energy,
            final_state=replicas[0].final_state,
            steps=sum(replica.steps for replica in replicas),
            seconds=replicas[-1].seconds,
        )

    def merged(self, runs: list[Run]) -> Run:
        """The best of these, improved by the others where the problem can merge states."""
        runs = sorted(runs, key=lambda run: run.energy)
        if len(runs) > 1 and self.problem.defines("merge"):
            state = self.problem.merge([run.state for run in runs])
            if (energy := self.engine.energy(state)) < runs[0].energy:
                return dataclasses.replace(runs[0], state=state, energy=energy)
        return runs[0]

    def _take_slice(self, job: Job, walk: Walk) -> None:
        status, pace = walk.status, job.pace
        span = (job.time_limit - job.walk_began) / (self.walks - len(job.replicas))
        left = job.walk_began + span - job.seconds
        if left <= 0:
            walk.stop("time")
            return
        if span < math.inf:
            status.time_used, status.time_read_at = 1 - left / span, status.step
            if pace.steps_per_second:
                status.time_per_step = 1 / (pace.steps_per_second * span)
            expected = status.step + math.ceil(left * pace.steps_per_second)
            status.budget = min(self.budget or NEVER, max(expected, 1))
        first, began = status.step, clock.now()
        self.driver.advance(walk, first + pace.steps_in(min(left, span / 50)))
        steps, seconds = walk.status.step - first, clock.now() - began
        pace.note(steps, seconds)

        rows = walk.trace[: walk.status.rows]
        new = rows[np.searchsorted(rows[:, loop.STEP], first) :]
        new[:, loop.SECONDS] = job.seconds + (new[:, loop.STEP] - first) * seconds / max(steps, 1)

    def _end_walk(self, job: Job, walk: Walk) -> None:
        replica = self.driver.finish(walk, job.seconds)
        job.replicas.append(replica)
        job.walk = None
        if len(job.replicas) == self.walks or replica.stop_reason == "target":
            job.result, job.replicas = self.best_of(job.replicas), []

    def _opening(self, run: int, replica: int) -> tuple[Any, np.random.Generator]:
        rng = stream(self.seed, run, replica)
        return opening_state(self.problem, self.start, rng), rng

    def begin(self, run: int, replica: int) -> Walk:
        """A walk at its start."""
        ready = (run, replica) == (0, 0) and self._first
        return self._first.pop() if ready else self.walk_from(*self._opening(run, replica))

    def walk_from(self, state: Any, rng: np.random.Generator) -> Walk:
        """A walk at a given state."""
        stop = self.settings.stop
        status = Status(
            max_steps=NEVER if self.max_steps is None else min(self.max_steps, NEVER),
            stall=stop.stall or NEVER,
            target=-math.inf if stop.target is None else self._target_energy(stop.target),
            budget=NEVER if self.budget is None else min(self.budget, NEVER),
            sweep=self.sweep,
        )
        if self.budget and stop.time is None and stop.target is None and stop.stall is None:
            status.stride = math.ceil(status.budget / self.trace_rows)  # the length is known
        return self.driver.begin(state, rng, self.start is not None, status, self.trace_rows)

    def _target_energy(self, target: float) -> float:
        offset = self.problem.objective(0.0)
        energy = (target - offset) / (self.problem.objective(1.0) - offset)
        return energy + 1e-12 * abs(energy)  # a running sum may pass the target by a rounding

    def _temperatures(self) -> tuple[float, float]:
        budget = self.max_steps
        if budget is None and self.settings.stop.time is None:
            budget = default_steps(self.engine, self.sweep)
        rng = stream(self.seed)
        survey = Survey(self.problem, self.example, rng, budget, self.settings.interpret)
        hot, cold = self.problem.suggest_temperatures(survey)
        if not 0 < cold <= hot < math.inf:
            raise PluginError(
                f"{type(self.problem).__name__}.suggest_temperatures must return (hot, cold), "
                f"both above 0, not {(hot, cold)}."
            )
        # A warm start would melt at the hot end.
        return float(hot if self.start is None else hot * math.sqrt(cold / hot)), float(cold)

    def _budget(self) -> int | None:
        """The steps that the schedule spans, or None if it spans the time limit alone."""
        try:
            own_length = self.schedule.total_steps()
        except InputError as error:
            raise InputError(error.message, key=("schedule", *error.key)) from None
        if own_length is not None:
            return min(own_length, NEVER if self.max_steps is None else self.max_steps)
        if self.max_steps is None and self.settings.stop.time is None:
            self.max_steps = default_steps(self.engine, self.sweep)
        return self.max_steps
