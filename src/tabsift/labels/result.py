"""What an audit found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tabsift.estimators.display import Displayed
from tabsift.labels.assessment import Assessment, likeliest_other
from tabsift.labels.reasons import Explainer, Reason
from tabsift.runtime.arrays import Floats, Ints, Mask, Values
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted, listing
from tabsift.table import Selection, Table
from tabsift.table.cells import category_text
from tabsift.table.conflicts import find_conflicts


class Confusion(NamedTuple):
    """Flagged rows labelled `given` that look like `suggested`, and their share of that label's rows."""

    given: Any
    suggested: Any
    rows: int
    share: float


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Displayed):
    """The result of `tabsift.audit`. Arrays have an entry for each row, and rows are counted from 0.

    Attributes
    ----------
    table
        What was audited, with every feature.
    assessment
        The probabilities behind the findings, by label code.
    leaks
        The names of the columns that give the label away.
    notes
        What to know about the result, such as a sample taken or classes too small to judge.
    positions
        What reasons and `to_frame` call each row. In a file with unlabelled rows it is the data row.
    index
        The index of a pandas X.
    """

    table: Table
    assessment: Assessment
    leaks: list[str]
    notes: list[str]
    positions: Ints
    index: Any = None

    @property
    def scores(self) -> Floats:
        """The probability that each label is wrong."""
        return self.assessment.scores

    @property
    def flagged(self) -> Mask:
        """The labels that are probably wrong. No class is flagged whole."""
        return self.assessment.flagged

    @cached_property
    def suggested(self) -> Values:
        """A new label for each flagged row, and the given label for every other."""
        return self.table.schema.classes[self.assessment.suggested]

    @property
    def noise_rate(self) -> float:
        """The estimated share of wrong labels."""
        return self.assessment.noise_rate

    @property
    def conclusive(self) -> bool:
        """Whether the features predict well enough to tell mistakes from chance. If not, none is flagged."""
        return self.assessment.conclusive

    @cached_property
    def ambiguous(self) -> Mask:
        """Rows that look more like another class, but no more than an honest borderline case does."""
        return (self.assessment.predicted.argmax(axis=1) != self.table.labels) & ~self.flagged

    @cached_property
    def ranking(self) -> Ints:
        """All rows, the flagged ones first, by falling score."""
        return np.lexsort((-self.scores, ~self.flagged))

    @property
    def suspects(self) -> Ints:
        """The flagged rows, by falling score."""
        return self.ranking[: self.flagged.sum()]

    @property
    def cleaned(self) -> Selection:
        """The table less its flagged rows."""
        return Selection(np.flatnonzero(~self.flagged), np.arange(self.table.n_columns))

    @cached_property
    def confusions(self) -> list[Confusion]:
        """The flagged rows by given and suggested label, commonest first."""
        classes, sizes = self.table.schema.classes.tolist(), self.table.class_counts.tolist()
        moves = (self.table.labels * len(classes) + self.assessment.suggested)[self.flagged]
        found = []
        for move, count in zip(
            *(part.tolist() for part in np.unique(moves, return_counts=True)), strict=True
        ):
            given, suggested = divmod(move, len(classes))
            found.append(Confusion(classes[given], classes[suggested], count, count / sizes[given]))
        return sorted(found, key=lambda confusion: -confusion.rows)

    @cached_property
    def conflicts(self) -> list[Ints]:
        """Groups of rows that agree on every feature, leaks aside, but not on the label."""
        honest = [name not in self.leaks for name in self.table.schema.names]
        return find_conflicts(self.table.take(columns=honest) if self.leaks else self.table)

    def rivals(self, rows: Ints) -> Ints:
        """The label code of each of these rows' likeliest other class."""
        # A row of a class too small to judge has no posterior elsewhere, so the prior breaks the tie.
        likelihood = self.assessment.posterior[rows] + 1e-30 * self.assessment.prior[rows]
        return likeliest_other(likelihood, self.table.labels[rows])

    def reasons(self, rows: ArrayLike | None = None, context: Context | None = None) -> list[Reason]:
        """The evidence on these rows, given as positions or a mask. The default is `suspects`."""
        chosen = self.suspects if rows is None else np.atleast_1d(rows)
        if len(chosen) == 0 or len(chosen := np.arange(self.table.n_rows)[chosen]) == 0:
            return []
        return self._explainer.explain(chosen, self.rivals(chosen), context or Context())

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.table, self.assessment.importance, self.positions)

    def to_frame(self, top: int | None = None) -> pd.DataFrame:
        """All rows, or the `top` ones, in the order of `ranking`. Flagged rows come with their reasons."""
        rows = self.ranking[:top]
        flagged = self.flagged[rows]
        reasons = [str(reason) for reason in self.reasons(rows[flagged])]
        columns = {
            "row": self.positions[rows],
            "label": self.table.schema.classes[self.table.labels[rows]],
            "suggested": self.suggested[rows],
            "score": self.scores[rows],
            "status": np.select([flagged, self.ambiguous[rows]], ["flagged", "ambiguous"], "fine"),
            "reason": reasons + [""] * (len(rows) - len(reasons)),
        }
        return pd.DataFrame(columns, index=rows if self.index is None else self.index[rows])

    @property
    def headline(self) -> str:
        """The main finding in plain words."""
        if not self.conclusive:
            return (
                "Inconclusive: the columns predict the labels too weakly to tell mistakes from chance. "
                "Rows are ranked, but none is flagged."
            )
        n_flagged, n_ambiguous = int(self.flagged.sum()), int(self.ambiguous.sum())
        return (
            f"Flagged {n_flagged:,} of {counted(self.table.n_rows, 'label')} as probably wrong, and left "
            f"{n_ambiguous:,} as merely ambiguous. Estimated noise rate: {self.noise_rate:.1%}."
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
