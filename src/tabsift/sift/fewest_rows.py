"""How far a selection of rows must grow."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

from tabsift.learners import Trained
from tabsift.runtime.context import Context
from tabsift.sift.growth import Growth, schedule
from tabsift.sift.lag import Goal
from tabsift.sift.trials import Trial, Trials
from tabsift.table import Selection, Size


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
    grown: list[Trial] = []
    # What the columns cost has been allowed already.
    cost_some = narrowed.size.rows == n_rows and trials.gain(narrowed, trials.untouched).value < 0
    bar, enough = narrowed if cost_some else trials.untouched, None
    with closing(_growing(trials, narrowed, least, last, context)) as growing:
        for trial in growing:
            grown.append(trial)
            # A slow learner was not trained on the whole table. Its bar is its best trial, and growth
            # goes on until nearly twice as many rows do no better.
            if trials.is_sampled and trials.gain(trial, bar).value > 0:
                bar = trial
            enough = next((t for t in grown if tolerance and trials.holds_up(t, bar, tolerance)), None)
            if enough and (bar not in grown or trial.size.rows >= 1.7 * bar.size.rows):
                break
    if enough or (tolerance and not must_shrink):
        return enough, grown
    largest = grown[-1] if must_shrink else None
    return _clearly_better(trials, grown, largest or narrowed) or largest, grown


def _clearly_better(trials: Trials, grown: list[Trial], largest: Trial) -> Trial | None:
    """The best trial, if it beats the largest by more than one of many would by chance."""
    gains = {trial: trials.gain(trial, largest) for trial in grown if trials.holds_up(trial, largest, 0)}
    clear = {trial: gain.value for trial, gain in gains.items() if gain.value > gain.margin_at(0.99)}
    return max(clear, key=clear.__getitem__, default=None)


def _growing(
    trials: Trials, narrowed: Trial, least: int, last: int, context: Context
) -> Generator[Trial, None, None]:
    """Grow a selection in every fold, and score every second size."""
    table, goal = trials.table, Goal.of(trials.metric, trials.pools[0].table)

    def begin(fold: int) -> Growth:
        return Growth(trials.pools[fold], Selection.of([], narrowed.selections[fold].columns), goal, context)

    def grow(size: int, growth: Growth) -> Trained:
        share = 1 if trials.keeps_sizes else growth.pool.table.n_rows / table.n_rows
        growth.grow_to(round(size * share), context)
        return growth.student(context)

    sizes = schedule(trials.pools[0], last)
    with context.progress("Growing the selection", len(sizes) + 1) as advance:
        growths = context.map(begin, range(len(trials.pools)))
        taught = (
            trials.taught([growth.teacher for growth in growths])
            if trials.metric.name == "log_loss"
            else None
        )
        advance()
        for size in sizes:
            students = context.map(partial(grow, size), growths)
            advance()
            if size in sizes[::-2] and size >= min(least, last):
                selections = [growth.selection for growth in growths]
                n_rows = len(selections[0].rows) if trials.keeps_sizes else size
                trial = trials.score(Size(n_rows, narrowed.size.columns), selections, students)
                yield trial if taught is None else trials.with_lag(trial, taught)


def at_random(trials: Trials, like: Trial) -> Trial:
    """As many random rows, on the same columns."""
    pairs = zip(trials.pools, like.selections, strict=True)
    return trials.run(
        like.size, [Selection(pool.sample(len(kept.rows)), kept.columns) for pool, kept in pairs]
    )
