"""One absurd cell or a heavy tail must not wipe out a column."""

import numpy as np
import pandas as pd
import pytest

from tabsift import CNN, CSE, MCS, KNNClassifier, ReductSim, SelectedClassifier, Sift, load_model, save_model
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tabsift.table.spacing import spaced

DAMAGES = {
    "absurd cell": lambda x: np.where(np.arange(len(x)) == 7, 1e12, x),
    "absurd negative cell": lambda x: np.where(np.arange(len(x)) == 7, -1e12, x),
    "repeated code": lambda x: np.where(np.arange(len(x)) % 40 == 0, 9999, x),
    "log-normal": lambda x: np.exp(8 + 3 * x),
}


def rows(damage=None):
    """400 rows to learn from and 600 to test on, whose label follows the first column."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.standard_normal((1000, 4)), columns=list("abcd"))
    y = (X.a + 0.4 * X.b > 0).to_numpy()
    if damage:
        X["a"] = DAMAGES[damage](X.a.to_numpy())
    return X[:400], y[:400], X[400:], y[400:]


def accuracy(model, damage=None):
    X, y, new_X, new_y = rows(damage)
    return model.fit(X, y).score(new_X, new_y)


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("selector", [None, Sift("1nn"), ReductSim(), CNN()], ids=str)
def test_accuracy_is_about_that_of_the_plain_table(selector, damage):
    model = KNNClassifier() if selector is None else SelectedClassifier(selector, KNNClassifier())
    assert accuracy(model, damage) > accuracy(model) - 0.035


@pytest.mark.parametrize("selector", [CNN(), CSE(), MCS()], ids=str)
def test_row_selectors_measure_the_spaced_table(selector):
    table = learn_table(*rows("log-normal")[:2])
    assert np.array_equal(*(selector.select_rows(each, Context()) for each in (table, spaced(table))))


def test_ordinary_columns_are_left_alone():
    rng = np.random.default_rng(1)
    X = np.column_stack(
        [rng.normal(size=5000), rng.random(5000), rng.random(5000) < 0.002, rng.poisson(1, 5000)]
    )
    table = learn_table(X, rng.integers(0, 2, 5000))
    assert spaced(table) is table


@pytest.mark.parametrize("seed", range(5))
def test_order_is_kept_and_no_gap_shrinks(seed):
    rng = np.random.default_rng(seed)
    cells = np.sort(np.append(np.round(rng.standard_cauchy(300), seed) * (rng.random(300) < 0.5), 1e4))
    table = learn_table(np.append(cells, np.nan)[:, None], rng.integers(0, 2, 302))
    *places, missing = spaced(table).cells[:, 0]
    assert table.schema.columns[0].stretch and np.isnan(missing)
    assert (np.diff(places) >= np.diff(cells) / np.ptp(cells) - 1e-12).all()


def test_a_flag_with_one_absurd_cell_still_counts():
    flags = np.append(np.arange(99) % 2, 1e9)
    places = spaced(learn_table(flags[:, None], np.arange(100) % 2)).cells[:, 0]
    assert places[1] - places[0] > 0.3


def test_a_saved_model_keeps_its_stretch(tmp_path):
    X, y, new_X, _ = rows("log-normal")
    model = SelectedClassifier(CNN(), KNNClassifier()).fit(X, y)
    save_model(model, tmp_path / "model.json")
    assert (load_model(tmp_path / "model.json").predict(new_X) == model.predict(new_X)).all()
