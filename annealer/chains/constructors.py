"""Classic chains."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from annealer import files
from annealer.chains.graphs import Graph, as_graph, as_law, reciprocals
from annealer.chains.markov import MarkovChain
from annealer.chains.matrices import dense, off_diagonal, rows_of, scale_rows, with_diagonal
from annealer.errors import InputError


def birth_death(up: Any, down: Any) -> MarkovChain:
    """States 0, ..., n: k goes to k + 1 with `up[k]`, comes back with `down[k]`, or stays."""
    up, down = np.asarray(up, dtype=float), np.asarray(down, dtype=float)
    if up.ndim != 1 or up.shape != down.shape or not len(up):
        raise InputError("`up` and `down` should each hold a number for each pair k, k + 1.")
    moves = sparse.diags_array([up, down], offsets=[1, -1], format="csr")
    if (sums := moves.sum(axis=1)).max() > 1 + 1e-12:
        raise InputError(f"state {sums.argmax()} moves with probability {sums.max():g}, over 1.")
    return MarkovChain(with_diagonal(moves))


def ehrenfest(particles: int) -> MarkovChain:
    """The number of particles in one of two urns, as one drawn at random changes sides."""
    if not isinstance(particles, int | np.integer) or particles < 1:
        raise InputError(f"should be a whole number above 0, not {particles!r}.", key="particles")
    files.require_memory(200 * particles, f"an urn of {particles:,} particles")
    shares = np.arange(1, particles + 1) / particles
    return birth_death(shares[::-1], shares)


def random_walk(
    graph: Any, *, weight: str | None = "weight", undirected: bool = False, encoding: str = "utf-8"
) -> MarkovChain:
    """The walk that follows an edge in proportion to its weight, and stays where there is none.

    `graph`, `weight` and `undirected` are as for `pagerank`.
    """
    return walk_on(as_graph(graph, weight=weight, undirected=undirected, encoding=encoding))


def walk_on(graph: Graph) -> MarkovChain:
    totals = np.asarray(graph.weights @ np.ones(len(graph.labels)))
    stuck = totals == 0
    weights = graph.weights.tocsr() + sparse.diags_array(stuck.astype(float))
    chain = MarkovChain(scale_rows(weights, reciprocals(totals, graph.labels)), graph.labels)
    if stuck.any():
        first = graph.labels[int(stuck.argmax())]
        chain.note(f"The walk stays at nodes with no way out: {stuck.sum():,}, such as {first}.")
    return chain


def metropolis(
    target: Any, proposal: Any = None, *, labels: Iterable[Hashable] | None = None
) -> MarkovChain:
    """The Metropolis-Hastings chain, which is in detailed balance with the target.

    `target` holds a weight for each state, in order or by label. `proposal` is a chain, a matrix
    or a file of one; by default every state, the present one included, is equally likely.
    """
    from annealer.chains.reading import as_chain

    if proposal is None:
        files.require_memory(
            100 * len(target) ** 2, f"a uniform proposal on {len(target):,} states"
        )
        proposal = np.ones((len(target),) * 2) / len(target)
    proposal = as_chain(proposal)
    unnamed = isinstance(proposal.labels, range) and isinstance(target, Mapping)
    if labels is None and unnamed and not set(map(str, target)) <= set(map(str, proposal.labels)):
        labels = list(target)
    if labels is not None:
        proposal = MarkovChain(proposal.matrix, labels)
    law = as_law(target, proposal.labels, "target")
    moves = off_diagonal(proposal.matrix)
    if moves.nnz:
        sources, targets = rows_of(moves), moves.indices
        with np.errstate(all="ignore"):
            balancing = law[targets] / law[sources] * proposal.matrix[targets, sources]
        # A state that the target rules out accepts every way out.
        moves.data = np.where(law[sources] > 0, np.fmin(moves.data, balancing), moves.data)
    matrix = with_diagonal(moves)
    chain = MarkovChain(matrix if proposal.is_sparse else dense(matrix), proposal.labels)
    if (count := len(chain.periods)) > 1:
        chain.note(f"The chain has {count:,} closed classes, so it does not tend to the target.")
    return chain
