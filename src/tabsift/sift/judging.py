"""A verdict on the very selection that Sift gives, or on one of its size."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tabsift.evaluation import Verdict, Yardstick, judge, judge_folds, make_folds
from tabsift.learners import is_one_nn
from tabsift.runtime.context import Context
from tabsift.sift.estimator import Sifter
from tabsift.sift.path import Sifting
from tabsift.table import Selection, Table

#: A larger table can spare a holdout that Sift never sees.
_MOST_REPEATED = 5000


def sift_and_judge(
    table: Table, sift: Sifter, yardstick: Yardstick, context: Context, seed: int
) -> tuple[Sifting, Verdict]:
    """A result that hurts gives way to all rows, and then to all columns, unless the user set its size.

    A test table of the user's only judges, so that nothing is learned from it.
    """
    chooses_rows = sift.max_rows is None and sift.tolerance != 0 and not is_one_nn(yardstick.learner)
    own_split = yardstick.test is not None or yardstick.cv is not None or table.rows.times is not None
    spares = chooses_rows and not own_split and table.n_rows > _MOST_REPEATED
    sifting, verdict_on = (_beside_a_holdout if spares else _on_the_whole)(
        table, sift, yardstick, context, seed
    )
    verdict = verdict_on(sifting.selection)
    if chooses_rows and sift.tolerance is None and sift.max_columns is None and yardstick.test is None:
        for larger in (Selection(table.everything.rows, sifting.selection.columns), table.everything):
            if verdict.outcome == "hurts" and larger.size != sifting.selection.size:
                rows, columns = sifting.selection.size
                context.note(f"Keeping only {rows:,} rows by {columns:,} columns hurt on held-out rows.")
                sifting, verdict = sifting.choosing(larger), verdict_on(larger)
    return sifting, verdict


def _on_the_whole(
    table: Table, sift: Sifter, yardstick: Yardstick, context: Context, seed: int
) -> tuple[Sifting, Callable[[Selection], Verdict]]:
    """Each of the verdict's folds selects again, at the result's size."""
    sifting = sift.sift(table, context)
    return sifting, lambda kept: judge(table, kept, sifting.repeat or sift.repeat, yardstick, context, seed)


def _beside_a_holdout(
    table: Table, sift: Sifter, yardstick: Yardstick, context: Context, seed: int
) -> tuple[Sifting, Callable[[Selection], Verdict]]:
    """Select once, without the holdout. If every other row is needed, the holdout is kept too."""
    folds = make_folds(table, np.random.default_rng(seed), most_folded=_MOST_REPEATED)
    known = folds.splits[0].train
    found = sift.sift(table.take(known), context)
    rows = table.everything.rows if len(found.selection.rows) == len(known) else known[found.selection.rows]
    path = [step._replace(n_rows=table.n_rows) if step.n_rows == len(known) else step for step in found.path]

    def verdict_on(kept: Selection) -> Verdict:
        in_fold = Selection(np.flatnonzero(np.isin(known, kept.rows)), kept.columns)
        return judge_folds(folds, lambda _: in_fold, yardstick, context, seed)

    return replace(found, selection=Selection(rows, found.selection.columns), path=path), verdict_on
