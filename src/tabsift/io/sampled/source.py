"""A large table that has been sampled: the sample for the methods, and every row for the way back out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from tabsift.io.dataset import Block, Dataset
from tabsift.io.formats import check_streamed_output, write_blocks
from tabsift.io.formats.columnar import check_labels_fit, grid_of
from tabsift.io.grid import Cells, Grid
from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.relabelling import relabelled
from tabsift.io.sampled.decoding import Decoder
from tabsift.io.sampled.keys import Units
from tabsift.io.source import Source, digest_of
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import InputError
from tabsift.runtime.findings import Finding


@dataclass(frozen=True, eq=False, kw_only=True)
class SampledSource(Source):
    """A `Source` whose `table` and `grid` hold a sample. Rows go by their numbers in the whole table.

    Attributes
    ----------
    sample
        The rows of `grid`, as they are stored.
    census
        The rows of each class in the whole table.
    """

    dataset: Dataset
    options: ReadOptions
    sample: Block
    units: Units
    census: Ints
    _fetched: list[Block] = field(default_factory=list)

    @property
    def n_rows(self) -> int:
        return self.dataset.n_rows

    @property
    def class_counts(self) -> Ints:
        return self.census

    @cached_property
    def fingerprint(self) -> str:
        """The same as that of these rows read whole, so a review does not depend on the sample."""

        def texts(name: str) -> Iterator[Any]:
            for block in self.dataset.blocks([name]):
                yield Cells(name, block.table[name].combine_chunks()).raw_text

        return digest_of((name, texts(name)) for name in self.dataset.schema.names)

    @property
    def findings(self) -> list[Finding]:
        message = (
            f"The table has {self.n_rows:,} rows, so tabsift learns from a sample of {self.table.n_rows:,} "
            "(to override: --sample). What it says about leaks, copies and conflicts comes from the sample."
        )
        return [Finding("reading", message), *super().findings]

    @property
    def decoder(self) -> Decoder:
        """Reads further rows as the sample was read, without their roles."""
        return Decoder(self.table.schema, self.options)

    def check_output(self, path: PathLike | None) -> None:
        """Fail now, before any long work, if rows could not be streamed to `path`."""
        if path is not None:
            check_streamed_output(path)

    def refuse(self, what: str, instead: str = "") -> InputError:
        """The error for something that needs every row in memory."""
        whole = f"if memory allows, give --sample {self.n_rows} to read it whole."
        return InputError(
            f"{what} needs the whole table in memory, and {self.name} is streamed. "
            + (f"{instead}, or {whole}" if instead else f"I{whole[1:]}")
        )

    def places(self, rows: Ints) -> Ints:
        return self.sample.positions.searchsorted(rows)

    def fetch(self, rows: Ints) -> Block:
        """These rows as they are stored. The last ones that had to be read from disk are kept."""
        wanted = np.unique(rows)
        if len(others := wanted[~_holds(self.sample, wanted)]) and not any(
            _holds(block, others).all() for block in self._fetched
        ):
            block = self.dataset.take(others)
            self._fetched[:] = [Block(others, block.table.combine_chunks())]
        outside = [block.take(block.positions.searchsorted(others)) for block in self._fetched]
        found = Block.joined([self.sample.take(self.places(np.setdiff1d(wanted, others))), *outside])
        order = np.argsort(found.positions)
        return found.take(order[wanted.searchsorted(rows)])

    def text(self, rows: ArrayLike | None = None, names: Sequence[str] | None = None) -> list[list[str]]:
        block = self.fetch(self._rows(rows))
        grid = grid_of(block.table, block.positions, self.n_rows)
        return Source.text(replace(self, grid=grid), np.arange(grid.n_rows), names)

    def write(
        self,
        path: PathLike,
        rows: ArrayLike | None = None,
        columns: Sequence[str] | None = None,
        relabel: Mapping[int, Any] | None = None,
        extra: Mapping[str, Iterable[Any]] | None = None,
        force: bool = False,
    ) -> None:
        """As `Source.write`, block by block. The rows ascend, and those to relabel are in the sample."""
        assert not extra
        names = {c.name for c in (self.grid.columns if columns is None else self._columns(columns))}
        stored = [name for name in self.dataset.schema.names if name in names]
        changed, labels = self._new_labels(relabel or {})

        def grids() -> Iterator[Grid]:
            chosen = self._rows(rows)
            for block in self.dataset.picks(chosen, stored) if len(chosen) else [self.fetch(chosen)]:
                table = block.table.select(stored).replace_schema_metadata(self.dataset.schema.metadata)
                if len(changed) and len(block.positions):
                    table = self._with_labels(Block(block.positions, table), changed, labels)
                grid = grid_of(table, block.positions, self.n_rows)
                yield replace(grid, columns=[column for column in grid.columns if column.name in names])

        write_blocks(grids(), path, force, self.dataset.codec)

    def _new_labels(self, relabel: Mapping[int, Any]) -> tuple[Ints, Any]:
        """The rows to relabel, ascending, and their labels as the table stores such labels."""
        rows = np.array(sorted(relabel), dtype=np.intp)
        grid = replace(self.grid, output=self.target, output_is_numeric=self.table.is_numeric)
        places = self.places(rows)
        labels = relabelled(grid, {int(at): relabel[row] for at, row in zip(places, rows, strict=True)})[0]
        check_labels_fit(labels, grid)
        return rows, labels.take(places).stored

    def _with_labels(self, block: Block, rows: Ints, labels: Any) -> Any:
        here = block.positions[block.among(rows)]
        n_rows, table = len(block.positions), block.table
        sources = np.arange(n_rows)
        sources[block.positions.searchsorted(here)] = n_rows + np.arange(len(here))
        both = pa.concat_arrays([*table[self.target].chunks, labels.take(rows.searchsorted(here))])
        at = table.column_names.index(self.target)
        return table.set_column(at, table.field(at), both.take(sources))


def _holds(block: Block, rows: Ints) -> Any:
    return block.positions.take(block.positions.searchsorted(rows), mode="clip") == rows
