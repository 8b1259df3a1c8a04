"""The file that a served review is saved to."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from tabsift.io import Source
from tabsift.labels import Audit
from tabsift.review.decisions import Decision
from tabsift.review.reading import TIE, Review
from tabsift.review.spelling import guarded
from tabsift.review.stamp import Stamp
from tabsift.review.writing import COLUMNS, ReviewLines, write_lines
from tabsift.runtime.errors import InputError
from tabsift.table.values.spellings import folded


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keep other servers from saving to this file. The system ends the claim if the process is killed."""
    file = path.resolve()
    marker = file.with_name(f".{file.name}.lock")
    lock = FileLock(marker, blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(
            f"Another `tabsift review` is saving to {path}. Use its page, or stop it."
        ) from error
    try:
        yield
    finally:
        with suppress(OSError):
            marker.unlink()
        lock.release()


class Store:
    """A review on disk, which is replaced whole at every change, so that it is never seen half written.

    Lines and columns that a person added are kept, also when they were added since the last change.
    One thread at a time may use it.
    """

    def __init__(
        self, path: Path, source: Source, found: Audit, review: ReviewLines, new_classes: bool
    ) -> None:
        self._path, self._source, self._found, self._new_classes = path, source, found, new_classes
        self._stamp, self._review = Stamp.of(source), review
        self._names = [*self._review.header[:-1], TIE]
        self._lines: list[dict[str, str]] = []
        self._decided: dict[int, Decision] = {}
        self._seen: tuple[int, ...] | None = None

    def decided(self) -> dict[int, Decision]:
        """The decisions that the file holds now. The first call creates it if there is none."""
        if (signature := self._signature()) is None:
            self._write({})
        elif signature != self._seen:
            earlier = self._decided
            self._take(Review.read(self._path))
            # A spreadsheet that saves an older copy knows nothing of the lines added since.
            listed = {self._stamp.tied_row(line[TIE]) for line in self._lines}
            lost = {row: decision for row, decision in earlier.items() if row not in listed}
            self._decided |= lost
            if lost:
                self._write(lost)
            else:
                self._seen = signature
        return self._decided

    def save(self, changes: Mapping[int, Decision | None]) -> None:
        """Put these decisions on disk, or raise and leave the file as it was. None takes a decision back."""
        self.decided()
        self._write(changes)

    def _write(self, changes: Mapping[int, Decision | None]) -> None:
        merged = {**self._decided, **changes}
        changed = {self._stamp.tie(row): decision for row, decision in changes.items()}
        listed = {line[TIE] for line in self._lines}
        new = [row for row, decision in changes.items() if decision and self._stamp.tie(row) not in listed]
        lines = [
            self._with(line, changed[line[TIE]]) if line[TIE] in changed else line
            for line in (*self._lines, *self._new_lines(new))
        ]
        cells = [[line.get(name, "") for name in self._names] for line in lines]
        write_lines(self._path, [*self._names[:-1], str(self._stamp)], cells, force=True)
        _flush_folder(self._path)
        self._decided = {row: decision for row, decision in merged.items() if decision}
        self._lines, self._seen = lines, self._signature()

    def _new_lines(self, positions: list[int]) -> list[dict[str, str]]:
        rows = self._found.positions.searchsorted(np.array(positions, dtype=np.intp))
        names = [*self._review.header[:-1], TIE]
        lines = self._review.lines(self._found, rows, self._found.reasons(rows))
        return [dict(zip(names, line, strict=True)) for line in lines]

    def _with(self, line: dict[str, str], decision: Decision | None) -> dict[str, str]:
        action, label = decision or ("", None)
        suggested = line["suggested"] if label is None else self._review.spelling.write(label)
        return line | {"decision": action, "suggested": suggested}

    def _take(self, review: Review) -> None:
        """Adopt a file's lines, in the spelling of the lines that will join them."""
        review = review.for_table(self._source)
        decided = review.decisions(self._source, self._new_classes).decided
        ignored = {guarded(name) for name in self._source.grid.names if name not in self._source.names}
        columns = {name: review.column(name) for name in COLUMNS} | {
            name if name.startswith("'") else guarded(name): cells
            for name, cells in review.columns.items()
            if folded(name) not in COLUMNS
            and name.replace("data: ", "") not in ignored
            and name not in ignored
        }
        columns["score"] = [score.replace(",", ".") for score in columns["score"]]
        if ignored and review.stamp.reading.get("ignore_at") != self._stamp.reading.get("ignore_at"):
            del columns["reason"]  # It may quote a column that is now ignored.

        spelling, lines = self._review.spelling, []
        given = {row: spelling.write(spelling.label(y)) for row, y, *_ in review.lines(self._source)}
        for cells in zip(*columns.values(), strict=True):
            # A spreadsheet may have taken the guards off.
            line = dict(zip(columns, (c if c.startswith("'") else guarded(c) for c in cells), strict=True))
            if (row := self._stamp.tied_row(line[TIE])) is not None:
                own = {"row": str(row), "label": given[row], TIE: self._stamp.tie(row)}
                line = self._with(line | own, decided.get(row))
            lines.append(line)
        added = [name for name in columns if name != TIE]
        self._names = [*dict.fromkeys([*self._review.header[:-1], *added]), TIE]
        self._lines, self._decided = lines, decided

    def _signature(self) -> tuple[int, ...] | None:
        """What changes when another program saves the file. None if it is absent or empty."""
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None


def _flush_folder(path: Path) -> None:
    """Make a file's new name outlast a power cut, on systems that can flush a folder."""
    with suppress(OSError):
        folder = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
