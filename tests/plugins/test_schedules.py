import numpy as np
import pytest

import annealer
from annealer_plugins.schedules import Adaptive, Geometric
from toys import Ladder


def trace(schedule, rise=-1, interpret=True, **stop):
    """A row for each step, in runs this short, and one for the end."""
    problem = Ladder(rise=rise)
    return annealer.solve(problem, schedule=schedule, interpret=interpret, stall=999, **stop).trace


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ({"start": 16, "end": 1, "stage": 2}, np.repeat([16, 8, 4, 2, 1], 2)),
        ({"type": "linear", "start": 9, "end": 0}, range(9, -1, -1)),
        ({"type": "logarithmic", "c": 3}, 3 / np.log(np.arange(10) + 2)),
        ({"type": "constant", "temperature": 2}, [2] * 10),
        (
            {"type": "piecewise", "points": [[0, 4], [1 / 3, 1], [2 / 3, 7], [1, 1]]},
            [4, 3, 2, 1, 3, 5, 7, 5, 3, 1],
        ),
        (
            {"type": "piecewise", "points": [[0.0, 4], [0.5, 1], [0.8, 7]], "between": "hold"},
            [4] * 5 + [1] * 3 + [7] * 2,
        ),
        (
            {"type": "piecewise", "points": [[0.0, 1], [1, 512]], "between": "geometric"},
            2 ** np.arange(10),
        ),
    ],
)
def test_the_temperature_of_each_step(schedule, expected, interpret):
    assert trace(schedule, interpret=interpret, steps=10).temperature[:-1] == pytest.approx(
        expected
    )


def test_cooling_sets_the_length():
    course = trace({"start": 16, "end": 2, "cooling": 0.5, "stage": 3})
    assert list(course.temperature[:-1]) == [16] * 3 + [8] * 3 + [4] * 3


def test_the_adaptive_step_follows_the_acceptance_rate():
    schedule = {"type": "adaptive", "start": 1, "end": 1, "stage": 1, "above": 0.5, "grow": 3}
    assert list(trace(schedule, rise=1e3, steps=4).scale[:-1]) == [1, 0.5, 0.25, 0.125]
    assert list(trace(schedule, steps=4).scale[:-1]) == [1, 3, 9, 27]
    assert set(trace(schedule | {"above": 1}, steps=4).scale) == {1}


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ({"start": 1, "end": 2}, "schedule.end is above the start"),
        ({"end": 0}, "schedule.end must be above 0"),
        ({"start": -1}, "schedule.start should be finite and at least 0, not -1"),
        ({"cooling": 1}, "schedule.cooling should be less than 1"),
        ({"type": "piecewise", "points": [[0.5, 1], [0.2, 1]]}, "points.1 needs a share no lower"),
        ({"type": "piecewise", "points": [1, 2]}, "should be rows"),
        ({"type": "adaptive", "above": 0.1}, "above must be at least `below`"),
    ],
)
def test_a_schedule_that_makes_no_sense_is_refused(schedule, message):
    with pytest.raises(annealer.InputError, match=message):
        trace(schedule)


def test_a_schedule_that_replaces_the_stages_inherits_no_law():
    class Reheating(Geometric):
        def next_stage(self, last):
            return 1, 1.0 + last.number % 2, 1.0

    settings = {"start": 1, "end": 0.1, "cooling": 0.5}
    assert Reheating(**settings).asymptote() is None
    assert Adaptive(**settings).asymptote() == ("geometric", 0.5)
