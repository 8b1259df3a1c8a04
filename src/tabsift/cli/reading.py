"""The options that say how to read a table, and what every command says once it has."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tabsift.io import ReadOptions, Source

_COLUMNS: dict[str, Any] = {"metavar": "COLUMNS", "multiple": True}
_OPTIONS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "COLUMN", "help": "The column of labels.  [default: a guess, which is printed]"},
    "ignore": {
        **_COLUMNS,
        "help": "Columns to leave out of everything. Repeat it, or separate names with commas.",
    },
    "categorical": {**_COLUMNS, "help": "Columns to read as categories."},
    "numeric": {**_COLUMNS, "help": "Columns to read as numbers."},
    "text": {**_COLUMNS, "help": "Columns to read as free text."},
    "task": {
        "type": click.Choice(["classes", "numbers"]),
        "help": "What the target holds.  [default: inferred]",
    },
    "group": {
        "metavar": "COLUMN",
        "help": "Rows that share this are held out together; or none.  [default: a repeating identifier]",
    },
    "time": {"metavar": "COLUMN", "help": "Learn from earlier rows, and score later ones."},
    "weight": {"metavar": "COLUMN", "help": "How much each row counts."},
    "no_copies": {"is_flag": True, "help": "Treat equal rows as separate cases, not as copies."},
    "no_leak": {**_COLUMNS, "help": "Columns that are known before the target is, and so are no leaks."},
    "sample": {
        "type": click.IntRange(100),
        "metavar": "ROWS",
        "help": "Learn from so many rows of a Parquet table, and stream the rest.  [default: by size]",
    },
    "input_format": {"metavar": "FORMAT", "help": "csv, tsv, xlsx, parquet, feather, jsonl, arff or keel."},
    "encoding": {"metavar": "NAME", "help": "The text encoding, such as cp1250."},
    "separator": {"metavar": "CHAR", "help": "What separates cells: a character, tab or space."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark in numbers such as 1,234."},
    "header_row": {
        "type": click.IntRange(0),
        "metavar": "N",
        "help": "The row of names, from 1; 0 for none.",
    },
    "sheet": {"metavar": "NAME", "help": "The worksheet, by name or number."},
    "date_order": {"type": click.Choice(["dmy", "mdy", "ymd"]), "help": "How to read 01/02/24."},
    "missing": {"metavar": "TEXT", "multiple": True, "help": "The only spellings that mean a missing cell."},
    "keep_case": {"is_flag": True, "help": "Keep categories apart that differ only in letter case."},
    "merge_case": {"is_flag": True, "help": "Read categories that differ only in letter case as one."},
    "totals": {"type": click.Choice(["keep", "drop"]), "help": "Whether the last row is data or totals."},
}


class _ReadingOption(click.Option):
    """Listed apart in ``--help``."""


def is_reading_option(parameter: click.Parameter) -> bool:
    return isinstance(parameter, _ReadingOption)


class ReadingCommand(click.Command):
    """A command whose help puts its own options first, and those for reading under their own heading."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [given for given in self.get_params(ctx) if isinstance(given, click.Option)]
        for title, is_reading in (("Options", False), ("Reading the table", True)):
            listed = [option for option in options if isinstance(option, _ReadingOption) == is_reading]
            with formatter.section(title):
                formatter.write_dl([record for option in listed if (record := option.get_help_record(ctx))])


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options for reading a table, which reach the command as one argument, ``reading``."""

    @wraps(command)
    def with_reading(*arguments: Any, **options: Any) -> Any:
        from tabsift.io import ReadOptions

        given = {name: options.pop(name) for name in _OPTIONS}
        given["missing"] = [part for entry in given["missing"] for part in entry.split(",")] or None
        return command(*arguments, reading=ReadOptions(**given, seed=options.get("seed") or 0), **options)

    for name, settings in reversed(_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", cls=_ReadingOption, **settings)(with_reading)
    return with_reading


def open_source(path: str | Path, reading: ReadOptions, reads_text: bool = False) -> Source:
    """Read a labelled file, and say on standard error what was chosen and what was left out."""
    from tabsift.cli.terminal import tell
    from tabsift.io import read_source

    source = read_source(path, reading, reads_text)
    for finding in source.findings:
        tell(str(finding))
    return source
