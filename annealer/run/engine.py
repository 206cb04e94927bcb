"""Engines join a problem and an acceptance rule into a walker, compiled as far as they allow."""

import math
import numbers
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from annealer.compile.kernel import is_view, view
from annealer.compile.rng import BufferedRng, NativeRng, Rng, Words
from annealer.compile.states import arrays_in, leaves
from annealer.errors import PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.problem import Problem
from annealer.run import rungs
from annealer.run.status import Status
from annealer.run.walker import COPY_BURST, ObjectWalker, StepWalker, Walker

_CHEAP_TO_COPY = 2**18  # bytes


class Engine(ABC):
    name: str
    problem: Problem
    walker: Walker
    native: bool  # whether the problem's kernels run compiled
    checked = False  # whether they check their indices
    width = 1  # replicas in one walk

    @abstractmethod
    def begin(
        self, state: Any, rng: np.random.Generator, warm: bool, status: Status
    ) -> tuple[Any, Any]:
        """The walker's `state` and `best` for a start state. Sets the status's energies."""

    @abstractmethod
    def current(self, held: Any) -> Any:
        """The problem's state within the walker's `state`."""

    @abstractmethod
    def kept(self, best: Any) -> Any:
        """The problem's state within the walker's `best`."""

    def rng(self, words: Words) -> Rng:
        if not self.native:
            return BufferedRng(words)
        if not hasattr(self, "_rng_view"):
            self._rng_view = view(NativeRng(words))
        return self._rng_view._make((*self._rng_view[:-1], words))  # type: ignore[no-any-return]

    def energy(self, state: Any) -> float:
        """The energy of a state of the problem, computed afresh."""
        if not hasattr(self, "_energy"):
            compiled = self.native and rungs.compilable(self.problem, "energy")
            problem = view(self.problem, checked=self.checked) if compiled else self.problem
            self._energy = problem.energy
        energy = self._energy(state)
        if not isinstance(energy, numbers.Real) or not float(energy) > -math.inf:
            raise PluginError(
                f"{type(self.problem).__name__}.energy returned {energy!r:.60} for the state "
                f"{state!r:.200}. It must be a number, or +inf for a forbidden state."
            )
        return float(energy)


class StepEngine(Engine):
    """The ordinary loop, for all three rungs."""

    def __init__(
        self,
        problem: Problem,
        acceptance: Acceptance,
        example: Any,
        *,
        interpret: bool = False,
        hastings: bool = False,
        checked: bool = False,
    ) -> None:
        self.problem, self.checked = problem, checked
        self.lifted = not rungs.reports_change(problem)
        self.native = rungs.has_kernels(problem) and not interpret
        self.copy = rungs.copier(problem, example)
        rolls_back = not self.lifted and problem.defines("rollback")
        holds_energy = self.lifted or problem.defines("running_energy")
        flags = hastings or None, rolls_back or None, holds_energy or None
        self.mover: Any  # the problem on the third rung
        if self.native:
            _require_arrays(problem, example)
            self.mover = view(problem, checked=checked)
            if self.lifted:
                self.mover = view(rungs.Buffering(self.mover))
            self.walker = StepWalker(self.mover, acceptance, *flags)
            if rungs.compilable(acceptance, "probability"):
                self.walker = view(StepWalker(self.mover, view(acceptance), *flags))
        else:
            self.mover = rungs.Copying(problem, example) if self.lifted else problem
            copy = list.copy if self.lifted else self.copy
            self.walker = ObjectWalker(self.mover, acceptance, *flags, copy)
        needs_python = problem.calls_python or not is_view(self.walker)
        self.name = "interpreted" if needs_python else "compiled"

    def begin(
        self, state: Any, rng: np.random.Generator, warm: bool, status: Status
    ) -> tuple[Any, Any]:
        energy = status.energy = status.lowest = status.best_energy = self.energy(state)
        if energy == math.inf and not self.lifted:
            raise PluginError(
                f"{type(self.problem).__name__}.energy is infinite at the start. `propose` reports "
                "changes, so it needs a start state that is allowed."
            )
        # A long descent leaves a record every few steps. Copies of a large state would outweigh
        # those steps, so they are rationed, and the next record stands in for one that is let go.
        size = sum(array.nbytes for array in arrays_in(state))
        if size > _CHEAP_TO_COPY and not self.problem.keeps_every_record:
            status.copy_gap = size // 256
            status.next_copy = -COPY_BURST * status.copy_gap
        return self.hold(state, energy), self.hold_best(self.copy(state), energy)

    def hold(self, state: Any, energy: float) -> Any:
        """A state in the form that `mover` works on."""
        if not self.lifted:
            return state
        return (state, self.copy(state), np.array([energy])) if self.native else [state, energy]

    def hold_best(self, state: Any, energy: float) -> Any:
        held = self.hold(state, energy)
        return held if self.native else [held]

    def current(self, held: Any) -> Any:
        return held[0] if self.lifted else held

    def kept(self, best: Any) -> Any:
        return self.current(best if self.native else best[0])


def choose_engine(
    problem: Problem,
    acceptance: Acceptance,
    example: Any,
    replicas: int | None,
    *,
    interpret: bool = False,
    hastings: bool = False,
) -> Engine:
    """The vector engine where the problem and the rule both offer it, or else the ordinary one."""
    has_threshold = rungs.compilable(acceptance, "probability", "threshold")
    if has_threshold and not interpret and (vector := problem.vectorize(replicas)):
        from annealer.run.vector import VectorEngine

        return VectorEngine(problem, vector, acceptance)
    return StepEngine(problem, acceptance, example, interpret=interpret, hastings=hastings)


def _require_arrays(problem: Problem, state: Any) -> None:
    fits = all(isinstance(leaf, np.ndarray | numbers.Number) for leaf in leaves(state))
    if not fits or not arrays_in(state):
        raise PluginError(
            f"{type(problem).__name__}.initial returned a {type(state).__name__}, but kernels "
            "need a numpy array or a tuple of arrays as their state."
        )
