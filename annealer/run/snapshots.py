"""The checkpoint file: the latest snapshot of each part of some work, and whose work it is."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from annealer.compile.fingerprint import fingerprint
from annealer.config.run import FileSettings
from annealer.config.settings import Settings
from annealer.errors import InputError
from annealer.plugins.plugin import Plugin
from annealer.result.archive import Packed, like, read_archive, write_archive
from annealer.result.folder import CHECKPOINT
from annealer.result.result import Result
from annealer.run.engine import Engine, StepEngine

FORMAT = 1
INTERVAL = 3.0  # seconds between snapshots of a part, and between writes

log = logging.getLogger("annealer")


class Snapshots:
    """Make it before the work is prepared, which needs its `seed`, and `begin` it afterwards."""

    def __init__(self, folder: Path, settings: FileSettings, resume: bool) -> None:
        self.path = folder / CHECKPOINT
        self.stored = read_archive(self.path, FORMAT) if resume and self.path.exists() else {}
        own = {"identity": _identity(settings), "seed": settings.seed, "seconds": 0.0}
        self.header: dict[str, Any] = self.stored.pop("header", own)
        self.seed: int | None = self.header["seed"]
        self.seconds: float = self.header["seconds"]
        for name, digest in self.header["identity"].items():
            if own["identity"].get(name) != digest:  # type: ignore[union-attr]
                raise self._foreign(f"a run with a different `{name}`")
        if settings.seed not in (None, self.seed):
            raise self._foreign(f"a run with the seed {self.seed}")
        self._parts = {key: Packed(value) for key, value in self.stored.items()}
        self._taken: dict[str, float] = {}
        self._possible = True

    def begin(self, engine: Engine, example: Any, **header: Any) -> None:
        """Write the first checkpoint, with the seed that was drawn, or say that there is none."""
        self.engine, self.example = engine, example
        self.header |= header
        self._as_solutions = not _storable(example) and engine.problem.defines("encode")
        self._began = time.monotonic()
        self._next_write = self._began + INTERVAL
        self._pack(lambda: self.store_state(example))
        self.write(self.seconds)

    def offer(self, key: str, take: Callable[[], Any], finished: bool, seconds: float) -> None:
        """Take a snapshot of a part that is at rest, and write the file, where either is due."""
        now = time.monotonic()
        if finished or now - self._taken.get(key, self._began) >= INTERVAL:
            self.take(key, take)
        if now >= self._next_write:
            self.write(seconds)
            # A huge state is written less often, so that writing stays a tenth of the time.
            self._next_write = now + max(INTERVAL, 10 * (time.monotonic() - now))

    def take(self, key: str, take: Callable[[], Any]) -> None:
        if packed := self._pack(take):
            self._parts[key], self._taken[key] = packed, time.monotonic()

    def write(self, seconds: float) -> None:
        if self._possible:
            header = Packed(self.header | {"seconds": seconds})
            try:
                write_archive(self.path, FORMAT, {"header": header} | self._parts)
            except OSError as error:  # a full disk must not end the search
                log.warning("The checkpoint was not saved: %s", error)

    def store_state(self, state: Any) -> Any:
        return self.engine.problem.decode(state) if self._as_solutions else state

    def restore_state(self, stored: Any) -> Any:
        if self._as_solutions:
            return self.engine.problem.encode(stored)
        return like(self.example, stored)

    def store_held(self, held: Any) -> dict[str, Any]:
        """A walker's `state`, with the energy that it must have when it is read again."""
        current = self.engine.current(held)
        state = self.store_state(current) if isinstance(self.engine, StepEngine) else held
        return {"state": state, "energy": self.engine.energy(current)}

    def restore_held(self, stored: dict[str, Any], fresh: Callable[[], Any]) -> Any:
        """`fresh` gives any `state` of the same walker, to show its form."""
        if isinstance(self.engine, StepEngine):
            held = self.engine.hold(self.restore_state(stored["state"]), stored["energy"])
        else:
            held = like(fresh(), stored["state"])
        self.require_energy(self.engine.current(held), stored["energy"])
        return held

    def require_energy(self, state: Any, stored: float) -> None:
        energy = self.engine.energy(state)
        if energy != stored and not abs(energy - stored) <= 1e-9 * abs(stored):
            raise self._foreign(f"a different problem: a state of energy {stored} now has {energy}")

    def _pack(self, take: Callable[[], Any]) -> Packed | None:
        try:
            return Packed(take()) if self._possible else None
        except TypeError as error:
            self._possible = False
            log.warning(
                "This run cannot be resumed: %s. Give the problem `decode` and `encode` methods "
                "that turn its state into plain values and back.",
                error,
            )
            return None

    def _foreign(self, owner: str) -> InputError:
        return InputError(f"this checkpoint belongs to {owner}.", file=self.path)


def _storable(state: Any) -> bool:
    try:
        Packed(state)
    except TypeError:
        return False
    return True


def _identity(settings: FileSettings) -> dict[str, str]:
    """A digest of each setting, with files by their contents.

    Code and defaults are left out, so that a checkpoint outlives an upgrade. A changed energy
    function shows when the stored states are measured again.
    """
    digests = {name: _digest(getattr(settings, name)) for name in type(settings).model_fields}
    return {name: digest for name, digest in digests.items() if name not in ("workers", "seed")}


def _digest(value: Any) -> str:
    if isinstance(value, Settings):
        fields = type(value).model_fields
        given = {name: _digest(getattr(value, name)) for name in sorted(fields)}
        changed = [item for item in given.items() if item[1] != _digest(fields[item[0]].default)]
        return fingerprint(value.name if isinstance(value, Plugin) else "", changed)
    if isinstance(value, Result):
        return fingerprint(value.solution)
    return fingerprint(getattr(value, "__name__", "function") if callable(value) else value)
