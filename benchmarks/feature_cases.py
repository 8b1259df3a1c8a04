"""What `benchmarks.features` times: the tables, and each feature with its command and its fastest peer."""

import pickle
from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import tabsift
from benchmarks.common import for_peers, path_of
from benchmarks.processes import TABSIFT, run_command
from tabsift.io import read_source
from tabsift.registry import METHODS, Family
from tabsift.review import Review
from tabsift.workflows.explaining import build_learner

SEED = 7321


def tall_table(n_rows):
    loans = tabsift.make_loans(n_rows, noise=0.1, random_state=SEED)
    return loans.X.drop(columns="application_id"), loans.y


def wide_table(n_rows, n_columns):
    """Five classes that follow from ten columns. A quarter of the columns are categories; 1% is missing."""
    rng = np.random.default_rng(SEED)
    cells = rng.normal(size=(n_rows, n_columns))
    labels = (cells[:, :10] @ rng.normal(size=(10, 5))).argmax(axis=1)
    labels = np.where(rng.random(n_rows) < 0.1, rng.integers(0, 5, n_rows), labels)
    X = pd.DataFrame(cells.round(3)).mask(rng.random(cells.shape) < 0.01).add_prefix("x")
    for name in X.columns[::4]:
        X[name] = pd.cut(X[name], [-np.inf, -0.7, 0, 0.7, np.inf], labels=["low", "fair", "good", "high"])
    return X, pd.Series(np.array(list("abcde"))[labels])


def real_table(name):
    return tabsift.read_table(path_of(name))


class Sample(NamedTuple):
    shape: str
    n_rows: int
    make: Callable


SAMPLES = {
    "1k": Sample("tall", 1_000, partial(tall_table, 1_000)),
    "50k": Sample("tall", 50_000, partial(tall_table, 50_000)),
    "1m": Sample("tall", 1_000_000, partial(tall_table, 1_000_000)),
    "1kx500": Sample("wide", 1_000, partial(wide_table, 1_000, 500)),
    "10kx200": Sample("wide", 10_000, partial(wide_table, 10_000, 200)),
    **{
        name: Sample("real", n_rows, partial(real_table, name))
        for name, n_rows in (("letter", 20_000), ("spambase", 4_601), ("arrhythmia", 452))
    },
}


def write_sample(name, folder):
    """Write the table's files, and give its numbers of rows and columns."""
    X, y = SAMPLES[name].make()
    Path(folder, "table.pickle").write_bytes(pickle.dumps((X, y)))
    frame = X.copy().assign(**{"class": np.asarray(y)})
    frame.to_csv(Path(folder, "table.csv"), index=False)
    frame.to_parquet(Path(folder, "table.parquet"))
    return X.shape


class Data:
    """The table in the working directory, loaded when first used."""

    @cached_property
    def table(self):
        return pickle.loads(Path("table.pickle").read_bytes())

    @cached_property
    def numeric(self):
        """The same rows, with a numeric target that follows from three of the columns."""
        X, _ = self.table
        noise = np.random.default_rng(SEED).normal(0, 0.1, len(X))
        return X, X.select_dtypes("number").iloc[:, :3].rank(pct=True).sum(axis=1) + noise

    @cached_property
    def worded(self):
        """The same rows, with a column of eight words of which two depend on the class."""
        X, y = self.table
        words = np.random.default_rng(SEED).integers(2000, size=(len(X), 8))
        words[:, :2] = words[:, :2] % 40 + 20 * pd.factorize(y)[0][:, None]
        spelled = np.array(
            ["".join(letters) for letters in product("bdfgklmnpr", "aeiou", "lmnrstvz", "aeiou")]
        )
        return X.assign(comment=[" ".join(row) for row in spelled[words]]), y

    @cached_property
    def matrix(self):
        """What the peers need: numbers without gaps. Their times leave this step out."""
        X, y = self.table
        return for_peers(X), pd.factorize(y)[0]


# Each function below does what is not to be timed, and returns what is.


def _imported(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def _on_all_cores(estimator):
    return estimator.set_params(n_jobs=-1) if "n_jobs" in estimator.get_params() else estimator


def fitting(name):
    return lambda data: partial(_on_all_cores(METHODS[name].build()).fit, *data.table)


def peer_fitting(path, **parameters):
    return path, lambda data: partial(_on_all_cores(_imported(path)(**parameters)).fit, *data.matrix)


def peer_sampling(name, **parameters):
    path = f"imblearn.under_sampling.{name}"
    return path, lambda data: partial(
        _on_all_cores(_imported(path)(sampling_strategy="all", **parameters)).fit_resample, *data.matrix
    )


def peer_reading(reader, file):
    return f"pandas.{reader.__name__} with pyarrow", lambda data: partial(reader, file, engine="pyarrow")


def _classifying(estimator, X, y):
    return lambda: _on_all_cores(estimator).fit(X, y).predict(X[:10_000])


def knn(data):
    return _classifying(tabsift.KNNClassifier(3), *data.table)


def peer_knn(data):
    return _classifying(_imported("sklearn.neighbors.KNeighborsClassifier")(3), *data.matrix)


def auditing(data):
    return partial(tabsift.audit, *data.table, n_jobs=-1)


def peer_auditing(data):
    X, y = data.table
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    return partial(_imported("benchmarks.audit_speed.with_cleanlab"), X, y)


def _saved(X, y, file):
    X.copy().assign(target=np.asarray(y)).to_csv(file, index=False)
    return X, y


def on_numbers(work):
    return lambda data: partial(work, *_saved(*data.numeric, "numbers.csv"), n_jobs=-1)


def auditing_text(data):
    return partial(tabsift.audit, *_saved(*data.worded, "text.csv"), n_jobs=-1)


def checking(data):
    return partial(tabsift.check_table, *data.table, n_jobs=-1)


def choosing_columns(data):
    return partial(tabsift.ColumnSift(n_jobs=-1).fit, *data.table)


def choosing_prototypes(data):
    return partial(tabsift.Sift("1nn", n_jobs=-1).fit, *data.table)


def applying(data):
    run_command([*TABSIFT, "audit", "table.csv", "--suspects", "review.csv", "--force"])
    review = pd.read_csv("review.csv", dtype=str, keep_default_na=False)
    review.assign(decision="drop").to_csv("review.csv", index=False)
    return lambda: Review.read("review.csv").decisions(read_source("table.csv"))


def selecting(data):
    X, y = data.table
    return lambda: tabsift.select(X, y, n_jobs=-1)


def default_rules(data):
    return partial(_on_all_cores(build_learner()).fit, *data.table)


def predicting(data):
    X, y = data.table
    model = tabsift.SelectedClassifier(tabsift.Sift(n_jobs=-1), tabsift.KNNClassifier(n_jobs=-1)).fit(X, y)
    tabsift.save_model(model, "model.json", force=True)
    return partial(model.predict, X)


def peer_predicting(data):
    model = _imported("sklearn.neighbors.KNeighborsClassifier")(1, n_jobs=-1).fit(*data.matrix)
    return partial(model.predict, data.matrix[0])


def studying(data):
    return partial(tabsift.run_study, {"table": data.table}, ["none", "enn"], noise=0.1, folds=3)


def audit_report(data):
    return partial(tabsift.write_report, auditing(data)(), "page.html", force=True)


def method_report(name):
    return lambda data: partial(
        tabsift.write_report, _on_all_cores(METHODS[name].build()), "page.html", *data.table, force=True
    )


class Case(NamedTuple):
    """A feature from Python, on the command line and in a peer.

    Each `*_on` names the tables of the default run. The command runs after `python` has been prepared.
    """

    python: Callable
    python_on: str
    command: str = ""
    command_on: str = ""
    peer: tuple[str, Callable] | None = None
    peer_on: str = ""


ALL = " ".join(SAMPLES)
MODEST = ALL.replace("1m ", "")
SIZES = "1k 50k 1m 1kx500"

_TREE = peer_fitting("sklearn.tree.DecisionTreeClassifier", random_state=0)
# The nearest to Tomek's rule. By default it may stop after one round.
_ALL_KNN = peer_sampling("AllKNN", kind_sel="mode", allow_minority=True)
_METHOD_PEERS = {
    "list": (_TREE, MODEST),
    "enn": (peer_sampling("EditedNearestNeighbours", kind_sel="mode"), "1k 50k 1kx500 letter"),
    "allknn": (_ALL_KNN, "1k 1kx500 letter"),
    "cnn": (peer_sampling("CondensedNearestNeighbour"), "1k"),
    "c45": (_TREE, MODEST),
}
_COMMANDS = {
    Family.JOINT: "select table.csv --no-check",
    Family.ROWS: "select table.csv --no-check",
    Family.COLUMNS: "reduct table.csv",
    Family.RULES: "rules table.csv --no-check",
}
_METHODS_ON = {
    Family.JOINT: "1k 50k arrhythmia",
    Family.ROWS: "1k 50k 1kx500",
    Family.COLUMNS: "1k 50k 1kx500 letter",
    Family.RULES: "1k 50k 1kx500 letter",
}
_SCALABLE = {"sift": ALL, "list": ALL, "c45": MODEST, "reductsim": ALL}


def _method_case(name, method):
    python_on = _SCALABLE.get(name, _METHODS_ON[method.family])
    command = f"{_COMMANDS[method.family]} --method {name}"
    command_on = "1k" if name in _SCALABLE else ""
    return Case(fitting(name), python_on, command, command_on, *_METHOD_PEERS.get(name, ()))


# fmt: off
CASES = {
    "read-csv": Case(lambda data: partial(tabsift.read_table, "table.csv"), ALL,
                     peer=peer_reading(pd.read_csv, "table.csv"), peer_on=ALL),
    "read-parquet": Case(lambda data: partial(tabsift.read_table, "table.parquet"), SIZES,
                         peer=peer_reading(pd.read_parquet, "table.parquet"), peer_on=SIZES),
    "check": Case(checking, SIZES, "inspect table.csv", SIZES),
    "knn": Case(knn, ALL, peer=("sklearn.neighbors.KNeighborsClassifier", peer_knn), peer_on=MODEST),
    **{name: _method_case(name, method) for name, method in METHODS.items()},
    "audit": Case(auditing, ALL, "audit table.csv", SIZES,
                  ("cleanlab with boosting", peer_auditing), "1k 50k spambase"),
    "audit-numbers": Case(on_numbers(tabsift.audit), SIZES, "audit numbers.csv --target target", "1k 50k"),
    "audit-text": Case(auditing_text, "1k 50k", "audit text.csv", "1k 50k"),
    "apply": Case(applying, "1k 50k", "apply table.csv review.csv --output out.csv --force", "1k 50k"),
    "select": Case(selecting, "1k arrhythmia", "select table.csv", SIZES),
    "select-numbers": Case(on_numbers(tabsift.select), "1k 50k",
                           "select numbers.csv --target target", "1k 50k"),
    "columns": Case(choosing_columns, SIZES, "select table.csv --only columns", "1k 50k"),
    "prototypes": Case(choosing_prototypes, ALL, "select table.csv --for 1nn", "1k 50k",
                       _ALL_KNN, "1k 1kx500 letter"),
    "rules": Case(default_rules, "1k 50k letter", "rules table.csv", "1k 50k", _TREE),
    "predict": Case(predicting, "1k 50k", "predict model.json table.csv --output out.csv --force", "1k 50k",
                    ("sklearn.neighbors.KNeighborsClassifier", peer_predicting), "1k 50k"),
    "study": Case(studying, "1k 50k",
                  "study table.csv --methods none,enn --noise 0.1 --folds 3 --out study", "1k"),
    "audit-report": Case(audit_report, "1k 50k", "audit table.csv --report page.html --force", "1k"),
    "select-report": Case(method_report("sift"), "1k", "select table.csv --report page.html --force", "1k"),
    "rules-report": Case(method_report("list"), "1k", "rules table.csv --report page.html --force", "1k"),
}
# fmt: on
