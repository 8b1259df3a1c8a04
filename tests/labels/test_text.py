"""Text in the audit of classes."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax

from tabsift import audit
from tabsift.labels.members.text import fit_text
from tabsift.labels.members.text_kernel import descend
from tabsift.labels.text_reasons import TextExplainer, excerpt
from tabsift.runtime.context import Context
from tabsift.table import Kind, learn_table
from tabsift.table.roles import Roles

ENGLISH = (
    "invoice refund charged card payment",
    "parcel courier late address tracking",
    "my the please it was today",
    " ",
)
CHINESE = ("发票 退款 扣费 银行 付款", "包裹 快递 迟到 地址 物流", "我们 请问 今天 已经 没有 为何", "")


def messages(language, n_rows=400):
    """Texts on two topics, whose first 16 labels are wrong."""
    rng, (*topics, filler, gap) = np.random.default_rng(0), language
    truth = rng.integers(2, size=n_rows)
    words = ([*rng.choice(topics[topic].split(), 3), *rng.choice(filler.split(), 4)] for topic in truth)
    texts = [gap.join(rng.permutation(chosen)) for chosen in words]
    return pd.DataFrame({"x": texts}), np.array(["billing", "delivery"])[truth ^ (np.arange(n_rows) < 16)]


def test_descent_matches_dense_steps():
    rng = np.random.default_rng(0)
    dense = (rng.random((20, 6)) * (rng.random((20, 6)) < 0.5)).astype(np.float32)
    matrix, labels, rows, steps = (
        sparse.csr_matrix(dense),
        rng.integers(3, size=20),
        rng.integers(20, size=50),
        rng.random(50),
    )
    fast, slow = np.zeros((6, 3), np.float32), np.zeros((6, 3))
    descend(matrix.indptr, matrix.indices, matrix.data, labels, steps, rows, fast, np.empty(3, np.float32))
    for row, step in zip(rows, steps, strict=True):
        slow -= step * np.outer(dense[row], softmax(dense[row] @ slow) - np.eye(3)[labels[row]])
    assert fast == pytest.approx(slow, abs=1e-5)


@pytest.mark.parametrize("language", [ENGLISH, CHINESE])
def test_a_table_of_nothing_but_text_is_audited_and_its_words_are_quoted(language):
    X, y = messages(language)
    found = audit(X, y)
    assert found.flagged[:16].all() and found.flagged.sum() <= 18
    for row, reason in enumerate(found.reasons(range(16))):
        own = language[reason.rival == "delivery"].split()
        assert reason.clues and all(clue.value in X.x[row] for clue in reason.clues)
        assert any(clue.value in own for clue in reason.clues)
        assert f"“{reason.clues[0].value}”" in str(reason)
        assert reason.texts == tuple(X.x[similar.position] for similar in reason.similar)


def test_a_group_cannot_vouch_for_itself_by_its_own_words():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 5)
    own_words = ["".join(rng.choice(list("abcdefghijklmnop"), 9)) for _ in range(60)]
    X, y = pd.DataFrame({"x": [f"from {own_words[g]} {n}" for n, g in enumerate(groups)]}), groups % 2

    def accuracy(roles):
        table = learn_table(X, y, {"x": Kind.TEXT}, roles=roles, reads_text=True)
        return np.mean(
            fit_text(table, Context(), np.random.default_rng(0))[1].argmax(axis=1) == table.labels
        ), table

    assert accuracy(Roles())[0] > 0.95
    grouped, table = accuracy(Roles(groups))
    assert grouped < 0.7
    (reason,) = TextExplainer(table, np.ones(1), 0).explain(np.array([0]), np.array([1]), Context())
    assert all(similar.position >= 5 for similar in reason.similar)


def test_an_idle_text_gets_little_weight_and_further_rows_are_scored():
    X, y = messages(ENGLISH)
    X["idle"] = X.x.sample(frac=1, random_state=0).to_numpy()
    X.loc[20:25, "x"] = None
    table = learn_table(X, y, reads_text=True)
    model, shares = fit_text(table.take(slice(300)), Context(), np.random.default_rng(0))
    assert model.importance[0] > 0.9
    assert (
        np.mean(model.probabilities(table.take(slice(300, None))).argmax(axis=1) == table.labels[300:]) > 0.95
    )
    assert np.array_equal(
        shares, fit_text(table.take(slice(300)), Context(n_jobs=2), np.random.default_rng(0))[1]
    )


def test_a_quotation_is_one_short_line_without_control_characters():
    assert excerpt("a\n\x1b[31mb\u202e") == "a [31mb"
    assert len(excerpt("word " * 99)) == 80
