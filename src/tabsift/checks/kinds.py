"""The kinds of finding."""

from collections.abc import Iterable

from tabsift.runtime.errors import InputError, suggestion

#: Each with what it looks for.
OF_ONE_TABLE = {
    "leak": "Columns that give the target away",
    "copies": "Rows that repeat, exactly or nearly",
    "conflicts": "Identical rows with different targets",
    "groups": "Rows that belong together",
    "order": "A target that follows the rows' order or a date",
    "odd-cells": "Placeholders, absurd values and contradictions",
}
OF_A_SPLIT = {
    "overlap": "Test rows or groups that training has",
    "drift": "Columns that differ in the test table",
}
KINDS = OF_ONE_TABLE | OF_A_SPLIT


def checked(kinds: Iterable[str], has_test: bool) -> tuple[str, ...]:
    """These kinds, or an error for one that is never looked for, since a gate on it would always pass."""
    for kind in (kinds := tuple(kinds)):
        if kind not in KINDS:
            raise InputError(f"There is no kind of finding {kind!r}. {suggestion(kind, KINDS)}")
        if kind in OF_A_SPLIT and not has_test:
            raise InputError(f"Looking for {kind} takes a test table (--test).")
    return kinds
