"""How far a review has come, and what to show the reviewer next."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from tabsift.labels.feedback import LEAST_CHANCE, Answers, Feedback
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import counted

#: A row is worth a look if it has this chance of being wrong.
_WORTH_A_LOOK = 0.1
_NEXT_ROWS = 20
#: One row in so many is a spot check. They are sparse if the noise rate or its interval's width is `_LOW`,
#: since they then find few errors and move the estimate little.
_SPOT_CHECK_EVERY = (3, 20)
_LOW = 0.1
#: Spot checks end after a tenth of the rows, but within these numbers of answers.
_CHECKED_TURNS = (60, 1_000)


@dataclass(frozen=True)
class Progress:
    """What the answers so far say about the whole table. The intervals are at 95%.

    Attributes
    ----------
    n_reviewed, n_wrong
        The rows answered, and those of them that were wrong.
    noise_rate, noise_interval
        The share of wrong rows in the table as it was given, corrected ones included.
    errors_left, errors_left_interval
        The number of wrong rows among the unanswered.
    next_yield
        The expected share of wrong rows among the 20 likeliest rows that are left.
    worth_reviewing
        How many unanswered rows have at least one chance in ten of being wrong. At 0, review stops paying.
    """

    n_reviewed: int
    n_wrong: int
    noise_rate: float
    noise_interval: tuple[float, float]
    errors_left: int
    errors_left_interval: tuple[int, int]
    next_yield: float
    worth_reviewing: int

    @classmethod
    def of(cls, answers: Answers, feedback: Feedback) -> "Progress":
        rest, n_rows = np.delete(feedback.chances, answers.rows), len(feedback.chances)
        n_wrong, left = int(answers.wrong.sum()), float(rest.sum())
        draws = np.random.default_rng(0).binomial(len(rest), feedback.rates)
        # Only a mistake that was found shows that there are any, and the least chance may well be none.
        low = int(np.clip(np.quantile(draws, 0.025) - LEAST_CHANCE * len(rest), 0, left)) if n_wrong else 0
        high = int(np.ceil(max(np.quantile(draws, 0.975), left)))
        upcoming = -np.partition(-rest, _NEXT_ROWS)[:_NEXT_ROWS] if len(rest) > _NEXT_ROWS else rest
        return cls(
            n_reviewed=len(answers.rows),
            n_wrong=n_wrong,
            noise_rate=(n_wrong + left) / n_rows,
            noise_interval=((n_wrong + low) / n_rows, (n_wrong + high) / n_rows),
            errors_left=round(left),
            errors_left_interval=(low, high),
            next_yield=float(upcoming.sum() / max(1, len(upcoming))),
            worth_reviewing=int(np.count_nonzero(rest >= _WORTH_A_LOOK)),
        )

    @property
    def sentence(self) -> str:
        """The same in plain words."""
        (low, high), (fewest, most) = self.noise_interval, self.errors_left_interval
        advice = (
            f"Review should pay for about {counted(self.worth_reviewing, 'more row')}."
            if self.worth_reviewing
            else "Further review is unlikely to pay: no row left has one chance in ten of being wrong."
        )
        return (
            f"Reviewed {counted(self.n_reviewed, 'row')} and found {self.n_wrong:,} wrong. "
            f"The noise rate is about {self.noise_rate:.1%} (between {low:.1%} and {high:.1%}), which leaves "
            f"about {counted(self.errors_left, 'error')} ({fewest:,} to {most:,}). {advice}"
        )

    def to_dict(self) -> dict[str, Any]:
        """The same as plain data."""
        return asdict(self) | {"sentence": self.sentence}


class Queue(NamedTuple):
    """The rows to review next, in order, and which of them were drawn at random."""

    rows: Ints
    spot_checks: Mask


def with_spot_checks(ranked: Ints, shuffled: Ints, progress: Progress | None) -> Queue:
    """Mix two orders of the unanswered rows. The turns count from the first answer, so none is skipped."""
    n_reviewed = progress.n_reviewed if progress else 0
    is_sparse = progress is not None and bool(
        min(progress.noise_rate, np.ptp(progress.noise_interval)) <= _LOW
    )
    last = int(np.clip((n_reviewed + len(ranked)) // 10, *_CHECKED_TURNS))
    turns = n_reviewed + 1 + np.arange(len(ranked))
    spot_checks = (turns % _SPOT_CHECK_EVERY[is_sparse] == 0) & (turns <= last)
    orders, mixed = (iter(ranked), iter(shuffled)), dict[int, None]()
    for is_spot_check in spot_checks[turns <= last].tolist():
        mixed[next(row for row in orders[is_spot_check] if row not in mixed)] = None
    first = np.fromiter(mixed, np.intp)
    return Queue(np.append(first, ranked[~np.isin(ranked, first)]), spot_checks)
