import tomllib

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import RFE, SelectKBest, VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from tabsift import C45, ENN, InputError, KNNClassifier, SelectedClassifier, make_loans, run_study
from tabsift.registry import METHODS
from tabsift.study import Study
from tabsift.study.cell import make_fold
from tabsift.study.entrants import gather_methods
from tabsift.study.plans import SHIPPED, read_plan
from tabsift.study.protocol import Protocol
from tabsift.table import learn_table
from tests.studies import assert_same_results, two_tables, write_tables
from tests.tables import awkward_frame, awkward_table


def study_of(methods, tables=None, **options):
    return run_study(tables or two_tables(), methods, **{"folds": 3, "n_jobs": 1} | options)


class FirstRows(BaseEstimator):
    """A sampler, as in imbalanced-learn."""

    def fit_resample(self, X, y):
        self.sample_indices_ = np.arange(len(y) // 2)
        return X[self.sample_indices_], y[self.sample_indices_]


class Doubler(BaseEstimator):
    """A sampler that makes rows of its own."""

    def fit_resample(self, X, y):
        return np.vstack([X, X]), np.concatenate([y, y])


class FailsOnSmallTables(DummyClassifier):
    def fit(self, X, y):
        if len(y) < 35:
            raise RuntimeError("too\nsmall")
        return super().fit(X, y)


@pytest.mark.parametrize("flips", ["uniform", "one-way"])
def test_folds_partition_the_rows_and_only_training_labels_flip(flips):
    table = awkward_table(0)
    protocol = Protocol(flips, 4, 0, None)
    clean, noisy = ([make_fold(table, protocol, noise, fold) for fold in range(4)] for noise in (0.0, 0.1))
    assert np.array_equal(sum(fold.held_out.class_counts for fold in noisy), table.class_counts)
    for before, after in zip(clean, noisy, strict=True):
        assert np.array_equal(before.held_out.labels, after.held_out.labels)
        assert np.array_equal(before.known.cells, after.known.cells, equal_nan=True)
        assert np.array_equal(after.flipped, before.known.labels != after.known.labels)
        assert (before.flipped.sum(), after.flipped.sum()) == (0, round(0.1 * after.known.n_rows))
        assert after.known.schema.columns[0].high == after.known.cells[:, 0].max()


def test_cells_match_a_plain_loop_over_the_public_estimators():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3))
    y = (X[:, 0] > 0.4).astype(int)
    results = study_of(["enn", "c45"], {"t": (X, y)}, noise=0.2).results.set_index(["method", "fold"])
    for number in range(3):
        known, flipped, held_out, _ = make_fold(
            learn_table(X, y), Protocol("uniform", 3, 0, None), 0.2, number
        )
        rows = ENN().fit(known.cells, known.labels).sample_indices_
        gaps = (held_out.cells[:, None] - known.cells[rows]) / np.ptp(known.cells, axis=0)
        wrong = known.labels[rows][(gaps**2).sum(axis=2).argmin(axis=1)] != held_out.labels
        balanced = np.mean([wrong[held_out.labels == label].mean() for label in (0, 1)])
        measures = ["error", "balanced_error", "rows_kept", "flips_chance", "flips_kept"]
        expected = [wrong.mean(), balanced, len(rows) / 60, len(rows) / 60, flipped[rows].sum() / 12]
        assert results.loc[("enn", number), measures].tolist() == pytest.approx(expected)
        tree = C45().fit(known.cells, known.labels)
        expected = [
            1 - tree.score(held_out.cells, held_out.labels),
            len(tree.rules_),
            tree.rules_.n_conditions,
        ]
        assert results.loc[("c45", number), ["error", "rules", "conditions"]].tolist() == pytest.approx(
            expected
        )


def test_a_cell_does_not_depend_on_the_rest_of_the_study_or_on_names():
    whole = study_of(["none", "random", "enn"], noise=[0, 0.2]).results
    X, y = two_tables()["second"]
    alone = study_of({"chance": "random"}, {"renamed": (X, y.str.upper())}, noise=0.2).results
    part = whole.query("table == 'second' and method == 'random' and noise == 0.2")
    measures = ["error", "rows_kept", "flips_kept"]
    assert part[measures].to_numpy().tolist() == alone[measures].to_numpy().tolist()
    assert not study_of(["none", "random", "enn"], noise=[0, 0.2], random_state=1).results.error.equals(
        whole.error
    )


def test_users_own_estimators():
    methods = {"none": "none", "half": FirstRows(), "twice": Doubler(), "best": SelectKBest(k=1)}
    methods |= {"rfe": RFE(LogisticRegression()), "tree": DecisionTreeClassifier(), "1nn": KNNClassifier()}
    study = study_of(methods, noise=0.1)
    means = study.means.loc[0.1]
    assert study.groups == {
        "classifiers": ["tree", "1nn"],
        "reductions": ["none", "half", "twice", "best", "rfe"],
    }
    assert means.loc[["half", "twice"], "rows_kept"].tolist() == pytest.approx([0.5, 2], abs=0.01)
    assert means.loc["best", "columns_kept"] == pytest.approx(1 / 5)
    assert means.loc["none", "error"] == means.loc["1nn", "error"]
    assert means.loc["twice", "error"] < 0.6
    assert list(study.compare().ranking.index.sort_values()) == ["1nn", "tree"]
    assert_same_results(study, study_of(methods, noise=0.1))


def test_imbalanced_learn_samplers():
    under = pytest.importorskip("imblearn.under_sampling")
    over = pytest.importorskip("imblearn.over_sampling")
    means = study_of([under.TomekLinks(), over.RandomOverSampler()]).means.loc[0.0]
    assert means.loc["TomekLinks", "rows_kept"] < 1 < means.loc["RandomOverSampler", "rows_kept"]


@pytest.mark.parametrize("classifier", ["logistic", "c45", DecisionTreeClassifier()])
def test_the_downstream_classifier_scores_selections(classifier):
    means = study_of({"none": "none", "itself": classifier}, classifier=classifier).means.loc[0.0]
    assert means.loc["none", "error"] == means.loc["itself", "error"]


def test_named_selectors_select_for_the_downstream_classifier():
    classifier = LogisticRegression()
    built = gather_methods(
        ["rofs", "other"],
        {"other": {"method": "rofs", "classifier": "1nn"}},
        Protocol("uniform", 2, 0, classifier),
        False,
    )
    assert (built["rofs"].classifier, built["other"].classifier) == (classifier, "1nn")


def test_a_methods_notes_are_recorded():
    class Chatty(ENN):
        def select(self, table, context):
            context.note("A budget ran out.")
            return table.everything

    assert study_of([Chatty(), "none"]).results["notes"].unique().tolist() == ["A budget ran out.", ""]


def test_failures_are_reported_and_never_averaged():
    methods = {"fragile": FailsOnSmallTables(), "tree": DecisionTreeClassifier(), "1nn": "1nn"}
    study = study_of(methods | {"empty": VarianceThreshold(1e9)})
    failures = study.failures.query("method == 'fragile'")
    assert failures[["table", "failure"]].to_numpy().tolist() == [["second", "RuntimeError: too small"]] * 3
    assert np.isnan(study.means.loc[(0.0, "fragile"), "error"])
    assert study.means["failed"].tolist() == [3, 0, 0, 6]
    assert study.table_means.loc[(0.0, "fragile"), "error"].isna().tolist() == [False, True]
    assert study.compare().left_out == ["fragile"]
    assert "fragile" not in study.pareto().index
    assert study.pareto(group="reductions").empty


def test_comparisons_rank_the_means_of_tables():
    errors = {"a": [0.1, 0.2, 0.3], "b": [0.2, 0.2, 0.4], "c": [0.3, 0.9, 0.5]}
    kept = {"a": 0.5, "b": 0.1, "c": 0.5}
    cells = [
        {
            "table": f"t{table}",
            "method": method,
            "noise": noise,
            "fold": fold,
            "error": value + noise + wobble,
        }
        | {"rows_kept": kept[method], "columns_kept": 1}
        for noise in (0.0, 0.01)
        for method, values in errors.items()
        for table, value in enumerate(values)
        for fold, wobble in enumerate((-0.05, 0.05))
    ]
    study = Study.of(cells, {"reductions": ["c", "b", "a"]}, {})
    comparison = study.compare("error", 0.01)
    assert comparison.ranking["rank"].to_dict() == pytest.approx({"a": 7 / 6, "b": 11 / 6, "c": 3})
    assert comparison.friedman.statistic == pytest.approx(31 / 6)
    assert comparison.ranking.loc["c", "p_holm"] == pytest.approx(2 * comparison.ranking.loc["c", "p"])
    assert study.pareto()["dominated_by"].to_dict() == {"c": ["b", "a"], "b": [], "a": []}
    assert study.kolmogorov_smirnov("a", "c") == pytest.approx((1, 1 / 3))
    assert {found.measure for found in study.comparisons()} == {"error", "rows_kept", "columns_kept"}


def test_files_and_folders_give_what_frames_give(tmp_path):
    folder = write_tables(tmp_path / "tables")
    expected = study_of(["none", "enn"])
    assert_same_results(study_of(["none", "enn"], folder, out=folder), expected)
    assert_same_results(study_of("none,enn", [folder, folder / "first.csv"]), expected)


def test_a_saved_study_loads_as_it_was(tmp_path):
    X, y = awkward_frame(0)
    study = study_of(
        ["enn", "c45", FailsOnSmallTables()], {"NA": (X, y), "=1+1": (X[:45], y[:45])}, out=tmp_path
    )
    loaded = Study.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.results, study.results, check_exact=True)
    assert (loaded.groups, loaded.settings) == (study.groups, study.settings)
    assert pd.read_csv(tmp_path / "results.csv")["status"].tolist() == study.results["status"].tolist()
    assert "\n'=1+1,enn,0.0,0,ok," in (tmp_path / "results.csv").read_text()
    for content, message in [("[1", "damaged"), ("{}", "damaged"), ('{"format": 9}', "format 9")]:
        (tmp_path / "study.json").write_text(content)
        with pytest.raises(InputError, match=message):
            Study.load(tmp_path)


@pytest.mark.parametrize(
    ("methods", "options", "message"),
    [
        (["sfit"], {}, "Did you mean 'sift'"),
        ([], {}, "needs methods"),
        (["enn", "ENN"], {}, "repeat"),
        ([ENN], {}, "must be a name or"),
        (["none"], {"noise": 15}, "0.15 for 15%"),
        (["none"], {"flips": "both"}, "one-way"),
        (["none"], {"folds": 50}, "'second' has too few rows"),
        (["none"], {"classifier": "oracle"}, "classifier must be"),
        (["none"], {"parameters": {"enn": {}}}, "not among the methods"),
        (["random"], {"parameters": {"random": {"row": 1}}}, "Did you mean 'rows'"),
        (["random"], {"parameters": {"random": {"rows": 2}}}, "from 0 to 1"),
        (["none"], {"tables": awkward_frame(0)}, "by name"),
    ],
)
def test_bad_arguments_fail_before_anything_is_written(tmp_path, methods, options, message):
    with pytest.raises(InputError, match=message):
        study_of(methods, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "n_methods", "n_levels"), [("rofs", 10, 4), ("irbasir", 9, 1)])
def test_shipped_plans(tmp_path, name, n_methods, n_levels):
    for table in [*tomllib.loads(SHIPPED[name].read_text())["tables"], "unwanted"]:
        (tmp_path / f"{table}.arff").touch()
    plan = read_plan(name, tmp_path)
    assert (len(plan["tables"]), len(plan["methods"]), len(plan["noise"])) == (15, n_methods, n_levels)
    assert set(plan["methods"]) <= {*METHODS, "none"}
    (tmp_path / "wine.arff").unlink()
    with pytest.raises(InputError, match=r"lacks tables that the plan needs: wine\."):
        read_plan(name, tmp_path)


def test_names_of_methods_take_any_case_wherever_they_stand():
    typed = {"methods": ["ROFS"], "classifier": "MODLEM", "parameters": {"rofs": {"condenser": "MCS"}}}
    settings = run_study(two_tables(), **typed, folds=2, n_jobs=1).settings
    assert settings["classifier"] == "MODLEM" and "condenser=MCS()" in settings["methods"]["rofs"]
    with pytest.raises(InputError, match=r"'modlem'.*'forest'"):
        run_study(two_tables(), "none", classifier="modlen")


def test_a_selected_classifier_sees_the_table_as_its_selector_does():
    methods = {"apart": ENN(), "wrapped": SelectedClassifier(ENN())}
    results = run_study(two_tables(), methods, folds=3, n_jobs=1).results
    apart, wrapped = (results.loc[results["method"] == name, "error"].tolist() for name in methods)
    assert apart == wrapped


def test_the_users_metric_ranks_the_methods():
    X, y, *_ = make_loans(150)
    study = run_study(
        {"loans": (X, y)}, ["none", "forest"], folds=2, classifier="logistic", scoring="roc_auc", n_jobs=1
    )
    assert study.error_words == "1 − AUC" and study.results["score"].between(0.7, 1).all()
    np.testing.assert_allclose(study.results["error"], 1 - study.results["score"])


def test_the_rule_list_predicts_numbers_as_a_method_and_as_the_learner():
    X = np.random.default_rng(0).random((120, 3))
    study = run_study({"step": (X, 10 * X[:, 0])}, ["none", "list"], folds=2, classifier="list", n_jobs=1)
    assert study.failures.empty and (study.means["error"] < 1.5).all()
    with pytest.raises(InputError, match="one-way"):
        run_study({"step": (X, 10 * X[:, 0])}, ["none"], flips="one-way")


def test_numeric_targets_are_studied_by_rmse_and_the_papers_methods_refuse_them():
    X = np.random.default_rng(0).random((120, 3))
    tables = {"line": (X, 10 * X[:, 0])}
    study = run_study(tables, ["none", "enn"], noise=[0, 0.3], folds=2, classifier="logistic", n_jobs=1)
    errors = study.means["error"]
    assert study.error_words == "RMSE" and errors[0, "none"] < 0.7 < errors[0.3, "none"]
    assert study.failures["failure"].str.contains("for classes only").tolist() == [True] * 4
    with pytest.raises(InputError, match="no one metric"):
        run_study(tables | {"sides": (X, X[:, 0] > 0.5)}, ["none"])


def test_copies_stay_on_one_side_of_a_studys_folds():
    rng = np.random.default_rng(0)
    coin = np.tile(rng.random((100, 4)), (5, 1)), np.tile(rng.integers(0, 2, 100), 5)
    assert run_study({"coin": coin}, ["none"], folds=5, n_jobs=1).means["error"].item() > 0.35
