"""The three rungs of a Problem, and the adapters that lift the first two to the third."""

import copy
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from inspect import getattr_static
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import is_kernel, kernel
from annealer.compile.rng import Rng
from annealer.compile.states import copy_into
from annealer.errors import PluginError
from annealer.plugins.plugin import Plugin
from annealer.plugins.problem import Problem

_HOOKS_IN_THE_LOOP = ("log_ratio", "observe", "running_energy")
_ATOMS = (bool, int, float, str, np.number)


def reports_change(problem: Problem) -> bool:
    return problem.defines("propose")


def has_kernels(problem: Problem) -> bool:
    """Whether the problem asks to be compiled. One that is only partly marked is an error."""
    core = ("propose", "commit", "rollback") if reports_change(problem) else ("energy", "move")
    plain = [name for name in core if problem.defines(name) and not _marked(problem, name)]
    # A ready-made move is a kernel, but its user has not asked for anything.
    own = [n for n in core if not isinstance(getattr_static(type(problem), n, None), staticmethod)]
    if plain and all(name in plain or not problem.defines(name) for name in own):
        return False
    plain += [n for n in _HOOKS_IN_THE_LOOP if problem.defines(n) and not _marked(problem, n)]
    if plain:
        raise PluginError(
            f"{type(problem).__name__}.{plain[0]} is not a kernel, but other methods of the loop "
            "are. Mark it @annealer.kernel too, or mark none of them."
        )
    return compilable(problem)


def compilable(plugin: Plugin, *methods: str) -> bool:
    """Whether these methods are kernels, and no setting is a plain Python function."""
    settings = (getattr(plugin, name) for name in type(plugin).model_fields)
    functions = (value for value in settings if callable(value))
    return all(_marked(plugin, name) for name in methods) and all(map(is_kernel, functions))


def _marked(plugin: Plugin, method: str) -> bool:
    return is_kernel(getattr(type(plugin), method))


def require_contract(problem: Problem) -> None:
    name = type(problem).__name__
    problem.require("initial", "energy")
    if not reports_change(problem) and not problem.defines("move"):
        raise PluginError(f"{name} needs a `move` method, or `propose` with `commit`.")
    if reports_change(problem) and not (problem.defines("commit") or problem.defines("rollback")):
        raise PluginError(f"{name}.propose needs a `commit` or a `rollback` method.")


def copier(problem: Problem, state: Any) -> Callable[[Any], Any]:
    """The problem's way to copy states like this one, or else the quickest that is safe."""
    return problem.copy_state if problem.defines("copy_state") else _copier(state)


def _copier(state: Any) -> Callable[[Any], Any]:
    if isinstance(state, _ATOMS):
        return _same
    if type(state) is np.ndarray and not state.dtype.hasobject:
        return np.ndarray.copy
    if type(state) in (list, dict, set, bytearray) and state:
        members = state.values() if isinstance(state, dict) else state
        if all(isinstance(member, _ATOMS) for member in members):
            return type(state).copy  # type: ignore[no-any-return]
    return copy.deepcopy


def _same(state: Any) -> Any:
    return state


class Copying:
    """Rung 1: each move is made on a new copy. A state here is the list [state, energy]."""

    def __init__(self, problem: Any, example: Any) -> None:
        self.problem = problem
        self.state_is_number = isinstance(example, numbers.Number)
        move, energy_of, copy = problem.move, problem.energy, copier(problem, example)

        # A closure, because looking up attributes would be much of a step.
        def propose(held: list[Any], rng: Rng, scale: float) -> tuple[float, Any]:
            state, energy = held
            trial = copy(state)
            if (returned := move(trial, rng, scale)) is not None:
                trial = self._new_state(returned)
            new = energy_of(trial)
            return (0.0 if new == energy else new - energy), (trial, new)  # not inf - inf

        self.propose = propose

    def commit(self, held: list[Any], move: tuple[Any, float]) -> None:
        held[0], held[1] = move

    def rollback(self, held: list[Any], move: tuple[Any, float]) -> None:
        pass

    def running_energy(self, held: list[Any], total: float) -> float:
        return held[1]  # type: ignore[no-any-return]

    def log_ratio(self, held: list[Any], move: tuple[Any, float]) -> float:
        return self.problem.log_ratio(held[0], move[0])  # type: ignore[no-any-return]

    def observe(self, held: list[Any], values: NDArray[np.float64]) -> None:
        self.problem.observe(held[0], values)

    def _new_state(self, returned: Any) -> Any:
        if isinstance(returned, _ATOMS[:3]) and not self.state_is_number:
            raise PluginError(
                f"{type(self.problem).__name__}.move returned the number {returned}. It must "
                "change the state or return a new one; `propose` reports an energy change."
            )
        return returned


@dataclass
class Buffering:
    """Rung 2: each move is made on a spare copy. A state here is (state, spare, [energy])."""

    problem: Any

    @kernel
    def propose(self, held: Any, rng: Rng, scale: float) -> tuple[float, float]:
        state, trial, last = held
        copy_into(trial, state)
        _adopt(trial, self.problem.move(trial, rng, scale))
        energy = float(self.problem.energy(trial))
        return (0.0 if energy == last[0] else energy - last[0]), energy

    @kernel
    def commit(self, held: Any, energy: float) -> None:
        state, trial, last = held
        copy_into(state, trial)
        last[0] = energy

    @kernel
    def rollback(self, held: Any, energy: float) -> None:
        pass

    @kernel
    def running_energy(self, held: Any, total: float) -> float:
        return held[2][0]  # type: ignore[no-any-return]

    @kernel
    def log_ratio(self, held: Any, energy: float) -> float:
        return self.problem.log_ratio(held[0], held[1])  # type: ignore[no-any-return]

    @kernel
    def observe(self, held: Any, values: NDArray[np.float64]) -> None:
        self.problem.observe(held[0], values)


@kernel(inline=True)
def _adopt(trial: Any, returned: Any) -> None:
    if returned is not None:
        copy_into(trial, returned)
