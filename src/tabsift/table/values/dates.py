"""Dates and times in their common spellings, as milliseconds since 1970 in UTC."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.table.values.readings import Readings, as_floats, matches, parts_of

_MOMENT = (
    r"(?P<day>.{6,40}?)(?:(?:T|,? +)(?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r" ?(?P<half>[AaPp][Mm])? ?(?:Z|UTC|GMT)?(?:(?P<side>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d{4})-(\d\d)")
# With points, a short year needs the full dd.mm.yy, or version numbers would be dates.
_YEAR_LAST = re.compile(r"\d\d?([-/])\d\d?\1(\d\d|\d{4})|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d")
_WORD = re.compile(r"\d+|[^\W\d]+")
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b")
_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:size]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
#: Births before 1969, where the C library turns, are far commoner in tables than plans for the 2040s.
CENTURY_TURN = "40"
_EPOCH = dt.date(1970, 1, 1)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+(Z|[+-]\d\d:\d\d)?)?")
#: The orders of a date's figures. One without ``m`` has the month's name, and one without ``d`` no day.
LAYOUTS = ("dmy", "mdy", "ymd", "ym", "dy", "yd", "y")
#: So many spellings show how a column is laid out.
LAYOUT_SAMPLE = 1000


def read_dates(text: Any, order: str | None = None) -> Readings:
    """Each spelling with the day first and with the month first."""
    with suppress(pa.ArrowInvalid):
        moments = text.cast("timestamp[ms]")
        return Readings(dict.fromkeys(("dmy", "mdy"), np.asarray(moments.cast("int64"), dtype=float)))

    part = parts_of(pc.utf8_normalize(text, "NFKC"), _MOMENT)
    hour, minute, second, hours, minutes = (
        np.nan_to_num(as_floats(part[name], ~matches(part[name], "")))
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    hour = np.where(matches(part["half"], ""), hour, hour % 12 + 12 * matches(part["half"], "[Pp]."))
    offset = (60 * hours + minutes) * np.where(matches(part["side"], "-"), -1, 1)
    clock = np.round(1000 * (60 * (60 * hour + minute - offset) + second))
    days = part["day"].dictionary_encode()
    spellings, codes = days.dictionary.to_pylist(), np.asarray(days.indices)
    orders = ("ymd",) if order == "ymd" else ("dmy", "mdy")
    read = np.array([_days(spelling, orders) for spelling in spellings]).reshape(-1, len(orders))
    under = {name: 86_400_000 * read[codes, at] + clock for at, name in enumerate(orders)}
    return Readings(under, "dmy" if all("." in spelling for spelling in spellings if spelling) else None)


def date_layout(spellings: Iterable[str], order: str | None) -> str:
    """Which of `LAYOUTS` the first spelling that is not ISO 8601 has, or an empty string."""
    moments = (re.fullmatch(_MOMENT, text) for text in spellings if not _ISO.fullmatch(text))
    if (day := next((moment["day"] for moment in moments if moment), None)) is None:
        return ""
    figures = re.findall(r"\d+", day)
    if _YEAR_FIRST.fullmatch(day):
        return "ymd"[: len(figures)]
    if len(figures) == 3:
        return order or "dmy"
    return "y" if len(figures) < 2 else "yd" if len(figures[0]) == 4 else "dy"


def _days(text: str, orders: tuple[str, ...]) -> list[float]:
    """The spelling as a `_day`, in each of the orders."""
    if _YEAR_FIRST.fullmatch(text):
        return [_day(*[*_WORD.findall(text), "1"][:3])] * len(orders)
    if _YEAR_LAST.fullmatch(text):
        figures = _WORD.findall(text)
        return [_day(*[figures[order.index(field)] for field in "ymd"]) for order in orders]
    words = _WORD.findall(_FILLER.sub("", text.lower()))
    months = [MONTHS[word] for word in words if word in MONTHS]
    figures = [word for word in words if word.isdecimal()]
    if len(months) != 1 or len(figures) != len(words) - 1 or len(figures) not in (1, 2):
        return [np.nan] * len(orders)
    day, year = ["1", *figures][-2:]
    day, year = (year, day) if len(day) == 4 else (day, year)
    return [_day(year, str(months[0]), day)] * len(orders)


def _day(year: str, month: str, day: str) -> float:
    """Days since 1970, or NaN."""
    century = {4: 0, 2: 1900 if year >= CENTURY_TURN else 2000}.get(len(year))
    with suppress(ValueError, OverflowError):
        if century is not None:
            return (dt.date(century + int(year), int(month), int(day)) - _EPOCH).days
    return np.nan
