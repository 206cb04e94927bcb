"""Steps taken under observation, in the same form as a search would take them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer.checks.findings import fault, raised
from annealer.compile.diagnosis import CompileError, is_users
from annealer.compile.kernel import kernel, view
from annealer.compile.rng import BufferedRng, Rng, Words, stream, words_of
from annealer.compile.states import borrowed
from annealer.errors import PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.problem import Problem
from annealer.run.engine import StepEngine

# Two temperatures with a meaning of their own.
REJECT_ALL, ACCEPT_ALL = -1.0, math.inf

_METHODS = ("propose", "log_ratio", "commit", "rollback", "observe")
_PROPOSE, _LOG_RATIO, _COMMIT, _ROLLBACK, _OBSERVE = range(len(_METHODS))


class Tally(NamedTuple):
    accepted: int
    reported: float  # the sum of the changes that were accepted, or the NaN that ended the steps
    largest: float  # of the finite changes, by size
    typical: float


@dataclass
class _Steps:
    problem: Problem

    @kernel
    def take(
        self,
        state: Any,
        rng: Rng,
        count: int,
        temperature: float,
        scale: float,
        calling: NDArray[np.int64],
        values: NDArray[np.float64],
    ) -> tuple[int, float, float, float]:
        """`calling` is left with the method and the step that raised, if one does."""
        problem, state, rng = borrowed((self.problem, state, rng))
        accepted, reported, largest, total = 0, 0.0, 0.0, 0.0
        for step in range(count):
            calling[0], calling[1] = _PROPOSE, step
            change, move = problem.propose(state, rng, scale)
            delta = float(change)
            if delta != delta:
                return accepted, delta, largest, total / count
            if abs(delta) < math.inf:
                largest, total = max(largest, abs(delta)), total + abs(delta)
            calling[0] = _LOG_RATIO
            problem.log_ratio(state, move)
            if temperature > 0 and delta < temperature * (1e-9 + rng.exponential()):
                calling[0] = _COMMIT
                problem.commit(state, move)
                accepted, reported = accepted + 1, reported + delta
            else:
                calling[0] = _ROLLBACK
                problem.rollback(state, move)
        if len(values):
            calling[0] = _OBSERVE
            problem.observe(state, values)
        return accepted, reported, largest, total / count


@dataclass
class Point:
    """A state with its energy, and the random numbers that come next."""

    state: Any
    energy: float
    words: Words


class Probe:
    """Moves a problem's states. Kernels run compiled with bounds checks, unless `interpret`."""

    def __init__(self, problem: Problem, example: Any, interpret: bool = False) -> None:
        self.problem, self.scale = problem, 1.0
        self.engine = StepEngine(problem, Acceptance(), example, interpret=interpret, checked=True)
        self.native, self.lifted = self.engine.native, self.engine.lifted
        self.move = "move" if self.lifted else "propose"
        self.observables = len(problem.observable_names()) if problem.trace_observables else 0
        steps = _Steps(self.engine.mover)
        self._take = (view(steps) if self.native else steps).take

    def at(self, state: Any, seed: int = 0) -> Point:
        return Point(state, self.energy(state), words_of(stream(seed)))

    def copy(self, point: Point) -> Point:
        return Point(self.engine.copy(point.state), point.energy, point.words.copy())

    def energy(self, state: Any) -> float:
        try:
            with np.errstate(all="ignore"):
                return self.engine.energy(state)
        except (IndexError, CompileError) as error:
            if not self.native:
                raise
            again = partial(self.problem.energy, state)
            raise self._with_line(error, "energy", again, {"state": state}) from None

    def walk(self, start: Point, count: int, temperature: float) -> tuple[Point, Tally]:
        """Where some Metropolis steps take a copy of a point. The energy is computed afresh."""
        end, calling = self.copy(start), np.zeros(2, np.int64)
        try:
            tally = self._advance(end, count, temperature, calling)
        except (IndexError, CompileError) as error:
            if not self.native:
                raise
            method, step = _METHODS[calling[0]], int(calling[1])
            if step and method != "observe":
                start = self.walk(start, step, temperature)[0]
            python = Probe(self.problem, start.state, interpret=True)
            python.scale, python.observables = self.scale, self.observables
            again = partial(python.walk, start, 1, temperature)
            method = self.move if method == "propose" else method
            raise self._with_line(error, method, again, self.proposal(start)) from None
        end.energy = self.energy(end.state)
        return end, tally

    def disturb(self, state: Any, count: int) -> None:
        """Make moves on a state itself, to see what else they change."""
        point = self.at(state)
        self.walk(point, count, ACCEPT_ALL)  # on a copy first, which explains a bad index
        if self.lifted and not self.native:  # the driver would only move its copies
            for seed in range(count):
                self.problem.move(state, BufferedRng(words_of(stream(seed))), 1.0)  # type: ignore[attr-defined]
        else:
            self._advance(point, count, ACCEPT_ALL, np.zeros(2, np.int64))

    def proposal(self, point: Point) -> dict[str, Any]:
        """The state and the move of the next step from a point, to show beside a fault."""
        case, state, rng = {"state": point.state}, self.copy(point).state, BufferedRng(point.words)
        try:
            with np.errstate(all="ignore"):
                if not self.lifted:
                    return case | {"move": self.problem.propose(state, rng, self.scale)[1]}
                returned = self.problem.move(state, rng, self.scale)  # type: ignore[attr-defined]
        except Exception:  # the fault is known already; this only illustrates it
            return case
        return case | {"moved": state if returned is None else returned}

    def _advance(self, point: Point, count: int, temperature: float, calling: Any) -> Tally:
        held = self.engine.hold(point.state, point.energy)
        rng: Any = self.engine.rng(point.words)
        values = np.zeros(self.observables)
        try:
            with np.errstate(all="ignore"):
                tally = self._take(held, rng, count, temperature, self.scale, calling, values)
        except (TypeError, ValueError) as error:
            if self.lifted or self.native or not _raised_by_the_driver(error):
                raise
            message = f"must return (energy change, move), and it does not: {error}."
            raise fault(self.problem, "propose", message) from None
        point.state = self.engine.current(held)
        if not self.native:
            point.words = rng.words
        return Tally(*tally)

    def _with_line(
        self, error: Exception, method: str, again: Callable[[], object], case: dict[str, Any]
    ) -> PluginError:
        """Compiled code does not tell the line that failed, so it is run again in Python."""
        if isinstance(error, CompileError) and error.has_line:
            return error
        try:
            again()
        except (IndexError, NameError, AttributeError, PluginError) as in_python:
            error = in_python
        except Exception:  # another fault, which must not hide this one
            pass
        if isinstance(error, PluginError):
            return error
        return raised(self.problem, method, error, **case)


def _raised_by_the_driver(error: Exception) -> bool:
    frame = error.__traceback__
    while frame and not is_users(frame.tb_frame.f_code.co_filename):
        frame = frame.tb_next
    return frame is None
