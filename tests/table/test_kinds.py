"""Real features must not be set aside, whatever their name or container."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from tabsift import InputError, KNNClassifier, audit, make_loans
from tabsift.table import Kind, encode_table, learn_table
from tabsift.table.given import Given
from tabsift.table.kinds import infer_kind

RNG = np.random.default_rng(0)
Y = [0, 1] * 50


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("air_quality_index", RNG.integers(0, 300, 100), Kind.NUMBER),
        ("platelet number", RNG.integers(150, 400, 100), Kind.NUMBER),
        ("NO", RNG.integers(0, 200, 100), Kind.NUMBER),
        ("year", range(1920, 2020), Kind.NUMBER),
        ("index", RNG.choice(10**4, 100, replace=False), Kind.IDENTIFIER),
        ("InvoiceNo", RNG.integers(536_000, 536_100, 100), Kind.IDENTIFIER),
        ("home_phone", RNG.integers(10**9, 10**10, 100), Kind.IDENTIFIER),
        ("job", ["nurse", "clerk"] * 22 + [f"rare{n}" for n in range(56)], Kind.CATEGORY),
        ("diagnosis", [f"acute infection of site {n % 25}" for n in range(100)], Kind.CATEGORY),
        ("remark", ["no comment"] * 40 + [f"called us about order {n}" for n in range(60)], Kind.TEXT),
        ("slot", ["09:00", "13:30"] * 50, Kind.CATEGORY),
    ],
)
def test_kind_of_a_doubtful_column(name, values, kind):
    assert infer_kind(Given.of(name, pd.Series(values))) is kind


@pytest.mark.parametrize(
    "spell",
    [
        lambda minute: dt.time(minute // 60, minute % 60),
        lambda minute: f"{dt.time(minute // 60, minute % 60):%I:%M %p}",
        lambda minute: pd.Timedelta(minutes=minute),
    ],
)
def test_times_are_seconds(spell):
    X = pd.DataFrame({"at": [*map(spell, range(0, 1386, 14)), None]}, dtype=object)
    np.testing.assert_array_equal(learn_table(X, Y).cells[:, 0], [*range(0, 60 * 1386, 840), np.nan])


def test_a_frame_backed_by_arrow_gives_the_same_table():
    X, y, *_ = make_loans(100)
    X = X.astype(dict.fromkeys(X.select_dtypes("category"), object))
    table = learn_table(X.convert_dtypes(dtype_backend="pyarrow"), y)
    np.testing.assert_array_equal(table.cells, learn_table(X, y).cells)


def test_masked_cells_are_missing_and_columns_may_have_levels():
    masked = np.ma.masked_equal([[1.5, 2.5], [-9, 3.5], [0.5, 1.5]], -9)
    assert np.isnan(learn_table(masked, [0, 1, 1]).cells[1, 0])
    levels = pd.DataFrame(masked.data, columns=pd.MultiIndex.from_product([["a"], ["min", "max"]]))
    assert learn_table(levels, [0, 1, 1]).n_columns == 2


def test_booleans_match_one_and_zero_in_new_rows():
    schema = learn_table(pd.DataFrame({"vip": [True, False]}), [0, 1]).schema
    assert encode_table(schema, pd.DataFrame({"vip": [0.0, 1.0]})).cells[:, 0].tolist() == [1, 0]


@pytest.mark.parametrize("stray", ["1,200", "<0.5"])
def test_amounts_in_text_are_refused_rather_than_set_aside(stray):
    X = pd.DataFrame({"dose": [stray, *(f"{n}.5" for n in range(99))], "other": RNG.random(100)})
    with pytest.raises(InputError, match="'dose' holds numbers written as text"):
        learn_table(X, Y)


def test_labels_in_a_column_of_objects():
    X = RNG.random((4, 1))
    assert learn_table(X, pd.Series([1, "1", 0, "0"])).labels.tolist() == [0, 0, 1, 1]
    with pytest.raises(InputError, match=r"no label .* 1 row: 2"):
        learn_table(X, ["a", "b", " ", "a"])
    with pytest.raises(InputError, match="measurements"):
        learn_table(X, pd.Series([0.1, 0.2, 0.3, 0.4], dtype=object), task="classes")


def test_python_results_name_what_was_set_aside():
    X = pd.DataFrame({"id": range(100), "x": RNG.random(100)})
    assert KNNClassifier().fit(X, Y).notes_ == audit(X, Y).notes == ["Set aside: 'id' (identifier)."]
