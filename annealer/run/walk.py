"""One walk from a start state to its stop, as a value that can be paused, sent and stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annealer.compile.kernel import is_view, view
from annealer.compile.rng import Words, words_of
from annealer.errors import PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.schedule import Schedule
from annealer.result.result import Run
from annealer.result.trace import Trace
from annealer.run import loop, rungs
from annealer.run.engine import Engine
from annealer.run.status import BAD_STAGE, FAULT, REASONS, RUNNING, Status
from annealer.run.verify import verified_energy, walker_fault, whereabouts


@dataclass
class Walk:
    state: Any
    best: Any
    words: Words
    status: Status
    trace: loop.Rows
    start_energy: float

    @property
    def running(self) -> bool:
        return self.status.stop == RUNNING

    def stop(self, reason: str) -> None:
        if self.running:
            self.status.stop = REASONS.index(reason)


class Driver:
    """Moves walks on, with one engine and one schedule."""

    def __init__(self, engine: Engine, schedule: Schedule, acceptance: Acceptance) -> None:
        self.engine, self.schedule, self.acceptance = engine, schedule, acceptance
        self.loop = loop.Loop(engine.walker, schedule)
        if is_view(engine.walker) and rungs.compilable(schedule, "next_stage"):
            self.loop = view(loop.Loop(engine.walker, view(schedule)))
        problem = engine.problem
        self.observables = problem.observable_names() if problem.trace_observables else ()

    def begin(
        self, state: Any, rng: np.random.Generator, warm: bool, status: Status, rows: int
    ) -> Walk:
        held, best = self.engine.begin(state, rng, warm, status)
        trace = np.zeros((rows, loop.OBSERVABLES + len(self.observables)))
        return Walk(held, best, words_of(rng), status, trace, status.energy)

    def advance(self, walk: Walk, until: int) -> None:
        rng: Any = self.engine.rng(walk.words)
        compiled = is_view(self.engine.walker)
        status: Any = walk.status.to_record() if compiled else walk.status
        with np.errstate(all="ignore"):  # as in compiled code; the walker catches NaN
            self.loop.advance(walk.state, walk.best, rng, status, walk.trace, until)
        if compiled:
            walk.status = Status(*status.item())
        if not self.engine.native:
            walk.words = rng.words
        if walk.status.stop == FAULT:
            raise PluginError(self._fault(walk))

    def best_state(self, walk: Walk) -> Any:
        if walk.status.energy < walk.status.best_energy:
            return self.engine.current(walk.state)
        return self.engine.kept(walk.best)

    def acceptance_rate(self, walk: Walk) -> float:
        """Over the latest rows of the trace: a stage may be a single step."""
        if not walk.status.rows:
            return 0.0
        since = walk.trace[max(0, walk.status.rows - 3)]
        steps = walk.status.step - since[loop.STEP]
        return float((walk.status.accepted - since[loop.ACCEPTED]) / max(steps, 1))

    def finish(self, walk: Walk, seconds: float) -> Run:
        """The walk's result, with its energies recomputed from its states."""
        status, problem = walk.status, self.engine.problem
        final = self.engine.current(walk.state)
        energy = final_energy = self._verified(walk, final, status.energy)
        if (best := self.best_state(walk)) is final:
            best = problem.copy_state(final)
        else:
            energy = self._verified(walk, best, status.best_energy)
        return Run(
            energy=energy,
            final_energy=final_energy,
            steps=status.step * self.engine.width,
            seconds=seconds,
            stop_reason=REASONS[status.stop],
            trace=self._trace(walk, seconds),
            state=best,
            final_state=final,
        )

    def _trace(self, walk: Walk, seconds: float) -> Trace:
        status = walk.status
        rows = np.concatenate([walk.trace[: status.rows], walk.trace[:1]])
        loop.write_row(rows[-1], status)
        rows[-1, loop.SECONDS] = seconds
        if self.observables:
            self.engine.walker.observe(walk.state, rows[-1, loop.OBSERVABLES :])
        # Each row's rate is for the steps that follow it; the last row repeats the one before.
        rates = np.diff(rows[:, loop.ACCEPTED]) / np.maximum(np.diff(rows[:, loop.STEP]), 1)
        return Trace(
            step=rows[:, loop.STEP].astype(np.int64),
            seconds=rows[:, loop.SECONDS],
            temperature=rows[:, loop.TEMPERATURE],
            scale=rows[:, loop.SCALE],
            energy=rows[:, loop.ENERGY],
            best_energy=rows[:, loop.BEST_ENERGY],
            acceptance_rate=np.append(rates, rates[-1:] if len(rates) else 0.0),
            observables=dict(zip(self.observables, rows[:, loop.OBSERVABLES :].T, strict=True)),
        )

    def _verified(self, walk: Walk, state: Any, running: float) -> float:
        return verified_energy(self.engine, state, running, walk.start_energy, walk.status)

    def _fault(self, walk: Walk) -> str:
        if walk.status.fault != BAD_STAGE:
            return walker_fault(self.engine, self.acceptance, walk.status, walk.state)
        return (
            f"{type(self.schedule).__name__}.next_stage must return a length, a temperature and a "
            f"step scale that are not negative or NaN, but did not {whereabouts(walk.status)}."
        )
