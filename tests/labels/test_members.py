"""The learners: against plain references, and blind to the label that they predict."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from tabsift import make_loans
from tabsift.labels.members import network, points, ridge
from tabsift.labels.members.bayes import histograms, log_likelihoods
from tabsift.labels.members.forest import _grow_batch, _Training, fit_forest
from tabsift.labels.members.forest_kernel import Growth
from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.softmax import corrected_loss, softmax
from tabsift.labels.members.weights import drawn, row_weights
from tabsift.labels.panel import fit_members
from tabsift.labels.pooling import fit_weights
from tabsift.learners.bins import ByteCodes
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tabsift.table.roles import Roles
from tests.tables import awkward_table


def walk(tree, codes, n_classes):
    node = 0
    while tree.nodes[node, 3] != node:
        column, low, span, child = tree.nodes[node]
        node = child + (low <= codes[column] < low + span)
    shares, votes = np.zeros(n_classes), slice(*tree.votes[node])
    shares[tree.classes[votes]] = tree.shares[votes]
    return shares


def test_a_forest_answers_as_its_trees_walked_one_by_one():
    table = awkward_table(0, 41)
    bins = ByteCodes(table)
    forest, _ = fit_forest(table, bins, Context(), np.random.default_rng(0))
    expected = [
        np.mean([walk(tree, row, table.n_classes) for tree in forest.trees], axis=0)
        for row in bins.codes(table)
    ]
    np.testing.assert_allclose(forest.probabilities(table), expected, atol=1e-5)
    np.testing.assert_allclose(np.sum(expected, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_root_cut_is_the_best_by_gini(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 12, (300, 4)).astype(np.uint8)
    labels = ((codes[:, 1] + codes[:, 2] / 2 + rng.normal(0, 3, 300)) // 5).clip(0, 2).astype(np.int32)
    data = _Training(codes, codes.T.copy(), np.zeros(4, bool), labels, np.ones(300), 3, Growth(4, 1))
    folds = np.arange(300) % 3
    column, _, span, _ = _grow_batch(data, ([folds], seed))[0][0].nodes[0]
    seen = folds != 0
    stump = DecisionTreeClassifier(max_depth=1).fit(codes[seen], labels[seen]).tree_
    assert (column, span - 0.5) == (stump.feature[0], stump.threshold[0])


def test_importance_finds_the_columns_that_decide():
    table = learn_table(*make_loans(1500)[:2])
    importance = fit_forest(table, ByteCodes(table), Context(), np.random.default_rng(0))[0].importance
    assert {table.schema.names[i] for i in np.argsort(-importance)[:2]} == {"credit_score", "credit_history"}
    assert importance.sum() == pytest.approx(1)


@pytest.mark.parametrize("unit_size", [1, 3])
def test_ridge_equals_refitting_without_each_unit(unit_size):
    table, units = awkward_table(1, 40), np.arange(40) // unit_size
    weights = np.random.default_rng(0).uniform(0.5, 2, 40)
    table = replace(table, rows=replace(table.rows, units=units, weights=weights))
    matrix = Matrix(table, np.ones(table.n_columns))
    scaled = matrix.of(table) * matrix.scales(matrix.of(table), ridge._FOCUS)
    gram = ridge._laplace_kernel(ridge._half_whitened(scaled)).astype(float) + 1
    np.fill_diagonal(gram, 2 + 1 / row_weights(table))
    targets, found = np.eye(table.n_classes)[table.labels], ridge.ridge_out_of_fold(table, matrix)
    for row in range(40):
        rest = units != units[row]
        refitted = gram[row, rest] @ np.linalg.solve(gram[rest][:, rest], targets[rest])
        np.testing.assert_allclose(found[row], refitted.clip(0) / refitted.clip(0).sum(), atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_sparse_points_multiply_as_dense_ones_do(seed, monkeypatch):
    monkeypatch.setattr(points, "_ENCODED_AT_ONCE", 7)
    table, rng = awkward_table(seed), np.random.default_rng(seed)
    matrix, rows = Matrix(table, np.ones(table.n_columns)), rng.integers(0, 60, 25)
    scales = matrix.scales(matrix.of(table), 0.5)
    sparse = points.SparsePoints.of(table, matrix, scales).take(rows)
    dense = np.column_stack([matrix.of(table) * scales, np.ones(60)])[rows]
    weights, errors = (rng.random((size, 9), np.float32) for size in (sparse.width, 25))
    np.testing.assert_allclose(sparse.times(weights), dense @ weights, atol=1e-5)
    np.testing.assert_allclose(sparse.transposed_times(errors), dense.T @ errors, atol=1e-5)


def test_a_network_trained_on_sparse_points_answers_for_further_rows(monkeypatch):
    monkeypatch.setattr(network, "_MANY_ROWS", 500)
    monkeypatch.setattr(network, "_SPARSE_SHARE", 1)
    table = learn_table(*make_loans(1200, noise=0)[:2])
    matrix = Matrix(table, np.ones(table.n_columns))
    fitted, out_of_fold = network.fit_network(table, matrix, Context(), np.random.default_rng(0))
    for shares in (out_of_fold, fitted.probabilities(table)):
        assert np.mean(shares.argmax(axis=1) == table.labels) > 0.68


def test_bayes_counts_categories_and_ignores_gaps():
    codes, labels = np.array([1, 1, 2, 2, 2, 0], np.uint8), np.array([0, 0, 0, 1, 1, 1])
    likelihoods = np.exp(log_likelihoods(histograms(codes, labels, 2), True))
    assert likelihoods[0, 1] == pytest.approx((2 + 3 * 2 / 5) / (3 + 3), abs=0.01)
    assert likelihoods[0, 0] == likelihoods[1, 0]


def test_rows_are_drawn_in_proportion_to_their_weights():
    rng, rows = np.random.default_rng(0), np.arange(6)
    assert sorted(drawn(rows, np.ones(6), 6, rng)) == list(rows)
    assert np.bincount(drawn(rows, np.array([0, 1, 1, 2, 2, 4.0]), 10, rng)).tolist() == [0, 1, 1, 2, 2, 4]


def test_no_learner_lets_a_group_vouch_for_itself():
    rng, groups = np.random.default_rng(0), np.arange(1100) // 5
    X = rng.normal(size=(220, 12))[groups] + rng.normal(0, 0.01, (1100, 12))
    y = rng.integers(0, 2, 220)[groups]
    for roles, is_honest in ((Roles(groups), True), (Roles(), False)):
        for name, shares in fit_members(learn_table(X, y, roles=roles), Context(), rng).out_of_fold.items():
            assert (np.mean(shares.argmax(axis=1) == (y != y[0])) < 0.58) == is_honest, name


def test_the_gradient_of_the_corrected_loss():
    scores, given = np.random.default_rng(0).normal(size=(3, 3)), np.eye(3, dtype=bool)
    losses, gradient = corrected_loss(softmax(scores.copy()), given)
    for code in range(3):
        nudged, _ = corrected_loss(softmax(scores + 1e-6 * np.eye(3)[:, [code]]), given)
        np.testing.assert_allclose((nudged - losses)[0] / 1e-6, gradient[code], atol=1e-4)


def test_no_learner_sees_the_label_that_it_predicts():
    rng = np.random.default_rng(0)
    table = learn_table(rng.normal(size=(1100, 30)), rng.integers(0, 2, 1100))
    out_of_fold = fit_members(table, Context(), rng).out_of_fold
    assert len(out_of_fold) == 4
    for name, shares in out_of_fold.items():
        assert np.mean(shares.argmax(axis=1) == table.labels) < 0.56, name
        np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-4)


def test_a_wide_table_does_not_leak_labels_through_its_columns():
    rng = np.random.default_rng(0)
    table = learn_table(rng.normal(size=(80, 1000)), rng.integers(0, 2, 80))
    for name, shares in fit_members(table, Context(), rng).out_of_fold.items():
        assert np.mean(shares.argmax(axis=1) == table.labels) < 0.68, name


def test_every_learner_learns():
    loans = make_loans(1200, noise=0)
    table = learn_table(loans.X, loans.y)
    for name, shares in fit_members(table, Context(), np.random.default_rng(0)).out_of_fold.items():
        assert np.mean(shares.argmax(axis=1) == table.labels) > 0.68, name


def test_weights_go_to_the_learner_that_knows():
    rng = np.random.default_rng(0)
    table = learn_table(rng.random((500, 2)), rng.integers(0, 3, 500))
    labels = table.labels
    weights = fit_weights(
        {"knows": 0.1 + 0.7 * np.eye(3)[labels], "guesses": rng.dirichlet([1, 1, 1], 500)}, table
    )
    assert weights["knows"] > 0.9
    assert sum(weights.values()) == pytest.approx(1)
