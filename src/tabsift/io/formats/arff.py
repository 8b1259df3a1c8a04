"""Weka's ARFF and its relative, KEEL's .dat."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from tabsift.io import limits
from tabsift.io.formats.rows import columns_of
from tabsift.io.grid import Cells, Grid, find_name
from tabsift.io.options import ReadOptions
from tabsift.runtime.errors import InputError, counted
from tabsift.table.schema import Kind

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]++)\s*+(.+)")
_VALUE = re.compile(rf" *+({_QUOTED}|(?!['\"])[^,\t%]*+) *+(\t*+,\s*+|\t\s*+|%.*|$)")
_SPACED_VALUE = re.compile(rf"{_QUOTED}|\S+")
_SPARSE_VALUE = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|(?!['\"])[^,}}]*+)\s*+[,}}]")
_ROW_WEIGHT = re.compile(r",\s*+\{[\d.eE+-]++\}$")
_NEEDS_TOKENS = re.compile(r"""['"%\t]""")
_BARE = re.compile(r"""[^\s,'"%{}\\?<@][^\s,'"%{}\\]*""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPED = str.maketrans({"\\": "\\\\", "'": "\\'"} | {char: f"\\{name}" for name, char in _ESCAPES.items()})
_KINDS = {"numeric": Kind.NUMBER, "real": Kind.NUMBER, "integer": Kind.NUMBER, "date": Kind.DATE, "string": Kind.TEXT}  # fmt: skip
_MISSING = ("?", "<null>", "")


def read(data: bytes, options: ReadOptions) -> Grid:
    """Dense or sparse rows. A bare ``?`` is missing, and a quoted one is a value."""
    stripped = (line.decode().strip() for line in data.splitlines())
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line and line[0] != "%")
    attributes, inputs, outputs = _read_header(lines)
    limits.check_shape(0, len(attributes))
    if any(attribute.declared or attribute.kind for attribute in attributes) and b"\n{" in data:
        limits.check_shape(data.count(b"\n{"), len(attributes))
    stored = columns_of(_read_rows(lines, attributes), len(attributes))
    columns = [replace(attribute, stored=cells) for attribute, cells in zip(attributes, stored, strict=True)]
    if inputs:
        unused = {column.name for column in columns} - {*inputs, *(outputs or [columns[-1].name])}
        columns = [replace(c, kind=Kind.IGNORED) if c.name in unused else c for c in columns]
    return Grid(columns, output=outputs[0] if len(outputs) == 1 else None, decimal=".")


def _read_header(lines: Iterator[tuple[int, str]]) -> tuple[list[Cells], list[str], list[str]]:
    attributes: list[Cells] = []
    roles: dict[str, list[str]] = {"@input": [], "@output": []}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@attribute":
            attributes.append(_read_attribute(rest, number))
        elif keyword.removesuffix("s") in roles:
            names = [attribute.name for attribute in attributes]
            listed = [find_name(_unquoted(name), names, "attribute") for name in _split(rest, number) if name]
            roles[keyword.removesuffix("s")] += listed
        elif keyword == "@data" and attributes:
            return attributes, roles["@input"], roles["@output"]
        elif keyword != "@relation":
            raise InputError(f"Line {number} should declare an @attribute, but it is {line[:60]!r}.")
    raise InputError("It has no @data line.")


def _read_attribute(text: str, number: int) -> Cells:
    if found := _ATTRIBUTE.match(text):
        name, declaration = _unquoted(found[1]), found[2]
        if declaration[0] == "{" and "}" in declaration:
            listed = _split(declaration[1 : declaration.rindex("}")].strip(), number)
            return Cells(name, None, Kind.CATEGORY, tuple(dict.fromkeys(_unquoted(v) for v in listed if v)))
        if kind := _KINDS.get(re.split(r"[\s\[%]", declaration)[0].lower()):
            return Cells(name, None, kind)
    raise InputError(
        f"Line {number} should give a name and then numeric, string, date or a {{list}}, but has {text[:60]!r}."
    )


def _read_rows(lines: Iterator[tuple[int, str]], attributes: list[Cells]) -> Iterator[list[str | None]]:
    zeros: list[str | None] = [attribute.declared[0] if attribute.declared else "0" for attribute in attributes]
    for number, line in lines:
        if line[-1] == "}":
            line = _ROW_WEIGHT.sub("", line)
        if line[0] == "{":
            yield _sparse_row(line, number, zeros)
            continue
        tokens = _split(line, number)
        if len(tokens) == 1:
            tokens = _SPACED_VALUE.findall(line)
        if len(tokens) != len(attributes):
            raise InputError(
                f"Line {number} has {counted(len(tokens), 'value')}, "
                f"but the header declares {counted(len(attributes), 'attribute')}."
            )
        yield [None if token in _MISSING else _unquoted(token) if token[0] in "'\"" else token for token in tokens]


def _sparse_row(line: str, number: int, zeros: list[str | None]) -> list[str | None]:
    row, position = zeros.copy(), 1
    while (found := _SPARSE_VALUE.match(line, position)) and int(found[1]) < len(row):
        token, position = found[2].strip(), found.end()
        row[int(found[1])] = None if token in _MISSING else _unquoted(token)
    if not re.fullmatch(r"\{?\s*+\}\s*+(%.*)?", line[position - 1 :]):
        raise InputError(f"Line {number} is not a sparse row of the declared attributes: {line[:60]!r}.")
    return row


def _split(line: str, number: int) -> list[str]:
    """A line's values, still in their quotes."""
    if not _NEEDS_TOKENS.search(line):
        return [token.strip() for token in line.split(",")]
    tokens, position = [], 0
    while found := _VALUE.match(line, position):
        tokens.append(found[1].strip())
        if found[2][:1] in ("", "%"):
            return tokens
        position = found.end()
    if "," not in re.sub(_QUOTED, "", line):
        return _SPACED_VALUE.findall(line)
    raise InputError(f"Line {number} has a quote that is left open or misplaced: {line[position:][:60]!r}.")


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
