from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tabsift import C45, LEM2, RuleList, make_loans
from tabsift.evaluation import Yardstick, judge
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tabsift.workflows import cleaning, explaining
from tabsift.workflows.explaining import build_learner, learn_rules


def loans(n_rows):
    return learn_table(*make_loans(n_rows)[:2])


def test_the_default_is_the_short_list():
    assert type(build_learner()) is RuleList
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
    assert result.warnings.count("few rows") > 10 and result.held_out.fragile_accuracy < 0.6
    assert "do not rely on them" in result.held_out.sentences[-1]


@pytest.mark.parametrize("helps", [True, False])
def test_each_fold_is_audited_once_and_cleaned_if_the_table_is(monkeypatch, helps):
    audited, learned = [], []

    def flag_every_tenth(table, *_):
        audited.append(table.n_rows)
        rows = np.arange(table.n_rows)
        found = SimpleNamespace(table=table, flagged=rows % 10 == 0, corrected=rows < 0, positions=rows)
        found.answers, found.reviewed = {}, lambda answers: found
        return found

    def decide(*arguments):
        verdict = judge(*arguments)
        learned.clear()
        return replace(verdict, outcome="helps" if helps else "ties")

    class Counting(C45):
        def _induce(self, table, context):
            learned.append(table.n_rows)
            return super()._induce(table, context)

    for module in (explaining, cleaning):
        monkeypatch.setattr(module, "audit_table", flag_every_tenth)
    monkeypatch.setattr(cleaning, "judge", decide)
    result = learn_rules(loans(200), Yardstick(Counting()), Context(), clean=True)
    assert audited == [200] + [160] * 5
    assert learned == [200 - 20 * helps] + [160 - 16 * helps] * 5
    assert result.model.rules_.class_counts.sum() == 200 - 20 * helps
    assert result.held_out.confusion.sum() == 200


class Erratic(C45):
    """Memorises a table of 300 rows, and learns nothing from fewer."""

    def _induce(self, table, context):
        return (LEM2() if table.n_rows == 300 else C45(min_leaf=300)).learn(table, context).rules_


def test_a_score_is_never_shown_beside_rules_unlike_those_that_earned_it():
    table, context = learn_table(np.random.default_rng(0).random((300, 3)), np.arange(300) % 2), Context()
    result = learn_rules(table, Yardstick(Erratic()), context)
    assert len(result.model.rules_) == 1 and result.held_out.confusion.sum() == 60
    assert "unstable" in context.notes[-1]


def test_a_tall_table_gets_one_holdout():
    assert (
        learn_rules(loans(10_005), Yardstick(C45()), Context()).held_out.protocol == "a holdout of 2,001 rows"
    )


def test_a_table_too_wide_for_full_boosting_gets_a_quick_one_and_a_note(monkeypatch):
    monkeypatch.setattr("tabsift.workflows.rule_check._MOST_SCANNED", 10)
    context = Context()
    held_out = learn_rules(loans(300), Yardstick(RuleList(3), cv=2), context).held_out
    assert held_out.boosting.auc.value > 0.6 and any("40 rounds" in note for note in context.notes)
