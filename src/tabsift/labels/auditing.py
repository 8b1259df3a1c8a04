"""Audit the labels of a table. This is the one way in."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from tabsift.estimators.constraints import N_JOBS, RANDOM_STATE
from tabsift.labels.assessment import Assessment
from tabsift.labels.classes import LEAST_CLASS, assess_classes, check_size, judged_classes
from tabsift.labels.leaks import assess_despite, leak_finding
from tabsift.labels.numbers import assess_numbers
from tabsift.labels.result import Audit
from tabsift.labels.user_predictions import by_label_code
from tabsift.learners import is_regressor
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted, listing, suggestion
from tabsift.runtime.seeds import as_seed
from tabsift.table import Kind, Table, learn_table
from tabsift.table.findings import reading_findings
from tabsift.table.leaks import declare_no_leak, find_leaks
from tabsift.table.roles import Roles


def audit(
    X: Any,
    y: Any,
    n_jobs: int | None = None,
    *,
    classifier: Any = None,
    probabilities: Any = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    copies: bool = True,
    task: str | None = None,
    text: str | Iterable[str] = (),
    no_leak: str | Iterable[str] = (),
    random_state: Any = 0,
    client: Any = None,
) -> Audit:
    """Rank the labels that the other columns contradict, and say why.

    Each label is weighed against predictions made without it, under a fitted model of how this table's
    labels go wrong. The columns may hold numbers, text, dates and missing cells.

    Parameters
    ----------
    X, y
        The table, and its classes or numbers.
    n_jobs
        Threads: ``None`` is one and ``-1`` is every core.
    classifier
        Judge by this scikit-learn estimator, or by a name such as "logistic", "forest" or "boosting",
        under 5-fold validation. The default is tabsift's own panel of learners.
    probabilities
        Judge by these out-of-sample probabilities: a frame with a column named after each class, or a
        matrix with the classes in sorted order, as ``cross_val_predict`` gives it.
    groups, time, sample_weight
        Each is a column's name or a value for each row. Rows of one group never vouch for each other. By
        default an identifier that repeats is the group, and ``groups=False`` says that there is none.
        A label is judged by later rows too, so the time matters only to a check on held-out rows.
    copies
        Whether to look for copies among equal rows. Copies never vouch for each other.
    task
        "classes" or "numbers", to override what is inferred from `y`.
    text
        The names of columns to read as text, beyond those that plainly hold it.
    no_leak
        The names of columns that are known before the target is, however well they predict it.
    random_state
        The seed.
    client
        A Dask client to spread the work over. The result is the same.

    Returns
    -------
    Audit
        Scores, flags, suggestions and reasons, and `Audit.reviewed` to learn from a reviewer.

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
    numeric = False if probabilities is not None else is_regressor(classifier)
    if task is None and numeric is not None:
        task = "numbers" if numeric else "classes"
    kinds = dict.fromkeys([text] if isinstance(text, str) else text, Kind.TEXT)
    roles = Roles(groups, time, sample_weight, copies)
    table = declare_no_leak(learn_table(X, y, kinds, task=task, roles=roles, reads_text=True), no_leak)
    if unknown := sorted(kinds.keys() - table.schema.names):
        advice = suggestion(unknown[0], table.schema.names)
        raise InputError(f"There is no column {unknown[0]!r} to read as text. {advice}")
    context = Context(n_jobs, client)
    context.report(*reading_findings(table))
    found = audit_table(table, context, as_seed(random_state), classifier, probabilities)
    return replace(found, index=X.index) if isinstance(X, pd.DataFrame) else found


def audit_table(
    table: Table, context: Context, seed: int = 0, classifier: Any = None, probabilities: Any = None
) -> Audit:
    """`audit` for an encoded table."""
    if classifier is not None and probabilities is not None:
        raise InputError("Give either a classifier or probabilities, not both.")
    if probabilities is not None:
        table.require_classes("judging by probabilities")
    check_size(table)
    given = None if probabilities is None else by_label_code(table, probabilities)

    def assess(part: Table) -> Assessment:
        if table.is_numeric:
            return assess_numbers(part, context, seed, classifier)
        return assess_classes(part, context, seed, classifier, given)

    leaks = find_leaks(table)
    if given is None:
        assessment, further, findings = assess_despite(leaks, table, assess)
    else:
        effect = "Probabilities from a model that saw it would hide wrong labels."
        assessment, further, findings = assess(table), None, [leak_finding(leak, effect) for leak in leaks]
    context.report(*findings)
    if not table.is_numeric:
        _note_small_classes(table, context)
    return Audit(
        table, assessment, [leak.name for leak in leaks], list(context.findings), seed, further=further
    )


def _note_small_classes(table: Table, context: Context) -> None:
    small = table.schema.classes[(table.class_counts > 0) & ~judged_classes(table)].tolist()
    if small:
        unit = "rows" if table.rows.units is None else "independent rows"
        context.note(
            f"Labels were taken as given in {counted(len(small), 'class')} too small to judge "
            f"(under {LEAST_CLASS} {unit}): {listing([repr(label) for label in small], most=30)}."
        )
