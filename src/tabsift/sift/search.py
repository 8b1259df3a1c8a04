"""The fewest columns that hold up for the user's learner, then the fewest rows."""

from typing import Literal, TypeAlias

import numpy as np

from tabsift.evaluation import Yardstick, make_folds
from tabsift.learners import describe_learner, most_training_rows
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.fewest_columns import Narrowing, on_all_rows
from tabsift.sift.fewest_rows import at_random, fewest_rows
from tabsift.sift.growth import Growth, schedule
from tabsift.sift.lag import Goal
from tabsift.sift.path import Seconds, Sifting, Step
from tabsift.sift.pool import Pool
from tabsift.sift.ranking import Ranking, rank_columns
from tabsift.sift.stand_ins import describe_columns
from tabsift.sift.trials import Trial, Trials
from tabsift.table import Selection, Size, Table

Only: TypeAlias = Literal["rows", "columns"] | None

#: A larger table is validated on one holdout, and a smaller one in three folds.
_MOST_FOLDED = 4000
#: Unless it is asked to, Sift keeps no fewer rows. Their quality is a matter of luck, and they save nothing.
_FEWEST_ROWS = 400
_RANDOM_TRIALS, _REDRAWN_STEPS = 3, 2
#: A teacher that has seen this share of the table would learn nothing from the rest.
_NEARLY_ALL = 0.85


def search(
    table: Table,
    yardstick: Yardstick,
    budget: Budget,
    tolerance: float | None,
    only: Only,
    seed: int,
    context: Context,
) -> Sifting:
    """Choose on held-out rows. A tolerance of 0 asks for the best selection, however large."""
    folds = make_folds(table, np.random.default_rng(seed), 3, _MOST_FOLDED, yardstick.cv)
    # What was found beside one random holdout serves the whole table. Anything else is made anew from it:
    # folds must be pooled again, a split by time must not cost the latest rows, and the best rows may be any.
    reuses = len(folds) == 1 and yardstick.cv is None and table.rows.times is None
    reuses &= tolerance != 0 or table.n_rows > 2 * most_training_rows(yardstick.learner)
    trials = Trials(folds, yardstick, reuses, only == "columns", seed, context)
    sampled = len(trials.untouched.selections[0].rows) if trials.is_sampled else None
    if sampled:
        name = describe_learner(yardstick.learner, table.is_numeric)
        context.note(f"In Sift's path, {name} learned from {sampled:,} rows of the untouched table.")
    rankings = []
    if only != "rows":
        rankings = context.map(lambda pool: rank_columns(pool, context), trials.pools, "Ranking columns")
    chosen, weighed = _choose(trials, rankings, budget, tolerance, only, context)

    ranking, goal = rankings[0] if rankings else None, Goal.of(trials.metric, table)
    if reuses:
        selection = _finished(trials, chosen, weighed, folds.splits[0].train, goal, context)
    else:
        pool = Pool(table, yardstick.learner, seed)
        ranking = rank_columns(pool, context) if rankings else None
        selection = _grown(
            pool, _top(pool, ranking, chosen.size), chosen.size.rows, goal, context, tolerance == 0
        )
    described = (
        describe_columns(table, selection.columns, ranking.worth(selection.columns)) if ranking else None
    )
    seconds = None if trials.is_sampled else Seconds(trials.seconds(trials.untouched), trials.seconds(chosen))
    return Sifting(selection, _path(trials, chosen, weighed), trials.metric, described, seconds, sampled)


def search_at_size(
    table: Table, yardstick: Yardstick, size: Size, tolerance: float | None, seed: int, context: Context
) -> Selection:
    """What `search` would keep if it chose this size."""
    pool = Pool(table, yardstick.learner, seed)
    ranking = rank_columns(pool, context) if size.columns < table.n_columns else None
    goal = Goal.of(yardstick.metric(table), table)
    return _grown(pool, _top(pool, ranking, size), size.rows, goal, context, tolerance == 0)


def _choose(
    trials: Trials,
    rankings: list[Ranking],
    budget: Budget,
    tolerance: float | None,
    only: Only,
    context: Context,
) -> tuple[Trial, list[Trial]]:
    """The trial to keep, and all that were weighed, from the smallest up."""
    untouched, least = trials.untouched, _FEWEST_ROWS if tolerance is None else 1
    tolerance = trials.default_tolerance if tolerance is None else tolerance
    narrowing, narrowed = Narrowing(trials, rankings), untouched
    if rankings:
        # A share of the loss buys more cells in rows than in columns.
        narrowed = narrowing.fewest(budget.columns, tolerance if only else tolerance / 4, context)
    chosen, grown = None, list[Trial]()
    if only != "columns":
        chosen, grown = fewest_rows(trials, narrowed, least, budget.rows, tolerance, context)
    if rankings and grown and not chosen:  # The rows saved nothing, so the columns may cost more.
        narrowed = narrowing.fewest(budget.columns, tolerance / 2, context)
    chosen = chosen or on_all_rows(trials, narrowed)
    if trials.falls_short(chosen, untouched, (tolerance or trials.default_tolerance) * (1 if only else 1.25)):
        if budget.allows(trials.table.everything):
            chosen = untouched
        else:
            context.note("Within these limits, Sift found no selection as good as the untouched table.")
    on_columns = [trial for trial in narrowing.tried.values() if trial.size.rows == untouched.size.rows]
    weighed = dict.fromkeys([*grown, *on_columns, chosen, untouched])
    return chosen, sorted(weighed, key=lambda trial: trial.size)


def _path(trials: Trials, chosen: Trial, weighed: list[Trial]) -> list[Step]:
    """The chosen size and a few below it are compared with random rows."""
    grown = [trial for trial in weighed[: weighed.index(chosen) + 1] if trial.size.rows < trials.table.n_rows]
    randoms = {trial: at_random(trials, trial) for trial in grown[::-3][:_RANDOM_TRIALS]}
    return [trials.step(trial, randoms.get(trial), trial is chosen) for trial in weighed]


def _finished(
    trials: Trials, chosen: Trial, weighed: list[Trial], known: Ints, goal: Goal, context: Context
) -> Selection:
    """The only fold's selection, with its last batches drawn again by a teacher of the whole table."""
    table, [pool], [kept] = trials.table, trials.pools, chosen.selections
    if chosen.size.rows == table.n_rows:
        return Selection(table.everything.rows, kept.columns)
    if trials.is_sampled or len(known) > _NEARLY_ALL * table.n_rows:
        return Selection(known[kept.rows], kept.columns)
    place = weighed.index(chosen) - _REDRAWN_STEPS
    start = Selection.of(known[weighed[place].selections[0].rows] if place >= 0 else [], kept.columns)
    return _grown(Pool(table, pool.learner, pool.seed), start, chosen.size.rows, goal, context)


def _top(pool: Pool, ranking: Ranking | None, size: Size) -> Selection:
    """The best columns, and no rows yet."""
    return Selection.of([], ranking.order[: size.columns] if ranking else pool.table.everything.columns)


def _grown(
    pool: Pool, start: Selection, n_rows: int, goal: Goal, context: Context, best: bool = False
) -> Selection:
    if n_rows >= pool.table.n_rows:
        return Selection(pool.table.everything.rows, start.columns)
    growth, sizes = Growth(pool, start, goal, context), schedule(pool, n_rows, finely=best)
    context.serial().map(lambda size: growth.grow_to(size, context), sizes, "Drawing from all rows")
    if best:
        growth.swap(context)
    return growth.selection
