import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annealer import InputError, compiled, formula

X = np.array([0.5, -1.25, 2.0, 3.5, -0.75, 1.0])
NAN, INF = math.nan, math.inf


def of_vector(text):
    return formula(text, ["x"], length=len(X))


VECTOR_CASES = {
    "x[0] + x[-1] * x[n - 2] + len(x)": X[0] + X[-1] * X[4] + 6,
    "sum(x**2) / n": np.mean(X**2),
    "sum(100*(x[1:] - x[:-1]**2)**2)": np.sum(100 * (X[1:] - X[:-1] ** 2) ** 2),
    "prod(cos(x[i] / sqrt(i + 1)) for i in range(n))": np.cos(X / np.sqrt(range(1, 7))).prod(),
    "sum((x - sum(x)/n)**2)": 6 * X.var(),
    "sum(sum(x[:i + 1])**2 for i in range(n))": np.sum(np.cumsum(X) ** 2),
    "sum(x[i]*x[j] for i in range(n) for j in range(i))": np.tril(np.outer(X, X), -1).sum(),
    "sum(x[i - 1]*x[i] for i in range(n))": X @ np.roll(X, 1),
    "sum([v for v in x[1::2]]) + max(abs(x)) + min(x[-2:])": 3.25 + 3.5 - 0.75,
    "sum(max(x, 0, 1 - x)) + sum(x[3:3]) + prod(x[4:2])": np.maximum(X, 1 - X).sum() + 1,
    "sum(1 if 0 < v <= 2 else 0 for v in x)": 3,
}


@pytest.mark.parametrize(("text", "value"), VECTOR_CASES.items())
def test_vectors_mean_what_they_do_in_numpy(text, value):
    assert of_vector(text)(X) == pytest.approx(value)


def test_vectors_compile_to_the_same_values_without_allocating():
    whole = of_vector(" + ".join(f"({text})" for text in VECTOR_CASES))
    native = compiled(whole)
    assert native(X) == pytest.approx(whole(X), rel=1e-14)
    assert whole(X) == pytest.approx(sum(VECTOR_CASES.values()))
    checked = pytest.importorskip("numba").njit(_nrt=False)  # refuses code that allocates
    assert checked(native.py_func)(X) == native(X)


def test_in_one_dimension_x_is_a_number_and_a_vector():
    assert formula("x + x[0] + sum(x**2)", ["x"], length=1)(np.array([3.0])) == 15


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1/0", INF),
        ("0/0", NAN),
        ("(-8)**(1/3)", NAN),
        ("9**9**9**9", INF),
        ("log(0)", -INF),
        ("min(1, 0/0)", NAN),
        ("max(0/0, 1)", NAN),
        ("-a**2 + 2**-1", -8.5),
        ("-7 % a + 7 // 2", 5),
        ("10 - a - 2 + 12 / a / 2", 7),
        ("(a > 1 and not a > 4) + (0 or 5)", 2),
        ("1 +\n a", 4),
    ],
)
def test_arithmetic_is_that_of_floats(text, value):
    with np.errstate(all="ignore"):
        assert formula(text, ["a"])(3) == pytest.approx(value, nan_ok=True)


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "a", "b", "0", "2", "0.5", "-3", "pi"])
    shapes = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "({} % {})", "({} // {})"]
    shapes += ["({}) ** ({})", "({}) ** 3", "min({}, {})", "max({}, {})", "({} < {})", "(not {})"]
    shapes += ["({} if {} else {})", "({} and {})", "sign({})", "floor({})", "abs({})"]
    shapes += ["sqrt({})", "log({})", "exp({})", "atan({})", "acos({})", "tanh({})"]
    return rng.choice(shapes).format(*(random_formula(rng, depth - 1) for _ in range(3)))


def test_random_formulas_have_the_same_values_compiled_and_interpreted():
    rng = random.Random(0)
    parts = [random_formula(rng, 2) for _ in range(40)]
    # One compilation for all: `k` picks the part.
    text = "".join(f"{part} if k == {k} else " for k, part in enumerate(parts)) + "0"
    function = formula(text, ["k", "a", "b"])
    native = compiled(function)
    values = [0.0, 1.0, -2.5, 0.3, 1e300, INF, -INF, NAN]
    for k, part in enumerate(parts):
        points = [(k, a, b) for a in values for b in values]
        with np.errstate(all="ignore"):
            expected = [function(*point) for point in points]
        found = [native(*point) for point in points]
        assert found == pytest.approx(expected, rel=1e-12, nan_ok=True), part


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x[0]^2", r"Write a power with '\*\*'"),
        ("X[0]", "Did you mean 'x'"),
        ("y", r"unknown name 'y'.* The variables are x\[0\], x\[1\]"),
        ("x[j]", "'j' where a whole number"),
        ("x[" + "-" * 60 + "1]", "nested more than 50"),
        ("sqr(x[0])", "Did you mean 'sqrt'"),
        ("np.sin(x[0])", "Write just 'sin'"),
        ("sin", "without brackets"),
        ("pi(2)", "no function"),
        ("sin(1, 2)", "gives 'sin' 2 arguments"),
        ("min()", "gives 'min' 0 arguments"),
        ("min(1)", "needs several"),
        ("x**2", "one number is needed"),
        ("x[6]", "reads index 6"),
        ("x[-7]", "reads index -7"),
        ("sum(x[2:9])", "reads index 9"),
        ("sum(x[i + 1] for i in range(n))", "reads index 6"),
        ("sum(x[i * j] for i in range(4) for j in range(i))", "reads index 6"),
        ("x[1.5]", "whole number"),
        ("x[n / 2]", "whole number"),
        ("x[1 // 0]", "divides by 0"),
        ("sum(x[1:] - x)", "lengths 5 and 6"),
        ("sum(x[::-1])", "stride"),
        ("sum(1 for x in range(2))", "name is taken"),
        ("sum(1 for i in range(2) if i)", "loop other than"),
        ("2 x", "not a formula"),
        ("1 # + 2", "no comments"),
        (" ", "is empty"),
        ("1" + " " * 10_000, "longer than 10,000"),
        ("-" * 60 + "1", "nested more than 50"),
        ("(" * 300 + "1" + ")" * 300, "not a formula"),
        ("1+" * 1200 + "1", "more than 1000 terms"),
        ("1+" * 4900 + "1", "terms in a row"),
        ("sum(1 for i in range(9999) for j in range(9999))", "more than 5,000,000 terms"),
        ("sum(1 for i in range(99999999999999999999))", "too large"),
        ("sum(1 " + "".join(f"for i{k} in range(1) " for k in range(9)) + ")", "than 8 loops"),
    ],
    ids=lambda text: text[:30],
)
def test_errors_say_what_is_wrong(text, message):
    with pytest.raises(InputError, match=message):
        of_vector(text)


def test_a_long_sum_is_not_deep():
    assert of_vector("+".join(["x[2]"] * 1000))(X) == 2000


@pytest.mark.parametrize(
    "text",
    [
        *("__import__('os')", "x.shape", "(lambda: 1)()", "'text'", "[1, 2][0]", "f'{x}'"),
        *("(y := 1)", "_float(1)", "_a0[0]", "sin(x=1)", "sin(*x)", "1j", "True", "1 << 2"),
        *("range(3)", "1 in x", "x[0, 1]", "x[0][0]", "sum(v for v in open('f'))", "1\0"),
    ],
)
def test_nothing_but_arithmetic_is_allowed(text):
    with pytest.raises(InputError):
        of_vector(text)


def test_an_accepted_index_is_in_range_and_a_refused_one_is_not():
    rng = random.Random(1)

    def whole(names):
        first, second = (rng.choice([*names, "n", "1", "2", "3", "-2"]) for _ in range(2))
        return rng.choice([first, f"({first} {rng.choice('+-*')} {second})", f"{first} // 2"])

    outcomes = set()
    for _ in range(300):
        text = (
            f"sum(x[{whole('ij')}] for i in range({whole('')}, {whole('')}) "
            f"for j in range({whole('i')}, {whole('i')}, {rng.choice('12')}))"
        )
        try:
            expected = eval(text, {"x": X, "n": len(X)})
        except IndexError:
            outcomes.add("refused")
            with pytest.raises(InputError, match="reads index"):
                of_vector(text)
        else:
            outcomes.add("accepted")
            assert of_vector(text)(X) == pytest.approx(expected), text
    assert len(outcomes) == 2


TOKENS = "x n i v 0 1 7 2.5 1e999 + - * / // % ** ( ) [ ] : , < == . sum( min( sin( len( range( x["
TOKENS = [*TOKENS.split(), " for ", " in ", " if ", " else ", " not ", " for i in range(n))"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.one_of(st.text(max_size=20), st.lists(st.sampled_from(TOKENS), max_size=12).map("".join)))
@pytest.mark.filterwarnings("ignore:invalid")
def test_any_text_gives_a_number_or_an_input_error(text):
    try:
        function = of_vector(text)
    except InputError:
        return
    with np.errstate(all="ignore"):
        assert isinstance(function(X), float)
