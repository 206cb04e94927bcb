"""`MarkovChain`: a transition matrix with labels, and all that follows from it."""

from __future__ import annotations

import logging
import math
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from annealer import files
from annealer.chains import mixing, passage
from annealer.chains.classes import Classes
from annealer.chains.graphs import as_graph, as_law, find_state, is_networkx
from annealer.chains.gth import Underflow
from annealer.chains.matrices import (
    Floats,
    Indices,
    Labels,
    Matrix,
    dense,
    make_stochastic,
    off_diagonal,
    rows_of,
    scale_rows,
    square_matrix,
)
from annealer.chains.simulation import Simulator
from annealer.chains.stationary import stationary_masses
from annealer.chains.wide import Wide
from annealer.errors import InputError
from annealer.files import unframed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BALANCE_TOLERANCE = 1e-9


class Imbalance(NamedTuple):
    """Two states, and the stationary flows pi(x) p(x, y) each way between them."""

    source: Hashable
    target: Hashable
    forward: float
    backward: float
    relative: float  # 1 - backward / forward, which is known even where both underflow


class MarkovChain:
    """A finite chain. Row i of `matrix` is the law of the step from state i.

    `source` is an array, a scipy sparse matrix, a DataFrame, or a networkx graph whose edges
    have their probabilities in the attribute `weight`. Sparse matrices and graphs stay sparse.
    Rows that miss 1 by a few decimals are renormalised, and `notes` says so.

    States are named by their labels, and arrays over the states are in the order of `labels`.
    A `start` is a label, or a law as a list, an array or a mapping from labels.
    """

    def __init__(
        self, source: Any, labels: Iterable[Hashable] | None = None, *, weight: str = "weight"
    ) -> None:
        if isinstance(source, str | os.PathLike):
            raise InputError("is a path; `annealer.chains.read_chain` reads it.", key="source")
        own, source = as_graph(source, weight=weight) if is_networkx(source) else unframed(source)
        matrix = square_matrix(source)
        self.labels: Labels = _checked_labels(own if labels is None else labels, matrix.shape[0])
        self.matrix: Matrix
        self.matrix, notes = make_stochastic(matrix, self.labels)
        if not self.is_sparse:
            self.matrix.flags.writeable = False  # what is cached would no longer hold
        self.notes: list[str] = []
        self.note(*notes)

    def note(self, *notes: str) -> None:
        """Record, and log, how the input was understood."""
        self.notes += notes
        for note in notes:
            logging.getLogger("annealer").warning("%s", note if note.isprintable() else repr(note))

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<MarkovChain of {len(self):,} states, {'sparse' if self.is_sparse else 'dense'}>"

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.matrix))

    def index(self, label: Hashable) -> int:
        return find_state(self.labels, label)

    def edges(self) -> Iterator[tuple[Hashable, Hashable, float]]:
        """Each positive entry, as (from, to, probability)."""
        entries = sparse.coo_array(self.matrix)
        ends = self._named(entries.row), self._named(entries.col)
        return zip(*ends, entries.data.tolist(), strict=True)

    # Classes

    @cached_property
    def _classes(self) -> Classes:
        return Classes(self.matrix)

    @cached_property
    def classes(self) -> list[list[Hashable]]:
        """The communicating classes, in the order of their first states."""
        return [self._named(states) for states in self._classes.members()]

    @cached_property
    def closed_classes(self) -> list[list[Hashable]]:
        """The classes that are never left."""
        return [self._named(states) for states in self._classes.members(closed_only=True)]

    @property
    def transient_states(self) -> list[Hashable]:
        return self._named(np.flatnonzero(~self._classes.recurrent))

    @property
    def irreducible(self) -> bool:
        return len(self._classes.closed) == 1

    @property
    def periods(self) -> list[int]:
        """The period of each closed class."""
        return [*map(int, self._classes.periods[self._classes.closed])]

    @property
    def period(self) -> int:
        """The period with which P^k repeats in the end: the lcm over the closed classes."""
        return math.lcm(*set(self.periods))

    @property
    def ergodic(self) -> bool:
        """Whether all rows of P^k tend to one law: one closed class, and no period."""
        return self.periods == [1]

    # Laws

    @cached_property
    def _masses(self) -> Wide:
        return stationary_masses(self.matrix, self._classes)

    @cached_property
    def stationary_laws(self) -> Matrix:
        """A row for each closed class; sparse if the chain is. Every other law mixes these."""
        laws = scale_rows(passage.membership(self._classes), self._masses.floats()).T.tocsr()
        return laws if self.is_sparse else dense(laws)

    @property
    def stationary(self) -> Floats:
        """The stationary law, where there is only one."""
        if (count := int(self._classes.closed.sum())) > 1:
            raise InputError(
                f"the chain has {count:,} closed classes, each with a stationary law of its own: "
                "see `stationary_laws`."
            )
        return self._masses.floats()

    def law(self, start: Any, steps: int = 1) -> Floats:
        """The law after some steps."""
        law = self._start_law(start)
        # Squaring costs the cube of the size for each binary digit of the steps.
        if _count(steps) * (self.matrix.size + 5000) > len(self) ** 3 * math.log2(steps + 2) / 4:
            return np.asarray(law @ (MarkovChain(dense(self.matrix)) ** steps).matrix)
        for _ in range(steps):
            law = law @ self.matrix
        return law

    def absorption(self) -> Matrix:
        """The probability of ending in each closed class (column) from each state (row)."""
        chances = passage.absorption(self.matrix, self._classes)
        return chances if self.is_sparse else dense(chances)

    def limit(self, start: Any = None, *, average: bool = False) -> Matrix:
        """The limit of P^k, or of the law from `start`. That of their `average` always exists."""
        if self.period > 1 and not average:
            raise InputError(
                f"P^k has no limit: it cycles with period {self.period}. "
                "`average=True` gives the limit of its running mean."
            )
        ends, laws = self.absorption(), self.stationary_laws
        if start is not None:
            return self._start_law(start) @ ends @ laws
        entries = (ends > 0).sum(axis=0).astype(float) @ (laws > 0).sum(axis=1)
        files.require_memory(16 * entries, "the limit from every start")
        return ends @ laws

    def __matmul__(self, other: MarkovChain) -> MarkovChain:
        """A step of this chain, then one of the other."""
        if not isinstance(other, MarkovChain):
            return NotImplemented
        if self.labels != other.labels and list(self.labels) != list(other.labels):
            raise InputError("a product needs chains on the same states, in the same order.")
        return MarkovChain(self.matrix @ other.matrix, self.labels)

    def __pow__(self, steps: int) -> MarkovChain:
        if _count(steps) == 0:
            return self._like(sparse.eye_array(len(self)))
        if steps == 1:
            return self
        half = self ** (steps // 2)
        return half @ half @ self if steps % 2 else half @ half

    # Time reversal

    def reverse(self) -> MarkovChain:
        """The stationary chain run backwards: p^(x, y) = pi(y) p(y, x) / pi(x)."""
        if transient := self.transient_states:
            raise InputError(
                f"state {transient[0]} is transient, so its stationary mass is 0 and the chain "
                "cannot be reversed there."
            )
        if not self._masses.fraction.all():
            raise Underflow
        back = sparse.csr_array(self.matrix.T)
        ratios = self._masses.at(back.indices).over(self._masses.at(rows_of(back)))
        back.data = ratios.times(Wide.of(back.data)).floats()
        return self._like(back)

    @cached_property
    def imbalance(self) -> Imbalance | None:
        """The pair that breaks detailed balance worst, or None if no pair does.

        Balance is judged in relative terms. The worst pair has the greatest net flow.
        """
        moves = off_diagonal(self.matrix)
        sources, targets = rows_of(moves), moves.indices
        if not (flowing := self._masses.fraction[sources] > 0).any():
            return None
        sources, targets = sources[flowing], targets[flowing]
        forward = self._masses.at(sources).times(Wide.of(moves.data[flowing]))
        backward = self._masses.at(targets).times(Wide.of(self.matrix[targets, sources]))
        relative = 1 - backward.over(forward).floats()
        if not len(broken := np.flatnonzero(relative > BALANCE_TOLERANCE)):
            return None
        worst = broken[np.argmax(forward.at(broken).floats() * relative[broken])]
        flows = (float(flow.at(worst).floats()) for flow in (forward, backward))
        pair = self.labels[sources[worst]], self.labels[targets[worst]]
        return Imbalance(*pair, next(flows), next(flows), float(relative[worst]))

    @property
    def reversible(self) -> bool:
        """Whether each stationary law is in detailed balance."""
        return self.imbalance is None

    # Times

    @property
    def return_times(self) -> Floats:
        """The mean time of return to each state, 1 / pi; infinite for a transient one."""
        with np.errstate(divide="ignore", over="ignore"):
            return 1 / self._masses.floats()

    def hitting_times(self, *targets: Hashable) -> Floats:
        """The mean steps from each state to any of these; infinite if it may never get there."""
        if not targets:
            raise InputError("hitting times need at least one target state.")
        wanted = np.zeros(len(self), dtype=bool)
        wanted[[self.index(target) for target in targets]] = True
        return passage.hitting_times(self.matrix, wanted)

    @cached_property
    def spectral_gap(self) -> float:
        """1 minus the second largest modulus of an eigenvalue; 0 unless the chain is ergodic."""
        if not self.ergodic:
            return 0.0
        return mixing.spectral_gap(self.matrix, self.irreducible and self.reversible)

    def mixing_time(self, epsilon: float = 0.25, start: Any = None) -> float:
        """The steps until the law is within epsilon of pi in total variation, from the worst
        state or from `start`. Infinite unless the chain is ergodic."""
        if not 1e-12 <= epsilon < 1:
            raise InputError(f"should be from 1e-12 to under 1, not {epsilon}.", key="epsilon")
        if not self.ergodic:
            return math.inf
        law = None if start is None else self._start_law(start)
        return mixing.mixing_time(self.matrix, self.stationary, epsilon, law)

    # Paths, files and pictures

    def simulate(self, steps: int, start: Any = None, *, seed: Any = None) -> Indices:
        """A path X_0, ..., X_steps as places in `labels`. The default start is uniform."""
        rng = np.random.default_rng(seed)
        first = rng.choice(len(self), p=None if start is None else self._start_law(start))
        return self._simulator.path(int(first), _count(steps), rng)

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self.matrix)

    def save(self, path: str | Path) -> None:
        """Write CSV that `read_chain` reads: a matrix, or an edge list if the chain is sparse."""
        from annealer.chains.reading import chain_csv

        files.write_atomic(path, chain_csv(self))

    def draw(self, file: str | Path | None = None) -> Figure:
        """The digraph of a small chain, saved if a file is given."""
        from annealer.chains.drawing import draw_chain

        return draw_chain(self, file)

    def _named(self, states: Indices) -> list[Hashable]:
        return [self.labels[state] for state in states.tolist()]

    def _like(self, matrix: Matrix) -> MarkovChain:
        return MarkovChain(matrix if self.is_sparse else dense(matrix), self.labels)

    def _start_law(self, start: Any) -> Floats:
        if isinstance(start, Mapping | list | np.ndarray):
            return as_law(start, self.labels, "start")
        return np.asarray(np.arange(len(self)) == self.index(start), dtype=float)


def _checked_labels(labels: Iterable[Hashable] | None, size: int) -> Labels:
    if labels is None:
        return range(size)
    if isinstance(labels, range) and labels == range(size):
        return labels
    listed = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    if not len(set(listed)) == len(listed) == size:
        raise InputError(f"should be {size:,} different names, one for each state.", key="labels")
    return listed


def _count(steps: int) -> int:
    if not isinstance(steps, int | np.integer) or steps < 0:
        raise InputError(f"should be a whole number of at least 0, not {steps!r}.", key="steps")
    return int(steps)
