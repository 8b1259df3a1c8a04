"""Weka's ARFF and its relative, KEEL's .dat."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io import limits
from tabsift.io.formats.rows import columns_of, write_lines
from tabsift.io.grid import Cells, Grid, find_name, matches
from tabsift.io.options import ReadOptions
from tabsift.runtime.errors import InputError, counted
from tabsift.table.kinds import infer_kind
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
_KINDS = dict.fromkeys(("numeric", "real", "integer"), Kind.NUMBER) | {"date": Kind.DATE, "string": Kind.TEXT}
_MISSING = ("?", "<null>", "")


def read(data: bytes, options: ReadOptions) -> Grid:
    """Dense or sparse rows. A bare ``?`` is missing, and a quoted one is a value."""
    lines = _lines(data)
    attributes, inputs, outputs = _read_header(lines)
    limits.check_shape(data.count(b"\n{"), len(attributes))  # Sparse rows grow as they are read.
    stored = columns_of(_read_rows(lines, attributes), len(attributes))
    columns = [replace(attribute, stored=cells) for attribute, cells in zip(attributes, stored, strict=True)]
    if inputs:
        unused = {column.name for column in columns} - {*inputs, *(outputs or [columns[-1].name])}
        columns = [replace(c, kind=Kind.IGNORED) if c.name in unused else c for c in columns]
    return Grid(columns, output=outputs[0] if len(outputs) == 1 else None)


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    """Cells keep their spelling where the format can read it. Others are written as what they mean."""
    keel = format_name == "keel"
    header, columns = ["@relation table"], []
    for column in grid.columns:
        declaration, text = _attribute(column, keel, column.name == grid.output)
        header.append(f"@attribute {_quoted(column.name)} {declaration}")
        columns.append(pc.if_else(column.values.isna().to_numpy(), "<null>" if keel else "?", text))
    if keel and grid.output in grid.names and len(grid.names) > 1:
        header.append("@inputs " + ", ".join(_quoted(name) for name in grid.names if name != grid.output))
        header.append(f"@outputs {_quoted(str(grid.output))}")
    stream.write("\n".join([*header, "@data", ""]).encode())
    write_lines(stream, columns, ",")


def _attribute(column: Cells, keel: bool, is_output: bool) -> tuple[str, Any]:
    """A column's declaration and its cells."""
    values = column.values
    if pd.api.types.is_datetime64_any_dtype(values):
        if (values.dt.normalize() == values)[values.notna()].all():
            return "date 'yyyy-MM-dd'", pa.array(values).cast(pa.date32()).cast(pa.string())
        fraction = bool((values.dt.microsecond > 0).any())
        moments = pa.array(values).cast("timestamp[ms]" if fraction else "timestamp[s]").cast(pa.string())
        return f"date \"yyyy-MM-dd'T'HH:mm:ss{'.SSS' * fraction}\"", pc.replace_substring(moments, " ", "T")
    if values.dtype.kind in "iuf":
        text = pc.utf8_trim_whitespace(column.text)
        readable = column.is_numeric | (column.plain_numbers & ~matches(text, ".*,.*"))
        text = pc.if_else(readable, text, pa.array(values).cast(pa.string()))
        if is_output:  # Weka and KEEL classify only by a list of values.
            text = pa.array(values).cast(pa.string())
            return f"{{{','.join(text.drop_null().unique().to_pylist())}}}", text
        whole = "real" if values.dtype.kind == "f" else "integer"
        bounds = f" [{values.min()}, {values.max()}]" if values.count() else ""
        return whole + bounds if keel else "numeric", text
    listed = keel or is_output or column.kind is Kind.CATEGORY or infer_kind(column.name, values).is_feature
    categories = (values if listed else column.text.to_pandas()).astype("category").cat
    quoted = [_quoted(str(category)) for category in categories.categories]
    cells = pa.array([*quoted, "?"]).take(categories.codes.to_numpy().astype(int) % (len(quoted) + 1))
    return f"{{{','.join(quoted)}}}" if listed else "string", cells


def _quoted(text: str) -> str:
    return text if _BARE.fullmatch(text) else f"'{text.translate(_ESCAPED)}'"


def _lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Numbered lines, less those that are empty or comments."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    for number, line in enumerate(iter(lambda: text.readline(limits.MAX_LINE_LENGTH + 1), ""), 1):
        limits.check_line_length(len(line))
        if (line := line.strip()) and line[0] != "%":
            yield number, line


def _read_header(lines: Iterator[tuple[int, str]]) -> tuple[list[Cells], list[str], list[str]]:
    attributes: list[Cells] = []
    roles: dict[str, list[str]] = {"@input": [], "@output": []}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@attribute":
            attributes.append(_read_attribute(rest, number))
            limits.check_shape(0, len(attributes))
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
        word, pattern = [*re.split(r"[\s\[%]", declaration, maxsplit=1), ""][:2]
        if kind := _KINDS.get(word.lower()):
            return Cells(
                name, None, kind, date_pattern=_unquoted(pattern.strip()) if kind is Kind.DATE else None
            )
    raise InputError(
        f"Line {number} should give a name and numeric, string, date or a {{list}}, not {text[:60]!r}."
    )


def _read_rows(lines: Iterator[tuple[int, str]], attributes: list[Cells]) -> Iterator[list[str | None]]:
    zeros: list[str | None] = [
        attribute.declared[0] if attribute.declared else "0" for attribute in attributes
    ]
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
        yield [
            None if token in _MISSING else _unquoted(token) if token[0] in "'\"" else token
            for token in tokens
        ]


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
