"""Values against scikit-learn, and margins against moving each weight by hand."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sk

from tabsift import InputError
from tabsift.evaluation import METRICS, Truth, find_metric
from tabsift.learners import Predictions
from tabsift.table import Roles, learn_table


def scored(n_classes, seed=0, n_rows=120, groups=None):
    """A weighted table, and predictions with ties. No classes means numbers."""
    rng = np.random.default_rng(seed)
    roles = Roles(groups, weights=rng.random(n_rows) + 0.2)
    y = np.arange(n_rows) % n_classes if n_classes else rng.normal(size=n_rows)
    table = learn_table(rng.random((n_rows, 2)), y, roles=roles)
    if not n_classes:
        return table, Predictions(y + rng.normal(size=n_rows))
    odds = rng.integers(1, 5, (n_rows, n_classes)) + 2 * np.eye(n_classes)[y]
    return table, Predictions.likeliest(odds / odds.sum(axis=1, keepdims=True))


def reference(name, y, predicted, weights):
    values, shares = predicted
    binary = shares is not None and shares.shape[1] == 2
    if name in ("auc", "average_precision"):
        score = sk.roc_auc_score if name == "auc" else sk.average_precision_score
        return np.mean(
            [score(y == k, shares[:, k], sample_weight=weights) for k in ([1] if binary else range(3))]
        )
    if name == "f1":
        return sk.f1_score(y, values, sample_weight=weights, average="binary" if binary else "macro")
    score = {
        "log_loss": sk.log_loss,
        "accuracy": sk.accuracy_score,
        "balanced_accuracy": sk.balanced_accuracy_score,
        "rmse": sk.root_mean_squared_error,
        "mae": sk.mean_absolute_error,
        "r2": sk.r2_score,
    }[name]
    return score(y, shares if name == "log_loss" else values, sample_weight=weights)


CASES = [
    (name, k) for name, metric in METRICS.items() for k in ((2, 3) if metric.task == "classes" else (0,))
]


@pytest.mark.parametrize(("name", "n_classes"), CASES)
def test_values_and_influences_match_scikit_learn(name, n_classes):
    table, predicted = scored(n_classes)
    measured = METRICS[name].measure(Truth.of(table), predicted)
    weights = table.rows.weights
    assert measured.value == pytest.approx(reference(name, table.y, predicted, weights))
    for row in (0, 1, 2, 57):
        nudged = weights * (1 + 1e-6 * (np.arange(len(weights)) == row))
        moved = (reference(name, table.y, predicted, nudged) - measured.value) / 1e-6
        assert measured.influences[row] == pytest.approx(moved, abs=1e-6)


@pytest.mark.parametrize("name", ["log_loss", "auc", "accuracy"])
def test_copies_do_not_narrow_a_margin(name):
    table, predicted = scored(2)
    rows = np.tile(np.arange(table.n_rows), 5)
    copied = table.take(rows)
    copied = replace(copied, rows=replace(copied.rows, units=rows))
    once = METRICS[name].measure(Truth.of(table), predicted)
    assert METRICS[name].measure(Truth.of(copied), predicted.take(rows)).margin == pytest.approx(once.margin)


def test_intervals_cover_the_truth_when_groups_move_together():
    rng, covered = np.random.default_rng(0), 0
    table, _ = scored(2, n_rows=3000, groups=np.arange(3000) // 20)
    for _ in range(300):
        right = rng.random(3000) < np.repeat(rng.uniform(0.4, 1, 150), 20)
        measured = METRICS["accuracy"].measure(
            Truth.of(table), Predictions(np.where(right, table.y, 1 - table.y))
        )
        covered += abs(measured.value - 0.7) <= measured.margin
    assert 0.93 <= covered / 300 <= 0.99


def test_a_few_unanimous_rows_are_not_certain():
    table, _ = scored(2, n_rows=10)
    assert METRICS["accuracy"].measure(Truth.of(table), Predictions(table.y)).margin > 0.2


def test_any_scikit_learn_scorer_is_a_metric():
    table, predicted = scored(2, n_rows=900)
    truth = Truth.of(table)
    brier = find_metric("neg_brier_score", table, "logistic").measure(truth, predicted)
    expected = sk.brier_score_loss(table.y, predicted.probabilities[:, 1], sample_weight=table.rows.weights)
    assert brier.value == pytest.approx(-expected)
    own = find_metric(sk.make_scorer(sk.accuracy_score), table, "logistic").measure(truth, predicted)
    assert own.margin == pytest.approx(METRICS["accuracy"].measure(truth, predicted).margin, rel=0.35)


@pytest.mark.parametrize(
    ("scoring", "learner", "n_classes", "name"),
    [
        (None, "boosting", 2, "log_loss"),
        (None, "svm", 2, "accuracy"),
        (None, "1nn", 2, "accuracy"),
        (None, "boosting", 0, "rmse"),
        ("roc_auc", "svm", 2, "auc"),
        ("Balanced-Accuracy", "1nn", 3, "balanced_accuracy"),
        ("neg_mean_absolute_error", "forest", 0, "mae"),
    ],
)
def test_names_and_defaults(scoring, learner, n_classes, name):
    assert find_metric(scoring, scored(n_classes)[0], learner).name == name


@pytest.mark.parametrize(
    ("scoring", "learner", "cause"),
    [
        ("rmse", "forest", "is for numbers"),
        ("log-loss", "svm", "needs probabilities"),
        ("acuracy", "svm", "'accuracy'"),
    ],
)
def test_a_metric_that_does_not_fit_is_refused(scoring, learner, cause):
    with pytest.raises(InputError, match=cause):
        find_metric(scoring, scored(2)[0], learner)
