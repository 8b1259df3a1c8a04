"""`tabsift.audit` as users call it."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from tabsift import InputError, audit, make_loans
from tabsift.labels import reasons
from tests.tables import awkward_frame


@pytest.fixture(scope="module")
def loans():
    return make_loans(800, noise=0.1)


@pytest.fixture(scope="module")
def found(loans):
    return audit(loans.X, loans.y)


def two_groups(n_rows=120):
    """Overlapping columns that together tell "b" from "a", with rows 3 and 100 mislabelled."""
    rng = np.random.default_rng(0)
    codes = np.arange(n_rows) >= n_rows / 2
    X = pd.DataFrame(rng.normal(2.5 * codes[:, None], 1, (n_rows, 4)), columns=list("pqrs"))
    y = np.where(codes, "a", "b")
    y[[3, 100]] = "a", "b"
    return X, y


def test_a_raw_table_is_audited_in_its_own_labels(loans, found):
    assert loans.wrong[found.flagged].mean() > 0.7
    assert found.flagged[loans.wrong].mean() > 0.6
    assert np.mean(found.suggested == loans.truth) > np.mean(loans.y == loans.truth) + 0.03
    assert f"Flagged {found.flagged.sum()} of 800 labels" in repr(found)


def test_ambiguous_rows_are_mostly_right(loans, found):
    assert not (found.ambiguous & found.flagged).any()
    assert found.ambiguous.sum() > 20
    assert loans.wrong[found.ambiguous].mean() < 0.25


def test_confusions_count_the_flagged_rows(loans, found):
    counts = pd.crosstab(loans.y[found.flagged], found.suggested[found.flagged])
    assert sum(confusion.rows for confusion in found.confusions) == found.flagged.sum()
    for given, suggested, rows, share in found.confusions:
        assert (rows, share) == (counts.loc[given, suggested], rows / (loans.y == given).sum())


def test_labels_and_containers_change_nothing(loans, found):
    numbered = loans.y.map({"approve": 7, "review": 1, "decline": 4}).to_numpy()
    again = audit(pl.from_pandas(loans.X), numbered, n_jobs=2)
    np.testing.assert_array_equal(again.scores, found.scores)
    assert set(again.suggested) == {1, 4, 7}
    assert not np.array_equal(audit(loans.X, loans.y, random_state=1).scores, found.scores)


def test_the_frame_is_ranked_and_keeps_the_index():
    X, y = two_groups()
    X.index = pd.Index([f"case {row}" for row in range(120)], name="case")
    frame = pickle.loads(pickle.dumps(audit(X, y))).to_frame()
    assert set(frame.index[:2]) == {"case 3", "case 100"}
    assert (frame.index.name, len(frame)) == ("case", 120)
    assert frame["score"].is_monotonic_decreasing
    assert ((frame["reason"] != "") == (frame["status"] == "flagged")).all()


def test_reasons_quote_real_rows_and_cells(loans, found):
    for row, reason in zip(found.suspects, found.reasons(), strict=True):
        assert (reason.label, reason.rival) == (loans.y[row], found.suggested[row])
        assert all(loans.y[other] == label and other != row for other, label in reason.similar)
        assert all(clue.ratio > 1 and f"{clue.column} = {clue.value}" in str(reason) for clue in reason.clues)
        for clue in (clue for clue in reason.clues if clue.column == "credit_score"):
            assert clue.value == str(loans.X["credit_score"][row])
    first = found.reasons()[0]
    assert len(first.disagreeing) >= 3
    assert first.clues[0].column in ("credit_score", "credit_history", "debt_ratio")


def test_any_rows_have_reasons_whichever_others_are_asked(loans, monkeypatch):
    monkeypatch.setattr(reasons, "MOST_ROWS", 200)
    found = audit(loans.X, loans.y)
    assert found.reasons([5]) == found.reasons(5) == found.reasons(np.arange(800) < 9)[5:6]
    assert all(loans.y[other] == label for other, label in found.reasons(5)[0].similar)
    assert found.reasons([]) == []


@pytest.mark.parametrize(("seed", "n_groups"), [(0, 60), (1, 9), (2, 2)])
def test_few_rows_get_the_similar_rows_that_a_search_finds(seed, n_groups, monkeypatch):
    X, y = awkward_frame(seed)
    X["skewed"] = np.exp(3 * X["size"])
    # With two groups, the larger has only three rows outside it.
    found = audit(X, y, groups=np.minimum(np.arange(60) // 3, n_groups - 1))
    measured = found.reasons(np.arange(60))
    monkeypatch.setattr(reasons, "_MOST_MEASURED_PAIRS", 0)
    assert found.reasons(np.arange(60)) == measured
    assert len(measured[-1].similar) == (3 if n_groups == 2 else 5)


LEAKS = {
    "copy": lambda y, rng: y,
    "recoded": lambda y, rng: y.map({"approve": 3, "review": 1, "decline": 2}),
    "jittered": lambda y, rng: pd.factorize(y)[0] + rng.normal(0, 0.05, len(y)),
    "with gaps": lambda y, rng: y.str[0].mask(rng.random(len(y)) < 0.3),
    "blank for one class": lambda y, rng: y.str[0].mask(y == "approve"),
    "finer": lambda y, rng: y + rng.choice(list("xyz"), len(y)),
    "earlier version": lambda y, rng: y.mask(rng.random(len(y)) < 0.15, "review"),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_named_and_does_not_blind_the_audit(loans, found, kind):
    leaky = audit(loans.X.assign(outcome=LEAKS[kind](loans.y, np.random.default_rng(0))), loans.y)
    assert (leaky.leaks, found.leaks) == (["outcome"], [])
    assert "'outcome'" in leaky.notes[-1]
    np.testing.assert_array_equal(leaky.scores, found.scores)
    assert leaky.reasons() == found.reasons()


def test_a_table_sorted_by_class_has_no_false_leak():
    X, y = two_groups(400)
    X["branch"] = [f"b{number}" for number in np.random.default_rng(0).integers(0, 150, 400)]
    X["flag"] = np.arange(400) == 7
    assert audit(X, y).leaks == []


def test_the_only_telling_column_is_named_but_kept():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"test": rng.choice(["up", "down"], 400), "luck": rng.random(400), "fate": rng.random(400)}
    )
    y = (X["test"] == "up").to_numpy() ^ np.isin(np.arange(400), [5, 50])
    found = audit(X, y)
    assert found.leaks == ["test"]
    assert np.flatnonzero(found.flagged).tolist() == [5, 50]


@pytest.mark.parametrize("seed", range(3))
def test_conflicts_are_the_identical_rows_with_different_labels(seed):
    X, y = awkward_frame(seed, 100)
    groups = X.groupby(list(X), dropna=False).indices.values()
    expected = sorted(rows.tolist() for rows in groups if y[rows].nunique() > 1)
    assert expected
    assert [rows.tolist() for rows in audit(X, y).conflicts] == expected


def test_one_note_names_the_classes_too_small_to_judge():
    X, y = awkward_frame(0, 47)
    y[[1, 2]] = "pair"
    found = audit(X, y)
    assert np.isfinite(found.scores).all()
    (note,) = [note for note in found.notes if "too small" in note]
    assert "'pair'" in note and "'rare'" in note
    assert not found.flagged[y.isin(["pair", "rare"])].any()
    assert found.reasons(1)[0].rival != "pair"


@pytest.mark.parametrize("kind", [int, str])
def test_many_rare_classes_all_survive(kind):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(21), [60, 40, 30, 20, 14, 10, 9, 7, 6, 5, 5, 4, 4, 3, 3, 3, 2, 2, 1, 1, 1])
    X = pd.DataFrame(rng.random((len(y), 12)) < rng.beta(0.4, 0.4, (21, 12))[y]).astype(int).astype(kind)
    assert set(y[~audit(X, y).flagged]) == set(y)


def test_rows_that_are_all_alike_are_inconclusive():
    found = audit(pd.DataFrame({"a": [1, 2] * 20}), list("xxyy") * 10)
    assert not found.conclusive and not found.flagged.any()
    assert repr(found).startswith("Inconclusive")
    assert len(found.conflicts) == 2


@pytest.mark.parametrize("classifier", [LogisticRegression(), "svm", "1nn"])
def test_the_users_own_classifier(classifier):
    found = audit(*two_groups(), classifier=classifier)
    assert found.flagged[[3, 100]].all()
    assert found.flagged.sum() <= 6


def test_probabilities_go_by_sorted_class_or_by_name():
    X, y = two_groups()
    shares = cross_val_predict(LogisticRegression(), X, y, method="predict_proba")
    found = audit(X, y, probabilities=shares)
    assert np.flatnonzero(found.flagged).tolist() == [3, 100]
    named = pd.DataFrame(shares[:, ::-1], columns=["b", "a"])
    np.testing.assert_array_equal(audit(X, y, probabilities=named).scores, found.scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probabilities": np.full((120, 3), 1 / 3)}, "shape"),
        ({"probabilities": np.full((120, 2), 2.0)}, "sum to 1"),
        ({"probabilities": np.full((120, 2), np.nan)}, "sum to 1"),
        ({"probabilities": np.full((120, 2), 0.5), "classifier": "svm"}, "not both"),
        ({"classifier": "magic"}, "classifier must be"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        audit(*two_groups(), **options)


def test_missing_labels_are_named():
    X, y = two_groups()
    with pytest.raises(InputError, match="row: 4 "):
        audit(X, pd.Series(y).mask(np.arange(120) == 4))


def test_copies_neither_vouch_for_each_other_nor_count_as_witnesses():
    X, y = two_groups()
    once, thrice = audit(X, y), audit(pd.concat([X] * 3, ignore_index=True), np.tile(y, 3))
    np.testing.assert_allclose(thrice.scores, np.tile(once.scores, 3))
    assert np.flatnonzero(thrice.flagged).tolist() == [3, 100, 123, 220, 243, 340]
    assert thrice.reasons([123]) == once.reasons([3])


@pytest.mark.parametrize("classifier", [None, "1nn"])
def test_a_mislabelled_group_does_not_vouch_for_itself(classifier):
    X, y = two_groups()
    groups = np.repeat(np.arange(120), 5)
    visits = X.iloc[groups].reset_index(drop=True) + np.random.default_rng(0).normal(0, 0.01, (600, 4))
    found, wrong = audit(visits, y[groups], groups=groups, classifier=classifier), np.isin(groups, [3, 100])
    assert wrong[found.ranking[:30]].sum() == 10
    assert not audit(visits, y[groups], classifier=classifier).flagged[wrong].any()
    assert all(groups[row] != 3 for row, _ in found.reasons(15)[0].similar)


def test_a_class_of_one_group_is_not_judged():
    X, y = two_groups()
    y[:6] = "c"
    found = audit(X, y, groups=np.maximum(np.arange(120), 5))
    assert not found.scores[:6].any()
    assert "independent rows" in found.notes[-1]


def test_a_reason_says_so_if_no_row_can_be_compared():
    reason = audit(*two_groups(), groups=np.zeros(120)).reasons(3)[0]
    assert not reason.similar
    assert str(reason).startswith("There is no row outside its group")


def test_a_column_that_defines_the_label_exposes_its_mistakes():
    rng = np.random.default_rng(0)
    score = rng.normal(60, 10, 1500).round(1)
    X = pd.DataFrame({"score": score, "homework": score + rng.normal(0, 8, 1500), "luck": rng.random(1500)})
    wrong = np.flatnonzero(np.abs(score - 60) > 1)[:4]
    y = (score >= 60) ^ np.isin(np.arange(1500), wrong)
    for found in (audit(X, y), audit(X, y, no_leak="score")):
        assert np.flatnonzero(found.flagged).tolist() == wrong.tolist()
    y[wrong[1:]] ^= True
    assert (audit(X, y).leaks, audit(X, y, no_leak="score").leaks) == (["score"], [])
    assert audit(X, y).suspects.tolist() == [wrong[0]]


def test_numbers_are_audited_and_reviewed_like_labels():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"area": rng.uniform(40, 200, 500), "age": rng.uniform(0, 80, 500)})
    truth = (X["area"] * (3 - X["age"] / 80) * rng.lognormal(0, 0.08, 500)).round(1)
    found = audit(X, truth * np.where(np.arange(500) < 8, 10, 1))
    assert sorted(found.suspects) == list(range(8))
    assert {"expected", "low", "high", "slip"} <= set(found.to_frame(3))
    later = found.reviewed({0: truth[0], 1: None, 20: truth[20]})
    assert later.corrected[[0, 1, 20]].tolist() == [True, True, False]
    assert later.suggested[0] == truth[0] and later.flagged[2:8].all()
    with pytest.raises(InputError, match="holds numbers"):
        found.reviewed({0: "dear"})


def test_text_is_read_beside_the_other_columns():
    rng, codes = np.random.default_rng(0), np.arange(300) % 2
    words = ["goal match coach team the new".split(), "vote law party tax the new".split()]
    X = pd.DataFrame(
        {"story": [" ".join(rng.choice(words[code], 9)) for code in codes], "luck": rng.random(300)}
    )
    y = np.array(["sport", "politics"])[codes ^ (np.arange(300) < 6)]
    for table in (X, X[["story"]]):
        found = audit(table, y, text="story")
        assert sorted(found.suspects) == list(range(6))
        assert found.importance[0] > 0.8 and "similar texts" in str(found.reasons(0)[0])
        assert set(found.reviewed({0: "sport"}).suspects[:5]) == {1, 2, 3, 4, 5}
