from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tabsift import InputError, make_loans
from tabsift.table import UNSEEN, Kind, encode_table, learn_table
from tabsift.table.frames import take
from tests.tables import awkward_frame

CONTAINERS = {
    "nullable": lambda X: X.convert_dtypes(),
    "categories": lambda X: X.astype({"colour": "category", "shape": "category"}),
    "polars": pl.from_pandas,
    "arrow": lambda X: pa.Table.from_pandas(X),
    "objects": lambda X: X.to_numpy(dtype=object),
    "lists": lambda X: X.to_numpy(dtype=object).tolist(),
}


def kinds(X, y):
    schema = learn_table(X, y).schema
    return {column.name: column.kind for column in (*schema.columns, *schema.set_aside)}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_table(container):
    X, y = awkward_frame(0)
    expected, table = learn_table(X, y), learn_table(CONTAINERS[container](X), y.tolist())
    np.testing.assert_array_equal(table.cells, expected.cells)
    assert table.schema.is_category.tolist() == [False, False, False, True, True]
    assert table.labels.tolist() == expected.labels.tolist()


@pytest.mark.parametrize("container", ["nullable", "polars", "arrow", "objects"])
def test_subsets_come_back_in_their_own_container(container):
    X = CONTAINERS[container](awkward_frame(0)[0])
    subset = take(X, np.array([1, 5]), np.array([0, 3]))
    assert type(subset) is type(X)
    assert subset.shape == (2, 2)


def test_kinds_of_column():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "row": np.arange(60),
            "customerId": rng.choice(10**6, 60, replace=False),
            "salary": rng.choice(10**6, 60, replace=False),
            "name": [f"n{i}" for i in range(60)],
            "remark": [f"called about order {i % 25} today" for i in range(60)],
            "empty": np.nan,
            "ticked": ["x", None] * 30,
            "joined": pd.date_range("2020-01-01", periods=60),
            "dose": ["1.5", "?", "2.5"] * 20,
            "code": ["0012", "0013"] * 30,
        }
    )
    assert kinds(X, [0, 1] * 30) == {
        "row": Kind.IDENTIFIER,
        "customerId": Kind.IDENTIFIER,
        "salary": Kind.NUMBER,
        "name": Kind.IDENTIFIER,
        "remark": Kind.TEXT,
        "empty": Kind.CONSTANT,
        "ticked": Kind.CATEGORY,
        "joined": Kind.DATE,
        "dose": Kind.NUMBER,
        "code": Kind.CATEGORY,
    }


def test_dates_count_days_and_show_as_dates():
    table = learn_table(pd.DataFrame({"on": pd.to_datetime(["1970-01-03", "2024-02-29", None])}), [0, 1, 1])
    assert table.cells[0, 0] == 2
    assert [table.schema.columns[0].show(cell) for cell in table.cells[1:, 0]] == ["2024-02-29", "missing"]


def test_new_rows_match_by_name_and_keep_unseen_apart_from_missing():
    schema = learn_table(pd.DataFrame({"n": [1.5, 2.5], "c": ["a", "b"]}), [0, 1]).schema
    cells = encode_table(schema, pd.DataFrame({"c": ["b", "z", None], "n": [9, None, 1]}), by_name=True).cells
    np.testing.assert_array_equal(cells, [[9, 1], [np.nan, UNSEEN], [1, np.nan]])
    with pytest.raises(InputError, match="lacks 1 needed column: 'n'"):
        encode_table(schema, pd.DataFrame({"c": ["a"]}), by_name=True)


def test_a_split_learns_nothing_from_its_test_rows():
    X, y, _, _ = make_loans(60)
    train, test = np.arange(12, 42), np.arange(12)
    known, held_out = learn_table(X, y).split(train, test)
    alone = learn_table(X.iloc[train], y.iloc[train])
    assert known.schema.columns == alone.schema.columns
    np.testing.assert_array_equal(known.cells, alone.cells)
    np.testing.assert_array_equal(held_out.cells, encode_table(alone.schema, X.iloc[test]).cells)


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1.0], [2.0], [3.0]], ["a", None, "b"], "no label .* 1 row: 1"),
        ([[1.0], [2.0], [3.0]], [0.5, 1.7, 2.2], "measurements"),
        ([[1.0], [2.0]], ["a", "a"], "one class"),
        ([[1.0], [np.inf]], ["a", "b"], "'x0' has an infinite"),
        ([[1.0], [1.0]], ["a", "b"], r"x0 \(constant\)"),
        ([[1.0], [2.0]], ["a"], "2 rows but y has 1 label"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), [0, 1], "repeat: 'a'"),
    ],
)
def test_bad_input_names_its_cause(X, y, cause):
    with pytest.raises(InputError, match=cause):
        learn_table(X, y, task="classes")


@pytest.mark.parametrize(
    ("codes", "as_read"),
    [(["007", "7"], [7, 7]), (["1.10", "1.1"], [1.1, 1.1]), ([2**53, 2**53 + 1], [2.0**53, np.nan])],
)
def test_codes_that_a_reader_has_merged_into_one_number_are_refused(codes, as_read):
    schema = learn_table(pd.DataFrame({"code": pd.Categorical(codes * 2)}), list("abab")).schema
    with pytest.raises(InputError, match="cannot tell its categories"):
        encode_table(schema, pd.DataFrame({"code": as_read}))


def test_long_codes_that_a_gap_has_made_floats_are_still_found():
    codes = ["90071992547409931", "80071992547409931"]
    schema = learn_table(pd.DataFrame({"code": pd.Categorical(codes * 2)}), list("abab")).schema
    cells = encode_table(schema, pd.DataFrame({"code": [float(codes[1]), np.nan]})).cells
    np.testing.assert_array_equal(cells[:, 0], [1, np.nan])


def numeric_frame(seed):
    """Counts, counters, constants, long codes and heavy tails, in several types and with gaps."""
    rng, n = np.random.default_rng(seed), 120
    columns = {
        "fractions": rng.random(n).astype(np.float32),
        "late_fraction": np.append(np.arange(n - 1), 0.5),
        "counts": rng.integers(0, 40, n).astype(np.uint8),
        "visit_id": rng.integers(0, 10**6, n),
        "counter": rng.permutation(n),
        "long_codes": rng.integers(1, 4, n) + 2**60,
        "constant": np.full(n, 0.5),
        "empty": np.full(n, np.nan),
        "tail": np.exp(4 * rng.normal(size=n)),
    }
    gappy = {f"gappy_{name}": np.where(rng.random(n) < 0.3, np.nan, v) for name, v in columns.items()}
    return pd.DataFrame(columns | gappy), np.arange(n) % 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cells_at_once", [1, 500, 10**6])
def test_blocks_of_numbers_are_learned_as_single_columns_are(seed, cells_at_once, monkeypatch):
    X, y = numeric_frame(seed)
    nullable = X.astype({name: dtype.name.title().replace("Ui", "UI") for name, dtype in X.dtypes.items()})
    expected = learn_table(nullable, y)  # These types take no shortcut.
    monkeypatch.setattr("tabsift.table.given._CELLS_AT_ONCE", cells_at_once)
    table = learn_table(X, y)
    assert (table.schema.columns, table.schema.set_aside) == (
        expected.schema.columns,
        expected.schema.set_aside,
    )
    np.testing.assert_array_equal(table.cells, expected.cells)
    np.testing.assert_array_equal(encode_table(table.schema, X).cells, expected.cells)
    for column, cells in zip(table.schema.columns, table.cells.T, strict=True):
        assert column.is_category or (column.low, column.high) == (np.nanmin(cells), np.nanmax(cells))
    assert {column.name for column in table.schema.columns if column.stretch} == {"tail", "gappy_tail"}


def test_equal_rows_are_sought_again_only_when_the_cells_change():
    table = learn_table([[1.5, 1], [2.5, 2], [1.5, 1], [2.5, 3]], [0, 1, 1, 0])
    assert table.first_equal.tolist() == [0, 1, 0, 3]
    assert table.relabelled([0, 0, 1, 1]).first_equal is table.first_equal
    assert table.take(columns=[0]).first_equal.tolist() == [0, 1, 0, 1]
    assert replace(table, cells=np.arange(8.0).reshape(4, 2)).first_equal is None
