"""Checkpoints: the runs of a search as they stand, so that it can go on after a kill."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from annealer.compile.fingerprint import Fingerprints
from annealer.config.settings import Settings
from annealer.errors import InputError
from annealer.plugins.plugin import Plugin
from annealer.result.archive import Packed, like, read_archive, write_archive
from annealer.result.result import Result, Run
from annealer.result.trace import Trace
from annealer.run.engine import StepEngine
from annealer.run.search import Job, Search
from annealer.run.status import Status
from annealer.run.walk import Walk

FILE = "checkpoint.zip"
FORMAT = 1
INTERVAL = 3.0  # seconds between snapshots of a run, and between writes

log = logging.getLogger("annealer")


def identity(settings: Settings, ignore: tuple[str, ...]) -> dict[str, str]:
    """A digest of each setting, with files by their contents.

    Code is left out, so that a checkpoint outlives an upgrade. A changed energy function shows
    when the stored states are measured again.
    """

    def data(value: Any) -> Any:
        if isinstance(value, Settings):
            name = value.name if isinstance(value, Plugin) else ""
            return name, data(value.model_dump(exclude_defaults=True, warnings=False))
        if isinstance(value, dict):
            return {key: data(item) for key, item in value.items()}
        if isinstance(value, Result):
            return value.solution
        return getattr(value, "__name__", "function") if callable(value) else value

    names = [name for name in type(settings).model_fields if name not in ignore]
    return {name: Fingerprints().of(data(getattr(settings, name))) for name in names}


def read_checkpoint(folder: Path, expected: dict[str, str]) -> dict[str, Any] | None:
    """The parts of the folder's checkpoint, if it has one. That of another search is refused."""
    if not (path := folder / FILE).exists():
        return None
    parts = read_archive(path, FORMAT)
    for name, digest in parts["header"]["identity"].items():
        if expected.get(name) != digest:
            raise InputError(f"belongs to a search with a different `{name}`.", file=path)
    return parts


def write_checkpoint(folder: Path, parts: dict[str, Packed]) -> None:
    try:
        write_archive(folder / FILE, FORMAT, parts)
    except (OSError, InputError) as error:  # a full disk must not end the search
        log.warning("The checkpoint was not saved: %s", error)


class Checkpoint:
    def __init__(self, folder: Path, search: Search, header: dict[str, Any]) -> None:
        self.folder, self.search, self.header = folder, search, header
        self.parts: dict[str, Packed] = {}
        self._taken: dict[int, float] = {}
        self._created = time.monotonic()
        self._next_write = self._created + INTERVAL
        self._store, self._restore = self._state_codec()

    def offer(self, job: Job, seconds: float) -> None:
        """Take a snapshot of a run that is between turns, and write the file, where either is due."""
        now = time.monotonic()
        if job.result or now - self._taken.get(job.index, self._created) >= INTERVAL:
            self._take(job)
            self._taken[job.index] = now
        if now >= self._next_write:
            self._write(seconds)
            # A huge state is written less often, so that writing stays a tenth of the time.
            self._next_write = now + max(INTERVAL, 10 * (time.monotonic() - now))

    def save(self, jobs: list[Job], seconds: float) -> None:
        for job in jobs:
            if job.walk or job.replicas:
                self._take(job)
        self._write(seconds)

    def restore(self, parts: dict[str, Any], jobs: list[Job]) -> None:
        for job in jobs:
            if (stored := parts.get(str(job.index))) is not None:
                job.seconds, job.walk_began = stored["seconds"], stored["walk_began"]
                job.replicas = [self._run(replica) for replica in stored["replicas"]]
                job.result = stored["result"] and self._run(stored["result"])
                job.walk = stored["walk"] and self._walk(stored["walk"])
                self.parts[str(job.index)] = Packed(stored)

    def _state_codec(self) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]:
        problem, example = self.search.problem, self.search.example
        try:
            Packed(example)
        except TypeError:
            if not problem.defines("encode"):
                raise
            Packed(problem.decode(example))
            return problem.decode, problem.encode
        return (lambda state: state), (lambda stored: like(example, stored))

    def _write(self, seconds: float) -> None:
        header = Packed(self.header | {"seconds": seconds})
        write_checkpoint(self.folder, {"header": header} | self.parts)

    def _take(self, job: Job) -> None:
        self.parts[str(job.index)] = Packed(
            {
                "seconds": job.seconds,
                "walk_began": job.walk_began,
                "replicas": [self._stored_run(replica) for replica in job.replicas],
                "result": job.result and self._stored_run(job.result),
                "walk": job.walk and self._stored_walk(job.walk),
            }
        )

    def _stored_run(self, run: Run) -> dict[str, Any]:
        states = {"state": self._store(run.state), "final_state": self._store(run.final_state)}
        return vars(run) | states | {"trace": vars(run.trace)}

    def _run(self, stored: dict[str, Any]) -> Run:
        states = {name: self._restore(stored[name]) for name in ("state", "final_state")}
        self._require_energy(states["state"], stored["energy"])
        return Run(**stored | states | {"trace": Trace(**stored["trace"])})

    def _stored_walk(self, walk: Walk) -> dict[str, Any]:
        engine = self.search.engine
        current = engine.current(walk.state)
        return vars(walk) | {
            "state": self._store(current) if isinstance(engine, StepEngine) else walk.state,
            "best": self._store(engine.kept(walk.best)),
            "status": vars(walk.status),
            "measured": engine.energy(current),
        }

    def _walk(self, stored: dict[str, Any]) -> Walk:
        engine, status = self.search.engine, Status(**stored["status"])
        best = self._restore(stored["best"])
        if isinstance(engine, StepEngine):
            state = engine.hold(self._restore(stored["state"]), status.energy)
            best = engine.hold_best(best, status.best_energy)
        else:
            state = like(self.search.begin(0, 0).state, stored["state"])
        self._require_energy(engine.current(state), stored["measured"])
        return Walk(state, best, stored["words"], status, stored["trace"], stored["start_energy"])

    def _require_energy(self, state: Any, stored: float) -> None:
        energy = self.search.engine.energy(state)
        if energy != stored and not abs(energy - stored) <= 1e-9 * abs(stored):
            raise InputError(
                f"belongs to a different problem: a state of energy {stored} now has {energy}.",
                file=self.folder / FILE,
            )
