"""Write a new workbook, in which text is never a formula."""

import datetime as dt
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from tabsift.io import limits
from tabsift.io.grid import Cells, Grid
from tabsift.runtime.errors import InputError

_MOST_COLUMNS, _LONGEST_CELL = 16_384, 32_767
# XML cannot hold control characters, so Excel spells them as _x001B_, and escapes look-alikes.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4}_)")
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{3}(000)?)?)?")
_TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d")


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    """One sheet, with real numbers and dates wherever they lose nothing."""
    if grid.n_rows >= limits.SHEET_ROWS or len(grid.columns) > _MOST_COLUMNS:
        room = f"{limits.SHEET_ROWS - 1:,} rows and {_MOST_COLUMNS:,} columns"
        raise InputError(f"A worksheet holds {room}. Write CSV or Parquet instead.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("data")
    sheet.freeze_panes = "A2"
    packed = io.BytesIO()  # A zip file left open on a full disk complains when it is collected.
    try:
        sheet.append([_text_cell(sheet, name) for name in grid.names])
        for row in zip(*(_written_cells(sheet, column) for column in grid.columns), strict=True):
            sheet.append(row)
        book.save(packed)
    except BaseException:
        with suppress(Exception):
            sheet.close()
        with suppress(Exception):  # openpyxl's own copy of the rows, which it would leave behind.
            sheet._writer.cleanup()
        raise
    stream.write(packed.getbuffer())


def escaped(text: str) -> str:
    """Text as a worksheet's XML holds it."""
    spelled = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(spelled) > _LONGEST_CELL:
        raise InputError(
            f"A worksheet's cell holds {_LONGEST_CELL:,} characters. Write CSV or Parquet instead."
        )
    return spelled


def _written_cells(sheet: Any, column: Cells) -> Iterator[Any]:
    dated = pd.api.types.is_datetime64_any_dtype(column.values)
    texts = (column.raw_text if column.shows_percent else column.text).to_pylist()
    for text, is_number in zip(texts, column.plain_numbers, strict=True):
        if not text or column.is_text:
            yield _text_cell(sheet, text) if text else None
        elif is_number:
            yield _number_cell(sheet, text.strip().replace(",", "."), column)
        elif dated and _ISO_MOMENT.fullmatch(text) and text >= "1900-03":
            yield dt.datetime.fromisoformat(text) if " " in text else dt.date.fromisoformat(text)
        elif _TIME.fullmatch(text):
            yield dt.time.fromisoformat(text)
        else:
            yield text == "TRUE" if text in ("TRUE", "FALSE") else _text_cell(sheet, text)


def _number_cell(sheet: Any, digits: str, column: Cells) -> Any:
    cell = WriteOnlyCell(sheet, digits)  # As digits, because openpyxl would round a float to 16 of them.
    cell.data_type = "n"
    if column.shows_percent:
        cell.number_format = "0.00%"
    elif zeros := re.fullmatch(r"-?\d+\.(\d*0)", digits):
        cell.number_format = "0." + "0" * len(zeros[1])
    return cell


def _text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, escaped(text))
    cell.data_type = "s"
    if text.startswith(("=", "+", "-", "@")):  # So that it stays text after the cell is edited, too.
        cell.quotePrefix = True
    return cell
