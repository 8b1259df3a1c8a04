"""Audit the labels of a table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.estimators.constraints import N_JOBS, RANDOM_STATE
from tabsift.labels.assessment import LEAST_CLASS, Assessment, assess, check_size, weigh
from tabsift.labels.outside import by_label_code, cross_validated
from tabsift.labels.panel import column_importance
from tabsift.labels.result import Audit
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.runtime.seeds import as_seed
from tabsift.table import Table, learn_table
from tabsift.table.findings import reading_findings
from tabsift.table.leaks import find_leaks


def audit(
    X: Any,
    y: Any,
    n_jobs: int | None = None,
    *,
    classifier: Any = None,
    probabilities: Any = None,
    random_state: Any = 0,
    client: Any = None,
) -> Audit:
    """Find the labels that are probably wrong, and say why.

    Each label is weighed against predictions made without it, under a fitted model of how this table's
    labels go wrong. The columns may hold numbers, text, dates and missing cells.

    Parameters
    ----------
    n_jobs
        Threads: ``None`` is one and ``-1`` is every core.
    classifier
        Judge by this scikit-learn classifier, or by "1nn", "logistic", "forest", "boosting" or "svm",
        under 5-fold validation. The default is tabsift's own panel of learners.
    probabilities
        Judge by these out-of-sample probabilities: a frame with a column named after each class, or a
        matrix with the classes in sorted order, as ``cross_val_predict`` gives it.
    client
        A Dask client to spread the work over. The result is the same.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(1000, noise=0.1)
    >>> found = audit(loans.X, loans.y)
    >>> bool(loans.wrong[found.suspects[:20]].mean() > 0.8)
    True
    >>> list(found.to_frame(top=5))
    ['row', 'label', 'suggested', 'score', 'status', 'reason']
    """
    N_JOBS.check("n_jobs", n_jobs)
    RANDOM_STATE.check("random_state", random_state)
    seed = as_seed(random_state)
    table, context = learn_table(X, y, task="classes"), Context(n_jobs, client)
    context.report(*reading_findings(table))
    found = audit_table(table, context, seed, classifier, probabilities)
    return replace(found, index=X.index) if isinstance(X, pd.DataFrame) else found


def audit_table(
    table: Table,
    context: Context,
    seed: int = 0,
    classifier: Any = None,
    probabilities: Any = None,
    positions: Ints | None = None,
) -> Audit:
    """`audit` for an encoded table. `positions` are what the findings should call its rows."""
    if classifier is not None and probabilities is not None:
        raise InputError("Give either a classifier or probabilities, not both.")
    check_size(table)
    given = None if probabilities is None else by_label_code(table, probabilities)

    def assess_on(part: Table) -> Assessment:
        if (classifier is None and given is None) or table.class_counts.max() < LEAST_CLASS:
            return assess(part, context, seed)
        predicted = cross_validated(part, classifier, context, seed) if given is None else given
        return weigh(part, predicted, column_importance(part, context, seed), seed)

    leaks = find_leaks(table)
    honest = np.delete(np.arange(table.n_columns), [leak.column for leak in leaks])
    assessment = assess_on(table.take(columns=honest) if leaks else table)
    if given is not None:
        treatment = "Probabilities from a model that saw it would hide wrong labels."
    elif leaks and not assessment.conclusive:
        honest, assessment = np.arange(table.n_columns), assess_on(table)
        treatment = "The other columns say too little, so only labels that disagree with it can be flagged."
    else:
        treatment = "The audit did without it."
    importance = np.zeros(table.n_columns)
    importance[honest] = assessment.importance

    for leak in leaks:
        context.note(f"Column {leak.name!r} gives the label away, so it looks like a leak. {treatment}")
    _note_small_classes(table, context)
    rows = np.arange(table.n_rows) if positions is None else positions
    names = [leak.name for leak in leaks]
    return Audit(table, replace(assessment, importance=importance), names, list(context.notes), rows)


def _note_small_classes(table: Table, context: Context) -> None:
    small = table.schema.classes[(table.class_counts > 0) & (table.class_counts < LEAST_CLASS)].tolist()
    if small:
        context.note(
            f"Labels were taken as given in {counted(len(small), 'class')} too small to judge "
            f"(under {LEAST_CLASS} rows): {listing([repr(label) for label in small], most=30)}."
        )
