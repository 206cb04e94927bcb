"""A small problem laid out in full: its states, their energies f, and the proposals Q."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from annealer.chains.matrices import Floats, Indices, Sparse, off_diagonal, rows_of
from annealer.errors import InputError, PluginError
from annealer.plugins.problem import Problem
from annealer.report.summary import abridged

MAX_STATES = 10_000
MAX_VARIABLES = 1_000_000  # in all states together, so that a large problem is refused at once
MAX_MOVES = 4_000_000
ROUNDING = 1e-14  # energies as near as this, in relative terms, are equal


class Changes(NamedTuple):
    """The different (delta, old) among the moves: all that an acceptance rule can tell apart."""

    delta: Floats
    old: Floats
    of_move: Indices


@dataclass
class Landscape:
    states: list[Any]
    solutions: list[Any]
    energies: Floats
    moves: Sparse  # Q without its diagonal
    stay: Floats  # the chance of proposing the state itself, or a forbidden one

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def optimal(self) -> NDArray[np.bool_]:
        return np.asarray(self.energies == self.energies.min())

    @cached_property
    def sources(self) -> Indices:
        return rows_of(self.moves)

    @cached_property
    def changes(self) -> Changes:
        old = self.energies[self.sources]
        # Sorted by delta, so that the rule's branches are predictable.
        pairs = (self.energies[self.moves.indices] - old) + 1j * old
        distinct, of_move = np.unique(pairs, return_inverse=True)
        return Changes(distinct.real.copy(), distinct.imag.copy(), of_move)

    def transitions(self, chances: Floats) -> Sparse:
        """P = Q a, for the chance a of each change."""
        taken = self.moves.copy()
        taken.data *= chances[self.changes.of_move]
        refused: Floats = (self.moves - taken).sum(axis=1)
        return sparse.csr_array(taken + sparse.diags_array(self.stay + refused))

    def name(self, state: int | np.integer[Any]) -> str:
        solution = self.solutions[state]
        text = abridged(solution, 40)
        return f"({text})" if isinstance(solution, Mapping | list | tuple | np.ndarray) else text

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        return {_identity(solution): place for place, solution in enumerate(self.solutions)}

    def find(self, solution: Any) -> int | None:
        return self._places.get(_identity(solution))


def list_landscape(problem: Problem) -> Landscape:
    """Forbidden states are left out: no run starts in one, and a move to one is rejected."""
    if not (problem.defines("list_states") and problem.defines("list_moves")):
        raise InputError(
            f"'{problem.name}' cannot list its states and moves. For `converge`, give it the "
            "methods `list_states` and `list_moves`."
        )
    states = _states(problem)
    blame = type(problem).__name__
    solutions = [problem.decode(state) for state in states]
    places = {_identity(solution): place for place, solution in enumerate(solutions)}
    if len(places) < len(states):
        raise PluginError(f"{blame}.list_states gives two states that decode to one solution.")
    energies = np.array([problem.energy(state) for state in states], dtype=float)
    if not (energies > -math.inf).all():
        bad = int(np.argmin(energies > -math.inf))
        raise PluginError(f"{blame}.energy is {energies[bad]} at {solutions[bad]!r:.200}.")
    if not len(allowed := np.flatnonzero(energies < math.inf)):
        raise InputError("has no state with a finite energy.")

    states, solutions = [states[s] for s in allowed], [solutions[s] for s in allowed]
    proposals = _proposals(problem, states, places)
    among_allowed = proposals[:, allowed]
    stay = among_allowed.diagonal() + proposals @ np.isinf(energies)
    return Landscape(
        states, solutions, _without_noise(energies[allowed]), off_diagonal(among_allowed), stay
    )


def _states(problem: Problem) -> list[Any]:
    states: list[Any] = []
    for state in problem.list_states():
        if len(states) == MAX_STATES or len(states) * problem.sweep_length(state) > MAX_VARIABLES:
            raise InputError(
                f"is too large for `converge`, which takes up to {MAX_STATES:,} small states."
            )
        states.append(problem.copy_state(state))
    return states


def _proposals(problem: Problem, states: list[Any], places: dict[Hashable, int]) -> Sparse:
    method, decode = f"{type(problem).__name__}.list_moves", problem.decode
    bounds, targets, chances = [0], [], []
    for state in states:
        for neighbour, chance in problem.list_moves(problem.copy_state(state)):
            if (place := places.get(_identity(decode(neighbour)))) is None:
                raise PluginError(f"{method} gives {decode(neighbour)!r:.200}, an unlisted state.")
            targets.append(place)
            chances.append(chance)
        row = chances[bounds[-1] :]
        if not (abs(math.fsum(row) - 1) < 1e-9 and min(row) >= 0):
            raise PluginError(
                f"{method} must give probabilities that sum to 1, but from {decode(state)!r:.200} "
                f"they sum to {math.fsum(row):.10g}, and the least is {min(row, default=0):g}."
            )
        bounds.append(len(chances))
        if len(states) * len(chances) > MAX_MOVES * max(len(bounds) - 1, 10):  # at this rate
            raise InputError(f"has over {MAX_MOVES:,} moves in all, too many for `converge`.")
    shape = len(states), len(places)
    proposals = sparse.csr_array((chances, targets, bounds), shape=shape, dtype=float)
    proposals.sum_duplicates()
    return proposals


def _identity(solution: Any) -> Hashable:
    if isinstance(solution, int | str | float):
        return solution
    if isinstance(solution, np.ndarray | np.generic):
        return _identity(solution.tolist())
    if isinstance(solution, Mapping):
        return frozenset((key, _identity(value)) for key, value in solution.items())
    if isinstance(solution, list | tuple):
        return tuple(map(_identity, solution))
    if isinstance(solution, set):
        return frozenset(solution)
    return solution if isinstance(solution, Hashable) else repr(solution)


def _without_noise(energies: Floats) -> Floats:
    """Ties restored: the same terms summed in another order must not make a local minimum."""
    levels, of_state = np.unique(energies, return_inverse=True)
    noise = ROUNDING * np.maximum(np.abs(levels), np.quantile(np.abs(levels), 0.5, method="lower"))
    is_new = np.diff(levels, prepend=-np.inf) > noise
    return np.asarray(levels[is_new][np.cumsum(is_new) - 1][of_state])
