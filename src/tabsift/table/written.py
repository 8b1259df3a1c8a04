"""How a file wrote its cells, which their values no longer show, carried on the frame read from it."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from tabsift.table.schema import Conventions, Notation

#: The key in a pandas frame's ``attrs``. Its value is JSON text, which pandas copies and saves at no cost.
_ATTRIBUTE = "tabsift_written"


@dataclass(frozen=True)
class Written:
    """How one column was written. The fields mean what those of `Column` do."""

    unit: str = ""
    notation: Notation = Notation.PLAIN
    spellings: tuple[tuple[str, str], ...] = ()
    gaps: tuple[str, ...] = ()
    layout: str = ""


PLAINLY = Written()


def record_writing(frame: pd.DataFrame, columns: Mapping[str, Written], conventions: Conventions) -> None:
    """Note on a frame how its file was written."""
    noted = {name: asdict(written) for name, written in columns.items() if written != PLAINLY}
    for name, entry in noted.items():
        if (entry["unit"] or entry["notation"] != Notation.PLAIN) and frame[name].dtype.kind in "iuf":
            entry["range"] = [float(frame[name].min()), float(frame[name].max())]
    if noted or conventions != Conventions():
        frame.attrs[_ATTRIBUTE] = json.dumps({"columns": noted, "conventions": asdict(conventions)})


def conventions_of(frame: pd.DataFrame) -> Conventions:
    noted = _parsed(frame.attrs.get(_ATTRIBUTE, "{}")).get("conventions", {})
    markers = noted.get("missing")
    return replace(Conventions(**noted), missing=None if markers is None else tuple(markers))


def noted_columns(frame: pd.DataFrame) -> Collection[str]:
    """The columns that may not have been written `PLAINLY`."""
    return _parsed(frame.attrs.get(_ATTRIBUTE, "{}")).get("columns", {})


def writing_of(series: pd.Series) -> Written:
    """How a column of a frame was written, if it came from a file."""
    entry = _parsed(series.attrs.get(_ATTRIBUTE, "{}")).get("columns", {}).get(series.name)
    if entry is None:
        return PLAINLY
    if "range" in entry:
        low, high = entry["range"]
        if series.dtype.kind not in "iuf" or ((series < low) | (series > high)).any():
            return PLAINLY  # The user has converted the column since, so its unit is no longer known.
    spellings = tuple((typed, meant) for typed, meant in entry["spellings"])
    return Written(
        entry["unit"], Notation(entry["notation"]), spellings, tuple(entry["gaps"]), entry["layout"]
    )


@lru_cache(8)
def _parsed(text: str) -> dict[str, Any]:
    return json.loads(text)
