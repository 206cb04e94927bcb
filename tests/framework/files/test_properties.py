"""Whatever a file holds, only InputError escapes; whatever we write, we read back."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annealer import files
from annealer.errors import InputError

quick = settings(max_examples=120, derandomize=True, database=None, deadline=None)

COLUMNS = files.Columns({"name": [], "x": [], "y": []}, required=[("x", "y")])
TOKENS = [*"\n\n\n,,,;\t  \"#%-./'012axyé\r\f\u00a0", "nan", "inf", "1,234", "1e999", "9" * 30]
TOKENS += ["x,y\n", "from to\n", "1,2\n", "1 2\n", "weight"]

contents = st.lists(st.sampled_from(TOKENS), max_size=25).map("".join) | st.binary(max_size=20)
labels = st.text("ab1 ,;|\t\n\"'=+-@#%é東", min_size=1, max_size=5).filter(lambda s: s == s.strip())
numbers = st.floats(allow_nan=False, allow_infinity=False)


def read_everything(path):
    """Yield what each reader makes of the file, as numbers and their lines, or its error."""

    def table():
        table = files.read_table(path, COLUMNS)
        return table.numbers("x"), table.lines

    def edges():
        edges = files.read_edges(path)
        return edges.sources if edges.weights is None else edges.weights, edges.lines

    def rows():
        return files.read_rows(files.read_text(path), file=path, comments="#")

    def flat():
        return files.read_numbers(files.read_text(path), file=path, count=2), [1, 1]

    for read in table, edges, rows, flat, lambda: files.read_matrix(path, empty=0)[1:]:
        try:
            yield read()
        except InputError as error:
            yield error


@quick
@given(content=contents)
def test_any_file_gives_finite_numbers_or_an_input_error(save, content):
    path = save(content)
    for outcome in read_everything(path):
        if isinstance(outcome, InputError):
            assert outcome.file == path
        else:
            values, lines = outcome
            assert np.isfinite(values).all()
            assert len(values) == len(lines)


@quick
@given(rows=st.lists(st.tuples(labels, numbers, numbers), min_size=1, max_size=4))
def test_tables_read_back(save, rows):
    files.write_csv(path := save(""), ["name", "x", "y"], rows)
    table = files.read_table(path, COLUMNS)
    assert list(zip(table.text("name"), *map(table.numbers, "xy"), strict=True)) == rows


@quick
@given(rows=st.lists(st.tuples(labels, labels, numbers), min_size=1, max_size=4))
def test_edges_read_back(save, rows):
    files.write_csv(path := save(""), ["source", "target", "weight"], rows)
    names, sources, targets, weights, _ = files.read_edges(path)
    edges = zip(sources, targets, weights, strict=True)
    assert [(names[source], names[target], weight) for source, target, weight in edges] == rows


@quick
@given(names=st.lists(labels, min_size=2, max_size=4, unique=True))
def test_matrices_read_back(save, names):
    values = np.arange(len(names) ** 2).reshape(len(names), -1) / -4
    rows = [[name, *row] for name, row in zip(names, values, strict=True)]
    files.write_csv(path := save(""), ["state", *names], rows)
    matrix = files.read_matrix(path)
    assert (matrix.labels, matrix.values.tolist()) == (names, values.tolist())
