"""The report of a selection."""

from typing import Any

import numpy as np
import pandas as pd

from tabsift.estimators import Selector
from tabsift.evaluation import Verdict
from tabsift.labels import audit_table
from tabsift.report.canvas import COLOURS, FAINT
from tabsift.report.figures import largest
from tabsift.report.page import Fact, Page, subject_of
from tabsift.report.projection import project
from tabsift.report.select_charts import row_map, size_against_error
from tabsift.report.text import clip, share
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.table import Schema, Selection, Table
from tabsift.table.sampling import stratified_sample
from tabsift.workflows.selecting import SelectResult

_MOST_COLUMNS = 150
_MOST_CLASSES = 30
_AUDITED_ROWS = 10_000
_MAPPED_ROWS = 2_000
_MAPPED_KEPT = 400
_MAPPED_COLUMNS = 20

_OUTCOMES = {
    "helps": "do better than the whole table",
    "ties": "do as well as the whole table",
    "hurts": "do worse than the whole table",
}


def select_page(result: SelectResult, context: Context, seed: int = 0, name: str = "") -> Page:
    """The report of a selection from this table. The rows on its map are audited for their suspects."""
    table, selection = result.table, result.selection
    counts = np.array(
        [table.class_counts, np.bincount(table.labels[selection.rows], minlength=table.n_classes)]
    )
    page = _summary(name, table.schema, selection.columns, counts, result.path, result.notes)
    page.parts["map"] = _map(page, table, selection, context, seed)
    if result.verdict is None:
        page.lead.append("The result was not checked on held-out rows.")
    else:
        _add_verdict(page, result.verdict)
    return page


def selector_page(selector: Selector) -> Page:
    """What a fitted selector knows without its table."""
    schema, path = selector.schema_, getattr(selector, "path_", None)
    columns = np.flatnonzero(selector.support_[schema.positions])
    return _summary(type(selector).__name__, schema, columns, selector.class_counts_, path, selector.notes_)


def _summary(
    name: str, schema: Schema, columns: Ints, counts: Ints, path: pd.DataFrame | None, notes: list[str]
) -> Page:
    (before, after), n_columns = counts, len(schema.columns)
    n_rows, n_kept = int(before.sum()), int(after.sum())
    page = Page("select", subject_of(name, schema.target.name), notes=notes)
    page.headline = f"{counted(n_kept, 'row')} and {counted(len(columns), 'column')} are kept"
    if (n_kept, len(columns)) == (n_rows, n_columns):
        page.headline = "The table is left whole"
    page.facts = [
        Fact("Rows kept", f"{n_kept:,}", f"{share(n_kept / n_rows)} of {n_rows:,}"),
        Fact("Columns kept", f"{len(columns):,}", f"{share(len(columns) / n_columns)} of {n_columns:,}"),
        Fact("Cells kept", share(n_kept * len(columns) / (n_rows * n_columns)), f"of {n_rows * n_columns:,}"),
    ]
    if lost := np.count_nonzero((before > 0) & (after == 0)):
        page.lead.append(f"No row is left of {counted(int(lost), 'class')}.")

    names = np.array(schema.names, dtype=object)
    groups = {
        "kept": names[columns].tolist(),
        "dropped": np.delete(names, columns).tolist(),
        "set aside": [f"{clip(column.name, 60)} ({column.kind})" for column in schema.set_aside],
    }
    for fate, members in groups.items():
        page.shows(f"The list of columns {fate}", _MOST_COLUMNS, len(members), "column", "the first")
    shown = largest(before, _MOST_CLASSES)
    page.shows("The table of classes", len(shown), len(before), "class", "the largest")
    page.parts = {
        "columns": [
            (fate, len(members), members[:_MOST_COLUMNS]) for fate, members in groups.items() if members
        ],
        "classes": [(schema.classes[at], int(before[at]), int(after[at])) for at in shown],
        "totals": (n_rows, max(1, n_kept)),
        "path": None if path is None else size_against_error(path),
        "verdict": None,
        "map": None,
    }
    return page


def _add_verdict(page: Page, verdict: Verdict) -> None:
    page.headline = page.headline.replace("are kept", _OUTCOMES[verdict.outcome])
    page.lead.insert(0, verdict.sentence)
    accuracy, gain = verdict.result.accuracy.value, verdict.gain.accuracy
    change = f"{100 * gain.value:+.1f} ± {100 * gain.margin:.1f} points".replace("-", "−")
    page.facts.insert(0, Fact("Held-out accuracy", share(accuracy), change))
    page.parts["verdict"] = verdict


def _map(page: Page, table: Table, selection: Selection, context: Context, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    kept_rows = selection.rows[stratified_sample(table.labels[selection.rows], _MAPPED_KEPT, rng)]
    audited = np.union1d(stratified_sample(table.labels, _AUDITED_ROWS, rng), kept_rows)
    assessment = audit_table(table.take(audited), context.aside(), seed).assessment
    drawn = np.isin(audited, kept_rows)
    drawn[stratified_sample(table.labels[audited], _MAPPED_ROWS, rng)] = True
    rows = audited[drawn]
    columns = selection.columns[largest(assessment.importance[selection.columns], _MAPPED_COLUMNS)]
    page.shows("The map", len(rows), table.n_rows, "row", "a random sample, with more of the kept rows")
    page.shows("The map", len(columns), len(selection.columns), "kept column", "the most telling")
    if len(audited) < table.n_rows:
        page.left_out.append(f"The map's suspects come from an audit of {counted(len(audited), 'row')}.")

    colour_of = dict(zip(largest(table.class_counts, len(COLOURS)).tolist(), COLOURS, strict=False))
    legend = [(table.schema.classes[label], colour) for label, colour in colour_of.items()]
    if table.n_classes > len(legend):
        legend.append((counted(table.n_classes - len(legend), "other class"), FAINT))
    colours = [colour_of.get(label, FAINT) for label in table.labels[rows].tolist()]
    kept, suspect = np.isin(rows, selection.rows), assessment.flagged[drawn]
    return {
        "svg": row_map(project(table.take(rows, columns), rng), colours, kept, suspect),
        "legend": legend,
        "kept": int(kept.sum()),
        "suspect": int((suspect & ~kept).sum()),
        "redundant": int((~suspect & ~kept).sum()),
        "kept_suspect": int((suspect & kept).sum()),
    }
