"""How far a selection of rows must grow."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from tabsift.evaluation.judging import random_rows
from tabsift.learners import Trained
from tabsift.runtime.context import Context
from tabsift.sift.growth import Growth, schedule
from tabsift.sift.lag import Goal
from tabsift.sift.trials import Trial, Trials
from tabsift.table import Selection, Size

#: A student learns its teacher's mistakes too, so its lag understates its loss by about this share.
_FLATTERY = 0.015
#: Where the learner cannot be trained on the whole table, so many times the rows must do no better.
_FURTHER = 1.7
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
    rule = _Rule(trials, narrowed, tolerance, trials.lag_behind([growth.teacher for growth in growths], goal))
    with closing(_growing(trials, growths, narrowed.size.columns, least, last, context)) as growing:
        for trial in growing:
            grown.append(trial)
            if tolerance and (enough := rule.enough(grown)):
                return enough, grown
    if must_shrink:
        return rule.clearly_better(grown, grown[-1]) or grown[-1], grown
    if not tolerance:
        return rule.clearly_better(grown, narrowed), grown
    # Wrong labels blur the held-out rows too, and to keep all rows would be to keep every one of them.
    if is_noisy and not trials.falls_short(grown[-1], trials.untouched, tolerance):
        return grown[-1], grown
    return None, grown


@dataclass(frozen=True)
class _Rule:
    """When to stop. Among many noisy scores one passes by luck, so the lag decides wherever there is one."""

    trials: Trials
    narrowed: Trial
    tolerance: float
    lag: Callable[[Trial], float] | None

    def enough(self, grown: list[Trial]) -> Trial | None:
        """The trial to keep, if growth can stop here."""
        latest = grown[-1]
        if not self.trials.is_sampled:
            return latest if self._matches_all_rows(latest) else None
        smaller = [trial for trial in grown if _FURTHER * trial.size.rows <= latest.size.rows]
        return next((t for t in smaller if self._has_levelled(t, latest) and self._matches_all_rows(t)), None)

    def _matches_all_rows(self, trial: Trial) -> bool:
        trials, narrowed = self.trials, self.narrowed
        on_all_rows = narrowed if narrowed.size.rows == trials.table.n_rows else trials.untouched
        # What the columns cost has been allowed already.
        bar = on_all_rows if trials.gain(on_all_rows, trials.untouched).value < 0 else trials.untouched
        if self.lag is None:
            return trials.holds_up(trial, bar, self.tolerance)
        keeps_up = self.lag(trial) <= max(self.lag(on_all_rows) - _FLATTERY, 0) + self.tolerance
        own, watched = trials.checks(trial, bar, self.tolerance)
        return keeps_up and own.is_plausible and watched.is_safe

    def _has_levelled(self, trial: Trial, larger: Trial) -> bool:
        if self.lag is None:
            return self.trials.holds_up(trial, larger, self.tolerance)
        # Only about half of a fall in the lag shows in the score.
        gains_little = (self.lag(trial) - self.lag(larger)) / 2 <= self.tolerance
        return gains_little and not self.trials.falls_short(trial, larger, self.tolerance)

    def clearly_better(self, grown: list[Trial], largest: Trial) -> Trial | None:
        """The best trial, if it beats the largest by more than one of many would by chance."""
        closer = [trial for trial in grown if self.lag is None or self.lag(trial) <= self.lag(largest)]
        gains = {t: self.trials.gain(t, largest) for t in closer if self.trials.holds_up(t, largest, 0)}
        clear = {trial: gain.value for trial, gain in gains.items() if gain.value > gain.margin_at(0.99)}
        return max(clear, key=clear.__getitem__, default=None)


def _growing(
    trials: Trials, growths: list[Growth], n_columns: int, least: int, last: int, context: Context
) -> Generator[Trial, None, None]:
    """Grow the selection of every fold, and score every second size."""

    def grow(size: int, growth: Growth) -> Trained:
        share = 1 if trials.keeps_sizes else growth.pool.table.n_rows / trials.table.n_rows
        growth.grow_to(round(size * share), context)
        return growth.student(context)

    sizes = schedule(trials.pools[0], last)
    with context.progress("Growing the selection", len(sizes)) as advance:
        for size in sizes:
            students = context.map(partial(grow, size), growths)
            advance()
            if size in sizes[::-2] and size >= min(least, last):
                selections = [growth.selection for growth in growths]
                n_rows = len(selections[0].rows) if trials.keeps_sizes else size
                yield trials.score(Size(n_rows, n_columns), selections, students)


def at_random(trials: Trials, like: Trial) -> Trial:
    """As many random rows, on the same columns."""
    pairs = zip(trials.pools, like.selections, strict=True)
    return trials.run(
        like.size, [random_rows(pool.table, kept, np.random.default_rng(pool.seed)) for pool, kept in pairs]
    )
