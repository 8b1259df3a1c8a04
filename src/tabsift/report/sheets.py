"""A study's tables, for the page and for LaTeX."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from tabsift.report.text import clip, p_value, share
from tabsift.study.results import Study

#: Each column's heading, its format, and whether its lowest value is marked.
_COLUMNS: dict[str, tuple[str, Callable[[float], str], bool]] = {
    "error": ("Error", share, True),
    "balanced_error": ("Balanced error", share, True),
    "rows_kept": ("Rows kept", share, True),
    "columns_kept": ("Columns kept", share, True),
    "flips_kept": ("Flips kept", share, True),
    "rules": ("Rules", "{:.1f}".format, True),
    "seconds": ("Seconds", "{:.2f}".format, False),
    "rank": ("Rank", "{:.2f}".format, True),
    "p_holm": ("Holm p", p_value, False),
}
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
    """A table of means. The first cell of each row names it."""

    title: str
    header: list[str]
    rows: list[list[Cell]]

    def to_latex(self) -> str:
        """A ``table`` for the booktabs package, with the best values in bold."""

        def line(cells: list[Cell]) -> str:
            texts = [(text.translate(_SPECIAL), best) for text, best in cells]
            return " & ".join(rf"\textbf{{{text}}}" if best else text for text, best in texts) + r" \\"

        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{self.title.translate(_SPECIAL)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
            r"\toprule",
            line([Cell(heading) for heading in self.header]),
            r"\midrule",
            *map(line, self.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def at_noise(noise: float) -> str:
    return f"with {100 * noise:g}% of labels flipped" if noise else "with no labels flipped"


def sheets(study: Study, group: str) -> Iterator[Sheet]:
    """For each noise level, the means by method; then, if there are several tables, the error on each."""
    methods, means, by_table = study.groups[group], study.means, study.table_means["error"]
    several = len(study.tables) > 1
    rankings = {found.noise: found.ranking for found in study.comparisons("error") if found.group == group}
    for noise in study.noise_levels:
        values = means.xs(noise, level="noise").loc[methods].sort_values("error", kind="stable")
        if several and noise in rankings:
            values = values.join(rankings[noise]).sort_values("rank", kind="stable")
        if group == "classifiers" and (values["rows_kept"].dropna() == 1).all():
            values = values.drop(columns="rows_kept")
        names = [name for name in _COLUMNS if name in values and values[name].notna().any()]
        named = [
            Cell(clip(name) + (" (failed)" if failed else "")) for name, failed in values["failed"].items()
        ]
        columns = [_cells(values[name], *_COLUMNS[name][1:]) for name in names]
        header = ["Method", *(_COLUMNS[name][0] for name in names)]
        yield Sheet(
            f"Means {at_noise(noise)}", header, [list(row) for row in zip(named, *columns, strict=True)]
        )
    for noise in study.noise_levels if several else ():
        errors = by_table.xs(noise, level="noise").unstack("method")[methods]
        rows = [[Cell(clip(table)), *_cells(row, share, True)] for table, row in errors.iterrows()]
        yield Sheet(f"Error on each table {at_noise(noise)}", ["Table", *map(clip, methods)], rows)


def latex_tables(study: Study) -> str:
    """Every table of the study, as a file to ``\\input``."""
    tables = [
        sheet._replace(title=f"{group.capitalize()}. {sheet.title}.").to_latex()
        for group in study.groups
        for sheet in sheets(study, group)
    ]
    return "\n".join(["% Needs \\usepackage{booktabs}.\n", *tables])


def _cells(values: pd.Series, written: Callable[[float], str], mark_lowest: bool) -> list[Cell]:
    texts = ["" if math.isnan(value) else written(value) for value in values]
    lowest = written(values.min()) if mark_lowest and len(set(texts)) > 1 else None
    return [Cell(text, text == lowest) for text in texts]
