"""Values so far beyond the rest of a column that they are hardly measurements of the same thing."""

import numpy as np

from tabsift.runtime.arrays import Floats, Mask

#: So many values below a gap show the tail's weight.
_TAIL = 20
#: An absurd value is so many times further from the median than the next, and than 95% of the rest.
_LEAST_JUMP, _LEAST_REACH = 3.0, 10.0
#: Minus the log of the chance that the column's own tail makes such a jump.
_LEAST_SURPRISE = 9.0


def absurd(cells: Floats) -> Mask:
    """The cells beyond a gap that even a heavy tail would not leave.

    In a Pareto tail, the log of the ratio between the k-th largest value and the next, times k, is
    exponential. Its mean is taken from the values below the gap, as in Hill's estimator.
    """
    found = np.zeros(len(cells), bool)
    if not len(known := cells[~np.isnan(cells)]):
        return found
    centred = cells - np.median(known)
    away = np.abs(centred[np.abs(centred) > 0])
    if len(away) <= _TAIL:
        return found
    reach = _LEAST_REACH * np.quantile(away, 0.95, method="lower")
    for side in (centred, -centred):
        n_beyond = np.count_nonzero(side > reach)
        if not n_beyond:
            continue
        # Both sides show the usual distance, since one of them may end at zero.
        top = np.sort(np.concatenate([side[side > reach], away[away <= reach]]))[::-1]
        ranks = np.arange(1, len(top))
        jumps = np.log(top[:-1] / top[1:])
        for k in np.flatnonzero(jumps[:n_beyond] >= np.log(_LEAST_JUMP))[::-1]:
            below = jumps[k + 1 : k + 1 + max(_TAIL, len(top) // 100)]
            if ranks[k] * jumps[k] >= _LEAST_SURPRISE * np.mean(ranks[: len(below)] * below):
                found |= side >= top[k]
                break
    return found
