"""Decide what kind of column a series is. Labels play no part in it."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from tabsift.runtime.arrays import Floats, Mask
from tabsift.table.given import Given, batches, numbers_at
from tabsift.table.schema import Kind
from tabsift.table.values.dates import read_dates
from tabsift.table.values.durations import MOST_SLOTS, read_durations
from tabsift.table.values.numbers import read_numbers

#: Spellings, in lower case, that mean "missing" among numbers or dates.
MISSING_MARKERS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "<null>", "\\n"}
    | {
        "none",
        "missing",
        "unknown",
        "0000-00-00",
        "0000-00-00 00:00:00",
        "#n/a",
        "#na",
        "#div/0!",
        "#value!",
        "#ref!",
        "#name?",
        "#num!",
        "#null!",
    }
    | {"#spill!", "#calc!", "#field!", "#blocked!", "#connect!", "#busy!", "#unknown!", "#getting_data"}
    | {"#error!", "#python!", "#external!", "#timeout!", "n.d.", "n/d"}
)
#: The key in a pandas frame's ``attrs`` under which `read_table` leaves the kinds that its caller fixed.
FIXED_KINDS = "tabsift_kinds"
#: The same for the columns that hold groups, times and weights.
FIXED_ROLES = "tabsift_roles"
#: Floats cannot tell all whole numbers apart from here on.
LONGEST_EXACT = 2**53
#: Where a word ends in a name such as customerId.
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

_CODE_WORD = re.compile(r"(^| )(code|zip|zipcode|postcode|postal|plz|sku|icd|diag|diagnosis) ?\d*( |$)")
_IDENTIFIER_WORD = re.compile(r"(^| )(id|uuid|guid|key|idx)$|^(id|index level)( |$)|^(row|index|row index)$")
#: These name an invoice number, but also a platelet number, or nitric oxide.
_DOUBTFUL_WORD = re.compile(r"(^| )(no|nr|number)$|^(\w+ )?(phone|telephone|fax|ssn)$|^unnamed( |$)|^$")
_TIME_WORD = re.compile(r"(^| )(year|month|week|day|hour|age)s?( |$)")
_AMOUNT = r"-?[$€£¥] ?-?\d[\d.,]*|-?\d[\d.,]* ?[%€]|-?\d+(?:,\d{3})*[.,]\d+"
_AMOUNT_START = re.compile(r"[-(]?[$€£¥]|-?[\d.,]+ ?[^\d\s.,:/-]")
_DATE_START = re.compile(r"\d+([./-])\d\d?\1\d\d|(\d\d?[ -])?[A-Z][a-z]{2,8}[ -](\d\d?, )?\d{4}")
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_NUMBER_TYPES = {"integer", "floating", "mixed-integer-float", "decimal", "timedelta", "timedelta64"}
_DATE_TYPES = {"date", "datetime", "datetime64", "period"}
#: A lone value whose cell is blank this often is a tick box, not a constant.
_TICK_BOX_BLANKS = 0.05
#: Text that reads as this few whole numbers was stored as text to mark it as codes.
_MOST_CODES = 20
_FIRST_CELLS = 64
#: Whole numbers may name rows if this share of them is distinct.
_LEAST_DISTINCT = 0.4
#: Text is a category, however long its tail, if values that come this often fill this share of its cells.
_RECURRING, _RECURRING_SHARE = 4, 1 / 3


def infer_kinds(frame: pd.DataFrame, columns: Sequence[Given]) -> dict[str, Kind]:
    """The kind of each of these columns of a frame, by name."""
    numeric = [given.position for given in columns if given.holds_numpy_numbers]
    # Two shortcuts to what `infer_kind` would say, which need no look at the distinct values.
    measured = _passing(_have_fractions, frame.iloc[:_FIRST_CELLS], numeric)
    measured |= _passing(_must_repeat, frame, [position for position in numeric if position not in measured])
    fixed = frame.attrs.get(FIXED_KINDS, {})

    def kind_of(given: Given) -> Kind:
        if given.name in fixed:
            return Kind(fixed[given.name])
        return Kind.NUMBER if given.position in measured else infer_kind(given)

    return {given.name: kind_of(given) for given in columns}


def infer_kind(given: Given) -> Kind:
    """The kind of a column, from its data type, its name and how often its values repeat."""
    name, series = given.name, given.series
    try:
        distinct, n_known = given.known
    except (TypeError, NotImplementedError):  # Lists, records and arrays cannot be compared as wholes.
        return Kind.NESTED
    if len(distinct) == 0 or (len(distinct) == 1 and n_known > (1 - _TICK_BOX_BLANKS) * len(series)):
        return Kind.CONSTANT
    stored = "categorical" if isinstance(series.dtype, pd.CategoricalDtype) else types.infer_dtype(distinct)
    if stored == "categorical" and series.dtype.ordered:
        return Kind.ORDERED
    if stored in ("integer", "decimal") and are_long_codes(distinct):
        stored = "categorical"
    if stored in _DATE_TYPES or (stored == "string" and _spells_dates(distinct)):
        return Kind.DATE
    if stored in _NUMBER_TYPES or (stored not in ("categorical", "boolean") and spells_numbers(distinct)):
        return Kind.IDENTIFIER if _numbers_identify(name, distinct, n_known) else Kind.NUMBER
    if stored != "categorical" and (_spells_durations(distinct) or _spells_amounts(distinct)):
        return Kind.NUMBER
    kind = _kind_of_text(name, distinct, n_known)
    doubtful = not kind.is_feature and not named_like_identifier(name)
    return Kind.CATEGORY if doubtful and _has_common_values(series, n_known) else kind


def is_missing_marker(values: pd.Series) -> pd.Series:
    return values.astype(str).str.strip().str.lower().isin(MISSING_MARKERS)


def spells_numbers(distinct: pd.Series) -> bool:
    """Whether text holds measurements, as when one "?" made a reader keep a whole column as text."""
    head = distinct.head(100)
    if pd.to_numeric(head[~is_missing_marker(head)], errors="coerce").isna().any():
        return False
    values = distinct[~is_missing_marker(distinct)]
    numbers = pd.to_numeric(values, errors="coerce")
    if values.empty or numbers.isna().any() or values.astype(str).str.match(r"0\d|\d{16}").any():
        return False
    return (
        len(values) > _MOST_CODES or bool((numbers % 1 != 0).any()) or types.infer_dtype(values) != "string"
    )


def unread_amount(given: Given) -> str | None:
    """In text that is mostly amounts, a cell that keeps it from being numbers, such as $1,200 or <0.5."""
    if types.is_numeric_dtype(given.dtype) or named_like_identifier(given.name):
        return None
    text = given.known.distinct.astype(str).str.strip()
    if text.head(200).str.fullmatch(_AMOUNT).mean() < 0.7:
        return None
    return next(iter(text[pd.to_numeric(text, errors="coerce").isna() & ~is_missing_marker(text)]), None)


def _passing(test: Callable[[Floats], Mask], frame: pd.DataFrame, positions: list[int]) -> set[int]:
    passed = (np.compress(test(numbers_at(frame, batch)), batch) for batch in batches(positions, len(frame)))
    return {position for batch in passed for position in batch.tolist()}


def _have_fractions(cells: Floats) -> Mask:
    """The columns that vary, and are not all whole."""
    low, high = _ends(cells)
    return (low < high) & (cells > np.floor(cells)).any(axis=0)


def _must_repeat(cells: Floats) -> Mask:
    """The columns that vary, in too narrow a range for whole numbers to name the rows."""
    low, high = _ends(cells)
    is_narrow = high + 1 < low + _LEAST_DISTINCT * np.count_nonzero(~np.isnan(cells), axis=0)
    return (low < high) & is_narrow & (np.maximum(-low, high) < LONGEST_EXACT)


def _ends(cells: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(cells, axis=0, initial=np.nan), np.fmax.reduce(cells, axis=0, initial=np.nan)


def are_long_codes(values: pd.Series) -> bool:
    """Whether whole numbers are too long for floats. Timestamps in nanoseconds are too, but are round."""
    ends = values.min(), values.max()
    if max(-float(ends[0]), float(ends[1])) < LONGEST_EXACT or any(end != int(end) for end in ends):
        return False
    return any(int(value) % 1000 for value in values.head(_FIRST_CELLS).tolist())


def spelled_unit(known: pd.Series) -> str:
    """The unit, if all these values are amounts of one, such as 70 kg or $1,200.50, with decimal points."""
    if types.infer_dtype(known) != "string":
        return ""
    readings = read_numbers(pa.array(known.str.strip(), pa.string()))
    is_pointed = "." in readings.fitting and not (readings.ambiguous.any() and readings.usual == ",")
    return readings.unit if readings.readable.all() and is_pointed else ""


def spelled_date_order(values: pd.Series) -> str | None:
    """For dates such as 31/01/2024, the order that they prove, or "" if they need none. Otherwise None."""
    if not any(isinstance(value, str) and _DATE_START.match(value) for value in values.head(5)):
        return None
    text = values[values.notna() & ~is_missing_marker(values)].astype(str).str.strip()
    readings = read_dates(pa.array(text.unique().tolist(), pa.string()))
    order = readings.evident or readings.usual
    return (order or "") if readings.readable.all() and (order or not readings.ambiguous.any()) else None


def _spells_amounts(distinct: pd.Series) -> bool:
    if not any(isinstance(value, str) and _AMOUNT_START.match(value) for value in distinct.head(5)):
        return False
    return bool(spelled_unit(distinct[~is_missing_marker(distinct)]))


def _spells_dates(distinct: pd.Series) -> bool:
    """Whether text holds dates, as pandas leaves them when it reads a CSV file."""
    if not distinct.head(100).str.match(_ISO_DAY).any():
        return spelled_date_order(distinct) is not None
    values = distinct[~is_missing_marker(distinct)]
    moments = pd.to_datetime(values, utc=True, errors="coerce", format="ISO8601")
    return bool(values.str.match(_ISO_DAY).all() and moments.notna().all())


def _spells_durations(distinct: pd.Series) -> bool:
    if len(distinct) <= MOST_SLOTS or not distinct.head(100).astype(str).str.contains(":").any():
        return False
    return read_durations(distinct[~is_missing_marker(distinct)]) is not None


def named_like_identifier(name: str) -> bool:
    return is_named(name, _IDENTIFIER_WORD) or is_named(name, _DOUBTFUL_WORD)


def named_like_code(name: str) -> bool:
    return is_named(name, _CODE_WORD)


def is_named(name: str, pattern: re.Pattern[str]) -> bool:
    words = CAMEL_HUMP.sub(" ", name).lower()
    return pattern.search(re.sub(r"[\W_]+", " ", words).strip()) is not None


def _numbers_identify(name: str, distinct: pd.Series, n_known: int) -> bool:
    # A customer's number may come back in a few rows, and still measures nothing.
    least = _LEAST_DISTINCT if len(distinct) > 20 else 0.9
    if len(distinct) < least * n_known or types.is_timedelta64_dtype(distinct):
        return False
    if not types.is_numeric_dtype(distinct):
        distinct = pd.to_numeric(distinct, errors="coerce").dropna()
    numbers = distinct.to_numpy(dtype=float)
    if not np.isfinite(numbers).all() or (numbers % 1 != 0).any():
        return False
    # Measurements packed this densely would repeat; a row counter does not.
    counts_rows = len(distinct) >= max(20, 0.97 * n_known) and np.ptp(numbers) < 1.5 * len(distinct)
    if is_named(name, _IDENTIFIER_WORD) or (counts_rows and not is_named(name, _TIME_WORD)):
        return True
    serials = numbers.min() >= 1000 and np.ptp(np.floor(np.log10(numbers))) == 0
    return is_named(name, _DOUBTFUL_WORD) and bool(serials or len(distinct) >= 0.97 * n_known)


def _has_common_values(series: pd.Series, n_known: int) -> bool:
    """One common value does not count: it is a filler, such as "no comment"."""
    counts = series.value_counts().to_numpy()
    common = counts[counts >= _RECURRING]
    return len(common) > 1 and bool(common.sum() >= _RECURRING_SHARE * n_known)


def _kind_of_text(name: str, distinct: pd.Series, n_known: int) -> Kind:
    share = len(distinct) / n_known
    seldom_repeats = (
        (share >= 0.9 and (n_known >= 12 or (n_known >= 4 and named_like_identifier(name))))
        or (share >= 0.5 and len(distinct) > 50)
    )  # fmt: skip
    if not seldom_repeats and (share < 0.2 or len(distinct) <= 20):
        return Kind.CATEGORY
    words = np.mean([len(str(value).split()) for value in distinct.head(200)])
    if words >= 4:
        return Kind.TEXT
    return Kind.IDENTIFIER if seldom_repeats else Kind.CATEGORY
