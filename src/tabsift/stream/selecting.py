"""Select from a large table: the size and the columns on its sample, and the rows from all of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from tabsift.estimators import Selector
from tabsift.evaluation import Folds, Metric, Verdict, Yardstick, make_folds, random_like
from tabsift.evaluation.verdict import NEGLIGIBLE
from tabsift.io import SampledSource
from tabsift.io.sampled import Decoder
from tabsift.learners import Predictions, Trained, describe_learner, is_one_nn, most_training_rows
from tabsift.learners.trial_fits import no_warnings
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.sift import Sifter, Sifting
from tabsift.sift.judging import note_harm
from tabsift.sift.lag import Goal
from tabsift.sift.pool import Pool
from tabsift.stream.growing import Bar, drawn_at_random, fitted, grow
from tabsift.table import Selection, Size, Table
from tabsift.table.findings import label_findings
from tabsift.table.held_out import copies_of_training
from tabsift.table.joining import joined
from tabsift.workflows.selecting import SelectResult


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StreamedSelection(SelectResult):
    """A `SelectResult` whose `table` holds the sample and, for a report, the kept rows or a share of them.

    Attributes
    ----------
    kept
        The kept rows, or ``None`` for all that have a label.
    """

    source: SampledSource
    kept: Table | None

    @property
    def rows(self) -> Ints:
        if self.kept is None:
            return np.delete(np.arange(self.source.n_rows), self.source.unlabelled)
        return self.kept.rows.positions

    @property
    def row_counts(self) -> tuple[int, int]:
        return self.source.n_labelled, self.source.n_labelled if self.kept is None else self.kept.n_rows

    @property
    def class_counts(self) -> Ints:
        before = self.source.class_counts
        return np.array([before, before if self.kept is None else self.kept.class_counts])


class _Choice(NamedTuple):
    """So many rows, or with ``None`` all, on these columns."""

    n_rows: int | None
    columns: Ints

    def size(self, source: SampledSource) -> Size:
        return Size(self.n_rows or source.n_labelled, len(self.columns))


class _Judged(NamedTuple):
    choice: _Choice
    kept: Table | None
    verdict: Verdict | None

    @property
    def outcome(self) -> str | None:
        return self.verdict.outcome if self.verdict else None


def select_sampled(
    source: SampledSource, sift: Selector, yardstick: Yardstick, context: Context, seed: int, check: bool
) -> StreamedSelection:
    """`tabsift.workflows.selecting.select_table` for a table that is streamed."""
    if not isinstance(sift, Sifter):
        raise source.refuse(type(sift).__name__, "Leave out --method")
    if is_one_nn(yardstick.learner):
        raise source.refuse("Choosing prototypes for 1-NN", "Select --for another learner, without --model")
    sample = source.table
    goal = Goal.of(yardstick.metric(sample), sample)
    context.report(*label_findings(sample))
    folds, bar = _held_out(source, yardstick, seed) if check else (None, Bar())
    known = folds.table if folds else sample

    def grown(choice: _Choice, table: Table, bar: Bar) -> Table | None:
        if choice.n_rows is None:
            return None
        pool = Pool(table.take(columns=choice.columns), yardstick.learner, seed)
        return grow(source, pool, goal, choice.n_rows, bar, context)

    def judged(choice: _Choice) -> _Judged:
        kept = grown(choice, known, bar)
        if folds is None:
            return _Judged(choice, kept, None)
        verdict = _verdict(source, folds, kept, choice.columns, on_sample(), bar, yardstick, context, seed)
        return _Judged(choice, kept, replace(verdict, sample=known.n_rows))

    on_sample = cache(lambda: fitted(yardstick.learner, known, known, seed, context))
    found = sift.sift(known, context)
    choices = _choices(source, sift, found.selection, known)
    with no_warnings:
        result = judged(next(choices))
        if sift.has_default_size and yardstick.test is None:  # A test table of the user's only judges.
            while result.outcome == "hurts":
                note_harm(result.choice.size(source), context)
                result = judged(next(choices))
            most = min(source.n_labelled, most_training_rows(yardstick.learner))
            result = _doubled_while_it_pays(result, judged, most, yardstick.metric(sample))
        choice, kept, verdict = result
        if np.isfinite(bar.time):  # A split by time must not cost the latest rows.
            kept = grown(choice, sample, Bar())

    _note_the_sample(context, known, kept)
    if sift.only != "columns" and sift.max_rows is None and len(found.selection.rows) == known.n_rows:
        context.note(
            "Sift could spare none of the sample's rows, so the learner may still gain from more. "
            "--max-rows sets the size."
        )
    table, rows = _shown(source, kept)
    return StreamedSelection(
        table,
        Selection(rows, choice.columns),
        _as_written(
            found, Size(source.n_labelled if kept is None else kept.n_rows, len(choice.columns)), known
        ),
        verdict,
        context.findings,
        type(sift).__name__,
        describe_learner(yardstick.learner, sample.is_numeric),
        seed,
        source=source,
        kept=kept,
    )


def _held_out(source: SampledSource, yardstick: Yardstick, seed: int) -> tuple[Folds, Bar]:
    """One split of the sample, as its training and test tables, and what keeps other rows from the test."""
    sample = source.table
    if yardstick.test is not None:
        return Folds.against(sample, yardstick.test), Bar()
    folds = make_folds(sample, np.random.default_rng(seed), n_folds=1)
    _, known, test, _ = folds[0]
    info, bar = test.rows, Bar()
    words = f"{test.n_rows:,} rows of the sample"
    if info.times is not None:
        words, bar = f"{words}, the latest by {info.time_name!r}", Bar(time=info.times.min())
    if info.groups is not None:
        words = f"{words}, grouped by {info.group_name!r}"
        bar = replace(bar, groups=np.unique(source.units.keys(source.fetch(info.positions))))
    return replace(Folds.against(known, test), description=words), bar


def _doubled_while_it_pays(
    result: _Judged, judged: Callable[[_Choice], _Judged], most_rows: int, metric: Metric
) -> _Judged:
    """A result that beats the sample shows that the sample is too small to stand for the table."""

    def loss(each: _Judged) -> float:
        assert each.verdict is not None
        return metric.loss(each.verdict.result[metric.name].value)

    while result.outcome == "helps" and (n_rows := result.choice.n_rows) and 2 * n_rows < most_rows:
        doubled = judged(result.choice._replace(n_rows=2 * n_rows))
        if doubled.outcome == "hurts" or loss(doubled) > (1 - NEGLIGIBLE) * loss(result):
            break
        result = doubled
    return result


def _choices(source: SampledSource, sift: Sifter, found: Selection, known: Table) -> Iterator[_Choice]:
    """What Sift found on the sample, and then ever larger selections in case that hurts."""
    n_rows, n_all = len(found.rows), source.n_labelled
    # A table that needs all of its sample may still spare most of its rows.
    may_spare = sift.only != "columns" and sift.max_rows is None and sift.tolerance != 0
    if n_rows < known.n_rows or (may_spare and 2 * n_rows <= n_all):
        yield _Choice(n_rows, found.columns)
        if 3 * n_rows < n_all:
            yield _Choice(2 * n_rows, found.columns)
    yield _Choice(sift.max_rows if (sift.max_rows or n_all) < n_all else None, found.columns)
    yield _Choice(None, known.everything.columns)


def _verdict(
    source: SampledSource,
    folds: Folds,
    kept: Table | None,
    columns: Ints,
    on_sample: Trained,
    bar: Bar,
    yardstick: Yardstick,
    context: Context,
    seed: int,
) -> Verdict:
    """The learner is trained on the very rows that are kept. The sample stands for all rows."""
    known, test, learner = folds.table, folds.own_test, yardstick.learner
    assert test is not None
    # Copies are sampled together, unless the sample goes by groups. A test table is outside it anyway.
    may_copy = yardstick.test is not None or (known.rows.groups is not None and known.rows.copies is not None)
    if kept is not None and may_copy and not source.options.no_copies:
        whole = Decoder(known.schema, source.options)(source.fetch(kept.rows.positions))
        if (is_copy := copies_of_training(whole, test)).any() and not is_copy.all():
            context.note(f"Not scored: {is_copy.sum():,} held-out rows that are copies of kept rows.")
            test = test.take(~is_copy)
            folds = replace(Folds.against(known, test), description=folds.description)

    def predict(table: Table, columns: Ints) -> Predictions:
        trained = fitted(learner, table, known.take(columns=columns), seed, context)
        return trained.predict(test.take(columns=columns), context)

    untouched = on_sample.predict(test, context)
    if kept is None and len(columns) == known.n_columns:
        return yardstick.verdict(folds, untouched, untouched, untouched)
    narrow, rng = known.take(columns=columns), np.random.default_rng(seed)
    if kept is not None and kept.n_rows >= known.n_rows:
        by_chance = predict(drawn_at_random(source, narrow, kept.n_rows, bar, rng), columns)
    else:
        kept = narrow if kept is None else kept
        chance = random_like(known, Selection(np.arange(kept.n_rows), columns), rng)
        by_chance = predict(known[chance], chance.columns)
    return yardstick.verdict(folds, untouched, predict(kept, columns), by_chance)


def _note_the_sample(context: Context, known: Table, kept: Table | None) -> None:
    context.note(
        f"In every score, {known.n_rows:,} rows of the sample stand for the untouched table"
        + (", and for the result" if kept is None else "")
        + ". A learner that is trained on more rows may do better; a larger --sample would show it."
    )


def _as_written(found: Sifting, size: Size, known: Table) -> Sifting:
    """The path within the sample, with the step nearest to the written size as the chosen one.

    Its times are left out, since no learner was trained on the whole table.
    """
    like = Selection(np.arange(min(size.rows, known.n_rows)), np.arange(size.columns))
    found = replace(found, sample=found.sample or known.n_rows, seconds=None)
    return found if like.size == found.selection.size else found.choosing(like)


def _shown(source: SampledSource, kept: Table | None) -> tuple[Table, Ints]:
    """The sample with at most as many kept rows again, and where the kept rows are in it."""
    sample = source.table
    if kept is None:
        return sample, sample.everything.rows
    positions = kept.rows.positions[:: -(-kept.n_rows // sample.n_rows)]
    table = joined(sample, source.decoder(source.fetch(np.setdiff1d(positions, source.positions))))
    rows = np.flatnonzero(np.isin(table.rows.positions, positions))
    return table, rows[np.argsort(table.rows.positions[rows])]
