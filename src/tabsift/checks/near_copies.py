"""Pairs of rows that differ too little for chance: by small changes to numbers, or in a single cell.

Close rows are ordinary in a large table, so each search counts the pairs that are a little less close.
Those tell how many close ones chance would give, and pairs are kept only where that is at most a tenth.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.util import hash_array
from scipy.spatial import KDTree

from tabsift.checks.association import NO_PAIRS
from tabsift.runtime.arrays import Floats, Ints, Mask, Values
from tabsift.table import Kind, Table
from tabsift.table.equal_rows import cell_hashes

_FALSE_DISCOVERIES = 0.1
_FEWEST_PAIRS = 5
#: Radii in standard deviations. Each is judged by the shell around it, which reaches three times as far.
_RADII, _SHELL = 0.1 / 3.0 ** np.arange(8), 3.0
_NEIGHBOURS = 12
#: Between rows that differ in an exact column: so far that the tree parts those first.
_APART = 100.0
#: Numeric targets count as the same if at most this share of the rows lies between them.
_SAME_RANK = 0.03
#: Fewer columns cannot spare one and still single out a row.
_FEWEST_COLUMNS = 4
#: A witness is a column in which two rows agree at most this often.
_RARE = 0.02


class NearCopies(NamedTuple):
    """Pairs of rows, the earlier first. Of rows that are equal, only the first is in a pair."""

    nudged: Ints
    edited: Ints


def near_copies(table: Table) -> NearCopies:
    first = table.first_equal
    distinct = np.arange(table.n_rows) if first is None else np.unique(first)
    if len(distinct) <= _NEIGHBOURS:
        return NearCopies(NO_PAIRS, NO_PAIRS)
    table = table.take(distinct)
    y = pd.Series(table.y)
    targets = (y.rank(pct=True) if table.is_numeric else y.where(y >= 0)).to_numpy(float)

    def gathered(sets: Iterator[Ints]) -> Ints:
        pairs = np.vstack([NO_PAIRS, *(pairs for pairs in sets if _share_targets(targets, pairs))])
        pairs = np.unique(np.sort(distinct[pairs], axis=1), axis=0)
        return pairs if len(pairs) >= _FEWEST_PAIRS else NO_PAIRS

    return NearCopies(gathered(_nudged(table)), gathered(_edited(table.cells)))


def _share_targets(targets: Floats, pairs: Ints) -> bool:
    """Copies do, which a tight cluster of separate cases does not. Only known targets are compared."""
    one, other = targets[pairs].T
    known = ~np.isnan(one + other)
    differ = np.abs(one - other)[known] > _SAME_RANK
    return bool(differ.sum() <= _FALSE_DISCOVERIES * len(differ))


def _nudged(table: Table) -> Iterator[Ints]:
    """Sets of pairs whose categories agree and whose numbers nearly do, as after rounding or added noise."""
    # Rows an hour apart are separate events, however small an hour is beside the range of the dates.
    points = _points(table.cells, np.array([c.kind is not Kind.NUMBER for c in table.schema.columns]))
    distances, others = _nearest(points)
    rows, places = np.nonzero(np.isfinite(distances) & (distances > 0))
    apart, others, horizon = distances[rows, places], others[rows, places], distances[rows, -1]
    if not len(rows):
        return
    n_changed = sum(column[rows] != column[others] for column in points.T)
    n_unique = np.sum([~pd.Index(column).duplicated(keep=False) for column in points.T], axis=0)
    # Pairs are judged among their like: in cells changed, values that no other row has, and rows close by.
    traits = [n_changed, np.maximum(n_unique[rows], n_unique[others]), np.log2(np.bincount(rows)[rows]) // 1]
    for (n, _, _), like in pd.Series(rows).groupby(traits):
        # Chance fills a shell by its volume. Columns move together, so at most two dimensions are counted.
        volume = _SHELL ** min((n + 1) / 2, 2) - 1
        for radius in _RADII:
            seen = like.index[horizon[like.index] > _SHELL * radius]
            inner = seen[apart[seen] <= radius]
            in_shell = np.count_nonzero(apart[seen] <= _SHELL * radius) - len(inner)
            # Each pair is met from both of its rows.
            if len(inner) >= 2 * _FEWEST_PAIRS and (in_shell + 2) / volume <= _FALSE_DISCOVERIES * len(inner):
                yield np.column_stack([rows[inner], others[inner]])


def _points(cells: Floats, is_exact: Mask) -> Floats:
    """Numbers in standard deviations, which outliers do not widen, and gaps at -1.

    The exact columns share the last axis, on which a tree parts them in far fewer steps.
    """
    numbers = np.flatnonzero(~is_exact)
    points = np.zeros((len(cells), len(numbers) + 1))
    for axis, column in enumerate(cells[:, index] for index in numbers):
        if len(known := column[~np.isnan(column)]):
            spread = np.clip(known, *np.quantile(known, [0.001, 0.999])).std() or known.std() or 1
            points[:, axis] = np.nan_to_num((column - known.min()) / spread, nan=-1)
    points[:, -1] = _APART * pd.factorize(_summed_hashes(cells, np.flatnonzero(is_exact).tolist()))[0]
    return points


def _nearest(points: Floats) -> tuple[Floats, Ints]:
    """Each point's neighbours within the widest shell. Asking in the tree's order spares the cache."""
    tree = KDTree(points, balanced_tree=False)
    found = tree.query(points[tree.indices], _NEIGHBOURS, p=np.inf, distance_upper_bound=_SHELL * _RADII[0])
    places = np.argsort(tree.indices)
    return found[0][places], found[1][places]


def _edited(cells: Floats) -> Iterator[Ints]:
    """Sets of pairs that differ in one cell, by any amount.

    The two rarest of the other cells are the witnesses. Of the pairs that agree on all the rest, chance
    makes only a known share agree on the witnesses too.
    """
    if cells.shape[1] < _FEWEST_COLUMNS:
        return
    whole, collisions = _summed_hashes(cells, range(cells.shape[1])), np.empty(cells.shape[1])
    for index, column in enumerate(cells.T):
        counts = np.unique(column, return_counts=True)[1]
        collisions[index] = counts @ (counts - 1) / len(cells) ** 2
    rarest = np.argsort(collisions, kind="stable")[:3].tolist()
    hashes = {index: _hashed(cells, index) for index in rarest}
    for index in range(cells.shape[1]):
        others = whole - _hashed(cells, index)
        codes = pd.factorize(others)[0]
        rows = np.flatnonzero(np.bincount(codes)[codes] == 2)
        first, second = [witness for witness in rarest if witness != index][:2]
        if not len(rows) or collisions[first] > _RARE:
            continue
        blocks = pd.factorize(others - hashes[first] - hashes[second])[0]
        pairs, sizes = rows[np.argsort(codes[rows], kind="stable")].reshape(-1, 2), np.bincount(blocks)
        # The witnesses may depend on each other, so the second counts for half.
        collision, agreeing = collisions[first] * np.sqrt(collisions[second]), blocks[pairs[:, 0]]
        yield pairs[sizes[agreeing] <= _largest_block(sizes, agreeing, collision)]


def _largest_block(sizes: Ints, agreeing: Ints, collision: float) -> int:
    """The size of block up to which chance explains few of the pairs that agree."""
    expected = np.cumsum(np.bincount(sizes, sizes * (sizes - 1) / 2 * collision))
    observed = np.cumsum(np.bincount(sizes[agreeing], minlength=len(expected)))
    return int(np.flatnonzero(expected + 0.15 <= _FALSE_DISCOVERIES * observed).max(initial=0))


def _summed_hashes(cells: Floats, columns: Iterable[int]) -> Values:
    return sum((_hashed(cells, index) for index in columns), np.zeros(len(cells), np.uint64))


def _hashed(cells: Floats, index: int) -> Values:
    return hash_array(cell_hashes(cells[:, index]) + np.uint64(index), categorize=False)
