"""Encoding tables for other libraries' classifiers, and training those on a selection."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_info

from tabsift import InputError, make_loans
from tabsift.learners import Encoder, boosters, resolve_learner, train
from tabsift.runtime.context import Context
from tabsift.table import Roles, Selection, encode_table, learn_table

CLASSIFIERS = ["1nn", "logistic", "forest", "svm"]


def gappy_table():
    X = pd.DataFrame({"size": [1.0, 2.0, 6.0, np.nan], "colour": ["red", "blue", "red", None]})
    return learn_table(X, ["a", "b", "a", "b"])


def three_classes():
    """Labels appear in an order that is not their sorted one, so codes differ from scikit-learn's."""
    codes = np.repeat([0, 1, 2], 10)
    size = np.random.default_rng(0).normal(10 * codes)
    X = pd.DataFrame({"size": size, "colour": np.array(["red", "green", "blue"])[codes]})
    return learn_table(X, np.array(["c", "a", "b"])[codes])


def test_a_missing_number_is_the_median_and_a_missing_category_is_one_more():
    table = gappy_table()
    encoder = Encoder(table)
    encoded = encoder.transform(table)
    assert encoder.sources.tolist() == [0, 0, 1, 1, 1]
    np.testing.assert_allclose(encoded[:, 0], (np.array([1, 2, 6, 2]) - 3) / np.std([1, 2, 6]))
    assert encoded[:, 1:].tolist() == [[0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0]]


def test_a_missing_number_can_stay_missing():
    table = gappy_table()
    encoder = Encoder(table, keep_missing=True)
    assert encoder.sources.tolist() == [0, 1, 1, 1]
    assert np.argwhere(np.isnan(encoder.transform(table))).tolist() == [[3, 0]]


def test_an_unseen_category_sets_no_column():
    table = gappy_table()
    new = encode_table(table.schema, pd.DataFrame({"size": [3.0], "colour": ["pink"]}))
    assert Encoder(table).transform(new).tolist() == [[0, 0, 0, 0, 0]]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_cells_first_seen_at_prediction_get_an_answer(classifier):
    table = three_classes()
    new = encode_table(table.schema, pd.DataFrame({"size": [np.nan, 10.0], "colour": ["green", "pink"]}))
    assert train(classifier, table, table.everything, Context()).classify(new, Context()).tolist() == [1, 1]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_one_kept_class_is_always_predicted(classifier):
    table = three_classes()
    trained = train(classifier, table, Selection(np.arange(10, 20), np.arange(2)), Context())
    assert trained.classify(table, Context()).tolist() == [1] * 30
    np.testing.assert_allclose(trained.probabilities(table, Context()), [[0, 1, 0]] * 30)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_probabilities_are_padded_for_a_class_that_was_not_kept(classifier):
    table, rows = three_classes(), np.r_[0:10, 20:30]
    trained = train(classifier, table, Selection(rows, np.array([0])), Context())
    probabilities = trained.probabilities(table, Context())
    assert probabilities.shape == (30, 3) and not probabilities[:, 1].any()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[rows].argmax(axis=1).tolist() == table.labels[rows].tolist()


def many_categories(n_rows=900, n_categories=150):
    """Too many categories for indicators, and a gap that decides the rest."""
    rng = np.random.default_rng(0)
    codes, gaps = rng.integers(0, n_categories, n_rows), rng.random(n_rows) < 0.2
    X = pd.DataFrame(
        {'a "code"': [f"c{code}" for code in codes], "size": np.where(gaps, np.nan, rng.random(n_rows))}
    )
    return X, (codes * 7 % 11 < 5) | gaps


@pytest.mark.parametrize("learner", ["boosting", "lightgbm", "xgboost", "catboost"])
@pytest.mark.parametrize("task", ["classes", "numbers"])
def test_boosters_read_categories_and_gaps_natively(learner, task, capfd, tmp_path, monkeypatch):
    if learner != "boosting":
        pytest.importorskip(learner)
    monkeypatch.chdir(tmp_path)
    X, y = many_categories(4000)
    table = learn_table(X, np.where(y, "yes", "no") if task == "classes" else y * 1.0, task=task)
    known, held_out = table.split(np.arange(3500), np.arange(3500, 4000))
    estimator = resolve_learner(learner, task == "numbers")
    estimator.set_params(**({"iterations": 60, "learning_rate": 0.3} if learner == "catboost" else {}))
    predicted = train(estimator, known, known.everything, Context()).predict(held_out, Context())
    assert np.mean(predicted.values.round() == held_out.y) > 0.95
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir())


def test_boosting_takes_more_categories_than_it_has_bins_and_a_class_of_one_row():
    X, y = many_categories(10_100, 400)
    table = learn_table(X, np.where(np.arange(len(y)) == 0, 2, y))
    estimator = resolve_learner("boosting").set_params(max_iter=3)
    trained = train(estimator, table, table.everything, Context())
    assert trained.predict(table, Context()).probabilities.shape == (10_100, 3)


def test_a_classifier_without_probabilities_still_ranks_rows():
    table = three_classes().take(slice(20))
    probabilities = train("svm", table, table.everything, Context()).predict(table, Context()).probabilities
    assert (
        len(np.unique(probabilities[:, 0])) > 2 and probabilities[:10, 0].min() > probabilities[10:, 0].max()
    )


def test_an_estimator_for_the_other_kind_of_target_is_refused():
    table = three_classes()
    with pytest.raises(InputError, match="Ridge predicts numbers"):
        train(resolve_learner("logistic", numeric=True), table, table.everything, Context())


def test_a_large_fit_of_boosting_takes_the_threads_and_gives_the_same_model(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # Or scikit-learn would stop at the physical cores.
    monkeypatch.setattr(boosters, "_MANY_CELLS", 0)
    loans, threads, fit = make_loans(12_000), [], HistGradientBoostingClassifier.fit
    table = learn_table(loans.X, loans.y, roles=Roles(weights=np.random.default_rng(0).random(12_000)))

    def watched(self, X, y, sample_weight=None):
        threads.append({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"})
        return fit(self, X, y, sample_weight)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", watched)
    learner = HistGradientBoostingClassifier(max_iter=5, random_state=0)
    one, two = (train(learner, table, table.everything, Context(n_jobs)) for n_jobs in (1, 2))
    assert threads == [{1}, {2}]
    np.testing.assert_array_equal(one.probabilities(table, Context()), two.probabilities(table, Context()))


def test_a_child_process_fits_on_one_thread(monkeypatch):
    monkeypatch.setattr(boosters, "_MANY_CELLS", 0)
    assert boosters.fits_on_threads(resolve_learner("boosting"), three_classes())
    monkeypatch.setattr(boosters, "parent_process", object)
    assert not boosters.fits_on_threads(resolve_learner("boosting"), three_classes())


def test_a_fit_that_has_the_turn_may_train_again():
    table = three_classes()
    with boosters.threads_to_fit(learner := HistGradientBoostingClassifier(max_iter=2), table, Context()):
        assert train(learner, table, table.everything, Context()).estimator.n_iter_ == 2
