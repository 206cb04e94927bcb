"""A sampler: settings made definite on a problem, from which each chain follows by its number."""

import math
import secrets
from functools import cached_property
from typing import Any

import numpy as np

from annealer import files
from annealer.checks.preflight import preflight
from annealer.compile import clock
from annealer.compile.kernel import is_view, view
from annealer.compile.rng import stream, words_of
from annealer.compile.states import arrays_in
from annealer.errors import InputError, PluginError
from annealer.plugins.problem import Problem
from annealer.run import rungs
from annealer.run.budget import default_steps
from annealer.run.engine import Engine, StepEngine, choose_engine
from annealer.run.start import opening_state, start_state
from annealer.run.status import FAULT, NEVER, Status
from annealer.run.verify import verified_energy, walker_fault
from annealer.sampling.chain import Chain, Walks
from annealer.sampling.contract import measured_names, require_reversible
from annealer.sampling.loop import Ladder, Loop, Plan
from annealer.sampling.settings import SampleSettings

BURN_IN_SHARE = 0.2
_TUNING_STEPS = 50  # the fewest on which an acceptance rate is judged
_MIN_DEFAULT_ROUNDS = 20


class Sampler:
    """Preparing one compiles. It can then be pickled, and shared by threads."""

    def __init__(self, settings: SampleSettings, problem: Problem) -> None:
        """`problem` is what the settings' problem built."""
        rungs.require_contract(problem)
        require_reversible(problem)
        settings.acceptance.require("probability")
        self.problem, self.settings = problem, settings
        self.seed = secrets.randbits(32) if settings.seed is None else settings.seed
        self.start = None if settings.start is None else start_state(problem, settings.start)
        self.example = opening_state(problem, self.start, stream(self.seed))
        self.sweep = max(1, problem.sweep_length(self.example))
        budget = settings.stop.max_steps(self.sweep)
        if problem.preflight:
            preflight(problem, self.example, budget, settings.interpret)
        self.names = measured_names(problem, self.example)

        self.grain = grain = self.sweep if self.engine.name == "vector" else 1
        self.thin = grain * math.ceil(min(settings.thin * self.sweep, 2**50) / grain)
        self.max_steps = min(self._default_steps() if budget is None else budget, NEVER)
        self.rounds = -(-self.max_steps // self.thin)
        self.burn_in = self._burn_in()
        self.capacity = min(settings.draws // 2 * 2, self.rounds)
        self.tunes = settings.scale == "auto" and problem.uses_scale
        self._require_memory()
        self.warm_up()

    @cached_property
    def engine(self) -> Engine:
        rule, interpret = self.settings.acceptance, self.settings.interpret
        return choose_engine(
            self.problem, rule, self.example, replicas=1, interpret=interpret, hastings=True
        )

    @cached_property
    def _loop(self) -> Any:
        loop = Loop(self.engine.walker)
        return view(loop) if is_view(loop.walker) else loop

    @cached_property
    def _best(self) -> Any:
        """Walkers ask for a place for their best state, which is never written here."""
        engine, example = self.engine, self.example
        return engine.hold_best(example, 0.0) if isinstance(engine, StepEngine) else example

    @property
    def bytes_of_walks(self) -> int:
        """About what all chains hold if they are under way at once, spare states included."""
        walks = self.settings.chains * len(self.settings.temperatures)
        return 2 * walks * sum(array.nbytes for array in arrays_in(self.example))

    def __getstate__(self) -> dict[str, Any]:
        machine_code = ("engine", "_loop", "_best")
        return {key: value for key, value in vars(self).items() if key not in machine_code}

    def warm_up(self) -> None:
        with clock.off_the_clock():
            chain = self._chain(0, self._ladders()[0])
            self._walk(chain, self.begin(chain), steps=0, pause=0)

    def chains(self) -> list[Chain]:
        numbers = range(self.settings.chains)
        return [self._chain(number, points) for points in self._ladders() for number in numbers]

    def begin(self, chain: Chain) -> Walks:
        rng = stream(self.seed, chain.points[0], chain.number)
        states, statuses = [], [Status(sweep=self.sweep) for _ in chain.points]
        for status in statuses:
            state = opening_state(self.problem, self.start, rng)
            states.append(self.engine.begin(state, rng, self.start is not None, status)[0])
            status.best_energy = status.lowest = -math.inf  # so that no state is a record
        return Walks(states, statuses, [status.energy for status in statuses], words_of(rng))

    def advance(self, chain: Chain, seconds: float) -> Chain:
        """Work on a chain for about this long, or until it has finished."""
        deadline = clock.now() + seconds
        walks = chain.walks = chain.walks or self.begin(chain)
        while not chain.finished:
            pause = self._next_pause(chain)
            to_pause = min(pause * self.thin, self.max_steps) * len(chain.points) - chain.steps
            steps = min(max(self.grain, chain.pace.steps_in(seconds)), to_pause)
            with chain.pace.timing(steps):
                self._walk(chain, walks, steps, pause)
            if chain.round == pause:
                self._between_rounds(chain, walks)
            if clock.now() >= deadline:
                break
        return chain

    def finish(self, chain: Chain) -> None:
        """End a chain where it stands, with its running energies checked against its states."""
        engine, walks, states = self.engine, chain.walks, []
        assert walks is not None
        for walk in chain.ladder.walks:
            states.append(engine.current(walks.states[walk]))
            status, start_energy = walks.statuses[walk], walks.start_energies[walk]
            verified_energy(engine, states[-1], status.energy, start_energy, status)
        # The first chain's are for pictures. The others' would only fill the memory.
        chain.walks, chain.final_states = None, [] if chain.number else states

    def solution(self, state: Any) -> Any:
        """A state as `keep_states` keeps it: decoded, and as an array if it is one of numbers."""
        state = self.problem.copy_state(state)
        if self.problem.defines("decode"):
            state = self.problem.decode(state)
        try:
            array = np.asarray(state)
        except ValueError:  # ragged
            return state
        return array if array.dtype.kind in "biuf" else state

    def _walk(self, chain: Chain, walks: Walks, steps: int, pause: int) -> None:
        engine, compiled = self.engine, is_view(self._loop)
        rng: Any = engine.rng(walks.words)
        states, statuses = tuple(walks.states), walks.statuses
        if compiled:
            statuses = np.array([status.to_record() for status in statuses])  # type: ignore[assignment]
            if len(states) > 1:  # each length of a tuple is compiled anew, so few are used
                states += states[:1] * (-len(states) % 8)
        plan = Plan(
            thin=self.thin,
            staggered=self.grain == 1 < self.thin,
            max_steps=self.max_steps,
            first_round=chain.first_round,
            block_size=chain.block_size,
            leaps=self.tunes,
            pause=pause,
        )
        with np.errstate(all="ignore"):  # as in compiled code; the walker catches NaN
            chain.visits = int(
                self._loop.advance(
                    states, self._best, rng, statuses, chain.ladder, plan, chain.visits, steps
                )
            )
        if compiled:
            walks.statuses = [Status(*record) for record in statuses.tolist()]  # type: ignore[attr-defined]
        if not engine.native:
            walks.words = rng.words
        chain.steps = sum(status.step for status in walks.statuses)
        for held, status in zip(walks.states, walks.statuses, strict=True):
            if status.stop == FAULT:
                raise PluginError(walker_fault(engine, self.settings.acceptance, status, held))

    def _next_pause(self, chain: Chain) -> int:
        """The next round before which Python has something to do."""
        blocks = chain.blocks + 1 if self.settings.keep_states else self.capacity
        pauses = [self.rounds, chain.end_of_block(blocks)]
        if chain.round < chain.burn_in:
            pauses += [chain.burn_in, chain.next_tuning]
        return min(pauses)

    def _between_rounds(self, chain: Chain, walks: Walks) -> None:
        if self.settings.keep_states and chain.blocks > len(chain.solutions):
            held = (walks.states[walk] for walk in chain.ladder.walks)
            chain.solutions.append([self.solution(self.engine.current(state)) for state in held])
        if chain.round == self.rounds:
            self.finish(chain)
        elif chain.round == chain.burn_in:
            chain.end_burn_in()
        elif chain.blocks == self.capacity:
            chain.make_room()
        if chain.round == chain.next_tuning and chain.round < chain.burn_in:
            chain.tune()
            chain.next_tuning = self._tuning_after(chain.round)

    def _tuning_after(self, round: int) -> int:
        return round + max(2, math.ceil(_TUNING_STEPS / self.thin), round // 10)  # 2: one may leap

    def _ladders(self) -> list[list[int]]:
        temperatures = self.settings.temperatures
        if self.settings.exchange:
            return [np.argsort(temperatures).tolist()]
        return [[point] for point in range(len(temperatures))]

    def _chain(self, number: int, points: list[int]) -> Chain:
        settings, count = self.settings, len(points)
        ladder = Ladder(
            temperatures=np.array([settings.temperatures[point] for point in points]),
            scales=np.full(count, 1.0 if settings.scale == "auto" else settings.scale),
            walks=np.arange(count),
            steps=np.zeros(count),
            accepted=np.zeros(count),
            offers=np.zeros(count),
            swaps=np.zeros(count),
            blocks=np.zeros((count, self.capacity, 3, len(self.names))),
            measurement=np.zeros(len(self.names)),
        )
        next_tuning = self._tuning_after(0) if self.tunes else NEVER
        return Chain(number, points, ladder, self.burn_in, next_tuning)

    def _default_steps(self) -> int:
        """The same on any machine. A scan takes longer than one temperature, but not in step."""
        settings = self.settings
        if settings.stop.time is not None:
            return NEVER
        steps = default_steps(self.engine, self.sweep) / 2
        rounds = steps / math.sqrt(len(settings.temperatures)) / self.thin
        burn_in = (settings.burn_in or 0) * self.sweep / self.thin
        return self.thin * math.ceil(min(max(rounds, _MIN_DEFAULT_ROUNDS) + burn_in, NEVER))

    def _burn_in(self) -> int:
        if (sweeps := self.settings.burn_in) is None:
            return int(BURN_IN_SHARE * self.rounds)
        rounds = math.ceil(min(sweeps * self.sweep / self.thin, NEVER))
        if rounds >= self.rounds:
            raise InputError(
                f"must leave some of the budget of {self.max_steps / self.sweep:g} sweeps, which "
                f"includes it, but is {sweeps:g}.",
                key="burn_in",
            )
        return rounds

    def _require_memory(self) -> None:
        settings = self.settings
        draws = settings.chains * len(settings.temperatures) * self.capacity
        draw = 3 * 8 * len(self.names)
        if settings.keep_states:
            solution = self.solution(self.example)
            draw += solution.nbytes if isinstance(solution, np.ndarray) else 64 * self.sweep
        under_way = self.bytes_of_walks if settings.stop.time or settings.exchange else 0
        # Gathering the result makes a second copy of the draws.
        files.require_memory(2 * draws * draw + under_way, f"keeping {draws:,} `draws`")
