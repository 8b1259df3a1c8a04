"""From a labelled file to a table."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tabsift.io.formats import display_name, read_grid
from tabsift.io.grid import Grid, find_name, match_name
from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.source import Source
from tabsift.io.target import choose_target
from tabsift.io.values import interpret
from tabsift.runtime.errors import InputError
from tabsift.table import Kind, Roles, learn_table
from tabsift.table.given import Given
from tabsift.table.groups import repeating_identifiers
from tabsift.table.kinds import FIXED_KINDS, FIXED_ROLES
from tabsift.table.leaks import declare_no_leak

_TASKS: dict[Kind | None, str] = {Kind.CATEGORY: "classes", Kind.NUMBER: "numbers"}
_SET_ASIDE = Kind.IGNORED, Kind.IDENTIFIER, Kind.NESTED, Kind.CONSTANT


def read_table(path: PathLike, target: str | None = None, **options: Any) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, xlsx, Parquet, Feather, JSON Lines, ARFF or KEEL file as the command line reads it.

    Parameters
    ----------
    path
        The file, which may be gzipped, or a folder or pattern of Parquet files. It is read whole.
    target
        The column of labels. The default is the file's declared output, else the only column named class,
        label or target, else the last column if it looks like classes.
    **options
        Any field of `tabsift.io.ReadOptions`, such as ``ignore``, ``sheet`` or ``date_order``.

    Returns
    -------
    X : pandas.DataFrame
        Every other column that is not ignored, as numbers, dates and categories. Its ``attrs`` record units
        and spellings, which a model fitted on it remembers, and the columns of groups, times and weights.
    y : pandas.Series
        The labels, missing where the file has none.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "loans.csv")
    ...     _ = path.write_text("amount;repaid\\n1.200,50;yes\\n800;no\\n")
    ...     X, y = read_table(path, target="repaid")
    >>> X["amount"].tolist(), y.tolist()
    ([1200.5, 800.0], ['yes', 'no'])
    """
    reading = Reading.of(path, ReadOptions(target=target, **options))
    labels, _ = reading.labels()
    features = reading.grid.frame(
        n for n in reading.grid.names if n != labels.name and n not in reading.ignored
    )
    if fixed := {name: str(kind) for name, kind in reading.kinds.items() if name in features}:
        features.attrs[FIXED_KINDS] = fixed
    given = {role: getattr(reading.roles, role) for role in ("groups", "time", "weights")}
    if roles := {role: name for role, name in given.items() if name is not None}:
        features.attrs[FIXED_ROLES] = roles
    if reading.options.task == "classes":
        labels = labels.astype("category")
    for cells in reading.grid.columns:
        if cells.fault and cells.name in features:
            warnings.warn(f"Column {cells.name!r} {cells.fault}.", stacklevel=2)
    return features, labels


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
    options: ReadOptions
    roles: Roles

    @classmethod
    def of(cls, path: PathLike, options: ReadOptions) -> "Reading":
        return cls.of_grid(display_name(path), read_grid(path, options), options)

    @classmethod
    def of_grid(cls, name: str, grid: Grid, options: ReadOptions) -> "Reading":
        if len(grid.columns) == 1:
            raise InputError(
                f"{name} has only one column, {grid.names[0][:60]!r}. "
                "If its cells are separated in an unusual way, give --separator."
            )
        target = None if options.target is None else find_name(str(options.target), grid.names, "column")
        kinds = _fixed_kinds(grid, options, target)
        if target is not None and kinds.get(target) is Kind.IGNORED:
            raise InputError(f"The target {target!r} cannot also be ignored.")
        roles = _roles(grid, options, kinds)
        if target is not None and target in (roles.groups, roles.time, roles.weights):
            raise InputError(f"The target {target!r} cannot also be the group, the time or the weight.")
        return cls(name, interpret(grid, options, kinds), kinds, target, options, roles)

    @cached_property
    def ignored(self) -> frozenset[str]:
        return frozenset(name for name, kind in self.kinds.items() if kind is Kind.IGNORED)

    def labels(self) -> tuple[pd.Series, str]:
        """The labels, and why that column is the target."""
        target, reason = self.target, "you named it"
        if target is None:
            roles = self.roles.groups, self.roles.time, self.roles.weights
            usable = [
                cells
                for cells in self.grid.columns
                if cells.name not in roles
                and cells.name not in self.ignored
                and (cells.fault or self.kinds.get(cells.name, Kind.NUMBER).is_feature)
            ]
            if not usable:
                raise InputError("Every column is ignored, names the rows, or holds lists or records.")
            target, reason = choose_target(usable, self.grid.output, self.grid.partitions, self.options.task)
        cells = self.grid.column(target)
        if cells.fault or cells.doubt:
            raise InputError(f"The target {target!r} {cells.fault + '.' if cells.fault else cells.doubt}")
        if cells.kind is Kind.NESTED:
            raise InputError(
                f"The target {target!r} holds lists or records. Choose a column of single values."
            )
        labels = cells.values.rename(target)
        if labels.dtype.kind == "f" and (labels.dropna() % 1 == 0).all() and labels.abs().max() < 2**53:
            labels = labels.astype("Int64" if labels.hasnans else "int64")
        return labels, reason

    def source(self, reads_text: bool = False) -> Source:
        pa.default_memory_pool().release_unused()
        labels, reason = self.labels()
        target, known = str(labels.name), labels.notna().to_numpy()
        features = self.grid.frame(name for name in self.grid.names if name != target)
        if not known.any():
            raise InputError(f"The target {target!r} is empty: no row has a label.")
        if not known.all():
            features, labels = features[known], labels[known]
        positions, unlabelled = np.flatnonzero(known), np.flatnonzero(~known)
        task = self.options.task or _TASKS.get(self.kinds.get(target))
        table = learn_table(features, labels, self.kinds, task=task, roles=self.roles, reads_text=reads_text)
        set_aside = tuple(column for column in table.schema.set_aside if column.name not in self.ignored)
        schema, rows = replace(table.schema, set_aside=set_aside), replace(table.rows, positions=positions)
        table = replace(table, schema=schema, rows=rows)
        if vouched := set(_named_columns(self.options.no_leak, self.grid.names)) & set(schema.names):
            table = declare_no_leak(table, vouched)
        identifiers = [column.name for column in set_aside if column.kind in (Kind.IDENTIFIER, Kind.GROUP)]
        ignore_at = tuple(at for at, name in enumerate(self.grid.names) if name in self.ignored)
        remembered = replace(self.options, ignore_at=ignore_at).remembered()
        return Source(
            self.name,
            target,
            reason,
            table,
            positions,
            unlabelled,
            identifiers,
            self.grid,
            remembered,
            self.ignored,
            self.roles.groups is None and rows.groups is None and self._ignores_groups(features),
        )

    def _ignores_groups(self, features: pd.DataFrame) -> bool:
        names = {name for name in self.ignored if self.grid.column(name).kind is not Kind.NESTED}
        return bool(repeating_identifiers(given for given in Given.all_of(features) if given.name in names))


def _roles(grid: Grid, options: ReadOptions, kinds: dict[str, Kind]) -> Roles:
    def column(typed: str | None) -> str | None:
        return None if typed is None else find_name(typed, grid.names, "column")

    ungrouped = (options.group or "").casefold() == "none" and not match_name("none", grid.names)
    groups = False if ungrouped else column(options.group)
    declared = None if kinds.get(grid.weights or "") is Kind.IGNORED else grid.weights
    return Roles(groups, column(options.time), column(options.weight) or declared, not options.no_copies)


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
    aside = {c.name: c.kind for c in grid.columns if c.kind in _SET_ASIDE and c.name != target}
    return aside | ({grid.weights: Kind.WEIGHT} if grid.weights else {}) | kinds


def _named_columns(typed: Sequence[str], names: list[str]) -> Iterator[str]:
    """Each entry is a name, which may itself hold a comma, or else names separated by commas."""
    for entry in typed:
        parts = [entry] if match_name(entry, names) else filter(str.strip, entry.split(","))
        yield from (find_name(part.strip(), names, "column") for part in parts)
