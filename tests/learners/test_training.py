"""Encoding tables for other libraries' classifiers, and training those on a selection."""

import numpy as np
import pandas as pd
import pytest

from tabsift.learners import Encoder, train
from tabsift.runtime.context import Context
from tabsift.table import Selection, encode_table, learn_table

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
