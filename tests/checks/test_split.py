"""Overlap and drift are found, and a fair split has neither."""

import numpy as np
import pandas as pd
import pytest

from tabsift import check_table
from tests.checks.shops import N, shops


@pytest.mark.parametrize("seed", range(3))
def test_a_fair_split_has_no_finding_even_with_many_rare_categories(seed):
    X, y = shops(seed, 2 * N, numeric=seed == 2)
    X["street"] = pd.Categorical(np.random.default_rng(seed).zipf(1.3, 2 * N).astype(str))
    assert not check_table(X[:N], y[:N], (X[N:], y[N:]))


def test_rows_that_are_equal_by_chance_are_no_overlap():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 4, (2 * N, 4)), rng.random(2 * N) < 0.5
    assert not check_table(X[:N], y[:N], X[N:]).of_kind("overlap", "drift")


@pytest.mark.parametrize("factor", [1, 1.002])
def test_copied_rows_are_overlap(factor):
    (X, y), (new, labels) = shops(), shops(1)
    test = pd.concat([new, X[:60].assign(area=X["area"][:60] * factor)])
    (found,) = check_table(X, y, (test, np.r_[labels, y[:60]]))
    assert (found.kind, found.rows) == ("overlap", tuple(range(N, N + 60))) and "those rows" in found.effect
    assert check_table(X, y, test)[0].rows == found.rows


def test_texts_are_compared_by_their_words():
    words = np.random.default_rng(0).choice("the van was late again and nobody rang us".split(), (300, 9))
    texts = pd.DataFrame({"text": map(" ".join, words)})
    y = np.random.default_rng(0).random(200) < 0.5
    (found,) = check_table(texts[:200], y, texts[:179:-1]).of_kind("overlap")
    assert found.rows == tuple(range(100, 120))


def test_shared_groups_are_overlap_and_separate_groups_are_no_drift():
    X, y = shops(n_rows=2 * N)
    owner = np.arange(2 * N) // 45
    X = X.assign(customer_id=owner, rent=X["rent"] + np.random.default_rng(0).normal(0, 9, 40)[owner])
    assert not check_table(X[:N], y[:N], X[N:]).of_kind("overlap", "drift")
    (found,) = check_table(X[:N], y[:N], X[N - 5 :].astype({"customer_id": float}).assign(staff=1)).of_kind(
        "overlap"
    )
    assert (found.columns, found.rows) == (("customer_id",), tuple(range(5)))


def test_two_files_that_both_count_from_one_do_not_overlap():
    (X, y), (new, _) = shops(), shops(1)
    X, new = X.assign(id=np.arange(N)), new.assign(id=np.arange(N))
    assert not check_table(X, y, new)
    updated = X[:50].assign(area=new["area"][:50], rent=X["rent"][:50]).assign(staff=new["staff"][:50])
    assert check_table(X, y, updated).of_kind("overlap")[-1].columns == ("id",)


def test_drifted_columns_are_ranked():
    (X, y), (test, labels) = shops(), shops(1)
    test = test.assign(area=test["area"] * 10.76, town=test["town"].replace("Rome", "Roma"))
    test.loc[: N // 8, "visits"] = np.nan
    check = check_table(X, y, (test, labels))
    (found,) = check
    assert (found.kind, found.columns) == (
        "drift",
        ("area", "town", "visits"),
    ) and "test table" in found.effect
    assert check.drift[0].size > 0.9 and check.drift[2].description == "missing cells go from 0% to 13%"


def test_drift_in_how_columns_go_together():
    (X, y), (test, _) = shops(), shops(1)
    test["rent"] = np.sort(test["rent"])[test["area"].rank(method="first").astype(int) - 1]
    (found,) = check_table(X, y, test)
    assert (found.kind, found.columns) == ("drift", ()) and "AUC" in found.message
