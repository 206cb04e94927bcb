import signal
import threading

import numpy as np
import pytest

import annealer
from annealer.compile import clock
from toys import Ladder, PlainSpins, at, ground, spins


def test_no_steps_give_the_start_state():
    start = [1.0] * 20
    result = annealer.solve(spins(), start=start, steps=0)
    assert (result.solution, result.steps, len(result.trace)) == (start, 0, 1)


@pytest.mark.parametrize(
    ("stop", "steps"),
    [({"steps": 1e3}, 1000), ({"sweeps": 7}, 140), ({"steps": 90, "sweeps": 7}, 90)],
)
def test_the_first_limit_ends_the_run(stop, steps):
    result = annealer.solve(spins(), stop=stop)
    assert (result.steps, result.stop_reason) == (steps, "steps")


def test_a_target_stops_at_the_very_step():
    result = annealer.solve(Ladder(rise=-0.1), schedule=at(1), target=-100, steps=5000)
    assert (result.steps, result.stop_reason) == (1000, "target")


def test_a_target_is_in_the_terms_of_the_objective():
    result = annealer.anneal(lambda k: k, lambda k, rng: k + 1, 0, maximize=True, target=17)
    assert (result.objective, result.stop_reason) == (17, "target")


def test_a_missed_target_is_not_claimed():
    result = annealer.solve(spins(), target=-1e6, steps=100)
    assert result.stop_reason == "steps"
    assert "short of the target" in repr(result)


def test_a_stall_counts_from_the_last_record():
    result = annealer.anneal(lambda k: -min(k, 30), lambda k, rng: k + 1, 0, stall=50)
    assert (result.steps, result.stop_reason) == (80, "stall")


@pytest.fixture
def seconds(monkeypatch):
    """A clock that only the test moves."""
    now = [0.0]
    monkeypatch.setattr(clock.time, "perf_counter", lambda: now[0])
    return now


def costly(seconds, cost):
    def energy(k):
        seconds[0] += cost
        return k * k

    return energy, lambda k, rng: k + rng.choice((-1, 1)), 5


def test_calibration_keeps_to_the_time_limit(seconds):
    result = annealer.anneal(*costly(seconds, 0.1), time=3, workers=1)
    assert result.stop_reason == "time"
    assert result.steps >= 18
    assert seconds[0] < 3.45  # a step under way, and the check of the best and the final state


def test_the_schedule_spans_the_time(seconds):
    schedule = {"start": 100, "end": 1}
    trace = annealer.anneal(*costly(seconds, 1e-4), schedule=schedule, time=1, workers=1).trace
    expected = 100 ** (1 - trace.seconds / trace.seconds[-1])
    assert trace.temperature == pytest.approx(expected, rel=0.05)


def test_runs_share_the_time(seconds):
    result = annealer.anneal(*costly(seconds, 1e-3), schedule=at(1), time=4, runs=4, workers=1)
    assert [run.seconds for run in result.runs] == pytest.approx([1] * 4, rel=0.1)
    assert result.seconds == pytest.approx(4, rel=0.02)


def test_with_time_there_is_a_run_for_each_worker():
    assert len(annealer.solve(spins(), time=0.05, workers=3).runs) == 3


def test_a_callback_sees_the_run_and_can_stop_it():
    problem, events = spins(), []

    def watch(event):
        events.append(event)
        assert problem.energy(event.best_solution()) == event.best_energy <= event.energy
        return len(events) == 3

    result = annealer.solve(problem, schedule=at(3), steps=10**12, callback=watch)
    assert (result.stop_reason, result.steps) == ("callback", events[-1].step)
    assert events[0].step < events[1].step
    assert events[-1].temperature == 3
    assert 0 < events[-1].acceptance_rate < 1
    assert events[-1].seconds_left > 100


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupt_gives_the_best_so_far(number, workers):
    problem, before, sent = spins(), signal.getsignal(number), []

    def interrupt(event):
        if not sent and event.step > 10_000:
            sent.append(signal.raise_signal(number))

    result = annealer.solve(
        problem, schedule=at(0.3), steps=10**13, runs=5, workers=workers, callback=interrupt
    )
    assert (result.stop_reason, result.energy) == ("interrupted", ground(problem))
    assert len(result.runs) == workers
    assert signal.getsignal(number) is before


def test_solving_from_another_thread():
    results = []
    thread = threading.Thread(
        target=lambda: results.append(annealer.solve(spins(PlainSpins), steps=3000, seed=1))
    )
    thread.start()
    thread.join()
    assert results[0].energy == ground(spins())


def test_the_trace_is_bounded_and_even():
    trace = annealer.solve(spins(), steps=300_000, stall=10**9).trace
    assert 256 <= len(trace) <= 513
    assert (trace.step[0], trace.step[-1]) == (0, 300_000)
    assert len(set(np.diff(trace.step[:-1]))) == 1
    assert (np.diff(trace.seconds) >= 0).all()
