"""Printing: results to standard output, messages to standard error, and users' text as text."""

import json
import re
from collections.abc import Iterable, Sequence, Sized
from typing import Any

import click
from rich.cells import cell_len

# Control characters, and the marks that reorder text, would let a cell rewrite the screen.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ENTRIES_AT_ONCE = 100_000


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
    click.echo("{", nl=False)
    for at, (key, value) in enumerate(result.items()):
        click.echo(f"{', ' * bool(at)}{json.dumps(key)}: ", nl=False)
        if not (isinstance(value, Sized) and hasattr(value, "take") and len(value)):
            click.echo(_strict(value), nl=False)
            continue
        # As one list, an entry for each row of a large table would not fit in memory.
        for start in range(0, len(value), _ENTRIES_AT_ONCE):
            entries = _strict(result[key][start : start + _ENTRIES_AT_ONCE])[1:-1]
            click.echo((", " if start else "[") + entries, nl=False)
        click.echo("]", nl=False)
    click.echo("}")


def _strict(value: Any) -> str:
    lenient = json.dumps(value, default=_plain)
    return json.dumps(json.loads(lenient, parse_constant=lambda _: None))


def _plain(value: Any) -> Any:
    """A NumPy or an Arrow array as a list, and anything else as text."""
    convert = getattr(value, "tolist", None) or getattr(value, "to_pylist", None)
    return convert() if convert else str(value)
