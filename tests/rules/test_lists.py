"""The short list: its search against a slow count, what it finds, and whether its figures hold."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from tabsift import C45, MODLEM, InputError, RuleList, RuleListRegressor, load_model, save_model
from tabsift.rules.lists import learner
from tabsift.rules.lists.extremes import far_rows
from tabsift.rules.lists.rounding import round_cuts
from tabsift.rules.lists.search import Candidate, ListSearch
from tabsift.rules.ordered import first_match
from tabsift.runtime.context import Context
from tabsift.table import Column, Kind, learn_table
from tests.rule_cases import hostile_frame, new_rows
from tests.tables import awkward_frame


def premises(model):
    return [model.rules_.premise(rule) for rule in model.rules_]


def risks(n_rows, seed, offset=-1.0):
    """Columns, each row's true probability, and labels drawn from it."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 6)), columns=list("abcdef"))
    X["region"] = rng.choice(list("NESW"), n_rows)
    chance = 1 / (1 + np.exp(-(offset + X["a"] + 0.7 * X["b"] * (X["c"] > 0) + (X["region"] == "N"))))
    return X, chance, rng.random(n_rows) < chance


@pytest.mark.parametrize("task", ["classes", "numbers"])
def test_a_rules_gain_is_that_of_counting_the_new_list_afresh(task):
    X, y = awkward_frame(0, 200)
    table = learn_table(X, y if task == "classes" else y.factorize()[0] + X["count"] / 7, task=task)
    weights = np.random.default_rng(0).uniform(0.5, 1.5, 200)
    search = ListSearch(table, weights, Context())
    search.run(4)
    listed = [rule.tests for rule in search.rules]
    assert len(listed) >= 2

    def worth(tests):
        segments, total = first_match([*tests, ()], table.cells), 0.0
        for rows in (segments == segment for segment in np.unique(segments)):
            if task == "numbers":
                centred = table.y - np.average(table.y, weights=weights)
                variance = search.likelihood.variance * np.average(centred**2, weights=weights)
                total += (weights[rows] @ centred[rows]) ** 2 / weights[rows].sum() / (2 * variance)
            else:
                sizes = np.bincount(table.y[rows], weights[rows], table.n_classes)
                prior = np.bincount(table.y, weights) / weights.sum()
                total += sizes @ np.log((sizes + prior) / (sizes.sum() + 1))
        return total

    children = search._extensions(Candidate(), search.bins, 5)
    for rule in [*children, *search._extensions(children[0], search.bins, 5)]:
        longer = [*listed[: rule.place], rule.tests, *listed[rule.place :]]
        assert rule.gain == pytest.approx(worth(longer) - worth(listed) - sum(rule.costs), abs=1e-3)


@pytest.mark.parametrize("max_rules", [1, 2, 5, 12])
def test_the_list_stays_short(max_rules):
    X, chance, _ = risks(4000, 0)
    rules = RuleList(max_rules).fit(X, chance > 0.4).rules_
    assert len(rules) == max_rules and rules.n_conditions <= 2.5 * max_rules
    assert max(len(rule.conditions) for rule in rules) <= 3 and not rules[-1].conditions
    assert sum(rule.share for rule in rules) == pytest.approx(1)


def test_a_rare_class_gets_its_segment_without_being_a_majority():
    X, _, y = risks(8000, 0, offset=-4.5)
    model = RuleList().fit(X, y)
    assert not model.predict(X).any()
    assert max(rule.lift for rule in model.rules_) > 4 and min(rule.lift for rule in model.rules_) < 0.4


def test_a_few_rows_that_agree_do_not_make_a_mean_certain():
    X = pd.DataFrame({"rare": np.arange(200) < 6})
    y = np.where(X["rare"], 100.0, np.random.default_rng(0).random(200))
    low, high = max(rule.interval for rule in RuleListRegressor().fit(X, y).rules_)
    assert 0 < low < 60 and high == 100


def test_a_constant_target_is_shown_plainly():
    rules = RuleListRegressor().fit(pd.DataFrame({"x": range(70)}), np.full(70, 3.1)).rules_
    assert rules.show_interval(rules[0]) == "3.100 to 3.100"


def test_a_list_that_found_nothing_gives_the_rate_of_its_answer():
    [rule] = RuleList().fit(pd.DataFrame({"x": np.arange(80) % 2}), np.repeat(list("abcc"), 20)).rules_
    assert rule.subject == rule.label and rule.rate == pytest.approx(0.5)


def test_intervals_cover_the_true_rates_and_the_rates_do_not_flatter():
    new, chance, _ = risks(20_000, 99)
    covered, flattery = [], []
    for seed in range(25):
        X, _, y = risks(600, seed)
        model = RuleList().fit(X, y)
        for number, true in chance.groupby(model.explain(new)["rule"]).mean().items():
            rule = model.rules_[number - 1]
            covered.append(rule.interval[0] <= true <= rule.interval[1])
            flattery.append(np.sign(rule.lift - 1) * (rule.rate - true))
    assert len(covered) > 75 and np.mean(covered) >= 0.9 and abs(np.mean(flattery)) < 0.05


@pytest.mark.parametrize("how", ["copies", "groups", "weights"])
def test_rows_that_repeat_are_no_more_evidence(how):
    X, _, y = risks(300, 1)
    once = RuleList().fit(X, y).rules_
    if how == "weights":
        again = RuleList().fit(X, y, sample_weight=np.full(300, 5.0)).rules_
    else:
        X, y = pd.concat([X] * 5, ignore_index=True), np.tile(y, 5)
        if how == "groups":
            X["f"] += np.arange(1500) * 1e-9
        again = RuleList().fit(X, y, groups=np.arange(1500) % 300 if how == "groups" else None).rules_
    assert len(once) > 1
    np.testing.assert_allclose([rule.interval for rule in again], [rule.interval for rule in once])


def test_weights_set_the_rates():
    X, _, y = risks(500, 2)
    weights = np.where(y, 4.0, 1.0)
    assert RuleList(1).fit(X, y, weights).rules_[0].rate == pytest.approx(np.average(y, weights=weights))
    ignored = RuleList().fit(X, y ^ (X.index >= 300), X.index < 300)
    assert premises(ignored) == premises(RuleList().fit(X[:300], y[:300]))


def test_a_column_of_thousands_of_codes_is_in_no_rule():
    X, _, y = risks(3000, 3)
    X["zip"] = pd.Categorical([f"Z{code}" for code in np.random.default_rng(0).integers(0, 900, 3000)])
    assert "zip" not in str(RuleList().fit(X, y).rules_)


STEPS = np.random.default_rng(0).permutation(400)
#: A column, of which the upper half of the steps is one class, and how the cut between them reads.
CUTS = {
    "x <= 50": STEPS / 4 + 0.13,
    "x <= 0.002": STEPS * 1e-5 + 3e-6,
    "x <= 1700000000001400": 7 * STEPS + 3 + 1_700_000_000_000_000.0,
    "x <= 2024-03-01": pd.Timestamp("2024-03-01 01:10") + pd.to_timedelta((STEPS - 200) * 5, unit="h"),
    "x <= 10:00": [f"{(3 * step + 2) // 60}:{(3 * step + 2) % 60:02}" for step in STEPS],
    "x <= M": pd.Categorical.from_codes(STEPS // 100, ["S", "M", "L", "XL"], ordered=True),
    "x is missing": np.where(STEPS < 200, np.nan, STEPS % 7),
    "x in {": np.array(list("abcd"))[STEPS // 100],
}


@pytest.mark.parametrize("expected", CUTS)
def test_conditions_are_round_and_in_the_users_terms(expected):
    X = pd.DataFrame({"x": CUTS[expected], "noise": np.random.default_rng(1).random(400)})
    model = RuleList().fit(X, STEPS < 200)
    assert premises(model)[0].replace(" > ", " <= ").startswith(expected) and len(model.rules_) == 2
    assert model.score(X, STEPS < 200) == 1


@pytest.mark.parametrize("model", [RuleList(), C45(), MODLEM()], ids=repr)
@pytest.mark.parametrize(
    "cells", [STEPS * 37 + 1.7e15, 1 + STEPS * 1e-9, STEPS / 7e9], ids=["µs", "close", "tiny"]
)
def test_a_printed_cut_splits_rows_as_the_model_does(model, cells):
    X = pd.DataFrame({"x": cells})
    rules = model.fit(X, STEPS < 123).rules_
    printed = X.eval(rules.premise(rules[0]), engine="python")
    assert printed.tolist() == rules[0].tests[0].holds(X.to_numpy()).tolist() and 0 < printed.sum() < 400


def test_every_round_cut_parts_its_two_values():
    rng = np.random.default_rng(0)
    for kind, scale in [(Kind.DATE, 1e4), *((Kind.NUMBER, 10.0**power) for power in (-30, -3, 0, 9, 140))]:
        edges = np.unique(rng.normal(size=200) * scale)
        cuts = round_cuts(Column("x", kind, 0), edges)[0]
        assert ((edges[:-1] <= cuts) & (cuts < edges[1:])).all()


def test_a_sample_keeps_a_rare_class_whole_and_the_figures_count_every_row(monkeypatch):
    monkeypatch.setattr(learner, "MOST_SEARCHED", 500)
    X, _, y = risks(5000, 4, offset=-4.5)
    sample = learner._sample(learn_table(X, y), np.random.default_rng(0))
    assert sample.n_rows == 500 and sample.class_counts.min() == y.sum()
    assert sample.rows.weights.sum() == pytest.approx(5000)
    assert sum(rule.covered for rule in RuleList().fit(X, y).rules_) == 5000


def test_a_wide_table_is_searched_by_its_telling_columns():
    X = np.random.default_rng(0).normal(size=(200, 250))
    assert RuleList().fit(X, X[:, 240] > 0).rules_.columns.tolist() == [240]


def test_a_number_is_explained_by_the_means_of_its_segments():
    X, _, _ = risks(2000, 5)
    truth = 100 + 40 * (X["a"] > 1) + 20 * (X["region"] == "N")
    model = RuleListRegressor().fit(X, truth + np.random.default_rng(0).normal(0, 3, 2000))
    assert np.abs(model.predict(X) - truth).mean() < 0.5 and len(model.rules_) <= 5
    assert list(model.explain(X)) == ["prediction", "rule", "match", "reason"]


def prices(seed):
    X, _, _ = risks(700, seed)
    truth = 100 + 40 * (X["a"] > 0) + 20 * (X["region"] == "N")
    return X, truth + np.random.default_rng(seed + 10).normal(0, 10, 700)


@pytest.mark.parametrize("factor", [10, -10])
@pytest.mark.parametrize("seed", range(3))
def test_two_slips_choose_no_rule_and_count_only_in_their_own(seed, factor):
    X, y = prices(seed)
    y[slips := [3, 11]] *= factor
    model, clean = RuleListRegressor().fit(X, y), RuleListRegressor().fit(X.drop(slips), y.drop(slips))
    numbers = model.explain(X)["rule"]
    assert numbers.equals(clean.explain(X)["rule"]) and not clean.notes_
    assert any(f"{y[3]:.10g}" in note and f"{y[11]:.10g}" in note for note in model.notes_)
    for number, mean in y.groupby(numbers).mean().items():
        rule, without = model.rules_[number - 1], clean.rules_[number - 1]
        assert rule.interval[0] < mean < rule.interval[1] and rule.covered == (numbers == number).sum()
        if number in numbers[slips].tolist():
            assert np.ptp(rule.interval) > 2 * np.ptp(without.interval)
        else:
            assert (rule.rate, rule.interval) == (without.rate, without.interval)


def test_far_values_that_are_enough_for_a_rule_get_one():
    X, y = prices(0)
    y[rare := X["f"].nlargest(6).index] *= 10
    model = RuleListRegressor().fit(X, y)
    assert not model.notes_ and np.flatnonzero(model.predict(X) > 500).tolist() == sorted(rare)


@pytest.mark.parametrize(("weight", "is_named"), [(1, False), (0.1, True), (0, False)])
def test_far_values_are_counted_by_weight(weight, is_named):
    X, y = prices(0)
    y[:6] = 5000
    model = RuleListRegressor().fit(X, y, np.where(y == 5000, weight, 1))
    assert any("without 6 rows" in note for note in model.notes_) == is_named


@pytest.mark.parametrize("y", [[1.0, 2, 3, 50, 51, 52, 53, 54, 900], [0.0] * 200 + [40, 90]])
def test_a_tiny_or_nearly_constant_target_has_no_far_values(y):
    assert not far_rows(learn_table(np.arange(len(y))[:, None] % 7, y, task="numbers")).any()


@pytest.mark.filterwarnings("ignore")
def test_the_regressor_passes_scikit_learns_checks():
    check_estimator(RuleListRegressor())


@pytest.mark.parametrize("is_numeric", [False, True])
def test_a_saved_list_keeps_its_answers_and_figures(is_numeric, tmp_path):
    X, y = hostile_frame(0, 400)
    X["sparse"] = np.where(y == y[0], np.nan, X["select"])
    model = RuleListRegressor().fit(X, y.factorize()[0] * 2.5) if is_numeric else RuleList().fit(X, y)
    save_model(model, tmp_path / "m.json")
    loaded, rows = load_model(tmp_path / "m.json"), new_rows(X, 0)
    assert type(loaded) is type(model) and list(loaded.rules_) == list(model.rules_)
    pd.testing.assert_frame_equal(loaded.explain(rows), model.explain(rows))


def test_weights_that_are_all_zero_are_refused():
    X, _, y = risks(50, 0)
    with pytest.raises(InputError, match="zero"):
        RuleList().fit(X, y, np.zeros(50))


def test_coarse_cuts_shortlist_the_columns_that_trying_every_cut_finds(monkeypatch):
    X = np.random.default_rng(0).random((400, 30))
    table = learn_table(X, (X[:, 7] > 0.37) + 2 * (X[:, 21] > 0.58), task="classes")

    def premises():
        return ListSearch(table, np.ones(400), Context()).run(4)

    thorough = premises()
    monkeypatch.setattr("tabsift.rules.lists.search._MOST_TRIED", 0)
    assert premises() == thorough
    assert {test.column for tests in thorough for test in tests} == {7, 21}
