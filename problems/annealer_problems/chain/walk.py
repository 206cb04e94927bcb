"""The chain as the driver runs it. A state is an array that holds one index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import InstanceOf
from scipy import sparse

import annealer
from annealer import InputError, MarkovChain, Rng, kernel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from annealer_problems.chain.settings import Chain

State = NDArray[np.int64]

MAX_OCCUPANCIES = 20  # up to this many states, `sample` reports the share of time in each


class Proposals(NamedTuple):
    """State i proposes the entries `first[i]` to `last[i]`. States may share their entries."""

    first: NDArray[np.int64]
    last: NDArray[np.int64]
    target: NDArray[np.int64]
    probability: NDArray[np.float64]
    cumulative: NDArray[np.float64]
    log_ratio: NDArray[np.float64]


class ChainWalk(annealer.Problem):
    name = "chain"
    objective_name = "cost"
    preflight = False
    reversible: ClassVar[bool] = True

    costs: annealer.Array
    proposals: InstanceOf[Proposals]
    labels: InstanceOf[Sequence[Any]]

    def initial(self, rng: np.random.Generator) -> State:
        return rng.integers(len(self.costs), size=1)

    def energy(self, state: State) -> float:
        return float(self.costs[state[0]])

    @kernel
    def propose(self, state: State, rng: Rng, scale: float) -> tuple[float, int]:
        proposals, here = self.proposals, state[0]
        low, high, u = proposals.first[here], proposals.last[here], rng.draw()
        while low < high:
            middle = (low + high) // 2
            if u < proposals.cumulative[middle]:
                high = middle
            else:
                low = middle + 1
        return self.costs[proposals.target[low]] - self.costs[here], low

    @kernel
    def commit(self, state: State, entry: int) -> None:
        state[0] = self.proposals.target[entry]

    @kernel
    def running_energy(self, state: State, total: float) -> float:
        return float(self.costs[state[0]])

    @kernel
    def log_ratio(self, state: State, entry: int) -> float:
        return float(self.proposals.log_ratio[entry])

    def observable_names(self) -> tuple[str, ...]:
        few = len(self.labels) <= MAX_OCCUPANCIES
        return tuple(f"in_{label}" for label in self.labels) if few else ()

    @kernel
    def observe(self, state: State, values: NDArray[np.float64]) -> None:
        for index in range(len(values)):
            values[index] = index == state[0]

    def suggest_steps(self) -> int:
        return min(max(100_000, 1000 * len(self.costs)), 100_000_000)

    def suggest_temperatures(self, survey: annealer.Survey) -> tuple[float, float]:
        """From the whole table of costs: a descent would see the few moves of one minimum."""
        levels = np.unique(self.costs)
        if len(levels) == 1:
            return survey.temperatures()
        return float(levels[-1] - levels[0]), float(levels[1] - levels[0]) / 20

    def decode(self, state: State) -> Any:
        return self.labels[state[0]]

    def encode(self, solution: Any) -> State:
        try:
            return np.array([[*map(str, self.labels)].index(str(solution))])
        except ValueError:
            raise InputError(f"should be a state's label, not {solution!r:.60}.") from None

    def draw(self, state: State, axes: Axes) -> None:
        few = len(self.costs) <= 30
        axes.plot(self.costs, "o-" if few else "-", color="0.5")
        axes.plot(state, self.costs[state], "*", color="C3", markersize=16)
        axes.set(xlabel="state", ylabel="cost")
        if few:
            axes.set_xticks(range(len(self.labels)), [*map(str, self.labels)])

    def list_states(self) -> Iterator[State]:
        return (np.array([index]) for index in range(len(self.costs)))

    def list_moves(self, state: State) -> Iterator[tuple[State, float]]:
        proposals = self.proposals
        row = slice(proposals.first[state[0]], proposals.last[state[0]] + 1)
        return zip(proposals.target[row, None].copy(), proposals.probability[row], strict=True)


def build_walk(settings: Chain, purpose: annealer.Purpose) -> ChainWalk:
    costs = settings.costs.astype(float)
    if settings.file is None and isinstance(settings.proposal, str):
        names = settings.labels or range(len(costs))
        return ChainWalk(costs=costs, proposals=_uniform(len(costs)), labels=names)
    chain = _read_proposal(settings)
    if len(chain) != len(costs):
        raise InputError(
            f"has {len(costs)} numbers, but the proposal has {len(chain)} states.", key="costs"
        )
    labels, matrix = settings.labels or chain.labels, sparse.csr_array(chain.matrix)
    if purpose == "sample":
        _require_way_back(matrix, labels)
    return ChainWalk(costs=costs, proposals=_from_matrix(matrix), labels=labels)


def _read_proposal(settings: Chain) -> MarkovChain:
    if settings.file is not None:
        return annealer.chains.read_chain(settings.file, encoding=settings.encoding)
    try:
        return MarkovChain(settings.proposal)
    except InputError as error:
        raise InputError(error.message, key="proposal") from None


def _uniform(size: int) -> Proposals:
    first, probability = np.zeros(size, dtype=np.int64), np.full(size, 1 / size)
    cumulative = np.arange(1, size + 1) / size
    return Proposals(
        first, first + size - 1, np.arange(size), probability, cumulative, np.zeros(size)
    )


def _from_matrix(matrix: sparse.csr_array) -> Proposals:
    bounds, entries = matrix.indptr.astype(np.int64), matrix.tocoo()
    with np.errstate(divide="ignore"):  # a move with no way back is never taken by `sample`
        log_ratio = np.log(matrix[entries.col, entries.row]) - np.log(matrix.data)
    return Proposals(
        bounds[:-1],
        bounds[1:] - 1,
        matrix.indices.astype(np.int64),
        matrix.data,
        annealer.chains.cumulative_rows(matrix),
        log_ratio,
    )


def _require_way_back(matrix: sparse.csr_array, labels: Any) -> None:
    _, parts = sparse.csgraph.connected_components(matrix.minimum(matrix.T) > 0)
    if parts.any():
        raise InputError(
            "cannot be sampled from: detailed balance needs moves that can be undone, and none of "
            f"those lead from state {labels[0]} to state {labels[np.flatnonzero(parts)[0]]}.",
            key="proposal",
        )
