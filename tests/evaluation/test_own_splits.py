"""The user's own splitter, weights and test table, where they meet."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold

from tabsift import InputError, select

RNG = np.random.default_rng(0)
X = pd.DataFrame({"size": RNG.normal(size=300), "noise": RNG.normal(size=300)})
AMOUNT = X["size"] + RNG.normal(0, 0.3, 300)
Y = pd.Series(np.where(AMOUNT > 0, "yes", "no"))
VISITS = X.assign(patient_id=np.arange(300) // 6)


def test_a_class_of_one_row_does_not_hide_that_the_columns_predict():
    verdict = select(X, Y.mask(Y.index == 3, "stray"), "logistic").verdict
    assert verdict.predicts and verdict.beats_guess


def test_a_split_whose_earlier_rows_weigh_nothing_is_left_out():
    day = np.arange(300)
    verdict = select(X, AMOUNT, "logistic", time=day, sample_weight=day > 215).verdict
    assert "72 later rows" in verdict.protocol
    with pytest.raises(InputError, match="weight of zero"):
        select(X, AMOUNT, "logistic", time=day, sample_weight=day > 290)


def test_a_splitter_that_ignores_groups_or_time_is_named_for_it():
    def protocol(cv, **roles):
        return select(VISITS, Y, "logistic", cv=cv, **roles).verdict.protocol

    shuffled = KFold(2, shuffle=True, random_state=0)
    assert protocol(GroupKFold(2)) == "2 splits by GroupKFold"
    assert "rows of the scored groups by 'patient_id'" in protocol(shuffled.split(X))
    assert protocol([(range(250), range(200, 300))]).endswith("the scored rows themselves")
    with pytest.raises(InputError, match="cv must be"):
        protocol([1, 2])
    assert protocol(shuffled, groups=False, time=np.arange(300)).endswith("learning also from later rows")


def test_groups_in_both_tables_are_reported():
    def overlaps(cut):
        test = VISITS[cut:].astype({"patient_id": str}), Y[cut:]
        return [
            f.rows
            for f in select(VISITS[:cut], Y[:cut], "logistic", test=test).findings
            if f.kind == "overlap"
        ]

    assert overlaps(200) == [(0, 1, 2, 3)]
    assert overlaps(204) == []


@pytest.mark.parametrize(
    ("y", "respelled"),
    [(Y, Y.str.title() + " "), ((Y == "yes") * 1, Y == "yes"), (Y == "yes", (Y == "yes") * 1.0)],
)
def test_test_labels_are_matched_however_they_are_spelled(y, respelled):
    plain, other = (select(X[:200], y[:200], "logistic", test=(X[200:], t[200:])) for t in (y, respelled))
    assert plain.verdict.result == other.verdict.result


def test_test_rows_without_a_number_are_not_scored():
    result = select(
        X[:200], AMOUNT[:200], "logistic", test=(X[200:], AMOUNT[200:].mask(AMOUNT.index[200:] < 203))
    )
    assert result.verdict.protocol == "your test table of 97 rows"


def test_copies_that_are_spread_over_all_groups_teach_nothing_about_each_other():
    rows = np.repeat(np.arange(150), 5)
    copied, coins = X.iloc[rows].assign(site=RNG.integers(10, size=750)), RNG.integers(2, size=150)[rows]
    assert select(copied, coins, method="enn", groups="site").verdict.untouched.accuracy.value < 0.65


@pytest.mark.parametrize("name", ["pid", "UserName", "customer_email"])
def test_other_names_of_people_are_groups(name):
    people = X.assign(**{name: [f"p{n // 6}" for n in range(300)]})
    assert select(people, Y, "logistic").verdict.protocol.endswith(f"grouped by {name!r}")


def test_two_groups_do_not_prove_that_the_columns_predict_nothing():
    assert "too few to tell" in select(X, Y, "logistic", groups=np.arange(300) % 2).verdict.sentence
