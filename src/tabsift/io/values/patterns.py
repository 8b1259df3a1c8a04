"""Dates in the format that an ARFF file declares, which is that of Java's SimpleDateFormat."""

import datetime as dt
import re
from typing import Any

import numpy as np

from tabsift.runtime.errors import InputError
from tabsift.table.values.readings import Readings

_FIELD = re.compile(r"'((?:[^']|'')*)'|([A-Za-z])\2*|%")
_DIRECTIVES = dict(zip("yMLdDHkhKmsSaEZXz", "YmmdjHHIIMSfpazzZ", strict=True))
#: Java reads a year of two digits as one of the 80 years before today, or the 20 after.
_YEARS_AHEAD = 20
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


def strptime_format(pattern: str) -> str:
    def translated(found: re.Match[str]) -> str:
        letter, size = found[2], len(found[0])
        if letter is None:
            return "%%" if found[1] is None else (found[1].replace("''", "'") or "'").replace("%", "%%")
        if letter not in _DIRECTIVES:
            raise InputError(f"The date format {pattern!r} has the field {found[0]!r}, which is not read.")
        if letter in "ML" and size > 2:
            return "%b" if size == 3 else "%B"
        return "%y" if found[0] == "yy" else "%A" if letter == "E" and size > 3 else f"%{_DIRECTIVES[letter]}"

    return _FIELD.sub(translated, pattern)


def read_declared_dates(text: Any, pattern: str) -> Readings:
    """Milliseconds since 1970, or NaN for a spelling that does not fit the pattern."""
    layout = strptime_format(pattern)
    millis = np.array([_millis(spelling, layout) for spelling in text.to_pylist()], dtype=float)
    return Readings(dict.fromkeys(("dmy", "mdy"), millis))


def _millis(text: str, layout: str) -> float:
    # Java takes either length of a year, a month's name or a day's name.
    for tried in (layout, layout.replace("%y", "%Y"), layout.replace("%b", "%B"), layout.replace("%B", "%b")):
        try:
            moment = dt.datetime.strptime(text, tried)
        except (ValueError, re.error):
            continue
        if "%y" in tried:
            last = dt.date.today().year + _YEARS_AHEAD - 1
            moment = moment.replace(year=last - (last - moment.year) % 100)
        return (moment.replace(tzinfo=moment.tzinfo or dt.UTC) - _EPOCH) // dt.timedelta(milliseconds=1)
    return np.nan
