"""Read a workbook's table, with every cell as text."""

import datetime as dt
import io
import re
import warnings
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from tabsift.io import limits
from tabsift.io.formats.layout import find_table
from tabsift.io.formats.lines import columns_of
from tabsift.io.grid import Cells, Decision, Grid, find_name, match_name
from tabsift.io.options import ReadOptions
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table.schema import Kind
from tabsift.table.values.spellings import folded
from tabsift.table.values.units import standard_unit
from tabsift.table.written import Written

_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_PADDED_FORMAT = re.compile(r"(0+)(?:\.(0+))?")
_UNCALCULATED = (
    "holds formulas that were never calculated. Open the file in a spreadsheet, recalculate it and save it"
)


def read(data: bytes, options: ReadOptions) -> Grid:
    """The sheet that holds the table. A formula reads as its saved value or, if it has none, as its text."""
    tallies: dict[int, Counter[str]] = defaultdict(Counter)

    def text_rows(sheet: Any) -> Iterator[list[str]]:
        for row in _saved_rows(data, sheet):
            for position, (cell, is_formula) in enumerate(row):
                tallies[position].update(_traits(cell, is_formula))
            text = [_text_of(cell) for cell, _ in row]
            while text and not text[-1]:
                text.pop()
            yield text

    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            limits.check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
            decision, title = _choose_sheet(book := open_book(data, values=False), options)
            columns = columns_of(text_rows(book[title]))
            merged = tall_merges(zipfile.ZipFile(io.BytesIO(data)).read(book[title]._worksheet_path))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever the zip and XML libraries raise.
        raise InputError(f"It is damaged, or is not an xlsx workbook ({error}).") from error
    grid = find_table(columns, options)
    grid.sheet = title
    grid.columns = [_with_merges_filled(cells, grid.places + 1, merged) for cells in grid.columns]
    grid.decisions.insert(0, decision)
    # Some programs save 0 as the value of every formula, and leave the sums to the spreadsheet.
    is_calculated = any(tally["formula"] > tally["unsaved"] + tally["zero"] for tally in tallies.values())
    grid.columns = [_described(cells, tallies[cells.position or 0], is_calculated) for cells in grid.columns]
    return grid


def open_book(data: bytes, values: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return load_workbook(io.BytesIO(data), read_only=True, data_only=values)


def tall_merges(xml: bytes) -> list[tuple[int, int, int]]:
    """The column and the first and last row, all from 1, of each merged cell that spans several rows."""
    areas = (range_boundaries(area.decode()) for area in _MERGED.findall(xml))
    return [(left, top, bottom) for left, top, _, bottom in areas if top < bottom]


def _with_merges_filled(cells: Cells, numbers: Ints, merged: list[tuple[int, int, int]]) -> Cells:
    """A merged cell shows its value beside every row that it spans, though only the first one holds it."""
    sources = np.arange(len(numbers))
    for column, top, bottom in merged:
        first, end = np.searchsorted(numbers, [top, bottom + 1]) if column - 1 == cells.position else (0, 0)
        if first < end and numbers[first] == top:
            sources[first:end] = first
    return cells.take(sources) if merged else cells


def _saved_rows(data: bytes, sheet: Any) -> Iterator[list[tuple[Any, bool]]]:
    """Each row's cells, and whether each is a formula. A formula gives way to its value, if one was saved."""
    with_values = None
    for number, row in enumerate(_rows(sheet)):
        saved = row
        if any(cell.data_type == "f" for cell in row):
            with_values = with_values or enumerate(_rows(open_book(data, values=True)[sheet.title]))
            saved = next(cells for at, cells in with_values if at == number)
        yield [
            (cell if value.value is None and value.data_type == "n" else value, cell.data_type == "f")
            for cell, value in zip(row, saved, strict=True)
        ]


def _traits(cell: Any, is_formula: bool) -> Iterator[str]:
    if is_formula:
        yield from ("formula", "unsaved" if cell.data_type == "f" else "zero" if cell.value == 0 else "saved")
    if cell.value is not None and cell.data_type not in ("s", "f", "e"):
        yield from ("typed", _shown_unit(cell.number_format))


@cache
def _shown_unit(number_format: str) -> str:
    """The percent or currency sign that a number format shows."""
    if "%" in re.sub(r'"[^"]*"|\\.|_.', "", number_format):
        return "%"
    found = re.search(r"[$€£¥₹]", re.sub(r"\[\$|_.", "", number_format))
    return standard_unit(found[0]) if found else ""


def _described(cells: Cells, tally: Counter[str], is_calculated: bool) -> Cells:
    """The column with what its cells' types and formats say."""
    if tally["unsaved"] + (0 if is_calculated else tally["zero"]) > len(cells.stored) / 2:
        return replace(cells, kind=Kind.CONSTANT, fault=_UNCALCULATED)
    unit = next((unit for unit in "%$€£¥₹" if tally[unit] > tally["typed"] / 2), "")
    written = Written(unit) if unit else cells.written
    return replace(cells, is_text=not tally["typed"], shows_percent=unit == "%", written=written)


def _choose_sheet(book: Any, options: ReadOptions) -> tuple[Decision, str]:
    titles = [sheet.title for sheet in book.worksheets]
    if options.sheet is not None:
        typed = str(options.sheet)
        numbered = {str(number): title for number, title in enumerate(titles, 1)}
        title = match_name(typed, titles) or numbered.get(typed) or find_name(typed, titles, "sheet")
        return Decision("sheet", repr(title), "--sheet"), title
    heads = {
        sheet.title: [
            [cell.value for cell in row if cell.value is not None] for row in islice(_rows(sheet), 500)
        ]
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    sizes = {title: sum(len(row) for row in head if len(row) > 1) for title, head in heads.items()}
    if options.target is not None:
        target = folded(str(options.target))
        named = [
            t for t, head in heads.items() if any(folded(str(v)) == target for row in head[:30] for v in row)
        ]
        sizes = {title: sizes[title] for title in named if sizes[title]} or sizes
    title = max(sizes, key=sizes.__getitem__)
    if len(rivals := [repr(other) for other, size in sizes.items() if size > sizes[title] / 2]) > 1:
        raise InputError(f"It has a table on each of the sheets {listing(rivals)}. Choose one with --sheet.")
    among = f", the fullest of {counted(len(titles), 'sheet')}" if len(titles) > 1 else ""
    return Decision("sheet", f"{title!r}{among}", "--sheet", bool(among)), title


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs declare the wrong size.
    for count, row in enumerate(sheet.iter_rows(), 1):
        if count > limits.SHEET_ROWS:
            raise InputError(f"It has more than the {limits.SHEET_ROWS:,} rows that a worksheet can hold.")
        yield row


def _text_of(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        case bool():
            return str(value).upper()
        case dt.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case int() | float():
            # The format 0000 is how a spreadsheet keeps the zeros of a code.
            if padded := _PADDED_FORMAT.fullmatch(cell.number_format):
                shown = f"{value:0{len(padded[0])}.{len(padded[2] or '')}f}"
                if float(shown) == value:
                    return shown
            return repr(value).removesuffix(".0")
    return str(value)
