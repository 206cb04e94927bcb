"""Each kernel here fails to compile on the line that is marked."""

import json
import math

import numpy as np
import pytest

import annealer
from annealer import kernel

PRICES = {0: 1.0}


class Base(annealer.Problem):
    names: list[str] = ["a"]

    def initial(self, rng):
        return np.arange(3)

    @kernel
    def energy(self, state):
        return float(state[0])

    @kernel
    def move(self, state, rng, scale):
        state[0] = 1

    def unmarked(self):
        return 1.0


def with_energy(function):
    return type("Mine", (Base,), {"energy": kernel(function), "__module__": __name__})()


def describe(state):
    return json.dumps(state)  # here


def calls_a_plain_method(self, state):
    return self.unmarked()  # here


def reads_text(self, state):
    return len(self.names)  # here


def reads_a_dict(self, state):
    return PRICES[0]  # here


def calls_a_library(self, state):
    return len(describe(state))


def float_index(self, state):
    return state[state[0] / 2]  # here


def generator(self, state):
    return sum(value for value in state)  # here


def misspelt(self, state):
    return stat[0]  # noqa: F821  # here


class OtherRng(Base):
    @kernel
    def move(self, state, rng, scale):
        state[0] = rng.randint(3)  # here


class MakesItsMove(Base):
    @kernel
    def move(self, state, rng, scale):
        annealer.moves.relabel(len(state))(state, rng)  # here


class TwoForms(Base):
    @kernel
    def propose(self, state, rng, scale):
        if state[0]:
            return math.inf, 0  # here
        return 0.0, (0, 1)  # here

    @kernel
    def commit(self, state, move):
        pass


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (with_energy(calls_a_plain_method), "cannot see `unmarked`"),
        (with_energy(reads_text), "cannot see `names`"),
        (with_energy(reads_a_dict), "`PRICES` is a dict"),
        (with_energy(calls_a_library), "does not support `json.dumps`"),
        (with_energy(float_index), "an index is a float"),
        (with_energy(generator), "no generator expressions"),
        (with_energy(misspelt), "name 'stat' is not defined"),
        (OtherRng(), "`rng` has no method `randint`"),
        (MakesItsMove(), "Call `relabel`, `nudge` and `mix` outside it"),
        (TwoForms(), "each `return` must give the same types"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_message_has_the_line_and_the_cause(problem, cause):
    with pytest.raises(annealer.PluginError) as caught:
        annealer.solve(problem, steps=10)
    message = str(caught.value)
    assert "test_diagnosis.py:" in message
    assert "# here" in message
    assert cause in message
    assert len(message.splitlines()) <= 4


def test_a_compiled_move_that_returns_a_number_is_named():
    class Returns(Base):
        @kernel
        def move(self, state, rng, scale):
            return 1.0

    with pytest.raises(annealer.PluginError, match=r"Returns.move returned the number"):
        annealer.solve(Returns(), steps=10)


@pytest.mark.parametrize("returned", [(0.0, 1, 2), 0.0])
def test_a_compiled_proposal_that_is_no_pair(returned):
    class NoPair(TwoForms):
        @kernel
        def propose(self, state, rng, scale):
            return returned

    (failure,) = annealer.check(NoPair()).failures
    assert "(energy change, move)" in failure.message


def test_check_does_not_blame_another_check():
    (failure,) = annealer.check(OtherRng()).failures
    assert failure.check == "the kernels compile"


def test_such_a_kernel_still_runs_interpreted():
    assert annealer.solve(with_energy(generator), steps=10, interpret=True).energy == 3
