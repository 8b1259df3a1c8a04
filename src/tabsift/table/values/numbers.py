"""Numbers as people write them: with either decimal mark, thousands marks, signs and units."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.table.values.readings import Readings, as_floats, matches, parts_of
from tabsift.table.values.units import CURRENCY, MEASURE, standard_unit

_DECORATED = (
    rf"(?P<sign>[-+(]?) ?(?P<before>{CURRENCY}|) ?(?P<inner>[-+(]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<power>[eE][+-]?\d+|)"
    rf" ?(?P<after>{CURRENCY}|{MEASURE}|)(?P<end>[-)]?)"
)
_SAMPLE = 500


def read_numbers(text: Any) -> Readings:
    """Each spelling with a point and with a comma as the decimal mark. 12% is 0.12, and (12) is -12."""
    with suppress(pa.ArrowInvalid):  # Most columns are plain, and soon show that their point is decimal.
        plain = np.asarray(text.cast("float64"))
        if not pc.any(pc.match_substring(text, ".")).as_py():
            return Readings({".": plain, ",": plain})
        if not matches(text[:_SAMPLE], r"[^.]*|[+-]?[1-9]\d{0,2}\.\d{3}").all():
            return Readings({".": plain})

    text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "[−–‐]", "-")
    part = parts_of(pc.replace_substring(text, "’", "'"), _DECORATED)
    signs = pc.binary_join_element_wise(part["sign"], part["inner"], part["end"], "")
    signed = matches(signs, r"[+-]?|\(\)")
    percent = matches(part["after"], "%")
    minus = pc.if_else(matches(signs, r"-|\(\)"), "-", "")
    power = pc.if_else(percent & matches(part["power"], ""), "e-2", part["power"])
    under = {}
    for mark, other in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
        valid = signed & matches(part["digits"], rf"(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+")
        digits = pc.replace_substring(
            pc.replace_substring_regex(part["digits"], f"[{other}' ]", ""), mark, "."
        )
        under[mark] = as_floats(pc.binary_join_element_wise(minus, digits, power, ""), valid)
        under[mark] = np.where(matches(text, r"(?i)[+-]?(inf|infinity|∞)"), np.inf, under[mark])

    readings = Readings(under)
    units = pc.binary_join_element_wise(part["before"], part["after"], "")
    used = set(units.filter(readings.readable & (readings.values(None) != 0)).unique().to_pylist())
    used = set(map(standard_unit, used)) - (set() if "%" in used else {""})
    fault = (
        f"mixes the units {' and '.join(sorted(unit or 'none' for unit in used))}" if len(used) > 1 else ""
    )
    return Readings(
        under, _usual_mark(part["digits"], units, readings), fault, unit="" if fault else "".join(used)
    )


def _usual_mark(digits: Any, units: Any, readings: Readings) -> str | None:
    """The decimal mark that a column of numbers like 1,250 suggests by itself."""
    doubtful = digits.filter(readings.ambiguous)
    if len(doubtful) == 0:
        return None
    # Money has no third decimal. And a writer who pads 1,250 with a zero would not write 7 without any.
    money = matches(units.filter(readings.ambiguous), CURRENCY).all()
    grouping = money or (matches(doubtful, r".*0").any() and matches(digits, r"[1-9]\d{0,2}").any())
    return None if not grouping else "." if matches(doubtful, ".*,.*").all() else ","
