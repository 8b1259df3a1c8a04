"""Lengths of time and times of day, as seconds."""

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats
from tabsift.runtime.errors import counted

_CLOCK = r"^(?:(-?\d+) days?,? \+?)?(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([AaPp])[Mm])?$"
#: This few different times are slots, which read better under their own names.
MOST_SLOTS = 20


def read_durations(values: pd.Series) -> Floats | None:
    """Values such as 14:35, 2:35 PM or 1 day, 0:05:10, or None unless all are of that kind."""
    if values.empty or not values.head(1).astype(str).str.strip().str.match(_CLOCK).all():
        return None
    parts = values.astype(str).str.strip().str.extract(_CLOCK)
    days, hours, minutes, seconds = parts[[0, 1, 2, 3]].astype(float).to_numpy().T
    # Beside 1:02:03, the value 9:30 could be hours or minutes.
    if np.isnan(hours).any() or len(np.unique(np.isnan(seconds))) > 1:
        return None
    hours = np.where(parts[4].isna(), hours, hours % 12 + 12 * parts[4].isin(["P", "p"]))
    return 60 * (60 * (24 * np.nan_to_num(days) + hours) + minutes) + np.nan_to_num(seconds)


def are_times_of_day(values: pd.Series, seconds: Floats) -> bool:
    """Whether what `read_durations` has read lies within one day, and was not written with days."""
    return bool(seconds.min() >= 0 and seconds.max() < 86_400) and "day" not in str(values.iloc[0])


def show_seconds(seconds: float, is_clock: bool) -> str:
    """A time of day as 17:52, or a length of time as 2 days, 3:05:10."""
    minutes, micros = divmod(round(abs(seconds) * 1e6), 60_000_000)
    hours, minutes = divmod(minutes, 60)
    sign, rest = "-" if seconds < 0 else "", f":{micros / 1e6:09.6f}".rstrip("0").removesuffix(".")
    if is_clock:
        return f"{sign}{hours:02}:{minutes:02}{rest if micros else ''}"
    days, hours = divmod(hours, 24)
    return f"{sign}{counted(days, 'day') + ', ' if days else ''}{hours}:{minutes:02}{rest}"
