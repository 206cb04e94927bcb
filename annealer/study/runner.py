"""Sharing the runs of a study among workers, in batches that each take one turn."""

import contextlib
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, NamedTuple

from annealer.compile.kernel import is_view
from annealer.run.job import Job
from annealer.run.monitor import catching_interrupts
from annealer.run.pool import Pool, cores, open_pool
from annealer.run.search import Search
from annealer.study.records import Outcome, failure_of, record_of

_SHORTEST_TURN = 0.2  # seconds
_PYTHON_PER_RUN = 3e-4  # seconds for which even a compiled run holds the GIL, with a margin


@dataclass
class Task:
    key: str
    index: int
    job: Job | None = None  # once it is under way


class Turn(NamedTuple):
    ended: list[Outcome]
    rest: list[Task]
    cpu_seconds: float


@dataclass
class Bench:
    """What a worker needs: the search for each key."""

    searches: dict[str, Search]
    curves: int  # how many runs of each keep their course

    def warm_up(self) -> None:
        """Take each search from start to end, so that no timed run loads or compiles anything."""
        for search in self.searches.values():
            with contextlib.suppress(Exception):  # the runs will report it
                search.cut_short(search.advance(_job(search, 0), 0), "interrupted")

    def take_turn(self, batch: list[Task], seconds: float) -> Turn:
        deadline, began, outcomes = time.perf_counter() + seconds, time.thread_time(), []
        for task in batch:
            if (outcome := self._work_on(task, deadline - time.perf_counter())) is None:
                break
            outcomes.append(outcome)
            if time.perf_counter() >= deadline:
                break
        return Turn(outcomes, batch[len(outcomes) :], time.thread_time() - began)

    def _work_on(self, task: Task, seconds: float) -> Outcome | None:
        search = self.searches[task.key]
        try:
            task.job = search.advance(task.job or _job(search, task.index), seconds)
            if (run := task.job.result) is None:
                return None
            return record_of(search, task.key, task.index, run, task.index < self.curves)
        except (Exception, SystemExit) as error:  # whatever a plugin raises costs only this run
            return failure_of(task.key, task.index, error)


def _job(search: Search, index: int) -> Job:
    return Job(index, search.settings.stop.time or math.inf)


class Runner:
    """`report` gets the outcomes as they come, in the caller's thread."""

    def __init__(
        self, bench: Bench, tasks: list[Task], report: Callable[[list[Outcome]], None]
    ) -> None:
        self.bench, self.report = bench, report
        self.waiting = deque(tasks)
        self.suspects: deque[Task] = deque()  # they were out when a worker's process died

    def run(self, workers: int | None, scheduler: Any) -> bool:
        """Whether it was interrupted."""
        searches = self.bench.searches.values()
        holds_gil = not all(is_view(search.driver.loop) for search in searches)
        if scheduler is None:
            self.bench.warm_up()
            if any(search.settings.stop.time for search in searches):
                workers = min(workers or cores(), cores())  # or runs would share their seconds
            workers = min(workers or cores(), len(self.waiting))
        with catching_interrupts() as interrupted:
            while (self.waiting or self.suspects) and not interrupted.is_set():
                try:
                    with open_pool(workers, self.bench, holds_gil, scheduler) as pool:
                        if self._clear_suspects(pool, interrupted):
                            self._share(pool, interrupted)
                except Exception as error:
                    if not self.suspects:
                        raise
                    # The pool broke, and cannot be opened again. Raising would lose the runs.
                    logging.getLogger("annealer").error("The study cannot go on: %s", error)
                    break
            return interrupted.is_set()

    def _share(self, pool: Pool, interrupted: threading.Event) -> None:
        """Until all is done, or the pool breaks."""
        turns: dict[Future[Turn], list[Task]] = {}
        size, workers = 2, pool.workers
        while True:
            if not (interrupted.is_set() or self.suspects):
                while self.waiting and len(turns) < workers:
                    batch = self._next_batch(min(size, len(self.waiting) // (2 * workers)))
                    turns[self._submit(pool, batch)] = batch
            if not turns:
                return
            for turn in wait(turns, return_when=FIRST_COMPLETED).done:
                batch = turns.pop(turn)
                if turn.exception() is not None:
                    self.suspects += batch
                    continue
                ended, rest, cpu_seconds = turn.result()
                self.waiting.extendleft(reversed(rest))
                self.report(ended)
                size = 2 + 4 * len(ended)
                if isinstance(pool.executor, ThreadPoolExecutor):
                    # Tiny runs are mostly Python, and more threads would only fight for the GIL.
                    useful = cpu_seconds / len(ended) // _PYTHON_PER_RUN if ended else math.inf
                    workers = int(max(1, min(useful, pool.workers)))

    def _next_batch(self, size: int) -> list[Task]:
        """A run that is under way leads its batch, so that none waits behind another."""
        batch = [self.waiting.popleft()]
        while len(batch) < size and self.waiting[0].job is None:
            batch.append(self.waiting.popleft())
        return batch

    def _clear_suspects(self, pool: Pool, interrupted: threading.Event) -> bool:
        """Run them one by one, to find any that kills its process. Whether the pool survived."""
        while self.suspects and not interrupted.is_set():
            task = self.suspects.popleft()
            turn = self._submit(pool, [task])
            if (error := turn.exception()) is not None:
                self.report([failure_of(task.key, task.index, error)])
                return False
            ended, rest, _ = turn.result()
            self.report(ended)
            self.suspects.extendleft(rest)
        return True

    def _submit(self, pool: Pool, batch: list[Task]) -> Future[Turn]:
        try:
            return pool.executor.submit(self.bench.take_turn, batch, max(pool.turn, _SHORTEST_TURN))
        except BrokenExecutor as error:
            turn: Future[Turn] = Future()
            turn.set_exception(error)
            return turn
