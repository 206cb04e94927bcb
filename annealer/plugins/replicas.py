"""The hook of the vector engine: many replicas of a problem, a whole sweep at a time."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer.compile.rng import Rng
from annealer.plugins.acceptance import Acceptance


class Replicas(ABC):
    """Subclass this as a dataclass, with `sweep` and `extract` as kernels.

    A batch is an array, or a tuple of arrays, that holds the states of all replicas.
    """

    count: int

    @abstractmethod
    def initial(self, rng: np.random.Generator, start: Any) -> tuple[Any, NDArray[np.float64]]:
        """A batch and its energies. Each replica starts at `start`, or at random if it is None."""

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
