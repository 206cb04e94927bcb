"""The runs of a search as snapshots, so that it can go on after a kill."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from annealer.result.result import Run
from annealer.result.trace import Trace
from annealer.run.engine import StepEngine
from annealer.run.search import Job, Search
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
            if job.walk or job.replicas:
                self.snapshots.take(str(job.index), partial(self._stored_job, job))
        self.snapshots.write(seconds)

    def job(self, index: int) -> Job:
        """A run as the checkpoint has it, or at its start."""
        if (stored := self.snapshots.stored.get(str(index))) is None:
            return Job(index)
        return Job(
            index,
            seconds=stored["seconds"],
            walk=stored["walk"] and self._walk(stored["walk"]),
            walk_began=stored["walk_began"],
            replicas=[self._run(replica) for replica in stored["replicas"]],
            result=stored["result"] and self._run(stored["result"]),
        )

    def _stored_job(self, job: Job) -> dict[str, Any]:
        return {
            "seconds": job.seconds,
            "walk": job.walk and self._stored_walk(job.walk),
            "walk_began": job.walk_began,
            "replicas": [self._stored_run(replica) for replica in job.replicas],
            "result": job.result and self._stored_run(job.result),
        }

    def _stored_run(self, run: Run) -> dict[str, Any]:
        store = self.snapshots.store_state
        states = {"state": store(run.state), "final_state": store(run.final_state)}
        return vars(run) | states | {"trace": vars(run.trace)}

    def _run(self, stored: dict[str, Any]) -> Run:
        states = {
            key: self.snapshots.restore_state(stored[key]) for key in ("state", "final_state")
        }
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
