"""The part of the Problem contract that sampling uses."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from annealer.compile.kernel import kernel


class Observables:
    reversible: ClassVar[bool] = False
    """Whether the move is symmetric, or `log_ratio` makes up for it. `sample` requires this."""

    trace_observables: ClassVar[bool] = False
    """Whether the trace of a search also follows the observables."""

    @kernel
    def log_ratio(self, state: Any, move: Any) -> float:
        """ln q(back) / q(forth) of the move just proposed. For `move`, it gets the new state."""
        return 0.0

    def observable_names(self) -> tuple[str, ...]:
        """The driver adds `energy`. A name that starts with `_` is for `derive`, not for show."""
        return ()

    @kernel
    def observe(self, state: Any, values: NDArray[np.float64]) -> None:
        """Write the state's observables into `values`, in the order of their names."""

    def derive(self, means: Mapping[str, Any], temperature: float) -> Mapping[str, Any]:
        """Functions of the observables' means, such as a specific heat, by name.

        Besides the observables, `means` has `energy` and `energy_variance`. Its values are
        arrays, with an entry for each jackknife sample, so use arithmetic and numpy.
        """
        return {}

    def exact(self, temperature: float) -> Mapping[str, float]:
        """The true values that are known, by name. They are drawn as curves."""
        return {}
