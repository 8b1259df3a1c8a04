"""The repair for methods whose published form can lose a class."""

import numpy as np

from tabsift.rows.centres import central_rows
from tabsift.rows.editing import vanished_classes
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.table import Selection, Table


def with_every_class(table: Table, selection: Selection, context: Context) -> Selection:
    """The selection, plus the most central row, on the selected columns, of each class that it lacks."""
    lost = np.flatnonzero(vanished_classes(table, selection.rows))
    if not len(lost):
        return selection
    names = listing(table.schema.classes[lost].tolist())
    context.note(f"One typical row was added for each class that the method left out: {names}.")
    return selection | Selection.of(central_rows(table.take(columns=selection.columns), lost), [])
