"""Check a table, and a split, before training on them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tabsift.checks.association import linked
from tabsift.checks.conflicts import check_conflicts
from tabsift.checks.copies import check_copies
from tabsift.checks.drift import Shift, check_drift
from tabsift.checks.groups import check_groups
from tabsift.checks.kinds import KINDS, OF_ONE_TABLE
from tabsift.checks.leaks import check_leaks
from tabsift.checks.odd_cells import check_odd_cells
from tabsift.checks.order import check_order
from tabsift.checks.overlap import check_overlap
from tabsift.checks.probe import Probe, with_units
from tabsift.checks.result import TableCheck
from tabsift.checks.split import TwoTables
from tabsift.estimators.constraints import N_JOBS, RANDOM_STATE
from tabsift.runtime.context import Context
from tabsift.runtime.seeds import as_seed
from tabsift.table import Kind, Roles, Table, learn_table
from tabsift.table.findings import reading_findings
from tabsift.table.frames import as_pandas, as_series
from tabsift.table.held_out import encode_held_out, group_text
from tabsift.table.joining import joined
from tabsift.table.leaks import declare_no_leak


class Identified(NamedTuple):
    """A table, and the values of those of its `identifier_names` that are at hand, for each of its rows."""

    table: Table
    identifiers: Mapping[str, pd.Series]


def identifier_names(table: Table) -> list[str]:
    """The columns that are no features, but may show which rows belong together."""
    return [c.name for c in table.schema.set_aside if c.kind in (Kind.IDENTIFIER, Kind.GROUP, Kind.TEXT)]


def check_table(
    X: Any,
    y: Any,
    test: Any = None,
    *,
    scoring: Any = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    task: str | None = None,
    no_leak: str | Iterable[str] = (),
    copies: bool = True,
    effects: bool = True,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> TableCheck:
    """Look for leaks, copies, conflicts, groups, order and odd cells; with `test`, for overlap and drift.

    Parameters
    ----------
    X, y
        The table, and its classes or numbers. Rows without a target are left out.
    test
        The held-out table: a pair ``(X, y)``, or a table alone, with or without the target's column.
    scoring
        The metric in which effects are given. The default is AUC for classes and R² for numbers.
    groups, time, sample_weight
        A column's name, or a value for each row. A group or an order that you name is no finding, and
        ``groups=False`` says that there are no groups.
    task
        ``"classes"`` or ``"numbers"``. The default follows `y`.
    no_leak
        Columns that are known before the target is.
    copies
        ``False`` says that equal and nearly equal rows are separate cases.
    effects
        Whether to train a small model to measure each finding's effect, which takes most of the time.

    Returns
    -------
    TableCheck
        A sequence of `Finding`, each with ``kind``, ``message``, ``columns``, ``rows``, ``effect`` and
        ``advice``.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(400)
    >>> leaky = loans.X.assign(closed_as=loans.y.factorize()[0])
    >>> [finding.columns for finding in check_table(leaky, loans.y).of_kind("leak")]
    [('closed_as',)]
    """
    N_JOBS.check("n_jobs", n_jobs)
    RANDOM_STATE.check("random_state", random_state)
    frame, roles = as_pandas(X), Roles(groups, time, sample_weight, copies)
    rows = np.arange(len(frame))
    if y is not None and len(y := as_series(y)) == len(frame) and y.hasnans and y.notna().any():
        rows = np.flatnonzero(y.notna())
        roles = Roles(*(as_series(role).iloc[rows] if np.shape(role) == y.shape else role for role in roles))
        frame, y = frame.iloc[rows], y.iloc[rows]
    table = declare_no_leak(learn_table(frame, y, task=task, roles=roles, reads_text=True), no_leak)
    table = replace(table, rows=replace(table.rows, positions=rows))
    context = Context(n_jobs, findings=reading_findings(table))
    held_out = None if test is None else _identified_test(table, test)
    train, seed = _identified(table, frame, table), as_seed(random_state)
    return run_checks(
        train, held_out, context, scoring, seed, copies=copies, groups=groups is not False, effects=effects
    )


def run_checks(
    train: Identified,
    test: Identified | None,
    context: Context,
    scoring: Any = None,
    seed: int = 0,
    *,
    copies: bool = True,
    groups: bool = True,
    effects: bool = True,
) -> TableCheck:
    """`check_table` for encoded tables. Each check is shielded from what the earlier ones found.

    `copies` and `groups` are false where the user says that there are none.
    """
    table = train.table
    probe = Probe.of(table, scoring, context, seed, effects)
    with context.progress("Checking", 4 if test is None else 5) as advance:
        leaks, honest = check_leaks(table, probe)
        advance()
        copied, sets = check_copies(table, honest, probe) if copies else ([], np.arange(table.n_rows))
        advance()
        keys = _keys(train._replace(table=honest))
        grouped, grouping = check_groups(honest, keys, sets, probe) if groups else ([], None)
        units = linked(table.n_rows, sets, None if grouping is None else grouping.codes)
        advance()
        findings = [*leaks, *copied, *check_conflicts(table), *grouped, *check_order(honest, units, probe)]
        findings += check_odd_cells(table, with_units(honest, units), probe)
        advance()
        shifts: list[Shift] = []
        if test is not None:
            train, test = _with_shared_texts(train, test)
            kept = np.flatnonzero(np.isin(table.schema.names, honest.schema.names))
            tables = TwoTables(
                with_units(train.table, units), test.table, _keys(train), _keys(test), kept, probe
            )
            drifted, shifts = check_drift(tables, grouping)
            findings += [*check_overlap(tables, grouping, copies), *drifted]
            advance()
    notes = [str(finding) for finding in context.findings if finding.kind not in KINDS]
    kinds = tuple(OF_ONE_TABLE if test is None else KINDS)
    return TableCheck(table, findings, kinds, shifts, notes, None if test is None else test.table)


def _identified(table: Table, frame: pd.DataFrame, training: Table) -> Identified:
    given = {str(name): series for name, series in frame.items()}
    return Identified(table, {name: given[name] for name in identifier_names(training) if name in given})


def _identified_test(table: Table, test: Any) -> Identified:
    is_pair = isinstance(test, tuple | list) and len(test) == 2 and np.ndim(test[0]) == 2
    X, y = test if is_pair else (test, None)
    frame, name = as_pandas(X), table.schema.target.name
    if y is None and name not in table.schema.names:
        y = frame.get(name)
    return _identified(encode_held_out(table.schema, X, y), frame, table)


def _keys(identified: Identified) -> pd.DataFrame:
    """Every column that could name a group, in a form that compares across tables."""
    table = identified.table
    features = dict(zip(table.schema.names, table.cells.T, strict=True))
    return pd.DataFrame(
        features | {name: _spelled(v) for name, v in identified.identifiers.items()}, copy=False
    )


def _spelled(values: pd.Series) -> Any:
    codes, distinct = pd.factorize(values)
    texts = map(group_text, distinct.tolist())
    return np.array([*(text or None for text in texts), None])[codes]


def _with_shared_texts(train: Identified, test: Identified) -> tuple[Identified, Identified]:
    """Both tables under one schema. Each has numbered its own texts."""
    both, n_train = joined(train.table, test.table), train.table.n_rows
    return (
        train._replace(table=replace(train.table, schema=both.schema, cells=both.cells[:n_train])),
        test._replace(table=replace(test.table, schema=both.schema, cells=both.cells[n_train:])),
    )
