"""Dask clusters: reaching one, counting its workers and handing them the work."""

import logging
import os
import warnings
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from annealer.compile.clock import off_the_clock
from annealer.errors import InputError
from annealer.run import remote

PATIENCE = 10  # seconds to wait for a scheduler, and then for its first worker


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    """A client for an address. One that the caller made is left open."""
    try:
        with off_the_clock():
            from distributed import Client
    except ImportError:
        raise InputError("needs Dask: install annealer's `dask` extra.", key="scheduler") from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not (isinstance(scheduler, str) and scheduler):  # Dask would start a cluster of its own
        raise InputError(f"should be an address or a Client, not {scheduler!r}.", key="scheduler")
    logging.getLogger("distributed.client").addFilter(_is_no_traceback)
    try:
        with off_the_clock():
            client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach {scheduler}: {error}", key="scheduler") from None
    with client:
        yield client


def _is_no_traceback(record: logging.LogRecord) -> bool:
    """A client that loses its scheduler logs pages of them, and one line says it better."""
    return not record.exc_info


def capacity(client: Any, holds_gil: bool = False) -> int:
    """How many runs the cluster can work on at once, with a core for each."""
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise InputError("has no workers.", key="scheduler") from None
    threads: Counter[str] = Counter()
    cores, host_cores = client.run(os.cpu_count, on_error="ignore"), {}
    for address, count in client.nthreads().items():
        host = address.rpartition(":")[0]
        threads[host] += 1 if holds_gil else count
        host_cores[host] = cores.get(address) or count
    return max(1, sum(min(count, host_cores[host]) for host, count in threads.items()))


@contextmanager
def holding(client: Any, work: object) -> Iterator[remote.Remote]:
    """An executor whose workers have the work, and have compiled it."""
    tasks = client.get_executor(pure=False)
    with off_the_clock():
        shipment = remote.pack(work)
    try:
        with off_the_clock(), warnings.catch_warnings():
            # Dask advises scattering large data, but what is scattered dies with its worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            _load_everywhere(client, shipment)
        yield remote.Remote(tasks, work, shipment)
    except CancelledError:
        raise InputError("the connection was lost.", key="scheduler") from None
    finally:
        with suppress(OSError, RuntimeError):  # a cluster that is gone holds nothing
            tasks.shutdown(wait=False)
            client.run(remote.forget, shipment.token, on_error="ignore")


def _load_everywhere(client: Any, shipment: remote.Shipment) -> None:
    loads = [
        client.submit(remote.load, shipment, workers=address, allow_other_workers=True, pure=False)
        for address in client.nthreads()
    ]
    try:
        client.gather(loads)
    except ImportError as error:
        raise InputError(
            f"has a worker that lacks a module: {error}. Install it there, or load your own file "
            "as a plugin, which is then sent along.",
            key="scheduler",
        ) from None
