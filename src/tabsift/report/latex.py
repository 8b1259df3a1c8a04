"""A sheet as LaTeX tables that fit the text block of an `article`. They need only booktabs."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from tabsift.runtime.context import blocks

#: In points, at the size of a footnote: the text's width, the space around a column, and two kinds of letter.
_TEXT_WIDTH, _GUTTER, _WIDE, _NARROW = 345.0, 6.0, 8.0, 4.8
_LINES_PER_TABLE = 48
_NAME_LETTERS, _HEADING_LETTERS = 24, 11
_SPECIAL = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # At the start of a row, these would be read as an option of the line break before it.
    | {"[": "{[}", "*": "{*}"}
)


class Cell(NamedTuple):
    text: str
    best: bool = False


class Sheet(NamedTuple):
    """A titled table. The first cell of each row names it."""

    title: str
    header: list[str]
    rows: list[list[Cell]]

    def latex_parts(self) -> list[str]:
        """One ``table``, or several if the columns or rows would overflow a page."""
        header = [Cell(_wrapped(heading, _HEADING_LETTERS)) for heading in self.header]
        rows = [[Cell(_wrapped(name.text, _NAME_LETTERS)), *cells] for name, *cells in self.rows]
        tallest = max(row[0].text.count("\n") + 1 for row in rows)
        parts = [
            [[row[at] for at in columns] for row in (header, *rows[some])]
            for some in blocks(len(rows), _LINES_PER_TABLE // tallest)
            for columns in _fitting_columns([header, *rows])
        ]
        return [
            _table(f"{self.title.rstrip('.')}." + f" Part {number} of {len(parts)}." * (len(parts) > 1), part)
            for number, part in enumerate(parts, 1)
        ]


def _wrapped(text: str, letters: int) -> str:
    return textwrap.fill(text, letters, break_on_hyphens=False)


def _fitting_columns(rows: list[list[Cell]]) -> Iterator[list[int]]:
    """Runs of columns that fit side by side, each after the column of names."""
    widths = [_GUTTER + max(_width(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    run = [0]
    for column in range(1, len(widths)):
        if len(run) > 1 and sum(widths[at] for at in (*run, column)) > _TEXT_WIDTH:
            yield run
            run = [0]
        run.append(column)
    yield run


def _width(text: str) -> float:
    return max(
        sum(_WIDE if sign.isupper() or sign in "%&#@<mw" else _NARROW for sign in line)
        for line in text.split("\n")
    )


def _table(title: str, rows: list[list[Cell]]) -> str:
    header, *body = (
        " & ".join(_cell(cell, "r" if at else "l") for at, cell in enumerate(row)) + r" \\" for row in rows
    )
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{title.translate(_SPECIAL)}}}",
        r"\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell, side: str) -> str:
    text = cell.text.translate(_SPECIAL)
    if "\n" in text:
        text = rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + text.replace("\n", r"\\") + r"\end{tabular}"
    return rf"\textbf{{{text}}}" if cell.best else text
