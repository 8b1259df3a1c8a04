"""Scores, flags and the model of noise behind them."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

from tabsift import InputError, make_loans
from tabsift.labels import FLIP_KINDS, assessment, audit_table, classes, flip_labels, noise, panel
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tabsift.table.roles import Roles
from tests.tables import awkward_table


def assess(table, context):
    return audit_table(table, context).by_class


def blobs(n_rows=600, shares=(0.5, 0.3, 0.2)):
    rng = np.random.default_rng(0)
    codes = np.sort(rng.choice(len(shares), n_rows, p=shares))
    return learn_table(rng.normal(size=(n_rows, 5)) + 3.5 * np.eye(5)[codes], codes)


def f1(wrong, flagged):
    return 2 * (wrong & flagged).sum() / (wrong.sum() + flagged.sum())


@pytest.mark.parametrize("kind", FLIP_KINDS)
@pytest.mark.parametrize("rate", [0.05, 0.15])
def test_flips_are_found_counted_and_undone(kind, rate):
    table, measured = blobs(), []
    for seed in (1, 2, 3):
        labels = flip_labels(table.labels, rate, kind, np.random.default_rng(seed))
        found, wrong = assess(table.relabelled(labels), Context()), labels != table.labels
        measured.append(
            [f1(wrong, found.flagged), found.noise_rate, np.mean(found.suggested == table.labels)]
        )
    score, noise_rate, restored = np.mean(measured, axis=0)
    assert score > 0.85
    assert noise_rate == pytest.approx(rate, abs=0.035)
    assert restored > 0.95


def test_the_flip_matrix_shows_the_direction():
    table = blobs()
    labels = flip_labels(table.labels, 0.1, "one-way", np.random.default_rng(1))
    flips = assess(table.relabelled(labels), Context()).flips
    assert flips[0, 1] == pytest.approx(0.2, abs=0.05)
    assert flips[1, 0] < 0.04


def test_clean_labels_raise_few_flags():
    assert assess(blobs(), Context()).flagged.mean() < 0.01


@pytest.mark.parametrize("strength", [0, 0.7])
def test_a_rare_outcome_of_chance_is_not_called_a_mistake(strength):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 6))
    found = assess(learn_table(X, rng.random(900) < 1 / (1 + np.exp(2 - strength * X[:, 0]))), Context())
    assert not found.conclusive
    assert not found.flagged.any()


def logistic_outcomes(seed, n_rows=1500):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5))
    return learn_table(X, rng.logistic(size=n_rows) < X @ [1.5, 1, 0.5, 0, 0] - 0.5)


def test_outcomes_of_chance_are_ranked_but_not_flagged_until_some_are_flipped():
    tables = [logistic_outcomes(seed) for seed in range(3)]
    for found in (audit_table(table, Context()) for table in tables):
        assert found.conclusive and not found.flagged.any()
        assert "chance explains" in found.headline
        assert (found.by_class.predicted.argmax(axis=1) != found.table.labels)[found.ranking[:50]].all()
    table = blobs(1500)
    flipped = table.relabelled(flip_labels(table.labels, 0.05, "uniform", np.random.default_rng(0)))
    assert 0.9 < assess(flipped, Context()).scores.max() <= assessment.CEILING


def test_columns_that_say_nothing_flag_nothing():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        assert not assess(learn_table(rng.random((300, 2)), rng.random(300) < 0.5), Context()).flagged.any()


def test_rows_of_no_weight_teach_nothing():
    rng = np.random.default_rng(0)
    X, is_spoiled = rng.normal(size=(900, 3)), np.arange(900) >= 300
    y = (X[:, 0] + X[:, 1] > 0) ^ is_spoiled
    assert assess(learn_table(X, y), Context()).scores[~is_spoiled].mean() > 0.2
    found = assess(learn_table(X, y, roles=Roles(weights=1e3 * ~is_spoiled)), Context())
    assert found.scores[~is_spoiled].mean() < 0.05
    assert np.mean(found.predicted[is_spoiled].argmax(axis=1) != found.labels[is_spoiled]) > 0.9


def test_further_rows_are_scored_in_any_blocks_without_refitting():
    loans = make_loans(3000, noise=0.1)
    table = learn_table(loans.X, loans.y)
    model, rest = assess(table.take(slice(2000)), Context()).model, table.take(slice(2000, None))
    whole = model.assess(rest, Context())
    assert f1(loans.wrong[2000:], whole.flagged) > 0.7
    part = model.assess(rest.take(slice(300)), Context())
    np.testing.assert_allclose(part.scores, whole.scores[:300], atol=1e-5)


def test_a_sample_takes_whole_groups():
    groups = np.random.default_rng(0).integers(0, 100, 1000)
    table = learn_table(np.random.default_rng(1).random((1000, 2)), groups % 3, roles=Roles(groups))
    sample = panel._whole_units(table, 400, np.random.default_rng(0))
    assert 400 <= len(sample) < 430
    assert not set(groups[sample]) & set(np.delete(groups, sample))


@pytest.mark.parametrize("n_rows", [1, 2, 3, 4, 5, 7, 12, 31, 60])
@pytest.mark.parametrize("seed", range(3))
def test_tiny_tables_and_absent_classes_get_sound_probabilities(seed, n_rows):
    table = awkward_table(seed).take(slice(n_rows))
    found = assess(table, Context())
    for shares in (found.predicted, found.prior, found.posterior, found.flips):
        assert (shares >= 0).all()
        np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-6)
    assert set(table.labels[~found.flagged]) == set(table.labels)
    assert ((found.suggested != table.labels) == found.flagged).all()


def test_a_class_made_only_of_mistakes_keeps_its_likeliest_row():
    scores, labels = np.array([0.0, 0.9, 0.99, 0.8, 0.95]), np.array([0, 0, 1, 1, 1])
    assert assessment.flag(scores, labels).tolist() == [False, True, True, False, True]


def test_the_noise_model_has_the_right_gradient(monkeypatch):
    checked = []

    def checking(objective, start, **options):
        point = start + np.random.default_rng(0).random(len(start)) / 4
        np.testing.assert_allclose(
            objective(point)[1], approx_fprime(point, lambda x: objective(x)[0]), atol=1e-3
        )
        checked.append(len(start))
        return minimize(objective, start, **options)

    monkeypatch.setattr(noise, "minimize", checking)
    rng = np.random.default_rng(0)
    table = learn_table(rng.random((80, 2)), np.arange(80) % 4, roles=Roles(weights=rng.random(80)))
    noise.fit_noise((rng.dirichlet([1] * 4, 80) + np.eye(4)[table.labels] / 3) * 0.75, table)
    assert len(checked) == 4
    assert checked[0] < checked[1]


def test_a_sample_is_stated_and_threads_and_blocks_change_nothing(monkeypatch):
    loans = make_loans(4500, noise=0.1)
    table, context = learn_table(loans.X, loans.y), Context()
    monkeypatch.setattr(panel, "MOST_ROWS", 3100)
    monkeypatch.setattr(panel, "_SCORED_AT_ONCE", 512)
    alone = assess(table, context)
    assert context.notes == ["The audit learned from a sample of 3,100 rows, and scored every row."]
    assert f1(loans.wrong, alone.flagged) > 0.75
    monkeypatch.setattr(classes, "_INFERRED_AT_ONCE", 3000)
    np.testing.assert_array_equal(assess(table, Context(3)).posterior, alone.posterior)


def test_too_many_rows_times_classes_are_refused(monkeypatch):
    monkeypatch.setattr(classes, "MAX_PROBABILITIES", 100)
    with pytest.raises(InputError, match="rows times classes"):
        assess(awkward_table(0), Context())


def test_uniform_flips_move_exactly_their_share_among_the_classes_present():
    labels = np.repeat([0, 2, 5], 100)
    flipped = flip_labels(labels, 0.25, "uniform", np.random.default_rng(0))
    assert (flipped != labels).sum() == 75
    assert set(flipped) == {0, 2, 5}


def test_one_way_flips_pair_the_classes_by_size():
    labels = np.repeat([0, 1, 2, 3, 4], [20, 100, 60, 40, 10])
    flipped = flip_labels(labels, 0.2, "one-way", np.random.default_rng(0))
    moved = flipped != labels
    assert moved.sum() == 46
    assert set(zip(labels[moved], flipped[moved], strict=True)) == {(1, 2), (3, 0)}
