"""The report of a selection."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tabsift.estimators import Selector
from tabsift.evaluation import METRICS, Metric, Verdict
from tabsift.io import Source
from tabsift.report.figures import largest
from tabsift.report.page import Fact, NextStep, Page, subject_of
from tabsift.report.select_charts import size_against_score
from tabsift.report.select_rows import kept_rows, row_map, target_spread
from tabsift.report.text import clip, distinct_clips, share
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import counted, listing
from tabsift.table import Schema
from tabsift.workflows.selecting import SelectResult

_MOST_COLUMNS = 150
_MOST_CLASSES = 30

_OUTCOMES = {"helps": "do better than", "ties": "tie with", "hurts": "do worse than"}
_ONE_NN = (
    "1-NN gives a new row the label of the most similar kept row. These rows would starve other learners."
)


def select_page(
    result: SelectResult, source: Source | None = None, next_steps: Sequence[NextStep] = ()
) -> Page:
    """The report of a selection from this table."""
    table, selection, sifting = result.table, result.selection, result.sifting
    sizes = result.row_counts
    page = _summary(source.name if source else "", table.schema, selection.columns, sizes, result.notes)
    page.method = f"Selected by {result.method} for {result.learner}, with seed {result.seed}."
    page.next_steps = list(next_steps or _in_python(table.is_numeric))
    page.parts |= {"rows": kept_rows(page, table, selection, source), "map": row_map(page, result)}
    if table.is_numeric:
        page.parts["spread"] = target_spread(table, selection)
    else:
        _add_classes(page, table.schema, result.class_counts)
    if sifting:
        _add_search(page, sifting.to_frame(), sifting.metric, sifting.columns, sifting.sample)
    if result.verdict is None:
        page.lead.append(f"The result was chosen for {result.learner}, and not checked on held-out rows.")
    else:
        _add_verdict(page, result.verdict)
    if result.learner == "1-NN":
        page.lead.append(_ONE_NN)
    return page


def _in_python(is_numeric: bool) -> list[NextStep]:
    kept = "X.iloc[result.rows][result.columns], y.iloc[result.rows]"
    wrapper = "SelectedRegressor" if is_numeric else "SelectedClassifier"
    return [
        NextStep("Take the kept rows and columns.", kept),
        NextStep("To validate your own model, select inside each fold.", f"{wrapper}(Sift(), model)"),
    ]


def selector_page(selector: Selector) -> Page:
    """What a fitted selector knows without its table."""
    schema, sizes = selector.schema_, (selector.n_samples_in_, len(selector.sample_indices_))
    page = _summary("", schema, np.flatnonzero(selector.support_[schema.positions]), sizes, selector.notes_)
    page.method = f"Selected by {' '.join(repr(selector).split())}."
    page.next_steps = [
        NextStep("Check the result on held-out rows.", "tabsift.select(X, y, method=selector)")
    ]
    if hasattr(selector, "class_counts_"):
        _add_classes(page, schema, selector.class_counts_)
    if hasattr(selector, "path_"):
        _add_search(page, selector.path_, METRICS.get(selector.metric_), selector.columns_)
    return page


def _summary(name: str, schema: Schema, columns: Ints, sizes: tuple[int, int], notes: list[str]) -> Page:
    (n_rows, n_kept), n_columns = sizes, len(schema.columns)
    page = Page("select", subject_of(name, schema.target.name), notes=notes)
    page.headline = f"{counted(n_kept, 'row')} and {counted(len(columns), 'column')} are kept"
    if (n_kept, len(columns)) == (n_rows, n_columns):
        page.headline = "The table is left whole"
    page.facts = [
        Fact("Rows kept", f"{n_kept:,}", f"{share(n_kept / n_rows)} of {n_rows:,}"),
        Fact("Columns kept", f"{len(columns):,}", f"{share(len(columns) / n_columns)} of {n_columns:,}"),
        Fact("Cells kept", share(n_kept * len(columns) / (n_rows * n_columns)), f"of {n_rows * n_columns:,}"),
    ]
    names = np.array(schema.names, dtype=object)
    groups = {
        "kept": names[columns].tolist(),
        "dropped": np.delete(names, columns).tolist(),
        "set aside": [f"{clip(column.name, 60)} ({column.kind})" for column in schema.set_aside],
    }
    for fate, members in groups.items():
        page.shows(f"The list of columns {fate}", _MOST_COLUMNS, len(members), "column", "the first")
    page.parts = dict.fromkeys(("classes", "spread", "path", "worth", "verdict", "map", "rows"))
    page.parts["columns"] = [
        (fate, len(members), distinct_clips(members[:_MOST_COLUMNS]))
        for fate, members in groups.items()
        if members
    ]
    return page


def _add_classes(page: Page, schema: Schema, counts: Ints) -> None:
    before, after = counts
    if lost := np.count_nonzero((before > 0) & (after == 0)):
        page.lead.append(f"No row is left of {counted(int(lost), 'class')}.")
    shown = largest(before, _MOST_CLASSES)
    page.shows("The table of classes", len(shown), len(before), "class", "the largest")
    names = distinct_clips(schema.classes[shown])
    page.parts["classes"] = list(zip(names, before[shown].tolist(), after[shown].tolist(), strict=True))
    page.parts["totals"] = int(before.sum()), max(1, int(after.sum()))


def _add_search(
    page: Page,
    path: pd.DataFrame,
    metric: Metric | None,
    columns: pd.DataFrame | None,
    sample: int | None = None,
) -> None:
    if len(path) > 1:
        page.parts["path"] = size_against_score(path, metric, sample)
    if columns is not None:
        shown: list[Any] = columns.head(_MOST_COLUMNS).to_dict("records")
        page.parts["worth"] = [
            (
                name,
                kept["worth"],
                kept["worth"] / (shown[0]["worth"] or 1),
                listing([*map(clip, kept["stands_in_for"])], 4),
            )
            for name, kept in zip(distinct_clips(kept["column"] for kept in shown), shown, strict=True)
        ]


def _add_verdict(page: Page, verdict: Verdict) -> None:
    baseline = verdict.baseline if verdict.sample else "whole table"
    outcome = f"{_OUTCOMES[verdict.outcome]} the {baseline}"
    if verdict.outcome == "ties" and not verdict.beats_guess:
        outcome = "do no better than a guess"
    page.headline = f"{page.headline.replace('are kept', outcome)}, for {verdict.classifier}"
    page.lead.insert(0, verdict.sentence)
    page.is_bad_news = verdict.outcome == "hurts" or not verdict.beats_guess
    result, untouched = verdict.result[verdict.metric], verdict.untouched[verdict.metric]
    words = verdict.shown_metrics[verdict.metric]
    page.facts.insert(
        0,
        Fact(
            f"Held-out {words}", result.show(result.value), f"{baseline}: {untouched.show(untouched.value)}"
        ),
    )
    page.parts |= {"verdict": verdict, "baseline": baseline}
