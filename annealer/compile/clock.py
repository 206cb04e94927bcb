"""The clock that searches run by. It stands still while code is compiled or loaded."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class _Clock:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.pauses = 0  # they nest, and threads overlap them
        self.paused_at = 0.0
        self.lost = 0.0

    def now(self) -> float:
        with self.lock:
            return (self.paused_at if self.pauses else time.perf_counter()) - self.lost

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self.lock:
            if not self.pauses:
                self.paused_at = time.perf_counter()
            self.pauses += 1
        try:
            yield
        finally:
            with self.lock:
                self.pauses -= 1
                if not self.pauses:
                    self.lost += time.perf_counter() - self.paused_at


_clock = _Clock()
now, off_the_clock = _clock.now, _clock.paused
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    token = _deadline.set(now() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def time_left() -> float:
    """Seconds until the time limit, or infinity. For plugins whose preparation can be cut short."""
    return _deadline.get() - now()
