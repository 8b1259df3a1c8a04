"""Audit a large table: learn from its sample, and score every other row with what was learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tabsift.evaluation import Yardstick
from tabsift.io import SampledSource
from tabsift.io.dataset import Piece
from tabsift.io.sampled import Decoder
from tabsift.labels import Audit, Reason, audit_table
from tabsift.labels.assessment import Assessment
from tabsift.labels.further import Further
from tabsift.runtime.arrays import Ints, Values
from tabsift.runtime.context import Context
from tabsift.stream.scanning import scan
from tabsift.table import RowInfo, Table
from tabsift.table.joining import joined
from tabsift.workflows.cleaning import Cleaning, clean

#: So many of the highest scores are kept even if they are not flagged.
_RANKED = 1000


class _Scored(NamedTuple):
    """Some rows with their targets, and the arrays of their assessment by name."""

    positions: Ints
    y: Values
    arrays: dict[str, Values]

    @classmethod
    def of(cls, table: Table, found: Assessment) -> "_Scored":
        named = {f.name: getattr(found, f.name) for f in fields(found) if f.name != "importance"}
        # Only a review reads the probability of every class.
        arrays = {
            n: a if a.ndim == 1 else a[:, :0].copy() for n, a in named.items() if isinstance(a, np.ndarray)
        }
        return cls(table.rows.positions, table.y, arrays)

    @classmethod
    def joined(cls, parts: Sequence["_Scored"]) -> "_Scored":
        positions, y, arrays = zip(*parts, strict=True)
        by_name = {name: np.concatenate([part[name] for part in arrays]) for name in arrays[0]}
        return cls(np.concatenate(positions), np.concatenate(y), by_name)

    def take(self, rows: Ints) -> "_Scored":
        return _Scored(self.positions[rows], self.y[rows], {n: a[rows] for n, a in self.arrays.items()})

    def doubtful(self, n_ranked: int) -> "_Scored":
        """The flagged rows, and so many others with the highest scores."""
        flagged = self.arrays["flagged"]
        ranking = np.lexsort((self.positions, -self.arrays["scores"], ~flagged))
        return self.take(ranking[: flagged.sum() + n_ranked])


class _Scan(NamedTuple):
    """Of some rows: the doubtful ones, the ambiguous ones, and how many are expected to be wrong."""

    doubtful: _Scored
    ambiguous: Ints
    n_wrong: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StreamedAudit(Audit):
    """An `Audit` of every row, whose arrays hold only the sampled rows and the doubtful ones.

    The cells of `table` stay on disk, and read as missing.

    Attributes
    ----------
    sampled
        The audit of the sample.
    """

    source: SampledSource
    sampled: Audit
    others_ambiguous: Ints
    n_wrong: float

    @property
    def n_rows(self) -> int:
        return self.source.n_labelled

    @property
    def class_counts(self) -> Ints:
        return self.source.class_counts

    @property
    def noise_rate(self) -> float:
        return max(self.n_wrong, float(self.flagged.sum())) / self.n_rows

    @property
    def ambiguous_positions(self) -> Ints:
        return np.sort(np.concatenate([self.sampled.ambiguous_positions, self.others_ambiguous]))

    @cached_property
    def conflicts(self) -> list[Ints]:
        return [self.positions.searchsorted(self.sampled.positions[rows]) for rows in self.sampled.conflicts]

    def reviewed(self, answers: Mapping[int, Any]) -> Audit:
        if answers:
            raise self.source.refuse("Learning from a review")
        return self

    def reasons(self, rows: ArrayLike | None = None, context: Context | None = None) -> list[Reason]:
        """The rows are read from disk, and compared with those of the sample."""
        asked = self.positions[self.suspects if rows is None else np.asarray(rows)]
        near = self.sampled
        if len(others := np.setdiff1d(asked, near.positions)):
            table = joined(near.table, self.source.decoder(self.source.fetch(others)))
            is_extra = np.arange(table.n_rows) >= near.table.n_rows
            places = self.positions.searchsorted(table.rows.positions)
            arrays = _Scored.of(self.table, self.assessment).take(places).arrays
            table = replace(table, rows=replace(table.rows, is_extra=is_extra))
            near = replace(near, table=table, assessment=replace(self.assessment, **arrays))  # type: ignore[arg-type]
        order = np.argsort(near.positions)
        return near.reasons(order[near.positions[order].searchsorted(asked)], context)


def audit_sampled(
    source: SampledSource, context: Context, seed: int, top: int | None = None
) -> StreamedAudit:
    """Score every labelled row. The ranking is exact for the flagged rows, and for the `top` ones."""
    aside = context.aside()
    sampled = audit_table(source.table, aside, seed)
    context.report(*(finding for finding in aside.findings if "from a sample" not in finding.message))
    if source.table.rows.group_name and len(source.units.large):
        context.note(
            "Some groups are too large to be sampled whole, so their rows outside the sample were judged by "
            "learners that saw other rows of the group. A group that is wrong throughout may be missed."
        )
    parts, n_ranked = [_Scored.of(source.table, sampled.assessment)], max(top or 0, _RANKED)
    none = source.positions[:0]
    flagged, ranked, ambiguous = parts[:0], parts[0].take(none), [none]
    n_wrong = _n_wrong(sampled.assessment)
    if sampled.further and sampled.further.can_judge:
        shared = source.decoder, sampled.further, source.positions, n_ranked
        for scans in scan(_scan_piece, shared, source.dataset.pieces, context, "Scoring every row"):
            for found in scans:
                is_flagged = found.doubtful.arrays["flagged"]
                flagged.append(found.doubtful.take(np.flatnonzero(is_flagged)))
                ranked = _Scored.joined([ranked, found.doubtful.take(np.flatnonzero(~is_flagged))])
                ranked = ranked.doubtful(n_ranked)
                ambiguous.append(found.ambiguous)
                n_wrong += found.n_wrong
        context.note(f"The audit scored all {source.n_labelled:,} labelled rows.")
    held = _Scored.joined([*parts, *flagged, ranked])
    positions, y, arrays = held.take(np.argsort(held.positions))
    cells = np.broadcast_to(np.nan, (len(y), source.table.n_columns))
    return StreamedAudit(
        Table(source.table.schema, cells, y, RowInfo(positions)),
        replace(sampled.assessment, **arrays),  # type: ignore[arg-type]
        sampled.leaks,
        list(context.findings),
        seed,
        source=source,
        sampled=sampled,
        others_ambiguous=np.concatenate(ambiguous),
        n_wrong=n_wrong,
    )


def clean_streamed(
    found: StreamedAudit, yardstick: Yardstick, context: Context, seed: int, check: bool
) -> Cleaning:
    """Drop all the flagged rows if dropping those of the sample proves to help."""
    flagged, verdict = (
        np.flatnonzero(found.flagged),
        clean(found.sampled, yardstick, context, seed, check).verdict,
    )
    if verdict is None:
        return Cleaning(found, flagged, None)
    verdict = replace(verdict, protocol=f"{verdict.protocol}, within the sample")
    return Cleaning(found, flagged if verdict.outcome == "helps" else flagged[:0], verdict)


def _scan_piece(shared: tuple[Decoder, Further, Ints, int], piece: Piece) -> list[_Scan]:
    """A sampled row keeps the score that it got from learners that did not see it."""
    decode, further, sampled, n_ranked = shared
    scans = []
    for block in piece.blocks(decode.names):
        table = decode(block.take(np.flatnonzero(~block.among(sampled))))
        if table.n_rows:
            found = further.assess(table, Context())
            doubtful = _Scored.of(table, found).doubtful(n_ranked)
            scans.append(
                _Scan(doubtful, table.rows.positions[found.ambiguous & ~found.flagged], _n_wrong(found))
            )
    return scans


def _n_wrong(found: Assessment) -> float:
    return float(getattr(found, "revealed", found.scores.mean())) * len(found.scores)
