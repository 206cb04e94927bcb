"""The course of a run, at evenly spaced steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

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

    @classmethod
    def in_series(cls, traces: Sequence[Self], rows: int) -> Self:
        """Walks that were taken one after another as one, thinned to at most so many rows."""
        before = np.cumsum([0, *(trace.step[-1] for trace in traces[:-1])])
        traces = [replace(one, step=one.step + by) for one, by in zip(traces, before, strict=True)]
        whole = cls._combined(traces, np.concatenate)
        whole = replace(whole, best_energy=np.minimum.accumulate(whole.best_energy))
        kept = np.linspace(0, len(whole) - 1, min(len(whole), rows)).round().astype(np.int64)
        return cls._combined([whole], lambda columns: columns[0][kept])

    def ending_at(self, best_energy: float, seconds: float) -> Self:
        """With the last row as it stands after merging."""
        return replace(
            self,
            best_energy=np.append(self.best_energy[:-1], best_energy),
            seconds=np.append(self.seconds[:-1], seconds),
        )

    @classmethod
    def _combined(cls, traces: Sequence[Self], combine: Callable[[list[Any]], Any]) -> Self:
        names = [name for name in vars(traces[0]) if name != "observables"]
        observed = {k: combine([t.observables[k] for t in traces]) for k in traces[0].observables}
        own = {name: combine([vars(trace)[name] for trace in traces]) for name in names}
        return cls(**own, observables=observed)

    def columns(self) -> dict[str, NDArray[np.float64 | np.int64]]:
        """Every column by name, as `pandas.DataFrame` takes them."""
        own = {name: column for name, column in vars(self).items() if name != "observables"}
        return own | {f"observed_{name}": column for name, column in self.observables.items()}
