"""What a study found: every cell, the means, and the comparisons between methods."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tabsift.estimators.display import Displayed
from tabsift.io import atomic_output
from tabsift.io.output import PathLike
from tabsift.runtime.errors import InputError, suggestion
from tabsift.study import statistics
from tabsift.study.statistics import Outcome
from tabsift.study.store import FORMAT, RESULTS, SUMMARY

SWAPS = "The target holds numbers, so a flipped label is a training value replaced by another row's."
#: What a cell measures. Lower is better in each, but ``flips_chance`` is only a yardstick.
MEASURES = (
    "error",
    "balanced_error",
    "rows_kept",
    "columns_kept",
    "flips_kept",
    "flips_chance",
    "rules",
    "conditions",
    "seconds",
)
_SIZES = {"reductions": ("rows_kept", "columns_kept"), "classifiers": ("rules",)}


@dataclass(frozen=True, eq=False)
class Comparison:
    """Like methods ranked over the tables, on one measure at one noise level.

    Attributes
    ----------
    ranking
        By method, best first: ``mean`` and ``rank``; then, against the first, ``z``, ``p`` (raw),
        ``p_holm`` (adjusted), and ``ks`` and ``p_ks`` (Kolmogorov-Smirnov on the tables' means).
    left_out
        Methods that failed in some cell at this noise level, or that lack the measure.
    friedman, iman_davenport, critical_difference
        The last is Nemenyi's at 5%. With one table these are NaN, as is every test in `ranking`.
    """

    group: str
    measure: str
    noise: float
    n_tables: int
    ranking: pd.DataFrame
    left_out: list[str]
    friedman: Outcome
    iman_davenport: Outcome

    @property
    def critical_difference(self) -> float:
        if self.n_tables < 2:
            return math.nan
        return statistics.critical_difference(len(self.ranking), self.n_tables)

    @property
    def unbeaten(self) -> list[str]:
        """The best method, and those that the tests cannot tell from it at 5%."""
        beaten = (self.ranking["p_holm"] < statistics.ALPHA) & (self.iman_davenport.p < statistics.ALPHA)
        return self.ranking.index[~beaten].tolist()

    def to_dict(self) -> dict[str, Any]:
        tests = {"friedman": self.friedman._asdict(), "iman_davenport": self.iman_davenport._asdict()}
        return asdict(self) | tests | {"ranking": _records(self.ranking.reset_index())}


@dataclass(frozen=True, eq=False, repr=False)
class Study(Displayed):
    """The outcome of `run_study`.

    Attributes
    ----------
    results
        One row for each cell: ``table``, ``method``, ``noise``, ``fold``, ``status`` (ok or failed),
        the `MEASURES`, the method's ``notes``, and ``failure``. A measure that does not apply is NaN.
        ``score`` is the study's metric, and ``error`` is how far that is from perfect.
    groups
        The methods that are compared with each other: ``reductions``, ``classifiers`` or both.
    settings
        ``task``, ``flips``, ``folds``, ``seed``, the ``classifier`` in words, each of the ``methods`` as
        Python prints it, and the ``version`` of tabsift.
    """

    results: pd.DataFrame
    groups: dict[str, list[str]]
    settings: dict[str, Any]

    @classmethod
    def of(cls, cells: list[dict[str, Any]], groups: dict[str, list[str]], settings: dict[str, Any]) -> Study:
        columns = ["table", "method", "noise", "fold", "status", *MEASURES, "notes", "failure", "score"]
        results = pd.DataFrame(cells, columns=columns).astype(dict.fromkeys(("score", *MEASURES), float))
        for name in ("notes", "failure"):
            results[name] = [cell.get(name) or "" for cell in cells]
        results["status"] = np.where(results["failure"] == "", "ok", "failed")
        return cls(results, groups, settings)

    @classmethod
    def load(cls, folder: PathLike) -> Study:
        """The last study that finished in this folder."""
        file = Path(folder).expanduser() / SUMMARY
        try:
            saved = json.loads(file.read_bytes())
            if saved["format"] == FORMAT:
                return cls.of(saved["cells"], saved["groups"], saved["settings"])
        except OSError as error:
            raise InputError(f"{folder} holds no finished study: {SUMMARY}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{file} is damaged. Run the study again, which reuses its cells.") from error
        raise InputError(f"{file} has format {saved['format']!r}, and this tabsift reads format {FORMAT}.")

    def save(self, folder: Path) -> None:
        """Write the tidy CSV, and the file that `load` reads."""
        saved = {"format": FORMAT, "groups": self.groups, "settings": self.settings}
        with atomic_output(folder / SUMMARY, force=True) as partial:
            partial.write_text(json.dumps(saved | {"cells": _records(self.results)}), encoding="utf-8")
        tidy = self.results.astype({"rules": "Int64", "conditions": "Int64"})
        for name in ("table", "method", "notes", "failure"):  # Text that a spreadsheet would run stays text.
            tidy[name] = tidy[name].str.replace(r"^(\s*[=+@-])", r"'\1", regex=True)
        with atomic_output(folder / RESULTS, force=True) as partial:
            tidy.to_csv(partial, index=False)

    @property
    def is_numeric(self) -> bool:
        """Whether the tables' targets hold numbers."""
        return self.settings.get("task") == "numbers"

    def title(self, group: str) -> str:
        """What to call a group of like methods."""
        if group == "reductions":
            return f"Reductions for {self.settings['classifier']}"
        return "Regressors" if self.is_numeric else "Classifiers"

    @property
    def error_words(self) -> str:
        """What ``error`` measures: "error" when the metric is accuracy, or else such as "1 − AUC"."""
        return self.settings.get("error", "error")

    @property
    def tables(self) -> list[str]:
        return self.results["table"].unique().tolist()

    @property
    def methods(self) -> list[str]:
        return self.results["method"].unique().tolist()

    @property
    def noise_levels(self) -> list[float]:
        return self.results["noise"].unique().tolist()

    def objectives(self, group: str | None = None) -> list[str]:
        """What a group competes on: error, then size."""
        return ["error", *_SIZES[self._group(group)]]

    @property
    def failures(self) -> pd.DataFrame:
        """The cells that failed, and why."""
        failed = self.results[self.results["status"] == "failed"]
        return failed[["table", "method", "noise", "fold", "failure"]].reset_index(drop=True)

    @property
    def table_means(self) -> pd.DataFrame:
        """Means over the folds, by noise, method and table. One failed fold makes them NaN."""
        return self._averaged(["noise", "method", "table"]).sort_index()

    @property
    def means(self) -> pd.DataFrame:
        """Means over tables and folds, by noise and method, and a count of ``failed`` cells.

        One failed cell makes its means NaN: a mean of the rest would flatter a method that fails hard ones.
        """
        return self._averaged(["noise", "method"])

    def compare(
        self, measure: str = "error", noise: float | None = None, group: str | None = None
    ) -> Comparison:
        """Rank a group, by default the first, at a noise level, by default the lowest."""
        noise = self.noise_levels[0] if noise is None else noise
        if (found := self._compare(self.table_means, measure, noise, self._group(group))) is None:
            raise InputError(f"Fewer than two like methods have a full set of {measure} at noise {noise}.")
        return found

    def comparisons(self, measure: str | None = None) -> list[Comparison]:
        """Every comparison that can be made, by group, measure and noise level, or those of one measure."""
        means = self.table_means
        found = (
            self._compare(means, name, noise, group)
            for group in self.groups
            for name in ([measure] if measure else MEASURES)
            for noise in self.noise_levels
            if name != "flips_chance"
        )
        return [comparison for comparison in found if comparison is not None]

    def pareto(self, noise: float | None = None, group: str | None = None) -> pd.DataFrame:
        """By method: its mean objectives, whether it is ``on_front``, and whom it is ``dominated_by``.

        Reductions compete on error, rows kept and columns kept; classifiers on error and, if all have
        rules, on how many. Without `noise`, means span every level. Methods that failed are left out.
        """
        group = self._group(group)
        means = self._averaged(["method"]) if noise is None else self._at(self.means, noise)
        points = means.loc[self.groups[group], self.objectives(group)].dropna(subset="error").dropna(axis=1)
        dominates = statistics.dominance(points)
        stronger = [points.index[column].tolist() for column in dominates.T]
        return points.assign(on_front=~dominates.any(axis=0), dominated_by=stronger)

    def unbeaten(self, noise: float | None = None, group: str | None = None) -> list[str]:
        """The methods that are not significantly worse than the best on any objective. There may be none.

        This is the front of the ROFS paper's Figure 7. `pareto` compares means, and tests nothing.
        """
        group, noise = self._group(group), self.noise_levels[0] if noise is None else noise
        means, front = self.table_means, self.pareto(noise, group)
        found = (self._compare(means, name, noise, group) for name in self.objectives(group) if name in front)
        unbeaten = [comparison.unbeaten for comparison in found if comparison is not None]
        return [method for method in front.index if all(method in names for names in unbeaten)]

    def gaps(self, method: str) -> pd.DataFrame:
        """By table and noise level, how far the method is behind the best other of its group.

        A negative gap is a lead. This is the ROFS paper's Figure 6.
        """
        if method not in self.methods:
            raise InputError(f"The study has no method {method!r}. {suggestion(method, self.methods)}")
        members = next(members for members in self.groups.values() if method in members)
        scores = self.table_means["error"].unstack("method")[members]
        return (scores[method] - scores.drop(columns=method).min(axis=1)).unstack("noise")

    def kolmogorov_smirnov(self, first: str, second: str, measure: str = "error") -> Outcome:
        """The ROFS paper's use of the test: two methods' means, one for each noise level.

        These samples share their tables and folds, so the p-value is only descriptive.
        """
        by_method = self.means[measure].unstack("method")
        return statistics.kolmogorov_smirnov(by_method[first], by_method[second])

    def to_dict(self) -> dict[str, Any]:
        """Everything but the cells that succeeded, in plain types."""
        return {
            "tables": self.tables,
            "methods": self.methods,
            "noise": self.noise_levels,
            "settings": self.settings,
            "cells": len(self.results),
            "means": _records(self.means.reset_index()),
            "comparisons": [comparison.to_dict() for comparison in self.comparisons()],
            "pareto": [
                {"group": group, "noise": noise, "methods": _records(self.pareto(noise, group).reset_index())}
                for group in self.groups
                for noise in self.noise_levels
            ],
            "failures": _records(self.failures),
        }

    def __repr__(self) -> str:
        return self.means.dropna(axis=1, how="all").to_string(float_format="{:.3f}".format)

    def _averaged(self, by: list[str]) -> pd.DataFrame:
        cells = self.results.assign(failed=self.results["status"] == "failed").groupby(by, sort=False)
        means, failed = cells[list(MEASURES)].mean(), cells["failed"].sum()
        means.loc[failed > 0] = np.nan
        return means.assign(failed=failed)

    def _group(self, group: str | None) -> str:
        if group is not None and group not in self.groups:
            raise InputError(f"The study has no group {group!r}. {suggestion(group, self.groups)}")
        return group or next(iter(self.groups))

    def _at(self, means: pd.DataFrame, noise: float) -> pd.DataFrame:
        if noise not in self.noise_levels:
            raise InputError(f"The study has no noise level {noise}, only {self.noise_levels}.")
        return means.xs(noise, level="noise")

    def _compare(
        self, table_means: pd.DataFrame, measure: str, noise: float, group: str
    ) -> Comparison | None:
        if measure not in MEASURES:
            raise InputError(f"There is no measure {measure!r}. {suggestion(measure, MEASURES)}")
        members = self.groups[group]
        scores = self._at(table_means, noise)[measure].unstack("method")[members].dropna(axis=1)
        n_tables, n_methods = scores.shape
        if n_methods < 2:
            return None
        ranks = statistics.mean_ranks(scores)
        ranking = pd.DataFrame({"mean": scores.mean(), "rank": ranks}).sort_values(["rank", "mean"])
        ranks, best = ranking["rank"].to_numpy(), scores[ranking.index[0]]
        ranking[["z", "p", "p_holm", "ks", "p_ks"]] = np.nan
        tests = [Outcome(math.nan, math.nan)] * 2
        if n_tables > 1:
            tests = [test(ranks, n_tables) for test in (statistics.friedman, statistics.iman_davenport)]
            ranking["z"], ranking["p"], ranking["p_holm"] = statistics.against_best(ranks, n_tables)
            for method in ranking.index[1:]:
                ranking.loc[method, ["ks", "p_ks"]] = [*statistics.kolmogorov_smirnov(best, scores[method])]
        left_out = [method for method in members if method not in scores]
        return Comparison(group, measure, noise, n_tables, ranking, left_out, *tests)


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as dictionaries, with None for NaN."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
