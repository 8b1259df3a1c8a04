"""Sift, ColumnSift and `select` for learners other than 1-NN."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tabsift import ColumnSift, InputError, SelectedClassifier, Sift, select
from tabsift.runtime.context import Context
from tabsift.sift import Sifting
from tabsift.sift.path import Step
from tabsift.table import Selection, learn_table
from tests.tables import awkward_frame

TREE = DecisionTreeClassifier(max_depth=5, min_samples_leaf=10, random_state=0)


def outcomes(n_rows, seed=0):
    """Two columns decide, `twin` repeats one of them badly, and three are noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 5)), columns=["a", "b", "c", "d", "e"])
    y = (2 * X.a + X.b + rng.logistic(size=n_rows) > 0).astype(int)
    return X.assign(twin=X.a + rng.normal(0, 0.4, n_rows)), y


def test_a_fraction_of_the_cells_gives_the_same_model():
    (X, y), (X_new, y_new) = outcomes(8000), outcomes(8000, seed=1)
    sift = Sift("logistic")
    small_X, small_y = sift.fit_select(X, y)
    assert list(small_X) == ["a", "b"] and len(small_X) < 1000
    ours = log_loss(y_new, LogisticRegression().fit(small_X, small_y).predict_proba(X_new[["a", "b"]]))
    assert ours < 1.015 * log_loss(y_new, LogisticRegression().fit(X, y).predict_proba(X_new))

    [chosen] = sift.path_[sift.path_.chosen].itertuples()
    assert (chosen.n_rows, chosen.n_columns) == small_X.shape and not np.isnan(chosen.random)
    assert sift.path_.iloc[-1][["n_rows", "n_columns"]].tolist() == [8000, 6]


def test_columns_come_with_their_worth_and_what_they_stand_in_for():
    X, y = outcomes(3000)
    sift = ColumnSift("logistic").set_output(transform="pandas")
    pd.testing.assert_frame_equal(sift.fit_transform(X, y), X[["a", "b"]])
    assert sift.columns_.column.tolist() == ["a", "b"]
    assert sift.columns_.stands_in_for.tolist() == [["twin"], []]
    assert sift.columns_.worth.sum() == pytest.approx(1)


def test_a_table_that_needs_everything_is_left_whole():
    X = np.random.default_rng(0).random((1500, 3))
    y = (X * 6).astype(int).sum(axis=1) % 2
    sift = Sift(KNeighborsClassifier(3), scoring="accuracy").fit(X, y)
    assert len(sift.sample_indices_) == 1500 and sift.support_.all()


def test_a_budget_of_rows_is_used_and_leaves_the_columns():
    X, y = outcomes(1500)
    kept, _ = Sift("logistic", only="rows", max_rows=100).fit_select(X.assign(same=1), y)
    assert kept.shape == (100, 7)


@pytest.mark.parametrize("classifier", ["logistic", TREE])
def test_limits_hold_and_every_class_survives(classifier):
    X, y = awkward_frame(1, n_rows=150, n_classes=5)
    kept_X, kept_y = Sift(classifier, max_rows=12, max_columns=2).fit_select(X, y)
    assert len(kept_X) <= 12 and kept_X.shape[1] <= 2 and set(kept_y) == set(y)
    with pytest.raises(InputError, match="6 classes need a row each"):
        Sift(classifier, max_rows=5).fit(X, y)


@pytest.mark.parametrize("n_rows", [2, 3, 4, 7])
def test_tiny_tables(n_rows):
    X, y = np.random.default_rng(0).random((n_rows, 2)), np.arange(n_rows) % 2
    assert set(Sift("logistic", max_rows=2).fit_select(X, y)[1]) == {0, 1}


@pytest.mark.parametrize("n_rows", [1000, 4500])
def test_threads_change_nothing(n_rows):
    X, y = outcomes(n_rows)
    one, two = (Sift(TREE, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    assert one.sample_indices_.tolist() == two.sample_indices_.tolist() and one.path_.equals(two.path_)


def test_numbers_take_the_same_path():
    X, _ = outcomes(5000)
    y = X.a + X.b + np.random.default_rng(1).normal(size=5000)
    sift = Sift(Ridge()).fit(X, y)
    assert sift.metric_ == "rmse" and list(sift.get_feature_names_out()) == ["a", "b"]
    assert len(sift.sample_indices_) < 1000


@pytest.mark.parametrize("split", [{}, {"cv": GroupKFold(3)}])
def test_a_column_that_only_names_the_group_is_dropped(split):
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(150), 8)
    X = pd.DataFrame({"signal": rng.normal(size=1200), "badge": rng.normal(size=150)[group]})
    y = X.signal + 2 * rng.normal(size=150)[group] > 0
    tree = DecisionTreeClassifier(min_samples_leaf=8, random_state=0)
    assert ColumnSift(tree, "auc").fit(X, y).support_[1]
    assert ColumnSift(tree, "auc", **split).fit(X, y, groups=group).support_.tolist() == [True, False]


def test_with_time_the_latest_rows_can_be_kept():
    X, y = outcomes(5000)
    assert Sift("logistic").fit(X, y, time=np.arange(5000)).sample_indices_.max() > 4500


def test_weights_say_which_columns_matter():
    X, _ = outcomes(1500)
    heavy = np.arange(1500) % 3 == 0
    sift = ColumnSift("logistic", max_columns=1).fit(
        X, np.where(heavy, X.c, X.d) > 0, sample_weight=1 + 50 * heavy
    )
    assert list(sift.get_feature_names_out()) == ["c"]


def test_a_text_is_kept_or_dropped_whole():
    rng = np.random.default_rng(0)
    y, words = (
        rng.integers(0, 2, 300),
        "the a parcel order came was very box late early shop again today".split(),
    )

    def note(*extra):
        return " ".join([*rng.choice(words, 7), *extra])

    X = pd.DataFrame({"review": [note(["awful", "lovely"][k]) for k in y], "aside": [note() for _ in y]})
    assert list(ColumnSift("logistic").fit(X, y).get_feature_names_out()) == ["review"]


def test_it_chooses_for_the_wrapped_learner():
    learner = HistGradientBoostingClassifier(max_iter=3)
    assert SelectedClassifier(Sift(), learner).fit(*outcomes(200)).selector_.classifier.max_iter == 3


def test_every_bar_advances():
    steps = {}

    @contextmanager
    def progress(label, total):
        yield lambda: steps.update({label: steps.get(label, 0) + 1})

    Sift("logistic").sift(learn_table(*outcomes(4500)), Context(progress=progress))
    assert steps["Choosing columns"] > 1 and steps["Growing the selection"] > 3


def test_on_a_large_table_the_verdict_is_about_the_written_rows():
    from tabsift.evaluation import make_folds

    X, y = outcomes(6000)
    result = select(X, y, "logistic")
    [(_, held_out)] = make_folds(result.table, np.random.default_rng(result.seed), most_folded=0).splits
    assert len(result.rows) < 1000 and not set(result.rows) & set(held_out)
    model = LogisticRegression().fit(X.loc[result.rows, result.columns], y[result.rows])
    measured = log_loss(y[held_out], model.predict_proba(X.loc[held_out, result.columns]))
    assert result.verdict.result["log_loss"].value == pytest.approx(measured, abs=1e-3)


def test_a_result_that_hurts_gives_way_unless_its_size_was_set(monkeypatch):
    def starve(self, table, context):
        kept = Selection(np.arange(8), np.arange(2))
        return Sifting(kept, [Step(8, 2, chosen=True), Step(*table.everything.size)])

    monkeypatch.setattr(Sift, "sift", starve)
    X, y = outcomes(6000)
    result = select(X, y, "logistic")
    assert len(result.rows) > 8 and (result.columns, result.verdict.outcome) == (["a", "b"], "ties")
    assert result.path[result.path.chosen].n_rows.tolist() == [len(result.rows)] and "hurt" in " ".join(
        result.notes
    )
    assert select(X, y, "logistic", tolerance=0.5).verdict.outcome == "hurts"


def test_rows_for_a_linear_learner_do_not_overshoot():
    X, y = outcomes(6000)
    X, excess = X[["a", "b", "c"]], {"ours": 0, "random": 0}
    for seed in range(4):
        ours = Sift("logistic", only="rows", max_rows=400, random_state=seed).fit(X, y).sample_indices_
        for name, rows in (("ours", ours), ("random", np.arange(400) + 400 * seed)):
            excess[name] += log_loss(y, LogisticRegression().fit(X.loc[rows], y[rows]).predict_proba(X))
            excess[name] -= log_loss(y, LogisticRegression().fit(X, y).predict_proba(X))
    assert excess["ours"] < excess["random"] / 3


def test_rows_without_weight_are_neither_kept_nor_compared_with():
    X, y = outcomes(3000)
    weights = 1.0 * (np.arange(3000) % 10 == 0)
    assert weights[Sift("logistic").fit(X, y, sample_weight=weights).sample_indices_].all()
    verdict = select(X, y, "logistic", sample_weight=weights, only="rows", max_rows=150).verdict
    assert verdict.random["log_loss"].value < 1.15 * verdict.untouched["log_loss"].value


def test_numbers_need_two_rows():
    X, _ = outcomes(300)
    assert len(select(X, X.a, "lightgbm", max_rows=2).rows) == 2
    with pytest.raises(InputError, match="nothing can be learned from one row"):
        Sift(max_rows=1).fit(X, X.a)


def test_a_sample_that_stands_for_the_table_is_named():
    result = select(*outcomes(16_000), make_pipeline(StandardScaler(), SVC()), only="rows")
    assert len(result.rows) < 3000 and (result.sifting.sample, result.verdict.sample) == (2500, 10_000)
    assert "the sample of 10,000 rows" in result.verdict.sentence
