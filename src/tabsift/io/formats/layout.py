"""Find the table among a sheet's titles, notes, empty rows and totals."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io.grid import Cells, Decision, Grid
from tabsift.io.options import ReadOptions
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table.kinds import MISSING_MARKERS
from tabsift.table.values.numbers import read_numbers
from tabsift.table.values.units import named_unit
from tabsift.table.written import PLAINLY, Written

#: The layout is judged on this many rows and columns.
_SAMPLE, _SAMPLE_COLUMNS = 200, 50
_FEWEST_SUMMED = 10
_BRACKETED = re.compile(r"\(.*\)|\[.*\]|[-–—]*")
_FIGURE = re.compile(r"[\W\d]*\d(?:[eE][+-]?\d+)?\W*")
_TOTALS = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt(ergebnis)?|average|mean|median)( ?\(.*\))?:?",
    re.IGNORECASE,
)


def find_table(columns: list[Any], options: ReadOptions, widths: Ints | None = None) -> Grid:
    """Name the columns and keep the rows of data. `widths` counts the cells of rows that can be ragged."""
    if not columns or not len(rows := _filled_rows(columns)):
        raise InputError("It is empty.")
    sheet = _Sheet(columns, widths)
    header = sheet.find_header(rows) if options.header_row is None else options.header_row - 1
    if options.header_row and header not in rows:
        raise InputError(f"Row {options.header_row} is empty, so it cannot be the --header-row.")
    if options.header_row is None and sheet.is_data(header, rows[rows > header]):
        rows, header = rows[rows >= header], -1
    if header < 0:
        names = [f"column{position + 1}" for position in range(len(columns))]
        decisions = [Decision("header", "none, so the columns are named by number", "--header-row", True)]
    else:
        names = [" ".join((column[header].as_py() or "").split()) for column in columns]
        above = f", below {counted(int((rows < header).sum()), 'row')} of titles" if rows[0] < header else ""
        decisions = [Decision("header", f"row {header + 1}{above}", "--header-row", bool(above))]

    rows = rows[rows > header]
    if n_empty := len(rows) and int(rows[-1] - max(header + 1, rows[0] * (header < 0)) + 1 - len(rows)):
        decisions.append(Decision("empty rows", f"{n_empty:,} skipped, and not counted as data rows", ""))
    units: dict[int, str] = {}
    if options.totals != "keep":
        for what, left_out in sheet.extras(header, rows, options.totals == "drop").items():
            if len(left_out):
                rows = rows[~np.isin(rows, left_out)]
                if what == "units":
                    units = {
                        j: named_unit(column[left_out[0]].as_py() or "") for j, column in enumerate(columns)
                    }
                numbers = listing([row + 1 for row in sorted(left_out)])
                decisions.append(Decision(what, f"row {numbers} left out", "--totals keep", True))
    if len(rows):
        sheet.check_widths(header if header >= 0 else rows[0], rows)

    unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    kept = []
    for position, (name, column) in enumerate(zip(names, columns, strict=True)):
        cells = column[rows[0] : rows[-1] + 1] if unbroken else column.take(rows)
        if (name and header >= 0) or _filled(cells).any():
            # Below a % in a row of units, 12 is read as 12, so it is no percentage in the sense of 12%.
            written = PLAINLY if units.get(position, "") in ("", "%") else Written(units[position])
            kept.append(Cells(name or f"unnamed {position + 1}", cells, position=position, written=written))
    return Grid(kept, decisions, rows)


class _Sheet:
    def __init__(self, columns: list[Any], widths: Ints | None) -> None:
        self.columns, self.widths = columns, widths
        half = _SAMPLE_COLUMNS // 2
        self.sampled = columns if len(columns) <= _SAMPLE_COLUMNS else columns[:half] + columns[-half:]
        self.seen: dict[int, tuple[str, ...]] = {}

    def filled(self, rows: Any) -> Ints:
        """How many cells of each row hold something."""
        chosen = pa.array(np.atleast_1d(rows), pa.int64())
        return np.sum([_filled(column.take(chosen)) for column in self.columns], axis=0)

    def cells(self, rows: Any) -> list[list[str]]:
        """The sampled columns' trimmed cells in these rows."""
        chosen = np.asarray(rows, dtype=np.intp).tolist()
        if new := [row for row in chosen if row not in self.seen]:
            taken = (column.take(pa.array(new)).to_pylist() for column in self.sampled)
            trimmed = ([(cell or "").strip() for cell in column] for column in taken)
            self.seen.update(zip(new, zip(*trimmed, strict=True), strict=True))
        return [[self.seen[row][position] for row in chosen] for position in range(len(self.sampled))]

    def row(self, row: int) -> list[str]:
        return [cell for (cell,) in self.cells([row])]

    def find_header(self, rows: Ints) -> int:
        """The first row that spans the columns which the rows further down fill."""
        head = rows[:_SAMPLE]
        filled = np.array([[bool(cell) for cell in column] for column in self.cells(head)]).T
        used = filled[len(head) // 2 :].mean(axis=0) >= 0.3
        spans = filled[:, used]
        if used.sum() > 2:  # An index column often has no name.
            spans[:, 0] = True
        wide = spans.sum(axis=1) > 0.7 * used.sum()
        first = int(wide.argmax())
        # Export details in a narrow table are as wide as it is, but stand apart from it.
        for index in range(first + 1, min(first + 12, len(head) - 2)):
            apart = head[index] > head[index - 1] + 1 or self.row(head[index - 1])[0].startswith("# ")
            if apart and wide[index] and self.names_figures(head[index], head[index + 1 :]):
                return int(head[first if self.row(head[index]) == self.row(head[first]) else index])
        if first and self.filled(head[first - 1])[0] > 1 and self.is_data(head[first], head[first + 1 :]):
            first -= 1  # A header with names missing.
        return int(head[first])

    def figures(self, rows: Ints) -> list[bool]:
        """Which columns hold numbers or dates in these rows."""
        known = [[cell for cell in column if _is_known(cell)] for column in self.cells(rows[:40])]
        return [sum(map(_is_figure, column)) > 0.8 * len(column) for column in known]

    def names_figures(self, row: int, below: Ints) -> bool:
        """Whether the row has only words above the columns of figures, and is like no row below it."""
        cells, figures = self.row(row), self.figures(below)
        above = [cell for cell, figure in zip(cells, figures, strict=True) if figure]
        if any(map(_is_figure, above)) or not any(map(_is_known, above)):
            return False
        columns = zip(cells, self.cells(below[:_SAMPLE]), strict=True)
        return not any(_is_known(cell) and cell in column for cell, column in columns)

    def is_data(self, row: int, below: Ints) -> bool:
        """Whether a row is like those below it: figures above figures, and categories that recur."""
        cells = self.row(row)
        below = below[:_SAMPLE]
        below = below[~np.isin(below, self.copies(row, below))]
        counting = [cell for cell in cells if cell] in (
            [str(n) for n in range(s, s + sum(map(bool, cells)))] for s in (0, 1)
        )
        if len(below) < 2 or counting or not cells[-1]:
            return False
        votes: Counter[str] = Counter()
        for cell, column, figure in zip(cells, self.cells(below), self.figures(below), strict=True):
            if _is_known(cell) and figure:
                votes["figure" if _is_figure(cell) else "name"] += 1
            elif _is_known(cell) and any(column):
                votes[
                    "recurs" if cell in column else "new" if len(set(column)) < len(column) / 2 else "unique"
                ] += 1
        alike = votes["figure"] + votes["recurs"]
        return (
            not votes["name"]
            and alike > 4 * votes["new"] + votes["unique"]
            and votes["recurs"] >= 2 * votes["new"]
        )

    def copies(self, row: int, rows: Ints) -> Ints:
        """Those of `rows` that repeat this row."""
        for column in self.sampled:
            same = pc.equal(column.fill_null(""), column[row].as_py() or "")
            if not len(rows := rows[np.asarray(same, dtype=bool)[rows]]):
                break
        return rows

    def extras(self, header: int, rows: Ints, drop_last: bool) -> dict[str, Any]:
        """The rows below the header that are not data, by what they are."""
        found: dict[str, Any] = {"units": [], "totals": [], "notes": []}
        if len(rows) < 3:
            return found
        figures = self.figures(rows[1:-1])
        if header >= 0:
            found["repeated header"] = self.copies(header, rows)
            if len(rows) > 5 and self._is_units(rows[0], rows[1:]):
                found["units"].append(rows[0])
        for index in range(len(rows) - 1, max(1, len(rows) - 20), -1):
            row = rows[index]
            if self._is_totals(row, rows[:index], figures):
                found["totals"].append(row)
            elif self._is_note(row, rows[: index + 1], figures):
                found["notes"].append(row)
            else:
                if drop_last and not found["totals"]:
                    found["totals"].append(row)
                break
        return found

    def _is_units(self, row: int, below: Ints) -> bool:
        """Whether a first row describes the columns. A row of data can have a word among its figures too."""
        cells = self.row(row)
        if set(cells) <= {"", "-"}:
            return len(self.sampled) == len(self.columns)
        if not self.names_figures(row, below):
            return False
        figures = self.figures(below)
        above = [cell for cell, figure in zip(cells, figures, strict=True) if figure]
        beside = [cell for cell, figure in zip(cells, figures, strict=True) if not figure]
        has_no_label = all(map(_BRACKETED.fullmatch, beside))
        names_units = all(_BRACKETED.fullmatch(cell) or named_unit(cell) for cell in above)
        describes_all = len(set(above)) > 1 and all(map(_is_known, above))
        return has_no_label or names_units or describes_all

    def _is_totals(self, row: int, above: Ints, figures: list[bool]) -> bool:
        words = [
            (j, cell) for j, cell in enumerate(self.row(row)) if _is_known(cell) and not _is_figure(cell)
        ]
        words = [(j, cell) for j, cell in words if cell[0] != "="]
        if not words:
            return self._holds_sums(row, above)
        if len(words) != 1 or not _TOTALS.fullmatch(words[0][1]):
            return False
        position, word = words[0]
        recurs = self.sampled[position].take(above).index(word).as_py() >= 0
        # A row that fills every column, its label too, is data unless its word stands among figures.
        return not recurs and (figures[position] or self.filled(row)[0] < self.filled(above[:_SAMPLE]).max())

    def _holds_sums(self, row: int, above: Ints) -> bool:
        """Whether each figure of a row is the sum of its column, and one is far too large to be data."""
        figures = [position for position, cell in enumerate(self.row(row)) if _is_figure(cell)]
        last = self.cells([*above[-_FEWEST_SUMMED:], row])
        if len(above) < _FEWEST_SUMMED or not any(_stands_out(last[position]) for position in figures):
            return False
        return all(_is_sum(self.sampled[position].take(np.append(above, row))) for position in figures)

    def _is_note(self, row: int, rows: Ints, figures: list[bool]) -> bool:
        """Whether a last row is a lone remark, and not a row of data with cells missing."""
        if sum(map(bool, self.row(row))) > 1:
            return False
        filled = self.filled(rows := rows[-_SAMPLE:])
        if filled[-1] > 1 or np.median(filled) < 2:
            return False
        position, cell = max(enumerate(self.row(row)), key=lambda found: found[1])
        last_full = rows[filled > 1][-1]
        apart = row - last_full > (rows > last_full).sum()
        remark = cell.startswith(("#", "```", "\x1a", "(", "*")) or ": " in cell
        return _is_known(cell) and not _is_figure(cell) and bool(apart or remark or figures[position])

    def check_widths(self, header: int, rows: Ints) -> None:
        """Refuse a row that has too few cells, or a filled cell too many."""
        if self.widths is None:
            return
        width = self.widths[header]
        named = max(j for j, column in enumerate(self.columns) if (column[header].as_py() or "").strip()) + 1
        ragged = self.widths[rows] < named
        if width > named and (self.widths[rows] == named).mean() > 0.5:
            width = named
        for column in self.columns[width:]:
            ragged |= _filled(column)[rows]
        # A stray separator shifts a row's cells, even if that pushes out only an empty one.
        if (self.widths[rows] == width).mean() > 0.5:
            wider = self.widths[rows] > width
            ragged[wider] |= self.filled(rows[wider]) < width
        if ragged.any():
            row = rows[ragged.argmax()]
            others = f" In all, {ragged.sum():,} rows differ." if ragged.sum() > 1 else ""
            raise InputError(
                f"Row {row + 1:,} has {counted(self.widths[row], 'cell')}, but row {header + 1} has "
                f"{width}.{others} Quote any cell that holds the separator, "
                "or check --separator and --header-row."
            )


def _stands_out(cells: list[str]) -> bool:
    *others, last = (float(re.sub(r"\D", "", re.sub(r"[.,]\d*\D*$", "", cell)) or 0) for cell in cells)
    return last > 3 * max(others)


def _is_sum(text: Any) -> bool:
    readings = read_numbers(pc.utf8_trim_whitespace(text.fill_null("")))
    return any(np.isclose(np.nansum(under[:-1]), under[-1], rtol=1e-4) for under in readings.under.values())


def _filled_rows(columns: list[Any]) -> Ints:
    is_filled = _filled(columns[0])
    for column in columns[1:]:
        if not len(empty := np.flatnonzero(~is_filled)):
            break
        is_filled[empty] = _filled(column.take(empty))
    return np.flatnonzero(is_filled)


def _filled(column: Any) -> Mask:
    written = np.asarray(pc.binary_length(column).fill_null(0)) > 0
    return written & ~np.asarray(pc.utf8_is_space(column).fill_null(False))


def _is_known(cell: str) -> bool:
    return cell.lower() not in MISSING_MARKERS


@lru_cache(4096)
def _is_figure(cell: str) -> bool:
    return len(cell) < 40 and _FIGURE.fullmatch(cell) is not None
