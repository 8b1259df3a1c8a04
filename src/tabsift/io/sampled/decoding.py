"""Blocks of a large table, in the terms that were learned from its sample."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from tabsift.io.dataset import Block
from tabsift.io.formats.columnar import grid_of
from tabsift.io.matching import match_grid
from tabsift.io.options import ReadOptions
from tabsift.io.sampled.keys import Units
from tabsift.io.source import Source
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import InputError
from tabsift.table import Roles, Schema, Table, Task
from tabsift.table.roles import row_info

_NAMED_ROWS = re.compile(r"(?<=row )\d[\d, ]*?(?=( and [\d,]+ more)? \(counted from 0\))")


@contextmanager
def renumbered(positions: Ints) -> Iterator[None]:
    """Make an error about these rows name them by their numbers in the whole table."""

    def in_whole(found: re.Match[str]) -> str:
        return ", ".join(str(positions[int(row.replace(",", ""))]) for row in found[0].split(", "))

    try:
        yield
    except InputError as error:
        raise InputError(_NAMED_ROWS.sub(in_whole, str(error))) from error


@dataclass(frozen=True, eq=False)
class Decoder:
    """Turns a block into a table of its labelled rows. It is small, so that it can travel to workers.

    Attributes
    ----------
    units
        Gives the rows their ``units``, as keys that hold across blocks.
    time, weight
        The columns that hold them, or empty.
    """

    schema: Schema
    options: ReadOptions
    units: Units = field(default_factory=Units)
    time: str = ""
    weight: str = ""

    def __post_init__(self) -> None:
        # A text column stores the sample's texts, which no other block needs.
        columns = tuple(replace(c, categories=()) if c.is_text else c for c in self.schema.columns)
        object.__setattr__(self, "schema", replace(self.schema, columns=columns))

    @property
    def names(self) -> list[str]:
        """The columns that a block needs."""
        roles = filter(None, (self.schema.target.name, self.time, self.weight))
        return list(dict.fromkeys([*self.schema.names, *roles, *self.units.names]))

    def source(self, block: Block) -> Source:
        """Every row of the block, counted from its first."""
        grid = grid_of(block.table.select(replace(self, units=Units()).names).replace_schema_metadata())
        with renumbered(block.positions):
            return match_grid("", grid, self.schema, self.options)

    def __call__(self, block: Block) -> Table:
        if not len(block.positions):
            y = np.empty(0, float if self.schema.target.task is Task.NUMBERS else np.intp)
            return Table(self.schema, np.empty((0, len(self.schema.columns))), y)
        source = self.source(block)
        table = source.table
        labelled = np.flatnonzero(table.is_labelled)
        rows = table.rows
        if (self.time or self.weight) and len(labelled):
            rows = rows.take(labelled)
            with renumbered(block.positions[labelled]):
                frame = source.grid.frame({self.time, self.weight} - {""}).iloc[labelled]
                roles = Roles(False, self.time or None, self.weight or None)
                rows = row_info(frame, roles, is_part=True)
        if len(labelled) < table.n_rows:
            table, block = table.take(labelled), block.take(labelled)
        units = self.units.keys(block) if self.units.names else None
        return replace(table, rows=replace(rows, positions=block.positions, units=units))
