"""A file's cells as they were read, whatever its format."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import InputError, suggestion
from tabsift.table.schema import Conventions, Kind

_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class Decision:
    """One choice made in reading a file.

    Attributes
    ----------
    option
        The command-line option that overrides it.
    notable
        Whether every command reports it, since it changes or leaves out what the user may have meant.
    """

    topic: str
    choice: str
    option: str
    notable: bool = False

    @property
    def sentence(self) -> str:
        override = f" (to override: {self.option})" if self.option else ""
        return f"{self.topic.capitalize()}: {self.choice}{override}."


@dataclass(frozen=True, eq=False)
class Cells:
    """One column.

    Attributes
    ----------
    stored
        An Arrow array: text, or a Parquet file's own type. Null is a cell that the format marks as missing.
    kind, declared
        The kind and the list of categories that the file declares, if it does.
    date_pattern
        The format that an ARFF file declares for dates.
    meaning
        The cells as numbers, dates or categories, for writing to a format that has types.
    is_percentage
        Whether its numbers are written as 12%.
    """

    name: str
    stored: Any
    kind: Kind | None = None
    declared: tuple[str, ...] = ()
    date_pattern: str | None = None
    meaning: pd.Series | None = None
    is_percentage: bool = False

    @classmethod
    def of(cls, name: str, values: Iterable[Any]) -> Cells:
        """From Python or NumPy values. None and NaN are missing."""
        series = pd.Series(values if isinstance(values, np.ndarray) else list(values), dtype=object)
        if pd.api.types.infer_dtype(series) not in ("string", "integer", "floating", "boolean"):
            series = series.map(str, na_action="ignore")
        stored = pa.array(series, from_pandas=True)
        return cls(name, stored.cast(pa.string()) if stored.null_count == len(stored) else stored)

    @property
    def is_numeric(self) -> bool:
        """Whether the cells are stored as numbers."""
        return any(
            test(self.stored.type)
            for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        )

    @property
    def values(self) -> pd.Series:
        """What the cells mean or, in a new column, what they hold."""
        return self.stored.to_pandas() if self.meaning is None else self.meaning

    @property
    def plain_numbers(self) -> Mask:
        """The cells that lose nothing as real numbers: no unit, leading zero, or digit beyond a float's."""
        values = self.values
        if values.dtype.kind not in "iuf":
            return np.zeros(len(values), dtype=bool)
        text = pc.replace_substring(pc.utf8_trim_whitespace(self.text), ",", ".")
        plain = matches(text, r"-?(?:(?:0|[1-9]\d{0,14})(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,3})?")
        spelled = np.asarray(pc.if_else(plain, text, "nan").cast("float64"))
        # A stored float32 prints fewer digits than its value has.
        plain &= np.isfinite(spelled) & (
            self.is_numeric | (spelled == values.to_numpy(float, na_value=np.nan))
        )
        # Beside 1.234,5 that stays text, 1,5 must too, or the column would have two decimal marks.
        return plain if plain.sum() == values.count() else plain & ~matches(self.text, ".*,.*")

    @property
    def text(self) -> Any:
        """The cells as an Arrow array of text, in which a missing cell is empty."""
        if pa.types.is_duration(self.stored.type):  # Its cast is a count of some unit, which it leaves out.
            return pa.array(
                self.stored.to_pandas().map(str, na_action="ignore"), pa.string(), from_pandas=True
            ).fill_null("")
        try:
            text = self.stored.cast(pa.string())
        except pa.ArrowException:  # Lists, records and raw bytes have no cast.
            text = pa.array([None if v is None else str(v) for v in self.stored.to_pylist()], pa.string())
        if pa.types.is_timestamp(self.stored.type):
            text = pc.replace_substring_regex(text, r" 00:00:00(\.0+)?$|\.0+$", "")
        return text.fill_null("")

    def take(self, rows: Ints) -> Cells:
        meaning = None if self.meaning is None else self.meaning.take(rows)
        return replace(self, stored=self.stored.take(rows), meaning=meaning)


@dataclass(eq=False)
class Grid:
    """Named columns of equal length, with what was decided on the way to them.

    Attributes
    ----------
    output
        The column that the file declares as its labels.
    separator
        What separates the cells of a delimited file.
    decimal
        A comma if the numbers have decimal commas.
    conventions
        What a model should remember of how the cells were read.
    arrow_schema
        A Parquet file's schema, with its metadata.
    """

    columns: list[Cells]
    decisions: list[Decision] = field(default_factory=list)
    output: str | None = None
    separator: str | None = None
    decimal: str | None = None
    arrow_schema: Any = None
    conventions: Conventions = field(default_factory=Conventions)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].stored) if self.columns else 0

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({column.name: column.values for column in self.columns}, copy=False)


def tidied(text: str) -> str:
    """Text without the differences that cannot be seen: stray spaces, and how Unicode spells a letter."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).split())


def folded(text: str) -> str:
    return tidied(text).casefold()


def match_name(typed: str, names: Sequence[str]) -> str | None:
    """The name that was meant, if exactly one fits."""
    if typed in names:
        return typed
    near = [name for name in names if folded(name) == folded(typed)]
    return near[0] if len(near) == 1 else None


def find_name(typed: str, names: Sequence[str], noun: str) -> str:
    if (name := match_name(typed, names)) is None:
        raise InputError(f"There is no {noun} {typed!r}. {suggestion(typed, names)}")
    return name


def matches(text: Any, pattern: str) -> Mask:
    """Which cells of an Arrow array match a regular expression from end to end."""
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$"), dtype=bool)
