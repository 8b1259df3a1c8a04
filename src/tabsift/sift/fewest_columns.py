"""How many of the ranked columns the user's learner needs."""

import numpy as np

from tabsift.runtime.context import Context
from tabsift.sift.ranking import Ranking
from tabsift.sift.trials import Trial, Trials
from tabsift.table import Selection, Size

#: Columns are compared on at most so many rows.
_MOST_ROWS = 100_000


def fewest_columns(
    trials: Trials, rankings: list[Ranking], most: int, tolerance: float, context: Context
) -> tuple[Trial, list[Trial]]:
    """Bisect for the fewest top columns that will do, up to `most`. Gives that trial, and all of them.

    A small holdout can vouch for little, so columns that the booster found worthless go unless it objects.
    """
    table = trials.table
    most_untouched = max(len(kept.rows) for kept in trials.untouched.selections)
    n_rows = min(_MOST_ROWS, most_untouched)
    samples = [pool.sample(n_rows) for pool in trials.pools]
    is_whole = n_rows == most_untouched

    def run(width: int) -> Trial:
        if is_whole and width == table.n_columns:
            return trials.untouched
        pairs = zip(samples, rankings, strict=True)
        selections = [Selection(rows, np.sort(ranking.order[:width])) for rows, ranking in pairs]
        return trials.run(Size(table.n_rows if is_whole else n_rows, width), selections)

    def drops_little(width: int) -> bool:
        return bool(np.mean([ranking.share_beyond(width) for ranking in rankings]) <= tolerance)

    def will_do(trial: Trial) -> bool:
        if drops_little(trial.size.columns):
            return trials.may_hold_up(trial, widest, tolerance)
        return trials.holds_up(trial, widest, tolerance)

    tried = [widest := run(table.n_columns)]
    n_relevant = round(np.mean([ranking.n_relevant for ranking in rankings]))
    if 0 < n_relevant <= table.n_columns - _step(n_relevant):
        tried.append(relevant := run(n_relevant))
        widest = widest if trials.falls_short(relevant, widest, tolerance) else relevant
    widths = _widths(min(widest.size.columns, most))
    if trials.pools[0].is_slow:  # On its few rows, it would not miss a column that more rows can use.
        widths = [next(filter(drops_little, widths), widths[-1]), widths[-1]]
    low, high, found = 0, len(widths) - 1, None
    with context.progress("Choosing columns", high.bit_length()) as advance:
        while low < high:
            middle = (low + high) // 2
            tried.append(run(widths[middle]))
            if will_do(tried[-1]):
                high, found = middle, tried[-1]
            else:
                low = middle + 1
            advance()
    return found or (widest if most >= widest.size.columns else run(most)), tried


def on_all_rows(trials: Trials, narrowed: Trial) -> Trial:
    """The trial of these columns on the rows of the untouched table."""
    size = Size(trials.table.n_rows, narrowed.size.columns)
    for known in (trials.untouched, narrowed):
        if known.size == size:
            return known
    pairs = zip(trials.untouched.selections, narrowed.selections, strict=True)
    return trials.run(size, [Selection(whole.rows, narrow.columns) for whole, narrow in pairs])


def _widths(most: int) -> list[int]:
    widths = [1]
    while widths[-1] < most:
        widths.append(min(most, widths[-1] + _step(widths[-1])))
    return widths


def _step(width: int) -> int:
    """Every small width is worth a trial, and larger ones a sixth apart."""
    return max(1, width // 6)
