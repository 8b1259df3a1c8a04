"""A selection from a whole table, with the evidence about it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from tabsift.estimators import Selector
from tabsift.runtime.context import Context
from tabsift.sift import Sift
from tabsift.study.verdict import Verdict, judge
from tabsift.table import Selection, Table


@dataclass(frozen=True, eq=False)
class CheckedSelection:
    """What ``tabsift select`` found.

    Attributes
    ----------
    path
        Sift's size-against-error path, as in ``Sift.path_``; other methods have none.
    """

    table: Table
    selection: Selection
    path: pd.DataFrame | None
    verdict: Verdict | None
    notes: list[str]


def select_and_check(
    table: Table, selector: Selector, classifier: Any, context: Context, seed: int = 0, check: bool = True
) -> CheckedSelection:
    """Select from the whole table and, unless `check` is off, judge the method for the classifier."""

    @cache
    def select() -> tuple[Selection, pd.DataFrame | None]:
        if isinstance(selector, Sift):
            sifting = selector.sift(table, context)
            return sifting.chosen.selection, sifting.to_frame()
        return selector.select(table, context), None

    verdict = judge(table, selector.select, classifier, context, seed, alongside=select) if check else None
    return CheckedSelection(table, *select(), verdict, context.notes)
