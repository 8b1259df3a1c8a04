"""The one table type that every method reads, and the way into it from users' containers."""

from tabsift.table.learning import encode_table, learn_table
from tabsift.table.schema import UNSEEN, Column, Kind, Schema, SetAside
from tabsift.table.selection import Selection
from tabsift.table.table import Table

__all__ = [
    "UNSEEN",
    "Column",
    "Kind",
    "Schema",
    "Selection",
    "SetAside",
    "Table",
    "encode_table",
    "learn_table",
]
