"""Which rows a student is sent after."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import brier_score_loss, mean_squared_error
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tabsift.evaluation import METRICS
from tabsift.learners import Predictions
from tabsift.runtime.context import Context
from tabsift.sift.growth import Growth, draw, schedule
from tabsift.sift.lag import Goal
from tabsift.sift.pool import Pool
from tabsift.table import Roles, Selection, learn_table

TREE = DecisionTreeClassifier(min_samples_leaf=5, random_state=0)


def disc(n_rows, seed=0):
    X = np.random.default_rng(seed).uniform(-1, 1, (n_rows, 2))
    return X, (np.hypot(*X.T) < 0.6).astype(int)


def grown(table, learner, n_rows, metric="log_loss"):
    growth = Growth(
        Pool(table, learner, 0),
        Selection.of([], table.everything.columns),
        Goal.of(METRICS[metric], table),
        Context(),
    )
    for size in schedule(growth.pool, n_rows, finely=True):
        growth.grow_to(size, Context())
    return growth


def test_grown_rows_teach_classes_better_than_random_ones():
    (X, y), (X_new, y_new) = disc(4000), disc(4000, seed=1)
    rows = grown(learn_table(X, y), TREE, 300).selection.rows
    # A tree's few sure mistakes would decide the log loss by luck.
    ours, random = (
        brier_score_loss(y_new, TREE.fit(X[r], y[r]).predict_proba(X_new)) for r in (rows, np.arange(300))
    )
    assert len(set(rows)) == 300 and ours < 0.75 * random


def test_grown_rows_teach_numbers_better_than_random_ones():
    rng, tree = np.random.default_rng(0), DecisionTreeRegressor(min_samples_leaf=2, random_state=0)
    X = rng.random((4000, 2))
    truth = np.sin(6 * X[:, 0]) + 5 * (X[:, 1] > 0.9)
    y = truth + rng.normal(0, 0.5, 4000)
    rows = grown(learn_table(X, y), tree, 200, "rmse").selection.rows
    ours, random = (
        mean_squared_error(truth, tree.fit(X[r], y[r]).predict(X)) for r in (rows, np.arange(200))
    )
    assert ours < 0.75 * random


def test_wrong_labels_are_left_behind_for_accuracy():
    X, y = disc(4000)
    flipped = np.random.default_rng(2).random(4000) < 0.15
    assert flipped[grown(learn_table(X, y ^ flipped), TREE, 300, "accuracy").selection.rows].mean() < 0.03


def test_rows_without_weight_are_never_drawn():
    X, y = disc(1000)
    weights = np.arange(1000) % 2
    assert weights[grown(learn_table(X, y, roles=Roles(weights=weights)), TREE, 200).selection.rows].all()


def test_a_swap_keeps_the_size_and_brings_the_student_closer():
    table = learn_table(*disc(1000))
    growth, context = grown(table, TREE, 60), Context()

    def distance():
        taught = growth.teacher.answers(table.everything.rows, context)
        return growth.goal.total_distance(table, taught, growth.student(context).predict(table, context))

    before = distance()
    growth.swap(context)
    assert distance() < before and len(set(growth.selection.rows)) == 60


def test_new_rows_can_be_scored_in_pieces():
    table = learn_table(*disc(1000))
    growth, context = grown(table.take(slice(600)), TREE, 60), Context()

    def chances(rows):
        part = table.take(rows)
        student = growth.student(context).predict(growth.pool.as_readable(part), context)
        return growth.goal.chances(part, growth.teacher.predict(part, context), student)

    whole = chances(slice(600, 1000))
    assert whole.any() and whole.tolist() == [*chances(slice(600, 777)), *chances(slice(777, 1000))]


def test_a_student_that_is_too_sure_draws_counterexamples():
    table = learn_table([[0.0], [1.0]], [0, 1])
    chances = Goal().chances(
        table, np.array([[0.7, 0.3]] * 2), Predictions.likeliest(np.array([[0.99, 0.01]] * 2))
    )
    assert chances[0] == 0 < chances[1]


def test_draws_follow_the_chances():
    rng = np.random.default_rng(0)
    firsts = [draw(np.array([1.0, 3.0, 0.0]), 1, rng)[0] for _ in range(2000)]
    assert np.bincount(firsts, minlength=3) / 2000 == pytest.approx([0.25, 0.75, 0], abs=0.03)


@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_teacher_reveals_how_many_labels_are_wrong(noise):
    X, y = disc(4000)
    flipped = np.random.default_rng(2).random(4000) < noise
    found = grown(learn_table(X, y ^ flipped), TREE, 25, "accuracy").goal.noise
    assert noise / 2 <= found <= noise + 0.01


def test_only_a_wide_table_gives_the_booster_fewer_bins():
    def bins(X):
        pool = Pool(learn_table(X, np.arange(200) % 4), HistGradientBoostingClassifier(max_iter=1), 0)
        return pool.train(pool.table.everything, Context()).estimator.max_bins

    X = pd.DataFrame(np.random.default_rng(0).random((200, 40)))
    with_shops = X.assign(shop=pd.Categorical(np.arange(200) % 70)).rename(columns=str)
    assert [bins(X), bins(X.iloc[:, :9]), bins(X.round(1)), bins(with_shops)] == [63, 255, 255, 70]
