import numpy as np
import pytest

from tabsift import AKHGA, DS, INGA, KJGA, RMHC, InputError, make_loans
from tabsift.joint import subset_accuracy
from tabsift.joint.subset_accuracy import SubsetAccuracy
from tabsift.neighbors import Neighbors
from tabsift.runtime.context import Context
from tabsift.table import Selection, learn_table
from tests.reference import joint_search as slow
from tests.reference.row_selection import central_rows
from tests.tables import awkward_frame, awkward_table

SEARCHES = [RMHC, KJGA, INGA, AKHGA]


@pytest.mark.parametrize("seed", range(3))
def test_accuracy_equals_the_reference(seed):
    table = awkward_table(seed, 70)
    rng, y = np.random.default_rng(seed), table.labels.tolist()
    for code in range(1, 32):
        columns = [column for column in range(5) if code >> column & 1]
        d = slow.projected_distances(table.cells, table.schema.is_category, table.schema.spans, columns)
        for size in (0, 1, 9, 40, 70):
            selection = Selection.of(rng.permutation(70)[:size], columns)
            expected = slow.n_correct(d, y, selection.rows.tolist())
            assert SubsetAccuracy(table).of_selection(selection, Context()) == expected


def test_accuracy_sees_gaps_too_small_for_float32():
    X = np.array([[0.0], [1.0], [0.5], [0.6 + 1e-12], [0.4]])
    table = learn_table(X, list("aabab"))
    assert SubsetAccuracy(table).of_selection(Selection.of([3, 4], [0]), Context()) == 2


def test_accuracy_equals_the_neighbour_search_on_a_regrouped_table():
    loans = make_loans(2200, missing=0.1)
    table, rng = learn_table(loans.X, loans.y), np.random.default_rng(0)
    chromosomes = rng.random((6, 20 + 2200)) < 0.3
    expected = []
    for genes in chromosomes:
        projection, rows = table.take(columns=genes[:20]), np.flatnonzero(genes[20:])
        index = Neighbors(projection.take(rows), groups=rows)
        nearest = rows[index.nearest(projection, 1, Context(), excluding=np.arange(2200)).rows[:, 0]]
        expected.append((table.labels[nearest] == table.labels).sum())
    assert SubsetAccuracy(table).of_chromosomes(chromosomes, Context()).tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_ds_equals_the_reference_plus_the_classes_it_lost(seed):
    table = awkward_table(seed, 50)
    y, is_category, spans = table.labels.tolist(), table.schema.is_category, table.schema.spans
    rows, columns = slow.backward_search(table.cells, y, is_category, spans)
    centres = central_rows(table.cells[:, columns].tolist(), y, is_category[columns], spans[columns])
    rows += [row for label, row in centres.items() if label not in table.labels[rows]]
    context = Context(n_jobs=2)
    selection = DS().select(table, context)
    assert (selection.rows.tolist(), selection.columns.tolist()) == (sorted(rows), columns)
    assert ["rare" in note for note in context.notes] == [True]


@pytest.mark.parametrize(
    ("search", "fitness"),
    [
        (RMHC(), lambda correct, bits: correct),
        (KJGA(iterations=40), lambda correct, bits: correct / 90 - 0.04 * bits / 95),
        (INGA(population=7, iterations=40), lambda correct, bits: 5 * correct - bits),
        (AKHGA(population=21, iterations=20), lambda correct, bits: correct),
    ],
)
def test_a_search_returns_the_fittest_chromosome_it_met(search, fitness, monkeypatch):
    table = awkward_table(1, 90)
    table = table.relabelled(table.labels % 2)
    generations, measure = [], SubsetAccuracy.of_chromosomes

    def recording(self, chromosomes, context):
        correct = measure(self, chromosomes, context)
        generations.append(fitness(correct, chromosomes.sum(axis=1)))
        return correct

    monkeypatch.setattr(SubsetAccuracy, "of_chromosomes", recording)
    selection = search.select(table, Context())
    monkeypatch.undo()
    correct = SubsetAccuracy(table).of_selection(selection, Context())
    assert np.shape(generations) == (search.iterations + 1, search.population)
    assert fitness(correct, len(selection.rows) + len(selection.columns)) == np.max(generations)
    assert np.max(generations) > generations[0].max()


def test_biased_mutation_decides_how_many_rows_inga_keeps():
    X, y = awkward_frame(0, 300)
    shrinking = INGA(iterations=60).fit(X, y)
    as_printed = INGA(iterations=60, drop_rate=0.01, add_rate=0.1).fit(X, y)
    assert len(shrinking.sample_indices_) < 60 < 120 < len(as_printed.sample_indices_)


@pytest.mark.parametrize("search", SEARCHES)
def test_results_follow_the_seed_and_not_the_threads(search, monkeypatch):
    X, y = awkward_frame(0)
    first = search(iterations=5).fit(X, y).sample_indices_.tolist()
    monkeypatch.setattr(subset_accuracy, "BLOCK_TERMS", 60_000)
    assert search(iterations=5, n_jobs=2).fit(X, y).sample_indices_.tolist() == first
    assert search(iterations=5, random_state=1).fit(X, y).sample_indices_.tolist() != first


@pytest.mark.parametrize("method", [DS, *SEARCHES])
def test_no_class_disappears(method):
    X, y = awkward_frame(0, 80, n_classes=21)
    kept_X, kept_y = method().fit_select(X, y)
    assert set(kept_y) == set(y)
    assert "same" not in kept_X
    assert method().fit([[0.5], [2.5]], ["a", "b"]).sample_indices_.tolist() == [0, 1]


def test_a_search_that_finds_nothing_keeps_everything():
    fits = [RMHC(population=1, iterations=1, random_state=s).fit([[0.5], [2.5]], [0, 1]) for s in range(20)]
    assert all(fit.support_.all() and len(fit.sample_indices_) == 2 for fit in fits)
    assert any("everything is kept" in note for fit in fits for note in fit.notes_)


@pytest.mark.parametrize("method", [DS, *SEARCHES])
def test_tables_beyond_reach_are_refused(method):
    table = awkward_table(0).take(np.arange(50_000) % 60)
    with pytest.raises(InputError, match=f"50,000 rows, and {method.__name__} can handle .* Use sift"):
        method().select(table, Context())
