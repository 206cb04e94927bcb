"""Watching a search from outside: events for callbacks, and Ctrl-C."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Event:
    """One run of a search, as it pauses. A callback that returns True stops the search."""

    run: int
    step: int
    temperature: float
    acceptance_rate: float
    energy: float
    best_energy: float
    best_objective: float
    used: float
    """The share of the whole search that is done."""
    seconds: float
    seconds_left: float
    best_solution: Callable[[], Any] = field(repr=False)
    """Call it, within the callback, for this run's best solution so far."""


Callback = Callable[[Event], object]


@contextmanager
def catching_interrupts() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or SIGTERM into a flag, so that no move is left half made."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def handle(number: int, frame: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
