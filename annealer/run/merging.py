"""The finished walks of a run, which merge into one result where the problem can cross states."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from annealer.compile import clock
from annealer.errors import PluginError
from annealer.result.result import Run
from annealer.result.trace import Trace
from annealer.run.engine import Engine

PATIENCE = 4  # rounds without a gain that end the merging

Streams = Callable[[int], np.random.Generator]


@dataclass
class Finished:
    """In a round of merging, each state takes what is better in one other."""

    runs: list[Run] = field(default_factory=list)
    meetings: int = 0
    last_gain: int = 0  # the number of meetings at that time

    def add(self, run: Run) -> None:
        # Only the first final state is reported, and the others would double the memory.
        self.runs.append(dataclasses.replace(run, final_state=None) if self.runs else run)
        self.last_gain = self.meetings

    @property
    def best(self) -> Run:
        return min(self.runs, key=lambda run: run.energy)

    def merge(self, engine: Engine, streams: Streams, target: float, seconds: float) -> bool:
        """Go on for about this long. Returns whether there is no more to gain."""
        runs, pause = self.runs, clock.now() + seconds
        if len(runs) < 2 or not engine.problem.defines("merge") or self.best.energy <= target:
            return True
        while self.meetings - self.last_gain < PATIENCE * len(runs):
            if clock.now() >= pause:
                return False
            round, taker = divmod(self.meetings, len(runs))
            run, donor = runs[taker], runs[(taker + 1 + round % (len(runs) - 1)) % len(runs)]
            change = engine.problem.merge(run.state, donor.state, streams(self.meetings))
            if not isinstance(change, int | float | np.number) or not change <= 0:
                raise _fault(engine, f"returned {change!r:.60}")
            self.meetings += 1
            if change:
                self.last_gain = self.meetings
                runs[taker] = dataclasses.replace(run, energy=run.energy + float(change))
                if runs[taker].energy <= target:
                    break
        return True

    def verified_best(self, engine: Engine) -> Run:
        """The best, with its energy computed afresh and at the end of its trace."""
        best = self.best
        if not self.meetings:
            return best
        energy, before = engine.energy(best.state), best.trace.best_energy[-1]
        if abs(energy - best.energy) > 1e-9 * abs(energy) + 1e-5 * abs(before - energy):
            raise _fault(engine, f"reported changes to {best.energy!r}, but left {energy!r}")
        return dataclasses.replace(best, energy=energy)

    def as_one(self, engine: Engine, seconds: float, rows: int) -> Run:
        """The best state, the first final state, and the steps and traces of all."""
        first, last, best = self.runs[0], self.runs[-1], self.verified_best(engine)
        if len(self.runs) == 1:
            return best
        trace = Trace.in_series([run.trace for run in self.runs], rows)
        return dataclasses.replace(
            first,
            state=best.state,
            energy=best.energy,
            steps=sum(run.steps for run in self.runs),
            seconds=seconds,
            stop_reason=last.stop_reason,
            trace=trace.ending_at(best.energy, seconds),
        )


def merged_runs(engine: Engine, runs: list[Run], streams: Streams, seconds: float) -> Run:
    """The best of several runs, improved by the others, which stay as they are."""
    best = min(runs, key=lambda run: run.energy)
    if len(runs) < 2 or not engine.problem.defines("merge"):
        return best
    copy = engine.problem.copy_state
    finished = Finished([dataclasses.replace(run, state=copy(run.state)) for run in runs])
    finished.merge(engine, streams, -math.inf, seconds)
    merged = finished.verified_best(engine)
    trace = best.trace.ending_at(merged.energy, best.seconds)
    return dataclasses.replace(best, state=merged.state, energy=merged.energy, trace=trace)


def _fault(engine: Engine, what: str) -> PluginError:
    return PluginError(
        f"{type(engine.problem).__name__}.merge {what}. It must improve its first state in place, "
        "and return the change in energy, which is 0 or less."
    )
