"""TCCS: unite whichever piece improves accuracy most."""

from tabsift.joint.fusion.compact import CompactSetFusion
from tabsift.joint.fusion.pieces import Recipe
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Selection


class TCCS(CompactSetFusion):
    """Testors and compact set based combined selection (Villuendas-Rey et al., 2008), reconstructed.

    `CSE` condenses the table on each typical testor. The most accurate result is united with whichever
    other improves its leave-one-out 1-NN accuracy most, until that reaches the whole table's or nothing
    helps. Ties go to fewer columns, then fewer rows. Wrong labels are not filtered. Tables of more than
    20,000 rows are refused.

    Parameters
    ----------
    candidates
        A selector that gives the sets of columns. ``None`` is `TypicalTestors`, with at most 100 sets.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> small_X, small_y = TCCS().fit_select(X, y)
    >>> small_X.size < X.size, small_y.nunique()
    (True, 3)
    """

    def _unite(self, column_sets: list[Ints], recipe: Recipe, baseline: float, context: Context) -> Selection:
        solution, *others = recipe.pieces(column_sets, context)
        while solution.score < baseline and others:
            unions = [solution.selection | piece.selection for piece in others]
            best = recipe.judged(unions, context)[0]
            if best.score <= solution.score:
                break
            solution = best
        return solution.selection
