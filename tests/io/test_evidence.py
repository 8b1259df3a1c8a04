"""A guess that can change a result is made on evidence, or stops with a message."""

import datetime as dt
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tabsift.io import ReadOptions, read_source, read_table
from tabsift.io.values import columns
from tabsift.runtime.errors import InputError
from tabsift.table import Kind, learn_table


@pytest.fixture
def classes(save):
    def classes(counts, **options):
        labels = [label for label, count in counts.items() for _ in range(count)]
        rows = [["x", "class"], *([n / 8, label] for n, label in enumerate(labels))]
        return set(read_source(save(rows), ReadOptions(**options)).table.schema.classes)

    return classes


@pytest.mark.parametrize(
    "counts",
    [
        {"hid": 90, "hId": 90, "had": 90, "hAd": 3},
        {"MW": 90, "mW": 9},
        {"a": 30, "A": 20, "b": 30},
        {"AA": 25, "Aa": 50, "aA": 20, "aa": 25},
    ],
)
def test_classes_that_differ_in_case_stay_apart(counts, classes):
    assert classes(counts) == set(counts)


@pytest.mark.parametrize(
    ("counts", "merged"),
    [
        ({"yes": 60, "Yes": 40, "no": 50}, {"yes", "no"}),
        ({"M": 40, "m": 30, "F": 50, "f": 20}, {"M", "F"}),
        ({"cat": 90, "Cat": 9, "cAT": 1, " cat.": 3, "dog": 50}, {"cat", "dog"}),
    ],
)
def test_stray_spellings_merge(counts, merged, classes):
    assert classes(counts) == merged


@pytest.mark.parametrize("pair", [("CAT", "Cat"), ("polish", "Polish")])
def test_unclear_classes_stop_with_the_two_options(pair, classes):
    counts = {pair[0]: 50, pair[1]: 40, "other": 30}
    with pytest.raises(InputError, match=f"'{pair[1]}' and '{pair[0]}'.*--merge-case.*--keep-case"):
        classes(counts)
    assert classes(counts, keep_case=True) == set(counts)
    assert classes(counts, merge_case=True) == {pair[0], "other"}


@pytest.mark.parametrize("first", [["P0", "n.d.", "", "", "rare"], ["P0", "", "", "late", "rare"]])
def test_a_sparse_first_row_is_data(first, save):
    rows = [
        ["name", "a", "b", "c", "class"],
        first,
        *([f"P{n}", n / 8, n / 4, n / 2, "ab"[n % 2]] for n in range(1, 30)),
    ]
    source = read_source(save(rows), ReadOptions(missing=["n.d.", "late"] if "late" in first else None))
    assert (source.n_rows, source.table.schema.classes[0]) == (30, "rare")


def numbers_and(strays, low, high, n_values=40):
    rng = random.Random(0)
    values = [str(rng.randint(low, high)) for _ in range(n_values)]
    return [rng.choice(values) for _ in range(300)] + strays


@pytest.mark.parametrize("extension", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("primary", numbers_and(["V57", "E888", "250.83", "V45"], 3, 999)),
        ("item", numbers_and(["85123A", "POST", "84029G", "DOT"], 100, 99_999)),
        ("area", numbers_and(["abroad", "no fixed abode"], 10_000, 99_999)),
        ("ProductCode", numbers_and(["gift"], 1, 5_000)),
    ],
)
def test_codes_with_a_few_words_are_categories(name, cells, extension, tmp_path):
    frame = pd.DataFrame({name: cells, "class": np.resize(["a", "b"], len(cells))})
    getattr(frame, f"to_{extension}")(path := tmp_path / f"t.{extension}", index=False)
    assert read_table(path)[0][name].tolist() == cells
    assert read_source(path, ReadOptions(group="none")).table.schema.columns[0].is_category


@pytest.mark.parametrize(
    "cells", [numbers_and(["refused"], 18, 90), numbers_and(["O5"], 1, 99), numbers_and(["old"], 1950, 2020)]
)
def test_measurements_with_a_few_words_still_stop(cells, save):
    with pytest.raises(InputError, match="holds numbers, but has"):
        read_source(save([["x", "class"], *([cell, "ab"[n % 2]] for n, cell in enumerate(cells))]))


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "object"])
def test_long_codes_never_merge(dtype, tmp_path):
    codes = [2**60 + n % 3 for n in range(30)]
    frame = pd.DataFrame({"acct": pd.array(codes, dtype), "class": ["a", "b"] * 15})
    if dtype == "Int64":
        frame.loc[29, "acct"] = None
    frame.to_parquet(tmp_path / "t.parquet")
    for table in (learn_table(frame[["acct"]], frame["class"]), read_source(tmp_path / "t.parquet").table):
        assert list(map(str, table.schema.columns[0].categories)) == list(map(str, codes[:3]))
        assert table.cells[:4, 0].tolist() == [0, 1, 2, 0]


def test_lists_and_records_are_set_aside(tmp_path):
    frame = pd.DataFrame(
        {"x": [0.5, 1.5], "tags": [["a"], []], "about": [{"a": 1}, {"a": 2}], "v": list(np.eye(2))}
    )
    arrow = pa.Table.from_pandas(frame)
    far = pa.StructArray.from_arrays([pa.array([2**62, 1], pa.timestamp("us"))], ["at"])
    parquet.write_table(
        arrow.append_column("far", far).append_column("class", [["a", "b"]]), tmp_path / "t.parquet"
    )
    source = read_source(tmp_path / "t.parquet")
    source.write(tmp_path / "o.csv")
    frames = frame, arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype), read_table(tmp_path / "t.parquet")[0]
    for table in (source.table, *(learn_table(X, ["a", "b"]) for X in frames)):
        assert (table.schema.names, {column.kind for column in table.schema.set_aside}) == (
            ["x"],
            {Kind.NESTED},
        )


def test_an_ordered_category_is_ranked(tmp_path):
    sizes = pd.Categorical(["L", "S", None, "XL"], ["S", "M", "L", "XL"], ordered=True)
    frame = pd.DataFrame({"size": sizes, "class": list("abab")})
    frame.to_parquet(path := tmp_path / "t.parquet")
    for table in (
        learn_table(frame[["size"]], frame["class"]),
        read_source(path).table,
        learn_table(*read_table(path)),
    ):
        np.testing.assert_array_equal(table.cells[:, 0], [2, 0, np.nan, 3])
        assert (table.schema.is_category[0], table.schema.columns[0].show(1.5)) == (False, "M")


def test_times_are_shown_as_times(save):
    moments = [dt.timedelta(minutes=1072 + 7 * n) for n in range(30)]
    rows = [[str(moment)[:-3], str(moment * 2), n % 2] for n, moment in enumerate(moments)]
    path = save([["at", "wait", "class"], *rows])
    frame = pd.read_csv(path)
    for table in (
        read_source(path).table,
        learn_table(*read_table(path)),
        learn_table(frame.iloc[:, :2], frame["class"]),
    ):
        assert [column.show(column.low) for column in table.schema.columns] == ["17:52", "1 day, 11:44:00"]


def test_spaces_are_kept_in_cells_beside_quoted_text(save):
    source = read_source(save('note,code,label\n"he said, ""hi""", a,x\nplain, b,y\n'))
    assert source.text() == [['he said, "hi"', " a", "x"], ["plain", " b", "y"]]


@pytest.mark.parametrize("seed", range(6))
def test_the_quick_reading_of_plain_numbers_equals_the_careful_one(seed, save, monkeypatch):
    rng = random.Random(seed)
    odd = [
        "",
        "?",
        "NA",
        "007",
        "1.000",
        "1.250",
        "-0.5",
        "1e3",
        "5.",
        " 4",
        "0x1F",
        "0",
        "1" * 17,
        "+3",
        "nan",
    ]

    def column():
        make = rng.choice(
            [lambda: rng.randint(-9, 99), lambda: f"{rng.uniform(1, 99):.{rng.choice([1, 3])}f}"]
        )
        stray = rng.choice(odd)
        return [stray if rng.random() < 0.15 else make() for _ in range(12)]

    rows = zip(*(column() for _ in range(60)), "ab" * 6, strict=True)
    path = save([[*(f"c{n}" for n in range(60)), "class"], *map(list, rows)], separator=rng.choice(",;"))
    options = {"ignore": [], "header_row": 1, "totals": "keep"}
    while True:  # Leave out the columns that are refused.
        try:
            quick = read_table(path, **options)[0]
            break
        except InputError as error:
            options["ignore"].append(str(error).split("'")[1])
    monkeypatch.setattr(columns, "read_plain_numbers", lambda *_: {})
    careful = read_table(path, **options)[0]
    pd.testing.assert_frame_equal(quick, careful, check_exact=True)
    assert (quick.attrs, quick.shape[1] > 40) == (careful.attrs, True)


@pytest.mark.parametrize(("last", "n_rows"), [(["", "1,087.5", 435], 30), (["", "1,087.5", 436], 31)])
def test_a_last_row_of_sums_is_no_data(last, n_rows, save):
    rows = [["name", "x", "y"], *([f"P{n}", 2.5 * n, n] for n in range(30)), last]
    assert read_source(save(rows), ReadOptions(target="x")).n_rows == n_rows


def test_amounts_and_dates_in_a_frame_are_read_as_in_its_file(save, assert_same):
    rows = [[f"{60 + 3 * n} kg", f"${n * 150:,}.50", f"{1 + n}/02/2024", "ab"[n % 2]] for n in range(25)]
    frame = pd.read_csv(path := save([["weight", "price", "day", "class"], *rows]))
    table = learn_table(frame.iloc[:, :3], frame["class"])
    assert_same(table, read_source(path).table)
    assert ([c.unit for c in table.schema.columns], table.schema.conventions.date_order) == (
        ["kg", "$", ""],
        "dmy",
    )


def test_groups_times_and_weights_travel_with_the_frame(save):
    rows = [
        ["ward", "day", "w", "x", "class"],
        *([n % 3, n // 2, 1 + n % 2, n / 8, n % 2] for n in range(12)),
    ]
    table = learn_table(*read_table(save(rows), group="ward", time="day", weight="w"))
    assert (table.rows.group_name, table.rows.time_name, table.rows.weight_name) == ("ward", "day", "w")


def test_timestamps_in_nanoseconds_stay_numbers(tmp_path):
    frame = pd.DataFrame({"at": 17 * 10**17 + np.arange(30) * 10**9, "class": ["a", "b"] * 15})
    frame.to_parquet(tmp_path / "t.parquet")
    for table in (learn_table(frame[["at"]], frame["class"]), read_source(tmp_path / "t.parquet").table):
        assert table.schema.columns[0].kind is Kind.NUMBER
