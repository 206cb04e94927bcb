"""The course of a run, at evenly spaced steps."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Trace:
    """At most 513 rows however long the run, the start and the end among them."""

    step: NDArray[np.int64]
    seconds: Column
    temperature: Column
    scale: Column
    energy: Column
    best_energy: Column
    acceptance_rate: Column
    observables: dict[str, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.step)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} rows: {', '.join(self.columns())}>"

    def columns(self) -> dict[str, NDArray[np.float64 | np.int64]]:
        """Every column by name, as `pandas.DataFrame` takes them."""
        own = {name: column for name, column in vars(self).items() if name != "observables"}
        return own | {f"observed_{name}": column for name, column in self.observables.items()}
