"""Huge results give small pages that say what they left out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tabsift import write_report
from tabsift.evaluation import Estimate, Scores
from tabsift.io import ReadOptions, read_source
from tabsift.labels import Audit
from tabsift.labels.classes import ClassModel
from tabsift.labels.noise import NoiseModel
from tabsift.report import audit_page, checked_rules_page, select_page
from tabsift.rules import C45
from tabsift.rules.conditions import Interval
from tabsift.rules.ruleset import Rule
from tabsift.runtime.context import Context
from tabsift.table import Column, Kind, Schema, Selection, Table, Target, Task
from tabsift.workflows.explaining import RuleCheck
from tabsift.workflows.rule_check import HeldOut
from tabsift.workflows.selecting import SelectResult


def numbers(n_rows, n_columns, n_classes, name="x"):
    labels = np.arange(n_rows) % n_classes
    cells = labels[:, None] + np.random.default_rng(0).random((n_rows, n_columns))
    columns = tuple(Column(f"{name}{at}", Kind.NUMBER, at, 0, n_classes) for at in range(n_columns))
    classes = np.array([f"{name}{at}" for at in range(n_classes)], dtype=object)
    return Table(Schema(columns, Target("class", Task.CLASSES, classes), n_columns), cells, labels)


def doubting(table, every):
    """An audit that flags one row in so many."""
    flagged, even = np.arange(table.n_rows) % every == 0, np.full(table.n_columns, 1 / table.n_columns)
    model = ClassModel(None, NoiseModel.undecided(table.n_classes), np.ones(table.n_classes, bool), even)
    plain = model.weigh(np.full((table.n_rows, table.n_classes), 1 / table.n_classes), table.labels)
    return Audit(table, replace(plain, scores=flagged * 0.9, flagged=flagged, conclusive=True), [], [])


def small(html):
    assert len(html.encode()) < 5_000_000
    return html[html.index("Left out of this page") :]


def test_an_audit_of_a_million_rows():
    write_report(doubting(numbers(1_000_000, 3, 2), every=5), "audit.html")
    assert "The queue shows 2,000 of 200,000 suspects" in small(
        Path("audit.html").read_text(encoding="utf-8")
    )


def test_an_audit_of_a_thousand_classes():
    left_out = small(audit_page(doubting(numbers(3000, 2, 1000), every=7), Context()).render())
    assert "12 of 1,000 classes" in left_out


def test_an_audit_of_long_cells_that_grow_when_escaped():
    cells = {f"c{at}": [f"{'<' * 6000}{(row + at) % 3}" for row in range(600)] for at in range(6)}
    pd.DataFrame(cells).assign(label=["a", "b"] * 300).to_csv("long.csv", index=False)
    source = read_source("long.csv", ReadOptions())
    left_out = small(audit_page(doubting(source.table, every=1), Context(), source).render())
    assert "of 600 suspects" in left_out
    assert "Cells are cut at 5,000 characters" in left_out


def test_a_selection_from_a_million_rows():
    table = numbers(1_000_000, 2, 2)
    result = SelectResult(table, Selection.of(np.arange(0, 1_000_000, 3), [0]), None, None, [])
    assert "of 1,000,000 rows: a random sample" in small(select_page(result).render())


def test_a_selection_from_twenty_thousand_columns():
    table = numbers(24, 20_000, 2, name='"' * 200)
    result = SelectResult(table, Selection.of([0, 1], np.arange(5000)), None, None, [])
    left_out = small(select_page(result).render())
    assert "dropped shows 150 of 15,000 columns" in left_out
    assert "20 of 5,000 kept columns" in left_out


def test_thousands_of_long_rules_on_a_thousand_classes():
    table = numbers(1000, 40, 1000, name='"' * 300)
    model = C45().learn(table.take(np.arange(10)), Context())
    conditions = tuple(Interval(column, high=1.0) for column in range(40))
    model.rules_.rules = tuple(Rule(conditions, at % 1000, at, at, 5000) for at in range(5000))
    score = Scores(accuracy=Estimate(0.5, 0.1), balanced_accuracy=Estimate(0.5, 0.1))
    held_out = HeldOut("a holdout", score, score, confusion=np.ones((1000, 1000), dtype=int))
    html = checked_rules_page(RuleCheck(model, held_out=held_out)).render()
    assert "of 5,000 rules" in small(html)
    assert '<th scope="row">5000</th>' in html
    assert "10 more conditions" in html
