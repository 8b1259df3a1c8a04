"""Reasons drawn from a text: the words that point to another class, and the texts that are most like it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from tabsift.labels.reasons import MOST_ROWS, Clue, Explainer, Reason, SimilarRow, take_nearest
from tabsift.learners.terms import split_words
from tabsift.learners.text import TextEncoder
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.context import Context, blocks
from tabsift.table import Table
from tabsift.table.cells import category_text
from tabsift.table.sampling import stratified_sample
from tabsift.table.text import UNSPACED

#: A text column with a smaller share of the importance goes unquoted, and so do the plain columns.
LEAST_IMPORTANCE = 0.15
_MOST_WORDS, _QUOTED_CHARACTERS = 3, 80
_LEAST_RATIO, _LEAST_TEXTS = 2.0, 2
_COMPARED_AT_ONCE = 256


@dataclass(frozen=True)
class TextReason(Reason):
    """A `Reason` whose similar rows have similar texts, and whose first `n_words` clues are words.

    Attributes
    ----------
    texts
        The start of each similar row's text.
    """

    texts: tuple[str, ...] = ()
    n_words: int = 0

    def __str__(self) -> str:
        sentences = [self._pointing(self.n_words)] if self.clues else []
        if others := self.disagreeing:
            example = next((row for row in others if row.label == self.rival), others[0])
            quoted = self.texts[self.similar.index(example)]
            sentences += [self._disagreement("texts"), f"Row {example.position} reads “{quoted}”."]
        elif self.similar:
            sentences.append(f"The most similar texts are '{self.label}' too.")
        else:
            sentences.append("No other text is like it.")
        return " ".join(sentences)


def main_text(table: Table, importance: Floats) -> int | None:
    """The most important text column, if it matters enough to be quoted."""
    shares = np.where(table.schema.is_text, importance, 0)
    return int(shares.argmax()) if shares.sum() >= LEAST_IMPORTANCE else None


def excerpt(text: str) -> str:
    """The start of a text, on one line and without control characters."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * _QUOTED_CHARACTERS]).split())
    return line if len(line) <= _QUOTED_CHARACTERS else line[: _QUOTED_CHARACTERS - 1] + "…"


class SimilarTexts:
    """Finds the rows whose text in one column is nearest by the cosine of TF-IDF, outside a row's unit.

    Among equally near texts, such as one job title, the rows with the nearest of any `levels` come first.
    """

    def __init__(self, table: Table, column: int, levels: Floats | None = None) -> None:
        self.texts, self._levels = table.texts(column), levels
        self._units = np.arange(table.n_rows) if table.rows.units is None else table.rows.units
        # Five copies of one row would pass for five witnesses.
        distinct = np.flatnonzero(
            ~pd.DataFrame({"unit": self._units, "text": table.cells[:, column]}).duplicated()
        )
        fair = table.rows.fair(distinct)
        self._rows = fair[stratified_sample(table.strata[fair], MOST_ROWS, np.random.default_rng(0))]
        self._encoder = TextEncoder(self.texts[self._rows])
        self._by_term = self._encoder.transform(self.texts[self._rows]).T.tocsr()

    def nearest(self, rows: Ints, context: Context) -> Ints:
        """Rows by five, nearest first, and -1 where no more texts share a term."""
        asked = self._encoder.transform(self.texts[rows])

        def search(part: slice) -> Ints:
            cosines = (asked[part] @ self._by_term).toarray()
            if self._levels is not None:
                gaps = np.abs(self._levels[rows[part], None] - self._levels[self._rows])
                cosines *= 1 - 1e-3 * np.tanh(gaps)
            cosines[self._units[rows[part], None] == self._units[self._rows]] = 0
            return take_nearest(np.where(cosines > 0, -cosines, np.inf), self._rows)

        return np.concatenate(context.map(search, blocks(len(rows), _COMPARED_AT_ONCE)))


class TextExplainer:
    """Finds reasons in the text of `column`, and in the plain columns too if they matter."""

    def __init__(self, table: Table, importance: Floats, column: int) -> None:
        self._table, self._name = table, table.schema.columns[column].name
        self._similar = SimilarTexts(table, column)
        plain = np.where(table.schema.is_text, 0, importance)
        self._cells = Explainer(table, plain) if plain.sum() >= LEAST_IMPORTANCE else None
        # Each distinct text counts once for each label that it has.
        self._text_of, texts = pd.factorize(self._similar.texts)
        self._has, self._words = _quotable(texts)
        labelled = sparse.csr_matrix(
            (np.ones(table.n_rows), (self._text_of, table.labels)), (len(texts), table.n_classes)
        ).sign()
        self._counts = (self._has.T @ labelled).tocsr()
        self._sizes = np.ravel(labelled.sum(axis=0))

    def explain(self, rows: Ints, rivals: Ints, context: Context) -> list[Reason]:
        table, names = self._table, [category_text(label) for label in self._table.schema.classes]
        plain = self._cells.explain(rows, rivals, context) if self._cells else None
        nearest = self._similar.nearest(rows, context)
        reasons: list[Reason] = []
        for index, words in enumerate(self._telling_words(rows, rivals)):
            similar = nearest[index][nearest[index] >= 0]
            reasons.append(
                TextReason(
                    names[table.labels[rows[index]]],
                    names[rivals[index]],
                    tuple(
                        SimilarRow(int(table.rows.positions[row]), names[table.labels[row]])
                        for row in similar
                    ),
                    words + (plain[index].clues if plain else ()),
                    tuple(map(excerpt, self._similar.texts[similar])),
                    len(words),
                )
            )
        return reasons

    def _telling_words(self, rows: Ints, rivals: Ints) -> list[tuple[Clue, ...]]:
        """Each row's words that texts of the rival class have far more often than others of its own do."""
        has = self._has[self._text_of[rows]].tocoo()
        clues: list[tuple[Clue, ...]] = [()] * len(rows)
        if not has.nnz:
            return clues
        given, rival = self._table.labels[rows][has.row], rivals[has.row]
        for_given = np.ravel(self._counts[has.col, given]) - 1  # The row's own text does not count.
        for_rival = np.ravel(self._counts[has.col, rival])
        both = (for_given + for_rival + 1e-9) / (self._sizes[given] + self._sizes[rival])
        lent = 1 / both  # Each class is lent as many texts as hold the word once.
        ratios = (for_rival + 1) / (self._sizes[rival] + lent) * (self._sizes[given] + lent) / (for_given + 1)
        telling = np.flatnonzero((ratios >= _LEAST_RATIO) & (for_rival >= _LEAST_TEXTS))
        for entry in telling[np.argsort(-ratios[telling], kind="stable")].tolist():
            if len(clues[row := has.row[entry]]) < _MOST_WORDS:
                clues[row] += (Clue(self._name, excerpt(self._words[has.col[entry]]), float(ratios[entry])),)
        return clues


def _quotable(texts: Values) -> tuple[sparse.csr_matrix, Values]:
    """Which texts hold which words. In a script without spaces, two characters in a row stand for a word."""
    rows, codes, spelled = split_words(texts)
    is_unspaced = np.array([bool(re.match(f"[{UNSPACED}]", word)) for word in spelled], dtype=bool)[codes]
    is_word = np.array([word[:1].isalnum() for word in spelled], dtype=bool)[codes] & ~is_unspaced
    first = np.flatnonzero(is_unspaced[:-1] & is_unspaced[1:] & (rows[:-1] == rows[1:]))
    pair_codes, pairs = pd.factorize(spelled[codes[first]] + spelled[codes[first + 1]])
    places = np.r_[rows[is_word], rows[first]], np.r_[codes[is_word], len(spelled) + pair_codes]
    has = sparse.csr_matrix((np.ones(len(places[0])), places), (len(texts), len(spelled) + len(pairs) + 1))
    return has.sign(), np.r_[spelled, pairs]
