import numpy as np
import pytest

from tabsift.roughsets import SimilarityQuality, quality, similarities
from tabsift.roughsets.swarm import maximise
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tests.reference import roughsets as reference
from tests.roughsets.textbook import six_points
from tests.tables import awkward_table


@pytest.mark.parametrize("seed", range(4))
def test_similarities_match_the_reference_bit_for_bit(seed):
    table, weights = awkward_table(seed), np.random.default_rng(seed).random(5) * [1, 1, 1, 1, 0]
    rows = np.vstack([table.cells[:20], [np.nan] * 5, [1e3, -1e3, 2, -1, 0]])
    measure = weights, table.schema.is_category, table.schema.spans
    expected = [[reference.similarity(a, b, *measure) for b in table.cells] for a in rows]
    assert similarities(table.schema, weights, rows, table.cells).tolist() == expected


@pytest.mark.parametrize(
    ("weights", "threshold", "expected"),
    [((1, 0), 0.75, 2 / 3), ((0.5, 0.5), 0.75, 28 / 45), ((1, 0), 0.55, 20 / 21)],
)
def test_worked_qualities(weights, threshold, expected):
    assert SimilarityQuality(six_points(), threshold)(np.array([weights]), Context()) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("seed", "threshold"), [(0, 0.5), (1, 0.75), (2, 0.9), (3, 1.0)])
def test_every_particle_matches_the_reference(seed, threshold, monkeypatch):
    table, swarm = awkward_table(seed, 30), np.random.default_rng(seed).random((70, 5))
    swarm[:5] = np.eye(5)  # Pairs right on the threshold, and pairs with nothing to compare.
    scores = SimilarityQuality(table, threshold)(swarm, Context())
    for at in (0, 1, 2, 3, 4, 30, 63, 64, 69):
        measure = swarm[at], table.schema.is_category, table.schema.spans
        similar = reference.neighbourhoods(table.cells.tolist(), threshold, *measure)
        assert scores[at] == pytest.approx(reference.quality_of_similarity(table.labels.tolist(), similar))
    monkeypatch.setattr(quality, "_BLOCK_TERMS", 100)
    assert SimilarityQuality(table, threshold)(swarm, Context(2)).tolist() == scores.tolist()


def test_balanced_quality_is_the_quality_where_as_many_pairs_are_similar_as_share_a_class():
    rng = np.random.default_rng(0)
    table, swarm = learn_table(rng.random((40, 3)), np.arange(40) % 3), rng.random((4, 3))
    same_class = int((table.class_counts * (table.class_counts - 1) // 2).sum())
    scores = quality.BalancedQuality(table, rng)(swarm, Context())
    for weights, score in zip(swarm, scores, strict=True):
        pairs = similarities(table.schema, weights, table.cells, table.cells)[np.tril_indices(40, -1)]
        threshold = np.sort(pairs)[-same_class]
        assert score == pytest.approx(SimilarityQuality(table, threshold)(weights[None], Context())[0])


def test_a_column_in_which_all_rows_are_alike_gains_nothing_when_balanced():
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    cells = np.column_stack([rng.normal(labels, 0.8), [1000, *rng.random(199)]])
    table = learn_table(cells, labels)
    assert SimilarityQuality(table, 0.85)(np.eye(2), Context()).argmax() == 1
    assert quality.BalancedQuality(table, rng)(np.eye(2), Context()).argmax() == 0


def test_the_swarm_finds_the_best_point_inside_the_cube():
    rng, goal = np.random.default_rng(0), np.array([0.3, 0.8, -1.0])
    best = maximise(lambda points: -((points - goal) ** 2).sum(axis=1), rng.random((30, 3)), 80, rng)
    np.testing.assert_allclose(best, [0.3, 0.8, 0], atol=1e-3)
