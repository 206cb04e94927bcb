"""Functions whose code depends on the types they get. `intrinsics` has their compiled forms."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


def leaves(state: Any) -> Iterator[Any]:
    """The members of a state, through any nesting of tuples."""
    if isinstance(state, tuple):
        for member in state:
            yield from leaves(member)
    else:
        yield state


def arrays_in(state: Any) -> list[NDArray[Any]]:
    return [leaf for leaf in leaves(state) if isinstance(leaf, np.ndarray)]


def copy_into(target: Any, source: Any) -> None:
    """Overwrite the arrays of one state with those of another of the same shape."""
    if target is not source:
        for old, new in zip(arrays_in(target), arrays_in(source), strict=True):
            old[...] = new


def borrowed(value: T) -> T:
    """The same arrays without reference counts, which cost more than a cheap step does.

    The caller must hold the originals for as long as the result is in use.
    """
    return value


def in_registers(rng: T) -> T:
    """A copy of a random stream on the stack, from where LLVM lifts it into registers.

    It lasts until the calling kernel returns, which must `copy_into` the original before then.
    """
    return rng


def member_at(items: Any, share: float) -> Any:
    """The member this far along a sequence. A number stands for the range below it."""
    if isinstance(items, int | np.integer):
        return int(share * items)
    return items[int(share * len(items))]
