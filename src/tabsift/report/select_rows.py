"""The kept rows of a selection: as a table, on a map, and by their target."""

from typing import Any

import numpy as np

from tabsift.io import Source
from tabsift.report.canvas import COLOURS
from tabsift.report.figures import largest
from tabsift.report.page import Page
from tabsift.report.projection import project
from tabsift.report.select_charts import scatter_rows
from tabsift.report.text import clip, distinct_clips
from tabsift.table import Column, Kind, Selection, Table
from tabsift.table.sampling import stratified_sample
from tabsift.workflows.selecting import SelectResult

_SHOWN_ROWS = 50
_SHOWN_COLUMNS = 12
_MAPPED_ROWS = 2_000
_MAPPED_KEPT = 400
_MAPPED_COLUMNS = 20
_QUANTILES = {"Lowest": 0, "Lower quarter": 0.25, "Median": 0.5, "Upper quarter": 0.75, "Highest": 1}


def kept_rows(page: Page, table: Table, selection: Selection, source: Source | None) -> dict[str, Any]:
    """The first kept rows, with an identifier if the file has one."""
    shown = table.take(selection.rows[:_SHOWN_ROWS], selection.columns[:_SHOWN_COLUMNS])
    page.shows("The table of kept rows", shown.n_rows, len(selection.rows), "row", "the first")
    page.shows("The table of kept rows", shown.n_columns, len(selection.columns), "column", "the first")
    identifiers = source.identifiers[:1] if source else []
    named = source.text(shown.rows.positions, identifiers) if source else [[]] * shown.n_rows
    targets = map(_number, shown.y) if table.is_numeric else shown.schema.classes[shown.y]
    lines = [
        [position, *name, target, *map(Column.show, shown.schema.columns, cells)]
        for position, name, target, cells in zip(
            shown.rows.positions, named, targets, shown.cells, strict=True
        )
    ]
    return {
        "header": distinct_clips(["Row", *identifiers, table.schema.target.name, *shown.schema.names], 30),
        "lines": [[clip(cell, 40) for cell in line] for line in lines],
    }


def target_spread(table: Table, selection: Selection) -> list[tuple[str, str, str]]:
    """Quantiles of a numeric target, before and after."""
    return [
        (name, _number(np.quantile(table.y, share)), _number(np.quantile(table.y[selection.rows], share)))
        for name, share in _QUANTILES.items()
    ]


def row_map(page: Page, result: SelectResult) -> dict[str, Any] | None:
    """The rows of the largest classes in a plane. There is none for numbers, or if every row is kept."""
    table, selection = result.table, result.selection
    plain = selection.columns[~table.schema.is_text[selection.columns]]
    if table.is_numeric or not len(plain) or len(selection.rows) == table.n_rows:
        return None
    rng, classes = np.random.default_rng(result.seed), largest(table.class_counts, len(COLOURS))
    mappable = np.flatnonzero(np.isin(table.labels, classes))
    kept = np.intersect1d(mappable, selection.rows)
    rows = np.union1d(
        mappable[stratified_sample(table.labels[mappable], _MAPPED_ROWS, rng)],
        kept[stratified_sample(table.labels[kept], _MAPPED_KEPT, rng)],
    )
    page.shows("The map", len(classes), table.n_classes, "class", "the largest")
    page.shows("The map", len(rows), table.n_rows, "row", "a random sample, with more of the kept rows")
    page.shows(
        "The map", min(len(plain), _MAPPED_COLUMNS), len(selection.columns), "kept column", "the first"
    )
    colour_of, is_kept = dict(zip(classes.tolist(), COLOURS, strict=False)), np.isin(rows, kept)
    places = project(table.take(rows, plain[:_MAPPED_COLUMNS]), rng)
    return {
        "svg": scatter_rows(places, [colour_of[label] for label in table.labels[rows].tolist()], is_kept),
        "legend": list(zip(distinct_clips(table.schema.classes[classes], 40), COLOURS, strict=False)),
    }


def _number(value: Any) -> str:
    return Column("", Kind.NUMBER, 0).show(float(value))
