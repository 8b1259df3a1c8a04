"""An audit's rows as the lines of a review."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tabsift.io import Source, write_cells
from tabsift.io.formats import can_stream, write_blocks
from tabsift.io.grid import Cells, Grid
from tabsift.io.output import PathLike
from tabsift.labels import Audit, Queue, Reason
from tabsift.review.spelling import Label, guarded, spelling_of
from tabsift.review.stamp import PATTERN, Stamp
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context, blocks
from tabsift.table.cells import category_text
from tabsift.table.values.spellings import folded

COLUMNS = ("row", "decision", "label", "suggested", "score", "reason")
_MOST_QUOTED_FEATURES = 50
_LINES_AT_ONCE = 100_000
_LEAST_QUEUED = 50


class ReviewLines:
    """Makes the header and the lines of one table's review.

    Parameters
    ----------
    source
        The audited file. Without one, the lines hold only the `own` columns, and are tied to nothing.
    guards
        Whether text that a spreadsheet would run or rewrite gets a leading apostrophe, as CSV needs.

    Attributes
    ----------
    own
        `COLUMNS`, and for a numeric target those of the audit's estimates.
    quoted
        The table's columns that each line quotes after those.
    """

    def __init__(self, source: Source | None, found: Audit, guards: bool = True) -> None:
        self.source, self._guards = source, guards
        self.spelling = spelling_of(found.table)
        self.stamp = Stamp.of(source) if source else None
        self.quoted = _quoted_columns(source, found) if source else []
        self.own = [*COLUMNS, *found.estimates(np.arange(0))]
        self.header, taken = [*self.own], set(self.own)
        for name in map(self._text, self.quoted):
            while folded(name) in taken or PATTERN.match(name.strip()):
                name = f"data: {name}"
            taken.add(folded(name))
            self.header.append(name)
        if self.stamp:
            self.header.append(str(self.stamp))

    def lines(self, found: Audit, rows: Ints, reasons: Sequence[Reason]) -> list[list[str]]:
        """An undecided line for each of these rows of the audited table."""
        positions = found.positions[rows]
        facts = (positions, found.table.y[rows], found.rivals(rows), found.scores[rows])
        cells = self.source.text(positions, self.quoted) if self.source else [[]] * len(rows)
        estimates = [list(map(self._estimate, values.tolist())) for values in found.estimates(rows).values()]
        return [
            [
                str(row),
                "",
                self._label(self.spelling.label(given)),
                self._label(self.spelling.suggestion(rival)),
                f"{score:.3f}",
                self._text(str(reason)),
                *estimated,
                *map(self._text, quoted),
                *([self.stamp.tie(row)] if self.stamp else []),
            ]
            for row, given, rival, score, reason, quoted, *estimated in zip(
                *(fact.tolist() for fact in facts), reasons, cells, *estimates, strict=True
            )
        ]

    def _estimate(self, value: float | str) -> str:
        return value if isinstance(value, str) else self._label(self.spelling.suggestion(value))

    def _text(self, text: str) -> str:
        return guarded(text) if self._guards else text

    def _label(self, label: Label) -> str:
        return self.spelling.write(label) if self._guards else category_text(label)


def rows_to_review(found: Audit, top: int | None = None) -> Queue:
    """The flagged rows, or the `top` ones. With answers, or with no flag, a queue with spot checks."""
    if found.answers or not (top or len(found.suspects)):
        return found.queue(top or max(len(found.suspects), _LEAST_QUEUED))
    rows = found.ranking[: top or len(found.suspects)]
    return Queue(rows, np.zeros(len(rows), dtype=bool))


def write_review(
    path: PathLike, source: Source, found: Audit, rows: Ints, context: Context, force: bool = False
) -> None:
    """Write these rows of the audited table as a review, in the format of the path's extension."""
    is_workbook = Path(path).suffix.lower() == ".xlsx"  # Its cells have types, so text stays text.
    review = ReviewLines(source, found, guards=not is_workbook)

    def lines(part: Ints) -> list[list[str]]:
        return review.lines(found, part, found.reasons(part, context))

    if len(rows) <= _LINES_AT_ONCE or not can_stream(path):
        write_lines(path, review.header, lines(rows), force)
        return
    columns = (zip(*lines(rows[part]), strict=True) for part in blocks(len(rows), _LINES_AT_ONCE))
    write_blocks((Grid(list(map(Cells.of, review.header, cells))) for cells in columns), path, force)


def write_lines(path: PathLike, header: Sequence[str], lines: Sequence[Sequence[str]], force: bool) -> None:
    write_cells(path, header, list(zip(*lines, strict=True)) or [()] * len(header), force)


def _quoted_columns(source: Source, found: Audit) -> list[str]:
    """Every column but the target, less the least important features of a wide table."""
    features = found.table.schema.names
    hidden = {
        features[at] for at in np.argsort(-found.assessment.importance, kind="stable")[_MOST_QUOTED_FEATURES:]
    }
    return [name for name in source.names if name != source.target and name not in hidden]
