import json
import math

import pytest

from tabsift.io import read_source, read_table
from tabsift.runtime.errors import InputError

ROWS = [
    {"size": 1.5, "note": 'a " NaN', "label": "yes"},
    {"size": math.nan, "note": "NaN bread", "label": "no"},
    {"size": 2.5, "note": "NaN bread", "label": "no"},
]
LINES = [json.dumps(row) + "\n" for row in ROWS]


def test_the_nan_that_python_writes_is_a_missing_cell(tmp_path):
    (path := tmp_path / "t.jsonl").write_text("".join(LINES))
    X, _ = read_table(path)
    assert X["size"].isna().tolist() == [False, True, False]
    assert X["note"].tolist() == [row["note"] for row in ROWS]

    read_source(path).write(copy := tmp_path / "copy.jsonl", relabel={1: "yes"})
    assert copy.read_text() == LINES[0] + LINES[1].replace('"no"', '"yes"') + LINES[2]


@pytest.mark.parametrize("line", ["// exported today", '{"size": 1,}', '{"size": 1, "note": "open}'])
def test_a_line_that_is_not_json_is_named(line, tmp_path):
    (path := tmp_path / "t.jsonl").write_text("".join([*LINES[:2], "\n", line, "\n", LINES[2]]))
    with pytest.raises(InputError, match="line 4"):
        read_table(path)
