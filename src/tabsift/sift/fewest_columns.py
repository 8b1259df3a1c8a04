"""How many of the ranked columns the user's learner needs."""

import numpy as np

from tabsift.runtime.context import Context
from tabsift.sift.ranking import Ranking
from tabsift.sift.trials import Trial, Trials
from tabsift.table import Selection, Size

#: Columns are compared on at most so many rows.
_MOST_ROWS = 100_000


class Narrowing:
    """Trials of the top columns, each made once.

    Attributes
    ----------
    tried
        The trials so far, by their number of columns.
    """

    def __init__(self, trials: Trials, rankings: list[Ranking]) -> None:
        self._trials, self._rankings = trials, rankings
        most_untouched = max(len(kept.rows) for kept in trials.untouched.selections)
        self._samples = [pool.sample(min(_MOST_ROWS, most_untouched)) for pool in trials.pools]
        is_whole = most_untouched <= _MOST_ROWS
        self._n_rows = trials.table.n_rows if is_whole else _MOST_ROWS
        self.tried = {trials.table.n_columns: trials.untouched} if is_whole else {}

    def fewest(self, most: int, tolerance: float, context: Context) -> Trial:
        """Bisect for the fewest top columns that will do, up to `most`."""
        widest = self._without_noise(tolerance)
        widths = _widths(min(widest.size.columns, most))
        if self._trials.pools[
            0
        ].is_slow:  # On its few rows, it would not miss a column that more rows can use.
            widths = [next((w for w in widths if self._share_beyond(w) <= tolerance), widths[-1]), widths[-1]]
        low, high = 0, len(widths) - 1
        with context.progress("Choosing columns", high.bit_length()) as advance:
            while low < high:
                middle = (low + high) // 2
                if self._will_do(self._trial(widths[middle]), widest, tolerance):
                    high = middle
                else:
                    low = middle + 1
                advance()
        return self._trial(widths[high])

    def _without_noise(self, tolerance: float) -> Trial:
        """The relevant columns, unless held-out rows clearly miss the others.

        They then set the bar, which noise would lower, and no lucky score can bring the noise back.
        """
        n_columns = self._trials.table.n_columns
        n_relevant = round(np.mean([ranking.n_relevant for ranking in self._rankings]))
        everything = self._trial(n_columns)
        if not 0 < n_relevant <= n_columns - _step(n_relevant):
            return everything
        relevant = self._trial(n_relevant)
        return everything if self._trials.falls_short(relevant, everything, tolerance) else relevant

    def _will_do(self, trial: Trial, widest: Trial, tolerance: float) -> bool:
        """A small holdout can vouch for little, so columns that earned next to nothing need less proof."""
        if self._share_beyond(trial.size.columns) > tolerance:
            return self._trials.holds_up(trial, widest, tolerance)
        own, *watched = self._trials.checks(trial, widest, tolerance)
        return own.is_plausible and all(check.is_allowed for check in watched)

    def _share_beyond(self, width: int) -> float:
        return float(np.mean([ranking.share_beyond(width) for ranking in self._rankings]))

    def _trial(self, width: int) -> Trial:
        if width not in self.tried:
            pairs = zip(self._samples, self._rankings, strict=True)
            selections = [Selection(rows, np.sort(ranking.order[:width])) for rows, ranking in pairs]
            self.tried[width] = self._trials.run(Size(self._n_rows, width), selections)
        return self.tried[width]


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
