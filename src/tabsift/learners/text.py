"""Text columns as numbers, for learners that read no text."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from tabsift.learners.terms import Sparse, TfIdf, count_terms, worth_spelling
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Column, Kind, Table

_LEAST_COMPONENTS, _MOST_COMPONENTS, _TEXTS_PER_COMPONENT = 32, 100, 20
_MOST_DECOMPOSED = 20_000


class TextEncoder:
    """TF-IDF of words, pairs of words and runs of characters, in any script, learned from some texts."""

    def __init__(self, texts: Values) -> None:
        self._spelling = worth_spelling(texts)
        self._weights = TfIdf(count_terms(texts, self._spelling))

    def transform(self, texts: Values) -> Sparse:
        """Sparse rows of length 1, or 0 for a text with no known term."""
        codes, distinct = pd.factorize(texts)
        return self._weights.transform(count_terms(distinct, self._spelling))[codes]


def text_matrix(table: Table) -> Sparse:
    """The table's text columns side by side, in sparse rows of length at most 1."""
    texts = [table.texts(index) for index in np.flatnonzero(table.schema.is_text).tolist()]
    parts = [TextEncoder(column[:: 1 + len(column) // 20_000]).transform(column) for column in texts]
    return sparse.hstack(parts, format="csr") / np.float32(np.sqrt(len(parts)))


class _Components:
    """Latent semantic analysis of one column: the main directions of its distinct texts' TF-IDF."""

    @single_native_thread()
    def __init__(self, texts: Values) -> None:
        from sklearn.utils.extmath import randomized_svd

        self._encoder = TextEncoder(texts)
        distinct, counts = np.unique(texts[:: 1 + len(texts) // _MOST_DECOMPOSED], return_counts=True)
        # A text that many rows have deserves a direction of its own, but not all of them.
        matrix = sparse.diags(counts**0.25, dtype=np.float32) @ self._encoder.transform(distinct)
        wanted = int(np.clip(len(distinct) // _TEXTS_PER_COMPONENT, _LEAST_COMPONENTS, _MOST_COMPONENTS))
        axes = randomized_svd(matrix, min(wanted, *matrix.shape), n_iter=2, random_state=0)[2]
        self.axes: Floats = np.ascontiguousarray(axes.T)

    def transform(self, texts: Values) -> Floats:
        codes, distinct = pd.factorize(texts)
        return (self._encoder.transform(distinct) @ self.axes)[codes]


class TextExpansion:
    """Replaces each text column by several numeric ones, learned from one table.

    Attributes
    ----------
    sources
        For each column of the result, the feature that it comes from.
    """

    def __init__(self, table: Table) -> None:
        self._plain = np.flatnonzero(~table.schema.is_text)
        self._encoders = {
            j: _Components(table.texts(j)) for j in np.flatnonzero(table.schema.is_text).tolist()
        }
        widths = [encoder.axes.shape[1] for encoder in self._encoders.values()]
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
