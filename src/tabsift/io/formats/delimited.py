"""CSV, TSV and other delimited text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tabsift.io import limits
from tabsift.io.formats.layout import find_table
from tabsift.io.formats.lines import line_starts, write_edited, write_lines
from tabsift.io.grid import Decision, Edit, Grid
from tabsift.io.options import ReadOptions
from tabsift.io.threads import in_threads
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import InputError

_SEPARATORS = ",;\t|"
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_BYTES, _SAMPLE_LINES = 8_000, 40
_BLOCK_BYTES = 1 << 20
_QUOTED = rb'"(?:[^"]++|"")*+"'
_LINE_END = re.compile(rb"\r\n?|\n|\Z")


def read(data: bytes, options: ReadOptions) -> Grid:
    """Every cell as text."""
    longest = _longest_line(data)
    limits.check_line_length(longest)
    separator = _separator(data, options)
    if len(data) > limits.MAX_CELLS:
        limits.check_shape(data.count(separator.encode()) + data.count(b"\n"), 1)
    columns, widths = _read_columns(_unpadded(data, separator), separator, longest)
    grid = find_table(columns, options, widths)
    grid.separator = separator
    shown = {"\t": "tab", " ": "space"}.get(separator, repr(separator))
    grid.decisions.insert(0, Decision("separator", shown, "--separator"))
    return grid


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    """UTF-8 with Unix line ends. A table with decimal commas gets semicolons, as its spreadsheet expects."""
    write_blocks([grid], stream, format_name)


def write_blocks(grids: Iterable[Grid], stream: BinaryIO, format_name: str, codec: str = "") -> None:
    for at, grid in enumerate(grids):
        separator = "\t" if format_name == "tsv" else ";" if grid.decimal == "," else ","
        if not at:
            write_lines(stream, [_quoted(pa.array([name])) for name in grid.names], separator)
        write_lines(stream, [_quoted(column.text, separator) for column in grid.columns], separator)


def edit(grid: Grid, change: Edit, stream: BinaryIO) -> None:
    """The file's own bytes, less the dropped rows and with other text in the relabelled cells."""
    data, separator = grid.origin.data, str(grid.separator)
    starts = line_starts(data)
    if b'"' in data:
        cells = (found.span() for found in _quoted_cells(separator).finditer(data))
        broken = np.array([span for span in cells if _LINE_END.search(data, *span).start() < span[1]])  # type: ignore[union-attr]
        starts = starts[np.searchsorted(broken.ravel(), starts, side="left") % 2 == 0]
    mark = re.escape(separator.encode())
    cell = rb" *+(?:%s)?+[^%s\r\n]*+" % (_QUOTED, mark)
    label = re.compile(rb"(?:%s%s){%d}(%s)" % (cell, mark, change.labels.position or 0, cell))
    records = {}
    for row, text in change.new_texts().items():
        place = int(grid.places[row])
        record = data[starts[place] : starts[place + 1]]
        if (found := label.match(record)) is None:
            raise InputError(f"Row {place + 1:,} has no cell for {change.labels.name!r}.")
        before, old, after = found[1].partition(found[1].strip(b" ") or b"\0")
        new = text.strip()
        if old.startswith(b'"') or re.search(f'[{re.escape(separator)}"\r\n]', new):
            new = '"' + new.replace('"', '""') + '"'
        records[place] = record[: found.start(1)] + before + new.encode() + after + record[found.end(1) :]
    write_edited(
        stream, grid.origin, starts, records | dict.fromkeys(grid.places[change.dropped].tolist(), b"")
    )


def _quoted(text: Any, separator: str = ",") -> Any:
    needs_quotes = pc.match_substring_regex(text, f'[{separator};|\t"\r\n]|^ | $')
    if not needs_quotes.true_count:
        return text
    return pc.if_else(
        needs_quotes, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text
    )


def _quoted_cells(separators: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?<![^%s\r\n]) *+(%s)" % (re.escape(separators.encode()), _QUOTED))


def _separator(data: bytes, options: ReadOptions) -> str:
    if options.separator is not None:
        separator = _NAMED.get(options.separator.lower(), options.separator)
        if len(separator.encode()) != 1 or separator in '"\r\n\0':
            raise InputError(f"--separator takes one character, tab or space, not {options.separator!r}.")
        return separator
    if options.input_format == "tsv":
        return "\t"
    # The text in quoted cells says nothing about the separator.
    lines = _quoted_cells(_SEPARATORS).sub(b"x", data[: 4 * _SAMPLE_BYTES]).splitlines()
    sample = b"\n".join(list(filter(bytes.strip, lines))[:_SAMPLE_LINES])[:_SAMPLE_BYTES]
    candidates = [mark for mark in _SEPARATORS if mark.encode() in sample]
    if len(candidates) < 2:
        return "".join(candidates) or ","
    from clevercsv import Detector  # Slow to import, and seldom needed.

    dialect = Detector().detect(re.sub(r"""['"~\\\0]""", "", sample.decode("ascii", "ignore")), candidates)
    if not (dialect and dialect.delimiter):
        raise InputError(
            f"Its cells may be separated by {' or '.join(map(repr, candidates))}. Give --separator."
        )
    return dialect.delimiter


def _longest_line(data: bytes) -> int:
    """Near enough for a line longer than a block, and at no cost for the others."""
    longest = position = 0
    while position < len(data):
        end = _LINE_END.search(data, position).end()  # type: ignore[union-attr]
        longest, position = max(longest, end - position), end + _BLOCK_BYTES // 4
    return longest


def _unpadded(data: bytes, separator: str) -> bytes:
    """Without the spaces before an opening quote, as in `1, "a, b"`, and those that align columns."""
    if separator == " ":
        return re.sub(rb"(?<![^ \r\n])(?:(%s)| +)" % _QUOTED, rb"\1", data)
    if b'"' in data and re.search(rb'"(?<= ")(?<=[ %s] ")' % re.escape(separator.encode()), data):
        return _quoted_cells(separator).sub(rb"\1", data)
    return data


def _read_columns(data: bytes, separator: str, longest: int) -> tuple[list[Any], Ints | None]:
    """The columns and, if rows differ in it, each row's number of cells."""
    head = data[: max(4 * _SAMPLE_BYTES, 3 * longest)].decode(errors="ignore").encode()
    head_widths = Counter(row.actual_columns for row in _parse(head, separator, 1, len(head))[1])
    width = max(head_widths, key=head_widths.__getitem__, default=1)
    block = max(_BLOCK_BYTES, 4 * longest, width << 12, 8 * limits.MAX_CELL_LENGTH * (b'"' in data))
    try:
        table, others = _parse(data, separator, width, block)
    except pa.ArrowInvalid as error:
        _check_quotes(data, separator)
        raise InputError(f"A row has more than {block:,} characters, which is the limit.") from error
    if b'"' in data:
        is_regular = not others and table.num_rows == len(line_starts(data)) - 1
        last_line = max(data.rfind(end, 0, len(data) - 2) for end in b"\r\n") + 1
        _check_quotes(data, separator, last_line if is_regular else 0)
    widths = None
    if others:
        table, widths = _with_other_rows(table, others, separator, block)
    columns = table.columns
    del table

    def join_chunks(position: int) -> None:  # In place, so that the cells are not held twice.
        chunks = columns[position]
        columns[position] = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()

    in_threads(join_chunks, range(len(columns)))
    return columns, widths


def _parse(data: bytes, separator: str, width: int, block: int) -> tuple[Any, list[Any]]:
    """The rows that have `width` cells, as a table of text, and Arrow's account of the others."""
    limits.check_shape(0, width)
    names, others = [str(position) for position in range(width)], []

    def set_apart(row: Any) -> str:
        others.append(row)
        return "skip"

    def parse(handler: Any) -> Any:
        return csv.read_csv(
            pa.py_buffer(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
            csv.ReadOptions(column_names=names, use_threads=handler is None, block_size=block + 2),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    try:
        return parse(None), []
    except pa.ArrowInvalid:  # Only a single thread can number the rows that it sets apart.
        return parse(set_apart), others


def _with_other_rows(table: Any, others: list[Any], separator: str, block: int) -> tuple[Any, Ints]:
    """Put titles, notes and ragged rows back in their places. Cells beyond the end of a row are null."""
    widths = np.full(table.num_rows + len(others), table.num_columns)
    by_width = defaultdict(list)
    for row in others:
        by_width[row.actual_columns].append(row.text)
        widths[row.number - 1] = row.actual_columns
    limits.check_shape(len(widths), widths.max())
    parts = {table.num_columns: table}
    for width, texts in by_width.items():
        parts[width] = _parse("\n".join([*texts, ""]).encode(), separator, width, block)[0]
    joined = pa.concat_tables([parts[width] for width in sorted(parts)], promote_options="default")
    return joined.take(np.argsort(np.argsort(widths, kind="stable"))), widths


def _check_quotes(data: bytes, separator: str, start: int = 0) -> None:
    """Arrow lets an open quote swallow the rows below it."""
    mark = re.escape(separator.encode())
    sound = re.compile(rb'(?:[^"]++|(?<=[^%s\r\n])"|%s *(?![^%s\r\n]))*+' % (mark, _QUOTED, mark))
    if (end := sound.match(data, start).end()) < len(data):  # type: ignore[union-attr]
        line = np.searchsorted(line_starts(data), end, side="right")
        raise InputError(
            f'Line {line:,} has a quote that is left open or misplaced. Inside a quoted cell, write " as "".'
        )
