"""Names, values and conditions in SQL. Users' text stays text, and numbers keep every bit."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from tabsift.rules.conditions import Test, Values
from tabsift.runtime.context import blocks
from tabsift.runtime.errors import InputError
from tabsift.table import Column, Kind, Schema

#: Operands in one chain of operators. SQLite refuses expressions more than 1,000 deep.
LONGEST_CHAIN = 200

_MS_PER_DAY = 86_400_000
#: In days since 1970, the years 1000 to 9999, which SQLite reads as NumPy writes them.
_FIRST_DAY, _LAST_DAY = -354_000, 2_932_000


def _quoted(column: Column) -> str:
    if "\0" in column.name:
        raise InputError(f"SQL cannot name the column {column.name!r}. Rename it.")
    return '"' + column.name.replace('"', '""') + '"'


def cell(column: Column) -> str:
    """The column's cell: a date in days since 1970, and anything else as the model spells it."""
    name = _quoted(column)
    if column.kind is Kind.DATE:
        return f"(ROUND((julianday({name}) - 2440587.5) * {_MS_PER_DAY}) / {_MS_PER_DAY})"
    words = {text.lower(): text for text in column.categories if isinstance(text, str)}
    if words.keys() == {"true", "false"} and len(column.categories) == 2:
        # A file spells them out, but a database may well hold them as booleans.
        return f"(CASE {name} WHEN 1 THEN '{words['true']}' WHEN 0 THEN '{words['false']}' ELSE {name} END)"
    return name


def value(given: Any) -> str:
    """A category or a label."""
    plain = given.item() if isinstance(given, np.number | np.bool_) else given
    if isinstance(plain, int) or (isinstance(plain, float) and plain.is_integer()):
        return str(int(plain))
    if isinstance(plain, float):
        return real(plain)
    return " || char(0) || ".join("'" + part.replace("'", "''") + "'" for part in str(plain).split("\0"))


def real(number: float) -> str:
    """Exactly this float. SQLite may misread a long decimal's last bit, so it becomes a division."""
    if not math.isfinite(number):
        return "NULL" if math.isnan(number) else "9e999" if number > 0 else "-9e999"
    decimal = Decimal(repr(float(number)))
    places = -int(decimal.as_tuple().exponent)
    if 0 <= places <= 18 and abs(digits := int(decimal.scaleb(places))) < 2**53:
        return f"{decimal:f}" if places <= 4 else f"({digits} / 1e{places})"
    fraction, exponent = math.frexp(number)
    whole_steps, rest = divmod(abs(exponent - 53), 62)
    scale = "".join(f" {'/' if exponent < 53 else '*'} {2**bits}" for bits in [rest] + [62] * whole_steps)
    return f"({int(fraction * 2**53)} * 1.0{scale})"


def condition(test: Test, schema: Schema) -> str:
    """True, false, or NULL if the cell is missing."""
    column = schema.columns[test.column]
    name = cell(column)
    if isinstance(test, Values):
        values = [value(column.categories[code]) for code in test.codes]
        return f"{name} = {values[0]}" if len(values) == 1 else f"{name} IN ({', '.join(values)})"
    bounds = {">": test.low, "<=": test.high}
    return " AND ".join(_bound(column, sign, at) for sign, at in bounds.items() if math.isfinite(at))


def _bound(column: Column, sign: str, at: float) -> str:
    if column.kind is not Kind.DATE or not _FIRST_DAY < at < _LAST_DAY:
        return f"{cell(column)} {sign} {real(at)}"
    # Dates count whole milliseconds, so the last one that is not above the bound divides them as it does.
    last = round(at * _MS_PER_DAY)
    moment = str(np.datetime64(last - int(last / _MS_PER_DAY > at), "ms")).replace("T", " ")
    moment = moment.removesuffix(".000").removesuffix(" 00:00:00")
    return f"julianday({_quoted(column)}) {sign} julianday('{moment}')"


def chain(operator: str, operands: Sequence[str]) -> str:
    """Join any number of operands with an operator whose grouping does not matter."""
    if len(operands) > LONGEST_CHAIN:
        operands = [f"({chain(operator, operands[part])})" for part in blocks(len(operands), LONGEST_CHAIN)]
    return f" {operator} ".join(operands)


def rows(entries: Iterable[Iterable[object]]) -> str:
    """A table of rows that are already SQL, in parentheses."""
    return "(VALUES\n" + ",\n".join(f"      ({', '.join(map(str, entry))})" for entry in entries) + ")"


def free_prefix(schema: Schema) -> str:
    """Underscores that no feature's name starts with, so that our own names hide none."""
    return "_" * (1 + max(len(name) - len(name.lstrip("_")) for name in schema.names))
