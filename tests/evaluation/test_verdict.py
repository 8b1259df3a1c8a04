import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from tabsift.evaluation import Estimate, Yardstick, judge
from tabsift.runtime.context import Context
from tabsift.table import Roles, Selection, learn_table
from tabsift.table.held_out import encode_test


def signal_and_noise(n_rows=400, rare=0.5):
    """The first column decides the class; the other nine are noise."""
    X = np.random.default_rng(0).random((n_rows, 10))
    return learn_table(X, X[:, 0] < rare)


def verdict_on(table, choose, learner="1nn", context=None, seed=0, **yardstick):
    def repeat(known, context, size):
        return choose(known)

    return judge(table, choose(table), repeat, Yardstick(learner, **yardstick), context or Context(), seed)


def keeping(columns):
    return lambda table: Selection.of(np.arange(table.n_rows), columns)


@pytest.mark.parametrize(("columns", "outcome"), [([0], "helps"), (range(10), "ties"), ([1, 2], "hurts")])
def test_outcomes(columns, outcome):
    verdict = verdict_on(signal_and_noise(), keeping(columns))
    assert verdict.outcome == outcome
    assert f"For 1-NN, the result {outcome}" in verdict.sentence
    assert ("leave the table alone" in verdict.sentence) == (outcome == "hurts")
    by_chance = f"a random subset's is {verdict.random.accuracy.value:.1%}"
    assert (by_chance in verdict.sentence) == (outcome == "hurts")


def test_a_score_near_zero_is_shown_to_the_places_of_its_neighbour():
    assert Estimate(-0.0000114, 0.0000989).shown_like(Estimate(0.8, 0.01)) == "0.000 ± 0.000"


@pytest.mark.parametrize(("columns", "outcome"), [([0], "helps"), ([1, 2], "hurts")])
def test_outcomes_for_numbers(columns, outcome):
    rng = np.random.default_rng(0)
    X = rng.random((100, 50))
    verdict = verdict_on(learn_table(X, 5 * X[:, 0] + rng.normal(0, 0.5, 100)), keeping(columns), "logistic")
    assert (verdict.metric, verdict.outcome, set(verdict.guess)) == ("rmse", outcome, {"rmse", "mae", "r2"})


def majority_only(table):
    return Selection.of(np.flatnonzero(table.labels == table.class_counts.argmax()), range(table.n_columns))


def test_losing_a_rare_class_hurts_though_accuracy_holds():
    verdict = verdict_on(signal_and_noise(1500, rare=0.06), majority_only)
    assert verdict.gain.accuracy.value > -verdict.gain.accuracy.margin
    assert verdict.outcome == "hurts" and "recall of class True" in verdict.sentence


def test_rising_to_the_majority_rate_does_not_help():
    rng = np.random.default_rng(0)
    verdict = verdict_on(learn_table(rng.random((3000, 4)), rng.random(3000) < 0.06), majority_only)
    assert verdict.gain.accuracy.value > verdict.gain.accuracy.margin
    assert (verdict.outcome, verdict.beats_guess) == ("ties", False)
    assert "the columns predict nothing" in verdict.sentence


def test_a_table_left_whole_is_judged_whole_whatever_folds_would_keep():
    table = signal_and_noise()
    verdict = verdict_on(table, lambda t: t.everything if t is table else Selection.of([0, 1], [3]))
    assert verdict.outcome == "ties" and verdict.result == verdict.untouched


def test_the_reduction_sees_training_rows_only_and_threads_change_nothing():
    table, seen = signal_and_noise(100), []

    def spy(known, context, size):
        seen.append((set(known.cells[:, 0]), size))
        return Selection.of(range(size.rows), range(size.columns))

    written = Selection.of(range(50), range(3))
    verdict = judge(table, written, spy, Yardstick("logistic"), Context())
    assert [(len(rows), size) for rows, size in seen] == [(80, (40, 3))] * 5
    assert not set.intersection(*(rows for rows, _ in seen))
    assert judge(table, written, spy, Yardstick("logistic"), Context(n_jobs=2)) == verdict


def test_on_the_users_test_table_the_written_result_is_scored_with_weights():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 2))
    y, weights = X[:, 0] + rng.normal(size=600) > 0, rng.integers(1, 5, 400)
    table = learn_table(X[:400], y[:400], roles=Roles(weights=weights))
    test, findings = encode_test(table, (X[390:], y[390:]))
    assert test.n_rows == 200 and [finding.kind for finding in findings] == ["overlap"]
    verdict = verdict_on(table, lambda t: Selection.of(range(100), [0]), "logistic", test=test)
    scaled = (X[:, :1] - X[:400, 0].mean()) / X[:400, 0].std()
    plain = LogisticRegression().fit(scaled[:100], y[:100], weights[:100])
    assert verdict.result.log_loss.value == pytest.approx(
        log_loss(y[400:], plain.predict_proba(scaled[400:]))
    )


def test_json_has_every_side_and_metric():
    plain = verdict_on(signal_and_noise(), keeping([0]), "logistic", scoring="roc_auc").to_dict()
    assert plain["metric"] == "auc" and plain["guess"]["auc"]["value"] == pytest.approx(0.5)
    for side in ("guess", "untouched", "result", "random"):
        assert set(plain[side]) == {
            "log_loss",
            "auc",
            "average_precision",
            "accuracy",
            "balanced_accuracy",
            "f1",
        }
        assert all(set(score) == {"value", "margin"} for score in plain[side].values())


def test_an_unchanged_table_is_not_said_to_go_from_a_score_to_itself():
    sentence = verdict_on(signal_and_noise(), keeping(range(10))).sentence
    assert "either way, and a guess gets" in sentence


def test_random_rows_have_the_results_columns_and_only_all_rows_get_random_columns():
    table = signal_and_noise()
    fewer_rows = verdict_on(table, lambda known: Selection.of(range(known.n_rows // 2), [0]))
    assert fewer_rows.random.accuracy.value > 0.95
    assert verdict_on(table, keeping([0])).random.accuracy.value < 0.8
