"""Read each column as numbers, dates or categories, letting the whole file settle what one column cannot."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tabsift.io.grid import TEXT_TYPES, Cells, Decision, Grid
from tabsift.io.options import ReadOptions
from tabsift.io.threads import in_threads
from tabsift.io.values.categories import as_categories
from tabsift.io.values.codes import digits_are_codes, is_mostly_numbers, strays_show_codes
from tabsift.io.values.distinct import Distinct
from tabsift.io.values.missing import are_answers, marked_missing
from tabsift.io.values.patterns import read_declared_dates
from tabsift.io.values.plain import Plain, are_whole, read_plain_numbers
from tabsift.runtime.arrays import Floats, Mask, Values
from tabsift.runtime.errors import InputError, listing
from tabsift.table.kinds import are_long_codes
from tabsift.table.schema import Conventions, Kind, Notation
from tabsift.table.values.dates import LAYOUT_SAMPLE, date_layout, read_dates
from tabsift.table.values.durations import MOST_SLOTS, are_times_of_day, read_durations
from tabsift.table.values.numbers import read_numbers
from tabsift.table.values.readings import Readings, matches
from tabsift.table.written import Written

_SAMPLE = 300
_CONVENTION = {Kind.NUMBER: ("decimal mark", "--decimal"), Kind.DATE: ("date order", "--date-order")}
_WORDS = {".": "point", ",": "comma", "dmy": "day first", "mdy": "month first", "ymd": "year first"}
_START = {
    Kind.NUMBER: re.compile(r"(?:\W|[A-Z]|kr|zł|Kč){0,8}\d++(?![-/:]\d)"),
    Kind.DATE: re.compile(r"(?=.{6})(?:[^\W\d_]{3,9}\W+){0,2}\d+(?:\W|[^\W\d]{2})"),
}
#: What each kind that the user, the file or a model fixes is read as.
_READ_AS = {kind: kind for kind in (Kind.NUMBER, Kind.DATE, Kind.CATEGORY)} | {Kind.ORDERED: Kind.CATEGORY}


@dataclass
class _Spelled:
    """A column of text. `readings` are of the spellings that are not `missing`, and None for categories."""

    cells: Cells
    distinct: Distinct
    missing: Mask
    kind: Kind = Kind.CATEGORY
    readings: Readings | None = None
    notation: Notation = Notation.PLAIN

    @cached_property
    def known(self) -> Any:
        return (
            self.distinct.spellings.filter(~self.missing) if self.missing.any() else self.distinct.spellings
        )

    @cached_property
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
        Kinds that the user or a model fixes. An ignored column is never a cause for error, nor mentioned.
    categories
        The values that a model knows, by column.
    trained
        How a model's training file was read. `options` win over it, and for the decimal mark and the date
        order so does this file's own evidence.
    """
    trained = trained or Conventions()
    missing = trained.missing if options.missing is None else options.missing
    keep_case = options.keep_case or (trained.keep_case and not options.merge_case)
    options = replace(options, missing=missing, keep_case=keep_case)
    reader = _Reader(grid, options, kinds, categories or {}, trained)
    columns = reader.read()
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
        plain = read_plain_numbers(list(filter(self._may_be_plain, self.grid.columns)), self.options.missing)
        done: dict[str, Cells] = {}
        waiting = []
        texts = [c for c in self.grid.columns if c.name not in plain and c.stored.type in TEXT_TYPES]
        distincts = dict(zip((cells.name for cells in texts), in_threads(Distinct.of, texts), strict=True))
        for cells in self.grid.columns:
            if cells.name in plain:
                done[cells.name] = self._plain(cells, plain[cells.name])
            elif (typed := self._typed(cells)) is not None:
                done[cells.name] = typed
                if cells.stored.null_count:
                    self.gaps_among_numbers.add("")
            elif (
                column := self._spelled(cells, distincts.get(cells.name) or Distinct.of(cells))
            ).readings is None:
                waiting.append(column)
            else:
                self.gaps_among_numbers.update(column.markers)
                self.evident[column.kind].update(filter(None, [column.readings.evident]))
                if column.readings.ambiguous.any() and not column.readings.evident:
                    waiting.append(column)
                else:
                    done[cells.name] = self._meaning(column)
        done |= {column.cells.name: self._meaning(column) for column in waiting}
        for name, kind in self.kinds.items():
            if kind is Kind.CATEGORY and name in done and name not in self.categories:
                done[name] = replace(done[name], kind=kind)
        return [done[cells.name] for cells in self.grid.columns]

    def decisions(self) -> list[Decision]:
        made = []
        for kind, followed in self.followed.items():
            topic, option = _CONVENTION[kind]
            for way, names in followed.items():
                if shown := [repr(name) for name in names if self.kinds.get(name) is not Kind.IGNORED]:
                    made.append(Decision(topic, f"{_WORDS[way]}, in {listing(shown, 4)}", option))
        if gaps := sorted((self.gaps | self.gaps_among_numbers) - {""}):
            made.append(Decision("missing cells", f"marked {listing(list(map(repr, gaps)))}", "--missing"))
        if lapsed := [repr(m) for m in self.trained.missing or () if m not in (self.options.missing or ())]:
            choice = f"no longer marked {listing(lapsed)} as in training, since --missing replaces that list"
            made.append(Decision("missing cells", choice, "", notable=True))
        for cells in self.grid.columns:
            if cells.fault and self.kinds.get(cells.name) is not Kind.IGNORED:
                made.append(Decision("set aside", f"{cells.name!r} {cells.fault}", "", notable=True))
        for (topic, option, notable), said in self.remarks.items():
            made.append(Decision(topic, listing(said, 4), option, notable))
        return made

    def _remark(self, cells: Cells, topic: str, option: str, said: str, notable: bool = False) -> None:
        if self.kinds.get(cells.name) is not Kind.IGNORED:
            self.remarks[topic, option, notable].append(said)

    def _kind(self, cells: Cells) -> Kind | None:
        """What a column must be read as, by the word of the user or else of the file."""
        if (given := self.kinds.get(cells.name)) is Kind.TEXT:
            return Kind.CATEGORY
        return _READ_AS.get(given) or _READ_AS.get(cells.kind)  # type: ignore[arg-type]

    def _may_be_plain(self, cells: Cells) -> bool:
        is_string = pa.types.is_string(cells.stored.type) and not (cells.is_text or cells.shows_percent)
        return is_string and self._kind(cells) in (None, Kind.NUMBER)

    def _plain(self, cells: Cells, plain: Plain) -> Cells:
        if plain.has_point:
            self.evident[Kind.NUMBER].add(".")
            self.followed[Kind.NUMBER]["."].append(cells.name)
        self.gaps_among_numbers.update(plain.markers)
        written = replace(cells.written, gaps=gaps) if (gaps := _named(plain.markers)) else cells.written
        return replace(cells, meaning=self._without_sentinels(plain.numbers), written=written)

    def _typed(self, cells: Cells) -> Cells | None:
        """A column whose own type says what it means."""
        stored, kind = cells.stored, self._kind(cells)
        if cells.kind is Kind.NESTED and kind is None:
            return replace(cells, meaning=pd.arrays.ArrowExtensionArray(stored))
        if kind in (None, Kind.DATE):
            if getattr(stored.type, "extension_name", "") == "pandas.period":
                stored = pa.array(stored.to_pandas().dt.to_timestamp())
            if pa.types.is_timestamp(stored.type) or pa.types.is_date(stored.type):
                moments = stored.cast("timestamp[ms]", safe=False)
                return replace(cells, meaning=moments.to_numpy(zero_copy_only=False, writable=True))
        if kind in (None, Kind.NUMBER):
            if pa.types.is_duration(stored.type):
                seconds = stored.to_pandas().dt.total_seconds().to_numpy(copy=True)
                return replace(cells, meaning=seconds, written=Written(notation=Notation.DURATION))
            if cells.is_numeric and (kind or not _has_long_codes(stored)):
                exact = pa.types.is_integer(stored.type) and not stored.null_count
                numbers = stored if exact else stored.cast("float64", safe=False)
                meaning = numbers.to_numpy(zero_copy_only=False, writable=True)
                return replace(cells, meaning=self._without_sentinels(meaning))
        return None

    def _spelled(self, cells: Cells, distinct: Distinct) -> _Spelled:
        column = _Spelled(cells, distinct, marked_missing(distinct.spellings, self.options.missing))
        fixed, known = self._kind(cells), column.known
        if fixed is Kind.CATEGORY:
            return column
        may_be_times = fixed is Kind.NUMBER or (not fixed and len(known) > MOST_SLOTS)
        if (
            may_be_times
            and any(":" in text for text in known[:1].to_pylist())
            and (seconds := read_durations(times := known.to_pandas())) is not None
        ):
            self._remark(cells, "times", "--categorical", repr(cells.name))
            notation = Notation.CLOCK if are_times_of_day(times, seconds) else Notation.DURATION
            readings = Readings({".": seconds, ",": seconds})
            return replace(column, kind=Kind.NUMBER, readings=readings, notation=notation)
        for kind in [fixed] if fixed else [Kind.NUMBER, Kind.DATE]:
            if not fixed and not self._may_hold(kind, cells, known):
                continue
            readings = self._readings(cells, kind, known)
            may_be_codes = not fixed and kind is Kind.NUMBER and readings.readable.any()
            if may_be_codes and digits_are_codes(cells, known, self.grid.arrow_schema is not None):
                self._remark(cells, "codes, not numbers", "--numeric", repr(cells.name))
                break
            if readings.readable.all() and not readings.fault:
                return replace(column, kind=kind, readings=readings)
            counts = distinct.counts[~column.missing]
            if self.kinds.get(cells.name) is Kind.IGNORED or not (
                fixed or is_mostly_numbers(cells.name, counts, readings)
            ):
                continue
            if may_be_codes and strays_show_codes(cells.name, known, counts, readings):
                self._remark(cells, "codes, not numbers", "--numeric with --missing", repr(cells.name), True)
                break
            fault = readings.fault or f"holds {kind}s, but has {column.example(~readings.readable)}"
            raise InputError(
                f"Column {cells.name!r} {fault}. Correct the file, name the text with --missing, "
                "or give the column to --categorical or --ignore."
            )
        return column

    def _may_hold(self, kind: Kind, cells: Cells, known: Any) -> bool:
        """A quick look at some spellings, which spares most columns of text a full reading."""
        sample = known[:_SAMPLE]
        if not any(map(_START[kind].match, sample.to_pylist())):
            return False
        return len(known) <= 4 * _SAMPLE or self._readings(cells, kind, sample).readable.mean() >= 0.5

    def _readings(self, cells: Cells, kind: Kind, text: Any) -> Readings:
        if kind is Kind.NUMBER:
            return read_numbers(text)
        if cells.date_pattern:
            return read_declared_dates(text, cells.date_pattern)
        if self.options.date_order is None and self.trained.date_order == "ymd":
            # 24/01/02 would pass for day first, so no ambiguity would ever call on the model's order.
            readings = read_dates(text, "ymd")
            if readings.readable.all():
                return readings
        return read_dates(text, self.options.date_order)

    def _meaning(self, column: _Spelled) -> Cells:
        cells, readings = column.cells, column.readings
        if readings is None:
            return self._categories(column)
        convention = self._convention(column, readings)
        if convention is None and readings.ambiguous.any():
            if self.kinds.get(cells.name) is Kind.IGNORED:
                return self._categories(column)
            choices = (
                "--decimal . or --decimal ," if column.kind is Kind.NUMBER else "--date-order dmy or mdy"
            )
            raise InputError(
                f"Column {cells.name!r} has {column.example(readings.ambiguous)}, "
                "which can be read in two ways, and the file does not settle its "
                f"{_CONVENTION[column.kind][0]}. Give {choices}."
            )
        if convention is not None:
            self.followed[column.kind][convention].append(cells.name)
        values = np.full(len(column.missing) + 1, np.nan)
        values[:-1][~column.missing] = readings.values(convention)
        if column.kind is Kind.DATE:
            meaning = values.astype("datetime64[ms]")[column.distinct.codes]
        else:
            numbers = values[column.distinct.codes]
            meaning = self._without_sentinels(numbers.astype(np.int64) if are_whole(numbers) else numbers)
        written = Written(readings.unit or cells.written.unit, column.notation, gaps=_named(column.markers))
        if column.kind is Kind.DATE and not cells.date_pattern:
            spellings = column.distinct.spellings.filter(~column.missing)[:LAYOUT_SAMPLE].to_pylist()
            order = "ymd" if "ymd" in readings.fitting else convention
            written = replace(written, layout=date_layout(spellings, order))
        return replace(cells, meaning=meaning, written=written)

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
        self._remark(column.cells, f"likely {topic}", option, said, notable=True)
        return convention

    def _categories(self, column: _Spelled) -> Cells:
        cells, name = column.cells, column.cells.name
        declared = self.categories.get(name, cells.declared)
        missing, markers = column.missing.copy(), column.markers
        if self.options.missing is None and markers:
            if declared:
                real = [marker in declared for marker in markers]
            else:
                gaps = self.gaps_among_numbers | ({""} if cells.stored.null_count else set())
                real = are_answers(markers, column.known[:_SAMPLE].to_pylist(), gaps)
                for marker in np.compress(real, markers).tolist():
                    self._remark(cells, "real categories", "--missing", f"{marker!r} in {name!r}")
            missing[missing & (column.distinct.counts > 0)] = np.logical_not(real)
            markers = [marker for marker, is_real in zip(markers, real, strict=True) if not is_real]
        self.gaps.update(markers)
        is_prose = self.kinds.get(name) is Kind.TEXT
        options = replace(self.options, keep_case=True, merge_case=False) if is_prose else self.options
        meaning, spellings, merger = as_categories(column.distinct, missing, declared, options)
        merged = tuple(pair for pair in zip(spellings, merger.meant, strict=True) if pair[0] != pair[1])
        for typed, meant in merged:
            self._remark(cells, "spellings", "--keep-case", f"{typed!r} as {meant!r} in {name!r}", True)
        for one, other in merger.apart:
            self._remark(cells, "kept apart", "--merge-case", f"{one!r} and {other!r} in {name!r}", True)
        doubt = ""
        if merger.unclear:
            doubt = (
                "has both {!r} and {!r}, and both are common. ".format(*merger.unclear[0])
                + "Give --merge-case if they are one class, or --keep-case if they are two."
            )
        if cells.kind is Kind.ORDERED and self.kinds.get(name) is None:
            meaning = meaning.as_ordered()
        return replace(
            cells, meaning=meaning, written=Written(spellings=merged, gaps=_named(markers)), doubt=doubt
        )

    def _without_sentinels(self, numbers: Values) -> Values:
        """Empty the cells that equal a number given to ``--missing``, however they spell it."""
        if not self.options.missing:
            return numbers
        are_sentinels = np.isin(numbers, self._sentinels)
        return np.where(are_sentinels, np.nan, numbers) if are_sentinels.any() else numbers

    @cached_property
    def _sentinels(self) -> Floats:
        return pd.to_numeric(pd.Series(self.options.missing), errors="coerce").to_numpy()


def _named(markers: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, markers))


def _has_long_codes(stored: Any) -> bool:
    is_whole = pa.types.is_integer(stored.type) or getattr(stored.type, "scale", None) == 0
    return is_whole and stored.null_count < len(stored) and are_long_codes(stored.drop_null().to_pandas())
