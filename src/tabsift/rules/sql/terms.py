"""Cells and conditions in SQL, for columns that hold either typed values or the text of the training file."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from tabsift.rules.conditions import MS_PER_DAY, Interval, Missing, OtherValues, Test, last_moment
from tabsift.rules.sql.dates import as_iso
from tabsift.rules.sql.dialects import SQLITE, Dialect
from tabsift.runtime.context import blocks
from tabsift.table import UNSEEN, Column, Kind, Schema
from tabsift.table.cells import category_text, encode_cells
from tabsift.table.kinds import MISSING_MARKERS
from tabsift.table.schema import Conventions, Notation

#: Operands in one chain of operators. SQLite and DuckDB refuse expressions more than 1,000 deep.
LONGEST_CHAIN = 200

#: In days since 1970, the years 1000 to 9999, which the databases read as NumPy writes them.
_FIRST_DAY, _LAST_DAY = -354_000, 2_932_000
#: What a database makes of a boolean when it casts it to text.
_TRUTHS = {"true": ("true", "1", "1.0"), "false": ("false", "0", "0.0")}


@dataclass(frozen=True)
class ColumnTerms:
    """What SQL can ask of one column."""

    column: Column
    conventions: Conventions
    dialect: Dialect

    def condition(self, test: Test) -> str:
        """True where the test holds, and otherwise false or NULL."""
        if isinstance(test, Missing):
            return f"{self.cell} IS {'' if test.is_missing else 'NOT '}NULL"
        if isinstance(test, Interval) and self.column.kind is not Kind.ORDERED:
            bounds = {">": test.low, "<=": test.high}
            return " AND ".join(self._bound(sign, at) for sign, at in bounds.items() if math.isfinite(at))
        if isinstance(test, Interval):
            return self._among(
                rank for rank in range(len(self.column.levels)) if test.low < rank <= test.high
            )
        if isinstance(test, OtherValues):
            return f"{self._key} NOT IN ({self._listed([*test.codes, None])})"
        return self._among(test.codes)

    @cached_property
    def cell(self) -> str:
        """The cell as a `Table` holds it."""
        if self.column.kind is Kind.DATE:
            return f"({self.dialect.milliseconds.format(self._moment)} / {MS_PER_DAY})"
        if self.column.kind is Kind.NUMBER:
            return self._number
        codes = (
            f"WHEN {spelling} THEN {'NULL' if code is None else code}"
            for code, spellings in self._spellings.items()
            for spelling in spellings
        )
        other = f" ELSE {UNSEEN:.0f}" if self.column.is_category else ""
        return f"CASE COALESCE({self._key}, '') {' '.join(codes)}{other} END"

    @property
    def _name(self) -> str:
        return self.dialect.name(self.column.name)

    @property
    def _text(self) -> str:
        return f"TRIM(CAST({self._name} AS TEXT))"

    @cached_property
    def _known(self) -> list[str]:
        return [category_text(value) for value in self.column.categories or self.column.levels]

    @cached_property
    def _trims(self) -> bool:
        return len({text.strip(" ") for text in self._known} - {""}) == len(self._known)

    @cached_property
    def _lowers(self) -> bool:
        is_distinct = len({text.strip(" ").casefold() for text in self._known}) == len(self._known)
        return is_distinct and not self.conventions.keep_case

    @cached_property
    def _key(self) -> str:
        """A category's text, without the differences that tell none of this column's categories apart."""
        text = self._text if self._trims else f"CAST({self._name} AS TEXT)"
        return f"LOWER({text})" if self._lowers else text

    @cached_property
    def _spellings(self) -> dict[int | None, list[str]]:
        """The literals that `_key` may be for each code, or ``None`` for a gap, as Python would read them."""
        meant = {text: code for code, text in enumerate(self._known)}
        meant = {typed: meant[text] for typed, text in self.column.spellings if text in meant} | meant
        stored = [form for text in self._known for form in _stored_forms(text)]
        markers = sorted(MISSING_MARKERS if self.conventions.missing is None else self.conventions.missing)
        guessed = [text for text in (*stored, "", *self.column.gaps, *markers) if text not in meant]
        read = encode_cells(self.column, pd.Series(guessed, dtype=object), self.conventions)
        codes: list[tuple[str, int | None]] = [(text, code) for code, text in enumerate(self._known)]
        codes += meant.items()
        if sorted(text.lower() for text in self._known) in (["false", "true"], ["false"], ["true"]):
            codes += [(form, code) for code, text in enumerate(self._known) for form in _TRUTHS[text.lower()]]
        codes += [
            (text, None if math.isnan(code) else int(code))
            for text, code in zip(guessed, read, strict=True)
            if code != UNSEEN
        ]
        code_of: dict[str, int | None] = {}
        for text, code in codes:
            code_of.setdefault(self._literal(text), code)
        spellings = defaultdict(list)
        for literal, code in code_of.items():
            spellings[code].append(literal)
        return spellings

    def _literal(self, text: str) -> str:
        text = text.strip(" ") if self._trims else text
        if not self._lowers:
            return self.dialect.text(text)
        # Databases disagree on the case of other letters, so each lowers those its own way.
        return self.dialect.text(text.lower()) if text.isascii() else f"LOWER({self.dialect.text(text)})"

    def _listed(self, codes: Iterable[int | None]) -> str:
        return ", ".join(spelling for code in codes for spelling in self._spellings.get(code, ()))

    def _among(self, codes: Iterable[int]) -> str:
        return f"{self._key} IN ({self._listed(codes) or 'NULL'})"

    @cached_property
    def _given(self) -> str:
        """A number's or date's text, or NULL where it marks a gap."""
        text = self._text
        for gap in dict.fromkeys(["", *self.column.gaps, *(self.conventions.missing or ())]):
            text = f"NULLIF({text}, {self.dialect.text(gap.strip())})"
        return text

    @cached_property
    def _number(self) -> str:
        column, sql = self.column, self.dialect
        number, decimal = sql.number.format(self._name), self.conventions.decimal
        if column.notation is not Notation.PLAIN:
            plain = sql.number.format(self._given)
            is_written = f"{self._text} LIKE '%:%' OR {self._text} LIKE '%day%'"
            return f"CASE WHEN {is_written} THEN {self._seconds} ELSE {plain} END"
        is_grouped = sql is SQLITE and max(-column.low, column.high) >= 1000
        if column.unit or column.gaps or decimal == "," or is_grouped:
            number = (
                f"CASE WHEN {sql.is_text.format(self._name)} THEN {self._written_number} ELSE {number} END"
            )
        markers = pd.Series([*column.gaps, *(self.conventions.missing or ())], dtype=object)
        for sentinel in pd.to_numeric(markers, errors="coerce").dropna().unique():
            number = f"NULLIF({number}, {sql.real(sentinel)})"
        return number

    @property
    def _written_number(self) -> str:
        """Text such as ``$1,200``, ``87 kg``, ``1.200,5`` or ``12%``."""
        marks = {".": "", ",": "."} if self.conventions.decimal == "," else {",": ""}
        text, unit = self._given, self.column.unit
        if unit:
            marks |= {" ": "", "(": "-", ")": ""} | ({"%": "e-2"} if unit == "%" else {unit: ""})
        for mark, plain in marks.items():
            text = f"REPLACE({text}, {self.dialect.text(mark)}, '{plain}')"
        if unit not in ("", "%"):  # What is left of another spelling of the unit, as in lbs or USD.
            letters = self.dialect.text("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
            text = f"RTRIM(LTRIM({text}, {letters}), {letters})"
        return self.dialect.number.format(text)

    @property
    def _seconds(self) -> str:
        if self.column.notation is Notation.DURATION:
            return self.dialect.seconds.format(self._text)
        seconds = self.dialect.seconds.format(f"RTRIM({self._text}, ' APMapm')")
        text = f"LOWER({self._text})"
        return (
            f"{seconds} + CASE WHEN {text} LIKE '12:%am' THEN -43200"
            f" WHEN {text} LIKE '%pm' AND {text} NOT LIKE '12:%' THEN 43200 ELSE 0 END"
        )

    @cached_property
    def _moment(self) -> str:
        order = self.conventions.date_order
        layout = self.column.layout or (order if order in ("dmy", "mdy") else "")
        text = as_iso(self._given, layout, self.dialect) if layout else self._given
        return self.dialect.moment.format(text)

    def _bound(self, sign: str, at: float) -> str:
        if self.column.kind is Kind.DATE and _FIRST_DAY < at < _LAST_DAY:
            return f"{self._moment} {sign} {self.dialect.given_moment.format(last_moment(at))}"
        if self.column.notation is not Notation.PLAIN:
            return f"{self.cell} {sign} {self.dialect.real(at)} /* {self.column.show(at)} */"
        return f"{self.cell} {sign} {self.dialect.real(at)}"


def _stored_forms(text: str) -> list[str]:
    """The texts of a code that a database has taken for a number: 007 as 7 or 7.0."""
    try:
        number = float(text)
    except ValueError:
        return []
    return [category_text(number), repr(number)] if math.isfinite(number) else []


def chain(operator: str, operands: Sequence[str]) -> str:
    """Join any number of operands with an operator whose grouping does not matter."""
    if len(operands) > LONGEST_CHAIN:
        operands = [f"({chain(operator, operands[part])})" for part in blocks(len(operands), LONGEST_CHAIN)]
    return f" {operator} ".join(operands)


def rows(entries: Iterable[Iterable[object]]) -> str:
    """A table of rows that are already SQL, in parentheses."""
    return "(VALUES\n" + ",\n".join(f"      ({', '.join(map(str, entry))})" for entry in entries) + ")"


def free_prefix(schema: Schema) -> str:
    """Underscores that no feature's name starts with, so that our own names hide none."""
    return "_" * (1 + max(len(name) - len(name.lstrip("_")) for name in schema.names))
