"""A real Dask scheduler and its workers, as processes that listen on loopback only."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass
class Cluster:
    address: str
    client: object
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextmanager
def start_cluster(folder: Path, workers: int = 2):
    """The processes start in `folder`, and are killed at the end."""
    from distributed import Client

    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}  # for toys.py
    with ExitStack() as stack:
        log = stack.enter_context((folder / "dask.log").open("w"))

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        note = folder / "scheduler.json"
        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", note)
        address = _address(note, scheduler)
        options = "--nthreads", 1, "--no-nanny", "--local-directory", folder
        processes = [dask("worker", address, *options) for _ in range(workers)]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(workers, timeout=120)
        yield Cluster(address, client, scheduler, processes)


def _address(note: Path, scheduler: subprocess.Popen) -> str:
    deadline = time.monotonic() + 120
    while scheduler.poll() is None and time.monotonic() < deadline:
        try:
            return json.loads(note.read_text())["address"]
        except (FileNotFoundError, json.JSONDecodeError):
            time.sleep(0.05)
    raise RuntimeError(f"The scheduler did not start: {note.with_name('dask.log').read_text()}")
