"""A study's tables, for the page and for LaTeX."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from tabsift.report.latex import Cell, Sheet
from tabsift.report.text import clip, p_value, share
from tabsift.runtime.context import blocks
from tabsift.study.results import Study

#: LaTeX gives up when too many tables wait for a place.
_TABLES_BEFORE_A_BREAK = 12
_LONGEST_NAME = 200


class Measure(NamedTuple):
    """How a column of means is shown."""

    heading: str
    written: Callable[[float], str]
    marks_best: bool = True

    @property
    def words(self) -> str:
        """The heading as it reads inside a sentence."""
        return self.heading[0].lower() + self.heading[1:] if self.heading[1:].islower() else self.heading


_MEASURES = {
    "error": Measure("Error", share),
    "balanced_error": Measure("Balanced error", share),
    "rows_kept": Measure("Rows kept", share),
    "columns_kept": Measure("Columns kept", share),
    "flips_kept": Measure("Flips kept", share),
    "rules": Measure("Rules", "{:.1f}".format),
    "seconds": Measure("Seconds", "{:.2f}".format, marks_best=False),
    "rank": Measure("Rank", "{:.2f}".format),
    "p_holm": Measure("Holm p", p_value, marks_best=False),
}


def measures(study: Study) -> dict[str, Measure]:
    """How this study shows each measure. Its error is a share of rows only if its metric is accuracy."""
    words = study.error_words
    if words == "error":
        return _MEASURES
    return _MEASURES | {"error": Measure(words[0].upper() + words[1:], _significant)}


def _significant(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:#.4g}"


def percent(noise: float) -> str:
    return f"{100 * noise:g}%"


def at_noise(noise: float) -> str:
    return f"with {percent(noise)} of labels flipped" if noise else "with no labels flipped"


def sheets(study: Study, group: str) -> Iterator[Sheet]:
    """The means by method; then, if there are several tables, the rank tests and the score on each table."""
    yield from _means(study, group)
    if len(study.tables) > 1:
        for measure in study.objectives(group):
            yield from _ranks(study, group, measure)
        yield from _by_table(study, group)


def latex_tables(study: Study) -> str:
    """Every table of the study, as a file to ``\\input``."""
    tables = [
        table
        for group in study.groups
        for sheet in sheets(study, group)
        for table in sheet._replace(title=f"{group.capitalize()}. {sheet.title}.").latex_parts()
    ]
    pages = ("\n".join(tables[part]) for part in blocks(len(tables), _TABLES_BEFORE_A_BREAK))
    return "% Needs \\usepackage{booktabs}.\n\n" + "\n\\clearpage\n\n".join(pages)


def _means(study: Study, group: str) -> Iterator[Sheet]:
    shown, means, rankings = measures(study), study.means, _rankings(study, group, "error")
    for noise in study.noise_levels:
        values = means.xs(noise, level="noise").loc[study.groups[group]]
        values = values.sort_values("error", kind="stable")
        if len(study.tables) > 1 and noise in rankings:
            values = values.join(rankings[noise]).sort_values("rank", kind="stable")
        if group == "classifiers" and (values["rows_kept"].dropna() == 1).all():
            values = values.drop(columns="rows_kept")
        names = [name for name in shown if name in values and values[name].notna().any()]
        methods = [_name(name, " (failed)" if failed else "") for name, failed in values["failed"].items()]
        columns = [_cells(values[name], shown[name]) for name in names]
        header = ["Method", *(shown[name].heading for name in names)]
        yield Sheet(f"Means {at_noise(noise)}", header, list(map(list, zip(methods, *columns, strict=True))))


def _ranks(study: Study, group: str, measure: str) -> Iterator[Sheet]:
    """Every noise level side by side, like Tables 6 to 8 of the ROFS paper."""
    if not (rankings := _rankings(study, group, measure)):
        return
    shown, ranks = measures(study), pd.concat(rankings, axis=1)
    keys = [(noise, name) for noise in rankings for name in ("rank", "p_holm")]
    header = ["Method", *(f"{shown[name].heading} at {percent(noise)}" for noise, name in keys)]
    columns = [_cells(ranks[key], shown[key[1]]) for key in keys]
    rows = list(map(list, zip(map(_name, ranks.index), *columns, strict=True)))
    yield Sheet(f"Ranks on {shown[measure].words}, by share of labels flipped", header, rows)


def _by_table(study: Study, group: str) -> Iterator[Sheet]:
    methods, shown, means = study.groups[group], measures(study)["error"], study.table_means["error"]
    for noise in study.noise_levels:
        scores = means.xs(noise, level="noise").unstack("method")[methods]
        rows = [[_name(table), *_cells(row, shown, "failed")] for table, row in scores.iterrows()]
        header = ["Table", *(_name(method).text for method in methods)]
        yield Sheet(f"{shown.heading} on each table {at_noise(noise)}", header, rows)


def _rankings(study: Study, group: str, measure: str) -> dict[float, pd.DataFrame]:
    return {found.noise: found.ranking for found in study.comparisons(measure) if found.group == group}


def _name(name: object, remark: str = "") -> Cell:
    return Cell(clip(name, _LONGEST_NAME) + remark)


def _cells(values: pd.Series, measure: Measure, absent: str = "") -> list[Cell]:
    """A value is marked as the best only if it beats another."""
    texts = [absent if math.isnan(value) else measure.written(value) for value in values]
    best = measure.written(values.min()) if measure.marks_best and len(set(texts) - {absent}) > 1 else None
    return [Cell(text, text == best) for text in texts]
