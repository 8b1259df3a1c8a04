"""The currencies and measures that people write beside numbers."""

import re
import unicodedata

import pyarrow as pa

from tabsift.table.values.readings import matches

CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
MEASURE = (
    r"%|[kmμ]?g|kgs|lbs?|oz|[kcm]?m[23]?|ft|in|mi|m?[lL]|m?s|h|°[CF]?|kWh?|km/h|mph|kcal|mmHg|bpm|kg/m2"
    r"|(?:[mμnp]?(?:g|mol)|I?U|mEq)/[dm]?[lL]|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year)s?"
)
_SYNONYMS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "PLN": "zł", "kr.": "kr"}
_SYNONYMS |= {"sec": "s", "second": "s", "minute": "min", "hr": "h", "hour": "h", "yr": "year"}


def standard_unit(unit: str) -> str:
    """One spelling for each unit, so that lb is lbs and $ is USD."""
    singular = re.sub(r"(?<=\w\w)s$", "", unit)
    return _SYNONYMS.get(singular, re.sub(r"(?:^|(?<=^m)|(?<=/)|(?<=/[dm]))l$", "L", singular))


def named_unit(text: str) -> str:
    """The unit that a cell such as (kg) names, or an empty string."""
    bare = unicodedata.normalize("NFKC", text).strip("()[] ")
    return standard_unit(bare) if matches(pa.array([bare]), f"{CURRENCY}|{MEASURE}")[0] else ""
