"""How alike two rows are, for carrying a reviewer's answer from one to the other."""

import numpy as np

from tabsift.labels.assessment import Assessment
from tabsift.labels.members.matrix import MOST_COLUMNS, Matrix
from tabsift.learners.text import text_matrix
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import blocks
from tabsift.table import Table

#: Rows times encoded columns. A large table keeps its most important columns, and at least the second number.
_MOST_CELLS = 3_200_000
_LEAST_COLUMNS = 16
_MEASURED_ROWS = 5_000
_PAIRS_AT_ONCE = 1 << 17
_FOCUS = 0.5
#: What the learners' evidence counts for, beside the cells; and the words, in a table of nothing else.
_EVIDENCE = 0.5
_WORDS = 0.7


class Similarity:
    """A Gaussian kernel on the important cells and the learners' evidence, plus the cosine of the texts."""

    def __init__(self, table: Table, assessment: Assessment) -> None:
        some, importance = slice(None, None, 1 + table.n_rows // _MEASURED_ROWS), assessment.importance
        spread = assessment.evidence[some].var(axis=0).sum() + 1e-9
        parts = [assessment.evidence * np.sqrt(_EVIDENCE / spread)]
        if len(used := np.flatnonzero(importance * ~table.schema.is_text)):
            width = int(np.clip(_MOST_CELLS // table.n_rows, _LEAST_COLUMNS, MOST_COLUMNS))
            matrix = Matrix(table.take(some, used), importance[used], width)
            cells = matrix.of(table.take(columns=used))
            parts.append(cells * matrix.scales(cells[some], _FOCUS))
        points = np.hstack(parts, dtype=np.float32)
        points = (points - points[some].mean(axis=0)) / np.float32(2)
        # With these last two columns, one matrix product gives the squared distances.
        self._points = np.column_stack(
            [points, np.einsum("ij,ij->i", points, points), np.ones(len(points), np.float32)]
        )
        self._text_share = _WORDS * float(importance[table.schema.is_text].sum())
        self._words = text_matrix(table) if self._text_share else None

    def between(self, rows: Ints, others: Ints) -> Floats:
        """Rows by others, from 0 to 1."""
        values = self._gaussian(rows, others)
        if self._words is None:
            return values
        cosines = (self._words[rows] @ self._words[others].T).toarray()
        return (1 - self._text_share) * values + self._text_share * cosines

    def sums(self, others: Ints, weights: Floats, chosen: Ints) -> Floats:
        """Every row's `chosen` entry of ``between(row, others) @ weights``, without holding that matrix."""
        sums, weights = np.empty(len(chosen)), weights.astype(np.float32)
        by_term = None if self._words is None else self._words[others].T @ weights
        for rows in blocks(len(sums), _PAIRS_AT_ONCE // len(others)):
            part = (1 - self._text_share) * (self._gaussian(rows, others) @ weights)
            if self._words is not None:
                part += self._text_share * (self._words[rows] @ by_term)
            sums[rows] = part[np.arange(len(part)), chosen[rows]]
        return sums

    def _gaussian(self, rows: Ints | slice, others: Ints) -> Floats:
        far = self._points[others]
        values = self._points[rows] @ np.column_stack([2 * far[:, :-2], -far[:, -1], -far[:, -2]]).T
        return np.exp(values, out=values)
