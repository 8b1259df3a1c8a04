import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from tabsift import (
    CNN,
    DS,
    ENN,
    RMHC,
    ColumnSift,
    InputError,
    KNNClassifier,
    SelectedClassifier,
    SelectedRegressor,
    make_loans,
)
from tabsift.estimators import ColumnSelector, RowSelector
from tabsift.table import Selection
from tests.tables import awkward_frame


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.X_, self.y_, self.weights_, self.classes_ = X, y, sample_weight, np.unique(y)
        return self

    def predict(self, X):
        return np.repeat(self.classes_[:1], len(X))


class OnlyClasses(RowSelector):
    def __init__(self, labels=()):
        self.labels = labels

    def select_rows(self, table, context):
        return np.flatnonzero(np.isin(table.schema.classes[table.labels], self.labels))


class EveryOtherColumn(ColumnSelector):
    def select(self, table, context):
        return Selection.of(np.arange(table.n_rows), np.arange(0, table.n_columns, 2))


@pytest.fixture(scope="module")
def loans():
    return make_loans(200)[:2]


def by_dtype():
    return make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        (StandardScaler(), make_column_selector(dtype_include="int64")),
    )


@pytest.mark.parametrize("selector", [RMHC(), CNN(), EveryOtherColumn()])
def test_predictions_come_from_the_kept_rows_and_columns(selector, loans):
    X, y = loans
    model = SelectedClassifier(selector, KNNClassifier()).fit(X, y)
    rows, support = model.selector_.sample_indices_, model.selector_.support_
    new = make_loans(50, random_state=1).X
    order = KNNClassifier(column_weights=support).fit(X, y).kneighbors(new, 200, return_distance=False)
    nearest = [next(row for row in ranked if row in rows) for ranked in order]
    assert model.predict(new).tolist() == y[nearest].tolist()
    assert model.classes_[model.predict_proba(new).argmax(axis=1)].tolist() == y[nearest].tolist()
    assert not hasattr(selector, "support_")


def test_cross_validation_selects_from_training_rows_only(loans):
    X, y = loans
    pipeline = make_pipeline(FunctionTransformer(), SelectedClassifier(RMHC(), "logistic"))
    done = cross_validate(pipeline, X, y, cv=KFold(3), return_estimator=True, return_indices=True)
    for fitted, train in zip(done["estimator"], done["indices"]["train"], strict=True):
        alone = RMHC().fit(X.iloc[train], y.iloc[train])
        assert fitted[-1].selector_.sample_indices_.tolist() == alone.sample_indices_.tolist()
        assert fitted[-1].selector_.support_.tolist() == alone.support_.tolist()


def test_grid_search_reaches_both_parts(loans):
    grid = {"selector__n_neighbors": [1, 5], "estimator__C": [0.01, 1]}
    model = SelectedClassifier(ENN(), LogisticRegression())
    search = GridSearchCV(model, grid, cv=2, scoring="neg_log_loss", error_score="raise").fit(*loans)
    assert len(set(search.cv_results_["mean_test_score"])) == 4


@pytest.mark.parametrize("encode", ["auto", "passthrough"])
@pytest.mark.parametrize("nesting", [0, 1, 2])
def test_weights_are_filtered_with_their_rows(nesting, encode, loans):
    estimator = Recorder()
    for _ in range(nesting):
        estimator = make_pipeline(estimator)
    model = SelectedClassifier(ENN(), estimator, encode).fit(*loans, sample_weight=np.arange(200) / 2)
    recorder = model.estimator_
    for _ in range(nesting):
        recorder = recorder[-1]
    assert recorder.weights_.tolist() == (model.selector_.sample_indices_ / 2).tolist()
    assert recorder.y_.tolist() == loans[1][model.selector_.sample_indices_].tolist()


def test_weights_arrive_by_metadata_routing(loans):
    with config_context(enable_metadata_routing=True):
        inner = make_pipeline(Recorder().set_fit_request(sample_weight=True))
        model = SelectedClassifier(ENN(), inner).set_fit_request(sample_weight=True)
        make_pipeline(model).fit(*loans, sample_weight=np.arange(200))
    assert model.estimator_[-1].weights_.tolist() == model.selector_.sample_indices_.tolist()


def test_a_pipeline_gets_the_users_own_cells(loans):
    X, y = loans
    X = X.assign(age=X["age"].astype("Int8")).set_axis(X["application_id"].rename("key"))
    model = SelectedClassifier(RMHC(), make_pipeline(Recorder())).fit(X, y)
    rows, support = model.selector_.sample_indices_, model.selector_.support_
    pd.testing.assert_frame_equal(model.estimator_[-1].X_, X.iloc[rows, support])
    assert len(model.predict(X)) == 200
    with pytest.raises(ValueError, match="feature names"):
        model.predict(X.iloc[:, ::-1])
    polars = SelectedClassifier(ENN(), make_pipeline(Recorder())).fit(pl.from_pandas(X), y)
    assert polars.estimator_[-1].X_.schema == pl.from_pandas(X).schema


def test_an_encoder_learns_from_all_training_rows(loans):
    X, y = loans
    model = SelectedClassifier(CNN(), LogisticRegression(), encode=by_dtype()).fit(X, y)
    encoded, rows = by_dtype().fit_transform(X), model.selector_.sample_indices_
    expected = LogisticRegression().fit(encoded[rows], y[rows])
    assert model.predict_proba(X) == pytest.approx(expected.predict_proba(encoded))
    assert model.predict(X).tolist() == expected.predict(encoded).tolist()


@pytest.mark.parametrize("kept", [["review"], ["review", "approve"]])
@pytest.mark.parametrize("estimator", [None, "logistic", make_pipeline(by_dtype(), LogisticRegression())])
def test_classes_left_out_get_no_probability(estimator, kept, loans):
    X, y = loans
    model = SelectedClassifier(OnlyClasses(kept), estimator).fit(X, y)
    assert model.classes_.tolist() == ["approve", "decline", "review"]
    shares = model.predict_proba(X)
    assert model.classes_[shares.any(axis=0)].tolist() == sorted(kept)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(X)).all()
    if estimator is not None:
        assert (model.classes_[model.decision_function(X).argmax(axis=1)] == model.predict(X)).all()


def test_a_classifier_without_probabilities_is_scored_by_its_decisions(loans):
    model = SelectedClassifier(ENN(), SVC())
    assert not hasattr(model, "predict_proba")
    assert cross_val_score(model, loans[0], loans[1] == "approve", cv=2, scoring="roc_auc").min() > 0.7


@pytest.mark.parametrize("estimator", [None, "logistic"])
def test_cells_first_seen_at_prediction(estimator):
    X, y = awkward_frame(0)
    model = SelectedClassifier(DS(), estimator).fit(X, y)
    assert set(model.predict(X.assign(colour="pink", size=np.nan, shape=None))) <= set(y)
    assert model.notes_ == model.selector_.notes_ != []


@pytest.mark.parametrize(
    ("model", "weights", "message"),
    [
        (SelectedClassifier(StandardScaler()), None, "must be a tabsift selector"),
        (SelectedClassifier(ENN), None, "must be a tabsift selector"),
        (SelectedClassifier(ENN(), "logstic"), None, "estimator must be"),
        (SelectedClassifier(ENN(), encode="onehot"), None, "encode must be"),
        (SelectedClassifier(ENN()), np.ones(200), "KNNClassifier does not take sample weights"),
        (SelectedClassifier(ENN(), "logistic"), np.ones(201), "each of 200 rows"),
    ],
)
def test_misuse_is_named(model, weights, message, loans):
    with pytest.raises(InputError, match=message):
        model.fit(*loans, sample_weight=weights)


class Listener(RowSelector):
    def fit(self, X, y, groups=None, sample_weight=None):
        self.heard_ = {"groups": groups, "sample_weight": sample_weight}
        return super().fit(X, y)

    def select_rows(self, table, context):
        return np.arange(0, table.n_rows, 2)


@pytest.mark.parametrize(
    ("request_", "key"), [(True, "sample_weight"), ("cost", "cost"), (False, "sample_weight")]
)
def test_the_estimators_own_request_is_honoured(request_, key, loans):
    with config_context(enable_metadata_routing=True):
        model = SelectedClassifier(Listener(), Recorder().set_fit_request(sample_weight=request_))
        params = {key: np.arange(200.0), "groups": np.arange(200) // 10}
        done = cross_validate(
            model, *loans, cv=GroupKFold(2), params=params, return_estimator=True, return_indices=True
        )
    fitted, train = done["estimator"][0], done["indices"]["train"][0]
    assert fitted.selector_.heard_["groups"].tolist() == (train // 10).tolist()
    assert (
        fitted.estimator_.weights_.tolist() == train[::2].tolist()
        if request_
        else fitted.estimator_.weights_ is None
    )


def test_without_routing_each_part_gets_what_it_takes(loans):
    model = SelectedClassifier(Listener(), Recorder())
    model.fit(*loans, groups=np.arange(200) // 2, time=np.arange(200), sample_weight=np.arange(200))
    assert [len(heard) for heard in model.selector_.heard_.values()] == [200, 200]
    assert model.estimator_.weights_.tolist() == list(range(0, 200, 2))


@pytest.mark.parametrize("labels", [[1, "a"], [True, False]])
@pytest.mark.parametrize("model", [KNNClassifier(), SelectedClassifier(CNN())])
def test_score_takes_the_labels_that_fit_takes(model, labels):
    X, y = np.arange(20.0)[:, None] / 7, np.repeat(np.array(labels, dtype=object), 10)
    assert model.fit(X, y).score(X, y) == 1
    assert model.score(X, y[::-1]) == 0


def test_a_row_selector_serves_imbalanced_learns_bagging():
    from imblearn.ensemble import BalancedBaggingClassifier

    X = np.random.default_rng(0).random((200, 2))
    bagging = BalancedBaggingClassifier(sampler=ENN(), n_estimators=3, random_state=0).fit(X, X[:, 0] > 0.7)
    assert bagging.score(X, X[:, 0] > 0.7) > 0.95


def test_the_regressor_selects_for_numbers_and_never_takes_counts_for_classes():
    X = np.random.default_rng(0).random((200, 4))
    counts = (8 * X[:, 1]).round()
    model = SelectedRegressor(ColumnSift(), "logistic").fit(X, counts)
    assert model.selector_.support_.tolist() == [False, True, False, False] and model.score(X, counts) > 0.9
    with pytest.raises(InputError, match="classes only"):
        SelectedRegressor(ENN(), "logistic").fit(X, counts)
