"""The checks of a move's graph: that it can be undone, and that it reaches every state."""

import itertools
import math
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from annealer.checks.contents import is_flat, show
from annealer.checks.findings import Doubt, Fault, Skip, fault
from annealer.checks.graph import MAX_STATES, Graph
from annealer.checks.probe import ACCEPT_ALL
from annealer.checks.steps import Steps, is_heuristic, within_time
from annealer.errors import InputError

MAX_SWEEP = 200  # variables, past which an instance is not worth trying
CONFIRMING_DRAWS = 10_000
SIGMAS = 6.0
_TOO_LARGE = "the instance is too large; try one with a few hundred states"
_OPT_OUT = "If that is meant, set `reversible = False` on the class."


class Reach:
    def __init__(self, steps: Steps) -> None:
        self.steps, self.problem = steps, steps.problem

    @cached_property
    def start(self) -> Any:
        """An allowed state."""
        start = self.steps.start
        if self.problem.sweep_length(start.state) > MAX_SWEEP:
            raise Skip(_TOO_LARGE)
        if start.energy == math.inf:
            start = self.steps.probe.walk(start, 2000, ACCEPT_ALL)[0]
        if start.energy == math.inf:
            raise Doubt("The start is forbidden, and 2000 moves found no state that is allowed.")
        return start.state

    @cached_property
    def explored(self) -> tuple[Graph, bool]:
        """The graph, and whether it is whole."""
        problem = self.problem
        if is_heuristic(problem):
            raise Skip("the class says `reversible = False`")
        # `list_moves` tells nothing of `log_ratio`, which only real proposals can test.
        listed = problem.defines("list_moves") and not problem.defines("log_ratio")
        graph = Graph(problem, self.start, self.steps.seed, listed)
        return graph, graph.explore()

    def listing(self) -> None:
        """`list_moves` gives the chances with which the move really proposes."""
        state = self.start
        for number in within_time(5):
            listed, drawn = (Graph(self.problem, state, number, listed) for listed in (True, False))
            listed.expand(listed.start)
            drawn.draw(drawn.start, 1000)
            for key in dict(drawn.start.edges | listed.start.edges):
                if key == drawn.key(state):  # staying put need not be listed
                    continue
                due = listed.start.edges[key].count * drawn.start.draws
                seen = drawn.start.edges[key].count
                if abs(seen - due) > (SIGMAS * math.sqrt(due) + 10 if due else 0):
                    message = (
                        f"does not match `{self.steps.probe.move}`, which made a move {seen:.0f} "
                        f"times in {drawn.start.draws}, where {due:.0f} are due. Mend it, or "
                        "delete it and `list_states`: only `converge` needs them."
                    )
                    moved = (listed.nodes | drawn.nodes)[key].state
                    raise fault(self.problem, "list_moves", message, state=state, moved=moved)
            state = list(drawn.nodes.values())[-1].state

    def reversibility(self) -> None:
        """Each move has a way back; and one as likely, if the class claims `reversible`."""
        graph, whole = self.explored
        suspects = sorted(
            (
                (self._imbalance(key, target), key, target)
                for key, node in graph.nodes.items()
                for target, edge in node.edges.items()
                if graph.nodes[target].draws or edge.count > 1
            ),
            key=lambda suspect: -suspect[0],
        )
        if not whole and len(suspects) < 2:
            raise Skip("no state was seen twice: the instance is large, or continuous")
        for _, key, target in suspects[:3]:
            self._require_return(graph, key, target)

    def reachability(self) -> None:
        """The move leads from the start to every allowed state."""
        graph, whole = self.explored
        if not whole:
            raise Skip(_TOO_LARGE)
        if self.problem.defines("list_states"):
            listed = itertools.islice(self.problem.list_states(), 4 * MAX_STATES)
            for state in self._missed(graph, listed):
                raise self._unreachable(graph, state, "`list_states` has it.")
            return
        # A state with a familiar energy may be one that was reached, rotated or relabelled.
        energies = np.array([node.energy for node in graph.nodes.values()])
        starts = (self.steps.initial(number) for number in within_time(50))
        for state in self._missed(graph, starts, energies):
            raise self._unreachable(graph, state, "`initial` gives it.")
        # Where each state has as many ways out, no constraint is shaping the move.
        degrees = {len(node.edges.keys() - {key}) for key, node in graph.nodes.items()}
        for state in self._missed(graph, self._lookalikes(graph), energies):
            if graph.refuses or max(degrees) > 2 * min(degrees) or self._is_shaped(graph):
                solution = show(self.problem.decode(state))
                raise Doubt(f"The move never reaches {solution}. Is that ruled out on purpose?")
            why = "If it is no solution, say so with `violation`, or define `list_states`."
            raise self._unreachable(graph, state, why)

    def _is_shaped(self, graph: Graph) -> bool:
        """Whether states differ in their number of neighbours, after a closer look."""
        by_degree = sorted(graph.nodes.items(), key=lambda item: len(item[1].edges))
        extremes = by_degree[:2] + by_degree[-2:]
        for _, node in extremes if not graph.listed else ():
            graph.draw(node, 1000)
        return len({len(node.edges.keys() - {key}) for key, node in extremes}) > 1

    def _imbalance(self, key: Hashable, target: Hashable) -> float:
        """How suspect a move is: by how many standard errors the way back is too rare."""
        graph = self.explored[0]
        node, other = graph.nodes[key], graph.nodes[target]
        forth, back = node.edges[target], other.edges.get(key)
        if not self.problem.reversible:
            return 0.0 if back else forth.count / node.draws * max(other.draws, 1)
        if not other.draws:
            return 0.0
        seen = back.count if back else 0.0
        if graph.listed:
            return (1 - seen / forth.count) * 1e9  # listed chances are exact but for rounding
        error = math.sqrt(forth.back_squared / node.draws**2 + (seen + 1) / other.draws**2)
        return (forth.back / node.draws - seen / other.draws) / error

    def _require_return(self, graph: Graph, key: Hashable, target: Hashable) -> None:
        node, other = graph.nodes[key], graph.nodes[target]
        if graph.listed and not other.draws:
            return
        if not graph.listed:
            if key in other.edges and not self.problem.reversible:
                return
            graph.draw(node, CONFIRMING_DRAWS // 4)
            graph.draw(other, CONFIRMING_DRAWS)
        forth = node.edges[target].count / node.draws
        back = other.edges[key].count / other.draws if key in other.edges else 0.0
        case = {"state": node.state, "moved": other.state}
        if not back and (graph.listed or forth * other.draws > 50):
            if not (self.problem.defines("decode") or is_flat(node.state)):
                energies = [graph.nodes[neighbour].energy for neighbour in other.edges]
                if np.isclose(energies, node.energy, rtol=1e-9, atol=0).any():
                    raise Skip("the state may hold scratch data; `decode` would tell it apart")
            tries = "`list_moves` has no" if graph.listed else f"{other.draws:,} tries found no"
            message = f"is not reversible: {tries} way back from a move. {_OPT_OUT}"
            raise fault(self.problem, self.steps.probe.move, message, **case)
        if self.problem.reversible and back and self._imbalance(key, target) > SIGMAS:
            message = (
                f"is not reversible as the class claims: a move has a chance of {forth:.3g} and "
                f"its way back {back:.3g}, which `log_ratio` does not make up for."
            )
            raise fault(self.problem, self.steps.probe.move, message, **case)

    def _missed(self, graph: Graph, states: Iterator[Any], familiar: Any = ()) -> Iterator[Any]:
        for state in states:
            if graph.key(state) in graph.nodes or self.problem.violation(state):
                continue
            energy = self.problem.energy(state)
            if energy < math.inf and not np.isclose(familiar, energy, rtol=1e-9, atol=0).any():
                yield state

    def _lookalikes(self, graph: Graph) -> Iterator[Any]:
        """States like those reached: reorderings, or else other choices of the same values."""
        solutions = [self.problem.decode(node.state) for node in graph.nodes.values()]
        if not all(isinstance(s, list) and {*map(type, s)} <= {int, bool, str} for s in solutions):
            return
        reorders = len({tuple(sorted(map(repr, solution))) for solution in solutions}) == 1
        values = list(dict.fromkeys(itertools.chain(*solutions)))
        for solution in solutions[:20]:
            for i, j in itertools.product(range(len(solution)), range(len(values) + len(solution))):
                similar = solution.copy()
                if reorders and j < len(solution):
                    similar[i], similar[j] = similar[j], similar[i]
                elif not reorders and j < len(values):
                    similar[i] = values[j]
                try:
                    if similar != solution:
                        yield self.problem.encode(similar)
                except InputError:
                    continue

    def _unreachable(self, graph: Graph, state: Any, why: str) -> Fault:
        message = f"cannot reach every state: it reaches {len(graph.nodes)}, and misses one. {why}"
        return fault(self.problem, self.steps.probe.move, message, start=self.start, missed=state)
