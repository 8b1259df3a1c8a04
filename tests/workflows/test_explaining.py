from types import SimpleNamespace

import numpy as np
import pytest

from tabsift import C45, LEM2, make_loans
from tabsift.evaluation import Yardstick
from tabsift.runtime.context import Context
from tabsift.table import Selection, learn_table
from tabsift.workflows import explaining
from tabsift.workflows.explaining import build_learner, learn_rules


def loans(n_rows):
    return learn_table(*make_loans(n_rows)[:2])


def test_only_the_default_is_simplified():
    assert build_learner().simplify
    assert not build_learner(parameters={"simplify": False}).simplify
    assert build_learner("c45").get_params() == C45().get_params()


def test_rules_that_memorise_noise_score_no_better_than_chance():
    rng = np.random.default_rng(0)
    table = learn_table(rng.random((300, 3)), np.arange(300) % 2)
    result = learn_rules(table, Yardstick(LEM2()), Context())
    assert (result.model.classify(table, Context()) == table.labels).all()
    confusion = result.held_out.confusion
    assert confusion.sum(axis=1).tolist() == [150, 150]
    assert result.held_out.score.accuracy.value == pytest.approx(confusion.trace() / 300)
    assert result.held_out.score.accuracy.value < 0.6


def test_cleaning_is_redone_in_each_fold_and_said_to_hurt(monkeypatch):
    audited = []

    def flag_a_class(table, context, seed):
        audited.append(table.n_rows)
        flagged = table.labels == table.class_counts.argmax()
        return SimpleNamespace(
            flagged=flagged, cleaned=Selection.of(np.flatnonzero(~flagged), range(table.n_columns))
        )

    monkeypatch.setattr(explaining, "audit_table", flag_a_class)
    table = loans(400)
    result = learn_rules(table, Yardstick(C45()), Context(), clean=True)
    assert audited == [400] + [320] * 5
    assert len(result.dropped) == table.class_counts.max()
    assert result.held_out.confusion.sum() == 400
    assert "leave the table alone" in result.held_out.sentences[-1]


def test_a_tall_table_gets_one_holdout():
    assert (
        learn_rules(loans(10_005), Yardstick(C45()), Context()).held_out.protocol == "a holdout of 2,001 rows"
    )
