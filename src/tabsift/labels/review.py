"""The review file: suspects out to a reviewer, and decisions back in.

The last column's name holds the format version, the table's fingerprint and the target. Its cells tie each
line to its row and its table, so lines may be sorted, filtered and deleted.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io import Source, read_cells, write_cells
from tabsift.io.grid import match_name
from tabsift.io.output import PathLike
from tabsift.labels.result import Audit
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, listing, suggestion
from tabsift.table.cells import category_text
from tabsift.table.values.spellings import folded

VERSION = 1
DECISIONS = ("keep", "relabel", "drop")
COLUMNS = ("row", "decision", "label", "suggested", "score", "reason")

_STAMP = re.compile(r"tabsift-review-v(\d+):(.*)")
_MOST_SHOWN_FEATURES = 50
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠']|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?")
#: A spreadsheet rewrites such text as a number or a date, unless it is a short whole number.
_REWRITTEN = re.compile(r"(?!(0|-?[1-9]\d{0,9})$)[\d\s.,:/%eE+-]*\d[\d\s.,:/%eE+-]*")


def fingerprint(source: Source) -> str:
    """A digest of the names and cells as they were read, whatever the encoding, separator or line ends."""
    digest = hashlib.sha256()
    for column in source.grid.columns:
        cells = pa.ListArray.from_arrays([0, source.n_rows], column.text)
        digest.update(f"\x1e{column.name}\x1e".encode())
        digest.update(pc.binary_join(cells, "\x1f")[0].as_buffer())
    return digest.hexdigest()[:16]


def review_cells(
    source: Source,
    found: Audit,
    rows: Ints | None = None,
    context: Context | None = None,
    guarded: bool = True,
) -> tuple[list[str], list[list[str]]]:
    """The review's header, and a line for each of these rows of the audited table, by default its suspects.

    The header starts with `COLUMNS`, and each decision is empty. With `guarded`, which CSV needs, text
    that a spreadsheet would run or rewrite gets a leading apostrophe.
    """
    rows = found.suspects if rows is None else rows
    positions, table_id = source.positions[rows], fingerprint(source)
    shown = _shown_columns(source, found)
    guard, guard_label = (_guarded, guarded_label) if guarded else (str, str)
    classes = [guard_label(category_text(label)) for label in found.table.schema.classes]
    header = [*COLUMNS]
    for name in map(guard, shown):
        taken = {folded(other) for other in header}
        while folded(name) in taken or _STAMP.match(name):
            name = f"data: {name}"
        header.append(name)
    header.append(f"tabsift-review-v{VERSION}:{table_id}:{quote(source.target, safe='')}")
    facts = (positions, found.table.labels[rows], found.rivals(rows), found.scores[rows])
    lines = zip(
        *(fact.tolist() for fact in facts),
        found.reasons(rows, context),
        source.text(positions, shown),
        strict=True,
    )
    return header, [
        [
            str(row),
            "",
            classes[label],
            classes[rival],
            f"{score:.3f}",
            str(reason),
            *map(guard, cells),
            _tie(row, table_id),
        ]
        for row, label, rival, score, reason, cells in lines
    ]


def write_review(
    path: PathLike, source: Source, found: Audit, rows: Ints, context: Context, force: bool = False
) -> None:
    """Write `review_cells` in the format of the path's extension."""
    is_workbook = Path(path).suffix.lower() == ".xlsx"  # Its cells have types, so text stays text.
    header, lines = review_cells(source, found, rows, context, guarded=not is_workbook)
    write_cells(path, header, list(zip(*lines, strict=True)) or [()] * len(header), force)


def guarded_label(label: str) -> str:
    """A label as a CSV review spells it, so that it comes back from a spreadsheet unchanged."""
    return f"'{label}" if _REWRITTEN.fullmatch(label) else _guarded(label)


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _tie(row: int, table_id: str) -> str:
    return f"r{row}-{table_id[:8]}"


def _shown_columns(source: Source, found: Audit) -> list[str]:
    """Every column but the target, less the least important features of a wide table."""
    features = found.table.schema.names
    hidden = {
        features[i] for i in np.argsort(-found.assessment.importance, kind="stable")[_MOST_SHOWN_FEATURES:]
    }
    return [name for name in source.names if name != source.target and name not in hidden]


@dataclass(frozen=True)
class Decisions:
    """A reviewer's decisions by data row."""

    keep: list[int]
    relabel: dict[int, str]
    drop: list[int]
    undecided: list[int]


@dataclass(frozen=True)
class Review:
    """A review file as it came back: for each line its row, decision, suggested label, tie and label."""

    name: str
    table_id: str
    target: str
    lines: list[tuple[str, ...]]

    @classmethod
    def read(cls, path: PathLike) -> "Review":
        names, columns = read_cells(path)
        stamps = [stamp for name in names if (stamp := _STAMP.fullmatch(name.strip()))]
        if not stamps:
            raise InputError(
                f"{path} is not a review, or has lost its tabsift-review column. "
                "Make one with `tabsift audit FILE --suspects REVIEW.csv`, and name it after the table."
            )
        if int(stamps[0][1]) != VERSION:
            raise InputError(
                f"{path} is a review of version {stamps[0][1]}, and this tabsift reads version {VERSION}."
            )
        by_name = {folded(name): cells for name, cells in zip(names, columns, strict=True)}
        needed = ("row", "decision", "suggested", folded(stamps[0][0]))
        if absent := [repr(name) for name in needed if name not in by_name]:
            raise InputError(f"{path} has lost its column {listing(absent)}.")
        table_id, _, target = stamps[0][2].partition(":")
        given = by_name.get("label", [""] * len(columns[0]))
        lines = zip(*(by_name[name] for name in needed), given, strict=True)
        return cls(str(path), table_id, unquote(target), list(lines))

    def decisions(self, source: Source, new_classes: bool = False) -> Decisions:
        """The decisions, once sure that they were made for this table."""
        if fingerprint(source) != self.table_id:
            raise InputError(
                f"{self.name} was made for another table than {source.name}, or the table has changed since. "
                "Use the file that was audited, with the same reading options, or audit this one."
            )
        if source.target != self.target:
            raise InputError(f"{self.name} reviews the column {self.target!r}, not {source.target!r}.")
        classes = [category_text(label) for label in source.table.schema.classes]
        decided: dict[int, tuple[str, str]] = {}
        seen = set()
        code_at = np.full(source.n_rows, -1)
        code_at[source.positions] = source.table.labels
        for typed_row, typed_decision, typed_label, tie, given in self.lines:
            if not (typed_row.strip() or typed_decision.strip()):
                continue
            seen.add(row := self._row(typed_row, tie, source.n_rows))
            where, decision = f"Row {row} in {self.name}", folded(typed_decision)
            if decision and decision not in DECISIONS:
                raise InputError(
                    f"{where} has the decision {typed_decision!r}. {suggestion(decision, DECISIONS)}"
                )
            label = _label(typed_label, classes, new_classes, where) if decision == "relabel" else ""
            if decision != "drop" and _known_class(given, classes) not in (
                None,
                classes[code_at[row]],
                label,
            ):
                raise InputError(
                    f"{where} has its 'label' changed to {given!r}. To relabel a row, put the new label "
                    "under 'suggested' and relabel under 'decision'."
                )
            if decision and decided.setdefault(row, (decision, label)) != (decision, label):
                raise InputError(f"{where} appears twice, with different decisions.")
        keep, relabel, drop = (
            sorted(row for row in decided if decided[row][0] == name) for name in DECISIONS
        )
        return Decisions(keep, {row: decided[row][1] for row in relabel}, drop, sorted(seen - set(decided)))

    def _row(self, typed: str, tie: str, n_rows: int) -> int:
        if (
            not (tied := re.fullmatch(rf"r(\d{{1,12}})-{self.table_id[:8]}", tie.strip()))
            or int(tied[1]) >= n_rows
        ):
            raise InputError(
                f"The line for row {typed!r} in {self.name} does not belong to this review: its last cell is "
                f"{tie!r}. To review more rows, audit again with --top."
            )
        # A spreadsheet may add zero decimals, or group the digits.
        if tied[1] not in (
            re.sub(r"\D", "", spelled) for spelled in (typed, re.sub(r"[.,]0*\s*$", "", typed))
        ):
            raise InputError(
                f"The line for row {typed!r} in {self.name} was made for row {tied[1]}. "
                "Were only some of the columns sorted?"
            )
        return int(tied[1])


def _known_class(typed: str, classes: Sequence[str]) -> str | None:
    """The class that a cell means, with or without its guard, despite case, spaces, or 3.0 for 3."""
    bare = typed.strip().removeprefix("'")
    if typed == guarded_label(bare) and bare in classes:
        return bare
    for spelled in (typed, bare, re.sub(r"(?<=\d)[.,]0+$", "", bare)):
        if (known := match_name(spelled, classes)) is not None:
            return known
    return None


def _label(typed: str, classes: Sequence[str], new_classes: bool, where: str) -> str:
    if not (bare := typed.strip().removeprefix("'")):
        raise InputError(f"{where} is to be relabelled, but its 'suggested' cell is empty.")
    if (known := _known_class(typed, classes)) is not None:
        return known
    if not new_classes:
        raise InputError(
            f"{where} is to become {bare!r}, which is not a class of the table. "
            f"{suggestion(bare, classes)} To allow it, add --new-classes."
        )
    return bare
