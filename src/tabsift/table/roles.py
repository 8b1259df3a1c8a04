"""The columns and arrays that say which rows belong together, their order and their weight."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from tabsift.runtime.arrays import Floats
from tabsift.runtime.errors import InputError, counted, listing, suggestion
from tabsift.table.cells import encode_cells
from tabsift.table.frames import as_series
from tabsift.table.given import Given
from tabsift.table.groups import repeating_identifiers
from tabsift.table.kinds import FIXED_KINDS, FIXED_ROLES, spells_numbers
from tabsift.table.rows import RowInfo
from tabsift.table.schema import Column, Kind


class Roles(NamedTuple):
    """What the user says about the rows. Each of the first three is a column's name or a value for each row.

    Attributes
    ----------
    groups
        With ``None``, an identifier that repeats is the group. With ``False``, there is none.
    copies
        Whether to look for copies among equal rows.
    """

    groups: Any = None
    time: Any = None
    weights: Any = None
    copies: bool = True


NO_ROLES = Roles()
_MAY_BE_GROUPS = Kind.NUMBER, Kind.CATEGORY, Kind.IDENTIFIER


def assign_roles(
    frame: pd.DataFrame,
    columns: Sequence[Given],
    kinds: dict[str, Kind],
    fixed: Collection[str],
    roles: Roles,
) -> tuple[RowInfo, dict[str, Kind]]:
    """What is known of the rows, and each column's kind once groups and weights are no features.

    A column whose kind the user has `fixed` is never taken for the group.
    """
    for role, name in frame.attrs.get(FIXED_ROLES, {}).items():
        if getattr(roles, role) is None and (name is False or name in kinds):
            roles = roles._replace(**{role: name})
    info = row_info(frame, roles)
    settled = {*fixed, *frame.attrs.get(FIXED_KINDS, {}), info.weight_name, info.time_name}
    candidates = repeating_identifiers(
        given for given in columns if given.name not in settled and kinds[given.name] in _MAY_BE_GROUPS
    )
    if roles.groups is None and candidates:
        info = replace(_with_groups(info, frame, candidates[0].name), group_is_inferred=True)
    changed = {found.name: Kind.IDENTIFIER for found in candidates if found.names_an_entity}
    named = (info.group_name, Kind.GROUP), (info.weight_name, Kind.WEIGHT)
    return info, kinds | changed | {name: kind for name, kind in named if name}


def row_info(frame: pd.DataFrame, roles: Roles, is_part: bool = False) -> RowInfo:
    """From the given roles alone. In a frame that `is_part` of a table, all weights may be zero."""
    weight_name, weights = _find(frame, roles.weights, "sample_weight")
    time_name, times = _find(frame, roles.time, "time")
    info = RowInfo(
        np.arange(len(frame)),
        weights=None if weights is None else _weights(weights, is_part),
        times=None if times is None else _times(times),
        time_name=time_name,
        weight_name=weight_name,
    )
    return info if roles.groups is False else _with_groups(info, frame, roles.groups)


def _find(frame: pd.DataFrame, given: Any, role: str) -> tuple[str, pd.Series | None]:
    """The column of X that was named or passed, if any, and the values."""
    if given is None:
        return "", None
    names = [str(name) for name in frame.columns]
    if isinstance(given, str):
        if given not in names:
            raise InputError(f"There is no column {given!r} for {role}. {suggestion(given, names)}")
        return given, frame.iloc[:, names.index(given)].rename(given)
    n_axes = (given if hasattr(given, "ndim") else np.asarray(given, dtype=object)).ndim
    if n_axes != 1 or len(series := as_series(given)) != len(frame):
        raise InputError(
            f"{role} needs a column's name, or one value for each of {counted(len(frame), 'row')}."
        )
    passed = (name for name, (_, column) in zip(names, frame.items(), strict=True) if _same(column, series))
    name = next(passed, "")
    return name, series.rename(name or role)


def _same(column: pd.Series, values: pd.Series) -> bool:
    def agree(rows: slice) -> bool:
        return pd.Index(column.iloc[rows].astype(object)).equals(pd.Index(values.iloc[rows].astype(object)))

    return agree(slice(8)) and agree(slice(None))


def _with_groups(info: RowInfo, frame: pd.DataFrame, given: Any) -> RowInfo:
    """A row with no group is a group of its own."""
    name, series = _find(frame, given, "groups")
    if series is None:
        return info
    codes, values = pd.factorize(series)
    codes[codes < 0] = len(values) + np.arange(np.count_nonzero(codes < 0))
    return replace(info, groups=codes, units=codes, group_name=name, group_values=values)


def _weights(series: pd.Series, is_part: bool) -> Floats:
    weights = encode_cells(Column(str(series.name), Kind.NUMBER, 0), series)
    if len(rows := np.flatnonzero(~(weights >= 0))):
        raise InputError(
            f"The weight {series.name!r} is missing or negative in row {listing(rows.tolist())} "
            "(counted from 0)."
        )
    if not (is_part or weights.any()):
        raise InputError(f"The weights in {series.name!r} are all zero.")
    return weights


def _times(series: pd.Series) -> Floats:
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.cat.codes.where(series.notna()) if series.dtype.ordered else series.astype(object)
    series = series.infer_objects()
    is_number = types.is_numeric_dtype(series) or series.dtype.kind == "m"
    if types.is_string_dtype(series.dtype):
        is_number = spells_numbers(pd.Series(series.dropna().unique()))
    times = encode_cells(Column(str(series.name), Kind.NUMBER if is_number else Kind.DATE, 0), series)
    if len(rows := np.flatnonzero(np.isnan(times))):
        raise InputError(
            f"The time {series.name!r} is missing in row {listing(rows.tolist())} (counted from 0), "
            "so those rows are neither earlier nor later. Fill it in, or leave them out."
        )
    return times
