"""Finished cells on disk, each committed as it ends."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tabsift.io import check_output
from tabsift.runtime.errors import InputError

FORMAT = 1

#: The files in a study's folder.
STORE, RESULTS, SUMMARY = "cells.sqlite", "results.csv", "study.json"
REPORT, LATEX = "report.html", "tables.tex"


class Store:
    """Measurements by cell key. Those of earlier plans stay, so going back to a plan costs nothing."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: str) -> dict[str, Any] | None:
        found = self._database.execute("SELECT measures FROM cells WHERE key = ?", (key,)).fetchone()
        return json.loads(found[0]) if found else None

    def put(self, key: str, measures: dict[str, Any]) -> None:
        self._database.execute("INSERT OR REPLACE INTO cells VALUES (?, ?)", (key, json.dumps(measures)))


@contextmanager
def open_store(folder: Path | None, force: bool) -> Iterator[Store]:
    """The store in a study's folder, which is made if need be. Without a folder it lives in memory."""
    file = ":memory:" if folder is None else _claim(folder, force)
    try:
        with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found not in (0, FORMAT):
                raise InputError(
                    f"{file} has format {found}, and this tabsift reads format {FORMAT}. Use another folder."
                )
            database.execute(f"PRAGMA user_version = {FORMAT}")
            database.execute("CREATE TABLE IF NOT EXISTS cells (key TEXT PRIMARY KEY, measures TEXT)")
            yield Store(database)
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise InputError(
            f"Cannot use {file}: {error}. Mend that and run again, or use another folder."
        ) from error


def _claim(folder: Path, force: bool) -> Path:
    """A study rewrites its own results, which the store can always give again, but nobody else's files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for name in (RESULTS, SUMMARY, REPORT, LATEX):
        check_output(folder / name, force or (folder / STORE).exists())
    return folder / STORE
