"""The audit of a numeric target."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from tabsift.labels.numbers import NumberExplainer, assess_numbers
from tabsift.labels.numbers.boosting import Examples, Growth, fit_booster
from tabsift.labels.numbers.boosting_kernel import SHRINKAGE, UNSPLIT, split_level
from tabsift.labels.numbers.mixture import _student
from tabsift.labels.numbers.warp import fit_warp
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.table import learn_table
from tabsift.table.roles import Roles

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def houses(n_rows=1500, seed=0):
    """Log-normal prices, which vary four times as much in the old town as elsewhere."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"area": rng.lognormal(4.6, 0.5, n_rows), "district": rng.choice(["old", "new", "far"], n_rows)}
    )
    factors = X.district.map({"old": 1.5, "new": 1.0, "far": 0.6}).to_numpy(float)
    noise = rng.normal(size=n_rows) * np.where(X.district == "old", 0.16, 0.04)
    return X, np.round(2000 * X.area.to_numpy() * factors * np.exp(noise))


def assess(X, y, context=None, learner=None, **roles):
    table = learn_table(X, y, task="numbers", roles=Roles(**roles), reads_text=True)
    return table, assess_numbers(table, context or Context(), 0, learner)


def test_a_level_of_cuts_matches_trying_every_cut():
    rng = np.random.default_rng(0)
    codes, nodes = rng.integers(0, 9, (3, 200)).astype(np.uint8), rng.integers(2, 4, 200).astype(np.uint8)
    sums = np.column_stack([rng.normal(size=200), rng.uniform(0.5, 1, 200)])
    columns, cuts, gains, moved = (
        np.zeros(4, np.uint16),
        np.full(4, UNSPLIT, np.uint8),
        np.zeros(4),
        nodes.copy(),
    )
    split_level(
        codes, np.full(3, 9), np.arange(3), sums, moved, 2, 12.0, np.zeros((2, 256, 2)), columns, cuts, gains
    )

    def fit(rows):
        return (
            sums[rows, 0].sum() ** 2 / (sums[rows, 1].sum() + SHRINKAGE)
            if sums[rows, 1].sum() >= 12
            else -np.inf
        )

    for node in (2, 3):
        own = nodes == node
        tried = {
            (j, c): fit(own & (codes[j] <= c)) + fit(own & (codes[j] > c)) for j in range(3) for c in range(9)
        }
        column, cut = max(tried, key=tried.get)
        assert (columns[node], cuts[node]) == (column, cut)
        assert gains[node] == pytest.approx(tried[column, cut] - fit(own))
        assert np.array_equal(moved[own], 2 * node + (codes[column, own] > cut))


def test_trees_are_walked_as_stored_and_wild_targets_do_not_bend_them():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 20, (2, 600)).astype(np.uint8)
    truth = (codes[0] > 9) + codes[1] / 10
    y = np.where(rng.random(600) < 0.05, 1e6, truth + rng.normal(0, 0.1, 600))
    booster = fit_booster(Examples(codes, y, np.ones(600)), Growth(60, 0.1, 3, 4.0), rng, None)
    walked = np.full(600, booster.start)
    for columns, cuts, values in zip(*booster.trees, strict=True):
        nodes = np.ones(600, int)
        for _ in range(3):
            nodes = 2 * nodes + (codes[columns[nodes], np.arange(600)] > cuts[nodes])
        walked += values[nodes - 8]
    assert booster.predict(codes) == pytest.approx(walked)
    assert np.abs(walked - truth).mean() < 0.1


def test_the_density_and_the_warp_match_their_definitions():
    points = np.array([-3e4, -2.5, 0.3, 7.0, 1e6])
    assert _student(points) == pytest.approx(stats.t(4).pdf(points))
    warp = fit_warp(np.random.default_rng(0).lognormal(size=2000))
    assert warp.power == 0
    assert warp.inverse(warp(points)) == pytest.approx(points)
    assert warp.slope(points) == pytest.approx(
        (warp(points * 1.00001) - warp(points)) / (points * 1e-5), rel=1e-3
    )


def test_dear_houses_are_no_errors_and_ranges_follow_the_spread():
    X, y = houses()
    _, found = assess(X, y)
    assert found.conclusive and found.flagged.sum() <= 3 and found.noise_rate < 0.01
    inside, widths = (found.low <= y) & (y <= found.high), np.log(found.high / found.low)
    for part in (X.district == "old", X.district != "old", y > np.quantile(y, 0.8)):
        assert 0.88 < inside[part].mean() < 0.995
    assert np.median(widths[X.district == "old"]) > 2 * np.median(widths[X.district != "old"])


@pytest.mark.parametrize(
    ("slip", "spoil"),
    [
        ("decimal point", lambda y: y * 10),
        ("decimal point", lambda y: y / 100),
        ("unit", lambda y: y * 2.20462),
        ("sign", lambda y: -y),
        ("placeholder", lambda y: 0 * y),
        ("placeholder", lambda y: 0 * y + 9999),
        ("placeholder", lambda y: 0 * y + 12_345),
    ],
)
def test_a_slip_is_named_and_undone(slip, spoil):
    X, truth = houses()
    wrong = np.arange(len(truth)) % 25 == 0
    table, found = assess(X, np.where(wrong, spoil(truth), truth))
    assert found.flagged[wrong].mean() > 0.9 and found.flagged[~wrong].sum() <= 6
    named = wrong & (found.slips == slip)
    assert named.sum() > 0.8 * wrong.sum()
    assert np.median(np.abs(found.rivals[named] / truth[named] - 1)) < (
        0.1 if slip == "placeholder" else 1e-4
    )
    rows = np.flatnonzero(named)[:1]
    (reason,) = NumberExplainer(table, found).explain(rows, found.rivals[rows], Context())
    assert slip in str(reason) and reason.low in str(reason) and len(reason.similar) == 5


def test_many_slips_on_one_side_do_not_pass_for_skew():
    X, truth = houses()
    wrong = np.arange(len(truth)) % 7 == 0
    _, found = assess(X, np.where(wrong, truth * 2.54, truth))
    assert found.flagged[wrong].mean() > 0.85 and found.flagged[~wrong].mean() < 0.01


def test_swapped_values_rank_first_and_get_no_slip():
    X, truth = houses()
    wrong = np.arange(len(truth)) % 20 == 0
    _, found = assess(X, np.where(wrong, truth[::-1], truth))
    assert average_precision_score(wrong, found.scores) > 0.7
    assert np.mean(found.slips[found.flagged] != "") < 0.1


@pytest.mark.parametrize(
    "shape", ["zeros", "cap", "counts", "uniform", "heavy", "price points", "signed", "delays", "pareto"]
)
def test_honest_targets_of_odd_shapes_are_left_alone(shape):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(2000, 3))
    amounts = np.exp(6.5 + 0.5 * X[:, 0] + 0.3 * rng.normal(size=2000))
    y = {
        "zeros": amounts * (rng.random(2000) < 0.2),
        "cap": np.minimum(amounts, 1500),
        "counts": rng.poisson(np.exp(X[:, 0])),
        "delays": rng.exponential(30, 2000) * (rng.random(2000) < 0.3) + rng.normal(3 * X[:, 0] - 5, 8),
        "pareto": rng.pareto(1.5, 2000) + 1,
        "uniform": rng.uniform(0, 100, 2000),
        "heavy": rng.lognormal(X[:, 0], 2),
        "price points": np.ceil(amounts / 100) * 100 - 1,
        "signed": X[:, 0] * X[:, 1] + rng.normal(size=2000) * np.exp(X[:, 2] / 2),
    }[shape]
    _, found = assess(X, y)
    assert found.flagged.mean() <= 0.005
    assert np.mean((found.low <= y) & (y <= found.high)) > 0.92


@pytest.mark.parametrize("by_group", [True, False])
def test_groups_and_copies_never_vouch_for_each_other(by_group):
    X, y = houses(300)
    y[:6] *= 10
    rows = np.repeat(np.arange(300), 8)
    X = X.iloc[rows].assign(area=lambda frame: frame.area + by_group * np.arange(2400) % 8 * 1e-6)
    _, found = assess(X, y[rows], groups=rows if by_group else None)
    assert found.flagged[rows < 6].mean() > 0.8


def test_the_hour_of_a_date_and_the_words_of_a_text_predict():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 9000, 800), "h")
    grades, fields = rng.integers(0, 3, 800), rng.choice(["tax", "road", "park", "data", "fire"], 800)
    titles = [
        f"{('junior', 'senior', 'chief')[g]} {f} officer of unit {n}"
        for n, (g, f) in enumerate(zip(grades, fields, strict=True))
    ]
    y = 100 + 40 * grades + 25 * (when.hour > 11) + rng.normal(size=800)
    _, found = assess(pd.DataFrame({"when": when, "post": titles}), y)
    assert np.abs(found.expected - y).mean() < 3 and found.importance.min() > 0.05


def test_a_sum_of_columns_gives_the_exact_value():
    X = np.random.default_rng(0).integers(1, 5000, (400, 3))
    y = X[:, 0] + X[:, 1]
    _, found = assess(X, y + 900 * (np.arange(400) < 4))
    assert np.flatnonzero(found.flagged).tolist() == [0, 1, 2, 3] and np.array_equal(found.expected, y)


def test_further_rows_are_judged_by_the_fitted_model():
    X, y = houses()
    y[-5:] *= 100
    table = learn_table(X, y)
    model = assess_numbers(table.take(slice(1000)), Context()).model
    later = model.assess(table.take(slice(1000, None)), Context())
    assert later.flagged[-5:].all() and later.flagged.sum() <= 8
    assert later.scores[-1] == pytest.approx(model.assess(table.take([1499]), Context()).scores[0])


def test_threads_and_the_unit_of_the_target_change_nothing():
    X, y = houses(400)
    y = y + 0.5
    scores = assess(X, y)[1].scores
    assert np.array_equal(scores, assess(X, y, Context(n_jobs=2))[1].scores)
    assert scores == pytest.approx(assess(X, y / 2**20)[1].scores, abs=0.01)


def test_weightless_rows_teach_nothing():
    X, truth = houses(900)
    stale = np.arange(900) % 3 > 0
    _, found = assess(X, np.where(stale, truth * 3, truth), weights=~stale * 1.0)
    assert np.median(found.expected / truth) == pytest.approx(1, abs=0.05)


def test_the_users_regressor_judges_and_a_classifier_is_refused():
    from sklearn.dummy import DummyClassifier, DummyRegressor

    X, y = houses(300)
    assert not assess(X, y, learner=DummyRegressor())[1].conclusive
    with pytest.raises(InputError, match="predicts classes"):
        assess(X, y, learner=DummyClassifier())


@pytest.mark.parametrize(
    "y",
    [
        [1.5, 2.5, 9],
        [4.0] * 50,
        [0.0] * 198 + [3.5, 7],
        [0.0, 1.0] * 10,
        [*range(13), 1e30],
        [0.0] * 90 + [2.5] * 60,
    ],
)
def test_tiny_and_flat_targets_get_finite_answers(y):
    _, found = assess(np.random.default_rng(0).normal(size=(len(y), 2)), y)
    assert (
        np.isfinite([found.scores, found.expected, found.low, found.high]).all() and found.flagged.sum() <= 1
    )
