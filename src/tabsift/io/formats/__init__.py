"""Choose a file's format, and pass its bytes to the module that reads or writes it."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from tabsift.io import limits
from tabsift.io.dataset import Dataset, is_collection
from tabsift.io.formats.raw import decoded, load
from tabsift.io.grid import TEXT_TYPES, Cells, Decision, Edit, Grid, Origin
from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike, atomic_output, check_output
from tabsift.runtime.errors import InputError, listing, suggestion

#: Each format's module, which has ``read``, ``write`` and ``edit``.
_MODULES = {
    "csv": "delimited",
    "tsv": "delimited",
    "xlsx": "workbook",
    "parquet": "columnar",
    "feather": "columnar",
    "jsonl": "jsonl",
    "arff": "arff",
    "keel": "arff",
}
EXTENSIONS = {f".{name}": name for name in _MODULES if name != "keel"}
EXTENSIONS |= {".dat": "keel", ".arrow": "feather", ".ndjson": "jsonl"}
_STREAMED = ("parquet", "csv", "tsv", "jsonl")
_JSON_LINES_START = re.compile(rb'\s*+\{\s*+"')
_ARFF_START = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet", b"ARROW1": "feather", b"FEA1": "feather"}
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    rb"%PDF-": "a PDF document",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "packed with something other than gzip",
    rb'\s*+\[\s*+\{\s*+"': "a JSON list, and not JSON Lines",
    rb"(?i)\s*+<(!doctype|html|\?xml)": "HTML or XML",
}


def display_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_grid(path: PathLike, options: ReadOptions, needs_rows: bool = True) -> Grid:
    """The cells of a file, a folder, or standard input if `path` is ``-``. The content decides the format."""
    try:
        grid = _parse(path, options)
        if needs_rows and grid.n_rows == 0:
            raise InputError("It has a header but no rows of data.")
        if repeated := [repr(name) for name, count in Counter(grid.names).items() if count > 1]:
            raise InputError(f"Column names must differ, but these repeat: {listing(repeated)}.")
        for column in grid.columns:
            _check_cell_lengths(column.stored)
    except InputError as error:
        raise InputError(f"Cannot read {display_name(path)}. {error}") from error
    except MemoryError as error:
        raise InputError(f"Cannot read {display_name(path)}. It does not fit in memory.") from error
    return grid


def write_grid(grid: Grid, path: PathLike, force: bool) -> None:
    """Write cells in the format that the extension names."""
    name = _output_format(path)
    with _output(path, force) as stream:
        _module(name).write(grid, stream, name)


def write_blocks(grids: Iterable[Grid], path: PathLike, force: bool, codec: str = "snappy") -> None:
    """Write one table from at least one block of rows, without holding them all."""
    name = check_streamed_output(path)
    with _output(path, force) as stream:
        _module(name).write_blocks(grids, stream, name, codec)


def can_stream(path: PathLike) -> bool:
    return _output_format(path) in _STREAMED


def check_streamed_output(path: PathLike) -> str:
    """The format of `path`, if it can be written block by block."""
    if not can_stream(path):
        endings = ", ".join(f".{name}" for name in _STREAMED)
        raise InputError(f"Cannot write a streamed table to {path}: end its name with one of {endings}.")
    return _output_format(path)


def passed_over(files: Sequence[Path]) -> list[Decision]:
    """What to say of a folder's other files, if they look like tables."""
    if not (names := [file.name for file in files if _extension(file) in EXTENSIONS]):
        return []
    return [Decision("not read", f"{listing(names, 4)}, since only Parquet files are", "", notable=True)]


def keeps_format(grid: Grid, path: PathLike) -> bool:
    """Whether `path` names the format that the grid was read from."""
    name, origin = _output_format(path), grid.origin
    if grid.separator is None:
        return name == origin.format
    has_tabs = grid.separator == "\t"
    return name in ("csv", "tsv") and (has_tabs == (name == "tsv") or origin.extension == f".{name}")


def write_edit(grid: Grid, change: Edit, path: PathLike, force: bool) -> None:
    """Write the file that the grid was read from, with nothing but this change."""
    with _output(path, force) as stream:
        _module(grid.origin.format).edit(grid, change, stream)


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


@contextmanager
def _output(path: PathLike, force: bool) -> Iterator[Any]:
    with atomic_output(path, force) as partial, ExitStack() as files:
        stream: Any = files.enter_context(partial.open("wb"))
        if Path(path).suffix.lower() == ".gz":
            stream = files.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        try:
            yield stream
        except InputError as error:
            raise InputError(f"Cannot write {path}. {error}") from error


def _extension(path: PathLike) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _output_format(path: PathLike) -> str:
    if _extension(path) not in EXTENSIONS:
        raise InputError(f"Cannot write a table to {path}: end its name with one of {', '.join(EXTENSIONS)}.")
    return EXTENSIONS[_extension(path)]


def _check_cell_lengths(stored: Any) -> None:
    if stored.get_total_buffer_size() <= limits.MAX_CELL_LENGTH or stored.type not in TEXT_TYPES:
        return
    most_bytes = pc.max(pc.binary_length(stored)).as_py() or 0  # Quicker to count than characters.
    if most_bytes > limits.MAX_CELL_LENGTH:
        limits.check_cell_length(pc.max(pc.utf8_length(stored)).as_py())


def _parse(path: PathLike, options: ReadOptions) -> Grid:
    if options.input_format not in (None, *_MODULES):
        raise InputError(
            f"There is no format {options.input_format!r}. {suggestion(str(options.input_format), _MODULES)}"
        )
    if is_collection(path):
        dataset = Dataset.open(path)
        grid = _parse_bytes(dataset.as_one_file(), ".parquet", options)
        return replace(
            grid, decisions=grid.decisions + passed_over(dataset.others), partitions=dataset.partition_names
        )
    return _parse_bytes(load(path), _extension(path), options)


def _parse_bytes(data: bytes, extension: str, options: ReadOptions) -> Grid:
    origin = Origin("", data)
    signed = (name for signature, name in _SIGNATURES.items() if origin.data.startswith(signature))
    name = options.input_format or next(signed, None)
    decisions = []
    if name not in _SIGNATURES.values():
        for signature, what in _UNREAD.items():
            if name is None and re.match(signature, origin.data):
                raise InputError(f"It is {what}. Save the table as CSV, xlsx or Parquet.")
        origin = decoded(origin.data, options.encoding)
        if not re.search(rb"\S", origin.data):
            raise InputError("It is empty.")
        is_guess = origin.encoding == "cp1252" and not options.encoding
        shown = (
            origin.encoding[:-3] if origin.byte_order_mark and "16" in origin.encoding else origin.encoding
        )
        decisions.append(Decision("encoding", shown, "--encoding", is_guess))
        name = name or _text_format(origin.data, extension)
    grid = _module(str(name)).read(origin.data, replace(options, input_format=name))
    grid.origin = replace(origin, format=str(name), extension=extension)
    grid.decisions[:0] = [Decision("format", str(name), "--input-format"), *decisions]
    return grid


def _text_format(data: bytes, extension: str) -> str:
    if _ARFF_START.match(data) or extension == ".arff":
        return "keel" if extension == ".dat" else "arff"
    return "jsonl" if _JSON_LINES_START.match(data) or EXTENSIONS.get(extension) == "jsonl" else "csv"
