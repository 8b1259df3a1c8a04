"""Texts as counts of terms. Terms are hashed, so counting learns nothing from the texts."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from tabsift.runtime.arrays import Ints, Values
from tabsift.table.text import UNSPACED

Sparse: TypeAlias = Any

#: The columns that terms are hashed into.
SLOTS = 1 << 20
#: A text is read up to so many characters, and a word spelled up to so many.
MOST_CHARACTERS, _LONGEST_WORD = 10_000, 30
_MOST_SPELLED = 2_000_000
_STANDS_ALONE = rf"([^\pL\pM\pN\s]|[{UNSPACED}]\pM*)"


class Words(NamedTuple):
    """All the words of some texts, in order: the text that each is in, and its index into `spelled`."""

    rows: Ints
    codes: Ints
    spelled: Values


def split_words(texts: Values) -> Words:
    """Words in lower case. A sign is a word, and so is each character of a script without spaces."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cut = pc.utf8_slice_codeunits(pa.array(texts, pa.large_string()), 0, MOST_CHARACTERS)
    plain = pc.utf8_lower(pc.utf8_normalize(cut, "NFKC"))
    lists = pc.utf8_split_whitespace(pc.replace_substring_regex(plain, _STANDS_ALONE, r" \1 "))
    words = pc.dictionary_encode(pc.list_flatten(lists))
    codes, spelled = words.indices.to_numpy(), words.dictionary.to_numpy(zero_copy_only=False)
    is_word = (spelled != "")[codes]
    return Words(pc.list_parent_indices(lists).to_numpy()[is_word], codes[is_word], spelled)


def count_terms(texts: Values, spelling: bool) -> list[Sparse]:
    """Views of the texts, each texts by `SLOTS`: words with pairs of words; then any runs of characters."""
    from sklearn.feature_extraction.text import HashingVectorizer

    rows, codes, spelled = split_words(texts)
    keys = pd.util.hash_array(spelled, categorize=False)[codes]
    follows = rows[1:] == rows[:-1]
    pairs = pd.util.hash_array(keys[:-1][follows] * np.uint64(3) + keys[1:][follows])
    phrases = _counts(np.r_[rows, rows[1:][follows]], np.r_[keys, pairs] % SLOTS, (len(texts), SLOTS))
    if not spelling:
        return [phrases]
    # Each distinct word is spelled once, which is many times quicker than spelling each text.
    speller = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=(3, 4),
        n_features=SLOTS,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    spellings = speller.transform([*(word[:_LONGEST_WORD] for word in spelled), ""])
    return [phrases, _counts(rows, codes, (len(texts), len(spelled) + 1)) @ spellings]


def worth_spelling(texts: Values) -> bool:
    """Runs of characters relate rare words. Much text needs that less, and would take far longer."""
    stride = 1 + len(texts) // 1_000
    return stride * sum(min(len(text), MOST_CHARACTERS) for text in texts[::stride]) <= _MOST_SPELLED


class TfIdf:
    """The terms that at least two training texts have, weighted by their rarity among those texts.

    Each view gets the same length, and each row a length of 1, or of 0 if it has no known term.
    """

    def __init__(self, views: list[Sparse], most_terms: int = 200_000) -> None:
        self._terms, self._weights = [], []
        for counts in views:
            texts_with = np.bincount(counts.indices, minlength=SLOTS)
            terms = np.flatnonzero(texts_with > 1)
            terms = np.sort(terms[np.argsort(-texts_with[terms], kind="stable")[: most_terms // len(views)]])
            # An empty matrix is more than most learners can take.
            self._terms.append(terms if len(terms) else np.zeros(1, np.intp))
            rarity = 1 + np.log((1 + counts.shape[0]) / (1 + texts_with[self._terms[-1]]))
            self._weights.append(rarity.astype(np.float32))

    def transform(self, views: list[Sparse]) -> Sparse:
        from sklearn.preprocessing import normalize

        parts = [counts[:, terms] for counts, terms in zip(views, self._terms, strict=True)]
        for part, weights in zip(parts, self._weights, strict=True):
            part.data = (1 + np.log(part.data)) * weights[part.indices]
            normalize(part, copy=False)
        return parts[0] if len(parts) == 1 else normalize(sparse.hstack(parts, format="csr"), copy=False)


def _counts(rows: Ints, columns: Values, shape: tuple[int, int]) -> Sparse:
    places = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csr_matrix((np.ones(len(rows), np.float32), places), shape=shape)
