"""A file that has been read: its table for the methods, and its cells for the way back out."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from tabsift.io.formats import keeps_format, write_edit, write_grid
from tabsift.io.grid import Cells, Decision, Edit, Grid, find_name, free_name
from tabsift.io.output import PathLike
from tabsift.io.relabelling import relabelled
from tabsift.runtime.arrays import Ints
from tabsift.runtime.findings import Finding
from tabsift.table import Kind, Table
from tabsift.table.findings import reading_findings, unlabelled_finding


def digest_of(columns: Iterable[tuple[str, Iterable[Any]]]) -> str:
    """Of named columns, each given as Arrow arrays of text. How a column is cut up makes no difference."""
    digest = hashlib.sha256()
    for name, parts in columns:
        for at, text in enumerate(parts):
            digest.update(b"\x1f" if at else f"\x1e{name}\x1e".encode())
            digest.update(
                pc.binary_join(pa.ListArray.from_arrays([0, len(text)], text), "\x1f")[0].as_buffer()
            )
    return digest.hexdigest()[:16]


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
        The columns that name rows.
    remembered
        The options that it was read with, for `ReadOptions.recalling`.
    ignored
        The columns that are absent from everything but `grid` and a corrected copy.
    ignores_groups
        Whether one of them would have been the group.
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
    ignored: frozenset[str] = frozenset()
    ignores_groups: bool = False

    @property
    def names(self) -> list[str]:
        """Every column that is not ignored, in the file's order."""
        return [name for name in self.grid.names if name not in self.ignored]

    @property
    def n_rows(self) -> int:
        return self.grid.n_rows

    @property
    def n_labelled(self) -> int:
        return self.n_rows - len(self.unlabelled)

    @property
    def class_counts(self) -> Ints:
        return self.table.class_counts

    @property
    def decisions(self) -> list[Decision]:
        return self.grid.decisions

    @property
    def fingerprint(self) -> str:
        """A digest of the file's names and cells, whatever its encoding, separator or line ends."""
        return digest_of((c.name, [c.raw_text]) for c in self.grid.columns if c.position is not None)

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
        if self.ignores_groups:
            message = "An ignored column is an identifier that repeats, so held-out scores may be too kind."
            found.append(Finding("reading", message, advice="Give it to --group too, or give --group none."))
        if len(self.unlabelled):
            found.append(unlabelled_finding(self.unlabelled.tolist()))
        return found

    def places(self, rows: Ints) -> Ints:
        """Where these data rows are in `grid`."""
        return rows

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

        Without `columns` and `extra` it is a corrected copy, which has the ignored columns too. In the
        file's own format, such a copy differs from the file in the dropped rows and new labels alone.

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
        chosen = self._rows(rows)
        grid = replace(self.grid, output=self.target, output_is_numeric=self.table.is_numeric)
        labels, examples = relabelled(grid, relabel) if relabel else (grid.columns[0], {})
        is_copy = columns is None and not extra
        if is_copy and keeps_format(grid, path) and (np.diff(chosen) > 0).all():
            change = Edit(chosen, np.setdiff1d(np.arange(self.n_rows), chosen), labels, examples)
            write_edit(grid, change, path, force)
            return
        kept = set(grid.names if is_copy else (column.name for column in self._columns(columns)))
        written = [
            self._with_role(labels if column.name == labels.name else column).take(chosen)
            for column in grid.columns
            if column.name in kept or (column.name == grid.weights and column.name not in self.ignored)
        ]
        for name, values in (extra or {}).items():
            written.append(Cells.of(free_name(name, [column.name for column in written]), values))
            if len(written[-1].stored) != len(chosen):
                raise ValueError(f"The new column {name!r} needs one value for each row written.")
        write_grid(replace(grid, columns=written), path, force)

    def _with_role(self, column: Cells) -> Cells:
        return replace(column, kind=Kind.IDENTIFIER) if column.name in self.identifiers else column

    def _rows(self, rows: ArrayLike | None) -> Ints:
        return np.arange(self.n_rows) if rows is None else np.asarray(rows, dtype=np.intp)

    def _columns(self, names: Sequence[str] | None) -> list[Cells]:
        by_name = {column.name: column for column in self.grid.columns}
        wanted = self.names if names is None else names
        return [by_name.get(name) or by_name[find_name(name, self.names, "column")] for name in wanted]
