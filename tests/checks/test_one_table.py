"""Each defect is found where it was planted, and a table without any has no finding."""

import numpy as np
import pandas as pd
import pytest

from tabsift import InputError, check_table
from tabsift.checks.extremes import absurd
from tabsift.checks.near_copies import near_copies
from tabsift.checks.placeholders import placeholders
from tabsift.table import Column, Kind, learn_table
from tests.checks.shops import N, shops


def only(check, kind):
    assert [finding.kind for finding in check] == [kind]
    assert check[0].advice
    return check[0]


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_clean_table_has_no_finding(seed, numeric):
    assert not check_table(*shops(seed, numeric=numeric))


def test_a_blurred_leak_is_confirmed_by_a_model_and_can_be_declared():
    X, y = shops()
    X["flag"] = y ^ (np.random.default_rng(1).random(N) < 0.05)
    leak = only(check_table(X, y, scoring="accuracy"), "leak")
    assert leak.columns == ("flag",) and leak.effect.startswith("Held-out accuracy is 9")
    assert not check_table(X, y, no_leak="flag")


def test_a_column_may_give_away_some_classes_of_several():
    X, profit = shops(numeric=True)
    y = pd.qcut(profit, 5, labels=False)
    for leaking in (y == 2, X["rent"].mask(y % 2 == 1)):
        assert only(check_table(X.assign(extra=leaking), y), "leak").columns == ("extra",)


@pytest.mark.parametrize("numeric", [False, True])
def test_copies_and_conflicts(numeric):
    X, y = shops(numeric=numeric)
    rows = np.r_[np.arange(N), np.arange(100)]
    X, y = X.iloc[rows], y[rows]
    y[-1] = y[-1] + 3 if numeric else not y[-1]
    copies, conflicts = check_table(X, y)
    assert (copies.kind, copies.rows) == ("copies", (*range(100), *range(N, N + 100)))
    assert "random split" in copies.effect
    assert (conflicts.kind, conflicts.rows) == ("conflicts", (99, N + 99))
    assert not check_table(X, y, copies=False).of_kind("copies")


@pytest.mark.parametrize("change", ["nudged", "edited"])
def test_near_copies(change):
    X, y = shops()
    more = X.iloc[:40].copy()
    if change == "nudged":
        more[["area", "rent"]] *= 1.002
    else:
        more["town"] = "Elsewhere"
    found = only(check_table(pd.concat([X, more]), np.r_[y, y[:40]]), "copies")
    assert set(found.rows) <= {*range(40), *range(N, N + 40)} and len(found.rows) >= 72
    assert set(found.columns) == ({"area", "rent"} if change == "nudged" else {"town"})


@pytest.mark.parametrize("n_columns", [1, 2, 4, 6])
def test_rows_that_are_close_by_chance_are_no_near_copies(n_columns):
    rng = np.random.default_rng(n_columns)
    for X in (rng.lognormal(size=(5_000, n_columns)), rng.integers(0, 40, (5_000, n_columns))):
        assert not len(np.vstack(near_copies(learn_table(X, rng.random(len(X)) < 0.02))))


def visits(numeric=False):
    X, _ = shops()
    rng = np.random.default_rng(1)
    owner = rng.integers(0, 150, N)
    y = rng.normal(size=150)[owner]
    return X, owner, y + rng.normal(0, 0.3, N) if numeric else y > 0


@pytest.mark.parametrize("numeric", [False, True])
def test_groups_are_found_without_a_telling_name(numeric):
    X, owner, y = visits(numeric)
    found = only(check_table(X.assign(height=np.sin(owner)), y), "groups")
    assert found.columns == ("height",) and "150 groups" in found.message and "whole groups" in found.effect


def test_groups_are_found_in_a_pair_of_columns():
    X, owner, y = visits()
    found = only(check_table(X.assign(floor=owner // 12, door=owner % 12), y), "groups")
    assert found.columns == ("floor", "door")
    assert not check_table(X.assign(floor=owner // 12, door=owner % 12), y, groups=False)


def test_a_repeating_identifier_is_a_finding_unless_the_user_named_it():
    X, owner, y = visits()
    order = np.argsort(owner)
    X, y = X.assign(customer_id=owner).iloc[order], y[order]
    assert only(check_table(X, y), "groups").columns == ("customer_id",)
    assert not check_table(X, y, groups="customer_id")


@pytest.mark.parametrize("numeric", [False, True])
def test_order_by_row_and_by_date(numeric):
    X, y = shops(numeric=numeric)
    assert "sorted" in only(check_table(X.iloc[np.argsort(y)], np.sort(y)), "order").message
    order = np.argsort(y + np.random.default_rng(1).normal(0, 2 * y.std(), N))
    assert "stretches" in only(check_table(X.iloc[order], y[order]), "order").effect
    dated = X.assign(opened=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.argsort(order), "D"))
    assert only(check_table(dated, y), "order").columns == ("opened",)
    assert not check_table(dated, y, time="opened")


@pytest.mark.parametrize(("value", "words"), [(-999, "placeholder"), (4.2e5, "far beyond")])
def test_odd_values(value, words):
    X, y = shops()
    X.loc[[5, 70, 71], "area"] = value
    found = only(check_table(X, y), "odd-cells")
    assert (found.columns, found.rows) == (("area",), (5, 70, 71)) and words in found.message


def test_contradictions_between_codes_and_between_numbers():
    X, y = shops()
    X["country"] = X["town"].map({"Oslo": "NO", "Bergen": "NO", "Rome": "IT", "Lyon": "FR"})
    X["cost"] = X["area"] * X["rent"] * np.random.default_rng(1).normal(1, 0.02, N)
    X.loc[3, "country"] = "FR" if X.loc[3, "country"] == "IT" else "IT"
    X.loc[X["cost"].idxmin(), "cost"] = spoiled = X["cost"].quantile(0.95) + 1
    found = {finding.rows: set(finding.columns) for finding in check_table(X, y)}
    assert found.keys() == {(3,), (X["cost"].tolist().index(spoiled),)} and found[3,] == {"country", "town"}


@pytest.mark.parametrize("seed", range(20))
def test_heavy_tails_prices_and_counts_are_not_odd(seed):
    rng = np.random.default_rng(seed)
    prices = rng.choice([49, 99, 120, 199, 499, 999, 1299], 2_000)
    for cells in (rng.lognormal(0, 2, 2_000), rng.pareto(1.2, 2_000), rng.poisson(2, 2_000), prices):
        assert not absurd(cells * 1.0).any() and not placeholders(Column("x", Kind.NUMBER, 0), cells * 1.0)


def test_rows_keep_their_numbers_when_some_have_no_label():
    X, y = shops()
    X.loc[[10, 11], "area"] = -999
    assert only(check_table(X, pd.Series(y).mask(np.arange(N) < 5)), "odd-cells").rows == (10, 11)


@pytest.mark.parametrize("n_rows", [2, 5, 13, 35])
def test_tiny_and_empty_corners_do_not_fail(n_rows):
    X, _ = shops()
    X = X.assign(sparse=[1.0, 2.0] + [np.nan] * (N - 2)).iloc[:n_rows]
    for y in (np.arange(n_rows) == 1, np.sin(np.arange(n_rows) ** 2)):
        assert check_table(X, y, (X, y)).of_kind("drift") == []


def test_a_gate_cannot_name_what_was_not_looked_for():
    check = check_table(*shops())
    for kind, words in (("leaks", "Did you mean 'leak'"), ("drift", "test table")):
        with pytest.raises(InputError, match=words):
            check.of_kind(kind)
