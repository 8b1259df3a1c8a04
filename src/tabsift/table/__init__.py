"""The one table type that every method reads, and the way into it from users' containers."""

from tabsift.table.learning import encode_table, learn_table
from tabsift.table.roles import Roles
from tabsift.table.rows import RowInfo
from tabsift.table.schema import UNSEEN, Column, Kind, Schema, SetAside, Target, Task
from tabsift.table.selection import Selection, Size
from tabsift.table.table import Table

__all__ = [
    "UNSEEN",
    "Column",
    "Kind",
    "Roles",
    "RowInfo",
    "Schema",
    "Selection",
    "SetAside",
    "Size",
    "Table",
    "Target",
    "Task",
    "encode_table",
    "learn_table",
]
