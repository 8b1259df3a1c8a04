"""Plans: the arguments of a study as a TOML file. One for each paper lies beside this module."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabsift.io.output import PathLike
from tabsift.runtime.errors import InputError, listing, suggestion
from tabsift.study.tables import as_paths, table_files

FORMAT = 1
SHIPPED = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.toml"))}

_TYPES: dict[str, tuple[type | tuple[type, ...], str]] = {
    "format": (int, "a whole number"),
    "tables": (list, "a list"),
    "methods": (list, "a list"),
    "noise": ((list, int, float), "a list of numbers"),
    "flips": (str, "text"),
    "folds": (int, "a whole number"),
    "seed": (int, "a whole number"),
    "classifier": (str, "text"),
    "metric": (str, "text"),
    "copies": (bool, "true or false"),
    "parameters": (dict, "one [parameters.METHOD] section for each method"),
    "reading": (dict, "one [reading.TABLE] section for each table"),
}


def read_plan(plan: PathLike, tables: Any = ()) -> dict[str, Any]:
    """The settings in a plan, which is a shipped one's name or a file.

    If `tables` is one folder, the plan's tables are looked for there, and otherwise beside the plan.
    Any other `tables` take their place.
    """
    shipped = SHIPPED.get(str(plan).lower())
    file = shipped or Path(plan).expanduser()
    settings = _settings(file)
    if isinstance(tables, Mapping):
        return settings | {"tables": tables}
    given = as_paths(tables)
    in_one_folder = len(given) == 1 and Path(given[0]).expanduser().is_dir()
    if shipped and not given:
        raise InputError(f"The plan {file.stem} needs a folder with {listing(settings['tables'], most=15)}.")
    if "tables" in settings and (in_one_folder or not given):
        folder = Path(given[0]).expanduser() if given else file.parent
        return settings | {"tables": _located(list(map(str, settings["tables"])), folder)}
    return settings | {"tables": given}


def _settings(file: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        advice = "" if file.suffix else f" The shipped plans are {' and '.join(SHIPPED)}."
        raise InputError(f"Cannot read the plan {file}: {error.strerror}.{advice}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"The plan {file} is not valid TOML in UTF-8: {error}.") from error
    if (found := settings.pop("format", FORMAT)) != FORMAT:
        raise InputError(f"The plan {file} has format {found!r}, and this tabsift reads format {FORMAT}.")
    for name, value in settings.items():
        if name not in _TYPES:
            raise InputError(f"The plan {file} has an unknown setting {name!r}. {suggestion(name, _TYPES)}")
        kind, wanted = _TYPES[name]
        is_loose = isinstance(value, dict) and not all(isinstance(part, dict) for part in value.values())
        if not isinstance(value, kind) or is_loose:
            raise InputError(f"In the plan {file}, {name} must be {wanted}, not {value!r}.")
    return settings


def _located(entries: list[str], folder: Path) -> list[Path]:
    """Each entry is a path from the folder, or the name of a table in it without its extension."""
    files = table_files(folder)
    paths, absent = [], []
    for entry in entries:
        path = folder / Path(entry).expanduser()
        found = [file for file, name in files.items() if name.casefold() == entry.casefold()]
        if len(found) > 1:
            raise InputError(f"The plan's table {entry!r} could be any of {listing(found)}. Keep only one.")
        if found or path.exists():
            paths.append(found[0] if found else path)
        else:
            absent.append(entry)
    if absent:
        raise InputError(f"The folder {folder} lacks tables that the plan needs: {listing(absent, most=15)}.")
    return paths
