"""Where runs are worked on: in this thread, in threads, in processes, or on a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from annealer.compile.clock import off_the_clock
from annealer.errors import InputError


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


def count_workers(scheduler: Any = None) -> int:
    """All the workers that there are: this machine's cores, or those of a Dask cluster."""
    if scheduler is None:
        return cores()
    from annealer.run import cluster

    with off_the_clock(), cluster.connect(scheduler) as client:
        return cluster.capacity(client)


@contextmanager
def open_pool(
    workers: int | None, work: object, holds_gil: bool, scheduler: Any = None
) -> Iterator[Pool]:
    """A pool that runs the methods of `work`, on all the workers that there are if None.

    Compiled work, which releases the GIL, gets threads, and the rest processes. `scheduler` is the
    address of a Dask scheduler, or a client. Other processes get one copy of the work each, and
    call its `warm_up` method, if it has one, before the clock starts.
    """
    if scheduler is not None:
        from annealer.run import cluster

        with cluster.connect(scheduler) as client:
            with off_the_clock():
                capacity = cluster.capacity(client, holds_gil)
            with cluster.holding(client, work) as executor:
                yield Pool(executor, min(workers or capacity, capacity), 0.4)
        return
    workers = workers or cores()
    if workers > 1 and holds_gil and (processes := _processes(workers, work)):
        yield Pool(processes, workers, 0.1)
    elif workers > 1:
        with ThreadPoolExecutor(workers) as threads:
            yield Pool(threads, workers, 0.025)
    else:
        yield Pool(_Inline(), 1, 0.025)


def _processes(workers: int, work: object) -> Executor | None:
    with off_the_clock():  # starting Python is an import, which no clock counts
        from loky import get_reusable_executor

        from annealer.run import remote

        try:
            shipment = remote.pack(work)
        except InputError as error:
            logging.getLogger("annealer").warning("The runs share one core: %s", error)
            return None
        processes = get_reusable_executor(workers, initializer=_start_worker)
        list(processes.map(remote.load, [shipment] * workers))
        return remote.Remote(processes, work, shipment)


def _start_worker() -> None:
    # Ctrl-C reaches the whole process group. The parent collects the runs, then stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    import annealer.run.search  # noqa: F401


def _end_with(parent: int) -> None:
    """A killed parent cannot stop its workers, which would keep its pipes open for ever."""
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)
