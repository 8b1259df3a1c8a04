"""What a search found."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabsift.evaluation import METRICS, Metric
from tabsift.evaluation.judging import Repeat
from tabsift.table import Selection


class Step(NamedTuple):
    """One size that was weighed, with its results on held-out rows.

    Attributes
    ----------
    error
        The share of wrong answers, or for numbers the RMSE.
    score, margin
        The metric, and the margin of its difference from the untouched table's.
    random
        The metric for as many random rows on the same columns, where that was measured.
    """

    n_rows: int
    n_columns: int
    error: float = np.nan
    chosen: bool = False
    score: float = np.nan
    margin: float = np.nan
    random: float = np.nan


class Seconds(NamedTuple):
    """How long the learner took to train, in one fold."""

    untouched: float
    result: float


@dataclass(frozen=True, eq=False)
class Sifting:
    """A selection, and the path that it lies on: from the smallest step up to the untouched table.

    Attributes
    ----------
    columns
        The kept columns with their ``worth`` and what each ``stands_in_for``, if columns were ranked.
    seconds
        ``None`` if the learner was too slow to be trained on the untouched table.
    sample
        The number of random rows that stood for the untouched table, if it was too large to learn from.
    repeat
        How a verdict's fold makes the same kind of selection, where its size would not say.
    """

    selection: Selection
    path: list[Step]
    metric: Metric = METRICS["accuracy"]
    columns: pd.DataFrame | None = None
    seconds: Seconds | None = None
    sample: int | None = None
    repeat: Repeat | None = None

    def to_frame(self) -> pd.DataFrame:
        """A row for each step."""
        return pd.DataFrame(self.path)

    def choosing(self, selection: Selection) -> "Sifting":
        """With a larger selection in place of the chosen one."""
        path = [step._replace(chosen=step[:2] == selection.size) for step in self.path]
        if not any(step.chosen for step in path):
            path = sorted([*path, Step(*selection.size, chosen=True)])
        same_columns = len(selection.columns) == len(self.selection.columns)
        return replace(
            self, selection=selection, path=path, columns=self.columns if same_columns else None, seconds=None
        )
