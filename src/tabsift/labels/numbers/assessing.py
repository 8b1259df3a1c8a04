"""How likely each number is to be wrong, and what it should be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tabsift.evaluation.splits import fold_numbers
from tabsift.labels.assessment import CEILING, Assessment
from tabsift.labels.numbers.forecasting import Forecast, Forecaster, fit_forecasters
from tabsift.labels.numbers.formula import Formula, find_formula
from tabsift.labels.numbers.mixture import COVERAGE, FIRST_SLIP, RIGHT, Mixture, fit_mixture
from tabsift.labels.numbers.slips import PLACEHOLDER
from tabsift.labels.numbers.values import Survey, survey
from tabsift.labels.numbers.warp import Warp, fit_warp
from tabsift.learners import check_suits, most_training_rows
from tabsift.runtime.arrays import Floats, Ints, Mask, Values
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: The models learn from at most so many rows; cells; and rows if there is text. The mixture needs fewer.
_MOST_ROWS, _MOST_CELLS, _MOST_TEXTS, _MIXTURE_ROWS = 100_000, 5_000_000, 25_000, 20_000
_LEAST_ROWS = 12
_SCORED_AT_ONCE = 32_768
#: The features count as predicting something once they remove this share of the error.
_LEAST_SKILL = 0.05
#: If more of the values than this seem wrong, it is the model that is.
_MOST_WRONG = 0.4
#: The odds that a value is wrong in a way that the features share never pass the first number, and reach
#: half of it at a squared distance of the second.
_SHARED_ODDS, _SHARED_DISTANCE = 0.2, 50.0


@dataclass(frozen=True, eq=False)
class NumberAssessment(Assessment):
    """An `Assessment` of numbers. A rival is the number with its slip undone, or else the expected one.

    Attributes
    ----------
    expected, low, high
        What the features suggest, and the range that holds 95% of the right numbers.
    slips, causes
        The kind of slip that explains a flagged number, and the same in words; or empty.
    revealed
        The share of wrong numbers that the features reveal.
    model
        What was learned, with which further rows can be judged; ``None`` if nothing could be.
    """

    expected: Floats
    low: Floats
    high: Floats
    slips: Values
    causes: Values
    revealed: float
    model: "NumberModel | None" = None

    @property
    def noise_rate(self) -> float:
        return max(self.revealed, float(self.flagged.mean()))


class _Judged(NamedTuple):
    """The arrays of an assessment for one block of rows."""

    wrong: Floats
    scores: Floats
    flagged: Mask
    ambiguous: Mask
    rivals: Floats
    evidence: Floats
    expected: Floats
    low: Floats
    high: Floats
    slip: Ints


@dataclass(frozen=True, eq=False)
class NumberModel:
    """All that an audit of numbers learns. It judges any rows under the same schema.

    Attributes
    ----------
    forecasters
        One for each fold.
    usual_error
        The robust standard deviation of all the residuals.
    decimals
        How many the target is written with.
    predicts, credible
        Whether the features predict the target, and whether most of its values fit the model.
    """

    forecasters: Sequence[Forecaster | Formula]
    mixture: Mixture
    usual_error: float
    decimals: int
    importance: Floats
    predicts: bool
    credible: bool

    def assess(self, table: Table, context: Context, folds: Ints | None = None) -> NumberAssessment:
        """Judge rows by the models of their `folds`. Rows of units that no model saw need none."""
        folds = np.zeros(table.n_rows, np.intp) if folds is None else folds % len(self.forecasters)
        by_fold = [np.flatnonzero(folds == fold) for fold in range(len(self.forecasters))]
        parts = [
            (n, rows[part]) for n, rows in enumerate(by_fold) for part in blocks(len(rows), _SCORED_AT_ONCE)
        ]
        pieces = context.spread(_judge_block, (self, table), parts, "Scoring rows")
        order = np.argsort(np.concatenate([rows for _, rows in parts]))
        rows = _Judged._make(np.concatenate(arrays)[order] for arrays in zip(*pieces, strict=True))
        named = np.array([*((slip.kind, slip.cause) for slip in self.mixture.slips), ("", "")], dtype=object)
        conclusive = self.credible and (self.predicts or bool(rows.flagged.any()))
        return NumberAssessment(
            scores=rows.scores,
            flagged=rows.flagged,
            ambiguous=rows.ambiguous,
            rivals=rows.rivals,
            evidence=rows.evidence,
            importance=self.importance,
            conclusive=conclusive,
            expected=rows.expected,
            low=rows.low,
            high=rows.high,
            slips=named[rows.slip, 0],
            causes=named[rows.slip, 1],
            revealed=float(rows.wrong.mean()) * conclusive,
            model=self,
        )

    def judge(self, y: Floats, forecast: Forecast) -> _Judged:
        mixture, warp = self.mixture, self.mixture.warp
        posteriors, z, scales = mixture.posteriors(y, forecast), warp(y), mixture.scales(forecast)
        expected, low, high = self._ranges(forecast)
        wrong = posteriors[RIGHT + 1 :].sum(axis=0)
        # A faulty source may spoil the features too, or so many rows that its errors pass for spread. So a
        # value that is far out by the measure of the whole table keeps a little doubt, too little to flag it.
        distances = (((z - forecast.centre) / self.usual_error) ** 2 + z**2) * (y != mixture.common)
        shared = posteriors[RIGHT] * _SHARED_ODDS * distances / (distances + _SHARED_DISTANCE)
        scores = (wrong + shared) / (1 + shared)
        is_outside = (y < low) | (y > high)
        flagged = (scores > 0.5) & is_outside & self.credible
        slip, rivals = self._slips(y, posteriors[FIRST_SLIP:] / wrong, expected, low, high)
        slip, rivals = np.where(flagged, slip, -1), np.where(flagged, rivals, expected)
        evidence = np.column_stack(
            [forecast.centre, np.arcsinh((z - forecast.centre) / scales), np.arcsinh(z)]
        )
        ambiguous = is_outside & ~flagged & (scores > 0.25)
        return _Judged(
            wrong, CEILING * scores, flagged, ambiguous, rivals, evidence, expected, low, high, slip
        )

    def _ranges(self, forecast: Forecast) -> Floats:
        """The expected value, and the ends of its range."""
        mixture, tail = self.mixture, (1 - COVERAGE) / 2
        steps = np.array([0, *mixture.bounds])[:, None] * mixture.scales(forecast)
        expected, low, high = mixture.warp.inverse(forecast.centre + steps).clip(mixture.floor, None)
        chances, common = mixture.chances(forecast), mixture.common
        expected = np.where(chances > 0.5, common, expected)
        low = np.where(chances > 1 - tail, common, np.where(chances > tail, np.fmin(low, common), low))
        high = np.where(chances > 1 - tail, common, np.where(chances > tail, np.fmax(high, common), high))
        # No more digits than the target is written with, nor than the width of the range supports.
        supported = np.where(forecast.spread > 0, 2 - np.floor(np.log10(high - low + 1e-300)), np.inf)
        decimals = np.minimum(self.decimals, supported)
        units = 10.0 ** np.maximum(-decimals, 0), 10.0 ** np.maximum(decimals, 0)
        ends = np.array([expected, low, high])
        return np.where(
            ends == common, common, np.round(ends * units[1] / units[0]) * units[0] / units[1] + 0.0
        )

    def _slips(
        self, y: Floats, shares: Floats, expected: Floats, low: Floats, high: Floats
    ) -> tuple[Ints, Floats]:
        """The slip that is likelier than all other mistakes and leads into the range, or -1; the rival."""
        best, slips = shares.argmax(axis=0), self.mixture.slips
        factors, offsets, is_marker = np.array([(s.factor, s.offset, s.kind == PLACEHOLDER) for s in slips]).T
        undone = np.where(
            is_marker[best], expected, np.round((y - offsets[best]) / factors[best], self.decimals)
        )
        fits = (shares.max(axis=0) > 0.5) & (undone >= low) & (undone <= high)
        return np.where(fits, best, -1), np.where(fits, undone, expected)


@single_native_thread()
def _judge_block(shared: tuple[NumberModel, Table], part: tuple[int, Ints]) -> _Judged:
    (model, table), (fold, rows) = shared, part
    block = table.take(rows)
    return model.judge(block.y, model.forecasters[fold].forecast(block))


def assess_numbers(table: Table, context: Context, seed: int = 0, learner: Any = None) -> NumberAssessment:
    """Weigh each number against models that saw neither it nor any row of its unit."""
    if learner is not None:
        check_suits(learner, table)
    rng, units = np.random.default_rng(seed), table.rows.units
    if table.n_rows >= _LEAST_ROWS and np.ptp(table.y) and (units is None or np.ptp(units)):
        folds = fold_numbers(table, 5 if table.n_rows <= _MOST_ROWS else 3, rng)
        size = min(
            _MOST_TEXTS if table.schema.is_text.any() else _MOST_ROWS,
            max(5_000, _MOST_CELLS // table.n_columns),
        )
        sample = stratified_sample(table.strata, min(size, most_training_rows(learner)), rng)
        if model := fit_numbers(table.take(sample), folds[sample], context, seed, learner):
            if len(sample) < table.n_rows:
                context.note(
                    f"The audit learned from a sample of {len(sample):,} rows, and scored every row."
                )
            return model.assess(table, context, folds)
    context.note("The target varies in too few independent rows for its numbers to be judged.")
    return _unjudged(table)


def _unjudged(table: Table) -> NumberAssessment:
    """No value is doubted, and each is expected within the range of them all."""
    zeros, blank = np.zeros(table.n_rows), np.full(table.n_rows, "", dtype=object)
    low, middle, high = (np.full(table.n_rows, value) for value in np.quantile(table.y, [0, 0.5, 1]))
    even = np.full(table.n_columns, 1 / table.n_columns)
    return NumberAssessment(
        scores=zeros,
        flagged=zeros > 0,
        ambiguous=zeros > 0,
        rivals=middle,
        evidence=zeros[:, None],
        importance=even,
        conclusive=False,
        expected=middle,
        low=low,
        high=high,
        slips=blank,
        causes=blank,
        revealed=0,
    )


@single_native_thread()
def fit_numbers(
    table: Table, folds: Ints, context: Context, seed: int, learner: Any = None
) -> NumberModel | None:
    """The model, or ``None`` if some fold would have too few varying numbers to learn from or to test."""
    y, rng = table.y, np.random.default_rng(seed)
    values = survey(y) if np.ptp(y) else None
    if values is None or values.ordinary.sum() < _LEAST_ROWS or not np.ptp(y[values.ordinary]):
        return None
    sizes = np.bincount(folds[values.ordinary], minlength=folds.max() + 1)
    if sizes.sum() - sizes.max() < 2:
        return None

    warp = fit_warp(y[values.ordinary])
    forecasters: Sequence[Forecaster | Formula]
    if learner is None and (formula := find_formula(table, warp, rng)):
        forecasters, forecast, values = [formula], formula.forecast(table), values._replace(common=np.nan)
    else:
        is_common = y == values.common
        warped = table.relabelled(warp(y))
        forecasters, forecast = fit_forecasters(
            warped, values.ordinary, is_common, folds, context, seed, learner
        )
        if (
            values.doubtful
            and np.mean((is_common - forecast.chance) ** 2) > (1 - _LEAST_SKILL) * is_common.var()
        ):
            values = values._replace(common=np.nan)  # It falls on rows at random, as a placeholder does.
    return _weigh(table, forecasters, forecast, warp, values, rng)


def _weigh(
    table: Table,
    forecasters: Sequence[Forecaster | Formula],
    forecast: Forecast,
    warp: Warp,
    values: Survey,
    rng: np.random.Generator,
) -> NumberModel:
    rows = rng.permutation(table.n_rows)[:_MIXTURE_ROWS]
    mixture = fit_mixture(table.y[rows], forecast.take(rows), warp, values)
    z = warp(table.y[values.ordinary])
    errors, guessed = np.abs(z - forecast.centre[values.ordinary]), np.abs(z - np.median(z))
    usual = np.quantile(guessed, 0.9) or guessed.max()
    gains = np.sum([forecaster.gains(table.n_columns) for forecaster in forecasters], axis=0) + 1e-12
    # A few mistakes may have more decimals than the right numbers do.
    written = (
        n for n in range(300) if np.mean(np.isclose(np.round(table.y[rows], n), table.y[rows], 1e-7, 0)) > 0.9
    )
    return NumberModel(
        forecasters,
        mixture,
        usual_error=max(1.48 * float(np.median(errors)), 0.005),
        decimals=next(written, 15),
        importance=gains / gains.sum(),
        predicts=bool(errors.clip(0, usual).mean() < (1 - _LEAST_SKILL) * guessed.clip(0, usual).mean()),
        credible=bool(mixture.rates[FIRST_SLIP:].sum() < _MOST_WRONG),
    )
