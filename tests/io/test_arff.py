import arff
import pandas as pd
import pytest

from tabsift.io import ReadOptions, read_cells, read_source, read_table
from tabsift.io.formats.arff import read
from tabsift.runtime.errors import InputError

HEADER = """% A comment
@RELATION 'a b'
@attribute 'first size' integer [1,10]
@attribute\tanswer\t{ no, '?', 'it\\'s, so', NA}  % A remark
@attribute seen date "dd/MM/yyyy"
@attribute kind {2, 1, unused}
@data
"""


def test_dense_and_sparse_rows(save):
    rows = "1.50 , '?',01/02/2024, 1\n?,?,?,2,{3}\n{1 'it\\'s, so', 2 03/04/2024}\n4\tNA\t?\t1 % A remark\n"
    X, y = read_table(save(HEADER + rows, "t.arff"))
    assert X["first size"].fillna(-1).tolist() == [1.5, -1, 0, 4]
    assert X["answer"].cat.categories.tolist() == ["no", "?", "it's, so", "NA"]
    assert X["answer"].cat.codes.tolist() == [1, -1, 2, 3]
    assert X["seen"][0] == pd.Timestamp("2024-02-01")
    assert (y.tolist(), y.cat.categories.tolist()) == (["1", "2", "2", "1"], ["2", "1", "unused"])


def test_a_date_that_a_sparse_row_leaves_out():
    data = b"@relation r\n@attribute d date dd.MM.yyyy\n@attribute c {x,y}\n@data\n{0 01.01.1970}\n{1 y}\n"
    assert read(data, ReadOptions()).column("d").text.to_pylist() == ["01.01.1970", "01.01.1970"]
    assert read(data, ReadOptions(), omitted_date="0").column("d").text.to_pylist() == ["01.01.1970", "0"]


def test_keel_declares_its_inputs_and_output(save):
    header = "@relation r\n@attribute Kind{a,b}\n@attribute x real[0.0, 9.0]\n@attribute y integer [0,9]\n"
    source = read_source(
        save(header + "@inputs x\n@outputs Kind\n@data\na, 1.5, 1\nb, <null>, 2\nb, 2, 1\n", "t.dat")
    )
    assert (source.target, source.table.schema.names, source.text([1])) == ("Kind", ["x"], [["b", ""]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,no,?\n", "Line 8 has 3 values"),
        (HEADER + "1,'no,?,1\n", "Line 8 has a quote"),
        (HEADER + "{9 1}\n", "Line 8 is not a sparse row"),
        (HEADER + "big,no,?,1\n", "holds numbers, but has 'big'"),
        (HEADER.replace("integer", "relational"), "Line 3 should give"),
        (HEADER.replace("@data", ""), "no @data"),
    ],
)
def test_faults_name_their_place(text, message, save):
    with pytest.raises(InputError, match=message):
        read_source(save(text, "t.arff"))


def test_another_reader_agrees_with_what_is_written(loans, save, tmp_path):
    rows = [row[:3] + row[4:] for row in loans]  # It has no dates.
    read_source(save(rows)).write(tmp_path / "t.arff")
    loaded = arff.loads((tmp_path / "t.arff").read_text("utf-8"))
    assert loaded["data"] == [[None if cell == "" else cell for cell in row] for row in rows[1:]]
    assert read_cells(tmp_path / "t.arff")[0] == [name for name, _ in loaded["attributes"]]


@pytest.mark.parametrize(
    ("declaration", "cell", "moment"),
    [
        ('"MM/dd/yy"', "01/02/75", "1975-01-02"),
        ('"M.d.yyyy"', "1.2.2020", "2020-01-02"),
        ('"M/d/yyyy"', "1/2/2020", "2020-01-02"),
        ('"dd/MM/yyyy" % day first', "01/02/2020", "2020-02-01"),
        ('"MM/dd/yyyy hh:mm a"', "'01/02/2020 01:00 PM'", "2020-01-02 13:00"),
        ("\"EEE, d MMMM yyyy 'at' H:mm Z\"", "'Thu, 2 January 2020 at 3:00 +0200'", "2020-01-02 01:00"),
        ("yyyyMMdd", "20200102", "2020-01-02"),
        ("", "2020-01-02T03:04:05", "2020-01-02 03:04:05"),
    ],
)
def test_dates_follow_their_declared_format(declaration, cell, moment, save):
    text = f"@relation r\n@attribute d date {declaration}\n@attribute c {{x,y}}\n@data\n{cell},x\n{{1 y}}\n"
    assert read_table(save(text, "t.arff"))[0]["d"].tolist() == [pd.Timestamp(moment), pd.Timestamp(0)]


def test_rows_are_split_and_weighted_as_weka_does(save, tmp_path):
    header = "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute c {x y}\n@data\n"
    rows = "1 2,x\n3,4,y,\n5,6,x, {2.5} % c\n{0 7,2 y}, {3}\n9\t1\tx {4}\n"
    source = read_source(save(header + rows, "t.arff"))
    assert source.table.cells.tolist() == [[1, 2], [3, 4], [5, 6], [7, 0], [9, 1]]
    source.write(tmp_path / "o.arff", [4, 2, 1], ["a", "c"])
    source.write(tmp_path / "o.csv", [4, 2, 1], ["a", "c"])
    assert source.table.rows.weights.tolist() == [1, 1, 2.5, 3, 4]
    assert (tmp_path / "o.arff").read_text().endswith("@data\n9,x,{4}\n5,x,{2.5}\n3,y,{1}\n")
    assert (tmp_path / "o.csv").read_text() == "a,c,weight\n9,x,4\n5,x,2.5\n3,y,1\n"


@pytest.fixture
def middle(save):
    rows = [[f"P{n}", n / 8, "yn"[n % 2], "pq"[n % 3 > 0]] for n in range(30)]
    return read_source(save([["id", "x", "outcome", "class"], *rows]), ReadOptions(target="outcome"))


def test_written_arff_ends_with_its_target_and_has_no_strings(middle, tmp_path):
    middle.write(path := tmp_path / "o.arff")
    attributes = dict(arff.loads(path.read_text())["attributes"])
    assert (list(attributes), "STRING" in attributes.values()) == (["id", "x", "class", "outcome"], False)
    assert (read_source(path).target, read_source(path).identifiers) == ("outcome", ["id"])


def test_written_keel_has_no_identifier_among_its_inputs(middle, tmp_path):
    middle.write(path := tmp_path / "o.dat")
    assert "@inputs x, class\n@outputs outcome\n" in path.read_text()


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("blood pressure", [1, 3], "no quoting.*'blood pressure'"),
        ("city", ["Rome", "Paris, TX"], "no quoting.*'Paris, TX'"),
        ("day", ["2024-01-01", "2024-01-02"], "no dates"),
    ],
)
def test_what_keel_cannot_read_is_refused(name, cells, message, save, tmp_path):
    source = read_source(save([[name, "class"], [cells[0], "a"], [cells[1], "b"]]))
    with pytest.raises(InputError, match=message):
        source.write(tmp_path / "o.dat")
    assert not (tmp_path / "o.dat").exists()
