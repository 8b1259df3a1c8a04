"""What holds for every rule learner."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tabsift import C45, make_loans
from tabsift.rules import ruleset
from tabsift.rules.conditions import Interval, Similar, Values, merged
from tabsift.table import learn_table
from tests.rule_cases import LEARNERS, every_learner, hostile_frame, new_rows
from tests.tables import awkward_frame


@every_learner
def test_explanations_agree_with_predictions(learner, monkeypatch):
    X, y = hostile_frame(0)
    model, rows = clone(learner).fit(X, y), new_rows(X, 0)
    predicted, probabilities = model.predict(rows), model.predict_proba(rows)
    monkeypatch.setattr(ruleset, "_BLOCK_TERMS", 1)
    explained = model.explain(rows)
    assert (explained["prediction"] == predicted).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(explained["probability"], probabilities.max(axis=1))
    named = explained.dropna(subset="rule")
    assert len(named) > len(rows) / 2
    printed = re.split(r"\(coverage|% of rows", str(model.rules_))
    for label, number, reason in named[["prediction", "rule", "reason"]].itertuples(index=False):
        assert model.schema_.classes[model.rules_[number - 1].label] == label
        assert f"{number}. {reason}" in printed[number - 1]
    assert model.explain(rows[:0]).empty


# A narrower rule of a RuleList says something new, its rate.
@pytest.mark.parametrize("learner", [learner for name, learner in LEARNERS.items() if name != "list"])
@pytest.mark.parametrize("seed", range(3))
def test_no_rule_is_subsumed_by_another_of_its_class(learner, seed):
    rules = [rule for rule in clone(learner).fit(*awkward_frame(seed, 200)).rules_ if rule.conditions]
    for rule, other in permutations(rules, 2):
        if rule.label == other.label and rule.tests:
            assert set(merged(rule.tests + other.tests)) != set(rule.tests)
    assert len(set(map(repr, rules))) == len(rules)


@every_learner
def test_identifiers_and_constants_are_in_no_rule(learner):
    loans = make_loans(120)
    rules = clone(learner).fit(loans.X.assign(fixed=1), loans.y).rules_
    assert rules.n_conditions and "application_id" not in str(rules) and "fixed" not in str(rules)


@every_learner
def test_renaming_the_labels_changes_nothing(learner):
    X, y = awkward_frame(3)
    numbers = {"class 0": 7, "class 1": 2, "class 2": 5, "rare": 0}
    by_text, by_number = (clone(learner).fit(X, labels).predict(X) for labels in (y, y.map(numbers)))
    assert [numbers[label] for label in by_text] == by_number.tolist()


@every_learner
def test_rows_that_nothing_tells_apart_get_the_commonest_class(learner):
    X = pd.DataFrame({"a": list("pq") * 6, "b": [1.5, 1.5, 2.5, 2.5] * 3})
    assert set(clone(learner).fit(X, ["rare"] * 4 + ["common"] * 8).predict(X)) == {"common"}


def test_conditions_use_the_users_units():
    days = pd.date_range("2024-03-01", periods=8)
    rules = C45().fit(pd.DataFrame({"opened": days}), pd.Series(list("aaaabbbb"), name="kind")).rules_
    assert str(rules).startswith("1. if opened <= 2024-03-04 then kind = a  (coverage 100%, confidence 100%)")
    schema = learn_table(pd.DataFrame({"pay": [1000.5, 90000], "job": ["cook", "vet"]}), [0, 1]).schema
    assert Interval(0, 12345.67, 2e6).describe(schema) == "12345.67 < pay <= 2000000"
    assert Similar((41234.567, 1), (0.2, 0.8), 0.9).describe(schema) == "like (job = vet, pay ~ 41200)"


def test_a_comma_in_a_category_is_not_read_as_two():
    schema = learn_table(pd.DataFrame({"city": ["Paris, TX", "Rome"] * 2}), list("xyxy")).schema
    assert Values(0, (0, 1)).describe(schema) == "city in {'Paris, TX', Rome}"
