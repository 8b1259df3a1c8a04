"""What every method tells its user about a table: likely leaks, and conflicting rows."""

from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted, listing
from tabsift.table.conflicts import find_conflicts
from tabsift.table.leaks import find_leaks
from tabsift.table.table import Table


def note_findings(table: Table, context: Context, positions: Ints | None = None) -> None:
    """Add them to the context's notes. `positions` are what the notes should call the table's rows."""
    for leak in find_leaks(table):
        context.note(leak_note(leak.name))
    if groups := find_conflicts(table):
        context.note(conflict_note(len(groups), groups[0] if positions is None else positions[groups[0]]))


def note_set_aside(table: Table, context: Context) -> None:
    if table.schema.set_aside:
        context.note(set_aside_note(table))


def set_aside_note(table: Table) -> str:
    return f"Set aside: {listing([f'{column.name!r} ({column.kind})' for column in table.schema.set_aside])}."


def leak_note(name: str) -> str:
    return (
        f"Column {name!r} gives the label away, so it is a likely leak. "
        "Unless it is known before the label is, leave it out (--ignore on the command line)."
    )


def conflict_note(n_groups: int, example: Ints) -> str:
    return (
        f"Conflicts: {counted(n_groups, 'group')} of identical rows with different labels, "
        f"such as rows {listing(example.tolist())}."
    )
