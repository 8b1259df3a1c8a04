import multiprocessing
import os
import sqlite3
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import ModuleType

import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from tabsift import InputError, run_study
from tabsift.study.cores import run_on_cores
from tabsift.study.identity import estimator_digest
from tests.studies import ROOT, Logged, assert_same_results, logged, two_tables, wait_until


def study_in(folder, **changes):
    methods = ["random", "enn", Logged(str(folder.parent / "fits.log"), hold_at=5)]
    options = {"tables": two_tables(), "methods": methods, "noise": 0.1, "folds": 3, "n_jobs": 1}
    return run_study(**options | changes, out=folder)


def stored_cells(folder):
    with closing(sqlite3.connect(folder / "cells.sqlite")) as database:
        return database.execute("SELECT count(*) FROM cells").fetchone()[0]


def test_a_study_killed_and_resumed_equals_an_unbroken_one(tmp_path):
    log, out = tmp_path / "fits.log", tmp_path / "out"
    log.with_suffix(".hold").touch()
    script = "import sys, pathlib, tests.study.test_resuming as t; t.study_in(pathlib.Path(sys.argv[1]))"
    with subprocess.Popen([sys.executable, "-c", script, out], cwd=ROOT) as process:
        try:
            wait_until(lambda: len(logged(log)) == 5 or process.poll() is not None)
        finally:
            process.kill()
    assert stored_cells(out) == 16
    assert not (out / "results.csv").exists()

    log.with_suffix(".hold").unlink()
    resumed = study_in(out)
    assert logged(log) == [process.pid] * 5 + [os.getpid()] * 2
    assert_same_results(resumed, study_in(tmp_path / "unbroken"))


def test_cores_give_the_same_results_and_leave_no_process(tmp_path):
    log = tmp_path / "fits.log"
    log.with_suffix(".hold").touch()
    methods = [Logged(str(log)), "random", "enn"]
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(study_in, tmp_path / "two", methods=methods, n_jobs=2)
        try:
            wait_until(lambda: len(set(logged(log))) == 2 or running.done())
        finally:
            log.with_suffix(".hold").unlink()
    assert_same_results(running.result(), study_in(tmp_path / "one", methods=methods))
    assert len(set(logged(log)) - {os.getpid()}) == 2
    assert not set(logged(log)) & {process.pid for process in multiprocessing.active_children()}


def test_warnings_reach_the_calling_process():
    with pytest.warns(UserWarning, match="from afar"):
        list(run_on_cores(2, lambda text, item: warnings.warn(text, stacklevel=1), [("from afar", 0)] * 2))


def test_a_process_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(InputError, match="died"):
        list(run_on_cores(2, lambda shared, item: os._exit(1), [(None, 0), (None, 1)]))


def test_only_changed_cells_run_again(tmp_path):
    out, tables = tmp_path / "out", two_tables()
    first = study_in(out)
    assert study_in(out).results.equals(first.results)
    assert len(logged(tmp_path / "fits.log")) == 6

    tables["first"][0].loc[3, "size"] += 0.01
    changes = [
        ({"tables": tables}, 9),
        ({"tables": {"renamed": two_tables()["first"]}}, 0),
        ({"noise": [0.1, 0.2]}, 18),
        ({"flips": "one-way"}, 18),
        ({"folds": 2}, 12),
        ({"random_state": 1}, 18),
        ({"classifier": "logistic"}, 12),
        ({"parameters": {"random": {"rows": 0.5}}}, 6),
    ]
    for change, n_new in changes:
        before = stored_cells(out)
        study_in(out, **change)
        assert stored_cells(out) - before == n_new, change


def test_failed_cells_are_not_stored(tmp_path):
    log = tmp_path / "later" / "fits.log"
    assert len(study_in(tmp_path / "out", methods=[Logged(str(log))]).failures) == 6
    log.parent.mkdir()
    assert study_in(tmp_path / "out", methods=[Logged(str(log))]).failures.empty


def test_digests_see_nested_parameters_and_users_code():
    def pipeline(score, depth):
        return make_pipeline(SelectKBest(score), DecisionTreeClassifier(max_depth=depth))

    def scaled(factor):
        return lambda X, y: X.var(axis=0) * factor

    def edited(body):
        scope = {"__name__": "notebook"}
        exec(f"class Mine:\n  def get_params(self, deep): return {{}}\n  def fit(self): return {body}", scope)
        return scope["Mine"]()

    def variants():
        pipelines = [pipeline(scaled(1), 2), pipeline(scaled(1), 3), pipeline(scaled(-1), 2)]
        return [*pipelines, pipeline(lambda X, y: X.std(axis=0), 2), edited("1"), edited("2")]

    digests = [estimator_digest(variant) for variant in variants()]
    assert len(set(digests)) == len(digests)
    assert digests == [estimator_digest(variant) for variant in variants()]


NOTEBOOK = """
from functools import partial
from sklearn.base import BaseEstimator
LIMIT = 1
def score(x, power): return x ** power + 2
class Mine(BaseEstimator):
    depth = 3
    def __init__(self, score=partial(score, power=4)): self.score = score
    @staticmethod
    def tidy(x): return x + 5
    def fit(self, X, y, sample_weight=None): return [(lambda: LIMIT)() + neighbour.shift(x) for x in X]
"""


@pytest.mark.parametrize("edited", "123456")
def test_digests_see_every_edit_to_a_notebook(edited):
    def digest_of(old, new):
        neighbour = ModuleType("neighbour")
        exec("def shift(x): return x + 6".replace(old, new), vars(neighbour))
        scope = {"__name__": "notebook", "neighbour": neighbour}
        exec(NOTEBOOK.replace(old, new), scope)
        return estimator_digest(scope["Mine"]())

    assert digest_of(edited, edited) == digest_of(edited, edited) != digest_of(edited, "9")


def test_other_peoples_files_are_kept(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    for _ in range(2):
        with pytest.raises(InputError, match="already exists"):
            study_in(tmp_path, methods=["none"])
    assert (tmp_path / "results.csv").read_text() == "mine"
    study_in(tmp_path, methods=["none"], force=True)
    assert (tmp_path / "results.csv").read_text().startswith("table,method,noise,fold")


def test_a_damaged_or_newer_store_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cells.sqlite")) as database:
        database.execute("PRAGMA user_version = 9")
    with pytest.raises(InputError, match="format 9"):
        study_in(tmp_path)
    (tmp_path / "cells.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="Cannot use"):
        study_in(tmp_path)
