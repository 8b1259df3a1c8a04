"""What every method tells its user about a table."""

import numpy as np

from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table.conflicts import find_conflicts
from tabsift.table.leaks import find_leaks
from tabsift.table.rows import RowInfo, in_company
from tabsift.table.schema import Kind
from tabsift.table.table import Table


def table_findings(table: Table) -> list[Finding]:
    """All that a fitted estimator says of its training table."""
    return reading_findings(table) + label_findings(table)


def reading_findings(table: Table) -> list[Finding]:
    """What was inferred on the way in: the columns set aside, the group and the copies."""
    found = []
    if aside := [c for c in table.schema.set_aside if c.kind not in (Kind.GROUP, Kind.WEIGHT)]:
        message = f"Set aside: {listing([f'{column.name!r} ({column.kind})' for column in aside])}."
        found.append(Finding("reading", message, tuple(column.name for column in aside)))
    return found + groups_finding(table.rows) + copies_finding(table.rows)


def groups_finding(rows: RowInfo) -> list[Finding]:
    if rows.groups is None or not rows.group_is_inferred:
        return []
    message = (
        f"Column {rows.group_name!r} is an identifier that repeats, with {len(np.unique(rows.groups)):,} "
        f"values in {len(rows.groups):,} rows. It is the group: no feature, and never split."
    )
    advice = "To override, give --group COLUMN or --group none (in Python, groups=)."
    return [Finding("groups", message, (rows.group_name,), advice=advice)]


def copies_finding(rows: RowInfo) -> list[Finding]:
    if (copies := rows.copies) is None or not len(involved := in_company(copies)):
        return []
    example = rows.positions[copies == copies[involved[0]]].tolist()
    n_repeats = len(copies) - len(np.unique(copies))
    message = (
        f"Copies: {counted(n_repeats, 'row')} of {len(copies):,} can be found earlier in the "
        f"table, which chance does not explain (rows {listing(example, 4)}, for one). "
        "Copies are held out together, and never vouch for each other."
    )
    advice = "If they are separate cases, give --no-copies."
    return [Finding("copies", message, rows=tuple(rows.positions[involved].tolist()), advice=advice)]


def unlabelled_finding(rows: list[int]) -> Finding:
    message = f"Set aside {counted(len(rows), 'row')} with no label: {listing(rows)} (counted from 0)."
    return Finding("reading", message, rows=tuple(rows))


def label_findings(table: Table) -> list[Finding]:
    """Likely leaks, and conflicting rows."""
    found = list(dict.fromkeys(leak_finding(leak.columns, leak.description) for leak in find_leaks(table)))
    if not table.is_numeric and (groups := find_conflicts(table)):
        positions = table.rows.positions
        message = (
            f"Conflicts: {counted(len(groups), 'group')} of identical rows with different labels, "
            f"such as rows {listing(positions[groups[0]].tolist())}."
        )
        found.append(Finding("conflicts", message, rows=tuple(positions[np.concatenate(groups)].tolist())))
    return found


def leak_finding(columns: tuple[str, ...], evidence: str) -> Finding:
    it, it_is = ("it", "it is") if len(columns) == 1 else ("them", "they are")
    advice = (
        f"This is a likely leak. Leave {it} out (--ignore), "
        f"unless {it_is} known before the target is (--no-leak)."
    )
    return Finding("leak", evidence, columns, advice=advice)
