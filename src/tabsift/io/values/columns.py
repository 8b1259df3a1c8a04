"""Read each column as numbers, dates or categories, letting the whole file settle what one column cannot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tabsift.io.grid import Cells, Decision, Grid, matches
from tabsift.io.options import ReadOptions
from tabsift.io.values.categories import as_categories
from tabsift.io.values.dates import read_dates
from tabsift.io.values.distinct import Distinct, Readings
from tabsift.io.values.missing import are_answers, marked_missing
from tabsift.io.values.numbers import are_codes, read_numbers
from tabsift.runtime.arrays import Floats, Mask
from tabsift.runtime.errors import InputError, listing
from tabsift.table.durations import MOST_SLOTS, read_durations
from tabsift.table.kinds import named_like_identifier, spells_numbers
from tabsift.table.schema import Conventions, Kind

_SAMPLE = 300
#: A column with this share of numbers is meant as numbers, and what else it holds is a mistake.
_MEANT_SHARE = 0.8
_CONVENTION = {Kind.NUMBER: ("decimal mark", "--decimal"), Kind.DATE: ("date order", "--date-order")}
_WORDS = {".": "point", ",": "comma", "dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass
class _Spelled:
    """A column of text. `readings` are of the spellings that are not `missing`, and None for categories."""

    cells: Cells
    distinct: Distinct
    missing: Mask
    kind: Kind = Kind.CATEGORY
    readings: Readings | None = None

    @property
    def known(self) -> Any:
        return self.distinct.spellings.filter(~self.missing)

    @property
    def markers(self) -> list[str]:
        return self.distinct.spellings.filter(self.missing & (self.distinct.counts > 0)).to_pylist()

    def example(self, among_known: Mask) -> str:
        code = np.flatnonzero(~self.missing)[among_known.argmax()]
        row = (self.distinct.codes == code).argmax()
        return f"{self.distinct.spellings[code].as_py()[:60]!r} in data row {row:,} (counted from 0)"


def interpret(
    grid: Grid,
    options: ReadOptions,
    kinds: Mapping[str, Kind],
    categories: Mapping[str, Sequence[str]] | None = None,
    trained: Conventions | None = None,
) -> Grid:
    """The grid with each column's `meaning`, and with the decisions that were made.

    Parameters
    ----------
    kinds
        Kinds that the user or a model fixes. An ignored column is never a cause for error.
    categories
        The values that a model knows, by column.
    trained
        How a model's training file was read. `options` win over it, and for the decimal mark and the date
        order so does this file's own evidence.
    """
    trained = trained or Conventions()
    missing = trained.missing if options.missing is None else options.missing
    options = replace(options, missing=missing, keep_case=options.keep_case or trained.keep_case)
    reader = _Reader(grid, options, kinds, categories or {}, trained)
    columns = reader.read()
    pa.default_memory_pool().release_unused()
    decisions = grid.decisions + reader.decisions()
    decimal = "," if "," in reader.followed[Kind.NUMBER] else None
    orders = list(reader.followed[Kind.DATE])
    order = options.date_order or (orders[0] if len(orders) == 1 else None)
    conventions = Conventions(options.missing, options.keep_case, options.decimal or decimal, order)
    return replace(grid, columns=columns, decisions=decisions, decimal=decimal, conventions=conventions)


class _Reader:
    def __init__(
        self,
        grid: Grid,
        options: ReadOptions,
        kinds: Mapping[str, Kind],
        categories: Mapping[str, Sequence[str]],
        trained: Conventions,
    ) -> None:
        self.grid, self.options, self.kinds, self.categories = grid, options, kinds, categories
        self.trained = trained
        self.evident: dict[Kind, set[str]] = defaultdict(set)
        self.followed: dict[Kind, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.gaps_among_numbers: set[str] = set()
        self.gaps: set[str] = set()
        self.remarks: dict[tuple[str, str, bool], list[str]] = defaultdict(list)

    def read(self) -> list[Cells]:
        meanings: dict[str, pd.Series] = {}
        waiting, percentages = [], set()
        for cells in self.grid.columns:
            if (typed := self._typed(cells)) is not None:
                meanings[cells.name] = typed
                if cells.stored.null_count:
                    self.gaps_among_numbers.add("")
                continue
            column = self._spelled(cells)
            if column.readings is not None:
                self.gaps_among_numbers.update(column.markers)
                self.evident[column.kind].update(filter(None, [column.readings.evident]))
                if column.readings.is_percentage:
                    percentages.add(cells.name)
            if column.readings is None or (column.readings.ambiguous.any() and not column.readings.evident):
                waiting.append(column)
            else:
                meanings[cells.name] = self._meaning(column)
        meanings |= {column.cells.name: self._meaning(column) for column in waiting}
        asked = {name for name, kind in self.kinds.items() if kind is Kind.CATEGORY} - set(self.categories)
        return [
            replace(
                cells,
                meaning=meanings[cells.name],
                kind=Kind.CATEGORY if cells.name in asked else cells.kind,
                is_percentage=cells.name in percentages,
            )
            for cells in self.grid.columns
        ]

    def decisions(self) -> list[Decision]:
        made = []
        for kind, followed in self.followed.items():
            topic, option = _CONVENTION[kind]
            made += [
                Decision(topic, f"{_WORDS[way]}, in {listing(names, 4)}", option)
                for way, names in followed.items()
            ]
        if gaps := sorted((self.gaps | self.gaps_among_numbers) - {""}):
            made.append(Decision("missing cells", f"marked {listing(list(map(repr, gaps)))}", "--missing"))
        if lapsed := [repr(m) for m in self.trained.missing or () if m not in (self.options.missing or ())]:
            choice = f"no longer marked {listing(lapsed)} as in training, since --missing replaces that list"
            made.append(Decision("missing cells", choice, "", notable=True))
        for (topic, option, notable), said in self.remarks.items():
            made.append(Decision(topic, listing(said, 4), option, notable))
        return made

    def _kind(self, cells: Cells) -> Kind | None:
        """The kind that is fixed for a column, by the user or else by the file."""
        return next(
            (kind for kind in (self.kinds.get(cells.name), cells.kind) if kind and kind.is_feature), None
        )

    def _typed(self, cells: Cells) -> pd.Series | None:
        """A Parquet column whose own type says what it means."""
        stored, kind = cells.stored, self._kind(cells)
        if (pa.types.is_timestamp(stored.type) or pa.types.is_date(stored.type)) and kind in (
            None,
            Kind.DATE,
        ):
            return stored.cast("timestamp[ms]", safe=False).to_pandas()
        if pa.types.is_duration(stored.type) and kind in (None, Kind.NUMBER):
            return stored.to_pandas().dt.total_seconds()
        if cells.is_numeric and kind in (None, Kind.NUMBER):
            exact = pa.types.is_integer(stored.type) and not stored.null_count
            return self._without_sentinels(
                (stored if exact else stored.cast("float64", safe=False)).to_pandas()
            )
        return None

    def _spelled(self, cells: Cells) -> _Spelled:
        distinct = Distinct.of(cells)
        column = _Spelled(cells, distinct, marked_missing(distinct.spellings, self.options.missing))
        fixed, known = self._kind(cells), column.known
        if fixed is Kind.CATEGORY or not (fixed or matches(known[:_SAMPLE], r"(?s).*\pN.*").any()):
            return column
        may_be_times = fixed is Kind.NUMBER or (not fixed and len(known) > MOST_SLOTS)
        if (
            may_be_times
            and matches(known[:1], ".*:.*").any()
            and (seconds := read_durations(known.to_pandas())) is not None
        ):
            self.remarks["times, in seconds", "--categorical", False].append(repr(cells.name))
            return replace(column, kind=Kind.NUMBER, readings=Readings({".": seconds, ",": seconds}))
        for kind in [fixed] if fixed else [Kind.NUMBER, Kind.DATE]:
            if (
                not fixed
                and len(known) > _SAMPLE
                and self._readings(cells, kind, known[:_SAMPLE]).readable.mean() < 0.5
            ):
                continue
            readings = self._readings(cells, kind, known)
            if not fixed and kind is Kind.NUMBER and readings.readable.any() and self._are_codes(known):
                self.remarks["codes, not numbers", "--numeric", False].append(repr(cells.name))
                break
            if readings.readable.all() and not readings.fault:
                return replace(column, kind=kind, readings=readings)
            if self.kinds.get(cells.name) is not Kind.IGNORED and (fixed or _is_meant(column, readings)):
                fault = readings.fault or f"holds {kind}s, but has {column.example(~readings.readable)}"
                raise InputError(
                    f"Column {cells.name!r} {fault}. Correct the file, name the text with --missing, "
                    "or give the column to --categorical or --ignore."
                )
        return column

    def _are_codes(self, text: Any) -> bool:
        # Parquet has types, so a few whole numbers stored as text were meant as text.
        typed = self.grid.arrow_schema is not None and bool(matches(text, r"\d+").all())
        return are_codes(text) or (typed and not spells_numbers(text[:_SAMPLE].to_pandas()))

    def _readings(self, cells: Cells, kind: Kind, text: Any) -> Readings:
        if kind is Kind.NUMBER:
            return read_numbers(text)
        if self.options.date_order is None and self.trained.date_order == "ymd":
            # 24/01/02 would pass for day first, so no ambiguity would ever call on the model's order.
            readings = read_dates(text, "ymd", cells.date_pattern)
            if readings.readable.all():
                return readings
        return read_dates(text, self.options.date_order, cells.date_pattern)

    def _meaning(self, column: _Spelled) -> pd.Series:
        if column.readings is None:
            return self._categories(column)
        convention = self._convention(column, column.readings)
        if convention is None and column.readings.ambiguous.any():
            if self.kinds.get(column.cells.name) is Kind.IGNORED:
                return self._categories(column)
            choices = (
                "--decimal . or --decimal ," if column.kind is Kind.NUMBER else "--date-order dmy or mdy"
            )
            raise InputError(
                f"Column {column.cells.name!r} has {column.example(column.readings.ambiguous)}, "
                "which can be read in two ways, and the file does not settle its "
                f"{_CONVENTION[column.kind][0]}. Give {choices}."
            )
        if convention is not None:
            self.followed[column.kind][convention].append(repr(column.cells.name))
        values = np.full(len(column.missing) + 1, np.nan)
        values[:-1][~column.missing] = column.readings.values(convention)
        cells = values[column.distinct.codes]
        if column.kind is Kind.DATE:
            return pd.Series(cells.astype("datetime64[ms]"))
        return self._without_sentinels(
            pd.Series(cells.astype(np.int64) if _are_whole(cells) else cells, copy=False)
        )

    def _convention(self, column: _Spelled, readings: Readings) -> str | None:
        """The decimal mark or date order, by the strongest evidence that there is."""
        if not readings.ambiguous.any():
            return readings.evident
        is_number = column.kind is Kind.NUMBER
        if chosen := (self.options.decimal if is_number else self.options.date_order) or readings.evident:
            return chosen
        if not readings.fitting:  # The column contradicts itself.
            return None
        pointed = is_number and not matches(column.known.filter(readings.ambiguous), ".*,.*").any()
        if pointed and self.grid.separator is None:  # The format stores real numbers.
            return "."
        if len(self.evident[column.kind]) == 1:
            return next(iter(self.evident[column.kind]))
        trained = self.trained.decimal if is_number else self.trained.date_order
        if trained in readings.fitting:
            return self._assumed(column, readings, trained, ", as in training")
        if pointed and self.grid.separator != ";":
            return "."
        # Where the comma is decimal, spreadsheets separate cells with semicolons.
        usual = "." if is_number and self.grid.separator == "," else readings.usual
        return usual and self._assumed(column, readings, usual)

    def _assumed(self, column: _Spelled, readings: Readings, convention: str, why: str = "") -> str:
        """Report a convention that the file does not prove."""
        topic, option = _CONVENTION[column.kind]
        example = column.known.filter(readings.ambiguous)[0].as_py()
        said = f"{_WORDS[convention]} for {example!r} in {column.cells.name!r}{why}"
        self.remarks[f"likely {topic}", option, True].append(said)
        return convention

    def _categories(self, column: _Spelled) -> pd.Series:
        name, spellings = column.cells.name, column.distinct.spellings
        declared = self.categories.get(name, column.cells.declared)
        missing, markers = column.missing.copy(), column.markers
        if self.options.missing is None and markers:
            if declared:
                real = [marker in declared for marker in markers]
            else:
                gaps = self.gaps_among_numbers | ({""} if column.cells.stored.null_count else set())
                real = are_answers(markers, column.known[:_SAMPLE].to_pylist(), gaps)
                for marker in np.compress(real, markers).tolist():
                    self.remarks["real categories", "--missing", False].append(f"{marker!r} in {name!r}")
            missing[missing & (column.distinct.counts > 0)] = np.logical_not(real)
        self.gaps.update(spellings.filter(missing & (column.distinct.counts > 0)).to_pylist())
        series, merged = as_categories(column.distinct, missing, declared, self.options.keep_case)
        if self.kinds.get(name) is not Kind.IGNORED:
            for typed, meant in merged:
                self.remarks["spellings", "--keep-case", True].append(f"{typed!r} as {meant!r} in {name!r}")
        return series

    def _without_sentinels(self, numbers: pd.Series) -> pd.Series:
        """Empty the cells that equal a number given to ``--missing``, however they spell it."""
        if not self.options.missing:
            return numbers
        return numbers.mask(numbers.isin(pd.to_numeric(pd.Series(self.options.missing), errors="coerce")))


def _is_meant(column: _Spelled, readings: Readings) -> bool:
    """Whether a column is measurements with a few mistakes, rather than codes or ranks such as 1, 2, 3+."""
    counts = column.distinct.counts[~column.missing]
    values = readings.values(None)[readings.readable]
    if counts[readings.readable].sum() < _MEANT_SHARE * counts.sum() or named_like_identifier(
        column.cells.name
    ):
        return False
    return len(values) > 10 or not _are_whole(values)


def _are_whole(values: Floats) -> bool:
    return bool((np.abs(values) < 2**53).all() and (values == np.floor(values)).all())
