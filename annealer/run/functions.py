"""A one-off problem from an energy function, a move function and a start state."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from annealer.compile.kernel import is_kernel, kernel
from annealer.compile.rng import Rng
from annealer.errors import InputError
from annealer.plugins.problem import Problem
from annealer.result.result import Result
from annealer.run.solve import solve


class Functions(Problem):
    """Compiled if both functions are kernels."""

    energy_function: Callable[..., Any]
    move_function: Callable[..., Any]
    start: Any
    sign: float

    def initial(self, rng: np.random.Generator) -> Any:
        return self.start

    @kernel
    def energy(self, state: Any) -> float:
        return self.sign * self.energy_function(state)  # type: ignore[no-any-return]

    @kernel
    def move(self, state: Any, rng: Rng, scale: float) -> Any:
        return self.move_function(state, rng, scale)

    def objective(self, energy: float) -> float:
        return self.sign * energy


def anneal(
    energy: Callable[[Any], float],
    move: Callable[..., Any],
    start: Any,
    *,
    maximize: bool = False,
    **settings: Any,
) -> Result:
    """Minimise `energy(state)`, with the other arguments of `solve`.

    `move(state, rng)` or `move(state, rng, scale)` changes the state it is given, which is a
    copy, or returns a new one.
    """
    parameters = len(inspect.signature(getattr(move, "py_func", move)).parameters)
    if parameters < 2:
        raise InputError("must take (state, rng) or (state, rng, scale).", key="move")
    problem = Functions(
        energy_function=energy,
        move_function=_ignoring_scale(move) if parameters == 2 else move,
        start=start,
        sign=-1.0 if maximize else 1.0,
    )
    return solve(problem, **settings)


def _ignoring_scale(move: Callable[..., Any]) -> Callable[..., Any]:
    def scaled(state: Any, rng: Rng, scale: float) -> Any:
        return move(state, rng)

    return kernel(scaled) if is_kernel(move) else scaled
