"""Sift's growth, with every row of a large table as a candidate.

The first half of a selection grows within the sample. Each later batch is drawn from another share of the
whole table, so that the batches together score every row, and most rows only once.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from tabsift.io import SampledSource
from tabsift.io.dataset import Piece
from tabsift.io.sampled import Decoder, Units, uniform
from tabsift.learners import Trained, most_training_rows, train
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.sift.growth import Growth, schedule
from tabsift.sift.lag import Goal
from tabsift.sift.pool import Pool
from tabsift.sift.teacher import Teacher
from tabsift.stream.scanning import scan
from tabsift.table import Selection, Table
from tabsift.table.joining import joined
from tabsift.table.sampling import stratified_sample

_CANDIDATES_PER_ROW = 20
#: Beyond the logarithm of any chance.
_LAST = 1e4


@dataclass(frozen=True, eq=False)
class Bar:
    """Keeps out rows that would give held-out ones away: those of these groups, or from this time on."""

    groups: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    time: float = np.inf

    def decoder(self, source: SampledSource, like: Table) -> Decoder:
        """One that reads the table's columns and weights, and what `admits` needs."""
        units = source.units if len(self.groups) else Units()
        time = like.rows.time_name if np.isfinite(self.time) else ""
        return Decoder(like.schema, source.options, units, time, like.rows.weight_name)

    def admits(self, table: Table) -> Mask:
        info, admitted = table.rows, np.ones(table.n_rows, dtype=bool)
        if info.units is not None:
            admitted &= ~np.isin(info.units, self.groups)
        return admitted if info.times is None else admitted & (info.times < self.time)


class _Drawn(NamedTuple):
    """Rows, and their turns in a draw. The lowest turns are drawn first."""

    table: Table
    turns: Floats

    def first(self, n_rows: int) -> "_Drawn":
        rows = np.argsort(self.turns, kind="stable")[:n_rows]
        return _Drawn(self.table.take(rows), self.turns[rows])


@dataclass(frozen=True, eq=False)
class _Round:
    """One batch. Its candidates are a `share` of all rows, from the `offset` of a seeded circle."""

    wanted: int
    offset: float
    share: float
    seeds: tuple[int, int]
    goal: Goal
    student: Trained

    def sees(self, positions: Ints) -> Mask:
        return (uniform(positions, self.seeds[0], 1) - self.offset) % 1 < self.share

    def draw(self, table: Table, taught: Floats, context: Context) -> _Drawn:
        """In proportion to the rows' chances, as `tabsift.sift.growth.draw` does, but block by block."""
        chances = self.goal.chances(table, taught, self.student.predict(table, context))
        # Where too few rows lag, the batch is filled with those that suit the goal.
        odds = np.where(chances > 0, chances, self.goal.suitability(table, taught) + 1e-100)
        waits = -np.log(uniform(table.rows.positions, *self.seeds, 2))
        return _Drawn(table, np.log(waits) - np.log(odds) + _LAST * (chances <= 0)).first(self.wanted)


def grow(source: SampledSource, pool: Pool, goal: Goal, n_rows: int, bar: Bar, context: Context) -> Table:
    """So many rows, with the pool's columns: from the pool, which is part of the sample, and from outside."""
    known, info = pool.table, pool.table.rows
    growth = Growth(pool, Selection.of([], known.everything.columns), goal, context)
    first, *later = schedule(pool, n_rows)
    streamed = [size for size in later if size > min(n_rows, known.n_rows) // 2]
    sizes = [first, *later[: len(later) - len(streamed)]]
    context.serial().map(lambda size: growth.grow_to(size, context), sizes, "Drawing from the sample")

    kept, teacher = known.take(growth.selection.rows), growth.teacher.detached()
    decode = bar.decoder(source, known)
    for number, size in enumerate(streamed):
        wanted = size - kept.n_rows
        share = max(1 / len(streamed), _CANDIDATES_PER_ROW * wanted / source.n_labelled)
        student = fitted(pool.learner, kept, known, pool.seed, context)
        batch = _Round(wanted, number / len(streamed), share, (pool.seed, number), growth.goal, student)
        rows = np.flatnonzero(batch.sees(info.positions) & ~np.isin(info.positions, kept.rows.positions))
        best = (
            [batch.draw(known.take(rows), growth.teacher.answers(rows, context), context)]
            if len(rows)
            else []
        )
        shared = batch, teacher, decode, bar, np.union1d(source.positions, kept.rows.positions)
        label = f"Drawing from all rows, {number + 1} of {len(streamed)}"
        for drawn in scan(_draw_from_piece, shared, source.dataset.pieces, context, label):
            best += drawn
            if sum(len(part.turns) for part in best) > 4 * wanted:
                best = [_merged(best).first(wanted)]
        if best:
            kept = joined(kept, _merged(best).first(wanted).table)
            kept = kept.take(np.argsort(kept.rows.positions))
    return kept


def drawn_at_random(
    source: SampledSource, known: Table, n_rows: int, bar: Bar, rng: np.random.Generator
) -> Table:
    """The known rows, and as many random ones from outside the sample as make up the number."""
    wanted = n_rows - known.n_rows
    # Twice as many are read, since the bar keeps some out.
    asked = min(
        source.n_rows, int(2 * wanted * source.n_rows / max(1, source.n_labelled - source.table.n_rows))
    )
    positions = np.setdiff1d(rng.choice(source.n_rows, asked, replace=False), source.positions)
    others = bar.decoder(source, known)(source.fetch(positions))
    return joined(known, others.take(np.sort(rng.permutation(np.flatnonzero(bar.admits(others)))[:wanted])))


def fitted(learner: Any, kept: Table, known: Table, seed: int, context: Context) -> Trained:
    """The learner, trained on as many of the kept rows as it can take, with encodings from `known` too."""
    rows = stratified_sample(kept.strata, most_training_rows(learner), np.random.default_rng(seed))
    both = joined(kept.take(rows), known)
    return train(learner, both, replace(both.everything, rows=np.arange(len(rows))), context)


def _merged(parts: list[_Drawn]) -> _Drawn:
    tables, turns = zip(*parts, strict=True)
    return _Drawn(joined(*tables), np.concatenate(turns))


def _draw_from_piece(shared: tuple[_Round, Teacher, Decoder, Bar, Ints], piece: Piece) -> list[_Drawn]:
    batch, teacher, decode, bar, taken = shared
    drawn, context = [], Context()
    for block in piece.blocks(decode.names):
        table = decode(block.take(np.flatnonzero(batch.sees(block.positions) & ~block.among(taken))))
        if (table := table.take(bar.admits(table))).n_rows:
            drawn.append(batch.draw(table, teacher.predict(table, context), context))
    return drawn
