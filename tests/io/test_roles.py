"""Which columns of a file are the target or the group, and which are ignored."""

import pandas as pd
import pytest

from tabsift import InputError, read_table
from tabsift.io import ReadOptions, read_source


def test_a_numeric_last_column_is_the_target_when_numbers_are_asked_for(tmp_path):
    path = tmp_path / "houses.csv"
    path.write_text("rooms,sale price\n" + "".join(f"{n % 4},{n * 10.5}\n" for n in range(40)))
    with pytest.raises(InputError, match="give --target 'sale price'"):
        read_table(path)
    assert read_table(path, task="numbers")[1].name == "sale price"


def test_ignoring_the_identifier_that_would_be_the_group_is_remarked_on_without_its_name(tmp_path):
    path, rows = tmp_path / "visits.parquet", pd.Series(range(60))
    columns = {"patient_id": rows // 6, "user": [[n] for n in rows], "x": rows**0.5, "label": rows % 2}
    pd.DataFrame(columns).to_parquet(path)

    def said(**options):
        return " ".join(
            map(str, read_source(path, ReadOptions(ignore=["patient_id", "user"], **options)).findings)
        )

    assert "identifier that repeats" in said() and "patient_id" not in said()
    assert "repeats" not in said(group="patient_id") + said(group="none")


@pytest.mark.parametrize("index", ["key", "secret"])
@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_an_ignored_column_is_not_in_the_metadata_of_a_selection(index, ending, tmp_path):
    rows = pd.Series(range(20))
    frame = pd.DataFrame({"key": rows * 7 % 20, "secret": rows**2, "x": rows**0.5, "label": rows % 2})
    frame.attrs["about"] = {"secret": "what it means"}
    frame.set_index(index).to_parquet(tmp_path / "all.parquet")
    source = read_source(tmp_path / "all.parquet", ReadOptions(ignore=["secret"]))
    source.write(path := tmp_path / f"some.{ending}", [1, 2], source.names)
    assert b"secret" not in path.read_bytes()
    assert getattr(pd, f"read_{ending}")(path).reset_index()["key"].tolist() == [7, 14]
