"""The graph of a move on a small instance: listed by the problem, or found by proposing."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from annealer.checks.contents import identity
from annealer.compile import clock
from annealer.compile.rng import BufferedRng, stream, words_of
from annealer.plugins.problem import Problem
from annealer.run import rungs

MAX_STATES = 1500
MAX_PROPOSALS = 250_000
SECONDS = 5.0


@dataclass
class Edge:
    """Sums over the proposals along it. With a right `log_ratio`, `back` estimates the return."""

    count: float = 0.0
    back: float = 0.0
    back_squared: float = 0.0


@dataclass
class Node:
    state: Any
    energy: float
    draws: int = 0
    edges: defaultdict[Hashable, Edge] = field(default_factory=lambda: defaultdict(Edge))


class Graph:
    """Its nodes are the allowed states, keyed by their solutions. It runs in plain Python."""

    def __init__(self, problem: Problem, start: Any, seed: int, listed: bool) -> None:
        self.problem, self.copy = problem, rungs.copier(problem, start)
        self.rng = BufferedRng(words_of(stream(seed)))
        self.listed = listed  # whether it follows `list_moves`, not the move itself
        self.nodes: dict[Hashable, Node] = {}
        self.proposals = 0
        self.refuses = False  # whether a proposal was forbidden
        self.deadline = clock.now() + SECONDS
        self.start = self.nodes[self._add(start)]

    def key(self, state: Any) -> Hashable:
        return identity(self.problem.decode(state))

    def explore(self) -> bool:
        """Follow the move from the start. True if that came to an end, with all it can reach."""
        while True:
            while fresh := [node for node in self.nodes.values() if not node.draws]:
                for node in fresh:
                    if self._is_too_large():
                        return False
                    self.expand(node)
            size = len(self.nodes)
            if not self.listed:  # a rare move may have gone unseen
                for node in list(self.nodes.values()):
                    self.draw(node, math.ceil(10_000 / size))
            if len(self.nodes) == size:
                return True

    def draw(self, node: Node, count: int) -> None:
        for _ in range(count):
            if clock.now() > self.deadline + SECONDS:
                return
            node.draws, self.proposals = node.draws + 1, self.proposals + 1
            state, log_ratio = self._propose(node.state)
            self._connect(node, state, 1.0, math.exp(min(log_ratio, 50.0)))

    def expand(self, node: Node) -> None:
        """Propose until new neighbours have stopped turning up."""
        if self.listed:
            node.draws = 1
            moves = self.problem.list_moves(self.copy(node.state))
            for state, chance in itertools.islice(moves, MAX_PROPOSALS):
                if chance > 0:
                    self._connect(node, state, chance, chance)
            return
        while node.draws < 20 + 4 * len(node.edges) and not self._is_too_large():
            self.draw(node, 10)

    def _propose(self, state: Any) -> tuple[Any, float]:
        """The state that a proposal leads to, or None if it is forbidden, and its log-ratio."""
        problem: Any = self.problem
        trial = self.copy(state)
        if not rungs.reports_change(problem):
            returned = problem.move(trial, self.rng, 1.0)
            trial = trial if returned is None else returned
            return trial, problem.log_ratio(state, trial)
        delta, move = problem.propose(trial, self.rng, 1.0)
        if delta == math.inf:
            return None, 0.0
        log_ratio = problem.log_ratio(trial, move)
        problem.commit(trial, move)
        return trial, log_ratio

    def _connect(self, node: Node, state: Any, count: float, back: float) -> None:
        if state is None or (key := self._add(state)) is None:
            self.refuses = True
            return
        edge = node.edges[key]
        edge.count += count
        edge.back += back
        edge.back_squared += back**2

    def _add(self, state: Any) -> Hashable | None:
        if (key := self.key(state)) not in self.nodes:
            if (energy := self.problem.energy(state)) == math.inf and self.nodes:
                return None
            self.nodes[key] = Node(state, float(energy))
        return key

    def _is_too_large(self) -> bool:
        too_many = len(self.nodes) > MAX_STATES or self.proposals > MAX_PROPOSALS
        return too_many or clock.now() > self.deadline
