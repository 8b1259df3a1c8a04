"""Printing: results to standard output, messages to standard error, and users' text as text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click
from rich.cells import cell_len

# Control characters, and the marks that reorder text, would let a cell rewrite the screen.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def show(text: str = "", bold: bool = False) -> None:
    """Print a result."""
    click.secho(printable(text), bold=bold or None)


def tell(text: str) -> None:
    """Print a message."""
    click.echo(printable(text), err=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str = "") -> None:
    """Print aligned columns. `align` has "<" or ">" for each column, and defaults to the left."""
    lines = [[printable(str(cell)).replace("\n", r"\n") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        padded = []
        for cell, width, side in zip(line, widths, align.ljust(len(widths)), strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if side == ">" else cell + padding)
        show("  ".join(padded).rstrip(), bold=number == 0)


def show_json(result: dict[str, Any]) -> None:
    """Print one object of strict JSON: arrays become lists, and NaN and infinity become null."""
    lenient = json.dumps(
        result, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)
    )
    click.echo(json.dumps(json.loads(lenient, parse_constant=lambda _: None)))
