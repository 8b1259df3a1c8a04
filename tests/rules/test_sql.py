import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.base import clone

from tabsift import C45, InputError, RuleList, RuleListRegressor, load_model
from tabsift.cli.main import main
from tabsift.rules.conditions import Interval
from tabsift.rules.nearest import NearestRules, similarity_rules
from tabsift.rules.ruleset import Rule
from tabsift.rules.sql import case_expression
from tabsift.rules.sql.dialects import DIALECTS
from tabsift.rules.sql.terms import ColumnTerms
from tabsift.rules.tree import Branch, TreeRules
from tabsift.rules.voting import VotingRules
from tabsift.runtime.context import Context
from tabsift.table import Table, learn_table
from tests.databases import every_dialect, select
from tests.rule_cases import every_learner, hostile_frame, new_rows


def assert_same(rules, cells):
    labels = rules.decide(Table(rules.schema, cells, np.zeros(len(cells), int)), Context()).labels
    assert len(set(labels)) > 1
    frame = pd.DataFrame(cells, columns=rules.schema.names)
    assert select("sqlite", case_expression(rules), frame) == rules.schema.classes[labels].tolist()


def random_table(n_rows, n_columns):
    rng = np.random.default_rng(0)
    return learn_table(rng.random((n_rows, n_columns)), np.arange(n_rows) % 3), rng


@every_learner
@pytest.mark.parametrize("seed", range(2))
@every_dialect
def test_sql_predicts_what_the_model_does(learner, seed, dialect):
    X, y = hostile_frame(seed, 100)
    model, rows = clone(learner).fit(X, y if seed else pd.factorize(y)[0]), new_rows(X, seed)[::3]
    sql = model.to_sql(dialect)
    assert sql.startswith("CASE") and sql.endswith("END")
    assert select(dialect, sql, rows) == model.predict(rows).tolist()


@every_learner
def test_a_model_that_found_nothing(learner):
    X = pd.DataFrame({"a": list("pq") * 4})
    model = clone(learner).fit(X, list("xxyyyyxx"))
    assert select("sqlite", model.to_sql(), X) == model.predict(X).tolist()


@every_dialect
def test_a_list_gives_its_rule_its_rate_or_its_number(dialect):
    X, y = hostile_frame(0)
    rows, is_first = new_rows(X, 0), y == y[0]
    model = RuleList().fit(X, is_first)
    assert select(dialect, model.to_sql(dialect), rows) == model.predict(rows).tolist()
    assert select(dialect, model.to_sql(dialect, "rule"), rows) == model.explain(rows)["rule"].tolist()
    assert select(dialect, model.to_sql(dialect, "rate"), rows) == model.predict_proba(rows)[:, 1].tolist()
    model = RuleListRegressor().fit(X, 10.5 * is_first + X["_rule"] * 1e9)
    assert len(model.rules_) > 2
    assert select(dialect, model.to_sql(dialect), rows) == model.predict(rows).tolist()


#: How a file writes the numbers from 0 to 59, a type that a database may give them, and reading options.
WRITTEN = {
    "case": (lambda x: "no" if x < 30 else "yes" if x % 3 else " Yes", None, ""),
    "accents": (lambda x: "Été" if x < 30 else "hiver" if x % 3 else "HIVER", None, ""),
    "codes": (lambda x: f"{x // 10:03}", "INTEGER", ""),
    "truths": (lambda x: "TRUE" if x < 30 else "FALSE", "BOOLEAN", ""),
    "absent": (lambda x: x if x < 30 else "n/a" if x % 2 else "", None, ""),
    "absent category": (lambda x: f"c{x % 9}" if x < 30 else "?" if x % 2 else "", None, ""),
    "sentinel": (lambda x: x / 2 if x >= 30 else -999, "REAL", "--missing -999"),
    "plain": (lambda x: x * 7 / 2, "NUMERIC", ""),
    "units": (lambda x: f"{x} lbs", None, ""),
    "money": (lambda x: f"${(x - 5) * 100:,}", None, ""),
    "losses": (lambda x: f"({30 - x}%)" if x < 30 else f"{x}%", None, ""),
    "percent": (lambda x: f"{x}%", None, ""),
    "decimal": (lambda x: f"1.{x:03},5", None, ""),
    "days": (lambda x: f"2024-0{3 + x // 30}-{1 + x % 30:02}", "DATE", ""),
    "day first": (lambda x: f"{1 + x % 30}/{3 + x // 30}/2024", None, ""),
    "month first": (lambda x: f"{3 + x // 30}/{1 + x % 30}/2024 10:15", None, ""),
    "fractions": (lambda x: f"2024-03-01 10:{x:02}:00.1234", None, "--date-order dmy"),
    "short years": (lambda x: f"13/{1 + x % 12}/{(70 + x) % 100:02}", None, ""),
    "spreadsheet": (lambda x: f"3/15/2024 {x * 24 // 60 % 12 or 12}:{x:02} {'AP'[x // 30]}M", None, ""),
    "slashes": (lambda x: f"2024/03/15 {x // 4}:{x:02}:30", "TIMESTAMP", ""),
    "short year first": (lambda x: f"24/{3 + x // 30}/{1 + x % 30:02}", None, "--date-order ymd"),
    "month names": (lambda x: f"{1 + x % 30}-{['Mar', 'Oct'][x // 30]}-24", None, ""),
    "words": (lambda x: f"{['June', 'August'][x // 30]} {1 + x % 30}th, 2024", None, ""),
    "months": (lambda x: f"{2020 + x // 12}-{1 + x % 12:02}", None, ""),
    "zones": (lambda x: f"2024-03-01 {10 + x % 2}:{x:02}:00+0{x % 2}:00", "TIMESTAMPTZ", ""),
    "times": (lambda x: f"{8 + x // 6}:{x % 6}0", "TIME", ""),
    "afternoons": (lambda x: f"{x * 24 // 60 % 12 or 12}:{x:02} {'AP'[x // 30]}M", None, ""),
    "durations": (lambda x: f"{x // 12} days {x % 12:02}:10:05", "INTERVAL", ""),
}


@pytest.mark.parametrize("case", WRITTEN)
@every_dialect
def test_sql_reads_a_column_as_the_command_does(case, dialect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spell, sql_type, options = WRITTEN[case]
    x = np.random.default_rng(0).permutation(120) % 60
    stored, labels = pd.DataFrame({"x": [str(spell(n)) for n in x]}), np.where(x < 30, "low", "high").tolist()
    stored.assign(label=labels).to_csv("t.csv", index=False)

    def run(line):
        return json.loads(CliRunner().invoke(main, [*line.split(), "--json"], catch_exceptions=False).stdout)

    run(f"rules t.csv --no-check --no-copies --model m.json --sql m.sql --dialect {dialect} {options}")
    assert run("predict m.json t.csv")["predictions"] == labels
    assert load_model("m.json").predict(stored).tolist() == labels
    sql = Path("m.sql").read_text()
    if case != "plain" or dialect == "sqlite":
        assert select(dialect, sql, stored) == labels
    if sql_type:
        assert select(dialect, sql, stored, {"x": sql_type}) == labels


@pytest.mark.parametrize("cell", ["05 Mar 2024", "Mar 5, 45", "05/03/24", "05-03-24", "5/3/2024", "12 kg"])
@every_dialect
def test_a_cell_that_sql_would_misread_stops_the_query(cell, dialect):
    x = np.arange(60) if "kg" in cell else pd.date_range("2024-03-01", periods=60)
    sql = RuleList().fit(pd.DataFrame({"x": x}), np.arange(60) < 30).to_sql(dialect)
    with pytest.raises(Exception, match=cell):
        select(dialect, sql, pd.DataFrame({"x": [cell]}))


@every_dialect
def test_ordered_levels_and_categories_that_differ_only_in_case(dialect):
    codes = np.arange(200) % 4
    X = pd.DataFrame({"size": pd.Categorical.from_codes(codes, ["S", "M", "L", "XL"], ordered=True)})
    X["unit"] = np.array(["mW", "MW", "mW ", "kW", "W"])[np.arange(200) % 5]
    X["noise"] = np.random.default_rng(0).random(200)
    y = (codes > 1) & (X["unit"] == "mW")
    for model in (RuleList().fit(X, y), C45().fit(X, y)):
        assert select(dialect, model.to_sql(dialect), X.astype({"size": str})) == y.tolist()


@every_dialect
def test_numbers_keep_every_bit(dialect):
    rng = np.random.default_rng(0)
    numbers = [0.0, -2.45, 1e22, 1e150, 5e-324, *rng.normal(size=300) * 10.0 ** rng.integers(-40, 40, 300)]
    numbers += [round(x, places) for places in range(17) for x in rng.normal(0, 1000, 30).tolist()]
    whens = " ".join(f"WHEN {at} THEN {DIALECTS[dialect].typed(x)}" for at, x in enumerate(numbers))
    assert select(dialect, f"CASE n {whens} END", pd.DataFrame({"n": range(len(numbers))})) == numbers


@every_dialect
def test_a_bound_on_dates_divides_milliseconds_as_the_model_does(dialect):
    moments = pd.to_datetime(1_700_000_000_000 + np.arange(4), unit="ms")
    table = learn_table(frame := pd.DataFrame({"at": moments}), np.arange(4) % 2)
    terms = ColumnTerms(table.schema.columns[0], table.schema.conventions, DIALECTS[dialect])
    for days in table.cells[1:3, 0]:
        for bound in (np.nextafter(days, 0), days, days + 0.7 / 86_400_000):
            test = Interval(0, high=bound)
            assert select(dialect, terms.condition(test), frame) == test.holds(table.cells).tolist()


def test_a_nul_stays_in_a_value_and_is_refused_in_a_name():
    assert select("sqlite", DIALECTS["sqlite"].value("a\0'b")) == ["a\0'b"]
    with pytest.raises(InputError, match="Rename"):
        C45().fit(pd.DataFrame({"a\0": list("ppqq")}), list("xxyy")).to_sql()


def test_sqlite_refuses_a_table_that_lacks_a_column():
    with pytest.raises(Exception, match="no such column: a"):
        select("sqlite", C45().fit(pd.DataFrame({"a": list("ppqq")}), list("xxyy")).to_sql())


@pytest.mark.parametrize("asked", [("mysql",), ("sqlite", "rate"), ("sqlite", "label")])
def test_what_sql_cannot_give_is_refused(asked):
    X, y = hostile_frame(0, 40)
    for learner in (RuleList(), C45()):
        with pytest.raises(InputError, match=asked[-1]):
            learner.fit(X, y).to_sql(*asked)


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
