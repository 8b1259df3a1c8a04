"""Tables as pandas, databases and laboratories export them."""

import numpy as np
import pandas as pd
import pytest

from tabsift.io import read_for_schema, read_source


@pytest.fixture
def calls():
    return pd.DataFrame(
        {
            "length": pd.to_timedelta([None, *range(0, 39 * 4000, 4000)], unit="s"),
            "region": ["NA", "Europe", "Asia", "Asia"] * 10,
            "churn": ["yes", "no"] * 20,
        },
        index=pd.Index([f"c{n % 8}" for n in range(40)], name="customer"),
    )


@pytest.mark.parametrize("extension", ["csv", "xlsx", "arff", "parquet"])
def test_a_frame_saved_by_pandas_means_the_same_in_every_format(tmp_path, calls, extension):
    calls.to_parquet(tmp_path / "calls.parquet")
    source = read_source(tmp_path / "calls.parquet")
    assert (source.target, source.identifiers) == ("churn", ["customer"])
    assert source.table.schema.columns[1].categories == ("NA", "Europe", "Asia")
    source.write(out := tmp_path / f"out.{extension}")
    np.testing.assert_array_equal(read_for_schema(out, source.table.schema).table.cells, source.table.cells)


def test_times_units_and_zero_dates(save):
    rows = [[f"0:{n:02}:30", f"{90 + 2 * n} mmHg", f"{n}.5 mg/dL", "2024-01-02", n % 2] for n in range(60)]
    rows[0][3], rows[2][3] = "0000-00-00", "2024-01-03"
    table = read_source(save([["call", "pressure", "sugar", "seen", "class"], *rows])).table
    np.testing.assert_array_equal(table.cells[:2], [[30, 90, 0.5, np.nan], [90, 92, 1.5, 19724]])


def test_births_with_short_years_stay_in_order_below_a_row_of_dashes(save):
    rows = [[f"1/31/{year % 100:02}", year % 2] for year in range(1945, 2010)]
    source = read_source(save([["born", "class"], ["-", ""], *rows]))
    assert source.n_rows == len(rows)
    assert (np.diff(source.table.cells[:, 0]) > 0).all()
