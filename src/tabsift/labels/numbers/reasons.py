"""Why a number is doubted: what was expected, which slip would explain it, and what similar rows have."""

from dataclasses import dataclass

from tabsift.labels.numbers.assessing import NumberAssessment
from tabsift.labels.numbers.slips import PLACEHOLDER
from tabsift.labels.reasons import Reason, SimilarRow, SimilarRows
from tabsift.labels.text_reasons import SimilarTexts, excerpt, main_text
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.table import Table


@dataclass(frozen=True)
class NumberReason(Reason):
    """A `Reason` for a number. Every number in it is text, ready to be shown.

    Attributes
    ----------
    expected, low, high
        What the other columns suggest, and the range that holds 95% of the right numbers.
    slip, cause
        The kind of slip that explains the number, and the same in words; or empty.
    nearest_text
        The start of the most similar row's text, if the rows were compared by a text.
    """

    expected: str = ""
    low: str = ""
    high: str = ""
    slip: str = ""
    cause: str = ""
    nearest_text: str = ""

    def __str__(self) -> str:
        usually = f"about {self.expected}, and usually {self.low} to {self.high}"
        text = f"The other columns suggest {self.expected if self.low == self.high else usually}."
        if self.slip:
            mended = "" if self.slip == PLACEHOLDER else f": {self.rival} would fit"
            text += f" The value is {self.label}, and {self.cause}{mended}."
        if self.similar:
            positions, values = zip(*self.similar, strict=True)
            kind = "texts" if self.nearest_text else "rows"
            text += f" The most similar {kind} have {'; '.join(values)} (rows {listing(positions)})."
        if self.nearest_text:
            text += f" Row {self.similar[0].position} reads “{self.nearest_text}”."
        return text


class NumberExplainer:
    """Finds reasons for any rows of one table. A row's reason does not depend on which others are asked."""

    def __init__(self, table: Table, assessment: NumberAssessment) -> None:
        self._table, self._assessment, importance = table, assessment, assessment.importance
        text = main_text(table, importance) if importance[table.schema.is_text].sum() > 0.5 else None
        self._similar = (
            SimilarRows(table, importance)
            if text is None
            else SimilarTexts(table, text, assessment.evidence[:, 0])
        )

    def explain(self, rows: Ints, rivals: Floats, context: Context) -> list[Reason]:
        nearest = self._similar.nearest(rows, context)
        return [
            self._reason(row, rival, others[others >= 0])
            for row, rival, others in zip(rows, rivals, nearest, strict=True)
        ]

    def _reason(self, row: int, rival: float, others: Ints) -> NumberReason:
        y, positions, found = self._table.y, self._table.rows.positions, self._assessment
        nearest_text = ""
        if len(others) and isinstance(self._similar, SimilarTexts):
            nearest_text = excerpt(self._similar.texts[others[0]])
        return NumberReason(
            label=_shown(y[row]),
            rival=_shown(rival),
            similar=tuple(SimilarRow(int(positions[other]), _shown(y[other])) for other in others),
            clues=(),
            expected=_shown(found.expected[row]),
            low=_shown(found.low[row]),
            high=_shown(found.high[row]),
            slip=found.slips[row],
            cause=found.causes[row],
            nearest_text=nearest_text,
        )


def _shown(number: float) -> str:
    return f"{number:,.7g}" if abs(number) < 1e4 else f"{number:,.2f}".removesuffix(".00")
