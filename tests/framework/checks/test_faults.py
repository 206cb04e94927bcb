import re

import pytest

import annealer
from annealer.checks import preflight
from annealer.checks.contents import show
from faulty import QUICK, THOROUGH, ForgetsCoupling, OutOfBounds


@pytest.mark.parametrize(("kind", "method", "words"), QUICK)
def test_solve_names_the_method_before_it_searches(kind, method, words, monkeypatch):
    monkeypatch.setattr(preflight, "MAX_SECONDS", 60)  # or a busy machine would cut it short
    with pytest.raises(annealer.PluginError, match=rf"{kind.__name__}\.{method} .*?(?:{words})"):
        annealer.solve(kind(), seed=1, callback=lambda event: pytest.fail("it searched"))


@pytest.mark.parametrize(("kind", "method", "words"), QUICK + THOROUGH)
def test_check_names_the_method(kind, method, words):
    with pytest.raises(AssertionError) as caught:
        annealer.assert_valid(kind())
    text = " ".join(str(caught.value).split())
    assert re.search(rf"{kind.__name__}\.{method} .*?(?:{words})", text), text


def test_the_case_reproduces_a_wrong_change():
    problem = ForgetsCoupling()
    case = {key: eval(value) for key, value in annealer.check(problem).failures[0].case.items()}
    bits = case["state"]
    assert problem.change(bits, case["move"]) == case["reported"]
    problem.commit(bits, case["move"])
    assert problem.energy(bits) == case["after"] != case["before"] + case["reported"]


def test_a_bad_index_is_shown_with_its_line():
    case = annealer.check(OutOfBounds()).failures[0].case
    assert case["line"].endswith("# the bad line")
    assert case["move"] == "5"


def test_a_case_shows_what_objects_hold():
    class Shift:
        def __init__(self, nurse):
            self.nurse = nurse

    assert show([Shift("Ada"), Shift("Bea")]) == "list([0].nurse='Ada', [1].nurse='Bea')"
