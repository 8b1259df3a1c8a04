"""The review queue's data: each suspect, the rows most like it, and its line of the review file."""

from typing import Any

from tabsift.io import Source
from tabsift.labels import Audit, Reason
from tabsift.report.figures import largest
from tabsift.report.page import Page
from tabsift.report.text import clip, fitting
from tabsift.review.writing import COLUMNS, ReviewLines
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.study.identity import table_digest
from tabsift.table.cells import category_text

_MOST_SUSPECTS = 2_000
_SUSPECT_BYTES = 3_200_000
_CLASS_BYTES = 500_000
_COMPARED_COLUMNS = 8
#: The review file quotes cells only for its reader's sake, so the page may cut them.
_MOST_QUOTED_COLUMNS = 100
_QUOTED_LENGTH = 500


def review_queue(
    page: Page, found: Audit, listed: Ints, source: Source | None, context: Context
) -> dict[str, Any]:
    """What ``review.js`` shows and downloads. Only with its `source` can a review be tied to a file."""
    rows = listed[:_MOST_SUSPECTS]
    reasons = found.reasons(rows, context)
    review = ReviewLines(source, found)
    guarded_label = review.spelling.write
    if source is None:
        key = table_digest(found.table)
        header, lines = review.header, review.lines(found, rows, reasons)
    else:
        whole_header, whole_lines = review.header, review.lines(found, rows, reasons)
        header, *lines = map(_shortened, (whole_header, *whole_lines))
        key = header[-1]
        if [header, *lines] != [whole_header, *whole_lines]:
            page.left_out.append(
                "The downloaded review cuts long or many quoted cells, which `apply` never reads."
            )

    compared = largest(found.assessment.importance, _COMPARED_COLUMNS).tolist()
    entries = (
        _entry(found, row, reason, compared, source) | {"line": line}
        for row, reason, line in zip(rows.tolist(), reasons, lines, strict=True)
    )
    suspects = fitting(entries, _SUSPECT_BYTES)
    which = "the likeliest. Its download holds the same rows, and `tabsift audit --suspects` lists them all"
    page.shows("The queue", len(suspects), len(listed), "suspect", which)
    if suspects:
        page.shows("Each comparison", len(compared), found.table.n_columns, "column", "the most telling")
    names = map(
        category_text, found.table.schema.classes[largest(found.table.class_counts, found.table.n_classes)]
    )
    classes = fitting(((guarded_label(name), clip(name)) for name in names), _CLASS_BYTES)
    page.shows("The choice of labels", len(classes), found.table.n_classes, "class", "the largest")
    return {"key": key, "header": header, "classes": sorted(classes), "suspects": suspects}


def _entry(
    found: Audit, row: int, reason: Reason, compared: list[int], source: Source | None
) -> dict[str, Any]:
    """The suspect and its similar rows, on the telling columns and on those that point to its rival."""
    schema = found.table.schema
    similar = sorted(reason.similar, key=lambda other: other.label == reason.label)
    positions = [int(found.positions[row]), *(other.position for other in similar)]
    clues = [schema.names.index(clue.column) for clue in reason.clues]
    columns = [*compared, *(column for column in clues if column not in compared)]
    names = [schema.columns[column].name for column in columns]
    if source is None:
        cells = found.table.take(found.positions.searchsorted(positions), columns).cells.T
        texts = [
            list(map(schema.columns[column].show, values))
            for column, values in zip(columns, cells, strict=True)
        ]
    else:
        names = [*source.identifiers[:1], *names]
        texts = [list(values) for values in zip(*source.text(positions, names), strict=True)]
    pointing = {clue.column for clue in reason.clues}
    return {
        "row": positions[0],
        "label": clip(reason.label),
        "rival": clip(reason.rival),
        "score": round(float(found.scores[row]), 4),
        "reason": clip(reason, 500),
        "similar": [(other.position, clip(other.label), other.label != reason.label) for other in similar],
        "columns": [
            (clip(name, 60), name in pointing, [clip(cell, 60) for cell in values])
            for name, values in zip(names, texts, strict=True)
        ],
    }


def _shortened(line: list[str]) -> list[str]:
    """A line of the review, with what `tabsift apply` reads left whole."""
    start = COLUMNS.index("reason")
    quoted = [cell if len(cell) <= _QUOTED_LENGTH else clip(cell, _QUOTED_LENGTH) for cell in line[start:-1]]
    return [*line[:start], *quoted[:_MOST_QUOTED_COLUMNS], line[-1]]
