"""Robust Objective Filtering Selection."""

import math
from typing import Any, ClassVar

import numpy as np

from tabsift.estimators import JointSelector, RowSelector, Selector
from tabsift.estimators.constraints import FLAG, Constraint, number, one_of, whole
from tabsift.estimators.reach import refuse_beyond
from tabsift.joint.fusion.pieces import CANDIDATES, CONDENSER, Recipe, candidate_sets
from tabsift.joint.fusion.rofs_budget import Budget
from tabsift.joint.fusion.scoring import Piece, Scorer
from tabsift.learners import LEARNER
from tabsift.rows import CNN, AdaptiveAllKNN
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table

#: The most rows for a table of up to 20 features. The noise filter's work is rows² × columns.
MOST_ROWS = 500_000


class ROFS(JointSelector):
    """Robust Objective Filtering Selection: filter noise, condense on many sets of columns, fuse the best.

    From "Simultaneous Instance and Attribute Selection for Noise Filtering" (2024), Algorithm 2.

    1. Find candidate sets of columns on the unfiltered table, and filter its rows with `AdaptiveAllKNN`.
    2. Condense the filtered rows on each set. Each result is a piece.
    3. Start from the most accurate piece. While it is less accurate than the whole table, unite it with
       a piece that brings a new column, corrects its errors and improves its accuracy.

    The paper does not define the validation set. For 1-NN it is every training row, each left out in
    turn; for any other classifier it is a stratified quarter, which is then never selected. Groups
    and copies are left out together, and a table with times holds out its latest rows. Pieces are
    tried by how many errors they correct, and the first that helps is taken.

    Parameters
    ----------
    candidates
        A selector that gives the sets of columns. ``None`` is `TypicalTestors`, with at most 100 sets.
    condenser
        A row selector. ``None`` is `CNN`.
    classifier
        What the selection should serve: any scikit-learn classifier, or ``"1nn"`` (the default),
        ``"logistic"``, ``"forest"``, ``"boosting"`` or ``"svm"``.
    k_max
        The most neighbours that vote in the noise filter. More remove more rows.
    undo
        What the filter takes back from a round that would empty a class. ``"round"`` is Algorithm 1 as
        printed, under which one outvoted single-row class turns filtering off. ``"classes"`` takes back
        only the marks on the endangered classes.
    must_correct
        The share of the current errors that a piece must correct to be tried, and always at least one.
        At 1, the paper's literal wording, pieces are seldom united and the fewest rows are kept.
    exact
        Build every piece and score on every validation row, however large the table or slow the
        classifier. Otherwise ``notes_`` names each shortcut taken.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.
    random_state
        Seeds the holdout and the samples. With 1-NN on up to 10,000 rows, nothing is random.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, _, _ = make_loans(300)
    >>> small_X, small_y = ROFS().fit_select(X, y)
    >>> len(small_X) < 100 and small_X.shape[1] < 10
    True
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "candidates": CANDIDATES,
        "condenser": CONDENSER,
        "classifier": LEARNER,
        "k_max": whole(1),
        "undo": one_of("classes", "round"),
        "must_correct": number(0, 1),
        "exact": FLAG,
    }

    def __init__(
        self,
        candidates: Selector | None = None,
        condenser: RowSelector | None = None,
        classifier: Any = None,
        k_max: int = 3,
        *,
        undo: str = "classes",
        must_correct: float = 0.5,
        exact: bool = False,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.candidates = candidates
        self.condenser = condenser
        self.classifier = classifier
        self.k_max = k_max
        self.undo = undo
        self.must_correct = must_correct
        self.exact = exact
        self.n_jobs = n_jobs
        self.random_state = random_state

    def select(self, table: Table, context: Context) -> Selection:
        refuse_beyond(table, "ROFS", int(MOST_ROWS * math.sqrt(20 / max(20, table.n_columns))))
        condenser = CNN() if self.condenser is None else self.condenser
        condenser.check_parameters()
        budget = Budget(self.classifier, self.exact, np.random.default_rng(self.random_state))

        training_rows, scorer = budget.scorer(table, context)
        baseline = scorer.baseline(context)
        column_sets = candidate_sets(self.candidates, scorer.training, context)
        filtered = AdaptiveAllKNN(self.k_max, undo=self.undo).select_rows(scorer.training, context)

        recipe = Recipe(scorer, filtered, condenser)
        pieces = recipe.pieces(budget.shortlist(column_sets, recipe, context), context)

        solution = pieces[0]
        while solution.score < baseline and (fused := self._fuse(solution, pieces, scorer, context)):
            solution = fused
        chosen = solution.selection
        if not solution.score:
            context.note("The classifier could learn nothing from any piece, so every row is kept.")
            return Selection.of(np.arange(table.n_rows), chosen.columns)
        return Selection(training_rows[chosen.rows], chosen.columns)

    def _fuse(self, solution: Piece, pieces: list[Piece], scorer: Scorer, context: Context) -> Piece | None:
        """The first union that is more accurate than the solution, if any (steps 9.1 to 9.4)."""
        missed = ~solution.correct
        corrected = np.array([np.count_nonzero(piece.correct & missed) for piece in pieces])
        least = max(1, self.must_correct * np.count_nonzero(missed))
        for index in np.argsort(-corrected, kind="stable")[: np.count_nonzero(corrected >= least)]:
            union = solution.selection | pieces[index].selection
            if len(union.columns) > len(solution.selection.columns):
                fused = scorer.judge(union, context)
                if fused.score > solution.score:
                    return fused
        return None
