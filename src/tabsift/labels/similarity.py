"""How alike two rows are, for carrying a reviewer's answer from one to the other."""

import numpy as np

from tabsift.labels.assessment import Assessment
from tabsift.labels.members.matrix import MOST_COLUMNS, Matrix
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

#: Rows times encoded columns. A large table keeps its most important columns, and at least the second number.
_MOST_CELLS = 3_200_000
_LEAST_COLUMNS = 16
_MEASURED_ROWS = 5_000
_FOCUS = 0.5
#: What the learners' evidence counts for, beside the cells.
_EVIDENCE = 0.5


class Similarity:
    """A Gaussian kernel on the important cells and on the learners' evidence."""

    def __init__(self, table: Table, assessment: Assessment) -> None:
        some = slice(None, None, 1 + table.n_rows // _MEASURED_ROWS)
        used = np.flatnonzero(assessment.importance)
        width = int(np.clip(_MOST_CELLS // table.n_rows, _LEAST_COLUMNS, MOST_COLUMNS))
        matrix = Matrix(table.take(some, used), assessment.importance[used], width)
        cells, evidence = matrix.of(table.take(columns=used)), assessment.evidence
        cells *= matrix.scales(cells[some], _FOCUS)
        evidence = evidence * np.sqrt(_EVIDENCE / (evidence[some].var(axis=0).sum() + 1e-9))
        points = np.hstack([cells, evidence], dtype=np.float32)
        points = (points - points[some].mean(axis=0)) / np.float32(2)
        # With these last two columns, one matrix product gives the squared distances.
        self._points = np.column_stack(
            [points, np.einsum("ij,ij->i", points, points), np.ones(len(points), np.float32)]
        )

    def between(self, rows: Ints | slice, others: Ints) -> Floats:
        """Rows by others, from 0 to 1."""
        far = self._points[others]
        values = self._points[rows] @ np.column_stack([2 * far[:, :-2], -far[:, -1], -far[:, -2]]).T
        return np.exp(values, out=values)
