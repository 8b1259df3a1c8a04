"""A review in progress: decisions go to disk, and the audit learns from them."""

from collections.abc import Iterable
from pathlib import Path
from threading import Lock

from tabsift.io import Source
from tabsift.labels import Audit
from tabsift.review.decisions import Decision, Decisions
from tabsift.review.reading import decide
from tabsift.review.spelling import spelling_of
from tabsift.review.store import Store
from tabsift.review.writing import ReviewLines
from tabsift.runtime.errors import InputError


class Session:
    """One table's review, saved to `path`, which is created or continued. Any thread may call it.

    Saving and learning have a lock each, so a decision never waits for a ranking.
    """

    def __init__(self, path: Path, source: Source, first: Audit, new_classes: bool = False) -> None:
        self.path, self.source, self.first = path, source, first
        self._spelling = spelling_of(source.table, new_classes)
        self.review = ReviewLines(source, first)
        self._store = Store(path, source, first, self.review, new_classes)
        self._saving, self._learning = Lock(), Lock()
        self._learned: tuple[dict[int, Decision], Audit] = ({}, first)
        self._store.decided()

    def decide(self, changes: Iterable[tuple[int, str, str]]) -> None:
        """Save all of these or none: each a data row, its decision or "", and its new label."""
        checked = {row: self._decision(row, action, label) for row, action, label in changes}
        with self._saving:
            self._store.save(checked)

    def decided(self) -> dict[int, Decision]:
        """The saved decisions, in the file's order."""
        with self._saving:
            return self._store.decided()

    def learned(self) -> tuple[dict[int, Decision], Audit]:
        """The saved decisions, and the audit that has learned from them."""
        with self._learning:
            if (decided := self.decided()) != self._learned[0]:
                self._learned = decided, self.first.reviewed(Decisions(self.source, decided).answers)
            return self._learned

    def _decision(self, row: int, action: str, label: str) -> Decision | None:
        positions = self.source.positions
        if not 0 <= row <= positions[-1] or positions[at := positions.searchsorted(row)] != row:
            raise InputError(f"The table has no labelled row {row}.")
        try:
            return decide(action, label, self._spelling.label(self.source.table.y[at]), self._spelling)
        except InputError as error:
            raise InputError(f"Row {row} {error}") from error
