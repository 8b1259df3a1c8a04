"""Leaks of every kind are found, and honest columns that resemble them are not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from tabsift import InputError, make_loans
from tabsift.table import learn_table
from tabsift.table.leaks import declare_no_leak, find_leaks

N = 2_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def X(rng):
    return pd.DataFrame(rng.lognormal(3, 0.5, (N, 5)).round(2), columns=list("vwxyz"))


def leaking(X, y):
    return [leak.name for leak in find_leaks(learn_table(X, y))]


def test_a_leak_survives_the_screening_even_for_a_rare_class():
    X, y, _, _ = make_loans(30_000)
    assert leaking(X.assign(code=y.factorize()[0]), y) == ["code"]
    rare = np.arange(len(X)) % 500 == 0
    assert leaking(X.assign(refund=np.where(rare, X["age"], 0)), rare) == ["refund"]


@pytest.mark.parametrize("decimals", [0, 3])
def test_a_cut_defines_the_label_and_exposes_its_flips(X, rng, decimals):
    score = rng.normal(62, 12, N).round(decimals)
    y, flipped = score >= 60, np.flatnonzero(np.abs(score - 60) > 5)[:4]
    y[flipped] ^= True
    (leak,) = find_leaks(learn_table(X.assign(score=score), y))
    assert (leak.name, leak.defines_target, leak.exceptions.tolist()) == ("score", True, flipped.tolist())


@pytest.mark.parametrize("spread", [0.01, 0.15])
def test_a_column_computed_from_the_label_does_not_define_it(X, rng, spread):
    y = rng.random(N) < 0.3
    for made in (y + rng.normal(0, spread, N), np.where(y, X["v"], 0)):
        (leak,) = find_leaks(learn_table(X.assign(made=made), y))
        assert (leak.name, leak.defines_target) == ("made", False)


def test_absence_leaks_even_when_it_is_sometimes_wrong(X, rng):
    y = rng.random(N) < 0.2
    assert leaking(X.assign(z=X["z"].mask(y ^ (rng.random(N) < 0.05))), y) == ["z"]
    assert leaking(X.assign(z=X["z"].mask(X["v"] > 25)).drop(columns="v"), X["v"]) == ["z"]
    assert leaking(X.assign(z=X["z"].mask(rng.random(N) < 0.3 + 0.3 * y)), y) == []


PAIRS = {
    "difference": lambda a, y, rng: (a, a + y * rng.uniform(0.1, 1, N)),
    "ratio": lambda a, y, rng: (a, a * np.where(y, 1.02, 0.99)),
    "other units": lambda a, y, rng: (a, 37 * a + y),
    "changed": lambda a, y, rng: (a, np.where(y, rng.permutation(a), a)),
    "exclusive or": lambda a, y, rng: (np.where(a > 20, "p", "q"), np.where((a > 20) ^ y, "r", "s")),
    "category and number": lambda a, y, rng: (np.where((a > 20) ^ y, "r", "s"), a),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_a_pair_leaks(X, rng, kind):
    y = rng.random(N) < 0.4
    a, b = PAIRS[kind](rng.lognormal(3, 0.5, N), y, rng)
    leaks = find_leaks(learn_table(X.assign(a=a, b=b), y))
    assert [(leak.name, leak.columns) for leak in leaks] == [("a", ("a", "b")), ("b", ("a", "b"))]


def test_a_sum_is_found_despite_wrong_targets(X):
    total = (X["v"] + 2 * X["x"] - X["z"]).to_numpy(copy=True)
    total[::25] = 10 * total[::25] + 500
    leaks = find_leaks(learn_table(X, total))
    assert [leak.name for leak in leaks] == ["v", "x", "z"] and leaks[0].defines_target
    assert "'v' + 2 × 'x' - 'z'" in leaks[0].description
    assert leaks[0].exceptions.tolist() == list(range(0, N, 25))


def test_other_forms_of_a_numeric_target_leak(X, rng):
    y = X.pop("v")
    for made in ((y * 0.9144).round(2), np.log(y), pd.qcut(y, 3, labels=False)):
        assert [
            (leak.name, leak.defines_target) for leak in find_leaks(learn_table(X.assign(m=made), y))
        ] == [("m", False)]
    assert leaking(X, X["w"] * X["x"]) == ["w", "x"]
    assert leaking(X, X["w"] + X["x"] + rng.normal(0, 3, N)) == []


def test_easy_tables_and_traits_of_entities_are_no_leaks(X, rng):
    assert leaking(*load_iris(return_X_y=True)) == leaking(*load_wine(return_X_y=True)) == []
    person = rng.integers(0, 60, N)
    traits = X.assign(town=[f"t{n}" for n in person], sex=rng.integers(0, 2, 60)[person])
    assert leaking(traits, (rng.random(60) < 0.5)[person]) == []


def test_a_declared_column_is_no_leak(X):
    table = learn_table(X, X["v"] > 20)
    assert [leak.name for leak in find_leaks(table)] == ["v"]
    assert find_leaks(declare_no_leak(table, "v")) == []
    with pytest.raises(InputError, match="no column 'vv'"):
        declare_no_leak(table, ["vv"])
