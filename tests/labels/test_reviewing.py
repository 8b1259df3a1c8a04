"""An audit that learns from a reviewer's answers."""

import pickle

import numpy as np
import pandas as pd
import pytest

from tabsift import InputError, audit, make_loans
from tabsift.labels import feedback
from tabsift.labels.similarity import Similarity


@pytest.fixture(scope="module")
def loans():
    return make_loans(1000, noise=0.1)


@pytest.fixture(scope="module")
def found(loans):
    return audit(loans.X, loans.y)


def answering(found, truth, size, rounds=1, queued=True):
    for _ in range(rounds):
        rows = found.queue(size).rows if queued else np.argsort(2 * found.answered - found.scores)[:size]
        found = found.reviewed({row: truth[row] for row in rows})
    return found


def one_branch_is_wrong():
    """Branch "d" calls most of its good cases bad, which the columns make look right."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"p": rng.normal(size=900), "q": rng.normal(size=900), "branch": rng.choice(list("abcd"), 900)}
    )
    truth = np.where(X["p"] + X["q"] + rng.normal(0, 0.3, 900) > 0, "good", "bad")
    y = np.where((X["branch"] == "d") & (rng.random(900) < 0.9), "bad", truth)
    return X, y, truth


def test_corrections_surface_their_kind():
    X, y, truth = one_branch_is_wrong()
    first, wrong = audit(X, y), y != truth
    assert wrong[first.ranking[:50]].mean() < 0.3
    taught = np.flatnonzero(wrong)[:5]
    later = first.reviewed({row: truth[row] for row in [*taught, *first.ranking[:10]]})
    assert wrong[np.argsort(2 * later.answered - later.scores)[:50]].mean() > 0.55
    assert wrong[answering(first, truth, 20, 8).answered].sum() > 0.8 * wrong.sum()


def test_confirmations_calm_the_other_suspects(loans, found):
    calmed = answering(found, loans.y, 20, queued=False)
    assert calmed.flagged.sum() < 0.2 * found.flagged.sum()
    assert not (calmed.flagged & ~found.flagged).any()
    assert calmed.progress.noise_interval[0] == 0
    assert "unlikely to pay" in answering(found, loans.y, 100).headline


def test_answers_accumulate_and_only_their_set_matters(loans, found):
    rows = found.ranking[:30].tolist()
    answers = {row: loans.truth[row] for row in rows}
    stepwise = (
        found.reviewed({rows[0]: None}).reviewed(dict(list(answers.items())[::-1][:12])).reviewed(answers)
    )
    np.testing.assert_array_equal(stepwise.scores, found.reviewed(pd.Series(answers)).scores)
    assert stepwise.answers == answers
    assert found.progress is None and not found.answered.any() and found.reviewed({}) is found
    assert set(stepwise.ranking[-30:]) == set(rows)
    assert stepwise.scores[rows].tolist() == loans.wrong[rows].tolist()
    assert stepwise.suggested[rows].tolist() == loans.truth[rows].tolist()
    assert stepwise.scores[~stepwise.answered].max() < 0.96
    assert set(stepwise.to_frame()["status"][rows]) <= {"confirmed", "corrected"}
    assert pickle.loads(pickle.dumps(stepwise)).progress == stepwise.progress


def test_an_answer_in_another_case_confirms_the_label(loans, found):
    assert found.reviewed({0: f" {loans.y[0].upper()}"}).progress.n_wrong == 0


def test_an_answer_may_be_unknown_or_a_new_class(loans, found):
    later = found.reviewed({0: None, 1: "withdrawn", 2: loans.y[2], 3: np.nan})
    assert later.corrected[:4].tolist() == [True, True, False, True]
    assert later.suggested[1] == "withdrawn" and later.suggested[0] != loans.y[0]
    assert {0, 1, 3}.isdisjoint(later.cleaned.rows)


@pytest.mark.parametrize("answers", [{1000: "approve"}, {-1: "approve"}, {"7": "approve"}, ["approve"]])
def test_answers_for_no_row_are_refused(found, answers):
    with pytest.raises(InputError, match="position"):
        found.reviewed(answers)


@pytest.mark.parametrize("queued", [False, True])
def test_the_interval_covers_the_noise_rate_whichever_rows_are_answered(loans, found, queued):
    X, y, truth = one_branch_is_wrong()
    for first, right, rate in ((found, loans.truth, 0.1), (audit(X, y), truth, np.mean(y != truth))):
        progress = answering(first, right, 25, 6, queued).progress
        low, high = progress.noise_interval
        assert low <= rate <= high
        assert progress.noise_rate == pytest.approx(rate, abs=0.05)


@pytest.mark.parametrize("answer", ["many", np.inf])
def test_the_answer_for_a_number_is_a_finite_number(answer):
    x = np.random.default_rng(0).random((40, 1))
    with pytest.raises(InputError, match="answer"):
        audit(x, 3 * x[:, 0]).reviewed({0: answer})


def test_a_finished_review_knows_the_rate(loans, found):
    done = found.reviewed(loans.truth)
    assert done.progress.noise_interval == (0.1, 0.1) and done.noise_rate == 0.1
    assert (done.progress.errors_left, len(done.queue(10).rows), done.flagged.sum()) == (0, 0, 0)


def test_the_queue_mixes_in_spot_checks_however_few_rows_are_asked_for(loans, found):
    rows, spot_checks = found.queue(40)
    assert len(set(rows)) == 40 and spot_checks.sum() == 13
    assert rows[~spot_checks].tolist() == [row for row in found.ranking if row not in rows[spot_checks]][:27]
    assert answering(found, loans.truth, 1, 8).answered[rows[spot_checks][:2]].all()
    assert sorted(found.queue(5000).rows) == list(range(1000))


@pytest.mark.parametrize("n_centres", [12, 30])
def test_the_ridge_equals_refitting_without_each_answer(found, monkeypatch, n_centres):
    monkeypatch.setattr(feedback, "_CENTRES", (n_centres, n_centres))
    rows, given = np.arange(30), found.table.labels
    residuals = np.random.default_rng(0).normal(size=(30, 3))
    similarity = Similarity(found.table, found.assessment)
    ridge = feedback.Ridge(similarity, given, rows, residuals)
    kernel = ridge._kernel(np.arange(1000))
    penalty = feedback._RIDGE_PENALTY * (kernel[ridge._centres] + 1e-2 * np.eye(n_centres))

    def fitted(known):
        dual = np.linalg.solve(kernel[known].T @ kernel[known] + penalty, kernel[known].T @ residuals[known])
        return (kernel @ dual)[np.arange(1000), given]

    np.testing.assert_allclose(ridge.own_shifts(), fitted(rows), atol=1e-3)
    np.testing.assert_allclose(ridge.left_out, [fitted(np.delete(rows, row))[row] for row in rows], atol=1e-3)
