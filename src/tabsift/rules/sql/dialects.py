"""The few things that the databases spell differently, as templates."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from tabsift.runtime.errors import InputError, suggestion


@dataclass(frozen=True)
class Dialect:
    """One database's SQL. In a template, ``{0}`` is a column or a text.

    Attributes
    ----------
    number
        A column as a double, with NULL for however it holds an empty cell.
    moment, given_moment, milliseconds
        ISO text as a moment in UTC, a literal as one, and a moment in milliseconds since 1970.
        Any other spelling stops the query, since each database would guess at it in its own way.
    figure, date_and_hour
        The whole number that a text starts with; and a year, month, day and hour as the start of ISO text.
    seconds
        Text such as ``9:05`` or ``2 days 3:05:10``.
    """

    quote: str
    double: str
    character: str
    whole_division: str
    is_text: str
    number: str
    moment: str
    given_moment: str
    milliseconds: str
    figure: str
    date_and_hour: str
    seconds: str

    def name(self, name: str) -> str:
        if "\0" in name:
            raise InputError(f"SQL cannot name the column {name!r}. Rename it.")
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def text(self, text: str) -> str:
        quoted = ("'" + part.replace("'", "''") + "'" for part in text.split("\0"))
        return f" || {self.character}(0) || ".join(quoted)

    def value(self, given: Any) -> str:
        """A label."""
        plain = given.item() if isinstance(given, np.number | np.bool_) else given
        if isinstance(plain, bool):
            return str(plain).upper()
        if isinstance(plain, int) or (isinstance(plain, float) and plain.is_integer()):
            return str(int(plain))
        return self.real(plain) if isinstance(plain, float) else self.text(str(plain))

    def real(self, number: float) -> str:
        """A literal that equals this float wherever it meets a double."""
        if not math.isfinite(number):
            return "NULL" if math.isnan(number) else "1e300" if number > 0 else "-1e300"
        decimal = Decimal(repr(float(number)))
        places = -int(decimal.as_tuple().exponent)
        is_short = 0 <= places <= 18 and abs(int(decimal.scaleb(places))) < 2**53
        if is_short and places <= 4:
            return f"{decimal:f}"
        if self is not SQLITE:
            return f"{decimal:e}"
        # SQLite may misread a long decimal's last bit, but it divides exactly.
        if is_short:
            return f"({int(decimal.scaleb(places))} / 1e{places})"
        fraction, exponent = math.frexp(number)
        whole_steps, rest = divmod(abs(exponent - 53), 62)
        scale = "".join(f" {'/' if exponent < 53 else '*'} {2**bits}" for bits in [rest] + [62] * whole_steps)
        return f"({int(fraction * 2**53)} * 1.0{scale})"

    def typed(self, number: float) -> str:
        """The float as a double, for a table of values, whose columns take the type of their literals."""
        return self.real(number) if self is SQLITE else f"CAST({self.real(number)} AS {self.double})"


def _sqlite_error(message: str) -> str:
    """SQLite cannot raise an error in a query, but it refuses a bad JSON path, and quotes it."""
    return f"json_extract(0, '{message}' || {{0}})"


_NO_DATE = "Convert this date to YYYY-MM-DD: "
_YEAR_LEADS = f"REGEXP_REPLACE({{0}}, '^([0-9]{{{{0,3}}}}[^0-9])', '{_NO_DATE}\\1')"
_CLOCK = "LTRIM(SUBSTR({0}, IIF(INSTR({0}, 'day'), INSTR({0}, 'day'), 1)), 'days, +')"

SQLITE = Dialect(
    # In double quotes, a name that the table lacks would pass for text.
    quote="`",
    double="REAL",
    character="char",
    whole_division="/",
    is_text="typeof({0}) = 'text'",
    number=(
        f"IIF({{0}} GLOB '*[^-+0-9.eE ]*', {_sqlite_error('Not a number: ')},"
        " CAST(NULLIF({0}, '') AS REAL))"
    ),
    moment=f"COALESCE(julianday({{0}}), {_sqlite_error(_NO_DATE)})",
    given_moment="julianday('{0}')",
    milliseconds="ROUND(({0} - 2440587.5) * 86400000)",
    figure="CAST({0} AS INTEGER)",
    date_and_hour="printf('%04d-%02d-%02d %02d', {0}, {1}, {2}, {3})",
    seconds=(
        f"(IIF(INSTR({{0}}, 'day'), 86400 * CAST({{0}} AS INTEGER), 0) + 3600 * CAST({_CLOCK} AS INTEGER)"
        " + 60 * CAST(SUBSTR({0}, INSTR({0}, ':') + 1, 2) AS INTEGER)"
        " + IIF({0} LIKE '%:%:%', CAST(SUBSTR({0}, INSTR({0}, ':') + 4) AS REAL), 0))"
    ),
)
POSTGRES = Dialect(
    quote='"',
    double="DOUBLE PRECISION",
    character="chr",
    whole_division="/",
    is_text="CAST(pg_typeof({0}) AS TEXT) IN ('text', 'character varying', 'character')",
    number="NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')",
    moment=(
        "DATE_TRUNC('milliseconds', CASE WHEN {0} LIKE '%:%+%' OR {0} LIKE '%:%-%'"
        f" THEN CAST({_YEAR_LEADS} AS TIMESTAMPTZ) AT TIME ZONE 'UTC'"
        f" ELSE CAST({_YEAR_LEADS} AS TIMESTAMP) END)"
    ),
    given_moment="TIMESTAMP '{0}'",
    milliseconds="ROUND(CAST(EXTRACT(EPOCH FROM {0}) AS DOUBLE PRECISION) * 1000)",
    figure="CAST(REGEXP_REPLACE({0}, '[^0-9].*', '') AS INTEGER)",
    date_and_hour="CONCAT({0}, '-', {1}, '-', {2}, ' ', {3})",
    seconds="EXTRACT(EPOCH FROM CAST(REPLACE({0}, ',', '') AS INTERVAL))",
)
DUCKDB = replace(POSTGRES, whole_division="//", is_text="typeof({0}) = 'VARCHAR'")
DIALECTS = {"sqlite": SQLITE, "duckdb": DUCKDB, "postgres": POSTGRES}


def find_dialect(name: str) -> Dialect:
    if name not in DIALECTS:
        raise InputError(f"There is no SQL dialect {name!r}. {suggestion(str(name), DIALECTS)}")
    return DIALECTS[name]
