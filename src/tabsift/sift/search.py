"""The fewest columns that hold up for the user's learner, then the fewest rows."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np

from tabsift.evaluation import Folds, Yardstick, make_folds
from tabsift.learners import Trained, describe_learner
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.columns import Ranking, describe_columns, rank_columns
from tabsift.sift.growth import Growth, schedule
from tabsift.sift.lag import Goal
from tabsift.sift.path import Seconds, Sifting
from tabsift.sift.pool import Pool
from tabsift.sift.trials import TOLERANCE, Trial, Trials
from tabsift.table import Selection, Size, Table

Only: TypeAlias = Literal["rows", "columns"] | None

#: A larger table is validated on one holdout, and a smaller one in three folds.
MOST_FOLDED = 4000
#: Columns are compared on at most so many rows, or on a quarter of what a slow learner can take.
_COLUMN_ROWS = 100_000
_FEWEST_ROWS, _MOST_FIRST_ROWS = 50, 5000
_RANDOM_TRIALS = 3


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
    folds = make_folds(table, np.random.default_rng(seed), 3, MOST_FOLDED, yardstick.cv)
    trials = Trials(folds, yardstick, seed, context)
    if trials.is_sampled:
        name = describe_learner(yardstick.learner, table.is_numeric)
        context.note(f"Sift trained {name} on at most {trials.most_rows:,} rows at a time.")
    if tolerance is None:
        tolerance = TOLERANCE / 2 if only == "columns" else TOLERANCE
    # One random holdout can be spared, so the result is the very selection that was scored. Folds must be
    # pooled again, a time split must not cost the latest rows, and the best rows may be any.
    redoes = len(folds) > 1 or yardstick.cv is not None or table.rows.times is not None or tolerance == 0

    rankings, narrowed, weighed = [], trials.untouched, [trials.untouched]
    if only != "rows" and table.n_columns > 1:
        rankings = context.map(lambda pool: rank_columns(pool, context), trials.pools, "Ranking columns")
        narrowed, tried = _fewest_columns(
            trials, rankings, budget, tolerance if only else tolerance / 2, context
        )
        weighed += tried
    chosen, grown = None, []
    if only != "columns":
        chosen, grown = _fewest_rows(trials, narrowed, budget, tolerance, redoes, context)
    if chosen is None:
        chosen = _on_all_rows(trials, narrowed)
        if chosen.size.columns < table.n_columns <= budget.columns and not trials.holds_up(
            chosen, trials.untouched, tolerance
        ):
            chosen = trials.untouched
    if chosen is not trials.untouched and not trials.holds_up(
        chosen, trials.untouched, tolerance or TOLERANCE
    ):
        context.note("Within these limits, Sift found no selection as good as the untouched table.")

    ranking = rankings[0] if rankings else None
    if redoes:
        pool = Pool(table, yardstick.learner, seed)
        ranking = rank_columns(pool, context) if rankings else None
        selection = _at_size(pool, ranking, Goal.of(trials.metric, table), chosen.size, context)
    else:
        selection = _in_table(folds, chosen)

    randoms = {
        trial: _at_random(trials, trial)
        for trial in grown[: grown.index(chosen) + 1 if chosen in grown else None][::-3][:_RANDOM_TRIALS]
    }
    steps = dict.fromkeys([*grown, *(trial for trial in weighed if trial.size.rows == table.n_rows), chosen])
    path = [
        trials.step(trial, randoms.get(trial), trial is chosen)
        for trial in sorted(steps, key=lambda trial: trial.size)
    ]
    columns = (
        describe_columns(table, selection.columns, ranking.worth(selection.columns)) if ranking else None
    )
    seconds = Seconds(
        *(trials.pools[0].seconds[trial.selections[0].size] for trial in (trials.untouched, chosen))
    )
    return Sifting(selection, path, trials.metric, columns, None if trials.is_sampled else seconds)


def search_at_size(table: Table, yardstick: Yardstick, size: Size, seed: int, context: Context) -> Selection:
    """What `search` would keep if it chose this size."""
    pool = Pool(table, yardstick.learner, seed)
    ranking = rank_columns(pool, context) if size.columns < table.n_columns else None
    return _at_size(pool, ranking, Goal.of(yardstick.metric(table), table), size, context)


def _fewest_columns(
    trials: Trials, rankings: list[Ranking], budget: Budget, tolerance: float, context: Context
) -> tuple[Trial, list[Trial]]:
    """Bisect for the fewest top columns that hold up. Gives all trials too."""
    table, most_rows = (
        trials.table,
        min(_COLUMN_ROWS, trials.most_rows // 4 if trials.is_sampled else _COLUMN_ROWS),
    )
    samples = [pool.sample(min(most_rows, trials.most_rows)) for pool in trials.pools]
    is_whole = all(len(rows) == pool.table.n_rows for rows, pool in zip(samples, trials.pools, strict=True))

    def run(width: int) -> Trial:
        if is_whole and width == table.n_columns:
            return trials.untouched
        selections = [
            Selection(rows, np.sort(ranking.order[:width]))
            for rows, ranking in zip(samples, rankings, strict=True)
        ]
        return trials.run(Size(table.n_rows if is_whole else most_rows, width), selections)

    widest = min(table.n_columns, budget.columns)
    widths = [1]
    while widths[-1] < widest:
        widths.append(min(widest, widths[-1] + max(1, widths[-1] // 6)))
    low, high, found = 0, len(widths) - 1, None
    tried = [run(table.n_columns)]
    with context.progress("Choosing columns", high.bit_length()) as advance:
        while low < high:
            tried.append(trial := run(widths[middle := (low + high) // 2]))
            if trials.holds_up(trial, tried[0], tolerance):
                high, found = middle, trial
            else:
                low = middle + 1
            advance()
    return found or (tried[0] if widest == table.n_columns else run(widest)), tried


def _fewest_rows(
    trials: Trials, narrowed: Trial, budget: Budget, tolerance: float, redoes: bool, context: Context
) -> tuple[Trial | None, list[Trial]]:
    """The trial to keep, or ``None`` for all rows, and the trials on the way."""
    n_rows = trials.table.n_rows
    must_shrink = budget.rows < n_rows
    last = budget.rows if must_shrink else min(n_rows // 2, trials.most_rows)
    if not must_shrink and last < _first_size(trials.table, last):
        return None, []
    grown: list[Trial] = []
    bar, enough = trials.untouched, None
    for trial in _growing(trials, narrowed, last, redoes, context):
        grown.append(trial)
        # A slow learner was not trained on the whole table, so the bar is its best trial, and
        # a size is enough once twice as many rows do no better.
        if trials.is_sampled and trials.gain(trial, bar).value > 0:
            bar = trial
        enough = next((t for t in grown if tolerance and trials.holds_up(t, bar, tolerance)), None)
        if enough and (not trials.is_sampled or trial.size.rows >= 2 * enough.size.rows):
            break
    if enough or (tolerance and not must_shrink):
        return enough, grown
    # Many noisy trials would make one look best by chance, so a smaller one must be clearly better.
    largest = grown[-1] if must_shrink else narrowed
    better = [
        t
        for t in grown
        if (gain := trials.gain(t, largest)).value > gain.margin and trials.holds_up(t, largest, 0)
    ]
    return max(
        better, key=lambda t: trials.gain(t, largest).value, default=largest if must_shrink else None
    ), grown


def _growing(trials: Trials, narrowed: Trial, last: int, redoes: bool, context: Context) -> Iterator[Trial]:
    """Grow a selection in every fold, and score every second size."""
    table, goal = trials.table, Goal.of(trials.metric, trials.pools[0].table)
    sizes = schedule(_first_size(table, last), last)
    with context.progress("Growing the selection", len(sizes) + 1) as advance:
        growths = context.map(
            lambda fold: Growth(trials.pools[fold], narrowed.selections[fold].columns, goal, context),
            range(len(trials.pools)),
        )
        advance()
        for place, size in enumerate(sizes):

            def grow(growth: Growth, size: int = size) -> Trained:
                share = growth.pool.table.n_rows / table.n_rows if redoes else 1
                growth.grow_to(max(round(size * share), min(size, _n_strata(table))), context)
                return growth.student(context)

            students = context.map(grow, growths)
            advance()
            if (len(sizes) - place) % 2 and (place or len(sizes) == 1):
                selections = [growth.selection for growth in growths]
                yield trials.score(
                    Size(size if redoes else len(selections[0].rows), narrowed.size.columns),
                    selections,
                    students,
                )


def _n_strata(table: Table) -> int:
    return 1 if table.is_numeric else int(np.count_nonzero(table.class_counts))


def _first_size(table: Table, last: int) -> int:
    """The random start: a fiftieth of the table, and no more than a fifth of the way."""
    return max(
        min(max(table.n_rows // 50, _FEWEST_ROWS), _MOST_FIRST_ROWS, max(last // 5, _FEWEST_ROWS // 2)),
        2 * _n_strata(table),
    )


def _at_size(pool: Pool, ranking: Ranking | None, goal: Goal, size: Size, context: Context) -> Selection:
    table = pool.table
    columns: Ints = np.sort(ranking.order[: size.columns]) if ranking else table.everything.columns
    if size.rows >= table.n_rows:
        return Selection(table.everything.rows, columns)
    n_rows = max(size.rows, _n_strata(table))
    sizes = schedule(_first_size(table, n_rows), n_rows)
    growth = Growth(pool, columns, goal, context)
    context.serial().map(lambda size: growth.grow_to(size, context), sizes, "Growing it from all rows")
    growth.swap(context)
    return growth.selection


def _on_all_rows(trials: Trials, narrowed: Trial) -> Trial:
    """The trial of these columns on the rows of the untouched table."""
    if narrowed.size.rows == trials.table.n_rows:
        return narrowed
    if narrowed.size.columns == trials.table.n_columns:
        return trials.untouched
    pairs = zip(trials.untouched.selections, narrowed.selections, strict=True)
    return trials.run(
        Size(trials.table.n_rows, narrowed.size.columns),
        [Selection(whole.rows, narrow.columns) for whole, narrow in pairs],
    )


def _at_random(trials: Trials, like: Trial) -> Trial:
    pairs = zip(trials.pools, like.selections, strict=True)
    return trials.run(
        like.size, [Selection(pool.sample(len(kept.rows)), kept.columns) for pool, kept in pairs]
    )


def _in_table(folds: Folds, trial: Trial) -> Selection:
    """The selection of the only fold. One of all rows takes in the held-out rows too."""
    [kept], table = trial.selections, folds.table
    rows = table.everything.rows if trial.size.rows == table.n_rows else folds.splits[0].train[kept.rows]
    return Selection(rows, kept.columns)
