"""What a learner says about some rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Values


class Predictions(NamedTuple):
    """An answer for each row.

    Attributes
    ----------
    values
        Label codes, or numbers.
    probabilities
        Rows by label codes; ``None`` for numbers. A classifier without probabilities gives the softmax of
        its decision scores, which ranks rows but is not calibrated, or else all to its answer.
    """

    values: Values
    probabilities: Floats | None = None

    @classmethod
    def likeliest(cls, probabilities: Floats) -> Predictions:
        return cls(probabilities.argmax(axis=1), probabilities)

    @classmethod
    def joined(cls, parts: Sequence[Predictions]) -> Predictions:
        shares = [part.probabilities for part in parts if part.probabilities is not None]
        return cls(
            np.concatenate([part.values for part in parts]), np.concatenate(shares) if shares else None
        )

    def take(self, rows: Ints | slice) -> Predictions:
        return Predictions(
            self.values[rows], None if self.probabilities is None else self.probabilities[rows]
        )
