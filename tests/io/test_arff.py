import arff
import pandas as pd
import pytest

from tabsift.io import read_cells, read_source, read_table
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
