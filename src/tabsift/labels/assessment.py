"""What an audit of classes and an audit of numbers have in common."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Mask, Values

#: F1 peaks where the cut is half the F1 that can be reached, so the cut is under one half.
FLAGGED_BEYOND = 0.35
#: The highest score of a row that nobody has reviewed. A rare event looks exactly like a mistake.
CEILING = 0.95


class Outlook(NamedTuple):
    """What a review starts from.

    Attributes
    ----------
    chances
        Rows by answers: the probability of each answer that a reviewer may give.
    given
        Each row's answer that confirms it.
    surprise
        How unexpected each row's target is, from 0 to 1, be it by mistake or by chance.
    """

    chances: Floats
    given: Ints
    surprise: Floats


@dataclass(frozen=True, eq=False)
class Assessment:
    """The target of a table, weighed against its features.

    Attributes
    ----------
    scores
        The probability that each row's target is wrong.
    rivals
        Each row's likeliest other target, as a label code or a number.
    evidence
        Rows by a few, on a scale of about 1: what the learners make of each row.
    importance
        Each feature's share in the predictions.
    conclusive
        Whether the features predict well enough to tell mistakes from chance. If not, no row is flagged.
    """

    scores: Floats
    flagged: Mask
    ambiguous: Mask
    rivals: Values
    evidence: Floats
    importance: Floats
    conclusive: bool

    @property
    def noise_rate(self) -> float:
        """The mean score, or the share flagged if that is more: under heavy noise the scores run low."""
        return float(max(self.scores.mean(), self.flagged.mean()))

    def outlook(self) -> Outlook:
        """Unless a subclass knows more, the answers are "right" and "wrong"."""
        return Outlook(
            np.column_stack([1 - self.scores, self.scores]), np.zeros(len(self.scores), np.intp), self.scores
        )


def flag(scores: Floats, labels: Ints) -> Mask:
    """The rows above the cut, less the most credible row of a class that would lose them all."""
    flagged = scores > FLAGGED_BEYOND
    sizes = np.bincount(labels)
    for emptied in np.flatnonzero((np.bincount(labels, flagged) == sizes) & (sizes > 0)):
        flagged[np.where(labels == emptied, scores, np.inf).argmin()] = False
    return flagged


def likeliest_other(probabilities: Floats, labels: Ints) -> Ints:
    """Each row's most probable class but for its own label."""
    is_own = labels[:, None] == np.arange(probabilities.shape[1])
    return np.where(is_own, -np.inf, probabilities).argmax(axis=1)
