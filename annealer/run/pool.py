"""Where runs are worked on: in this thread, in threads, or in processes."""

import logging
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from annealer.compile.clock import off_the_clock


@dataclass
class Pool:
    executor: Executor
    workers: int
    turn: float  # seconds that a worker keeps a run before it reports back


class _Inline(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **kwargs))
        return future


def cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def open_pool(workers: int, work: object, holds_gil: bool) -> Iterator[Pool]:
    """Threads for compiled work, which releases the GIL, and processes for the rest."""
    if workers > 1 and holds_gil and _travels(work):
        from loky import get_reusable_executor

        with off_the_clock():  # starting Python is an import, which no clock counts
            executor = get_reusable_executor(workers, initializer=_start_worker)
            list(executor.map(abs, range(workers)))
        yield Pool(executor, workers, 0.1)
    elif workers > 1:
        with ThreadPoolExecutor(workers) as threads:
            yield Pool(threads, workers, 0.025)
    else:
        yield Pool(_Inline(), 1, 0.025)


def _travels(work: object) -> bool:
    import cloudpickle

    try:
        cloudpickle.dumps(work)
    except Exception as error:  # whatever a user's object raises
        logging.getLogger("annealer").warning(
            "The runs share one core, because the problem cannot be sent to a process: %s", error
        )
        return False
    return True


def _start_worker() -> None:
    # Ctrl-C reaches the whole process group. The parent collects the runs, then stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import annealer.run.search  # noqa: F401
