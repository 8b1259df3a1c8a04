import numpy as np
import pandas as pd
import pytest

from tabsift import AntReduct, InputError, KNNClassifier, QuickReduct, ReductSim, make_loans
from tabsift.roughsets import DecisionSystem, decision
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tests.reference import roughsets as reference
from tests.roughsets.textbook import CODES, LABELS, XOR_CELLS, XOR_LABELS, B, C, D
from tests.tables import awkward_frame, awkward_table

every_method = pytest.mark.parametrize("method", [ReductSim, QuickReduct, AntReduct])


def kept(selector):
    return selector.get_support(indices=True).tolist()


def test_quickreduct_on_the_textbook_table():
    assert DecisionSystem(CODES, LABELS).boundary().gains(Context()).tolist() == [0, 1, 0, 2]
    selector = QuickReduct().fit(CODES, LABELS)
    assert (kept(selector), selector.core_.tolist(), selector.quality_) == ([B, D], [D], 1)


def test_ants_find_both_textbook_reducts():
    selector = AntReduct().fit(CODES, LABELS)
    assert [kept(selector), *(found.tolist() for found in selector.alternatives_)] == [[B, D], [C, D]]


def test_exclusive_or_does_not_stall():
    assert kept(QuickReduct().fit(XOR_CELLS, XOR_LABELS)) == [0, 1, 2]
    for selector in (QuickReduct(minimal=True), ReductSim(), AntReduct()):
        assert kept(selector.fit(XOR_CELLS, XOR_LABELS)) == [1, 2]


@every_method
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("tolerance", [0, 0.2])
def test_every_candidate_suffices_and_one_is_a_true_reduct(method, seed, tolerance):
    table = awkward_table(seed)
    reducts = reference.all_reducts(DecisionSystem.of(table).codes, table.labels, 60 * tolerance)
    candidates = [set(found) for found in method(tolerance).candidates(table, Context())]
    assert all(any(reduct <= found for reduct in reducts) for found in candidates)
    assert candidates[-1 if method is QuickReduct else 0] in reducts


@every_method
def test_tolerance_sheds_the_columns_that_only_explain_wrong_labels(method):
    cells = np.random.default_rng(0).integers(0, 4, (400, 8))
    cells[:, 3] = np.arange(400) % 40
    labels = cells[:, 3] % 2
    labels[:2] ^= 1
    X = pd.DataFrame(cells).astype("category")
    assert len(kept(method().fit(X, labels))) > 1
    assert kept(method(tolerance=0.05).fit(X, labels)) == [3]


@every_method
def test_positions_count_the_columns_set_aside_and_a_copied_label_is_named(method):
    X = pd.DataFrame({"id": [f"r{row}" for row in range(30)], "same": 1, "size": np.arange(30) % 7})
    y = np.arange(30) % 2
    selector = method().fit(X.assign(outcome=y), y)
    assert selector.core_.tolist() == kept(selector)[-1:] == [3]
    assert "'outcome' gives the label away" in " ".join(selector.notes_)


@every_method
def test_a_table_of_conflicts_keeps_one_column_and_says_so(method):
    selector = method().fit([["a", 1], ["a", 1], ["b", 2], ["b", 2]], [0, 1, 0, 1])
    assert (len(kept(selector)), selector.quality_) == (1, 0)
    assert "Conflicts: 4 rows" in " ".join(selector.notes_)


@every_method
def test_a_subset_with_one_class_or_one_row(method):
    table = awkward_table(0)
    for rows in ([0], table.labels == 0):
        assert len(method().select(table.take(rows), Context()).columns) == 1


@every_method
def test_threads_and_blocks_change_nothing(method, monkeypatch):
    table = learn_table(*make_loans(120)[:2])
    expected = [found.tolist() for found in method().candidates(table, Context())]
    monkeypatch.setattr(decision, "_BLOCK_CELLS", 500)
    assert [found.tolist() for found in method().candidates(table, Context(2))] == expected


def test_weights_favour_the_telling_column_and_help_neighbours():
    rng = np.random.default_rng(0)
    cells, y = rng.normal(size=(1200, 12)), np.arange(1200) % 2
    cells[:, 0], cells[:, 5] = 1, cells[:, 5] + 4 * y
    selector = ReductSim().fit(cells[:600], y[:600])
    assert (selector.weights_.argmax(), selector.weights_[0]) == (5, 0)
    assert selector.weights_.sum() == pytest.approx(1)
    assert "of 600 rows" in " ".join(selector.notes_)
    plain, weighted = (
        KNNClassifier(column_weights=weights).fit(cells[:600], y[:600]).score(cells[600:], y[600:])
        for weights in (None, selector.weights_)
    )
    assert weighted > plain


def test_ants_say_when_they_reach_their_budget():
    X, y = make_loans(120)[:2]
    selector = AntReduct(budget=1).fit(X, y)
    assert selector.quality_ == 1
    assert "budget after 1 round" in " ".join(selector.notes_)


@pytest.mark.parametrize(
    "parameter", [{"tolerance": 5}, {"discretiser": "mld"}, {"n_bins": 10**12}, {"threshold": 85}]
)
def test_bad_parameters_are_named(parameter):
    with pytest.raises(InputError, match=next(iter(parameter))):
        ReductSim(**parameter).fit(*awkward_frame(0))
