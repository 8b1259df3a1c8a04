"""Flagged rows are dropped only on proof."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from tabsift import audit, make_loans
from tabsift.cli.main import main
from tabsift.evaluation import Yardstick
from tabsift.runtime.context import Context
from tabsift.workflows.cleaning import clean


def clusters(n_rows=400, rate=0.12):
    rng, truth = np.random.default_rng(0), np.arange(n_rows) % 2
    X = pd.DataFrame(rng.normal(2.5 * truth[:, None], 1, (n_rows, 4)), columns=list("pqrs"))
    return X, truth ^ (rng.random(n_rows) < rate), truth


def test_rows_are_dropped_for_a_learner_that_they_mislead_and_kept_for_another():
    found = audit(*clusters()[:2])
    misled = clean(found, Yardstick("1nn"), Context())
    assert misled.dropped.tolist() == np.flatnonzero(found.flagged).tolist()
    assert len(misled.kept.rows) == 400 - len(misled.dropped) and "helps" in misled.sentence
    robust = clean(found, Yardstick("logistic"), Context())
    assert (len(robust.dropped), robust.verdict.outcome) == (0, "ties")
    assert "Did not drop" in robust.sentence
    assert (
        len(clean(found, Yardstick("logistic"), Context(), check=False).dropped) == found.flagged.sum() > 30
    )


def test_a_gain_that_costs_a_class_its_recall_is_no_proof():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2))
    survived = (X[:, 0] > 1) | (rng.random(1500) < 0.2)
    cleaning = clean(audit(X, survived), Yardstick("1nn"), Context())
    assert cleaning.verdict.gain.balanced_accuracy.value > cleaning.verdict.gain.balanced_accuracy.margin
    assert cleaning.verdict.recall_loss.label is True
    assert cleaning.found.flagged.any() and not len(cleaning.dropped)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(command, code=0):
        result = CliRunner().invoke(main, [*command.split(), "--json"], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout)

    return invoke


def test_no_rare_fraud_is_dropped(run):
    is_fraud = np.arange(3000) < 20
    cells = np.random.default_rng(0).normal(1.8 * is_fraud[:, None], 1, (3000, 4))
    pd.DataFrame(cells, columns=list("pqrs")).assign(label=is_fraud).to_csv("t.csv", index=False)
    assert run("audit t.csv --output o.csv --for 1nn")["dropped"] == []
    assert len(pd.read_csv("o.csv")) == 3000


def test_the_command_learns_from_reviews_and_applies_them(run):
    X, y, truth = clusters()
    X.assign(label=y).to_csv("t.csv", index=False)
    first = run("audit t.csv --suspects r.csv --top 12")["queue"]
    review = pd.read_csv("r.csv", dtype=str)
    review["decision"] = ["drop", *np.where(y[first] == truth[first], "keep", "relabel")[1:]]
    review.to_csv("r.csv", index=False)
    later = run("audit t.csv --reviewed r.csv --suspects next.csv --output o.csv --for 1nn")
    assert later["progress"]["n_reviewed"] == 12 and later["spot_checks"]
    assert pd.read_csv("next.csv")["row"].tolist() == later["queue"]
    assert set(first).isdisjoint(later["queue"])
    assert later["dropped"] == sorted([first[0], *later["flagged"]])
    y[first] = truth[first]
    assert pd.read_csv("o.csv")["label"].tolist() == np.delete(y, later["dropped"]).tolist()


def test_the_gate_fails_after_printing_everything(run):
    X, y, *_ = make_loans(600, noise=0.1)
    X.assign(label=y).to_csv("t.csv", index=False)
    assert 0.03 < run("audit t.csv --fail-above 0.03", code=1)["noise_rate"] < 0.2
    run("audit t.csv --fail-above 0.2")
