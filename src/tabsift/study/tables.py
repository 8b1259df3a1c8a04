"""The tables of a study, from files, folders or memory."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tabsift.io.formats import EXTENSIONS
from tabsift.io.output import PathLike
from tabsift.runtime.errors import InputError
from tabsift.study.store import RESULTS, STORE
from tabsift.table import Table, learn_table


def table_files(folder: Path) -> dict[Path, str]:
    """The tables directly inside a folder, with their names. A study's own results are not among them."""
    results = folder / RESULTS if (folder / STORE).exists() else None
    return {
        file: _name_of(file)
        for file in sorted(folder.glob("*"))
        if file.name.lower().removesuffix(".gz").endswith(tuple(EXTENSIONS))
        and not file.name.startswith((".", "~$"))  # Hidden files, and Excel's locks.
        and file != results
        and file.is_file()
    }


def as_paths(tables: Any) -> list[PathLike]:
    """One path or several, as a list."""
    paths = list(tables) if isinstance(tables, list | tuple | Iterator) else [tables]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError('Give tables as paths, or by name as in {"loans": (X, y)}.')
    return paths


def gather_tables(tables: Any, read: Callable[[PathLike, str], Table]) -> dict[str, Table]:
    """Each table by name. `read` takes a file's path and its table's name."""
    named = tables if isinstance(tables, Mapping) else _named_files(as_paths(tables))
    if not named:
        raise InputError("A study needs at least one table.")
    gathered = {}
    for name, given in named.items():
        try:
            if isinstance(given, str | os.PathLike):
                gathered[str(name)] = read(given, str(name))
            elif isinstance(given, tuple | list) and len(given) == 2:
                gathered[str(name)] = learn_table(*given)
            else:
                raise InputError("Give a path or a pair (X, y).")
        except InputError as error:
            raise InputError(f"Table {name!r}: {error}") from error
    return gathered


def _named_files(paths: list[PathLike]) -> dict[str, Path]:
    files: dict[Path, Path] = {}  # By real path, so that a file given twice counts once.
    for path in (Path(given).expanduser() for given in paths):
        inside = list(table_files(path)) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"The folder {path} holds no table: no name ends in {', '.join(EXTENSIONS)}.")
        files |= {file.resolve(): file for file in inside}
    uses = Counter(map(_name_of, files.values()))
    return {_name_of(file) if uses[_name_of(file)] == 1 else str(file): file for file in files.values()}


def _name_of(file: Path) -> str:
    return Path(file.stem).stem if file.suffix.lower() == ".gz" else file.stem
