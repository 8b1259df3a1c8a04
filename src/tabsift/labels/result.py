"""What an audit found, and what it has learned from a review."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tabsift.estimators.display import Displayed
from tabsift.labels.answers import by_position, encode_answers
from tabsift.labels.assessment import CEILING, FLAGGED_BEYOND, Assessment, flag, likeliest_other
from tabsift.labels.classes import ClassAssessment
from tabsift.labels.feedback import Answers, Feedback, FeedbackModel
from tabsift.labels.further import Further
from tabsift.labels.numbers import NumberAssessment, NumberExplainer
from tabsift.labels.progress import Progress, Queue, with_spot_checks
from tabsift.labels.reasons import Explainer, Reason
from tabsift.labels.similarity import Similarity
from tabsift.labels.text_reasons import TextExplainer, main_text
from tabsift.runtime.arrays import Floats, Ints, Mask, Values
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table import Selection, Table
from tabsift.table.cells import category_text
from tabsift.table.conflicts import find_conflicts

_SHIFTED_AT_ONCE = 4_096


class Confusion(NamedTuple):
    """Flagged rows labelled `given` that look like `suggested`, and their share of that label's rows."""

    given: Any
    suggested: Any
    rows: int
    share: float


class _Review(NamedTuple):
    """The audit before any answer, the answers, the same as they were given, and what they taught."""

    first: Audit
    answers: Answers
    given: list[Any]
    feedback: Feedback


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Displayed):
    """The result of `tabsift.audit`. Arrays have an entry for each row, and rows are counted from 0.

    Attributes
    ----------
    table
        What was audited, with every feature.
    assessment
        The probabilities behind the findings, before any review.
    leaks
        The names of the columns that give the target away.
    findings
        What to know about the result, such as a sample taken or classes too small to judge.
    index
        The index of a pandas X.
    answers
        What `reviewed` has been told so far.
    further
        What judges rows that the audit did not see.
    """

    table: Table
    assessment: Assessment
    leaks: list[str]
    findings: list[Finding]
    seed: int = 0
    index: Any = None
    answers: Mapping[int, Any] = field(default_factory=dict)
    further: Further | None = None
    _review: _Review | None = None

    @property
    def n_rows(self) -> int:
        """How many rows were scored."""
        return self.table.n_rows

    @property
    def class_counts(self) -> Ints:
        """How many of them have each label."""
        return self.table.class_counts

    @property
    def positions(self) -> Ints:
        """What reasons, answers and `to_frame` call each row. In a file it is the data row."""
        return self.table.rows.positions

    @property
    def notes(self) -> list[str]:
        """The findings in words."""
        return [str(finding) for finding in self.findings]

    @property
    def importance(self) -> Floats:
        """Each feature's share in the predictions."""
        return self.assessment.importance

    @property
    def by_class(self) -> ClassAssessment:
        """The assessment with its probabilities for each class, which an audit of numbers lacks."""
        self.table.require_classes("a probability for each class")
        return cast(ClassAssessment, self.assessment)

    @property
    def expected(self) -> Floats:
        """For a numeric target, the number that the other columns suggest."""
        return self._by_number.expected

    @property
    def low(self) -> Floats:
        """For a numeric target, the lower end of the range that holds 95% of the right numbers."""
        return self._by_number.low

    @property
    def high(self) -> Floats:
        """The upper end of that range."""
        return self._by_number.high

    @property
    def slips(self) -> Values:
        """For a numeric target, the kind of slip that explains a flagged number, or an empty string."""
        return self._by_number.slips

    def estimates(self, rows: Ints | Mask) -> dict[str, Values]:
        """These rows' `expected`, `low`, `high` and slip, by name. For classes there are none."""
        if not self.table.is_numeric:
            return {}
        named = {"expected": self.expected, "low": self.low, "high": self.high, "slip": self.slips}
        return {name: values[rows] for name, values in named.items()}

    @property
    def conclusive(self) -> bool:
        """Whether the features predict well enough to tell mistakes from chance without a review."""
        return self.assessment.conclusive

    @cached_property
    def scores(self) -> Floats:
        """The probability that each label is wrong. Only a reviewer's answer makes it 0 or 1."""
        if self._review is None:
            return self.assessment.scores
        return np.where(self.answered, 1, CEILING) * self._review.feedback.chances

    @cached_property
    def flagged(self) -> Mask:
        """The unanswered labels that the evidence contradicts. No class is flagged whole."""
        if self._review is None:
            return self.assessment.flagged
        # Answers that only confirm labels are no reason to doubt new ones.
        is_open = ~self.answered & (self.assessment.flagged | self.corrected.any())
        scores = np.where(is_open, self.scores, 0)
        return scores > FLAGGED_BEYOND if self.table.is_numeric else flag(scores, self.table.labels)

    @cached_property
    def answered(self) -> Mask:
        """The rows that a reviewer has answered."""
        return np.isin(self.positions, list(self.answers))

    @cached_property
    def corrected(self) -> Mask:
        """The answered rows whose label was wrong."""
        return self.answered & (self.scores == 1)

    @cached_property
    def ambiguous(self) -> Mask:
        """Rows that look more like another class, but no more than an honest borderline case does."""
        return (self.assessment.ambiguous | self.assessment.flagged) & ~(self.flagged | self.answered)

    @property
    def ambiguous_positions(self) -> Ints:
        return self.positions[self.ambiguous]

    @cached_property
    def suggested(self) -> Values:
        """A new label for each flagged row, the answer for a corrected one, and else the given label."""
        y, flagged = self.table.y.copy(), np.flatnonzero(self.flagged)
        y[flagged] = self.rivals(flagged)
        if self._review is None:
            return self._shown(y)
        rows, _, codes = self._review.answers
        given = np.array(self._review.given, dtype=float if self.table.is_numeric else object)
        if self.table.is_numeric:
            y[rows] = np.where(np.isnan(given), self.rivals(rows), given)
            return y
        y[rows] = np.where(codes < 0, self.rivals(rows), codes)
        if not (is_new := (codes < 0) & pd.notna(given)).any():
            return self._shown(y)
        shown = self._shown(y).astype(object)
        shown[rows[is_new]] = given[is_new]
        return shown

    @property
    def noise_rate(self) -> float:
        """The share of wrong labels: as far as the columns can reveal it, or after a review in all."""
        return self.assessment.noise_rate if self.progress is None else self.progress.noise_rate

    @cached_property
    def progress(self) -> Progress | None:
        """The noise rate's interval, the errors left and whether to go on; ``None`` before any answer."""
        return None if self._review is None else Progress.of(self._review.answers, self._review.feedback)

    @cached_property
    def ranking(self) -> Ints:
        """All rows by falling score. Once there are answers, it is the `queue` and then the answered rows."""
        if self._review is None:
            return self._by_score
        return np.append(self._queue.rows, self._by_score[len(self._queue.rows) :])

    @property
    def suspects(self) -> Ints:
        """The flagged rows, by falling score."""
        return self._by_score[: self.flagged.sum()]

    @property
    def cleaned(self) -> Selection:
        """The table less its flagged and corrected rows."""
        return Selection(np.flatnonzero(~self.flagged & ~self.corrected), np.arange(self.table.n_columns))

    @cached_property
    def confusions(self) -> list[Confusion]:
        """The flagged rows by given and suggested label, commonest first."""
        if self.table.is_numeric:
            return []
        classes, sizes = self.table.schema.classes.tolist(), self.class_counts.tolist()
        rows = np.flatnonzero(self.flagged)
        moves, counts = np.unique(
            self.table.labels[rows] * len(classes) + self.rivals(rows), return_counts=True
        )
        found = []
        for move, count in zip(moves.tolist(), counts.tolist(), strict=True):
            given, suggested = divmod(move, len(classes))
            found.append(Confusion(classes[given], classes[suggested], count, count / sizes[given]))
        return sorted(found, key=lambda confusion: -confusion.rows)

    @cached_property
    def conflicts(self) -> list[Ints]:
        """Groups of rows that agree on every feature, leaks aside, but not on the label."""
        if self._review is not None:
            return self._review.first.conflicts
        honest = (self.importance > 0) | ~np.isin(self.table.schema.names, self.leaks)
        return [] if self.table.is_numeric else find_conflicts(self.table.take(columns=honest))

    def reviewed(self, answers: Mapping[int, Any]) -> Audit:
        """A new audit that has learned from these answers and all earlier ones. No learner is refitted.

        Parameters
        ----------
        answers
            The true label by row position. The given label confirms a row, and ``None`` says that it is
            wrong without saying what is right. Any rows may be answered, in any order.

        Returns
        -------
        Audit
            With new scores, flags and ranking, and with `progress`.

        Examples
        --------
        >>> from tabsift import audit, make_loans
        >>> loans = make_loans(1000, noise=0.1)
        >>> found = audit(loans.X, loans.y)
        >>> found = found.reviewed({row: loans.truth[row] for row in found.queue(100).rows})
        >>> found.progress.n_reviewed, bool(found.answered[found.ranking[-100:]].all())
        (100, True)
        """
        merged = {**self.answers, **by_position(self.table, answers)}
        if not merged:
            return self
        first, (encoded, given) = self._first, encode_answers(self.table, merged)
        return replace(
            first,
            answers=merged,
            _review=_Review(first, encoded, given, first._feedback_model.learn(encoded)),
        )

    def queue(self, size: int) -> Queue:
        """The next rows to review: the most doubtful, and random spot checks that reveal the noise rate."""
        return Queue(self._queue.rows[:size], self._queue.spot_checks[:size])

    def rivals(self, rows: Ints) -> Values:
        """Each of these rows' likeliest other target: a label code, or a number."""
        if self._review is None or self.table.is_numeric or not len(rows):
            return self.assessment.rivals[rows]
        chances, ridge = self._first._feedback_model.outlook.chances, self._review.feedback.ridge
        parts = (rows[part] for part in blocks(len(rows), _SHIFTED_AT_ONCE))
        return np.concatenate([likeliest_other(chances[p] + ridge.shifts(p), self.table.y[p]) for p in parts])

    def reasons(self, rows: ArrayLike | None = None, context: Context | None = None) -> list[Reason]:
        """The evidence on these rows, given as positions or a mask. The default is `suspects`."""
        chosen = self.suspects if rows is None else np.atleast_1d(rows)
        if len(chosen) == 0 or len(chosen := np.arange(self.table.n_rows)[chosen]) == 0:
            return []
        return self._first._explainer.explain(chosen, self.rivals(chosen), context or Context())

    def to_frame(self, top: int | None = None) -> pd.DataFrame:
        """All rows, or the `top` ones, in the order of `ranking`. Flagged rows come with their reasons."""
        rows = self.ranking[:top]
        reasons = np.full(len(rows), "", dtype=object)
        reasons[self.flagged[rows]] = [str(reason) for reason in self.reasons(rows[self.flagged[rows]])]
        states = {
            "flagged": self.flagged,
            "corrected": self.corrected,
            "confirmed": self.answered,
            "ambiguous": self.ambiguous,
        }
        columns = {
            "row": self.positions[rows],
            "label": self._shown(self.table.y[rows]),
            "suggested": self.suggested[rows],
            "score": self.scores[rows],
            "status": np.select([mask[rows] for mask in states.values()], list(states), "fine"),
            "reason": reasons.tolist(),
            **self.estimates(rows),
        }
        return pd.DataFrame(columns, index=rows if self.index is None else self.index[rows])

    @property
    def headline(self) -> str:
        """The main finding in plain words."""
        n_flagged, noun = int(self.flagged.sum()), "value" if self.table.is_numeric else "label"
        labels = counted(self.n_rows, noun)
        if self.progress is not None:
            return f"{self.progress.sentence} Still flagged: {n_flagged:,} of {labels}."
        if not self.conclusive:
            return (
                f"Inconclusive: the columns predict the {noun}s too weakly to tell mistakes from chance. "
                "Rows are ranked for review, but none is flagged."
            )
        if not n_flagged:
            return (
                f"Flagged none of {labels}: chance explains those that the other columns did not predict. "
                "Mistakes that follow the columns look the same, so the rows are ranked for review."
            )
        return (
            f"Flagged {n_flagged:,} of {labels} that the other columns contradict. "
            "Each is a mistake or a rare event, and only a review can tell which. "
            f"Noise rate that the columns can reveal: {self.noise_rate:.1%}."
        )

    def __repr__(self) -> str:
        lines = [self.headline]
        if moves := [
            f"{category_text(c.given)} → {category_text(c.suggested)} ({c.rows:,})" for c in self.confusions
        ]:
            lines.append(f"Suggested changes: {listing(moves, most=4)}.")
        if self.conflicts:
            lines.append(
                f"Conflicts: {counted(len(self.conflicts), 'group')} of identical rows with different labels."
            )
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])

    def _shown(self, y: Values) -> Values:
        return y if self.table.is_numeric else self.table.schema.classes[y]

    @cached_property
    def _by_score(self) -> Ints:
        return np.argsort(4 * self.answered - 2 * self.flagged - self.scores, kind="stable")

    @cached_property
    def _queue(self) -> Queue:
        shuffled = np.random.default_rng(self.seed).permutation(self.table.n_rows)
        ranked = self._by_score[: self.table.n_rows - self.answered.sum()]
        return with_spot_checks(ranked, shuffled[~self.answered[shuffled]], self.progress)

    @property
    def _by_number(self) -> NumberAssessment:
        if not isinstance(self.assessment, NumberAssessment):
            raise AttributeError("Only an audit of a numeric target has expected values and slips.")
        return self.assessment

    @property
    def _first(self) -> Audit:
        """The audit before any answer, which keeps what all its reviews share."""
        return self if self._review is None else self._review.first

    @cached_property
    def _explainer(self) -> Explainer | TextExplainer | NumberExplainer:
        if isinstance(self.assessment, NumberAssessment):
            return NumberExplainer(self.table, self.assessment)
        if (column := main_text(self.table, self.importance)) is not None:
            return TextExplainer(self.table, self.importance, column)
        return Explainer(self.table, self.importance)

    @cached_property
    def _feedback_model(self) -> FeedbackModel:
        return FeedbackModel(self.assessment, Similarity(self.table, self.assessment))
