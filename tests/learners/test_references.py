"""Estimators as users configure them: with their own table's columns named in their parameters."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tabsift import ENN, SelectedClassifier, Sift, select
from tabsift.learners import train
from tabsift.runtime.context import Context
from tabsift.table import Selection, learn_table

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "noise": RNG.normal(size=240),
        "size": RNG.normal(size=240),
        "colour": RNG.choice(["red", "green", "blue"], 240),
        "shop": RNG.integers(5, size=240) * 7,
    }
)
Y = np.where(X["size"] + 2 * (X["colour"] == "red") > 0.5, "yes", "no")


def pipeline(numbers, categories):
    steps = make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(), categories))
    return make_pipeline(steps, LogisticRegression())


def trained_on(estimator, y, columns):
    table = learn_table(X, y)
    trained = train(estimator, table, Selection.of(np.arange(len(X)), columns), Context())
    return trained, trained.predict(table, Context())


@pytest.mark.parametrize(
    ("numbers", "categories"),
    [
        (["noise", "size"], ["colour"]),
        ([0, 1], [-2]),
        (slice(0, 2), [False, False, True, False]),
        (
            make_column_selector(dtype_include="number"),
            make_column_selector(dtype_include=["object", "string"]),
        ),
    ],
)
def test_a_pipeline_reads_those_of_its_columns_that_are_kept(numbers, categories):
    by_hand = pipeline(["size"], ["colour"]).fit(X, Y)
    trained, predicted = trained_on(pipeline(numbers, categories), Y, [1, 2])
    np.testing.assert_allclose(predicted.probabilities[:, trained.codes], by_hand.predict_proba(X))


def test_selection_for_a_pipeline_that_names_its_columns():
    model = pipeline(["noise", "size"], ["colour"])
    assert set(select(X, Y, CalibratedClassifierCV(model, cv=2), cv=2, max_columns=2).columns) == {
        "size",
        "colour",
    }
    assert SelectedClassifier(Sift(max_columns=2), model).fit(X, Y).score(X, Y) > 0.9
    assert SelectedClassifier(Sift(max_columns=2), "logistic", encode=model[0]).fit(X, Y).score(X, Y) > 0.9
    assert model[0].transformers[0][2] == ["noise", "size"]


def booster(library, **parameters):
    if library == "sklearn":
        return HistGradientBoostingRegressor(max_iter=20, **parameters)
    name = {"lightgbm": "LGBM", "xgboost": "XGB", "catboost": "CatBoost"}[library]
    return getattr(pytest.importorskip(library), f"{name}Regressor")(n_estimators=20, **parameters)


@pytest.mark.parametrize(
    ("library", "parameters"),
    [
        ("sklearn", {"monotonic_cst": {"size": -1}}),
        ("lightgbm", {"monotone_constraints": [0, -1, 0, 0]}),
        ("xgboost", {"monotone_constraints": "(0,-1,0,0)"}),
        ("xgboost", {"monotone_constraints": {"size": -1}}),
        ("catboost", {"monotone_constraints": [0, -1, 0, 0]}),
    ],
)
def test_a_monotonic_constraint_stays_with_its_column(library, parameters):
    _, predicted = trained_on(booster(library, **parameters), X["size"] ** 2, [1])
    steps = np.diff(predicted.values[np.argsort(X["size"])])
    assert steps.max() <= 1e-9 < -steps.min()


@pytest.mark.parametrize(
    ("library", "parameters", "categories"),
    [
        (
            "sklearn",
            {"categorical_features": ["colour", "shop"]},
            lambda m: np.flatnonzero(m.is_categorical_),
        ),
        ("catboost", {"cat_features": [2, 3]}, lambda m: m.get_cat_feature_indices()),
    ],
)
def test_columns_that_a_booster_calls_categorical_are(library, parameters, categories):
    trained, _ = trained_on(booster(library, **parameters), X["size"] + X["shop"], [1, 3])
    assert list(categories(trained.estimator)) == [1]


def test_catboost_weighs_classes_by_their_labels():
    model = pytest.importorskip("catboost").CatBoostClassifier(5, class_weights={"yes": 1000, "no": 1})
    _, predicted = trained_on(model, Y, [0])
    assert set(learn_table(X, Y).schema.classes[predicted.values]) == {"yes"}


def test_an_estimator_that_fails_is_told_what_it_was_given():
    with pytest.raises(ValueError, match="training LogisticRegression on 240 rows of size"):
        trained_on(LogisticRegression(C=-1), Y, [1])


@pytest.mark.parametrize("selector", [ENN(), Sift(only="rows")])
def test_groups_and_weights_are_features_of_neither_selector_nor_pipeline(selector):
    table = X.drop(columns="colour").assign(w=RNG.uniform(1, 2, 240))
    model = SelectedClassifier(selector, make_pipeline(StandardScaler(), LogisticRegression()))
    model.fit(table, Y, groups="shop", sample_weight="w")
    assert model.selector_.schema_.names == list(model.estimator_.feature_names_in_) == ["noise", "size"]
