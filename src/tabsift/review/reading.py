"""A review file as it came back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tabsift.io import Source, read_cells
from tabsift.io.grid import match_name
from tabsift.io.output import PathLike
from tabsift.review.decisions import ACTIONS, Decision, Decisions
from tabsift.review.spelling import Label, Spelling, spelling_of
from tabsift.review.stamp import Stamp
from tabsift.review.version1 import rows_skipped
from tabsift.runtime.errors import InputError, listing, suggestion
from tabsift.table.values.spellings import folded

#: What `Review.columns` calls the last column, whatever its stamp.
TIE = "tabsift-review"


@dataclass(frozen=True)
class Review:
    """A review's cells by column name, in the file's order, and the table that it was made for."""

    name: str
    stamp: Stamp
    columns: dict[str, list[str]]

    @classmethod
    def read(cls, path: PathLike) -> "Review":
        names, cells = read_cells(path)
        stamps = {name: stamp for name in names if (stamp := Stamp.parse(name, str(path)))}
        if not stamps:
            raise InputError(
                f"{path} is not a review, or has lost its tabsift-review column. "
                "Make one with `tabsift audit FILE --suspects REVIEW.csv`, and name it after the table."
            )
        stamped, stamp = next(iter(stamps.items()))
        review = cls(
            str(path), stamp, dict(zip((TIE if n == stamped else n for n in names), cells, strict=True))
        )
        if absent := [repr(name) for name in ("row", "decision", "suggested") if not review._find(name)]:
            raise InputError(f"{path} has lost its column {listing(absent)}.")
        return review

    def column(self, name: str) -> list[str]:
        """One of the review's own columns, in any letter case. One that was deleted has empty cells."""
        return self.columns.get(self._find(name) or name) or [""] * len(self.columns[TIE])

    @property
    def rows(self) -> list[int]:
        """The rows that its lines are tied to."""
        return [row for tie in self.column(TIE) if (row := self.stamp.tied_row(tie)) is not None]

    def for_table(self, source: Source) -> "Review":
        """The review in this table's row numbers. A table that it was not made for is refused."""
        if source.fingerprint != self.stamp.fingerprint:
            skipped = rows_skipped(source, self.stamp.fingerprint) if self.stamp.version == 1 else None
            if skipped is not None:
                return self._retied(source.fingerprint, skipped).for_table(source)
            advice = ", with the same reading options" if self.stamp.version == 1 else ""
            raise InputError(
                f"{self.name} was made for another table than {source.name}, or the table has changed since. "
                f"Use the file that was audited{advice}, or audit this one."
            )
        if source.target != match_name(self.stamp.target, source.names):
            raise InputError(f"{self.name} reviews the column {self.stamp.target!r}, not {source.target!r}.")
        return self

    def decisions(self, source: Source, new_classes: bool = False) -> Decisions:
        """The decisions in the order of their lines, for the table that `for_table` has passed."""
        spelling = spelling_of(source.table, new_classes, self.column("score"), self.column("label"))
        decided: dict[int, Decision] = {}
        listed = set()
        for row, y, action, shown, suggested in self.lines(source):
            listed.add(row)
            try:
                given = spelling.label(y)
                decision = decide(action, suggested, given, spelling)
                _check_label(shown, given, decision, spelling)
                if decision and decided.setdefault(row, decision) != decision:
                    raise InputError("appears twice, with different decisions.")
            except InputError as error:
                raise InputError(f"Row {row} in {self.name} {error}") from error
        return Decisions(source, decided, sorted(listed - decided.keys()))

    def lines(self, source: Source) -> Iterator[tuple[int, float, str, str, str]]:
        """Each line's row and its entry of `table.y`, and its cells under decision, label and suggested."""
        positions = source.positions
        cells = map(self.column, ("row", TIE, "decision", "label", "suggested"))
        for typed_row, tie, action, label, suggested in zip(*cells, strict=True):
            if not (tie.strip() or action.strip()):  # An empty line, a remark or a total.
                continue
            row = self._row(typed_row, tie)
            if (at := positions.searchsorted(row)) == len(positions) or positions[at] != row:
                raise InputError(f"{self.name} lists row {row}, which has no label in {source.name}.")
            yield row, source.table.y[at], action, label, suggested

    def _retied(self, fingerprint: str, skipped: int) -> "Review":
        stamp = replace(self.stamp, fingerprint=fingerprint)
        typed, ties = list(self.column("row")), list(self.column(TIE))
        for at, tie in enumerate(ties):
            if tie.strip():
                row = self._row(typed[at], tie) + skipped
                typed[at], ties[at] = str(row), stamp.tie(row)
        return Review(self.name, stamp, self.columns | {str(self._find("row")): typed, TIE: ties})

    def _find(self, name: str) -> str | None:
        return next(
            (found for found in (name, *self.columns) if found in self.columns and folded(found) == name),
            None,
        )

    def _row(self, typed: str, tie: str) -> int:
        if (row := self.stamp.tied_row(tie)) is None:
            raise InputError(
                f"The line for row {typed!r} in {self.name} does not belong to this review: its last cell is "
                f"{tie!r}. To review more rows, audit again with --top."
            )
        # A spreadsheet may add zero decimals, or group the digits.
        if str(row) not in (re.sub(r"\D", "", text) for text in (typed, re.sub(r"[.,]0*\s*$", "", typed))):
            raise InputError(
                f"The line for row {typed!r} in {self.name} was made for row {row}. "
                "Were only some of the columns sorted?"
            )
        return row


def decide(action: str, suggested: str, given: Label, spelling: Spelling) -> Decision | None:
    """The decision that two cells make on a row labelled `given`. Errors continue a sentence about it."""
    if not (known := folded(action)):
        return None
    if known not in ACTIONS:
        raise InputError(f"has the decision {action!r}. {suggestion(known, ACTIONS)}")
    if known != "relabel":
        return Decision(known)
    if not suggested.strip().removeprefix("'"):
        raise InputError("is to be relabelled, but its 'suggested' cell is empty.")
    label = spelling.read(suggested)
    return Decision("keep") if label == given else Decision("relabel", label)


def _check_label(shown: str, given: Label, decision: Decision | None, spelling: Spelling) -> None:
    """Refuse a correction typed over the given label, which would otherwise be passed over."""
    action, label = decision or ("", None)
    meant = [given] if label is None else [given, label]
    if action != "drop" and all(spelling.contradicts(shown, other) for other in meant):
        raise InputError(
            f"has its 'label' changed to {shown!r}. To relabel a row, put the new label "
            "under 'suggested' and relabel under 'decision'."
        )
