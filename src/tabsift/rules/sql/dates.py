"""Dates as people write them, turned into ISO text in SQL. SQLite has no patterns, so this trims."""

from string import ascii_lowercase

from tabsift.rules.sql.dialects import Dialect
from tabsift.table.values.dates import CENTURY_TURN, MONTHS

_DIGITS = "'0123456789'"


def as_iso(given: str, layout: str, sql: Dialect) -> str:
    """From text whose figures come in the order of `layout`. Text that is ISO already stays as it is."""
    text, is_named = f"LOWER({given})", "m" not in layout
    between = sql.text("-/., " + (ascii_lowercase if is_named else "t"))
    figures, rest = {"d": "1"}, f"LTRIM({text}, {between})"
    for field in layout:
        figures[field] = sql.figure.format(rest)
        rest = f"LTRIM(LTRIM({rest}, {_DIGITS}), {between})"
    if is_named:
        months = (f"WHEN {text} LIKE '%{name}%' THEN {n}" for name, n in MONTHS.items() if len(name) == 3)
        figures["m"] = f"CASE {' '.join(months)} END"
    year = figures["y"]
    year += f" + CASE WHEN {year} > 99 THEN 0 WHEN {year} < {CENTURY_TURN} THEN 2000 ELSE 1900 END"

    hour = sql.figure.format(f"'0' || {rest}")
    half = f"CASE WHEN {text} LIKE '%:%pm%' THEN 12 ELSE 0 END"
    hour += f" % CASE WHEN {text} LIKE '%:%am%' OR {text} LIKE '%:%pm%' THEN 12 ELSE 100 END + {half}"
    minutes = f"COALESCE(NULLIF(RTRIM(LTRIM({rest}, {_DIGITS}), ' acgmptuz'), ''), ':00')"
    iso = f"{sql.date_and_hour.format(year, figures['m'], figures['d'], hour)} || {minutes}"
    is_iso = "FALSE" if layout == "ymd" else f"{given} LIKE '____-__-__%'"
    return f"CASE WHEN {given} IS NULL OR {is_iso} THEN {given} ELSE {iso} END"
