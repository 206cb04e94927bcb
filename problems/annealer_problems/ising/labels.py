"""The user's names for the variables."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer import InputError


@dataclass(frozen=True, eq=False)
class Labels:
    """Variables with names travel as a dict. Those of a lattice or a matrix travel as an array."""

    shape: tuple[int, ...]
    names: Sequence[Hashable] | None = None

    def attach(self, values: NDArray[Any]) -> Any:
        if self.names is None:
            return values.reshape(self.shape).copy()
        return dict(zip(self.names, values.tolist(), strict=True))

    def detach(self, labelled: Any, default: float | None = None) -> NDArray[np.float64]:
        """A number for each variable, from a mapping by name or from an array in their order."""
        if isinstance(labelled, Mapping):
            labelled = self._in_order(labelled, default)
        try:
            values = np.asarray(labelled, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"should hold numbers, not {labelled!r:.60}.") from None
        if values.shape not in (self.shape, (np.prod(self.shape),)):
            raise InputError(f"should have the shape {self.shape}, not {values.shape}.")
        if not np.isfinite(values).all():
            raise InputError("should hold finite numbers only.")
        return values.ravel()

    def _in_order(self, labelled: Mapping[Any, Any], default: float | None) -> list[Any]:
        names = range(np.prod(self.shape)) if self.names is None else self.names
        if not labelled.keys() <= set(names):  # JSON turns names into text
            spelt = {str(name): name for name in names}
            if strangers := [key for key in labelled if str(key) not in spelt]:
                raise InputError(f"has {strangers[0]!r:.60}, which is not a variable.")
            labelled = {spelt[str(key)]: value for key, value in labelled.items()}
        if default is None and len(labelled) < len(names):
            missing = next(name for name in names if name not in labelled)
            raise InputError(f"has no value for {missing!r:.60}.")
        return [labelled.get(name, default) for name in names]
