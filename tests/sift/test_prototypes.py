"""Sift for 1-NN."""

import numpy as np
import pytest

from tabsift import InputError, KNNClassifier, SelectedClassifier, Sift, make_loans, select
from tabsift.evaluation import Yardstick
from tabsift.neighbors import Metric
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes import Step, sift_prototypes
from tabsift.sift.prototypes.choice import choose, rare_class_objects
from tabsift.sift.prototypes.condensing import condensed
from tabsift.table import Roles, Selection, learn_table
from tabsift.table.spacing import spaced
from tests.tables import awkward_frame


def accuracy(estimator, X, y, known):
    return estimator.fit(X[:known], y[:known]).score(X[known:], y[known:])


def sifted(table, **options):
    return sift_prototypes(table, Budget(), None, 0, Context(), **options)


def tight_clusters(n_rows):
    rng = np.random.default_rng(0)
    centres, cluster = rng.random((88, 8)), rng.integers(0, 88, n_rows)
    return centres[cluster] + rng.normal(0, 0.03, (n_rows, 8)), cluster % 11


def patients(n_rows):
    """Nearly equal visits of 150 patients, whose labels only memory can learn."""
    rng = np.random.default_rng(0)
    patient = rng.integers(0, 150, n_rows)
    X = rng.random((150, 4))[patient] + rng.normal(0, 1e-3, (n_rows, 4))
    return X, rng.integers(0, 3, 150)[patient], patient


def test_it_keeps_the_columns_that_decide_and_few_wrong_labels():
    loans, fresh = make_loans(800, noise=0.15), make_loans(2000, noise=0, random_state=1)
    model = SelectedClassifier(Sift("1nn"), KNNClassifier()).fit(loans.X, loans.y)
    sift = model.selector_
    assert {"credit_score", "credit_history"} <= set(sift.get_feature_names_out())
    assert len(sift.sample_indices_) < 80 and sift.support_.sum() <= 8
    assert loans.wrong[sift.sample_indices_].sum() <= 2
    assert model.score(fresh.X, fresh.y) > KNNClassifier().fit(loans.X, loans.y).score(fresh.X, fresh.y) + 0.2


def test_the_path_marks_the_choice_and_ends_with_everything():
    X, y = awkward_frame(0, n_rows=120)
    sift = Sift("1nn").fit(X, y)
    [chosen] = sift.path_[sift.path_.chosen].itertuples()
    assert (chosen.n_rows, chosen.n_columns) == (len(sift.sample_indices_), sift.support_.sum())
    assert sift.path_.iloc[-1][["n_rows", "n_columns"]].tolist() == [120, 5]


@pytest.mark.parametrize(("X", "y", "known"), [(*tight_clusters(1400), 500), (*patients(900)[:2], 300)])
def test_tables_that_need_many_rows_come_to_no_harm(X, y, known):
    model = SelectedClassifier(Sift("1nn"), KNNClassifier())
    assert accuracy(model, X, y, known) > accuracy(KNNClassifier(), X, y, known) - 0.03


def test_a_group_never_vouches_for_itself():
    X, y, patient = patients(450)
    assert sifted(learn_table(X, y))[1][-1].error < 0.2
    assert min(step.error for step in sifted(learn_table(X, y, roles=Roles(groups=patient)))[1]) > 0.5


def test_weights_and_the_metric_decide_who_is_served():
    rng = np.random.default_rng(0)
    y = rng.random(900) < 0.12
    X = rng.standard_normal((900, 2)) + 1.2 * y[:, None] * [1, 0]

    def recall(table, scoring=None):
        kept = sifted(table, yardstick=Yardstick("1nn", scoring))[0].selection
        assert len(kept.rows) < 90
        model = KNNClassifier().learn(table[kept], Context())
        return (model.classify(table.take(y, kept.columns), Context()) == table.labels[y]).mean()

    # The most accurate rule finds about a sixth of the rare class.
    assert recall(learn_table(X, y), "balanced_accuracy") > 0.4
    assert recall(learn_table(X, y, roles=Roles(weights=1 + 8.0 * y))) > 0.4


def test_the_users_splitter_is_followed():
    X, y, patient = patients(450)
    unseen = [(np.flatnonzero(patient < 100), np.flatnonzero(patient >= 100))]
    assert sifted(learn_table(X, y), yardstick=Yardstick("1nn", cv=unseen))[1][-1].error > 0.5


@pytest.mark.parametrize("only", ["rows", "columns"])
def test_only_one_side_shrinks(only):
    loans = make_loans(450)
    table = learn_table(loans.X, loans.y)
    size = sifted(table, only=only)[0].selection.size
    assert (size.rows == table.n_rows, size.columns == table.n_columns) == (only == "columns", only == "rows")


def test_every_step_can_be_made_again():
    table = learn_table(*tight_clusters(500))
    for step in sifted(table)[1][::5]:
        assert np.array_equal(step.repeat(table, Context(), step.selection.size).rows, step.selection.rows)


def test_the_verdict_describes_the_result_that_it_names():
    result = select(*tight_clusters(990), "1nn")
    assert result.verdict.outcome == "ties" and not any("unstable" in note for note in result.notes)


def test_limits_hold_and_every_class_survives():
    X, y = awkward_frame(1, n_rows=150, n_classes=5)
    kept_X, kept_y = Sift("1nn", max_rows=12, max_columns=2).fit_select(X, y)
    assert len(kept_X) <= 12 and kept_X.shape[1] <= 2
    assert set(kept_y) == set(y)
    with pytest.raises(InputError, match="6 classes need a row each"):
        Sift("1nn", max_rows=5).fit(X, y)


def test_a_large_table_gives_one_result_on_any_threads():
    X, y, _, _ = make_loans(9000)
    X = X[["credit_score", "debt_ratio", "credit_history", "guarantor", "savings", "region"]]
    one, two = (Sift("1nn", n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    assert one.sample_indices_.tolist() == two.sample_indices_.tolist()
    assert one.path_.equals(two.path_)


@pytest.mark.parametrize("n_rows", [2, 3, 4, 7])
def test_tiny_tables(n_rows):
    X, y = np.random.default_rng(0).random((n_rows, 2)), np.arange(n_rows) % 2
    assert set(Sift("1nn").fit_select(X, y)[1]) == {0, 1}


def test_halving_the_rows_may_cost_the_tolerance_but_never_hurts():
    def step(n_rows, error, hurts=False):
        return Step(Selection.of(range(n_rows), [0]), error, 1 - error, 0, error, 0, hurts, None)

    path = [step(5, 0.1, hurts=True), step(10, 0.115), step(20, 0.1), step(40, 0.095), step(800, 0.11)]
    assert [path.index(choose(path, tolerance, Budget())) for tolerance in (0, 0.01, 0.02)] == [3, 2, 1]
    assert choose(path, 0.01, Budget(rows=9)) is path[0]
    assert choose([step(5, 0.125), step(800, 0.11)], 0.01, Budget()).selection.size.rows == 800


def test_a_rare_class_objects_only_to_a_winner_that_is_no_worse_on_the_metric():
    def step(n_rows, error, hurts):
        return Step(Selection.of(range(n_rows), [0]), error, 1 - error, 0.002, error, 0, hurts, None)

    for error, hurts, objects in [(0.05, True, True), (0.05, False, False), (0.105, True, False)]:
        path = [step(10, error, hurts), step(800, 0.1, False)]
        assert rare_class_objects(path, 0.01, Budget()) == objects


def test_a_rare_class_that_accuracy_would_give_up_is_served_by_few_rows():
    rng = np.random.default_rng(0)
    X = rng.random((4000, 2))
    y = np.where(X[:, 0] > 0.5, 1, 0)
    y = np.where(rng.random(4000) < 0.12, 1 - y, y)
    y[(X[:, 1] > 0.8) & (rng.random(4000) < 0.42)] = 2
    table = learn_table(X, y, task="classes")
    chosen, path = sifted(table)
    assert path[0].hurts and path[0].loss < path[-1].loss
    assert not chosen.hurts and len(chosen.selection.rows) < 100


@pytest.mark.parametrize("seed", range(3))
def test_condensed_selections_grow_until_every_row_is_covered_with_a_margin(seed):
    table = learn_table(*awkward_frame(seed, n_rows=150))
    pool = Selection(np.arange(10, 150), np.arange(4))
    found, pooled = condensed(table, pool, Context()), spaced(table[pool])
    squared = Metric.of(pooled.schema).squared_distances(pooled.cells, pooled.cells)
    to_enemy = np.where(pooled.labels[:, None] != pooled.labels, squared, np.inf).min(axis=1)
    for smaller, larger, share in zip(found, found[1:], (0.7, 0.5, 0.35), strict=False):
        assert set(smaller.rows) <= set(larger.rows) <= set(pool.rows)
        kept = np.isin(pool.rows, larger.rows)
        assert (kept | (squared[:, kept].min(axis=1) <= share * to_enemy)).all()


def test_columns_cost_as_much_as_rows():
    narrow, wide, everything = (
        Step(Selection.of(range(n_rows), range(n_columns)), error, 1 - error, 0, error, 0, False, None)
        for n_rows, n_columns, error in [(12, 2, 0.11), (10, 16, 0.1), (800, 16, 0.11)]
    )
    assert choose([narrow, wide, everything], 0.01, Budget()) is narrow
