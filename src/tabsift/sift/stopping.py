"""When a growing selection is large enough."""

from collections.abc import Callable
from dataclasses import dataclass

from tabsift.sift.trials import Trial, Trials

#: A student learns its teacher's mistakes too, so its lag understates its loss by about this share.
_FLATTERY = 0.01
#: Where the learner cannot be trained on the whole table, its lag is taken to fall with this power of the
#: rows, as it did for SVMs on real tables. Failing that, so many times the rows must do no better.
_LEARNING_CURVE, _FURTHER = 0.2, 1.7


@dataclass(frozen=True)
class StoppingRule:
    """Among many noisy scores one passes by luck, so the lag decides wherever there is one.

    Attributes
    ----------
    narrowed
        The trial of the chosen columns.
    lag
        From `Trials.lag_behind`.
    """

    trials: Trials
    narrowed: Trial
    tolerance: float
    lag: Callable[[Trial], float] | None

    def enough(self, grown: list[Trial], is_last: bool) -> Trial | None:
        """The trial to keep, if growth can stop here."""
        latest = grown[-1]
        if not self.trials.is_sampled or self._matches_projection(latest):
            return latest if self._matches_all_rows(latest) else None
        if self.lag and not is_last:
            return None
        smaller = [trial for trial in grown if _FURTHER * trial.size.rows <= latest.size.rows]
        levelled = (trial for trial in smaller if self.trials.holds_up(trial, latest, self.tolerance))
        return next(filter(self._matches_all_rows, levelled), None)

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

    def _matches_projection(self, trial: Trial) -> bool:
        """Whether it keeps up with what all rows would give, going by the sample that stands for them."""
        if self.lag is None:
            return False
        sample = self.trials.untouched
        share = len(sample.selections[0].rows) / self.trials.table.n_rows
        projected = min(self.lag(sample), self.lag(self.narrowed)) * share**_LEARNING_CURVE
        # Only about half of a difference in the lag shows in the score.
        return (self.lag(trial) - projected) / 2 <= self.tolerance

    def clearly_better(self, grown: list[Trial], largest: Trial) -> Trial | None:
        """The best trial, if it beats the largest by more than one of many would by chance."""
        closer = [trial for trial in grown if self.lag is None or self.lag(trial) <= self.lag(largest)]
        gains = {t: self.trials.gain(t, largest) for t in closer if self.trials.holds_up(t, largest, 0)}
        clear = {trial: gain.value for trial, gain in gains.items() if gain.value > gain.margin_at(0.99)}
        return max(clear, key=clear.__getitem__, default=None)
