import numpy as np
import pytest
from sklearn.datasets import load_wine

from tabsift import IRBASIR, IRBASIRRED, ReductSim
from tabsift.rules import irbasir
from tabsift.rules.irbasir import cover, restricted
from tabsift.runtime.context import Context
from tests.reference import roughsets as reference
from tests.roughsets.textbook import six_points
from tests.tables import awkward_frame, awkward_table

both = pytest.mark.parametrize("method", [IRBASIR, IRBASIRRED])


@pytest.mark.parametrize(
    ("weights", "threshold", "prototypes", "labels"),
    [
        # A weight too small to matter keeps the second column in the prototypes.
        ((1, 1e-9), 0.75, [(0.5, 5), (4, 0), (6, 10), (9.5, 5)], [0, 0, 1, 1]),
        ((0.5, 0.5), 0.75, [(2, 0), (1, 10), (8, 10), (9, 0)], [0, 0, 1, 1]),
        ((1, 1e-9), 0.55, [(5 / 3, 10 / 3), (25 / 3, 20 / 3)], [0, 1]),
        ((1, 0), 0.55, [(5 / 3, np.nan), (25 / 3, np.nan)], [0, 1]),
    ],
)
def test_worked_rules(weights, threshold, prototypes, labels):
    found, classes = cover(six_points(), np.array(weights, dtype=float), threshold)
    np.testing.assert_allclose(found, prototypes)
    assert classes.tolist() == labels


def test_the_papers_example_of_reduced_weights():
    reduced = restricted(np.array([0.5, 0.45, 0.05]), np.array([0, 1]))
    assert reduced.round(4).tolist() == [0.5263, 0.4737, 0]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("threshold", [0.6, 0.8, 1.0])
@pytest.mark.parametrize("block_terms", [1, 1 << 22])
def test_covering_matches_the_reference(seed, threshold, block_terms, monkeypatch):
    monkeypatch.setattr(irbasir, "_BLOCK_TERMS", block_terms)
    table, weights = awkward_table(seed, 70), np.random.default_rng(seed).random(5)
    cells, schema = table.cells.tolist(), table.schema
    similar = reference.neighbourhoods(cells, threshold, weights, schema.is_category, schema.spans)
    expected = reference.cover(cells, table.labels.tolist(), similar, schema.is_category)
    prototypes, labels = cover(table, weights, threshold)
    np.testing.assert_allclose(prototypes, [prototype for prototype, _ in expected], atol=1e-12)
    assert labels.tolist() == [label for _, label in expected]


def test_irbasirred_is_irbasir_on_the_columns_of_reductsim():
    X, y = load_wine(return_X_y=True)
    full, reduced = (model.fit(X, y).rules_ for model in (IRBASIR(), IRBASIRRED(n_bins=10)))
    reduct = ReductSim(minimal=False).fit(X, y).get_support(indices=True)
    assert len(reduced.columns) < len(full.columns)
    np.testing.assert_allclose(reduced.weights, restricted(full.weights, reduct))
    assert reduced.threshold == full.threshold
    assert {*map(tuple, reduced.prototypes[:, reduced.columns])} == {
        *map(tuple, full.prototypes[:, reduced.columns])
    }


@both
def test_validation_finds_the_scale_of_the_classes(method):
    cells = np.random.default_rng(0).random((900, 2))
    coarse, fine = ((cells[:, 0] * stripes).astype(int) % 2 for stripes in (2, 16))
    few, many = (method().fit(cells[:600], y[:600]) for y in (coarse, fine))
    assert few.rules_.threshold < many.rules_.threshold
    assert len(few.rules_) < len(many.rules_)
    assert few.score(cells[600:], coarse[600:]) > 0.95
    assert many.score(cells[600:], fine[600:]) > 0.85


@both
@pytest.mark.parametrize("seed", range(4))
def test_awkward_tables_give_distinct_rules_whatever_the_threads(method, seed):
    X, y = awkward_frame(seed)
    rules = method().fit(X, y).rules_
    assert len({prototype.tobytes() for prototype in rules.prototypes}) == len(rules)
    assert all(rule.conditions[0].columns for rule in rules)
    assert str(method(n_jobs=2).fit(X, y).rules_) == str(rules)


@both
def test_one_row_one_class_and_nothing_but_conflicts(method):
    table = awkward_table(0)
    for rows in ([0], table.labels == 0):
        assert not method().learn(table.take(rows), Context()).classify(table, Context()).any()
    model = method().fit([["a"], ["b"]] * 3, [0, 0, 1, 1, 1, 1])
    assert model.predict([["a"], ["b"], ["new"], [None]]).tolist() == [1] * 4


def test_a_sample_is_noted():
    model = IRBASIR(1.0, max_rows=20).fit(*awkward_frame(0))
    assert len(model.rules_) <= 20
    assert "20 of 60 rows" in " ".join(model.notes_)
