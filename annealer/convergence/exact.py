"""The exact law of X_n: the start's law times P_0 P_1 ... P_(n-1), each built in full."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from annealer import files
from annealer.chains.matrices import Floats, Indices
from annealer.compile.kernel import compiled, kernel, view
from annealer.convergence import propagation
from annealer.convergence.landscape import Landscape
from annealer.errors import PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.run import rungs

_POINTS_PER_DECADE = 20
_BATCH_SECONDS = 0.02
_BATCH_CHANCES = 2**17  # so that they stay in the cache


class History(NamedTuple):
    """The laws in figures, at steps that are evenly spaced in log n."""

    step: Indices
    temperature: Floats  # of the step before
    optimal_mass: Floats
    optimal_mass_by_start: Floats  # [step, start]
    spread: Floats


class Exact(NamedTuple):
    law: Floats
    laws: Floats  # [start, state]
    history: History


@dataclass
class _Rule:
    acceptance: Acceptance

    @kernel
    def tabulate(self, first: int, temperatures: Any, deltas: Any, olds: Any, out: Floats) -> None:
        for step in range(len(temperatures)):
            n, temperature = first + step, temperatures[step]
            for change in range(len(deltas)):
                chance = self.acceptance.probability(n, temperature, deltas[change], olds[change])
                out[step, change] = 1.0 if chance > 1 else 0.0 if chance < 0 else chance


def seconds_per_step(landscape: Landscape, laws: int) -> float:
    """A rough cost that is the same on every machine, so that choices by it are too."""
    fixed = 30 + 5 * len(landscape.changes.delta) + 2 * landscape.moves.nnz
    return 1e-9 * (fixed + min(_product_costs(landscape, laws)))


def _product_costs(landscape: Landscape, laws: int) -> tuple[float, float]:
    """Of the sparse product and of the dense one, in nanoseconds."""
    size = len(landscape)
    return (landscape.moves.nnz + 2 * size) * (1 + 0.2 * laws), 500 + size**2 * (0.5 + 0.04 * laws)


class Evolution:
    """The laws from some starts, and from `start_law`."""

    def __init__(
        self,
        landscape: Landscape,
        acceptance: Acceptance,
        starts: Indices,
        start_law: Floats,
        interpret: bool,
    ) -> None:
        self.landscape, self.acceptance, self.starts = landscape, acceptance, starts
        size = len(landscape)
        files.require_memory(32 * size * len(starts), f"the laws from {len(starts):,} starts")
        self.laws = np.asarray(np.arange(size)[:, None] == starts, dtype=float)
        self.weights = start_law[starts]  # the mixture of the columns that is `start_law`
        if np.count_nonzero(self.weights) < np.count_nonzero(start_law):
            self.laws = np.column_stack([self.laws, start_law])
            self.weights = np.append(np.zeros(len(starts)), 1.0)
        self.step, self.temperature = 0, np.nan

        self.is_compiled = rungs.compilable(acceptance, "probability") and not interpret
        self.rule: Any = view(_Rule(view(acceptance))) if self.is_compiled else _Rule(acceptance)
        self.moves = propagation.Moves.of(landscape)
        sparse, dense = _product_costs(landscape, len(self.weights))
        self.multiply = compiled(
            propagation.step_dense if dense < sparse else propagation.step_sparse
        )

    def follow(self, temperatures: Iterable[Floats], report: Callable[[int], None]) -> Exact:
        changes = max(1, len(self.landscape.changes.delta))
        by_time = _BATCH_SECONDS / seconds_per_step(self.landscape, len(self.weights))
        batch = max(1, int(min(by_time, _BATCH_CHANCES / changes)))
        marks, mark, rows = _marks(), 0, []
        for chunk in temperatures:
            while len(chunk):
                if self.step == mark:
                    rows.append(self._figures())
                    mark = next(marks)
                count = min(batch, mark - self.step)
                self._advance(chunk[:count])
                chunk = chunk[count:]
                report(self.step)
        history = History(*map(np.array, zip(*rows, self._figures(), strict=True)))
        return Exact(self.laws @ self.weights, self.laws[:, : len(self.starts)].T, history)

    def _advance(self, temperatures: Floats) -> None:
        deltas, olds, _ = self.landscape.changes
        chances = np.empty((len(temperatures), len(deltas)))
        inputs: Any = np.ascontiguousarray(temperatures), deltas, olds
        with np.errstate(all="ignore"):
            plain = inputs if self.is_compiled else [array.tolist() for array in inputs]
            self.rule.tabulate(self.step, *plain, chances)
        laws = self.multiply(self.moves, chances, self.laws)
        if np.isnan(totals := laws.sum(axis=0)).any():
            step, change = np.argwhere(np.isnan(chances))[0]
            raise PluginError(
                f"The acceptance rule '{self.acceptance.name}' gave NaN at step {self.step + step} "
                f"(T = {temperatures[step]:g}, energy {olds[change]:g}, delta {deltas[change]:g})."
            )
        laws[laws < 1e-300] = 0  # smaller floats are slow on some processors
        self.laws = laws / totals  # so that rounding does not pile up
        self.step, self.temperature = self.step + len(temperatures), temperatures[-1]

    def _figures(self) -> tuple[Any, ...]:
        masses, each = self.landscape.optimal @ self.laws, slice(len(self.starts))
        mixture = self.laws @ self.weights
        spread = np.abs(self.laws[:, each] - mixture[:, None]).sum(axis=0).max() / 2
        return self.step, self.temperature, masses @ self.weights, masses[each], spread


def _marks() -> Iterator[int]:
    powers = (round(10 ** (point / _POINTS_PER_DECADE)) for point in itertools.count())
    return (mark for mark, _ in itertools.groupby(powers))
