import warnings
from contextlib import nullcontext

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from tabsift import (
    CNN,
    CSE,
    ROFS,
    SOFSA,
    TCCS,
    AdaptiveAllKNN,
    InputError,
    KNNClassifier,
    TypicalTestors,
    make_loans,
)
from tabsift.estimators import ColumnSelector
from tabsift.joint.fusion import compact, rofs, rofs_budget
from tabsift.joint.fusion.scoring import Scorer
from tabsift.runtime.context import Context
from tabsift.table import Roles, Selection, learn_table
from tests.reference.fusion import Fusion
from tests.tables import awkward_frame


class Fixed(ColumnSelector):
    """Has no `candidates`, so it offers the one set that it selects."""

    def __init__(self, columns=(0,)):
        self.columns = columns

    def select(self, table, context):
        return Selection.of(range(table.n_rows), self.columns)


def diffuse_table(seed):
    """Every column says a little, so that short testors fall short of the whole table and must be united."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 3, 45)
    X = rng.normal(y[:, None], 0.9, (45, 6)).round(1)
    X[rng.random(X.shape) < 0.02] = np.nan
    return learn_table(X, y)


def pieces_of(table, rows, condenser):
    return [
        (frozenset(rows[condenser.select_rows(table.take(rows, columns), Context())]), frozenset(columns))
        for columns in TypicalTestors().candidates(table, Context())
    ]


def chosen(method, table, context=None):
    selection = method.select(table, context or Context())
    return frozenset(selection.rows), frozenset(selection.columns)


def reference_for(table):
    return Fusion(table.cells, table.labels, table.schema.is_category.tolist(), table.schema.spans.tolist())


@pytest.mark.parametrize(
    ("condenser", "k_max", "must_correct"), [(CNN(), 3, 0.5), (CSE(), 2, 0), (CNN(), 5, 0.6)]
)
def test_rofs_matches_the_reference(condenser, k_max, must_correct):
    n_fused = 0
    for table in map(diffuse_table, range(6)):
        parts = pieces_of(table, AdaptiveAllKNN(k_max).select_rows(table, Context()), condenser)
        expected = reference_for(table).rofs(parts, must_correct)
        assert chosen(ROFS(None, condenser, None, k_max, must_correct=must_correct), table) == expected
        n_fused += expected not in parts
    assert n_fused


@pytest.mark.parametrize("method", [SOFSA, TCCS])
def test_the_rivals_match_the_reference(method):
    n_fused = 0
    for table in map(diffuse_table, range(4)):
        parts = pieces_of(table, np.arange(table.n_rows), CSE())
        expected = getattr(reference_for(table), method.__name__.lower())(parts)
        assert chosen(method(), table) == expected
        n_fused += expected not in parts
    assert n_fused


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("method", [ROFS(), ROFS(classifier="logistic"), SOFSA(), TCCS()], ids=repr)
@pytest.mark.parametrize("n_classes", [3, 15])
def test_no_class_disappears_and_no_constant_column_stays(method, n_classes):
    X, y = awkward_frame(n_classes, 47, n_classes)
    small_X, small_y = method.fit_select(X, y)
    assert set(small_y) == set(y)
    assert "same" not in small_X
    assert small_X.equals(X.loc[small_X.index, small_X.columns])


@pytest.mark.parametrize("method", [ROFS(), ROFS(classifier="logistic"), SOFSA(), TCCS()], ids=repr)
def test_one_row_of_each_class_is_kept_whole(method):
    assert method.fit([[0.5, "a"], [1.5, "b"]], [0, 1]).sample_indices_.tolist() == [0, 1]


@pytest.mark.parametrize("method", [ROFS, TCCS])
def test_threads_change_nothing_and_select_stores_nothing(method, monkeypatch):
    monkeypatch.setattr(Context, "for_work", lambda context, terms: context)
    table, estimator = diffuse_table(0), method()
    assert chosen(estimator, table, Context(n_jobs=2)) == chosen(method(), table)
    assert vars(estimator) == vars(method())


def test_rofs_drops_wrong_labels_and_beats_the_whole_table():
    X, y, _, wrong = make_loans(1000, noise=0.15)
    fresh = make_loans(1000, noise=0, random_state=1)
    fitted = ROFS().fit(X, y)
    rows, columns = fitted.sample_indices_, fitted.get_feature_names_out()
    assert len(rows) < 250
    assert wrong[rows].sum() < wrong[CNN().fit(X[columns], y).sample_indices_].sum() / 4
    reduced = KNNClassifier().fit(X.iloc[rows][columns], y[rows]).score(fresh.X[columns], fresh.y)
    assert reduced > KNNClassifier().fit(X, y).score(fresh.X, fresh.y) + 0.05


def test_a_selector_without_candidates_offers_its_one_set():
    assert chosen(ROFS(Fixed((1, 4))), diffuse_table(0))[1] == {1, 4}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "classifier",
    [
        KNeighborsClassifier(9),
        KNNClassifier(3),
        LinearDiscriminantAnalysis(),
        DecisionTreeClassifier(random_state=0),
    ],
    ids=repr,
)
def test_the_classifier_can_be_trained_on_a_selection_from_tiny_pieces(classifier):
    y = np.repeat([0, 1], 20)
    X = np.random.default_rng(0).normal(20 * y[:, None], 1, (40, 3))
    fitted = ROFS(classifier=classifier).fit(X, y)
    kept = X[:, fitted.support_]
    assert classifier.fit(kept[fitted.sample_indices_], y[fitted.sample_indices_]).score(kept, y) == 1


def test_the_classifier_decides_between_pieces():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 400)
    stripes = y + 2 * rng.integers(0, 10, 400) + rng.uniform(0, 0.3, 400)
    X = np.c_[stripes, rng.normal(y, 0.6)]
    table = learn_table(X, y)
    assert chosen(ROFS(must_correct=1), table)[1] == {0}
    assert chosen(ROFS(classifier=LogisticRegression(C=100), must_correct=1), table)[1] == {1}


def test_a_broken_classifier_is_not_taken_for_a_tiny_piece():
    with pytest.raises(ValueError, match="'C' parameter"):
        ROFS(classifier=LogisticRegression(C=-1)).fit(*awkward_frame(0))


def test_the_holdout_is_seeded_and_never_selected():
    table, budget = diffuse_table(0), rofs_budget.Budget("logistic", False, np.random.default_rng(5))
    training, validation = budget.scorer(table, Context())
    assert (len(training), validation.scored.n_rows) == (33, 12)
    assert not set(map(bytes, validation.training.cells)) & set(map(bytes, validation.scored.cells))
    assert chosen(ROFS(classifier="logistic", random_state=5), table)[0] <= set(training)


def test_shortcuts_are_seeded_noted_and_can_be_refused(monkeypatch):
    X, y, _, _ = make_loans(400)
    unbudgeted = ROFS().fit(X, y)
    for name, value in {"MOST_SCORED": 150, "MOST_CONDENSED": 1, "TRIAL_ROWS": 80}.items():
        monkeypatch.setattr(rofs_budget, name, value)
    first, second, exact = ROFS().fit(X, y), ROFS().fit(X, y), ROFS(exact=True).fit(X, y)
    assert any("sample of 150 rows" in note for note in first.notes_)
    assert "8 of 100 sets" in first.notes_[-1]
    assert first.sample_indices_.tolist() == second.sample_indices_.tolist()
    assert exact.sample_indices_.tolist() == unbudgeted.sample_indices_.tolist()
    assert exact.notes_ == unbudgeted.notes_


@pytest.mark.parametrize(("method", "module"), [(ROFS, rofs), (SOFSA, compact), (TCCS, compact)])
def test_a_table_beyond_reach_is_sent_to_sift(method, module, monkeypatch):
    monkeypatch.setattr(module, "MOST_ROWS", 50)
    with pytest.raises(InputError, match=f"{method.__name__} can handle 50 .* sift"):
        method().fit(*awkward_frame(0))


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"candidates": CNN()}, "candidates"),
        ({"condenser": TypicalTestors()}, "condenser"),
        ({"candidates": TypicalTestors(0)}, "limit"),
        ({"condenser": AdaptiveAllKNN(0)}, "n_neighbors"),
        ({"classifier": "oracle"}, "classifier"),
        ({"must_correct": 2}, "must_correct"),
    ],
)
def test_bad_parameters_are_named(parameters, named):
    with pytest.raises(InputError, match=f"{named} must be"):
        ROFS(**parameters).fit(*awkward_frame(0))


class Fussy(DecisionTreeClassifier):
    def fit(self, X, y):
        warnings.warn(f"Only {len(X)} rows.", stacklevel=1)
        return super().fit(X, y)


def test_a_classifier_warns_of_the_whole_table_and_not_of_pieces():
    with pytest.warns(UserWarning) as caught:
        before = list(warnings.filters)
        ROFS(classifier=Fussy(), n_jobs=2).fit(*make_loans(200)[:2])
        assert warnings.filters == before
    assert [str(warning.message) for warning in caught] == ["Only 150 rows."]


def patients(**roles):
    """Four nearly equal visits of each of 60 patients, whose labels are coin flips."""
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(60), 4)
    X = rng.random((60, 3))[patient] + rng.normal(0, 1e-3, (240, 3))
    return learn_table(X, rng.integers(0, 2, 60)[patient], roles=Roles(**{"groups": patient} | roles))


def test_leave_one_out_leaves_out_the_whole_group():
    assert Scorer.leave_one_out(patients(groups=False)).baseline(Context()) == 240
    assert Scorer.leave_one_out(patients()).baseline(Context()) < 160


def test_scores_are_weighted():
    table = patients(groups=False, weights=np.arange(240.0))
    assert Scorer.leave_one_out(table, np.arange(4)).baseline(Context()) == table.rows.weights[:4].sum()


@pytest.mark.parametrize("classifier", ["1nn", "logistic"])
def test_the_holdout_is_later_and_of_other_groups(classifier):
    budget = rofs_budget.Budget(classifier, False, np.random.default_rng(0))
    scorer = budget.scorer(patients(groups=False, time=np.arange(240)), Context())[1]
    assert scorer.training.rows.times.max() < scorer.scored.rows.times.min()
    scorer = budget.scorer(patients(), Context())[1]
    assert (
        scorer.own_rows is not None
        or not np.isin(scorer.scored.rows.groups, scorer.training.rows.groups).any()
    )


def test_algorithm_1_as_printed_takes_back_the_whole_round():
    class KeepAll(CNN):
        def select_rows(self, table, context):
            return np.arange(table.n_rows)

    # Row 3 is a wrong label, and the last row is a class of its own, which every vote removes.
    X, y = np.array([0, 1, 2, 2.9, 4, 5, 20, 21, 22, 23, 40])[:, None], list("aaabaabbbbc")
    assert ROFS(condenser=KeepAll(), undo="round").fit(X, y).sample_indices_.tolist() == list(range(11))
    assert {3, 10} & set(ROFS(condenser=KeepAll()).fit(X, y).sample_indices_) == {10}


def test_sofsa_shows_progress():
    steps = []
    context = Context(progress=lambda label, total: nullcontext(lambda: steps.append(label)))
    SOFSA().select(diffuse_table(0), context)
    assert "Uniting pieces" in steps
