"""Text columns as numbers, for learners that read no text."""

from dataclasses import replace
from typing import Any

import numpy as np

from tabsift.runtime.arrays import Ints, Values
from tabsift.table import Column, Kind, Table

_COMPONENTS = 64


class TextExpansion:
    """Replaces each text column by several numeric ones, learned from one table.

    Attributes
    ----------
    sources
        For each column of the result, the feature that it comes from.
    """

    def __init__(self, table: Table) -> None:
        self._plain = np.flatnonzero(~table.schema.is_text)
        self._encoders = {j: _fit(table.texts(j)) for j in np.flatnonzero(table.schema.is_text).tolist()}
        widths = [encoder[-1].components_.shape[0] for encoder in self._encoders.values()]
        self.sources: Ints = np.concatenate([self._plain, np.repeat(list(self._encoders), widths)])

    def transform(self, table: Table) -> Table:
        """The plain columns, then the components of each text."""
        parts = [encoder.transform(table.texts(index)) for index, encoder in self._encoders.items()]
        columns = [table.schema.columns[index] for index in self._plain]
        for index, part in zip(self._encoders, parts, strict=True):
            text = table.schema.columns[index]
            columns += [
                Column(f"{text.name}_{n}", Kind.NUMBER, text.position, -1, 1) for n in range(part.shape[1])
            ]
        cells = np.hstack([table.cells[:, self._plain], *parts])
        return replace(table, schema=replace(table.schema, columns=tuple(columns)), cells=cells)


def _fit(texts: Values) -> Any:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    matrix = words.fit_transform(texts)
    return make_pipeline(words, TruncatedSVD(min(_COMPONENTS, *matrix.shape), random_state=0).fit(matrix))
