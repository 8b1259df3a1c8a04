"""A verdict on the very selection that Sift gives, or on one of its size."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tabsift.evaluation import Judge, Verdict, Yardstick, make_folds
from tabsift.learners import is_one_nn
from tabsift.runtime.context import Context
from tabsift.sift.estimator import Sifter
from tabsift.sift.path import Sifting
from tabsift.table import Selection, Size, Table

#: A larger table can spare a holdout that Sift never sees.
_MOST_REPEATED = 5000


def sift_and_judge(
    table: Table, sift: Sifter, yardstick: Yardstick, context: Context, seed: int
) -> tuple[Sifting, Verdict]:
    """A result that hurts gives way to a larger one, unless the user set its size.

    A test table of the user's only judges, so that nothing is learned from it.
    """
    chooses_rows = sift.max_rows is None and sift.tolerance != 0 and not is_one_nn(yardstick.learner)
    own_split = yardstick.test is not None or yardstick.cv is not None or table.rows.times is not None
    folds, known, pool = None, table.everything.rows, table
    if chooses_rows and not own_split and table.n_rows > _MOST_REPEATED:
        folds = make_folds(table, np.random.default_rng(seed), most_folded=_MOST_REPEATED)
        pool = table.take(known := folds.splits[0].train)

    judge = Judge(folds or yardstick.folds(table, seed), yardstick, context, seed)

    def written(kept: Selection) -> Selection:
        """If every other row is needed, the holdout is kept too."""
        rows = table.everything.rows if len(kept.rows) == len(known) else known[kept.rows]
        return Selection(rows, kept.columns)

    def verdict_on(kept: Selection) -> Verdict:
        return (
            judge.on_chosen(lambda _: kept) if folds else judge.on_written(kept, found.repeat or sift.repeat)
        )

    found = sift.sift(pool, context)
    verdict = verdict_on(found.selection)
    if chooses_rows and sift.has_default_size and yardstick.test is None:
        for larger in _larger(found.selection, pool, sift, context) if verdict.outcome == "hurts" else ():
            note_harm(written(found.selection).size, context)
            found, verdict = found.choosing(larger), verdict_on(larger)
            if verdict.outcome != "hurts":
                break
    path = [step._replace(n_rows=table.n_rows) if step.n_rows == len(known) else step for step in found.path]
    return replace(found, selection=written(found.selection), path=path), verdict


def note_harm(size: Size, context: Context) -> None:
    """Say why a result gave way."""
    context.note(f"Keeping only {size.rows:,} rows by {size.columns:,} columns hurt on held-out rows.")


def _larger(kept: Selection, pool: Table, sift: Sifter, context: Context) -> Iterator[Selection]:
    """Twice the rows, all rows, and everything."""
    if 3 * len(kept.rows) < pool.n_rows:
        narrow = pool.take(columns=kept.columns)
        yield Selection(
            sift.repeat(narrow, context, Size(2 * len(kept.rows), narrow.n_columns)).rows, kept.columns
        )
    if len(kept.rows) < pool.n_rows:
        yield Selection(pool.everything.rows, kept.columns)
    if len(kept.columns) < pool.n_columns:
        yield pool.everything
