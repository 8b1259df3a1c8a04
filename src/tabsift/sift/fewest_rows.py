"""How far a selection of rows must grow."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

import numpy as np

from tabsift.evaluation import random_rows
from tabsift.learners import Trained
from tabsift.runtime.context import Context
from tabsift.sift.growth import Growth, schedule
from tabsift.sift.lag import Goal
from tabsift.sift.stopping import StoppingRule
from tabsift.sift.trials import Trial, Trials
from tabsift.table import Selection, Size

#: From this share of wrong labels on, growth goes on until only the doubtful rows are left out.
_NOISY = 0.05


def fewest_rows(
    trials: Trials, narrowed: Trial, least: int, most: int, tolerance: float, context: Context
) -> tuple[Trial | None, list[Trial]]:
    """Grow on the columns of `narrowed`. Gives the trial to keep, or ``None`` for all rows, and all of them.

    Without a limit, growth ends at half of the table: more would save too little to be worth a risk.
    """
    n_rows = trials.table.n_rows
    must_shrink = most < n_rows
    last = most if must_shrink else min(n_rows // 2, trials.most_rows)
    if not must_shrink and last < least:
        return None, []
    last = min(last, len(trials.table.weighty_rows))

    goal, grown = Goal.of(trials.metric, trials.pools[0].table), list[Trial]()

    def begin(fold: int) -> Growth:
        return Growth(trials.pools[fold], Selection.of([], narrowed.selections[fold].columns), goal, context)

    growths = context.map(begin, range(len(trials.pools)), "Training a teacher")
    noise = growths[0].goal.noise
    if is_noisy := noise > _NOISY and not must_shrink and not trials.is_sampled:
        candidates = trials.pools[0].table.n_rows if trials.keeps_sizes else n_rows
        last = max(last, int(candidates * (1 - 1.5 * noise)))
    lag = trials.lag_behind([growth.teacher for growth in growths], goal)
    rule = StoppingRule(trials, narrowed, tolerance, lag)
    with closing(_growing(trials, growths, narrowed.size.columns, least, last, context)) as growing:
        for trial, is_last in growing:
            grown.append(trial)
            if tolerance and (enough := rule.enough(grown, is_last)):
                return enough, grown
    if must_shrink:
        return rule.clearly_better(grown, grown[-1]) or grown[-1], grown
    if not tolerance:
        return rule.clearly_better(grown, narrowed), grown
    # Wrong labels blur the held-out rows too, and to keep all rows would be to keep every one of them.
    if is_noisy and not trials.falls_short(grown[-1], trials.untouched, tolerance):
        return grown[-1], grown
    return None, grown


def _growing(
    trials: Trials, growths: list[Growth], n_columns: int, least: int, last: int, context: Context
) -> Generator[tuple[Trial, bool], None, None]:
    """Grow the selection of every fold, and score every second size, or all where fits are dear.

    Each trial comes with whether it is the last.
    """

    def grow(size: int, growth: Growth) -> Trained:
        share = 1 if trials.keeps_sizes else growth.pool.table.n_rows / trials.table.n_rows
        growth.grow_to(round(size * share), context)
        return growth.student(context)

    sizes = schedule(trials.pools[0], last)
    scored = sizes if trials.pools[0].is_slow else sizes[::-2]
    with context.progress("Growing the selection", len(sizes)) as advance:
        for size in sizes:
            students = context.map(partial(grow, size), growths)
            advance()
            if size in scored and size >= min(least, last):
                selections = [growth.selection for growth in growths]
                n_rows = len(selections[0].rows) if trials.keeps_sizes else size
                yield trials.score(Size(n_rows, n_columns), selections, students), size == last


def at_random(trials: Trials, like: Trial) -> Trial:
    """As many random rows, on the same columns."""
    pairs = zip(trials.pools, like.selections, strict=True)
    return trials.run(
        like.size, [random_rows(pool.table, kept, np.random.default_rng(pool.seed)) for pool, kept in pairs]
    )
