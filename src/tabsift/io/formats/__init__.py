"""Choose a file's format, and pass its bytes to the module that reads or writes it."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io import limits
from tabsift.io.formats.raw import as_utf8, load
from tabsift.io.grid import Cells, Decision, Grid
from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike, atomic_output, check_output
from tabsift.runtime.errors import InputError, listing, suggestion

#: Each format's module, which has ``read(data, options)`` and ``write(grid, stream, format)``.
_MODULES = {
    "csv": "delimited",
    "tsv": "delimited",
    "xlsx": "workbook",
    "parquet": "parquet",
    "arff": "arff",
    "keel": "arff",
}
EXTENSIONS = {f".{name}": name for name in _MODULES if name != "keel"} | {".dat": "keel"}
_ARFF_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    rb"%PDF-": "a PDF document",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "packed with something other than gzip",
    rb'\s*+(\[\s*+)?\{\s*+"': "JSON",
    rb"(?i)\s*+<(!doctype|html|\?xml)": "HTML or XML",
}


def display_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_grid(path: PathLike, options: ReadOptions, needs_rows: bool = True) -> Grid:
    """The cells of a file, or of standard input if `path` is ``-``. The content decides the format."""
    try:
        grid = _parse(path, options)
        if needs_rows and grid.n_rows == 0:
            raise InputError("It has a header but no rows of data.")
        if repeated := [repr(name) for name, count in Counter(grid.names).items() if count > 1]:
            raise InputError(f"Column names must differ, but these repeat: {listing(repeated)}.")
        for column in grid.columns:
            if (
                column.stored.type in (pa.string(), pa.large_string())
                and column.stored.nbytes > limits.MAX_CELL_LENGTH
            ):
                limits.check_cell_length(pc.max(pc.utf8_length(column.stored)).as_py() or 0)
    except InputError as error:
        raise InputError(f"Cannot read {display_name(path)}. {error}") from error
    except MemoryError as error:
        raise InputError(f"Cannot read {display_name(path)}. It does not fit in memory.") from error
    pa.default_memory_pool().release_unused()
    return grid


def write_grid(grid: Grid, path: PathLike, force: bool) -> None:
    """Write cells in the format that the extension names."""
    name = _output_format(path)
    with atomic_output(path, force) as partial, ExitStack() as files:
        stream: Any = files.enter_context(partial.open("wb"))
        if Path(path).suffix.lower() == ".gz":
            stream = files.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        _module(name).write(grid, stream, name)


def check_table_output(path: PathLike, force: bool = False) -> None:
    """Fail now, before any long work, if a table could not be written to `path`."""
    _output_format(path)
    check_output(path, force)


def read_cells(path: PathLike) -> tuple[list[str], list[list[str]]]:
    """The names and the columns of a small table, as text, however a spreadsheet saved it."""
    grid = read_grid(path, ReadOptions(totals="keep"), needs_rows=False)
    return grid.names, [column.text.to_pylist() for column in grid.columns]


def write_cells(
    path: PathLike, names: Sequence[str], columns: Sequence[Iterable[Any]], force: bool = False
) -> None:
    """Write a small new table from columns of text or numbers. None and NaN become empty cells."""
    write_grid(Grid([Cells.of(*column) for column in zip(names, columns, strict=True)]), path, force)


def _module(name: str) -> Any:
    return import_module(f"{__name__}.{_MODULES[name]}")


def _output_format(path: PathLike) -> str:
    extension = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if extension not in EXTENSIONS:
        raise InputError(f"Cannot write a table to {path}: end its name with one of {', '.join(EXTENSIONS)}.")
    return EXTENSIONS[extension]


def _parse(path: PathLike, options: ReadOptions) -> Grid:
    if options.input_format not in (None, *_MODULES):
        raise InputError(
            f"There is no format {options.input_format!r}. {suggestion(str(options.input_format), _MODULES)}"
        )
    data = load(path)
    name = options.input_format or _SIGNATURES.get(data[:4])
    decisions = []
    if name not in _SIGNATURES.values():
        for signature, what in _UNREAD.items():
            if name is None and re.match(signature, data):
                raise InputError(f"It is {what}. Save the table as CSV, xlsx or Parquet.")
        data, encoding = as_utf8(data, options.encoding)
        if not re.search(rb"\S", data):
            raise InputError("It is empty.")
        decisions.append(
            Decision("encoding", encoding, "--encoding", encoding == "cp1252" and not options.encoding)
        )
        is_arff = _ARFF_START.match(data) or Path(path).suffix.lower() == ".arff"
        name = name or ("arff" if is_arff else "csv")
    grid = _module(str(name)).read(data, options)
    grid.decisions[:0] = [Decision("format", str(name), "--input-format"), *decisions]
    return grid
