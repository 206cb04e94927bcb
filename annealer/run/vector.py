"""The vector engine: the walker that sweeps many replicas side by side."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import is_kernel, kernel, view
from annealer.compile.rng import Rng
from annealer.errors import PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.problem import Problem
from annealer.plugins.replicas import Replicas
from annealer.run.engine import Engine
from annealer.run.status import BAD_CHANGE, BAD_PROBABILITY, FAULT, Status
from annealer.run.walker import Walker, note_record


@dataclass
class SweepWalker(Walker):
    """A state here is (batch, energies, a spare state of the problem)."""

    problem: Problem
    replicas: Replicas
    acceptance: Acceptance

    @kernel
    def begin(self, state: Any, best: Any) -> None:
        batch, energies, spare = state
        self.replicas.measure(batch, energies, self.problem, spare)
        self.replicas.extract(batch, _leader(energies), best)

    @kernel
    def walk(self, state: Any, best: Any, rng: Rng, status: Status, end: int) -> None:
        batch, energies, _ = state
        if math.isnan(self.acceptance.threshold(status.step, status.temperature, 0.25)):
            status.stop, status.fault = FAULT, BAD_PROBABILITY
            return
        while status.step < end:
            status.accepted += status.sweep * self.replicas.sweep(
                batch, energies, self.acceptance, rng, status.step, status.temperature
            )
            leader = _leader(energies)
            if math.isnan(energies[leader]):
                status.stop, status.fault = FAULT, BAD_CHANGE
                return
            status.step += status.sweep
            status.travelled += abs(energies[0] - status.energy)
            status.energy = energies[0]
            if energies[leader] < status.best_energy:
                self.replicas.extract(batch, leader, best)
                status.travelled += status.best_energy - energies[leader]
                status.best_energy = energies[leader]
                if note_record(status, energies[leader], status.step):
                    return

    @kernel
    def observe(self, state: Any, values: NDArray[np.float64]) -> None:
        batch, _, spare = state
        self.replicas.observe(batch, values, self.problem, spare)


@kernel(allocates=False)
def _leader(energies: NDArray[np.float64]) -> int:
    """The replica of the lowest energy, or one whose energy is NaN."""
    leader, lowest = 0, math.inf
    for replica in range(len(energies)):
        if not energies[replica] >= lowest:
            leader, lowest = replica, energies[replica]
            if math.isnan(lowest):
                break
    return leader


class VectorEngine(Engine):
    name = "vector"
    native = True
    walker: SweepWalker

    def __init__(self, problem: Problem, replicas: Replicas, acceptance: Acceptance) -> None:
        for owner, method in ((replicas, "sweep"), (replicas, "extract"), (problem, "energy")):
            if not is_kernel(getattr(owner, method, None)):
                raise PluginError(
                    f"{type(problem).__name__}.vectorize needs {type(owner).__name__}.{method} "
                    "to be marked @annealer.kernel."
                )
        self.problem, self.replicas, self.width = problem, replicas, replicas.count
        self.walker = view(SweepWalker(view(problem), view(replicas), view(acceptance)))
        self._energy = self.walker.problem.energy

    def begin(
        self, state: Any, rng: np.random.Generator, warm: bool, status: Status
    ) -> tuple[Any, Any]:
        energies, best = np.empty(self.width), self.problem.copy_state(state)
        held = self.replicas.initial(rng, state if warm else None), energies, state
        self.walker.begin(held, best)
        if not np.isfinite(energies).all():
            raise PluginError(
                f"{type(self.replicas).__name__}.initial made a replica whose energy is not finite."
            )
        status.energy = float(energies[0])
        status.best_energy = status.lowest = float(energies.min())
        status.grain = status.sweep
        return held, best

    def current(self, held: Any) -> Any:
        batch, _, spare = held
        self.walker.replicas.extract(batch, 0, spare)
        return spare

    def kept(self, best: Any) -> Any:
        return best
