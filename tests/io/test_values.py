"""What cells mean."""

import numpy as np
import pandas as pd
import pytest

from tabsift.io import ReadOptions, read_for_schema, read_source, read_table
from tabsift.runtime.errors import InputError
from tabsift.table import UNSEEN, learn_table


@pytest.fixture
def column(save):
    """Read cells as a column of a table, beside another column if one is given."""

    def column(cells, beside=None, separator=";", **options):
        rows = zip(cells, beside or [1] * len(cells), "ab" * len(cells), strict=False)
        path = save([["x", "other", "class"], *map(list, rows)], separator=separator)
        series = read_table(path, **options)[0]["x"]
        return [None if pd.isna(value) else value for value in series]

    return column


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1.234,25", "7"], [1.5, 1234.25, 7]),
        (["1,234.5", "12,345,678", "1,23,456"], [1234.5, 12345678, 123456]),
        (["1\u00a0234,5", "1’234", "1\u202f000"], [1234.5, 1234, 1000]),
        (["$1,200", "-$3", "$ 45,000"], [1200, -3, 45000]),
        (["1.200 €", "3 €"], [1200, 3]),
        (["12.5%", "7 %", "0"], [0.125, 0.07, 0]),
        (["−3", "(4.5)", "6-", "+1e3", "１２"], [-3, -4.5, -6, 1000, 12]),
        (["70 kg", "81.5kg", "64"], [70, 81.5, 64]),
        (["1,250", "7", "12,345"], [1250, 7, 12345]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["1", "?", "NA", "n/a", "#DIV/0!", "None", "-", "NaN", "2"], [1, *[None] * 7, 2]),
    ],
)
def test_numbers(cells, numbers, column):
    assert column(cells) == numbers


def test_an_ambiguous_mark_is_settled_by_the_file_or_refused(column):
    cells = ["1,234", "5,678"]
    with pytest.raises(InputError, match=r"'1,234' in data row 0.*--decimal"):
        column(cells)
    assert column(cells, beside=["0,5", "2"]) == column(cells, decimal=",") == [1.234, 5.678]
    assert column(cells, beside=["0.5", "2"]) == column(cells, separator=",") == [1234, 5678]
    assert column(["1.234", "5.678"], separator="\t") == [1.234, 5.678]
    assert column(["1.234", "950"], beside=["0,5", "2"]) == [1234, 950]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["about 3", *(n / 4 for n in range(20))], "'about 3' in data row 0"),
        (["$1.5", "€2.5"], "mixes the units"),
    ],
)
def test_measurements_with_a_mistake_are_refused(cells, message, column):
    with pytest.raises(InputError, match=message):
        column(cells)
    assert column(cells, categorical="x") == list(map(str, cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["0012", "12", "0450"],
        ["1", "2", "3+", "1", "2", "1"],
        ["12345678901234567891", "12345678901234567892"],
        ["1.2.10", "1.3.11"],
        ["10-19", "20-29"],
        ["None", "Attached", "Detached"],
        ["NA", "EU", "APAC"],
        ["+", "-"],
    ],
)
def test_categories_survive(cells, column):
    assert column(cells) == cells


def test_markers_among_categories_follow_the_file(column):
    assert column(["red", "NA", "?", "N/A", "null"]) == ["red", None, None, None, None]
    assert column(["red", "None"], beside=[1, "None"]) == ["red", None]
    assert column(["Chad", "NA", "Peru"], beside=[1, "", 2]) == ["Chad", "NA", "Peru"]
    assert column(["?", "none", "x"], missing=["x"]) == ["?", "none", None]
    assert column(["-999.0", "-999", "2"], missing=["-999"]) == [None, None, 2]


def test_spellings_of_a_category_are_one(column):
    cells = [
        "paris",
        "Paris",
        " Paris",
        "PARIS.",
        "Zu\u0308rich",
        "Zürich",
        "Zürich",
        "New  York",
        "New York",
    ]
    assert column(cells) == ["Paris"] * 4 + ["Zürich"] * 3 + ["New  York"] * 2
    assert column(["Aa", "AA", "aa"], keep_case=True) == ["Aa", "AA", "aa"]
    assert column(letters := list("abcdefghijklABCDEFGHIJKL")) == letters
    assert column(["007", "12"], numeric="x") == [7, 12]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-01-31"],
        ["01/02/2024", "31/01/2024"],
        ["2/1/24", "1/31/24"],
        ["01.02.2024", "31.01.24"],
        ["2024/2/1", "31 Jan 2024"],
        ["February 1st, 2024", "Wed, 31-Jan-24"],
        ["2024-02-01T02:00:00+02:00", "1/31/2024 12:00 AM"],
    ],
)
def test_dates(cells, column):
    assert column(cells) == [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-01-31")]


def test_an_ambiguous_date_is_settled_by_the_file_or_refused(column):
    cells = ["01/02/24 3:30 pm", "03/04/24"]
    with pytest.raises(InputError, match=r"'01/02/24 3:30 pm'.*--date-order"):
        column(cells)
    assert column(cells, beside=["13/01/2024", "14/01/2024"])[0] == pd.Timestamp("2024-02-01 15:30")
    assert column(cells, date_order="mdy")[1] == pd.Timestamp("2024-03-04")
    assert column(cells, date_order="ymd")[1] == pd.Timestamp("2003-04-24")


def test_python_and_the_command_line_see_one_table(loans, save, assert_same):
    X, y = read_table(save(loans))
    assert [dtype.kind for dtype in X.dtypes] == list("OffMOO")
    assert_same(learn_table(X, y), read_source(save(loans)).table)
    assert list(read_table(save(loans), ignore=["ID,city"])[0]) == ["amount", "change", "opened", "branch"]


def test_unlabelled_rows_are_set_aside(loans, save):
    loans[3][-1], loans[8][-1] = "", "?"
    source = read_source(save(loans))
    assert (source.unlabelled.tolist(), source.positions[:3].tolist(), source.n_rows) == (
        [2, 7],
        [0, 1, 3],
        40,
    )
    with pytest.raises(InputError, match="2, 7"):
        learn_table(*read_table(save(loans)))


def test_choosing_the_target(loans, save):
    assert read_source(save(loans), ReadOptions(target=" BRANCH")).target == "branch"
    with pytest.raises(InputError, match="Did you mean 'approved'"):
        read_source(save(loans), ReadOptions(target="aproved"))
    backwards = [row[::-1] for row in loans]
    with pytest.raises(InputError, match="Candidates: 'approved', 'branch', 'city'"):
        read_source(save(backwards))
    backwards[0][0] = "Label"
    assert read_source(save(backwards)).target == "Label"
    with pytest.raises(InputError, match="measurements"):
        read_source(save(loans), ReadOptions(target="amount", task="classes"))


def test_new_rows_are_read_in_the_terms_of_a_schema(save):
    rows = "id,size,zone,rooms,code,class\nr1,1.5,EU,3,0012,1\nr2,2.5,NA,4,0450,0\nr3,4,EU,3,0012,0\n"
    schema = read_source(save(rows), ReadOptions(categorical="rooms", ignore="id")).table.schema
    source = read_for_schema(save("CODE;rooms; Zone ;size\n450;4.0;NA;0,5\n;9;eu;\n"), schema)
    np.testing.assert_array_equal(source.table.cells, [[0.5, 1, 1, 1], [np.nan, 0, UNSEEN, np.nan]])
    assert (source.target, source.positions.tolist()) == ("", [0, 1])
    assert read_for_schema(save(rows), schema).table.labels.tolist() == [0, 1, 1]
    with pytest.raises(InputError, match=r"lacks 2 columns.*'rooms', 'code'"):
        read_for_schema(save("size,zone\n1,EU\n"), schema)
    with pytest.raises(InputError, match="'size' holds numbers, but has 'big'"):
        read_for_schema(save("size,zone,rooms,code\nbig,EU,3,12\n"), schema)


def test_fixed_kinds_travel_with_the_frame(loans, save, assert_same):
    X, y = read_table(save(loans), categorical="id")
    assert_same(learn_table(X, y), read_source(save(loans), ReadOptions(categorical="id")).table)
    assert learn_table(X.iloc[:30], y[:30]).schema.names[0] == "id"


def test_a_frame_that_pandas_read_has_dates_and_repeated_identifiers(loans, save):
    frame = pd.read_csv(save(loans)).assign(id=np.arange(40) // 1.5 * 17)
    schema = learn_table(frame.iloc[:, :-1], frame["approved"]).schema
    assert (schema.set_aside[0].name, schema.columns[2].kind) == ("id", "date")
