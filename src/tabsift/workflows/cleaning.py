"""Drop the rows that an audit flags, but only where held-out rows show that this helps."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.evaluation import Folds, Verdict, Yardstick, judge
from tabsift.evaluation.formulas import recalls
from tabsift.evaluation.judging import Repeat
from tabsift.evaluation.measurement import Truth
from tabsift.evaluation.verdict import NOTABLE_RECALL, RecallLoss
from tabsift.labels import Audit, audit_table
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.table import Selection, Size, Table

#: Held-out labels are as noisy as the rest. They punish any cleaning in log loss or squared error.
_FOR_CLASSES, _FOR_NUMBERS = ("auc", "balanced_accuracy"), ("mae",)


@dataclass(frozen=True, eq=False)
class Cleaning:
    """What became of an audit's flagged rows.

    Attributes
    ----------
    dropped
        The flagged rows, or none of them.
    verdict
        On dropping them, unless the check was skipped.
    repeat
        Gives the rows that the check kept of a fold's training rows, without auditing them again.
    """

    found: Audit
    dropped: Ints
    verdict: Verdict | None
    repeat: Repeat | None = None

    @property
    def kept(self) -> Selection:
        everything = self.found.table.everything
        return Selection(np.delete(everything.rows, self.dropped), everything.columns)

    @property
    def sentence(self) -> str:
        """What was done and why, in plain words."""
        rows = counted(int(self.found.flagged.sum()), "flagged row")
        if not self.found.flagged.any():
            return "No row is flagged, so none was dropped."
        if self.verdict is None:
            return f"Dropped the {rows} without a check."
        if len(self.dropped):
            return f"Dropped the {rows}, since held-out rows show that it helps."
        shown = "show that it hurts" if self.verdict.outcome == "hurts" else "do not show that it helps"
        return f"Did not drop the {rows}, since held-out rows {shown}. Review them, or give --no-check."


def clean(
    found: Audit,
    yardstick: Yardstick,
    context: Context,
    seed: int = 0,
    check: bool = True,
    auditor: Any = None,
) -> Cleaning:
    """Drop the flagged rows on proof, or without `check` regardless.

    Each fold audits its own training rows, by the `auditor` that `found` used and with their answers.
    """
    flagged = np.flatnonzero(found.flagged)
    if not check:
        return Cleaning(found, flagged, None)
    settled, row_of = _as_reviewed(found), pd.Index(found.positions).get_indexer

    def unflagged(training: Table, aside: Context) -> Selection:
        given = training.relabelled(found.table.y[row_of(training.rows.positions)])
        known = np.intersect1d(given.rows.positions, list(found.answers)).tolist()
        again = audit_table(given, aside, seed, auditor).reviewed({at: found.answers[at] for at in known})
        return Selection(np.flatnonzero(~again.flagged), training.everything.columns)

    by_fold: dict[bytes, Selection] = {}

    def repeat(training: Table, aside: Context, size: Size) -> Selection:
        if (fold := training.rows.positions.tobytes()) not in by_fold:
            by_fold[fold] = unflagged(training, aside)
        return by_fold[fold]

    kept = np.flatnonzero(~found.flagged[row_of(settled.rows.positions)])
    written = Selection(kept, settled.everything.columns)
    verdict = judge(settled, written, repeat, _Proof(**vars(yardstick)), context, seed)
    return Cleaning(found, flagged if verdict.outcome == "helps" else flagged[:0], verdict, repeat)


class _Proof(Yardstick):
    """Asks for a clear gain on one measure and a loss on none, the recall of each class included."""

    def verdict(
        self, folds: Folds, untouched: Predictions, result: Predictions, random: Predictions
    ) -> Verdict:
        usual = _FOR_NUMBERS if folds.table.is_numeric else _FOR_CLASSES
        verdicts = [
            Yardstick(self.learner, scoring).verdict(folds, untouched, result, random)
            for scoring in (usual if self.scoring is None else [self.scoring])
        ]
        verdict = min(verdicts, key=lambda verdict: ("hurts", "helps", "ties").index(verdict.outcome))
        if verdict.outcome != "helps" or folds.table.is_numeric:
            return verdict
        loss = _recall_loss(folds.truth, untouched, result)
        return replace(verdict, outcome="hurts", recall_loss=loss) if loss else verdict


def _recall_loss(truth: Truth, untouched: Predictions, result: Predictions) -> RecallLoss | None:
    """A loss counts if it is clear or if it is large, since a small class can seldom show one clearly."""
    for code in np.flatnonzero(truth.class_shares):
        before, after = (recalls(truth, side, np.array([code])) for side in (untouched, result))
        if (loss := before - after).value > min(loss.margin, NOTABLE_RECALL):
            return RecallLoss(truth.target.classes.tolist()[code], before.value, after.value)
    return None


def _as_reviewed(found: Audit) -> Table:
    """The table with the answers in it, less the rows that they leave without one of its classes."""
    table = found.table
    if not found.corrected.any():
        return table
    answers = (
        found.suggested if table.is_numeric else pd.Index(table.schema.classes).get_indexer(found.suggested)
    )
    y = np.where(found.corrected, answers, table.y)
    is_known = ~np.isin(found.positions, [at for at, answer in found.answers.items() if answer is None])
    return table.relabelled(y).take(is_known & (table.is_numeric | (y >= 0)))
