"""Texts as numbers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_info, threadpool_limits

from tabsift.learners.terms import TfIdf, count_terms, split_words
from tabsift.learners.text import TextEncoder, TextExpansion
from tabsift.table import Kind, learn_table


def texts_of(*texts):
    return np.array(texts, dtype=object)


def test_words_are_split_in_any_script():
    rows, codes, spelled = split_words(texts_of(" Ｗin £5, NOW", "", "很好ok", "हिन्दी भाषा"))
    assert spelled[codes].tolist() == ["win", "£", "5", ",", "now", "很", "好", "ok", "हिन्दी", "भाषा"]
    assert rows.tolist() == [0] * 5 + [2] * 3 + [3] * 2


@pytest.mark.parametrize(
    ("view", "settings"), [(0, {"ngram_range": (1, 2)}), (1, {"analyzer": "char_wb", "ngram_range": (3, 4)})]
)
def test_each_view_has_the_cosines_of_scikit_learns(view, settings):
    rng = np.random.default_rng(0)
    texts = texts_of(
        *(" ".join(rng.choice("red reds green apple apples tree of".split(), 6)) for _ in range(40))
    )
    counts = count_terms(texts, True)[view]
    ours = TfIdf([counts[:30]]).transform([counts])
    theirs = TfidfVectorizer(min_df=2, sublinear_tf=True, **settings).fit(texts[:30]).transform(texts)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)


def test_a_misspelling_stays_near_and_an_unseen_word_counts_for_nothing():
    encoder = TextEncoder(texts_of("police officer", "police chief", "bus officer", "bus chief"))
    rows = encoder.transform(texts_of("police", "polise", "bus", "zzz")).toarray()
    assert rows[0] @ rows[1] > 0.3 and rows[0] @ rows[2] == 0 and not rows[3].any()


@pytest.mark.parametrize("texts", [["a b", "c d", None, "a d"], ["", None, " ", ""], ["x", "y", "z", "w"]])
def test_any_texts_become_finite_columns(texts):
    table = learn_table(pd.DataFrame({"t": texts}), [0, 1, 0, 1], {"t": Kind.TEXT}, reads_text=True)
    expansion = TextExpansion(table)
    cells = expansion.transform(table).cells
    assert cells.shape == (4, len(expansion.sources)) and np.isfinite(cells).all()


def test_components_are_found_on_one_thread(monkeypatch):
    from sklearn.utils import extmath

    threads, decompose = [], extmath.randomized_svd

    def watch(*arguments, **options):
        threads.extend(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
        return decompose(*arguments, **options)

    monkeypatch.setattr(extmath, "randomized_svd", watch)
    X = pd.DataFrame({"note": [f"parcel {n % 7} came {n % 5} days late" for n in range(60)]})
    with threadpool_limits(2, "blas"):
        TextExpansion(learn_table(X, np.arange(60) % 2, {"note": Kind.TEXT}, reads_text=True))
    assert set(threads) == {1}
