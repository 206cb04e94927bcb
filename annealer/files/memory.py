"""Refusing what cannot fit, before the machine starts to swap."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from annealer.errors import InputError
from annealer.files.text import FilePath

# A container sees the whole host's memory, but is killed at the limit of its control group.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require_memory(nbytes: float, what: str, *, file: FilePath | None = None) -> None:
    """Raise InputError if `what`, such as "a matrix of 90000 cities", exceeds the memory."""
    if nbytes > (total := total_memory()):
        raise InputError(
            f"{what} needs {_gibibytes(nbytes)} of memory, "
            f"but this machine has {_gibibytes(total)}.",
            file=file,
        )


@cache
def total_memory() -> float:
    limits = [math.inf]
    # Windows has no sysconf, but there an allocation that is too large fails by itself.
    with suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _gibibytes(nbytes: float) -> str:
    # A size in a header can be too large for a float.
    return f"{nbytes / 2**30:,.1f} GiB" if nbytes < 2**70 else "over a trillion GiB"
