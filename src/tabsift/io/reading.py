"""From a labelled file to a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.io.formats import display_name, read_grid
from tabsift.io.grid import Grid, find_name, match_name
from tabsift.io.options import DEFAULTS, ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.source import Source
from tabsift.io.target import choose_target
from tabsift.io.values import interpret
from tabsift.runtime.errors import InputError
from tabsift.table import Kind, Roles, SetAside, Table, learn_table
from tabsift.table.kinds import FIXED_KINDS, infer_kind, unread_amount

_TASKS: dict[Kind | None, str] = {Kind.CATEGORY: "classes", Kind.NUMBER: "numbers"}


def read_table(path: PathLike, target: str | None = None, **options: Any) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, xlsx, Parquet, ARFF or KEEL file as the command line reads it.

    Parameters
    ----------
    path
        The file, which may be gzipped.
    target
        The column of labels. The default is the file's declared output, else the only column named class,
        label or target, else the last column if it looks like classes.
    **options
        Any field of `tabsift.io.ReadOptions`, such as ``ignore``, ``sheet`` or ``date_order``.

    Returns
    -------
    X : pandas.DataFrame
        Every other column that is not ignored, as numbers, dates and categories.
    y : pandas.Series
        The labels, missing where the file has none.
    """
    reading = Reading.of(path, ReadOptions(target=target, **options))
    features, labels, _ = reading.split()
    features = features[[name for name in features if reading.kinds.get(name) is not Kind.IGNORED]]
    if fixed := {name: str(kind) for name, kind in reading.kinds.items() if name in features}:
        features.attrs[FIXED_KINDS] = fixed
    return features, labels


def read_source(path: PathLike, options: ReadOptions = DEFAULTS, reads_text: bool = False) -> Source:
    """Read a labelled file, or standard input if `path` is ``-``. Text is a feature if `reads_text`."""
    return Reading.of(path, options).source(reads_text)


@dataclass(frozen=True)
class Reading:
    """A file whose cells have their meaning, before its target is judged.

    Attributes
    ----------
    kinds
        The kinds that the user or the file has fixed.
    target
        The column that the user named.
    """

    name: str
    grid: Grid
    kinds: dict[str, Kind]
    target: str | None
    remembered: dict[str, Any]
    task: str | None
    roles: Roles

    @classmethod
    def of(cls, path: PathLike, options: ReadOptions) -> "Reading":
        grid = read_grid(path, options)
        if len(grid.columns) == 1:
            raise InputError(
                f"{display_name(path)} has only one column, {grid.names[0][:60]!r}. "
                "If its cells are separated in an unusual way, give --separator."
            )
        target = None if options.target is None else find_name(str(options.target), grid.names, "column")
        kinds = _fixed_kinds(grid, options, target)
        if target is not None and kinds.get(target) is Kind.IGNORED:
            raise InputError(f"The target {target!r} cannot also be ignored.")
        ignored = [at for at, name in enumerate(grid.names) if kinds.get(name) is Kind.IGNORED]
        remembered = replace(options, ignore_at=tuple(ignored)).remembered()
        roles = _roles(grid, options)
        if target is not None and target in (roles.groups, roles.weights):
            raise InputError(f"The target {target!r} cannot also be the group or the weight.")
        task = options.task or _TASKS.get(kinds.get(target or ""))
        return cls(
            display_name(path), interpret(grid, options, kinds), kinds, target, remembered, task, roles
        )

    def split(self) -> tuple[pd.DataFrame, pd.Series, str]:
        """The other columns, the labels, and why that column is the target."""
        frame, target, reason = self.grid.frame(), self.target, "you named it"
        if target is None:
            others = [
                name for name in frame if name not in (self.roles.groups, self.roles.time, self.roles.weights)
            ]
            if not (usable := [name for name in others if self.kinds.get(name, Kind.NUMBER).is_feature]):
                raise InputError("Every column is ignored.")
            target, reason = choose_target(frame[usable], self.grid.output)
        labels = frame.pop(target)
        if labels.dtype.kind == "f" and (labels.dropna() % 1 == 0).all() and labels.abs().max() < 2**53:
            labels = labels.astype("Int64" if labels.hasnans else "int64")
        return frame, labels, reason

    def source(self, reads_text: bool = False) -> Source:
        features, labels, reason = self.split()
        known = labels.notna().to_numpy()
        if not known.any():
            raise InputError(f"The target {labels.name!r} is empty: no row has a label.")
        if not known.all():
            features, labels = features[known], labels[known]
        positions, unlabelled = np.flatnonzero(known), np.flatnonzero(~known)
        table = learn_table(
            features, labels, self.kinds, task=self.task, roles=self.roles, reads_text=reads_text
        )
        table = replace(self._as_written(table), rows=replace(table.rows, positions=positions))
        identifiers = [c.name for c in table.schema.set_aside if self._names_rows(c, features[c.name])]
        return Source(
            self.name,
            str(labels.name),
            reason,
            table,
            positions,
            unlabelled,
            identifiers,
            self.grid,
            self.remembered,
        )

    def _as_written(self, table: Table) -> Table:
        """The table, with how the file writes its cells, which their values no longer show."""
        percentages = {cells.name for cells in self.grid.columns if cells.is_percentage}
        columns = tuple(replace(c, unit="%" * (c.name in percentages)) for c in table.schema.columns)
        schema = replace(table.schema, columns=columns, conventions=self.grid.conventions)
        return replace(table, schema=schema)

    def _names_rows(self, column: SetAside, values: pd.Series) -> bool:
        """Whether a column is an identifier, or would be one if it were not ignored."""
        if column.kind is not Kind.IGNORED:
            return column.kind in (Kind.IDENTIFIER, Kind.GROUP)
        if any(cells.name == column.name and cells.kind is Kind.IDENTIFIER for cells in self.grid.columns):
            return True
        return infer_kind(column.name, values) is Kind.IDENTIFIER and not unread_amount(column.name, values)


def _roles(grid: Grid, options: ReadOptions) -> Roles:
    def column(typed: str | None) -> str | None:
        return None if typed is None else find_name(typed, grid.names, "column")

    ungrouped = (options.group or "").casefold() == "none" and not match_name("none", grid.names)
    groups = False if ungrouped else column(options.group)
    return Roles(groups, column(options.time), column(options.weight), not options.no_copies)


def _fixed_kinds(grid: Grid, options: ReadOptions, target: str | None) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    given = {
        Kind.IGNORED: options.ignore,
        Kind.CATEGORY: options.categorical,
        Kind.NUMBER: options.numeric,
        Kind.TEXT: options.text,
    }
    for kind, typed in given.items():
        for name in _named_columns(typed, grid.names):
            if kinds.setdefault(name, kind) is not kind:
                raise InputError(
                    f"Give {name!r} to only one of --ignore, --categorical, --numeric and --text."
                )
    kinds |= {name: Kind.IGNORED for at, name in enumerate(grid.names) if at in options.ignore_at}
    aside = {
        c.name: c.kind for c in grid.columns if c.kind in (Kind.IGNORED, Kind.IDENTIFIER) and c.name != target
    }
    return aside | kinds


def _named_columns(typed: Sequence[str], names: list[str]) -> Iterator[str]:
    """Each entry is a name, which may itself hold a comma, or else names separated by commas."""
    for entry in typed:
        parts = [entry] if match_name(entry, names) else filter(str.strip, entry.split(","))
        yield from (find_name(part.strip(), names, "column") for part in parts)
