"""Refuse at once the work that would not end in reasonable time."""

from tabsift.runtime.errors import InputError
from tabsift.table import Table


def refuse_beyond(
    table: Table, method_name: str, most_rows: int, most_columns: int | None = None, instead: str = "sift"
) -> None:
    """Raise an `InputError` for a table past a method's limits, naming the method to use `instead`."""
    for noun, count, most in (("rows", table.n_rows, most_rows), ("columns", table.n_columns, most_columns)):
        if most is not None and count > most:
            raise InputError(
                f"The table has {count:,} {noun}, and {method_name} can handle {most:,} "
                f"in a table like this. Use {instead} instead, which is built for large tables."
            )
