"""A file's cells as they were read, whatever its format."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import InputError, suggestion
from tabsift.table.schema import Conventions, Kind
from tabsift.table.values.readings import matches
from tabsift.table.values.spellings import folded
from tabsift.table.written import PLAINLY, Written, record_writing

TEXT_TYPES = pa.string(), pa.large_string()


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
        An Arrow array: text, or a typed file's own type. Null is a cell that the format marks as missing.
    kind, declared
        The kind and the list of categories that the file declares, if it does.
    position
        Its place in the file's rows, or ``None`` if it is not one of the file's own columns.
    date_pattern
        The format that an ARFF file declares for dates.
    is_text
        Whether a format that has numbers stores it as text.
    shows_percent
        Whether a workbook shows its 0.12 as 12%.
    meaning
        The cells as numbers, dates or categories, in a NumPy or pandas array.
    fault
        Why the column is set aside though it may look like a feature.
    doubt
        Why the column cannot serve as the target until the user says more.
    """

    name: str
    stored: Any
    kind: Kind | None = None
    declared: tuple[str, ...] = ()
    position: int | None = None
    date_pattern: str | None = None
    is_text: bool = False
    shows_percent: bool = False
    meaning: Any = None
    written: Written = PLAINLY
    fault: str = ""
    doubt: str = ""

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
        return self.stored.to_pandas() if self.meaning is None else pd.Series(self.meaning, copy=False)

    @property
    def plain_numbers(self) -> Mask:
        """The cells that lose nothing as real numbers: no unit, leading zero, or digit beyond a float's."""
        values = self.values
        if values.dtype.kind not in "iuf":
            return np.zeros(len(values), dtype=bool)
        text = pc.replace_substring(pc.utf8_trim_whitespace(self.raw_text), ",", ".")
        plain = matches(text, r"-?(?:(?:0|[1-9]\d{0,14})(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,3})?")
        spelled = np.asarray(pc.if_else(plain, text, "nan").cast("float64"))
        # A stored float32 prints fewer digits than its value has.
        plain &= np.isfinite(spelled) & (
            self.is_numeric | (spelled == values.to_numpy(float, na_value=np.nan))
        )
        # Beside 1.234,5 that stays text, 1,5 must too, or the column would have two decimal marks.
        return plain if plain.sum() == values.count() else plain & ~matches(self.raw_text, ".*,.*")

    @property
    def text(self) -> Any:
        """The cells as their user sees them, in an Arrow array of text, in which a missing cell is empty."""
        if self.shows_percent:
            return pa.array(map(as_percent, self.raw_text.to_pylist()), pa.string())
        if isinstance(self.stored, pa.ExtensionArray) and hasattr(self.stored.type, "to_pandas_dtype"):
            return _through_pandas(self.stored)
        return self.raw_text

    @property
    def raw_text(self) -> Any:
        """The cells as the file holds them, whatever a spreadsheet or pandas would make of them."""
        if pa.types.is_duration(self.stored.type):  # Its cast is a count of some unit, which it leaves out.
            return _through_pandas(self.stored)
        try:
            text = self.stored.cast(pa.string())
        except pa.ArrowException:  # Lists, records and raw bytes have no cast.
            text = pa.array([_spelled(self.stored, row) for row in range(len(self.stored))], pa.string())
        if pa.types.is_timestamp(self.stored.type):
            text = pc.replace_substring_regex(text, r" 00:00:00(\.0+)?$|\.0+$", "")
        return text.fill_null("") if text.null_count else text

    def take(self, rows: Ints) -> Cells:
        meaning = None if self.meaning is None else self.meaning.take(rows)
        return replace(self, stored=take_stored(self.stored, rows), meaning=meaning)


@dataclass(frozen=True, eq=False)
class Origin:
    """The file itself, so that an edit can leave the rest of it as it is.

    Attributes
    ----------
    data
        Its bytes, unpacked. Text is in UTF-8, and `encoding` and `byte_order_mark` say how it came.
    extension
        The ending of its name.
    """

    format: str
    data: bytes
    extension: str = ""
    encoding: str = "utf-8"
    byte_order_mark: bytes = b""


@dataclass(eq=False)
class Grid:
    """Named columns of equal length, with what was decided on the way to them.

    Attributes
    ----------
    places
        Where each row stands in the file, from 0: as a record, a line or a row of the `sheet`.
    output, weights
        The columns that the file declares as its labels and as its rows' weights.
    output_is_numeric
        Whether the labels are measurements.
    separator
        What separates the cells of a delimited file.
    decimal
        A comma if the numbers have decimal commas.
    conventions
        What a model should remember of how the cells were read.
    arrow_schema
        A typed file's schema, with its metadata.
    partitions
        The columns that come from the names of folders.
    """

    columns: list[Cells]
    decisions: list[Decision] = field(default_factory=list)
    places: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    origin: Origin = Origin("", b"")
    sheet: str = ""
    output: str | None = None
    output_is_numeric: bool = False
    weights: str | None = None
    separator: str | None = None
    decimal: str | None = None
    arrow_schema: Any = None
    partitions: Sequence[str] = ()
    conventions: Conventions = field(default_factory=Conventions)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].stored) if self.columns else 0

    def column(self, name: str) -> Cells:
        return next(column for column in self.columns if column.name == name)

    def frame(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """What these columns mean, by default all, with a record of how they were written."""
        by_name = {column.name: column for column in self.columns}
        columns = self.columns if names is None else [by_name[name] for name in names]
        arrays = {
            column.name: column.values if column.meaning is None else column.meaning for column in columns
        }
        frame = pd.DataFrame(arrays, index=pd.RangeIndex(self.n_rows), copy=False)
        record_writing(frame, {column.name: column.written for column in columns}, self.conventions)
        return frame


@dataclass(frozen=True, eq=False)
class Edit:
    """What a corrected copy changes. Rows are data rows, counted from 0.

    Attributes
    ----------
    labels
        The target's column, with every row, as it should be.
    relabelled
        Each row whose label changes, and a row that has that label already, if one does.
    """

    kept: Ints
    dropped: Ints
    labels: Cells
    relabelled: Mapping[int, int | None]

    def new_texts(self) -> dict[int, str]:
        rows = np.fromiter(self.relabelled, np.intp)
        return dict(zip(self.relabelled, self.labels.take(rows).raw_text.to_pylist(), strict=True))


def take_stored(stored: Any, rows: Ints) -> Any:
    if pa.types.is_string_view(stored.type):  # Arrow cannot take rows from these.
        return stored.cast(pa.large_string()).take(rows).cast(stored.type)
    return stored.take(rows)


def as_percent(number: str) -> str:
    """0.125 as 12.5%, digit for digit. Other text stays as it is."""
    try:
        return f"{Decimal(number).scaleb(2):f}%" if number[-1:].isdigit() else number
    except InvalidOperation:
        return number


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


def free_name(name: str, taken: Sequence[str]) -> str:
    """The name, with a number if it is taken."""
    return next(n for n in (name, *(f"{name}_{i}" for i in range(2, len(taken) + 3))) if n not in taken)


def _through_pandas(stored: Any) -> Any:
    spelled = stored.to_pandas().astype(object).map(str, na_action="ignore")
    return pa.array(spelled.where(spelled.notna(), None).tolist(), pa.string()).fill_null("")


def _spelled(stored: Any, row: int) -> str | None:
    try:
        return None if (value := stored[row].as_py()) is None else str(value)
    except (OverflowError, ValueError):  # It holds a date that Python has no room for.
        return " ".join(stored[row : row + 1].to_string().split())
