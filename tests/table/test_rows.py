"""Groups, times, weights and copies, as the gate finds them."""

import numpy as np
import pandas as pd
import pytest

from tabsift import InputError
from tabsift.table import Kind, Roles, learn_table
from tabsift.table.findings import reading_findings


def measured(n_rows=200, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.normal(size=n_rows).round(2), "b": rng.normal(size=n_rows).round(2)})
    return X.assign(colour=rng.choice(list("rgb"), n_rows)), pd.Series(rng.integers(0, 2, n_rows))


def test_pasted_rows_are_copies():
    X, y = measured()
    table = learn_table(pd.concat([X] * 3), pd.concat([y] * 3))
    assert table.rows.copies.tolist() == table.rows.units.tolist() == list(range(200)) * 3
    assert [finding.kind for finding in reading_findings(table)] == ["copies"]
    assert learn_table(pd.concat([X] * 3), pd.concat([y] * 3), roles=Roles(copies=False)).rows.units is None


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_values"), [(300, 3, 3), (5000, 6, 4), (400, 12, 2), (2000, 2, 40)]
)
@pytest.mark.parametrize("seed", range(3))
def test_equal_rows_among_few_categories_are_no_copies(n_rows, n_columns, n_values, seed):
    rng = np.random.default_rng(seed)
    shared = rng.integers(0, n_values, (n_rows, 1))
    own = rng.choice(n_values, (n_rows, n_columns), p=rng.dirichlet(np.full(n_values, 3)))
    X = pd.DataFrame(np.where(rng.random(own.shape) < 0.3, shared, own))
    assert X.duplicated().any()
    assert learn_table(X, rng.integers(0, 2, n_rows)).rows.copies is None


def test_a_few_rows_pasted_many_times_are_copies():
    X, y = measured(18)
    assert len(set(learn_table(pd.concat([X] * 25), pd.concat([y] * 25)).rows.copies)) == 18


def test_a_very_common_row_is_no_copy():
    X, y = measured(1000)
    X.iloc[:300] = [0.0, 0.0, "r"]
    copies = learn_table(X, y).rows.copies
    assert copies is None or len(set(copies[:300])) == 300


@pytest.mark.parametrize("name", ["id", "patient_nbr", "subject#", "CustomerID", "patient", "order_id"])
def test_a_repeating_identifier_is_the_group_and_no_feature(name):
    X, y = measured()
    table = learn_table(X.assign(**{name: np.arange(200) // 4}), y)
    assert table.schema.names == ["a", "b", "colour"]
    assert table.rows.groups.tolist() == (np.arange(200) // 4).tolist()
    assert [(found.kind, found.columns) for found in reading_findings(table)] == [("groups", (name,))]


@pytest.mark.parametrize(
    ("name", "n_values"), [("admission_type_id", 40), ("store_id", 8), ("subject", 9), ("age", 50)]
)
def test_a_code_for_a_few_kinds_stays_a_feature(name, n_values):
    X, y = measured()
    table = learn_table(X.assign(**{name: np.arange(200) % n_values}), y)
    assert name in table.schema.names and table.rows.groups is None


def test_the_inferred_group_can_be_overridden():
    X, y = measured()
    X = X.assign(id=np.arange(200) // 4)
    assert learn_table(X, y, roles=Roles(groups=False)).rows.groups is None
    by_colour = learn_table(X, y, roles=Roles(groups="colour"))
    assert by_colour.schema.names == ["a", "b"] and len(set(by_colour.rows.groups)) == 3
    assert "id" in learn_table(X, y, {"id": Kind.NUMBER}).schema.names


def test_a_column_passed_as_values_is_no_feature_either():
    X, y = measured()
    X = X.assign(w=np.arange(200) % 7 + 0.5)
    table = learn_table(X, y, roles=Roles(groups=X["colour"].to_numpy(), weights=X["w"].to_numpy()))
    assert table.schema.names == ["a", "b"]


def test_row_facts_travel_through_subsets():
    X, y = measured()
    days = pd.date_range("2024-01-01", periods=200)
    table = learn_table(X, y, roles=Roles(np.arange(200) // 2, days, np.arange(200) + 1.0))
    _, rows = (part.rows for part in table.take(slice(100, None)).split(np.arange(50), np.array([50, 99])))
    assert (rows.positions.tolist(), rows.weights.tolist()) == ([150, 199], [151, 200])
    assert (rows.groups.tolist(), np.diff(rows.times).tolist()) == ([75, 99], [49])


def test_copies_join_their_groups():
    X, y = measured()
    X.iloc[10] = X.iloc[0]
    X["c"] = (
        X["a"] * X["b"] + np.random.default_rng(1).random(200)[np.where(np.arange(200) == 10, 0, range(200))]
    )
    units = learn_table(X, y, roles=Roles(groups=np.arange(200) // 2)).rows.units
    assert units[0] == units[1] == units[10] == units[11] != units[2]


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        (Roles(weights=np.full(200, -1.0)), "missing or negative"),
        (Roles(weights=np.zeros(200)), "all zero"),
        (Roles(groups=[1, 2]), "one value for each of 200 rows"),
        (Roles(groups="color"), "Did you mean 'colour'"),
        (Roles(time=np.r_[np.nan, np.arange(199)]), "missing in row 0"),
        (Roles(time="colour"), "should hold dates"),
    ],
)
def test_bad_roles_name_their_cause(roles, cause):
    with pytest.raises(InputError, match=cause):
        learn_table(*measured(), roles=roles)


def test_a_counter_named_id_is_nothing_to_learn_from():
    with pytest.raises(InputError, match="No column is left"):
        learn_table(pd.DataFrame({"id": range(60)}), np.arange(60) >= 30)


def test_text_is_a_feature_only_for_those_that_read_it():
    X, y = measured()
    how = ["late", "early", "broken", "wet", "open"]
    X["note"] = [f"the parcel {row} came very {how[row % 5]}" if row else None for row in range(200)]
    assert "note" not in learn_table(X, y).schema.names
    table = learn_table(X, y, reads_text=True)
    assert table.split(np.arange(5, 200), np.arange(2))[1].texts(3).tolist() == ["", X["note"][1]]
    assert table.without_text().schema.names == ["a", "b", "colour"]
