"""The hook of the vector engine: many replicas of a problem, a whole sweep at a time."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel
from annealer.compile.rng import Rng
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.problem import Problem


class Replicas(ABC):
    """Subclass this as a dataclass, with `sweep` and `extract` as kernels.

    A batch is an array, or a tuple of arrays, that holds the states of all replicas. Nothing else
    may change during a run: runs share this object, and a checkpoint saves only the batch.
    """

    count: int

    @abstractmethod
    def initial(self, rng: np.random.Generator, start: Any) -> Any:
        """A new batch. Each replica is a copy of the state `start`, or random if that is None."""

    @abstractmethod
    def sweep(
        self,
        batch: Any,
        energies: NDArray[np.float64],
        acceptance: Acceptance,
        rng: Rng,
        n: int,
        temperature: float,
    ) -> float:
        """Sweep each replica once, update `energies`, and return the share of moves accepted.

        A move is accepted if its change is at most `acceptance.threshold(n, temperature, u)`.
        """

    @abstractmethod
    def extract(self, batch: Any, replica: int, state: Any) -> None:
        """Overwrite a state of the problem with one replica."""

    @kernel
    def measure(
        self, batch: Any, energies: NDArray[np.float64], problem: Problem, spare: Any
    ) -> None:
        """Write the energies of a new batch. Override this where all at once is quicker."""
        for replica in range(len(energies)):
            self.extract(batch, replica, spare)
            energies[replica] = problem.energy(spare)

    @kernel
    def observe(
        self, batch: Any, values: NDArray[np.float64], problem: Problem, spare: Any
    ) -> None:
        """Observe the first replica. Override this where the batch already holds the answers."""
        self.extract(batch, 0, spare)
        problem.observe(spare, values)
