import pytest

from annealer.errors import InputError
from annealer.files import Columns, read_table

CITIES = Columns(
    {"name": ["city", "id"], "x": [], "y": [], "lat": ["latitude"], "lon": ["lng"]},
    required=[("x", "y"), ("lat", "lon")],
)


def read(path):
    table = read_table(path, CITIES)
    return table.text("name"), table.numbers("x").tolist(), table.numbers("y").tolist()


@pytest.mark.parametrize(
    "content",
    [
        "name,x,y\nSão Paulo,1234.5,-2\n東京,0.25,2185",
        "name;x;y\nSão Paulo;1234,5;-2\n東京;0,25;2185\n",
        "name;x;y\nSão Paulo;1.234,5;−2\n東京;0,25;2.185\n",
        "name\tx\ty\nSão Paulo\t1 234,5\t-2\n東京\t0,25\t2185\n",
        'name,x,y\nSão Paulo,"1,234.5",-2\n東京,0.25,"2,185"\n',
        'name x y\n"São Paulo"  1234.5 -2\n東京 0.25\t2185\n',
        " Y (km) , ID,City , X,note\n-2,1, São Paulo ,1234.5,a;b\n2185,2,東京,0.25\n",
        "Stops by x and y; 2024,,\n,,\nname,x,y,\nSão Paulo,1234.5,-2,,\n\n , ,\n東京,1/4,2185\n",
    ],
)
def test_files_as_people_save_them(save, content):
    assert read(save(content)) == (["São Paulo", "東京"], [1234.5, 0.25], [-2, 2185])


def test_semicolons_imply_decimal_commas(save):
    assert read(save("name;x;y\na;52,520;13,405")) == (["a"], [52.52], [13.405])
    assert read(save("name;x;y\na;52.520;13.405")) == (["a"], [52.52], [13.405])


def test_the_other_set_of_columns(save):
    table = read_table(save('Latitude,lng,x,note\n\n1,2,,"a\nb"\n3,,,'), CITIES)
    assert [name for name in CITIES.synonyms if name in table] == ["lat", "lon"]
    assert table.numbers("lon", empty=0).tolist() == [2, 0]
    assert (len(table), table.lines.tolist()) == (2, [3, 5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "csv: the file has no data"),
        ("name,x,y\n", ":1: there are no rows"),
        ("title\nname,x,z\na,1,2", ":2: expected a header .*'x' and 'y', or 'lat' and 'lon'"),
        ("name,x,y,lat,lon\na,1,2,3,4", ":1: .* as well as"),
        ("name,x,X,y\na,1,2,3", ":1: two columns are called 'x'"),
        ("name,x,y\na,1,2\n\nb,NaN,2", ":4: in column 'x', 'NaN' is not a number"),
        ("name,x,y\na,1,2\nb,3", ":3: in column 'y', an empty cell"),
        ("name,x,y\na,1,5,2,5", ":2: expected 3 cells, but found 5"),
        ("# name x y z\na 1 2 3", ":2: expected 5 cells, but found 4"),
        ('name,x,y\na,1,2\nb,"3,4\nc,5,6', ":3: .* quote"),
        ("name\tx\ty\na\t1,234\t2", ":2: .* could be 1234 or 1.234"),
        ("name;x;y\na;1.234;2,5", ":2: .* could be 1234 or 1.234"),
        ("name,x,y\na,1,2\nb,3,4\nTotal,4,6", ":4: this row is the total"),
    ],
)
def test_faults_name_their_cause_and_line(save, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content))
