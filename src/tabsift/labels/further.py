"""Judge rows that an audit did not see, as it judged its own."""

from dataclasses import dataclass, replace

import numpy as np

from tabsift.labels.assessment import CEILING, FLAGGED_BEYOND, Assessment
from tabsift.labels.classes import ClassAssessment, ClassModel
from tabsift.labels.numbers import NumberAssessment, NumberModel
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.joining import joined
from tabsift.table.leaks import find_leaks
from tabsift.table.sampling import stratified_sample

_DEFINING_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Further:
    """What an audit keeps for judging further rows. It is small enough to travel to workers.

    Attributes
    ----------
    columns
        The features that the model reads.
    definition
        If some columns define the target: some audited rows with those columns alone.
    follows_echo
        Whether the suspects are the rows that disagree with a column which all but repeats the target.
    """

    model: ClassModel | NumberModel | None
    columns: Ints
    definition: Table | None = None
    follows_echo: bool = False

    @classmethod
    def of(cls, assessment: Assessment, columns: Ints) -> "Further":
        assert isinstance(assessment, ClassAssessment | NumberAssessment)
        return cls(assessment.model, columns)

    def defined_by(self, table: Table, columns: list[int]) -> "Further":
        rows = stratified_sample(table.labels, _DEFINING_ROWS, np.random.default_rng(0))
        return replace(self, definition=table.take(rows, sorted(columns)))

    @property
    def can_judge(self) -> bool:
        return isinstance(self.model, NumberModel) or bool(self.model and self.model.panel)

    def assess(self, table: Table, context: Context) -> Assessment:
        """Rows under the audited schema. Unlike in an audit, a class may have all of them flagged."""
        assert self.model is not None
        found = self.model.assess(table.take(columns=self.columns), context)
        if not isinstance(found, ClassAssessment):
            return found
        if self.follows_echo:
            return flagging(found, disagreeing(found))
        if (known := self.definition) is not None:
            columns = np.flatnonzero(np.isin(table.schema.names, known.schema.names))
            # The audited rows show the rule even where these rows are all of one class.
            leaks = find_leaks(joined(known, table.take(columns=columns)))
            if any(leak.defines_target for leak in leaks):
                return flagging(found, np.concatenate([leak.exceptions for leak in leaks]) - known.n_rows)
        flagged = found.scores > FLAGGED_BEYOND
        return replace(found, flagged=flagged, ambiguous=found.ambiguous & ~flagged)


def flagging(assessment: Assessment, exceptions: Ints) -> Assessment:
    """These rows are the suspects, and the others keep their order."""
    flagged = np.isin(np.arange(len(assessment.scores)), exceptions)
    scores = np.where(flagged, CEILING, FLAGGED_BEYOND * assessment.scores / 2)
    return replace(assessment, scores=scores, flagged=flagged, conclusive=True)


def disagreeing(assessment: ClassAssessment) -> Ints:
    """The rows whose label is more likely wrong than right, if the table has mistakes at all."""
    labels = assessment.labels
    return np.flatnonzero(assessment.posterior[np.arange(len(labels)), labels] < 0.5)
