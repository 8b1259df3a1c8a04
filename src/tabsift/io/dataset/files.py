"""Which files a folder or a pattern stands for, and what their paths say about their rows."""

import glob
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tabsift.io.output import PathLike
from tabsift.runtime.errors import InputError

_SUFFIXES = (".parquet", ".parq", ".pq")
#: These formats keep deleted rows in their files, and say in a log which files count.
_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class Listing(NamedTuple):
    """The Parquet files in the order of their paths, with the partitions of each, and the other files."""

    partitions: dict[Path, dict[str, str | None]]
    others: list[Path]


def is_collection(path: PathLike) -> bool:
    """Whether `path` is a folder, or a pattern that is not the name of a file."""
    place = Path(path).expanduser()
    return os.path.isdir(place) or (glob.has_magic(str(place)) and not os.path.lexists(place))  # noqa: PTH112


def is_parquet(file: Path) -> bool:
    """By its first bytes, since Hive gives its files no extension."""
    with file.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def list_files(path: PathLike) -> Listing:
    """Names that start with a dot or an underscore are bookkeeping, as they are for Spark and Arrow."""
    place = Path(path).expanduser()
    root = _root(place)
    for log, name in _LOGS.items():
        if any(root.glob(log)):
            raise InputError(
                f"It is a {name} table, whose files may hold deleted rows. Export it to Parquet."
            )
    matches = [place] if place == root else root.glob(str(place.relative_to(root)))
    found = {file for match in matches for file in _files(match) if not _is_hidden(file, root)}
    # Arrow and pandas read in this order too, so they number the rows alike.
    files = sorted(found, key=Path.as_posix)
    tables = [file for file in files if file.suffix.lower() in _SUFFIXES or is_parquet(file)]
    if not tables:
        raise InputError("It holds no Parquet file." if place == root else "No Parquet file matches it.")
    if len({file.resolve() for file in tables}) < len(tables):
        raise InputError("Links lead to some of its files twice, which would repeat their rows.")
    partitions = {file: _partitions(file.relative_to(root)) for file in tables}
    return Listing(partitions, [file for file in files if file not in partitions])


def would_hold(path: PathLike, file: PathLike) -> bool:
    """Whether a table written to `file` would become part of this folder or pattern."""
    if not is_collection(path) or Path(file).suffix.lower() not in _SUFFIXES:
        return False
    place = Path(path).expanduser()
    root, new = _root(place).resolve(), Path(file).parent.resolve() / Path(file).name
    if not new.is_relative_to(root) or _is_hidden(new, root):
        return False
    patterns = takewhile(lambda part: part != "**", place.relative_to(_root(place)).parts)
    names = new.relative_to(root).parts
    return all(at < len(names) and fnmatchcase(names[at], pattern) for at, pattern in enumerate(patterns))


def _root(place: Path) -> Path:
    """The folder itself, or the one in which a pattern starts."""
    return place if place.is_dir() else Path(*takewhile(lambda part: not glob.has_magic(part), place.parts))


def _files(place: Path) -> Iterator[Path]:
    if not place.is_dir():
        yield place
        return
    for child in place.iterdir():
        if not _is_hidden(child, place):
            yield from _files(child)


def _is_hidden(file: Path, root: Path) -> bool:
    return any(part.startswith((".", "_")) and "=" not in part for part in file.relative_to(root).parts)


def _partitions(relative: Path) -> dict[str, str | None]:
    pairs = (part.split("=", 1) for part in relative.parent.parts if "=" in part)
    return {unquote(name): None if value == _NO_VALUE else unquote(value) for name, value in pairs}
