"""A training table beside a test table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tabsift.checks.groups import group_codes
from tabsift.checks.probe import Probe
from tabsift.evaluation import Folds, Measurement, Truth
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Ints, Mask
from tabsift.table import Table

_MOST_SCORED, _FEWEST_SCORED = 20_000, 20


@dataclass(frozen=True, eq=False)
class TwoTables:
    """Two tables under one schema.

    Attributes
    ----------
    train_keys, test_keys
        The features' cells, and the identifiers that each table has.
    honest
        The features that are no leaks, which are all that the probe may read.
    """

    train: Table
    test: Table
    train_keys: pd.DataFrame
    test_keys: pd.DataFrame
    honest: Ints
    probe: Probe

    @cached_property
    def stacked(self) -> Table:
        """The training rows, then the test rows."""
        cells, y = np.vstack([self.train.cells, self.test.cells]), np.concatenate([self.train.y, self.test.y])
        return Table(self.train.schema, cells, y)

    @property
    def identifiers(self) -> list[str]:
        return [n for n in self.train_keys if n in self.test_keys and n not in self.train.schema.names]

    def codes(self, columns: tuple[str, ...]) -> list[Ints] | None:
        """For each table, codes that rows share if they agree in these keys; ``None`` if one lacks them."""
        if not columns or not all(name in self.train_keys and name in self.test_keys for name in columns):
            return None
        both = pd.concat([self.train_keys[list(columns)], self.test_keys[list(columns)]])
        return np.split(group_codes(both), [self.train.n_rows])

    @cached_property
    def labelled(self) -> Ints:
        """The test rows whose target is known."""
        return np.flatnonzero(self.test.is_labelled)

    @cached_property
    def _scored(self) -> tuple[Ints, Predictions]:
        rows = np.sort(self.probe.rng.permutation(self.labelled)[:_MOST_SCORED])
        train = self.probe.sample(self.train.take(columns=self.honest))
        return rows, self.probe.predict(Folds.against(train, self.test.take(rows, self.honest)))

    def score(self, among: Mask | None = None) -> Measurement | None:
        """On these test rows, by default all; or ``None`` if too few have a target."""
        if len(self.labelled) < _FEWEST_SCORED or self.probe.effect_folds(self.train) is None:
            return None
        rows, predicted = self._scored
        places = np.arange(len(rows)) if among is None else np.flatnonzero(among[rows])
        if len(places) < _FEWEST_SCORED or np.ptp(self.test.y[rows[places]]) == 0:
            return None
        return self.probe.metric.measure(Truth.of(self.test, rows[places]), predicted.take(places))

    def effect_of(self, seen: Mask, partners: Ints) -> str:
        """What the test rows that training has `seen` score, beside the rest."""
        # The probe learns from a sample, which has to hold the rows that they match.
        rng, size = self.probe.rng, self.probe.sample(self.train).n_rows
        is_met = np.isin(np.arange(len(seen)), rng.permutation(np.flatnonzero(seen))[: size // 2])
        rows = np.sort(pd.unique(np.append(partners[is_met], rng.permutation(self.train.n_rows)))[:size])
        smaller = replace(self, train=self.train.take(rows))
        on_seen, on_new = smaller.score(is_met), smaller.score(~seen)
        if on_seen is None or on_new is None:
            return ""
        return self.probe.contrast(on_seen, "on those rows", on_new, "on the other test rows")
