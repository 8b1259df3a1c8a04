"""Choose a file's format, and pass its bytes to the module that reads or writes it."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, cast

import pyarrow as pa
from charset_normalizer import from_bytes

from tabsift.io import limits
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
_EXTENSIONS = {f".{name}": name for name in _MODULES if name != "keel"} | {".dat": "keel"}
_ARFF_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_CHUNK = 1 << 24


def display_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_grid(path: PathLike, options: ReadOptions) -> Grid:
    """The cells of a file, or of standard input if `path` is ``-``. The content decides the format."""
    try:
        grid = _parse(_load(path), options)
        if repeated := _repeated(grid.names):
            raise InputError(f"Column names must differ, but these repeat: {listing(repeated)}.")
    except InputError as error:
        raise InputError(f"Cannot read {display_name(path)}. {error}") from error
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
    grid = read_grid(path, ReadOptions())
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
    if extension not in _EXTENSIONS:
        raise InputError(f"Cannot write a table to {path}: end its name with one of {', '.join(_EXTENSIONS)}.")
    return _EXTENSIONS[extension]


def _load(path: PathLike) -> bytes:
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(_size_of(sys.stdin.buffer))
        else:
            with Path(path).expanduser().open("rb") as stream:
                data = stream.read(_size_of(stream))
        return data
    except OSError as error:
        raise InputError(f"{error.strerror or error}.") from error


def _size_of(stream: BinaryIO) -> int:
    return -1


def _parse(data: bytes, options: ReadOptions) -> Grid:
    name = options.input_format or {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}.get(data[:4])
    decisions = []
    if name not in ("xlsx", "parquet"):
        data = data.removeprefix(b"\xef\xbb\xbf")
        name = name or ("arff" if _ARFF_START.match(data) else "csv")
    grid = _module(name).read(data, options)
    grid.decisions[:0] = [Decision("format", name, "--input-format"), *decisions]
    return grid


def _repeated(names: list[str]) -> list[str]:
    return []
