"""QUICKREDUCT: greedy forward selection by the positive region."""

import numpy as np

from tabsift.columns.reducts import Reducts, ReductSelector
from tabsift.roughsets import DecisionSystem
from tabsift.runtime.context import Context
from tabsift.table import Table


class QuickReduct(ReductSelector):
    """Add the column that makes most rows certain, until the columns suffice.

    After Chouchoulas and Shen (2001). Where no single column helps, as with exclusive or, the published loop
    stalls; this one adds the first column that tells any uncertain rows apart. Ties go to the first column.

    Parameters
    ----------
    tolerance, discretiser, n_bins
        As in `ReductSim`.
    minimal
        Afterwards drop the columns that later ones made needless, which gives a true reduct.
        Whichever set is not chosen is the alternative.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> X = [["a", "p"], ["b", "p"], ["a", "q"], ["b", "q"]]
    >>> QuickReduct().fit(X, ["low", "low", "high", "high"]).support_.tolist()
    [False, True]
    """

    def __init__(
        self,
        tolerance: float = 0.0,
        *,
        minimal: bool = False,
        discretiser: str = "width",
        n_bins: int = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.tolerance = tolerance
        self.minimal = minimal
        self.discretiser = discretiser
        self.n_bins = n_bins
        self.n_jobs = n_jobs

    def _search(self, table: Table, system: DecisionSystem, context: Context) -> Reducts:
        boundary = system.boundary()
        while not boundary.suffices:
            boundary = boundary.split_by(int(boundary.gains(context).argmax()))
        added = np.array(boundary.columns, dtype=np.intp)
        sets = [np.sort(added), system.pruned(added)]
        return Reducts(system, sets[::-1] if self.minimal else sets)
