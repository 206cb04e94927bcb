"""The runs of a search as snapshots, so that it can go on after a kill."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from annealer.result.result import Run
from annealer.result.trace import Trace
from annealer.run.engine import StepEngine
from annealer.run.job import Job
from annealer.run.merging import Finished
from annealer.run.search import Search
from annealer.run.snapshots import Snapshots
from annealer.run.status import Status
from annealer.run.walk import Walk


@dataclass
class Checkpoint:
    snapshots: Snapshots
    search: Search

    def offer(self, job: Job, seconds: float) -> None:
        take = partial(self._stored_job, job)
        self.snapshots.offer(str(job.index), take, job.result is not None, seconds)

    def save(self, jobs: list[Job], seconds: float) -> None:
        for job in jobs:
            if job.begun and job.result is None:
                self.snapshots.take(str(job.index), partial(self._stored_job, job))
        self.snapshots.write(seconds)

    def job(self, index: int) -> Job:
        """A run as the checkpoint has it, or at its start."""
        if (stored := self.snapshots.stored.get(str(index))) is None:
            return Job(index)
        finished = stored["finished"]
        return Job(
            index,
            seconds=stored["seconds"],
            walk=stored["walk"] and self._walk(stored["walk"]),
            walk_began=stored["walk_began"],
            walks_left=stored["walks_left"],
            finished=Finished(**finished | {"runs": [*map(self._run, finished["runs"])]}),
            result=stored["result"] and self._run(stored["result"]),
        )

    def _stored_job(self, job: Job) -> dict[str, Any]:
        return {
            "seconds": job.seconds,
            "walk": job.walk and self._stored_walk(job.walk),
            "walk_began": job.walk_began,
            "walks_left": job.walks_left,
            "finished": vars(job.finished) | {"runs": [*map(self._stored_run, job.finished.runs)]},
            "result": job.result and self._stored_run(job.result),
        }

    def _stored_run(self, run: Run) -> dict[str, Any]:
        states = _states(vars(run), self.snapshots.store_state)
        return vars(run) | states | {"trace": vars(run.trace)}

    def _run(self, stored: dict[str, Any]) -> Run:
        states = _states(stored, self.snapshots.restore_state)
        self.snapshots.require_energy(states["state"], stored["energy"])
        fields: Any = stored | states | {"trace": Trace(**stored["trace"])}
        return Run(**fields)

    def _stored_walk(self, walk: Walk) -> dict[str, Any]:
        return vars(walk) | {
            "state": self.snapshots.store_held(walk.state),
            "best": self.snapshots.store_state(self.search.engine.kept(walk.best)),
            "status": vars(walk.status),
        }

    def _walk(self, stored: dict[str, Any]) -> Walk:
        engine, status = self.search.engine, Status(**stored["status"])
        state = self.snapshots.restore_held(stored["state"], lambda: self.search.begin(0, 0).state)
        best = self.snapshots.restore_state(stored["best"])
        if isinstance(engine, StepEngine):
            best = engine.hold_best(best, status.best_energy)
        return Walk(state, best, stored["words"], status, stored["trace"], stored["start_energy"])


def _states(run: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    return {key: convert(run[key]) for key in ("state", "final_state") if run[key] is not None}
