"""The review queue's data: each row to look at, the rows most like it, and its line of the review file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from tabsift.labels import Audit, Reason
from tabsift.report.figures import largest
from tabsift.report.page import Page
from tabsift.report.text import clip, fitting
from tabsift.review import Decision
from tabsift.review.writing import COLUMNS, ReviewLines
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.study.identity import table_digest
from tabsift.table.cells import category_text

MOST_CASES = 2_000
_CASE_BYTES = 3_200_000
_CLASS_BYTES = 500_000
_COMPARED_COLUMNS = 8
#: The review file quotes cells only for its reader's sake, so the page may cut them.
_MOST_QUOTED_COLUMNS = 100
_MOST_COLUMNS = 300
_CELL_LENGTH = 5_000
_COMPARED_LENGTH = 120

Json = dict[str, Any]


class Cases:
    """What the page's script shows and downloads.

    A case holds its line of the review, and under ``more`` the cells of its row that the line does not quote.
    """

    def __init__(self, review: ReviewLines, found: Audit, page: Page) -> None:
        source = self._source = review.source
        self._review, self._table, self._page = review, found.table, page
        self._positions = found.positions
        self._compared = [
            found.table.schema.names[at] for at in largest(found.importance, _COMPARED_COLUMNS).tolist()
        ]
        self._quoted = self._review.quoted[:_MOST_QUOTED_COLUMNS]
        names = [n for n in source.names if n != source.target] if source else found.table.schema.names
        others = [name for name in dict.fromkeys([*self._compared, *names]) if name not in self._quoted]
        shown = {*self._quoted, *others[: _MOST_COLUMNS - len(self._quoted)]}
        self._more = [name for name in names if name in shown and name not in self._quoted]
        self._names = [name for name in names if name in shown]
        self._n_columns = len(names)

    def frame(self, decided: Mapping[int, Decision]) -> Json:
        """What holds for every case, and the decisions that the page starts with."""
        table, stamp, page = self._table, self._review.stamp, self._page
        page.shows(
            "The whole row", len(self._names), self._n_columns, "column", "the most telling and the first"
        )
        place = {name: at for at, name in enumerate([*self._quoted, *self._more])}
        return {
            # All pages of one table share their decisions, whatever their version and reading options.
            "key": str(replace(stamp, reading={}, version=1)) if stamp else table_digest(table),
            "tie": stamp and stamp.tie(0).removeprefix("r0"),
            "header": self._shortened(self._review.header),
            "names": [(clip(name, 200), place[name]) for name in self._names],
            "quoted": (len(self._review.own), len(self._review.own) + len(self._quoted)),
            "wordy": any(column.is_text for column in table.schema.columns),
            "classes": None if table.is_numeric else self._classes(),
            "decisions": self.decisions(decided),
        }

    def decisions(self, decided: Mapping[int, Decision]) -> list[tuple[int, str, str, str]]:
        """Each decided row with its decision, its new label or "", and its given label."""
        spelling = self._review.spelling
        given = self._table.y[self._positions.searchsorted(list(decided))].tolist()
        return [
            (row, action, "" if label is None else spelling.write(label), spelling.write(spelling.label(y)))
            for (row, (action, label)), y in zip(decided.items(), given, strict=True)
        ]

    def of(self, found: Audit, rows: Ints, spot_checks: Mask, context: Context) -> list[Json]:
        """The cases of the first of these rows, as far as a page can hold them."""
        return fitting(self._cases(found, rows[:MOST_CASES], spot_checks, context), _CASE_BYTES)

    def conflict(self, rows: Ints) -> Json:
        """Equal rows by their label, and what they hold in the telling columns."""
        by_label: dict[str, list[int]] = {}
        for y, position in zip(self._table.y[rows].tolist(), self._positions[rows].tolist(), strict=True):
            by_label.setdefault(clip(category_text(self._review.spelling.label(y)), 40), []).append(position)
        names = self._compared[:4]
        (cells,) = self._cells([int(self._positions[rows[0]])], names)
        return {
            "labels": [(label, listing(positions)) for label, positions in list(by_label.items())[:8]],
            "cells": ", ".join(
                f"{clip(name, 40)} = {clip(cell, 40) or '–'}" for name, cell in zip(names, cells, strict=True)
            ),
        }

    def _cases(self, found: Audit, rows: Ints, spot_checks: Mask, context: Context) -> Iterator[Json]:
        reasons = found.reasons(rows, context)
        lines = self._review.lines(found, rows, reasons)
        more = self._cells(found.positions[rows].tolist(), self._more)
        for at, (row, reason) in enumerate(zip(rows.tolist(), reasons, strict=True)):
            position = int(found.positions[row])
            yield {
                "row": position,
                "kind": "flagged" if found.flagged[row] else "spot" if spot_checks[at] else "unflagged",
                "line": self._shortened(lines[at]),
                "more": [self._cut(cell) for cell in more[at]],
                **self._comparison(position, reason),
            }

    def _comparison(self, position: int, reason: Reason) -> Json:
        """The row and its similar rows, on the telling columns and on those that point to its rival."""
        similar = sorted(reason.similar, key=lambda other: other.label == reason.label)
        pointing = [clue.column for clue in reason.clues]
        identifiers = self._source.identifiers[:1] if self._source else []
        names = list(dict.fromkeys([*identifiers, *self._compared, *pointing]))
        columns = zip(*self._cells([position, *(other.position for other in similar)], names), strict=True)
        return {
            "similar": [
                (other.position, clip(other.label), other.label != reason.label) for other in similar
            ],
            "columns": [
                (clip(name, 60), name in pointing, [clip(cell, _COMPARED_LENGTH) for cell in cells])
                for name, cells in zip(names, columns, strict=True)
            ],
        }

    def _cells(self, positions: list[int], names: list[str]) -> list[list[str]]:
        """The cells of rows as the file has them, or else as the table shows them."""
        if self._source:
            return self._source.text(positions, names)
        if not (positions and names):
            return [[] for _ in positions]
        features = self._table.schema.names
        part = self._table.take(
            self._positions.searchsorted(positions), [features.index(name) for name in names]
        )
        columns = [
            part.texts(at) if column.is_text else map(column.show, part.cells[:, at].tolist())
            for at, column in enumerate(part.schema.columns)
        ]
        return [list(map(str, cells)) for cells in zip(*columns, strict=True)]

    def _classes(self) -> list[str]:
        table, spelling = self._table, self._review.spelling
        codes = largest(table.class_counts, table.n_classes).tolist()
        classes = fitting((spelling.write(spelling.label(code)) for code in codes), _CLASS_BYTES)
        self._page.shows("The choice of labels", len(classes), table.n_classes, "class", "the largest")
        return classes

    def _shortened(self, line: list[str]) -> list[str]:
        """A line of the review, with what `tabsift apply` reads left whole."""
        start, end = COLUMNS.index("reason"), len(self._review.own) + len(self._quoted)
        return [
            *line[:start],
            *map(self._cut, line[start:end]),
            *line[len(self._review.own) + len(self._review.quoted) :],
        ]

    def _cut(self, cell: str) -> str:
        if len(cell) <= _CELL_LENGTH:
            return cell
        remark = f"Cells are cut at {_CELL_LENGTH:,} characters, also where the download quotes them."
        if remark not in self._page.left_out:
            self._page.left_out.append(remark)
        return clip(cell, _CELL_LENGTH)
