"""What the kept columns are worth, and which dropped ones they stand in for."""

import numpy as np
import pandas as pd
from scipy.special import entr

from tabsift.learners.bins import ByteCodes
from tabsift.runtime.arrays import Floats, Ints
from tabsift.sift.levels import N_LEVELS, as_levels
from tabsift.table import Table

#: A column stands in for another if it removes this share of the uncertainty about it.
_STANDS_IN = 0.25
_COMPARED_ROWS = 5000


def describe_columns(table: Table, kept: Ints, worth: Floats) -> pd.DataFrame:
    """The kept columns from the best down, with their worth and those that they stand in for."""
    names, stand_ins = table.schema.names, _stand_ins(table, kept)
    described = {
        "column": [names[column] for column in kept],
        "worth": worth,
        "stands_in_for": [[names[other] for other in np.flatnonzero(stand_ins == column)] for column in kept],
    }
    return pd.DataFrame(described).sort_values("worth", ascending=False, kind="stable", ignore_index=True)


def _stand_ins(table: Table, kept: Ints) -> Ints:
    """For each dropped column, the kept one that says most about it, by Theil's U; otherwise -1."""
    found, plain = np.full(table.n_columns, -1), np.flatnonzero(~table.schema.is_text)
    is_kept = np.isin(plain, kept)
    if is_kept.all() or not is_kept.any():
        return found
    sample = table.take(slice(None, None, 1 + table.n_rows // _COMPARED_ROWS), plain)
    levels = as_levels(ByteCodes(sample).codes(sample), sample.schema.is_category).astype(np.intp)
    dropped, (n_rows, _) = levels[:, ~is_kept], levels.shape
    slots = dropped + N_LEVELS * np.arange(dropped.shape[1])

    def uncertainty(given: Ints) -> Floats:
        """Of each dropped column, with Miller and Madow's correction for few rows."""
        cells = slots * N_LEVELS + given[:, None]
        joint = np.bincount(cells.ravel(), minlength=dropped.shape[1] * N_LEVELS**2).reshape(-1, N_LEVELS**2)
        own = np.bincount(given)
        free = np.count_nonzero(joint, axis=1) - np.count_nonzero(own)
        return entr(joint / n_rows).sum(axis=1) - entr(own / n_rows).sum() + free / n_rows

    alone = uncertainty(np.zeros(n_rows, dtype=np.intp))
    removed = np.array([alone - uncertainty(given) for given in levels[:, is_kept].T])
    strong = (removed.max(axis=0) >= _STANDS_IN * alone) & (alone > 1e-9)
    found[plain[~is_kept][strong]] = plain[is_kept][removed.argmax(axis=0)][strong]
    return found
