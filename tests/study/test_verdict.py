import numpy as np
import pytest

from tabsift.runtime.context import Context
from tabsift.study.verdict import Estimate, judge
from tabsift.table import Selection, learn_table
from tabsift.table.scoring import balanced_error


def signal_and_noise(n_rows=400, rare=0.5):
    """The first column decides the class; the other nine are noise."""
    X = np.random.default_rng(0).random((n_rows, 10))
    return learn_table(X, X[:, 0] < rare)


def keeping(columns):
    return lambda table, context: Selection.of(np.arange(table.n_rows), columns)


@pytest.mark.parametrize(("columns", "outcome"), [([0], "helps"), (range(10), "ties"), ([1, 2], "hurts")])
def test_outcomes(columns, outcome):
    verdict = judge(signal_and_noise(), keeping(columns), None, Context())
    assert verdict.outcome == outcome
    assert f"For 1-NN, the result {outcome}" in verdict.sentence
    assert ("leave the table alone" in verdict.sentence) == (outcome == "hurts")


def test_losing_a_small_class_hurts_though_accuracy_holds():
    def majority_only(table, context):
        return Selection.of(np.flatnonzero(table.labels == table.class_counts.argmax()), range(10))

    verdict = judge(signal_and_noise(1500, rare=0.06), majority_only, None, Context())
    assert verdict.gain.accuracy.value > -verdict.gain.accuracy.margin
    assert verdict.outcome == "hurts"
    assert "balanced accuracy" in verdict.sentence


def test_the_reduction_sees_training_rows_only_and_threads_change_nothing():
    table, seen = signal_and_noise(100), []

    def spy(known, context):
        seen.append(set(known.cells[:, 0]))
        return known.everything

    verdict = judge(table, spy, "logistic", Context())
    assert [len(rows) for rows in seen] == [80] * 5
    assert not set.intersection(*seen)
    assert judge(table, spy, "logistic", Context(n_jobs=2)) == verdict


def test_margins_and_balance():
    assert Estimate.of(np.repeat([1.0, 0.0], 50), np.full(100, 0.01)).margin == pytest.approx(0.1, abs=1e-3)
    assert Estimate.of(np.ones(10), np.full(10, 0.1)).margin == pytest.approx(0.196)
    assert balanced_error(np.array([0, 0, 0, 2]), np.array([0, 0, 0, 0])) == 0.5


@pytest.mark.parametrize("n_jobs", [1, 2, 8])
def test_work_alongside_runs_once_and_leaves_the_verdict_alone(n_jobs):
    table, calls = signal_and_noise(), []
    verdict = judge(table, keeping([0]), None, Context(n_jobs), alongside=lambda: calls.append(1))
    assert calls == [1]
    assert verdict == judge(table, keeping([0]), None, Context())
