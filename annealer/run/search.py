"""A search: settings made definite on a problem, from which each run follows by its number."""

import dataclasses
import math
import secrets
from collections.abc import Callable
from functools import cached_property, partial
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
from annealer.run.job import Job
from annealer.run.merging import Finished, merged_runs
from annealer.run.pace import SLICE
from annealer.run.start import opening_state, start_state
from annealer.run.status import NEVER, Status
from annealer.run.walk import Driver, Walk

# Shares of a time limit
FOR_MERGING = 0.2
TOO_LITTLE = 0.02  # to be worth another walk
HASTY_MERGE = 0.1  # seconds, for a run that is stopped


class Search:
    """Preparing one calibrates and compiles. It can then be pickled, and shared by threads."""

    def __init__(
        self, settings: RunSettings, problem: Problem, runs: int = 1, rounds: int = 1
    ) -> None:
        """`problem` is what the settings' problem built. `runs` bounds the size of the traces.

        `rounds` is how many runs must fit into the time limit, one after another.
        """
        rungs.require_contract(problem)
        settings.schedule.require("next_stage")
        settings.acceptance.require("probability")
        self.problem, self.settings = problem, settings
        self.seed = secrets.randbits(32) if settings.seed is None else settings.seed
        self.rounds = rounds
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
        self.walks = 1  # in one run
        if settings.replicas != "auto" and self.engine.name != "vector":
            self.walks = settings.replicas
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
            if job.walks_left is None:
                job.walks_left = self.walks
            if job.walks_left:
                self._walk_on(job, zero)
            else:
                self._merge_on(job, zero)
            if job.seconds >= pause:
                break
        return job

    def cut_short(self, job: Job, reason: str) -> Job:
        """End a run that is under way, with what it has."""
        if job.walk is not None:
            job.walk.stop(reason)
            job.finished.add(self.driver.finish(job.walk, job.seconds))
        job.finished.merge(self.engine, self._streams(job.index), self.target, HASTY_MERGE)
        job.result = dataclasses.replace(self._as_one(job), stop_reason=reason)
        job.walk, job.finished = None, Finished()
        return job

    def merged(self, runs: list[Run], seconds: float) -> Run:
        """The best of these, improved by the others where the problem can merge states."""
        return merged_runs(self.engine, runs, self._streams(len(runs)), seconds)

    def share_done(self, job: Job) -> float:
        if self.budget is None:
            return min(1.0, job.seconds / max(job.time_limit, SLICE))
        walking = loop.share_used(job.walk.status) if job.walk else 0.0
        return 1 - ((job.walks_left or 0) - walking) / self.walks

    def _walk_on(self, job: Job, zero: float) -> None:
        assert job.walks_left
        end = job.time_limit * (1 - FOR_MERGING * self._merges_replicas)
        if job.finished.meetings:  # this walk is on the time that merging has left
            end = job.time_limit - FOR_MERGING * (job.time_limit - job.walk_began)
        if job.walk is None:
            with clock.time_limit(end - job.seconds):
                job.walk = self.begin(job.index, len(job.finished.runs))
            job.seconds = job.walk_began = clock.now() - zero
        self._take_slice(job, job.walk, (end - job.walk_began) / job.walks_left)
        job.seconds = clock.now() - zero
        if not job.walk.running:
            run, job.walk = self.driver.finish(job.walk, job.seconds), None
            job.walks_left -= 1
            if job.walks_left and job.seconds >= end and run.stop_reason != "target":
                run, job.walks_left = dataclasses.replace(run, stop_reason="time"), 0
            if run.stop_reason == "target":
                job.walks_left = 0
            job.finished.add(run)

    def _merge_on(self, job: Job, zero: float) -> None:
        finished, left = job.finished, job.time_limit - job.seconds
        done = finished.merge(self.engine, self._streams(job.index), self.target, min(SLICE, left))
        job.seconds = clock.now() - zero
        if not done and job.seconds < job.time_limit:
            return
        run = self._as_one(job)
        if run.energy <= self.target:
            run = dataclasses.replace(run, stop_reason="target")
        has_time = job.seconds < job.time_limit * (1 - TOO_LITTLE)
        if run.stop_reason == "time" and finished.meetings and has_time:
            finished.runs, job.walks_left, job.walk_began = [run], 1, job.seconds
            rng = self._streams(job.index)(finished.meetings)
            job.walk = self.walk_from(self.problem.copy_state(run.state), rng)
        else:
            job.result, job.finished = run, Finished()

    @property
    def _merges_replicas(self) -> bool:
        return self.walks > 1 and self.problem.defines("merge")

    def _streams(self, run: int) -> Callable[[int], np.random.Generator]:
        """For merging. Their keys are longer than those of the replicas, so they differ."""
        return partial(stream, self.seed, run, 0)

    def _as_one(self, job: Job) -> Run:
        return job.finished.as_one(self.engine, job.seconds, self.trace_rows)

    def _take_slice(self, job: Job, walk: Walk, span: float) -> None:
        """`span` is the time that the whole walk has."""
        status, pace = walk.status, job.pace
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
        self.driver.advance(walk, first + pace.steps_in(min(left, max(span / 50, SLICE / 10))))
        steps, seconds = walk.status.step - first, clock.now() - began
        pace.note(steps, seconds)

        rows = walk.trace[: walk.status.rows]
        new = rows[np.searchsorted(rows[:, loop.STEP], first) :]
        new[:, loop.SECONDS] = job.seconds + (new[:, loop.STEP] - first) * seconds / max(steps, 1)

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
            target=self.target,
            budget=NEVER if self.budget is None else min(self.budget, NEVER),
            sweep=self.sweep,
        )
        if self.budget and stop.time is None and stop.target is None and stop.stall is None:
            status.stride = math.ceil(status.budget / self.trace_rows)  # the length is known
        return self.driver.begin(state, rng, self.start is not None, status, self.trace_rows)

    @cached_property
    def target(self) -> float:
        """As an energy."""
        if (target := self.settings.stop.target) is None:
            return -math.inf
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
        if self.max_steps is None:
            self.walks = self._suggested_walks() or self.walks
            if self.settings.stop.time is None:
                sharing = self.walks if self.settings.replicas == "auto" else 1
                self.max_steps = max(1, default_steps(self.engine, self.sweep) // sharing)
        return self.max_steps

    def _suggested_walks(self) -> int | None:
        """For a budget that gives no number of steps. Replicas of one warm start would be alike."""
        settings = self.settings
        if settings.replicas != "auto" or self.engine.name == "vector" or self.start is not None:
            return None
        seconds = settings.stop.time
        return self.problem.suggest_replicas(seconds and seconds / self.rounds)
