"""Excel workbooks. Every cell is read as text, and text is never written as a formula."""

import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, BinaryIO

import pandas as pd
from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell

from tabsift.io import limits
from tabsift.io.formats.layout import find_table
from tabsift.io.formats.rows import columns_of
from tabsift.io.grid import Cells, Decision, Grid, find_name, folded, match_name
from tabsift.io.options import ReadOptions
from tabsift.runtime.errors import InputError, counted, listing

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767
# XML cannot hold control characters, so Excel spells them as _x001B_, and escapes look-alikes.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4}_)")
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_PADDED_FORMAT = re.compile(r"(0+)(?:\.(0+))?")
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?")


def read(data: bytes, options: ReadOptions) -> Grid:
    """The sheet that holds the table. A formula reads as its saved value or, if it has none, as its text."""
    unsaved: list[str] = []
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            limits.check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
            book = cache(lambda values: load_workbook(io.BytesIO(data), read_only=True, data_only=values))
            decision, title = _choose_sheet(book(False), options)
            columns = columns_of(_text_rows(book(False)[title], lambda: book(True)[title], unsaved))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever the zip and XML libraries raise.
        raise InputError(f"It is damaged, or is not an xlsx workbook ({error}).") from error
    grid = find_table(columns, options)
    grid.decisions.insert(0, decision)
    if unsaved:
        choice = (
            f"{listing(unsaved, 3)} read as text, for want of a saved value. Save the file from a spreadsheet"
        )
        grid.decisions.append(Decision("formulas", choice, "", True))
    return grid


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    """One sheet, with real numbers and dates wherever they lose nothing."""
    if grid.n_rows >= _MOST_ROWS or len(grid.columns) > _MOST_COLUMNS:
        room = f"{_MOST_ROWS - 1:,} rows and {_MOST_COLUMNS:,} columns"
        raise InputError(f"A worksheet holds {room}. Write CSV or Parquet instead.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("data")
    sheet.freeze_panes = "A2"
    try:
        sheet.append([_text_cell(sheet, name) for name in grid.names])
        for row in zip(*(_written_cells(sheet, column) for column in grid.columns), strict=True):
            sheet.append(row)
        book.save(
            packed := io.BytesIO()
        )  # A zip file left open on a full disk complains when it is collected.
    except BaseException:
        with suppress(Exception):
            sheet.close()
        with suppress(Exception):  # openpyxl's own copy of the rows, which it would leave behind.
            sheet._writer.cleanup()
        raise
    stream.write(packed.getbuffer())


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
        if count > _MOST_ROWS:
            raise InputError(f"It has more than the {_MOST_ROWS:,} rows that a worksheet can hold.")
        yield row


def _text_rows(sheet: Any, with_values: Callable[[], Any], unsaved: list[str]) -> Iterator[list[str]]:
    saved_rows = None
    for number, row in enumerate(_rows(sheet)):
        if any(cell.data_type == "f" for cell in row):
            saved_rows = saved_rows or enumerate(_rows(with_values()))
            saved = next(cells for at, cells in saved_rows if at == number)
            lacks = [
                f.data_type == "f" and v.value is None and v.data_type == "n"
                for f, v in zip(row, saved, strict=True)
            ]
            unsaved += [cell.coordinate for cell, lacking in zip(row, lacks, strict=True) if lacking]
            row = tuple(f if lacking else v for f, v, lacking in zip(row, saved, lacks, strict=True))
        text = [_text_of(cell) for cell in row]
        while text and not text[-1]:
            text.pop()
        yield text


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


def _written_cells(sheet: Any, column: Cells) -> Iterator[Any]:
    values = column.values
    dated = pd.api.types.is_datetime64_any_dtype(values)
    for text, is_number in zip(map(str, column.text), column.plain_numbers, strict=True):
        if is_number:
            # Given as digits, because openpyxl would round a float to 16 of them.
            cell = WriteOnlyCell(sheet, text := text.strip().replace(",", "."))
            cell.data_type = "n"
            if zeros := re.fullmatch(r"-?\d+\.(\d*0)", text):
                cell.number_format = "0." + "0" * len(zeros[1])
            yield cell
        elif dated and _ISO_MOMENT.fullmatch(text) and text >= "1900-03":
            yield dt.datetime.fromisoformat(text) if " " in text else dt.date.fromisoformat(text)
        else:
            yield text == "TRUE" if text in ("TRUE", "FALSE") else _text_cell(sheet, text) if text else None


def _text_cell(sheet: Any, text: str) -> Any:
    escaped = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped) > _LONGEST_CELL:
        raise InputError(
            f"A worksheet's cell holds {_LONGEST_CELL:,} characters. Write CSV or Parquet instead."
        )
    cell = WriteOnlyCell(sheet, escaped)
    cell.data_type = "s"
    if text.startswith(("=", "+", "-", "@")):  # So that it stays text after the cell is edited, too.
        cell.quotePrefix = True
    return cell
