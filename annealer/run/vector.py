"""The vector engine: the walker that sweeps many replicas side by side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel, view
from annealer.compile.rng import Rng
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.problem import Problem
from annealer.plugins.replicas import Replicas
from annealer.run.engine import Engine
from annealer.run.status import Status
from annealer.run.walker import Walker, note_record


@dataclass
class SweepWalker(Walker):
    """A state here is (batch, energies, a spare state of the problem)."""

    problem: Problem
    replicas: Replicas
    acceptance: Acceptance

    @kernel
    def walk(self, state: Any, best: Any, rng: Rng, status: Status, end: int) -> None:
        batch, energies, _ = state
        while status.step < end:
            status.accepted += status.sweep * self.replicas.sweep(
                batch, energies, self.acceptance, rng, status.step, status.temperature
            )
            status.step += status.sweep
            status.travelled += abs(energies[0] - status.energy)
            status.energy = energies[0]
            leader = _argmin(energies)
            if energies[leader] < status.best_energy:
                self.replicas.extract(batch, leader, best)
                status.best_energy = energies[leader]
                if note_record(status, energies[leader], status.step):
                    break

    @kernel
    def observe(self, state: Any, values: NDArray[np.float64]) -> None:
        batch, _, spare = state
        self.replicas.extract(batch, 0, spare)
        self.problem.observe(spare, values)


@kernel
def _argmin(values: NDArray[np.float64]) -> int:
    lowest = 0
    for index in range(len(values)):
        if values[index] < values[lowest]:
            lowest = index
    return lowest


class VectorEngine(Engine):
    name = "vector"
    native = True

    def __init__(self, problem: Problem, replicas: Replicas, acceptance: Acceptance) -> None:
        self.problem, self.replicas, self.width = problem, replicas, replicas.count
        self.kernels = view(replicas)
        self.walker = view(SweepWalker(view(problem), self.kernels, view(acceptance)))

    def begin(
        self, state: Any, rng: np.random.Generator, warm: bool, status: Status
    ) -> tuple[Any, Any]:
        batch, energies = self.replicas.initial(rng, state if warm else None)
        best = self.problem.copy_state(state)
        self.kernels.extract(batch, int(energies.argmin()), best)
        status.energy = float(energies[0])
        status.best_energy = status.lowest = float(energies.min())
        status.grain = status.sweep
        return (batch, energies, state), best

    def current(self, held: Any) -> Any:
        batch, _, spare = held
        self.kernels.extract(batch, 0, spare)
        return spare

    def kept(self, best: Any) -> Any:
        return best
