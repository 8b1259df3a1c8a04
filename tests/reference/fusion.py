"""ROFS, SOFSA and TCCS by plain loops, from given pieces. A piece is a set of rows and a set of columns."""

from fractions import Fraction
from functools import cache

from tests.reference import heom


class Fusion:
    """The ways of uniting pieces, scored by leave-one-out 1-NN on one table."""

    def __init__(self, cells, labels, is_category, spans):
        self.cells, self.labels, self.is_category, self.spans = cells.tolist(), labels, is_category, spans
        self.correct = cache(self._correct)
        self.baseline = self.score((frozenset(range(len(cells))), frozenset(range(len(spans)))))

    def _correct(self, piece):
        rows, columns = sorted(piece[0]), piece[1]
        weights = [float(column in columns) for column in range(len(self.spans))]
        kept = [self.cells[row] for row in rows]
        distances = heom.distance_matrix(self.cells, kept, self.is_category, self.spans, weights)
        return {
            row
            for row, label in enumerate(self.labels)
            for place in heom.nearest(distances[row], 1, lambda place, row=row: rows[place] != row)
            if self.labels[rows[place]] == label
        }

    def score(self, piece):
        return len(self.correct(piece))

    def rank(self, piece):
        return -self.score(piece), len(piece[1]), len(piece[0]), sorted(piece[1])

    def rofs(self, pieces, must_correct):
        pieces = sorted(pieces, key=self.rank)
        solution = pieces[0]
        while self.score(solution) < self.baseline:
            missed = set(range(len(self.labels))) - self.correct(solution)
            corrected = {piece: len(self.correct(piece) & missed) for piece in pieces}
            for piece in sorted(pieces, key=corrected.get, reverse=True):
                is_eligible = (
                    corrected[piece] >= max(1, must_correct * len(missed)) and piece[1] - solution[1]
                )
                if is_eligible and self.score(united(solution, piece)) > self.score(solution):
                    solution = united(solution, piece)
                    break
            else:
                break
        return solution

    def sofsa(self, pieces):
        def weight(column):
            lengths = [len(columns) for _, columns in pieces if column in columns]
            return Fraction(len(lengths), len(pieces)) + sum(Fraction(1, n) for n in lengths) / len(lengths)

        solution = (frozenset(), frozenset())
        for piece in sorted(pieces, key=lambda piece: -sum(map(weight, piece[1]))):
            solution = united(solution, piece)
            if self.score(solution) >= self.baseline:
                break
        return solution

    def tccs(self, pieces):
        pieces = sorted(pieces, key=self.rank)
        solution = pieces[0]
        while self.score(solution) < self.baseline:
            best = min((united(solution, piece) for piece in pieces), key=self.rank)
            if self.score(best) <= self.score(solution):
                break
            solution = best
        return solution


def united(first, second):
    return first[0] | second[0], first[1] | second[1]
