"""The Problem contract: an energy and a move."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from annealer.compile.kernel import kernel
from annealer.compile.rng import Rng
from annealer.compile.states import arrays_in
from annealer.errors import InputError
from annealer.plugins.observables import Observables
from annealer.plugins.plugin import Plugin
from annealer.plugins.solutions import shaped_like

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from annealer.plugins.replicas import Replicas
    from annealer.result.result import Result
    from annealer.run.calibration import Survey

Purpose = Literal["solve", "sample", "converge"]


class Problem(Observables, Plugin):
    """Define `initial`, `energy` and a move. Every other method is optional.

    The move is one of:

    - `move(state, rng, scale)`, which changes a copy of the state or returns a new state;
    - `propose` and `commit`, which report the energy change before making it;
    - `propose` and `rollback`, which make the change, report it, and can undo it.

    Mark the energy and the move `@kernel` to compile the loop. The state must then be an array
    or a (named) tuple of arrays, and `self` has the numeric fields, properties and other kernels.
    """

    kind = "problem"

    suffixes: ClassVar[tuple[str, ...]] = ()
    """Data files, such as ".tsp", that `annealer solve` hands to the `file` setting."""

    objective_name: ClassVar[str] = "energy"

    uses_scale: ClassVar[bool] = False
    """Whether the move reads `scale`, which the adaptive schedule steers."""

    keeps_every_record: ClassVar[bool] = False
    """Copy the best state however often it is left, even if it is over 256 kB."""

    plain_move: ClassVar[str] = ""
    """If the move ends in a descent, the setting for one that does not, such as "move: swap".
    `compare` suggests it when all variants tie."""

    @property
    def calls_python(self) -> bool:
        """Whether its kernels call back into Python, so that runs need processes, not threads."""
        return False

    # The search

    def build(self, purpose: Purpose) -> Problem:
        """The problem that the driver runs in place of this one, whose hooks it then uses.

        The place to read files, which is outside the clock, and to choose among several moves.
        """
        return self

    def initial(self, rng: np.random.Generator) -> Any:
        """A new start state."""
        raise NotImplementedError

    def energy(self, state: Any) -> float:
        """What is minimised. Infinity forbids a state."""
        raise NotImplementedError

    def propose(self, state: Any, rng: Rng, scale: float) -> tuple[float, Any]:
        """Draw a move. Return its energy change, and what `commit` or `rollback` needs of it."""
        raise NotImplementedError

    @kernel
    def commit(self, state: Any, move: Any) -> None:
        """Finish a move that was accepted."""

    @kernel
    def rollback(self, state: Any, move: Any) -> None:
        """Undo what `propose` changed. The driver also applies it to copies of the state."""

    @kernel
    def running_energy(self, state: Any, total: float) -> float:
        """The energy after a commit: the sum of the changes, unless the state holds a better one.

        A sum loses its precision where the energy falls by many orders of magnitude.
        """
        return total

    def copy_state(self, state: Any) -> Any:
        return copy.deepcopy(state)

    def merge(self, state: Any, donor: Any, rng: np.random.Generator) -> float:
        """Improve a state in place with parts of another. Return its energy change, 0 or less.

        The finished replicas of a run meet in this way, again and again, until none gains.
        """
        raise NotImplementedError

    def vectorize(self, replicas: int | None) -> Replicas | None:
        """A kernel that sweeps this many replicas at once (None: as many as suit the problem)."""
        return None

    # Defaults

    def sweep_length(self, state: Any) -> int:
        """The number of variables."""
        if arrays := arrays_in(state):
            return arrays[0].size
        return len(state) if isinstance(state, Sized) else 1

    def suggest_steps(self) -> int | None:
        """The budget when none is given: a few seconds' worth."""
        return None

    def suggest_replicas(self, seconds: float | None) -> int:
        """How many replicas share a run's time, or without one the suggested steps, for `auto`."""
        return 1

    def suggest_temperatures(self, survey: Survey) -> tuple[float, float]:
        """The first and last temperature for `auto`."""
        return survey.temperatures()

    # The answer in the user's terms

    def objective(self, energy: float) -> float:
        """What users see and set targets in, as a linear function: `-energy` to maximise."""
        return energy

    def decode(self, state: Any) -> Any:
        """The solution that a state stands for, best made of lists, dicts, numbers and text."""
        return state.tolist() if isinstance(state, np.ndarray) else state

    def encode(self, solution: Any) -> Any:
        """The state for a solution: the inverse of `decode`, for warm starts and saved results."""
        if self.defines("decode"):
            raise InputError(f"'{self.name}' has no `encode` method to make a state of a solution.")
        return shaped_like(self.initial(np.random.default_rng(0)), solution)

    def violation(self, state: Any) -> str | None:
        """The constraint that a state breaks, in words, where the energy only penalises it."""
        return None

    def draw(self, state: Any, axes: Axes) -> None:
        """Draw a state."""
        raise NotImplementedError

    def draw_result(self, result: Result, axes: Axes) -> None:
        """Draw more than the best state, such as the path that led there."""
        self.draw(result.state, axes)

    def export(self, state: Any, folder: Path) -> None:
        """Write the solution in the field's own formats, for `--out`."""

    # Small instances, for `converge` and `check`

    def list_states(self) -> Iterable[Any]:
        """Every state, lazily. Two states are the same if they decode to the same solution."""
        raise NotImplementedError

    def list_moves(self, state: Any) -> Iterable[tuple[Any, float]]:
        """Each state that the move can propose from this one, with its probability."""
        raise NotImplementedError
