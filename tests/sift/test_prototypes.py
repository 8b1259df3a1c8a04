import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from tabsift import InputError, KNNClassifier, SelectedClassifier, Sift, make_loans
from tests.tables import awkward_frame


def accuracy(estimator, X, y, known):
    return estimator.fit(X[:known], y[:known]).score(X[known:], y[known:])


def test_it_keeps_the_columns_that_decide_and_few_wrong_labels():
    loans, fresh = make_loans(800, noise=0.15), make_loans(2000, noise=0, random_state=1)
    model = SelectedClassifier(Sift(), KNNClassifier()).fit(loans.X, loans.y)
    sift = model.selector_
    assert {"credit_score", "credit_history"} <= set(sift.get_feature_names_out())
    assert len(sift.sample_indices_) < 80 and sift.support_.sum() <= 8
    assert loans.wrong[sift.sample_indices_].sum() <= 2
    assert model.score(fresh.X, fresh.y) > KNNClassifier().fit(loans.X, loans.y).score(fresh.X, fresh.y) + 0.2


def test_the_path_marks_the_choice_and_ends_with_everything():
    X, y = awkward_frame(0, n_rows=120)
    sift = Sift().fit(X, y)
    [chosen] = sift.path_[sift.path_.chosen].itertuples()
    assert (chosen.n_rows, chosen.n_columns) == (len(sift.sample_indices_), sift.support_.sum())
    assert sift.path_.iloc[-1][["n_rows", "n_columns"]].tolist() == [120, 5]


def test_many_tight_clusters_come_to_no_harm():
    rng = np.random.default_rng(0)
    centres, cluster = rng.random((88, 8)), rng.integers(0, 88, 1400)
    X, y = centres[cluster] + rng.normal(0, 0.03, (1400, 8)), cluster % 11
    sifted = accuracy(SelectedClassifier(Sift(), KNNClassifier()), X, y, 500)
    assert sifted > accuracy(KNNClassifier(), X, y, 500) - 0.03


def test_a_table_that_only_memory_can_learn_comes_to_no_harm():
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 150, 900)
    X, y = rng.random((150, 4))[rows], rng.integers(0, 3, 150)[rows]
    sifted = accuracy(SelectedClassifier(Sift(), KNNClassifier()), X, y, 300)
    assert sifted > accuracy(KNNClassifier(), X, y, 300) - 0.03


@pytest.mark.parametrize("classifier", [None, "logistic", DecisionTreeClassifier(random_state=0)])
def test_limits_hold_and_every_class_survives(classifier):
    X, y = awkward_frame(1, n_rows=150, n_classes=5)
    kept_X, kept_y = Sift(classifier, max_rows=12, max_columns=2).fit_select(X, y)
    assert len(kept_X) <= 12 and kept_X.shape[1] <= 2
    assert set(kept_y) == set(y)
    with pytest.raises(InputError, match="6 classes need a row each"):
        Sift(classifier, max_rows=5).fit(X, y)


def test_another_classifier_gets_more_rows_and_loses_little():
    X, y, _, _ = make_loans(3000, noise=0.1)
    model = SelectedClassifier(Sift("logistic"), "logistic")
    sifted = accuracy(model, X, y, 700)
    assert len(model.selector_.sample_indices_) > 100
    assert model.selector_.support_.sum() <= 12
    assert sifted > accuracy(SelectedClassifier(Sift("logistic", tolerance=1), "logistic"), X, y, 700)


def test_a_large_table_gives_one_result_on_any_threads():
    X, y, _, _ = make_loans(9000)
    X = X[["credit_score", "debt_ratio", "credit_history", "guarantor", "savings", "region"]]
    one, two = (Sift(n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    assert one.sample_indices_.tolist() == two.sample_indices_.tolist()
    assert one.path_.equals(two.path_)


@pytest.mark.parametrize("classifier", [None, "logistic"])
@pytest.mark.parametrize("n_rows", [2, 3, 4, 7])
def test_tiny_tables(classifier, n_rows):
    X, y = np.random.default_rng(0).random((n_rows, 2)), np.arange(n_rows) % 2
    assert set(Sift(classifier).fit_select(X, y)[1]) == {0, 1}
