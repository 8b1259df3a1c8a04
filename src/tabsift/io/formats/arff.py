"""Read and edit Weka's ARFF and its relative, KEEL's .dat."""

import datetime as dt
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from tabsift.io import limits
from tabsift.io.formats.arff_writing import TARGET_COMMENT, check_keel_words, quoted, write
from tabsift.io.formats.lines import columns_of, line_starts, write_edited
from tabsift.io.grid import Cells, Decision, Edit, Grid, find_name, free_name
from tabsift.io.options import ReadOptions
from tabsift.io.values.patterns import strptime_format
from tabsift.runtime.errors import InputError, counted
from tabsift.table.schema import Kind

__all__ = ["edit", "read", "write"]

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]++)\s*+(.+)")
#: A value up to the next comma or tab, which other programs than Weka leave unquoted though it has spaces.
_VALUE = re.compile(rf" *+({_QUOTED}|(?!['\"])[^,\t]*?) *+(\t*+,\s*+|\t\s*+|$)")
#: To Weka, any run of commas and spaces separates two values.
_WEKA_VALUE = re.compile(rf"({_QUOTED}|[^\s,]+)")
_SPARSE_VALUE = re.compile(rf"[\s,]*+(\d{{1,9}})\s++({_QUOTED}|(?!['\"])[^,}}]*?)\s*+(?=[,}}])")
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_ROW_WEIGHT = re.compile(r"[\s,]\{\s*+([\d.eE+-]++)\s*+\}$")
_NEEDS_TOKENS = re.compile(r"""['"\t]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = dict.fromkeys(("numeric", "real", "integer"), Kind.NUMBER) | {"date": Kind.DATE, "string": Kind.TEXT}
_MISSING = ("?", "<null>", "")

_Lines = Iterator[tuple[int, str]]


@dataclass
class _Header:
    attributes: list[Cells] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)


def read(data: bytes, options: ReadOptions, omitted_date: str = "") -> Grid:
    """Dense or sparse rows. A bare ``?`` is missing, and a quoted one is a value.

    A date that a sparse row leaves out reads as `omitted_date`, or by default as the start of 1970.
    """
    lines = _lines(data)
    header = _read_header(lines)
    attributes, numbers, weights = header.attributes, [], {}
    limits.check_shape(data.count(b"\n{"), len(attributes))  # Sparse rows grow as they are read.
    zeros = [_zero(attribute, omitted_date) for attribute in attributes]

    def rows() -> Iterator[list[str | None]]:
        for row, (number, line) in enumerate(lines):
            numbers.append(number)
            line, weight = _without_weight(line)
            if weight:
                weights[row] = weight
            yield (
                _sparse_row(line, number, zeros) if line[:1] == "{" else _dense_row(line, number, len(zeros))
            )

    stored = columns_of(rows(), len(attributes))
    columns = [replace(attribute, stored=cells) for attribute, cells in zip(attributes, stored, strict=True)]
    if header.inputs:
        unused = {column.name for column in columns} - {
            *header.inputs,
            *(header.outputs or [columns[-1].name]),
        }
        columns = [replace(c, kind=Kind.IGNORED) if c.name in unused else c for c in columns]
    grid = Grid(columns, places=np.array(numbers, dtype=np.intp) - 1)
    if len(header.outputs) == 1:
        grid.output = header.outputs[0]
    elif data.startswith(TARGET_COMMENT.encode()):
        grid.output = columns[-1].name
    if weights:
        grid.weights = free_name("weight", grid.names)
        cells = pa.array([weights.get(row, "1") for row in range(len(numbers))])
        columns.append(Cells(grid.weights, cells, Kind.NUMBER))
        grid.decisions.append(Decision("row weights", f"read as the column {grid.weights!r}", "--weight"))
    return grid


def edit(grid: Grid, change: Edit, stream: BinaryIO) -> None:
    """The file's own bytes, less the dropped lines and with another value in the relabelled ones."""
    data, starts = grid.origin.data, line_starts(grid.origin.data)
    header, position = _read_header(_lines(data)), change.labels.position or 0
    texts = change.new_texts()
    if header.inputs or header.outputs:
        check_keel_words(list(texts.values()))

    def line_at(place: int) -> str:
        return data[starts[place] : starts[place + 1]].decode()

    lines = dict.fromkeys(grid.places[change.dropped].tolist(), "")
    for row, text in texts.items():
        place = int(grid.places[row])
        lines[place] = _relabelled(line_at(place), place + 1, position, len(header.attributes), quoted(text))
    declared = header.attributes[position].declared
    if declared and (new := [text for text in dict.fromkeys(texts.values()) if text not in declared]):
        line = line_at(place := header.line_numbers[position] - 1)
        end = _uncommented(line).rindex("}")
        lines[place] = line[:end] + "".join(f",{quoted(text)}" for text in new) + line[end:]
    write_edited(stream, grid.origin, starts, {place: line.encode() for place, line in lines.items()})


def _relabelled(line: str, number: int, position: int, width: int, value: str) -> str:
    indent = len(line) - len(line.lstrip())
    row = _without_weight(_uncommented(line).strip())[0]
    if row[0] != "{":
        start, end = _dense_values(row, number, width)[position].span(1)
    elif entry := next((found for found in _sparse_values(row) if int(found[1]) >= position), None):
        start, end = entry.span(2) if int(entry[1]) == position else (entry.start(1), entry.start(1))
        value = value if int(entry[1]) == position else f"{position} {value},"
    else:
        start = end = row.rindex("}")
        value = f"{',' * bool(_sparse_values(row))}{position} {value}"
    return line[: indent + start] + value + line[indent + end :]


def _lines(data: bytes) -> _Lines:
    """Numbered lines without their comments, less those that are then empty."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    for number, line in enumerate(iter(lambda: text.readline(limits.MAX_LINE_LENGTH + 1), ""), 1):
        limits.check_line_length(len(line))
        if line := _uncommented(line).strip():
            yield number, line


def _uncommented(line: str) -> str:
    return _BEFORE_COMMENT.match(line)[0] if "%" in line else line  # type: ignore[index]


def _without_weight(line: str) -> tuple[str, str]:
    found = _ROW_WEIGHT.search(line) if line[-1] == "}" else None
    return (line[: found.start()].rstrip(" \t,"), found[1]) if found else (line, "")


def _read_header(lines: _Lines) -> _Header:
    header = _Header()
    roles = {"@input": header.inputs, "@output": header.outputs}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@attribute":
            header.attributes.append(_read_attribute(rest, number, len(header.attributes)))
            header.line_numbers.append(number)
            limits.check_shape(0, len(header.attributes))
        elif keyword.removesuffix("s") in roles:
            names = [attribute.name for attribute in header.attributes]
            roles[keyword.removesuffix("s")] += [
                find_name(n, names, "attribute") for n in _listed(rest, number)
            ]
        elif keyword == "@data" and header.attributes:
            return header
        elif keyword != "@relation":
            raise InputError(f"Line {number} should declare an @attribute, but it is {line[:60]!r}.")
    raise InputError("It has no @data line.")


def _read_attribute(text: str, number: int, position: int) -> Cells:
    if found := _ATTRIBUTE.match(text):
        name, declaration = _unquoted(found[1]), found[2]
        if declaration[0] == "{" and "}" in declaration:
            listed = _listed(declaration[1 : declaration.rindex("}")].strip(), number)
            return Cells(name, None, Kind.CATEGORY, tuple(dict.fromkeys(listed)), position)
        word, rest = [*re.split(r"[\s\[]", declaration, maxsplit=1), ""][:2]
        if kind := _KINDS.get(word.lower()):
            pattern = _unquoted(rest.strip()) if kind is Kind.DATE else None
            return Cells(name, None, kind, position=position, date_pattern=pattern)
    raise InputError(
        f"Line {number} should give a name and numeric, string, date or a {{list}}, not {text[:60]!r}."
    )


def _listed(text: str, number: int) -> list[str]:
    values = _separated(text, number) if "," in re.sub(_QUOTED, "", text) else _WEKA_VALUE.finditer(text)
    return [_unquoted(found[1]) for found in values if found[1]]


def _zero(attribute: Cells, omitted_date: str) -> str | None:
    """The value that a sparse row leaves out."""
    if attribute.kind is Kind.DATE:
        layout = strptime_format(attribute.date_pattern or "yyyy-MM-dd")
        return omitted_date or dt.datetime.fromtimestamp(0, dt.UTC).strftime(layout)
    return attribute.declared[0] if attribute.declared else "0"


def _dense_row(line: str, number: int, width: int) -> list[str | None]:
    tokens = [] if _NEEDS_TOKENS.search(line) else [token.strip() for token in line.split(",")]
    if len(tokens) != width:
        tokens = [found[1] for found in _dense_values(line, number, width)]
    return [
        None if token in _MISSING else _unquoted(token) if token[0] in "'\"" else token for token in tokens
    ]


def _dense_values(line: str, number: int, width: int) -> list[re.Match[str]]:
    as_weka = list(_WEKA_VALUE.finditer(line))
    if len(as_weka) == width and not any(
        found[1][0] in "'\"" and _unquoted(found[1]) == found[1] for found in as_weka
    ):
        return as_weka
    if len(values := _separated(line, number)) != width:
        raise InputError(
            f"Line {number} has {counted(len(values), 'value')}, "
            f"but the header declares {counted(width, 'attribute')}."
        )
    return values


def _separated(line: str, number: int) -> list[re.Match[str]]:
    """The values between a line's commas or tabs, still in their quotes."""
    values, position = [], 0
    while found := _VALUE.match(line, position):
        values.append(found)
        if not found[2]:
            return values
        position = found.end()
    raise InputError(f"Line {number} has a quote that is left open or misplaced: {line[position:][:60]!r}.")


def _sparse_values(line: str) -> list[re.Match[str]]:
    values: list[re.Match[str]] = []
    while found := _SPARSE_VALUE.match(line, values[-1].end() if values else 1):
        values.append(found)
    return values


def _sparse_row(line: str, number: int, zeros: list[str | None]) -> list[str | None]:
    row, values = zeros.copy(), _sparse_values(line)
    if line[values[-1].end() if values else 1 :].strip(" \t,") != "}" or any(
        int(v[1]) >= len(row) for v in values
    ):
        raise InputError(f"Line {number} is not a sparse row of the declared attributes: {line[:60]!r}.")
    for found in values:
        row[int(found[1])] = None if found[2] in _MISSING else _unquoted(found[2])
    return row


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
