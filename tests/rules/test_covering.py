import numpy as np
import pandas as pd
import pytest

from tabsift import EXPLORE, LEM2, MODLEM
from tabsift.rules.covering.bins import MAX_CUTS, Bins
from tabsift.rules.covering.modlem_kernel import best_condition, score
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tests.reference import covering as reference
from tests.tables import awkward_frame, awkward_table

# Grzymala-Busse's textbook example.
FLU = pd.DataFrame(
    {
        "Temperature": "very_high high normal normal high high normal".split(),
        "Headache": "yes yes no yes no no no".split(),
        "Weakness": "yes no no yes yes no yes".split(),
        "Nausea": "no yes no yes no no no".split(),
    }
)
HAS_FLU = pd.Series("yes yes no yes yes no no".split(), name="Flu")


def printed(model):
    return {model.rules_.describe(rule) for rule in model.rules_}


def rows_of(conditions, table):
    return set(np.flatnonzero(np.all([test.holds(table.cells) for test in conditions], axis=0)).tolist())


def covers(model, table, label):
    return sorted(sorted(rows_of(rule.conditions, table)) for rule in model.rules_ if rule.label == label)


def members(table, label):
    return set(np.flatnonzero(table.labels == label).tolist())


def lower_approximation(table, label):
    keys = [str(row) for row in table.cells.tolist()]
    others = {key for key, own in zip(keys, table.labels, strict=True) if own != label}
    return {row for row in members(table, label) if keys[row] not in others}


def test_lem2_on_flu():
    model = LEM2().fit(FLU, HAS_FLU)
    assert printed(model) == {
        "if Headache = yes then Flu = yes",
        "if Temperature = high and Weakness = yes then Flu = yes",
        "if Temperature = normal and Headache = no then Flu = no",
        "if Headache = no and Weakness = no then Flu = no",
    }
    assert [(rule.coverage, rule.confidence) for rule in model.rules_] == [
        (0.75, 1),
        (0.25, 1),
        *[(2 / 3, 1)] * 2,
    ]
    patient = pd.DataFrame([["very_high", "no", "yes", "yes"]], columns=FLU.columns)
    assert model.predict_proba(patient).tolist() == [[4 / 5, 1 / 5]]
    assert model.explain(patient).loc[0, ["prediction", "match"]].tolist() == ["no", "partial"]
    blank = model.explain(pd.DataFrame([[None] * 4], columns=FLU.columns))
    assert blank.loc[0, ["prediction", "match"]].tolist() == ["yes", "none"]


def test_explore_on_flu():
    assert printed(EXPLORE(min_confidence=1).fit(FLU, HAS_FLU)) == {
        "if Headache = yes then Flu = yes",
        "if Nausea = yes then Flu = yes",
        "if Temperature = normal and Headache = no then Flu = no",
        "if Temperature = normal and Nausea = no then Flu = no",
        "if Headache = no and Weakness = no then Flu = no",
        "if Weakness = no and Nausea = no then Flu = no",
    }


@pytest.mark.parametrize("learner", [LEM2(), MODLEM(), MODLEM("laplace")])
def test_numbers_are_cut_at_midpoints(learner):
    assert printed(learner.fit(pd.DataFrame({"x": [1, 2, 3, 4, 5]}), list("AABBA"))) == {
        "if x <= 2.5 then class = A",
        "if x > 4.5 then class = A",
        "if 2.5 < x <= 4.5 then class = B",
    }


def test_split_entropies():
    purer_sides = [(1, 0), (2, 0), (2, 1), (1, 0)]  # Rows of A and of B, at the cuts 1.5 to 4.5 of AABBA.
    found = [-score(kept, admitted, 3, 2, True, 2) for kept, admitted in purer_sides]
    assert found == pytest.approx([0.8, 0.5510, 0.9510, 0.8], abs=5e-5)


@pytest.mark.parametrize("seed", range(8))
def test_lem2_matches_the_reference(seed):
    table = awkward_table(seed, 40)
    model = LEM2(approximation="lower").learn(table, Context())
    blocks = reference.blocks_of(table.cells.tolist(), table.schema.is_category)
    for label in range(table.n_classes):
        expected = reference.mlem2(blocks, lower_approximation(table, label))
        assert covers(model, table, label) == sorted(map(sorted, expected))


@pytest.mark.parametrize("seed", range(8))
def test_modlem_takes_the_cut_of_least_entropy(seed):
    table = awkward_table(seed).take(columns=[0, 1])
    bins, concept, rows = Bins(table, "midpoints", Context()), members(table, 0), set(range(table.n_rows))
    histograms = (bins.histogram(np.array(sorted(part))) for part in (concept, rows - concept))
    allowed = np.zeros(len(bins), dtype=bool)
    best_condition(*histograms, bins.starts, table.schema.is_category, True, table.n_classes, allowed)
    chosen = rows_of([bins.test(np.flatnonzero(allowed))], table)
    blocks = reference.blocks_of(table.cells.tolist(), [False, False])
    least = min(reference.split_entropy(block[3], rows, concept) for block in blocks)
    assert reference.split_entropy(chosen, rows, concept) == pytest.approx(least)
    assert len(chosen & concept) / len(chosen) > len(concept) / len(rows)


@pytest.mark.parametrize("confidence", [0.6, 1])
@pytest.mark.parametrize("seed", range(4))
def test_explore_matches_the_reference(seed, confidence):
    X, y = awkward_frame(seed, 90)
    table = learn_table(X.drop(columns="size").astype("category"), y)
    model = EXPLORE(0, confidence, 3).learn(table, Context())
    blocks = reference.blocks_of(table.cells.tolist(), table.schema.is_category)
    assert len(model.rules_)
    for label in range(table.n_classes):
        expected = reference.explore(blocks, members(table, label), 2, confidence, 3)
        assert covers(model, table, label) == sorted(map(sorted, expected))


@pytest.mark.parametrize("kind", [LEM2, MODLEM])
@pytest.mark.parametrize("seed", range(5))
def test_certain_rules_are_a_minimal_cover(kind, seed):
    X, y = awkward_frame(seed, 80)
    table = learn_table(X.fillna({"weight": 9, "colour": "grey"}), y)
    model = kind(approximation="lower").learn(table, Context())
    for label in range(table.n_classes):
        concept, found = lower_approximation(table, label), covers(model, table, label)
        assert set().union(*found) == concept
        assert all(set().union(*found[:at], *found[at + 1 :]) != concept for at in range(len(found)))
        for tests in (rule.tests for rule in model.rules_ if rule.label == label and len(rule.tests) > 1):
            assert all(not rows_of(set(tests) - {test}, table) <= concept for test in tests)


@pytest.mark.parametrize("kind", [LEM2, MODLEM])
@pytest.mark.parametrize(("approximation", "labels"), [("lower", []), ("upper", [0, 1]), ("majority", [0])])
def test_conflicting_rows(kind, approximation, labels):
    model = kind(approximation=approximation).fit([["p"]] * 3 + [["q"], ["r"]], list("aabcc"))
    assert [rule.label for rule in model.rules_ if rule.tests[0].codes == (0,)] == labels
    assert any(note.startswith("3 rows conflict") for note in model.notes_)


@pytest.mark.parametrize("seed", range(3))
def test_votes_match_the_reference(seed):
    known, fresh = awkward_table(seed, 120).split(np.arange(50), np.arange(50, 120))
    rules = LEM2().learn(known, Context()).rules_
    decisions = rules.decide(fresh, Context())
    assert 0 < decisions.exact.sum() < fresh.n_rows
    for row, (label, shares, deciding, exact) in enumerate(zip(*decisions, strict=True)):
        ballots = [(r.label, r.correct, [t.holds(fresh.cells)[row] for t in r.tests]) for r in rules]
        support = np.array(reference.lers_support(ballots, known.n_classes))
        np.testing.assert_allclose(shares, support / support.sum())
        assert (
            label
            == rules[deciding].label
            == max(range(len(support)), key=lambda k: (support[k], known.class_counts[k]))
        )
        assert exact == all(ballots[deciding][2])


@pytest.mark.parametrize(
    ("learner", "note"),
    [
        (LEM2(max_rows=50), "sample of 50"),
        (MODLEM(max_rows=50), "sample of 50"),
        (EXPLORE(max_rows=50), "sample of 50"),
        (EXPLORE(max_candidates=3), "max_candidates=3"),
        (EXPLORE(min_confidence=0.6, max_rules=1), "max_rules=1"),
        (EXPLORE(min_coverage=1, min_confidence=1), "No rule"),
    ],
)
def test_budgets_are_stated(learner, note):
    assert note in " ".join(learner.fit(*awkward_frame(0, 200)).notes_)


def test_cuts_are_thinned_in_a_column_of_many_values():
    x = np.random.default_rng(0).random((2 * MAX_CUTS, 1))
    model = MODLEM().fit(x, x[:, 0] > 0.5)
    assert "evenly ranked cuts" in model.notes_[0]
    assert model.score(x, x[:, 0] > 0.5) > 0.998
