"""Typical testors as a function and as a column selector."""

import warnings
from typing import Any, ClassVar

import numpy as np

from tabsift.columns.testors.cases import Cases
from tabsift.columns.testors.search import Testor, find_testors
from tabsift.estimators import ColumnSelector
from tabsift.estimators.constraints import NONE, Constraint, whole
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.table import Selection, Table, learn_table

#: The limit when none is given: to list testors, to choose one, and to offer candidates to another method.
MOST_LISTED, MOST_COMPARED, MOST_OFFERED = 250_000, 10_000, 100
_LIMIT = whole(1) | NONE


def typical_testors(X: Any, y: Any, limit: int | None = None) -> list[tuple[int, ...]]:
    """The minimal sets of columns that tell apart every two rows of different classes.

    Two cells differ unless they are equal or both missing. Identical rows with different labels are
    excused from being told apart. Identifier, free-text and constant columns are in no testor.

    Parameters
    ----------
    limit
        The most testors to return. Where there are more, a fixed rule picks varied ones that favour
        columns related to the class. ``None`` lists all of them, up to 250,000.

    Returns
    -------
    list of tuple of int
        Positions of columns in X. The shortest testors come first, and among them the most relevant.

    Warns
    -----
    UserWarning
        If the list was cut short by anything but the `limit` given.

    Examples
    --------
    >>> X = [["red", 1, "flat"], ["red", 2, "round"], ["blue", 1, "round"]]
    >>> typical_testors(X, ["no", "yes", "yes"])
    [(2,), (0, 1)]
    """
    _LIMIT.check("limit", limit)
    table = learn_table(X, y)
    found, complete = find_testors(table, limit or MOST_LISTED, Context())
    if not complete and len(found) != limit:
        warnings.warn(f"{_cut_short(found)} A higher limit searches for longer.", stacklevel=2)
    return _given_positions(found, table)


class TypicalTestors(ColumnSelector):
    """Keep the best typical testor: the shortest, and among those the most related to the class.

    The testors are those of `typical_testors`. They are listed by MMCS (Murakami and Uno, 2014), which
    finds the same sets as LEX and RoPM, and all pairs of rows are never formed.

    Parameters
    ----------
    limit
        The most testors to consider. ``None`` chooses among 10,000, and offers 100 as `candidates`.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Attributes
    ----------
    testors_
        The testors considered, best first, as positions of columns in X.

    Examples
    --------
    >>> X = [["red", 1, "flat"], ["red", 2, "round"], ["blue", 1, "round"]]
    >>> TypicalTestors().fit(X, ["no", "yes", "yes"]).support_.tolist()
    [False, False, True]
    """

    constraints: ClassVar[dict[str, Constraint]] = {"limit": _LIMIT}

    def __init__(self, limit: int | None = None, *, n_jobs: int | None = None) -> None:
        self.limit = limit
        self.n_jobs = n_jobs

    def select(self, table: Table, context: Context) -> Selection:
        return Selection.of(np.arange(table.n_rows), self._find(table, MOST_COMPARED, context)[0])

    def candidates(self, table: Table, context: Context) -> list[Ints]:
        """Sets of feature positions for another method to choose from, best first."""
        return [np.array(testor, dtype=np.intp) for testor in self._find(table, MOST_OFFERED, context)]

    def core(self, table: Table, context: Context) -> Ints:
        """The features that every testor has. It is exact, however many testors there are."""
        return Cases.of(table).core()

    def _fit_table(self, table: Table, context: Context) -> Selection:
        found = self._find(table, MOST_COMPARED, context)
        self.testors_ = _given_positions(found, table)
        return Selection.of(np.arange(table.n_rows), found[0])

    def _find(self, table: Table, default_limit: int, context: Context) -> list[Testor]:
        found, complete = find_testors(table, self.limit or default_limit, context)
        if not complete:
            context.note(_cut_short(found))
        return found


def _cut_short(found: list[Testor]) -> str:
    return (
        f"The search for typical testors reached its budget at {counted(len(found), 'testor')}, "
        "favouring columns related to the class."
    )


def _given_positions(found: list[Testor], table: Table) -> list[Testor]:
    positions = table.schema.positions.tolist()
    return [tuple([positions[column] for column in testor]) for testor in found]
