"""A file that has been read: its table for the methods, and its cells for the way back out."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from tabsift.io.formats import write_grid
from tabsift.io.grid import Cells, Decision, Grid, find_name, match_name
from tabsift.io.output import PathLike
from tabsift.runtime.arrays import Ints
from tabsift.runtime.findings import Finding
from tabsift.table import Table
from tabsift.table.cells import category_text
from tabsift.table.findings import reading_findings, unlabelled_finding


@dataclass(frozen=True, eq=False)
class Source:
    """A table and the cells that it was read from. Row positions count data rows from 0.

    Attributes
    ----------
    name
        The path as it was given, or "standard input".
    target, target_reason
        The column of labels and why it was chosen. Both are empty in rows to predict that have no labels.
    table
        The labelled rows, or every row of a file to predict.
    positions
        The data row of each row of `table`.
    unlabelled
        The data rows that have no label.
    identifiers
        The columns that name rows, ignored or not.
    remembered
        The options that it was read with, for `ReadOptions.recalling`.
    """

    name: str
    target: str
    target_reason: str
    table: Table
    positions: Ints
    unlabelled: Ints
    identifiers: list[str]
    grid: Grid
    remembered: dict[str, Any] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """Every column, in the file's order."""
        return self.grid.names

    @property
    def n_rows(self) -> int:
        return self.grid.n_rows

    @property
    def decisions(self) -> list[Decision]:
        return self.grid.decisions

    @property
    def fingerprint(self) -> str:
        """A digest of the names and cells as they were read, whatever the encoding, separator or line ends."""
        digest = hashlib.sha256()
        for column in self.grid.columns:
            cells = pa.ListArray.from_arrays([0, self.n_rows], column.text)
            digest.update(f"\x1e{column.name}\x1e".encode())
            digest.update(pc.binary_join(cells, "\x1f")[0].as_buffer())
        return digest.hexdigest()[:16]

    @property
    def carried(self) -> list[str]:
        """The columns that travel with selected rows though they are no features, or not kept as such."""
        roles = self.table.rows.group_name, self.table.rows.time_name, self.table.rows.weight_name
        return list(dict.fromkeys([*self.identifiers, *(name for name in roles if name in self.names)]))

    @property
    def findings(self) -> list[Finding]:
        """What reading chose or left out that the user may have meant otherwise."""
        found = [Finding("reading", decision.sentence) for decision in self.decisions if decision.notable]
        task = self.table.schema.target.task
        found.append(
            Finding(
                "reading", f"Target: {self.target!r} ({self.target_reason}), read as {task}.", (self.target,)
            )
        )
        found += reading_findings(self.table)
        if len(self.unlabelled):
            found.append(unlabelled_finding(self.unlabelled.tolist()))
        return found

    def text(self, rows: ArrayLike | None = None, names: Sequence[str] | None = None) -> list[list[str]]:
        """One list of cells for each row, as they were read, in the order of `names`."""
        chosen = self._rows(rows)
        cells = [column.take(chosen).text.to_pylist() for column in self._columns(names)]
        return [[column[row] for column in cells] for row in range(len(chosen))]

    def write(
        self,
        path: PathLike,
        rows: ArrayLike | None = None,
        columns: Sequence[str] | None = None,
        relabel: Mapping[int, Any] | None = None,
        extra: Mapping[str, Iterable[Any]] | None = None,
        force: bool = False,
    ) -> None:
        """Write rows and columns with their cells as they were read, in the format of the path's extension.

        Parameters
        ----------
        rows
            Data rows, in the order to write them. The default is all.
        columns
            Names, which are written in the file's order. The default is all.
        relabel
            New labels by data row.
        extra
            New columns, with one value for each row written. A name that is taken gets a number.
        """
        chosen, kept = self._rows(rows), {column.name for column in self._columns(columns)}
        written = [
            (_relabelled(column, relabel) if relabel and column.name == self.target else column).take(chosen)
            for column in self.grid.columns
            if column.name in kept
        ]
        for name, values in (extra or {}).items():
            free = next(n for n in (name, *(f"{name}_{i}" for i in range(2, len(kept) + 3))) if n not in kept)
            written.append(Cells.of(free, values))
            if len(written[-1].stored) != len(chosen):
                raise ValueError(f"The new column {name!r} needs one value for each row written.")
        write_grid(replace(self.grid, columns=written, output=self.target), path, force)

    def _rows(self, rows: ArrayLike | None) -> Ints:
        return np.arange(self.n_rows) if rows is None else np.asarray(rows, dtype=np.intp)

    def _columns(self, names: Sequence[str] | None) -> list[Cells]:
        by_name = {column.name: column for column in self.grid.columns}
        wanted = by_name if names is None else names
        return [by_name.get(name) or by_name[find_name(name, self.names, "column")] for name in wanted]


def _relabelled(column: Cells, relabel: Mapping[int, Any]) -> Cells:
    """The labels with some replaced. A class that the file has is copied from one of its cells."""
    examples = column.values.dropna().drop_duplicates()
    text = column.text
    row_of = {category_text(label): row for row, label in examples.items()}
    # Of a class's spellings, prefer the one by which it is known.
    row_of |= {label: row for label in row_of if (row := text.index(label).as_py()) >= 0}
    row_of = {text[row].as_py(): row for row in row_of.values()} | row_of
    n_rows = len(text)
    new: list[str] = []
    sources = np.arange(n_rows)
    for position, label in relabel.items():
        spelled = category_text(label)
        if spelled not in row_of:
            if known := match_name(spelled, list(row_of)):
                row_of[spelled] = row_of[known]
            else:
                row_of[spelled] = n_rows + len(new)
                new.append(spelled)
        sources[position] = row_of[spelled]
    if not new:
        return column.take(sources)
    try:
        stored = pa.concat_arrays([column.stored, pa.array(new).cast(column.stored.type)])
    except pa.ArrowException:  # The new class does not fit the stored type.
        stored = pa.concat_arrays([text, pa.array(new)])
    numbers = pd.to_numeric(pd.Series(new), errors="coerce")
    if column.values.dtype.kind in "iuf" and numbers.notna().all():
        meaning = pd.concat([column.values, numbers], ignore_index=True)
    else:
        labels = column.values.astype("category").cat.rename_categories(category_text).cat
        labels = labels.add_categories([label for label in new if label not in labels.categories])
        meaning = pd.concat([labels, pd.Series(new, dtype=labels.dtype)], ignore_index=True)
    return replace(column, stored=stored, meaning=meaning).take(sources)
