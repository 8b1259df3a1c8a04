"""Write ARFF and KEEL files that Weka and KEEL can learn from."""

import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io.formats.lines import write_lines
from tabsift.io.grid import Cells, Grid
from tabsift.runtime.errors import InputError, listing
from tabsift.table.schema import Kind
from tabsift.table.values.readings import matches

#: Weka takes the last attribute unasked. This tells tabsift to, whatever the others are called.
TARGET_COMMENT = "% The last attribute is the target."

_BARE = re.compile(r"""[^\s,'"%{}\\?<@][^\s,'"%{}\\]*""")
_KEEL_WORD = re.compile(r"""(?!\?$|<null>$|@)[^\s,'"%{}\\]+""")
_ESCAPED = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    """Cells keep their spelling where the format can read it. Others are written as what they mean."""
    keel = format_name == "keel"
    spell = _keel_word if keel else quoted
    weights = None if keel else grid.weights
    attributes = sorted((c for c in grid.columns if c.name != weights), key=lambda c: c.name == grid.output)
    has_output = grid.output in grid.names and len(attributes) > 1
    header, columns = [*([TARGET_COMMENT] if has_output and not keel else []), "@relation table"], []
    inputs = []
    for column in attributes:
        is_output = column.name == grid.output
        names_rows = not is_output and column.kind is Kind.IDENTIFIER
        is_listed = names_rows or (is_output and not grid.output_is_numeric)
        declaration, text = _attribute(column, keel, is_listed)
        header.append(f"@attribute {spell(column.name)} {declaration}")
        columns.append(pc.if_else(column.values.isna().to_numpy(), "<null>" if keel else "?", text))
        if not (is_output or names_rows or column.kind is Kind.IGNORED or column.name == grid.weights):
            inputs.append(column.name)
    if keel and has_output:
        header += [f"@inputs {', '.join(inputs)}", f"@outputs {grid.output}"]
    if weights in grid.names:
        columns.append(pc.binary_join_element_wise("{", grid.column(str(weights)).text, "}", ""))
    stream.write("\n".join([*header, "@data", ""]).encode())
    write_lines(stream, columns, ",")


def quoted(text: str) -> str:
    return text if _BARE.fullmatch(text) else f"'{text.translate(_ESCAPED)}'"


def check_keel_words(words: Sequence[str]) -> None:
    if unfit := [repr(word[:40]) for word in words if not _KEEL_WORD.fullmatch(word)]:
        raise InputError(
            f"KEEL has no quoting, so it cannot read {listing(unfit, 3)}. Take the spaces, commas, quotes "
            "and braces out of names and categories, or write .arff instead."
        )


def _keel_word(text: str) -> str:
    check_keel_words([text])
    return text


def _attribute(column: Cells, keel: bool, is_listed: bool) -> tuple[str, Any]:
    """A column's declaration and its cells. Most of Weka's learners refuse a string, so text is listed."""
    values = column.values
    if pd.api.types.is_datetime64_any_dtype(values) and not is_listed:
        if keel:
            raise InputError(f"KEEL has no dates. Give {column.name!r} to --ignore, or write .arff instead.")
        return _dates(values)
    if values.dtype.kind in "iuf":
        spelled = pa.array(values).cast(pa.string())
        if is_listed:
            return f"{{{','.join(spelled.drop_null().unique().to_pylist())}}}", spelled
        text = pc.utf8_trim_whitespace(column.raw_text)
        readable = column.is_numeric | (column.plain_numbers & ~matches(text, ".*,.*"))
        whole = "real" if values.dtype.kind == "f" else "integer"
        bounds = f" [{values.min()}, {values.max()}]" if values.count() else ""
        return whole + bounds if keel else "numeric", pc.if_else(readable, text, spelled)
    is_category = isinstance(values.dtype, pd.CategoricalDtype)
    categories = (
        (values if is_category else column.text.to_pandas().where(values.notna())).astype("category").cat
    )
    words = [(_keel_word if keel else quoted)(str(category)) for category in categories.categories]
    cells = pa.array([*words, "?"]).take(categories.codes.to_numpy().astype(int) % (len(words) + 1))
    return f"{{{','.join(words)}}}" if words else "real" if keel else "numeric", cells


def _dates(values: pd.Series) -> tuple[str, Any]:
    if (values.dt.normalize() == values)[values.notna()].all():
        return "date 'yyyy-MM-dd'", pa.array(values).cast(pa.date32()).cast(pa.string())
    fraction = bool((values.dt.microsecond > 0).any())
    moments = pa.array(values).cast("timestamp[ms]" if fraction else "timestamp[s]").cast(pa.string())
    return f"date \"yyyy-MM-dd'T'HH:mm:ss{'.SSS' * fraction}\"", pc.replace_substring(moments, " ", "T")
