"""Dropping the rows that the audit flags."""

from typing import Any

from tabsift.evaluation import Verdict, Yardstick, judge
from tabsift.labels import Audit, audit_table
from tabsift.runtime.context import Context
from tabsift.table import Selection, Size, Table


def judge_cleaning(found: Audit, auditor: Any, yardstick: Yardstick, context: Context, seed: int) -> Verdict:
    """The verdict on dropping the flagged rows, with the audit redone inside each fold."""

    def repeat(table: Table, aside: Context, size: Size) -> Selection:
        return audit_table(table, aside, seed, auditor).cleaned

    return judge(found.table, found.cleaned, repeat, yardstick, context, seed)
