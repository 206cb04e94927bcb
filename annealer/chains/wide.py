"""Numbers with an exponent of their own: the masses of one law can differ by more than 1e308."""

from typing import Any, NamedTuple, Self

import numpy as np

from annealer.chains.matrices import Floats, Indices

_OF_ZERO = -(2**40)


class Wide(NamedTuple):
    """The values `fraction * 2 ** exponent`, none negative."""

    fraction: Floats
    exponent: Indices

    @classmethod
    def of(cls, values: Any, exponent: Any = 0) -> Self:
        fraction, shift = np.frexp(values)
        return cls(fraction, np.where(fraction > 0, shift.astype(np.int64) + exponent, _OF_ZERO))

    def at(self, index: Any) -> "Wide":
        return Wide(self.fraction[index], self.exponent[index])

    def put(self, index: Any, values: "Wide") -> None:
        self.fraction[index], self.exponent[index] = values

    def times(self, other: "Wide") -> "Wide":
        return Wide.of(self.fraction * other.fraction, self.exponent + other.exponent)

    def over(self, other: "Wide") -> "Wide":
        return Wide.of(self.fraction / other.fraction, self.exponent - other.exponent)

    def floats(self, unit: Any = 0) -> Floats:
        """The values in units of `2 ** unit`; beyond the range of floats, 0 or inf."""
        with np.errstate(over="ignore"):
            shift = np.clip(self.exponent - unit, -2000, 2000).astype(np.int32)
            return np.asarray(np.ldexp(self.fraction, shift))

    def sum(self) -> "Wide":
        unit = self.exponent.max()
        return Wide.of(self.floats(unit).sum(), unit)

    def sums(self, groups: Indices, count: int) -> "Wide":
        """The sum of each of `count` groups, given the group of each value."""
        units = np.full(count, _OF_ZERO)
        np.maximum.at(units, groups, self.exponent)
        return Wide.of(np.bincount(groups, self.floats(units[groups]), count), units)
