"""``tabsift inspect``: how a file was read."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options
from tabsift.runtime.errors import InputError, counted

if TYPE_CHECKING:
    from tabsift.io import ReadOptions

_MOST_CLASSES = 30
_WIDEST = 70


@click.command("inspect", cls=ReadingCommand)
@options.file
@reading_options
@options.shared(idle=("seed", "jobs", "force"))
def command(file: Path, reading: ReadOptions, as_json: bool) -> None:
    """Show how a file is read: its columns, classes and decisions.

    FILE is CSV, TSV, xlsx, Parquet, ARFF or KEEL, gzipped or not, or - for standard input.
    """
    from tabsift.cli.terminal import show, show_json
    from tabsift.io.description import describe
    from tabsift.table.conflicts import find_conflicts
    from tabsift.table.findings import label_findings
    from tabsift.table.leaks import find_leaks

    description, source = describe(file, reading)
    description["leaks"] = [leak.name for leak in find_leaks(source.table)] if source else []
    description["conflicts"] = (
        [source.positions[rows] for rows in find_conflicts(source.table)] if source else []
    )
    if as_json:
        show_json(description)
    else:
        _show(description)
        for finding in label_findings(source.table) if source else ():
            show(f"\n{finding}")
    if description["problem"]:
        raise InputError(description["problem"])


def _show(found: dict[str, Any]) -> None:
    from tabsift.cli.terminal import show, show_table
    from tabsift.table.findings import unlabelled_finding

    show(
        f"{found['file']}: {counted(found['n_rows'], 'row')}, {counted(len(found['columns']), 'column')}",
        bold=True,
    )
    if found["target"] is not None:
        show(f"Target: {found['target']!r} ({found['target_reason']}).")
    show()
    rows = [
        (c["name"], c["kind"], c["role"], f"{c['missing']:,}", _shortened(c["summary"]))
        for c in found["columns"]
    ]
    show_table(("Column", "Kind", "Role", "Missing", "Values"), rows, "<<<><")
    if classes := sorted(found["classes"].items(), key=lambda entry: -entry[1]):
        show()
        total = sum(found["classes"].values())
        shares = [
            (_shortened(name), f"{count:,}", f"{count / total:.1%}")
            for name, count in classes[:_MOST_CLASSES]
        ]
        show_table(("Class", "Rows", "Share"), shares, "<>>")
        if len(classes) > _MOST_CLASSES:
            show(f"and {len(classes) - _MOST_CLASSES:,} more, which --json lists")
    if unlabelled := found["unlabelled"]:
        show(str(unlabelled_finding(unlabelled)))
    show()
    show_table(
        ("Decision", "Override", "Choice"),
        [(d["topic"], d["option"], d["choice"]) for d in found["decisions"]],
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."
