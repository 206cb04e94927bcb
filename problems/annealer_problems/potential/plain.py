import numpy as np
from numpy.typing import NDArray

from annealer import Problem, Rng, kernel


@kernel
def quartic(x: float) -> float:
    return (((x / 4 + 7 / 15) * x - 0.8) * x - 0.8) * x + 2


class PlainStep(Problem):
    preflight = False
    uses_scale = True
    reversible = True

    start: float
    step: float

    def initial(self, rng: np.random.Generator) -> NDArray[np.float64]:
        return np.array([self.start])

    @kernel
    def energy(self, x: NDArray[np.float64]) -> float:
        return quartic(x[0])

    @kernel
    def propose(self, x: NDArray[np.float64], rng: Rng, scale: float) -> tuple[float, float]:
        trial = x[0] + self.step * scale * (2.0 * rng.random() - 1.0)
        return quartic(trial) - quartic(x[0]), trial

    @kernel
    def commit(self, x: NDArray[np.float64], trial: float) -> None:
        x[0] = trial
