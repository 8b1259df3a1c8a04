import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tabsift import C45, InputError
from tabsift.rules.conditions import Interval
from tabsift.rules.nearest import NearestRules, similarity_rules
from tabsift.rules.ruleset import Rule
from tabsift.rules.sql import case_expression
from tabsift.rules.sql.terms import condition, real, value
from tabsift.rules.tree import Branch, TreeRules
from tabsift.rules.voting import VotingRules
from tabsift.runtime.context import Context
from tabsift.table import Table, learn_table
from tests.rule_cases import every_learner, hostile_frame, new_rows


def run(expression, frame=None):
    with closing(sqlite3.connect(":memory:")) as database:
        (pd.DataFrame({"one": [1]}) if frame is None else frame).to_sql("t", database, index=False)
        return [answer for (answer,) in database.execute(f"SELECT {expression} FROM t ORDER BY rowid")]


def assert_same(rules, cells):
    labels = rules.decide(Table(rules.schema, cells, np.zeros(len(cells), int)), Context()).labels
    assert len(set(labels)) > 1
    frame = pd.DataFrame(cells, columns=rules.schema.names)
    assert run(case_expression(rules), frame) == rules.schema.classes[labels].tolist()


def random_table(n_rows, n_columns):
    rng = np.random.default_rng(0)
    return learn_table(rng.random((n_rows, n_columns)), np.arange(n_rows) % 3), rng


@every_learner
@pytest.mark.parametrize("seed", range(3))
def test_sql_predicts_what_the_model_does(learner, seed):
    X, y = hostile_frame(seed)
    model, rows = clone(learner).fit(X, y if seed else pd.factorize(y)[0]), new_rows(X, seed)
    sql = model.to_sql()
    assert sql.startswith("CASE") and sql.endswith("END")
    assert run(sql, rows) == model.predict(rows).tolist()


@every_learner
def test_a_model_that_found_nothing(learner):
    X = pd.DataFrame({"a": list("pq") * 4})
    model = clone(learner).fit(X, list("xxyyyyxx"))
    assert run(model.to_sql(), X) == model.predict(X).tolist()


def test_numbers_keep_every_bit():
    rng = np.random.default_rng(0)
    numbers = [0.0, -2.45, 1e22, 1e150, 5e-324, *rng.normal(size=300) * 10.0 ** rng.integers(-40, 40, 300)]
    numbers += [round(x, places) for places in range(17) for x in rng.normal(0, 1000, 60).tolist()]
    with closing(sqlite3.connect(":memory:")) as database:
        assert list(database.execute(f"SELECT {', '.join(map(real, numbers))}").fetchone()) == numbers


def test_a_bound_on_dates_divides_milliseconds_as_the_model_does():
    moments = pd.to_datetime(1_700_000_000_000 + np.arange(20), unit="ms")
    table = learn_table(frame := pd.DataFrame({"at": moments}), np.arange(20) % 2)
    for days in table.cells[:, 0]:
        for bound in (np.nextafter(days, 0), days, days + 0.7 / 86_400_000):
            test = Interval(0, high=bound)
            assert run(condition(test, table.schema), frame) == test.holds(table.cells).tolist()


def test_a_nul_stays_in_a_value_and_is_refused_in_a_name():
    assert run(value("a\0'b")) == ["a\0'b"]
    with pytest.raises(InputError, match="Rename"):
        C45().fit(pd.DataFrame({"a\0": list("ppqq")}), list("xxyy")).to_sql()


def test_thousands_of_voting_rules_and_conditions():
    table, rng = random_table(12, 1200)
    rules = [Rule((Interval(at % 1200, at % 97 / 100),), at % 3, 5, 5, 9) for at in range(2500)]
    rules.append(Rule(tuple(Interval(column, 0.0) for column in range(1200)), 1, 9, 9, 9))
    table.cells[rng.random(table.cells.shape) < np.linspace(0, 1, 12)[:, None]] = np.nan
    assert_same(VotingRules(table.schema, rules, table.class_counts), table.cells)


def test_a_deep_tree():
    (table, rng), depth = random_table(30, 2), 1100
    counts, branches = [np.full(3, 1.0 * depth)], []
    for level in range(depth):
        cut = (level + 1) / depth
        branches += [Branch(2 * level, Interval(0, high=cut)), Branch(2 * level, Interval(0, low=cut))]
        counts += [np.eye(3)[level % 3], counts[-1] - np.eye(3)[level % 3]]
    table.cells[rng.random(table.cells.shape) < 0.2] = np.nan
    assert_same(TreeRules(table.schema, branches, np.array(counts), np.arange(3)), table.cells)


@pytest.mark.parametrize(("n_rules", "n_columns"), [(2100, 2), (6, 1200)])
def test_many_or_wide_prototypes(n_rules, n_columns):
    table, rng = random_table(n_rules, n_columns)
    rules = similarity_rules(table, table.cells, table.labels, rng.random(n_columns), 0.9, Context())
    cells = np.where(rng.random((10, n_columns)) < 0.2, np.nan, rng.random((10, n_columns)))
    assert_same(NearestRules(table.schema, rules, table.class_counts), cells)
