import sys

import numpy as np
import pandas as pd
import pytest

from tabsift import C45, make_loans
from tabsift.rules.c45 import growth, learner
from tabsift.rules.c45.cases_kernel import added_errors
from tabsift.runtime.context import Context
from tabsift.table import UNSEEN, Table, learn_table
from tests.reference import c45 as reference
from tests.tables import awkward_frame, awkward_table


@pytest.mark.parametrize(("weight", "errors", "added"), [(6, 0, 1.2378), (16, 1, 1.4757), (14, 5, 1.7611)])
def test_added_errors_are_those_of_j48(weight, errors, added):
    assert added_errors(float(weight), float(errors), 0.25, reference.Z) == pytest.approx(added, abs=5e-5)


@pytest.mark.parametrize("seed", range(12))
def test_tree_and_probabilities_match_the_reference(seed):
    table, rng = awkward_table(seed, 110), np.random.default_rng(seed)
    table.cells[rng.random(table.cells.shape) < 0.1 * (seed % 3)] = np.nan
    widths = [len(column.categories) for column in table.schema.columns]
    expected = reference.fit(table.cells.tolist(), table.labels.tolist(), widths)
    model = C45().learn(table, Context())
    assert [rule.covered for rule in model.rules_] == pytest.approx(
        [reference.weight(leaf.cases) for leaf in reference.leaves(expected)]
    )
    cells = rng.permuted(table.cells[:40], axis=0)
    cells[::5, table.schema.is_category] = UNSEEN
    wanted = [[reference.probability(expected, row, k) for k in range(table.n_classes)] for row in cells]
    found = model.probabilities(Table(table.schema, cells, table.labels[:40]), Context())
    np.testing.assert_allclose(found, wanted, atol=1e-6)


def test_declared_categories_get_leaves_in_their_order():
    X = pd.DataFrame({"sky": pd.Categorical(["sun"] * 5 + ["rain"] * 4, ["rain", "snow", "sun"])})
    model = C45().fit(X, ["out"] * 5 + ["in"] * 4)
    assert model.n_leaves_ == 3
    assert [model.rules_.premise(rule) for rule in model.rules_] == ["sky = rain", "sky = snow", "sky = sun"]
    explained = model.explain(pd.DataFrame({"sky": ["rain", "snow", "fog", None]}, index=list("abcd")))
    assert explained["prediction"].tolist() == ["in", "out", "out", "out"]
    assert explained["match"].to_dict() == {"a": "full", "b": "full", "c": "none", "d": "partial"}
    assert explained["rule"].fillna(0).tolist() == [1, 2, 0, 3]


@pytest.mark.parametrize("declared", [["a", "b"], ["b", "a"]])
def test_a_tie_goes_to_the_class_declared_first(declared):
    model = C45().fit([[1.5], [2.5]], pd.Categorical(["a", "b"], declared))
    assert model.predict([[1.5]]).tolist() == declared[:1]


def test_units_do_not_matter():
    X, y = awkward_frame(0, 200)
    tiny = X.assign(size=X["size"] * 1e-9)
    assert (C45().fit(tiny, y).predict(tiny) == C45().fit(X, y).predict(X)).all()


def test_threads_and_blocks_change_nothing(monkeypatch):
    X, y = awkward_frame(1, 400)
    expected = str(C45().fit(X, y).rules_)
    monkeypatch.setattr(growth, "_BLOCK_CELLS", 300)
    monkeypatch.setattr(growth, "_RESORT_RATIO", 2)
    assert str(C45(n_jobs=2).fit(X, y).rules_) == expected


def test_a_tree_may_be_deeper_than_the_stack():
    depth, limit = 250, sys.getrecursionlimit()
    X = np.vstack([np.eye(depth).repeat(3, axis=0), np.zeros((3 * depth, depth))])
    table = learn_table(X > 0, np.arange(len(X)) < 3 * depth)
    C45().learn(table.take(columns=[0]), Context())  # Compiling needs the whole stack.
    sys.setrecursionlimit(200)
    try:
        model = C45(min_leaf=1).learn(table, Context())
    finally:
        sys.setrecursionlimit(limit)
    assert max(len(rule.conditions) for rule in model.rules_) > 200


def test_the_list_is_much_shorter_than_the_tree_and_as_accurate():
    known, fresh = make_loans(3000), make_loans(3000, noise=0, random_state=1)
    tree, listed = (C45(simplify=simplify).fit(known.X, known.y) for simplify in (False, True))
    assert listed.rules_.n_conditions < tree.rules_.n_conditions / 3
    assert listed.score(fresh.X, fresh.y) > tree.score(fresh.X, fresh.y) - 0.02
    dearer = C45(simplify=True, condition_cost=4).fit(known.X, known.y)
    assert dearer.rules_.n_conditions < listed.rules_.n_conditions / 2


def test_a_list_from_a_sample_is_counted_on_all_rows_by_first_match(monkeypatch):
    monkeypatch.setattr(learner, "MAX_LIST_ROWS", 200)
    table = awkward_table(2, 500)
    model = C45(simplify=True).learn(table, Context())
    assert "200 of the 500" in model.notes_[0]
    left = np.ones(500, dtype=bool)
    for rule in model.rules_:
        taken = np.all([left, *(test.holds(table.cells) for test in rule.tests)], axis=0)
        assert (rule.covered, rule.correct) == (taken.sum(), (table.labels[taken] == rule.label).sum())
        assert (model.classify(table.take(taken), Context()) == rule.label).all()
        left &= ~taken
    assert not left.any()


def test_a_useless_column_of_many_categories_does_not_disturb_the_list():
    X, y, *_ = make_loans(1000)
    districts = [f"district {code}" for code in np.random.default_rng(0).integers(0, 200, 1000)]
    with_them, without = (C45(simplify=True).fit(frame, y) for frame in (X.assign(district=districts), X))
    assert "district" in with_them.schema_.names
    assert str(with_them.rules_) == str(without.rules_)
