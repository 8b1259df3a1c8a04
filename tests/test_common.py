"""What every method owes its users, checked over the whole registry."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils import estimator_checks

from tabsift import ENN, InputError, KNNClassifier, SelectedClassifier, make_loans
from tabsift.registry import METHODS, Family
from tests.tables import awkward_frame

ROUNDS = {"iterations", "n_iterations", "n_rounds"}


def quick(method):
    """The method with its searches cut short, since these tests fit it a hundred times."""
    estimator = method.build({"classifier": LogisticRegression()} if method.name == "sift" else {})
    return estimator.set_params(**dict.fromkeys(ROUNDS & estimator.get_params().keys(), 4))


ESTIMATORS = [quick(method) for method in METHODS.values()] + [KNNClassifier()]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)


def outcome(estimator, X, y):
    fitted = clone(estimator).fit(X, y)
    if is_classifier(fitted):
        return np.sort(fitted.predict_proba(X), axis=1).round(12).tolist()
    return fitted.sample_indices_.tolist(), fitted.support_.tolist()


@pytest.mark.parametrize(
    "estimator",
    [*ESTIMATORS, SelectedClassifier(ENN(), LogisticRegression())],
    ids=lambda e: type(e).__name__,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator):
    estimator_checks.check_estimator(estimator)
    name = type(estimator).__name__
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)
    if hasattr(estimator, "transform"):
        estimator_checks.check_set_output_transform_pandas(name, estimator)
        estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)


@every_estimator
def test_label_spelling_container_and_threads_change_nothing(estimator):
    X, y = awkward_frame(3)
    expected = outcome(estimator, X, y)
    threaded = clone(estimator).set_params(n_jobs=2) if "n_jobs" in estimator.get_params() else estimator
    assert outcome(threaded, pl.from_pandas(X), -y.factorize(sort=True)[0]) == expected


@every_estimator
@pytest.mark.parametrize("columns", [["colour", "shape"], ["count"]])
def test_only_categories_or_only_integers_with_conflicts(estimator, columns):
    X, y = awkward_frame(1, n_rows=47)
    fitted = clone(estimator).fit(X[columns], y)
    if is_classifier(fitted):
        assert set(fitted.predict(X[columns])) <= set(y)
    else:
        assert len(fitted.sample_indices_) and fitted.support_.any()


@every_estimator
def test_columns_set_aside_play_no_part(estimator):
    X, y, _, _ = make_loans(80)
    X = X[["application_id", "credit_score", "debt_ratio", "credit_history"]].assign(same="yes")
    padded, bare = clone(estimator).fit(X, y), clone(estimator).fit(X.iloc[:, 1:4], y)
    if is_classifier(padded):
        assert (padded.predict(X) == bare.predict(X.iloc[:, 1:4])).all()
    else:
        assert padded.support_.tolist() == [False, *bare.support_, False]
        assert padded.sample_indices_.tolist() == bare.sample_indices_.tolist()


@every_estimator
def test_missing_labels_are_named(estimator):
    X, y = awkward_frame(0)
    with pytest.raises(InputError, match=r"'label' has no label .* 2 rows: 4, 9"):
        clone(estimator).fit(X, y.mask(y.index.isin([4, 9])))


@every_estimator
def test_measurements_are_refused_by_name(estimator):
    X, _ = awkward_frame(0)
    with pytest.raises(InputError, match=r"'size' .* measurements"):
        clone(estimator).fit(X.drop(columns="size"), X["size"])


@every_estimator
def test_leaks_and_conflicts_are_noted(estimator):
    X, y, _, _ = make_loans(120)
    X = X[["credit_score", "debt_ratio", "credit_history"]].copy()
    assert not any("leak" in note for note in clone(estimator).fit(X, y).notes_)
    leaky = X.assign(code=y.factorize()[0])
    assert sum("'code'" in note and "leak" in note for note in clone(estimator).fit(leaky, y).notes_) == 1
    other = int(np.argmax(y != y[0]))
    X.iloc[other] = X.iloc[0]
    assert f"different labels, such as rows 0, {other}." in " ".join(clone(estimator).fit(X, y).notes_)


@pytest.mark.parametrize("estimator", list(filter(is_classifier, ESTIMATORS)), ids=lambda e: type(e).__name__)
def test_unseen_and_missing_cells_get_a_prediction(estimator):
    X, y = awkward_frame(2)
    strange = X.head(3).assign(colour="mauve", shape=None, size=[1e9, np.nan, -1e9], count=np.nan)
    fitted = clone(estimator).fit(X, y)
    assert set(fitted.predict(strange)) <= set(y)
    np.testing.assert_allclose(fitted.predict_proba(strange).sum(axis=1), 1)


@pytest.mark.parametrize(
    "method", [m for m in METHODS.values() if m.family is Family.JOINT], ids=lambda m: m.name
)
def test_a_joint_selection_keeps_classes_cells_and_index(method):
    X, y = awkward_frame(4, n_rows=90, n_classes=8)
    X.index = y.index = pd.Index([f"case {row}" for row in range(90)], name="case")
    selector = quick(method)
    kept_X, kept_y = selector.fit_select(X, y)
    pd.testing.assert_frame_equal(kept_X, X.iloc[selector.sample_indices_].loc[:, selector.support_])
    assert kept_y.index.equals(kept_X.index)
    assert set(kept_y) == set(y)
    assert selector.get_feature_names_out().tolist() == kept_X.columns.tolist()


@pytest.mark.parametrize(
    "method", [m for m in METHODS.values() if m.family in (Family.ROWS, Family.COLUMNS)], ids=lambda m: m.name
)
def test_rows_or_columns_alone_keep_cells_and_index(method):
    X, y = awkward_frame(4)
    X.index = y.index = pd.Index([f"case {row}" for row in range(len(X))], name="case")
    selector = quick(method)
    if method.family is Family.ROWS:
        kept, expected = selector.fit_resample(X, y)[0], X.iloc[selector.sample_indices_]
    else:
        kept, expected = selector.fit_transform(X, y), X.loc[:, selector.support_]
    pd.testing.assert_frame_equal(kept, expected)
