"""A folder or a pattern is one table."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tabsift import InputError
from tabsift.io import ReadOptions, read_source, read_table
from tabsift.io.dataset import Dataset
from tests.folders import customers, write_folder

pytestmark = pytest.mark.usefixtures("run")


def write(path, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.table(columns), path)


def rows_of(path):
    dataset = Dataset.open(path)
    return dataset.take(np.arange(dataset.n_rows)).table


@pytest.mark.parametrize(
    "command",
    [
        "select {} --for logistic --max-rows 100 --output {}.csv",
        "audit {} --suspects {}.csv",
        "inspect {} --report {}.html",
    ],
)
def test_a_small_folder_gives_what_one_file_gives(run, command):
    frame = customers(400)[0]
    write_folder(frame)
    frame.to_parquet("one.parquet")
    sources = {"one": "one.parquet", "folder": "data", "pattern": "'data/part-*'"}
    results = [json.loads(run(command.format(*pair[::-1]) + " --json").stdout) for pair in sources.items()]
    assert all(result | {"file": ""} == results[0] | {"file": ""} for result in results)
    assert len({file.read_bytes() for file in Path().glob("*.csv")}) <= 1


def test_rows_and_partitions_are_those_that_pandas_reads():
    frame = customers(300)[0].assign(year=np.tile([9, 10, 2024], 100))
    frame.loc[:9, "plan"] = "a/b = c"
    frame.to_parquet("data", partition_cols=["plan", "year"])
    expected = pd.read_parquet("data").astype({"plan": str, "year": int})
    pd.testing.assert_frame_equal(rows_of("data").to_pandas(), expected, check_dtype=False)
    assert rows_of("data/plan=pro/**/*.parquet").column_names[-2:] == ["label", "year"]


def test_partition_values_lose_nothing():
    write("d/zip=007/share=0.5/ok=true/000000_0", x=[1])
    write("d/zip=12/share=2.0/ok=__HIVE_DEFAULT_PARTITION__/000000_0", x=[2])
    assert rows_of("d").to_pydict() == {
        "x": [1, 2],
        "zip": ["007", "12"],
        "share": [0.5, 2],
        "ok": [True, None],
    }


@pytest.mark.parametrize("sample", ["", "--sample 100"])
def test_the_target_may_be_a_partition_but_is_guessed_only_by_its_name(run, sample):
    frame = customers(400)[0]
    frame.to_parquet("named", partition_cols=["label"])
    found = json.loads(run(f"inspect named --json {sample}").stdout)
    assert found["classes"] == frame["label"].value_counts().to_dict()
    frame.rename(columns={"label": "churn"}).to_parquet("other", partition_cols=["plan"])
    assert "'plan', comes from folder names" in run(f"inspect other {sample}", 2).stderr


def test_schemas_are_joined_by_name():
    many = (
        pa.array([f"c{code}" for code in range(100)])
        .dictionary_encode()
        .cast(pa.dictionary("int8", "string"))
    )
    write(
        "d/0.parquet",
        n=pa.array([1], pa.int8()),
        word=pa.array(["x"]).dictionary_encode(),
        late=[None],
        c=many[:1],
    )
    write("d/1.parquet", word=pa.array(["y"], pa.large_string()), n=[2.5], late=["now"], new=[True])
    write("d/2.parquet", n=pa.array([], pa.string()))
    table = rows_of("d")
    assert table.to_pydict() == {
        "n": [1, 2.5],
        "word": ["x", "y"],
        "late": [None, "now"],
        "c": ["c0", None],
        "new": [None, True],
    }
    assert read_table("d", target="word")[1].tolist() == ["x", "y"]


def test_categories_outgrow_the_codes_of_one_file():
    frames = [
        pd.DataFrame({"c": pd.Categorical([f"{f}{n}" for n in range(100)]), "y": [0, 1] * 50}) for f in "ab"
    ]
    Path("d").mkdir()
    for number, frame in enumerate(frames):
        frame.to_parquet(f"d/{number}.parquet")
    assert read_table("d")[0]["c"].nunique() == 200


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda: write("data/z.parquet", a=["high"]),
            "'a' is stored as double in .*000.parquet, but as string",
        ),
        (lambda: Path("data/z.parquet").write_bytes(b"PAR1 and no more"), "z.parquet is damaged"),
        (lambda: Path("data/z.parquet").touch(), "z.parquet is damaged"),
        (lambda: Path("data/_delta_log").mkdir(), "Delta table"),
        (lambda: Path("data/again.parquet").symlink_to("part-000.parquet"), "twice"),
        (lambda: [file.unlink() for file in Path("data").glob("part*")], "holds no Parquet file"),
    ],
)
@pytest.mark.parametrize("sample", [None, 100])
def test_a_folder_that_is_not_one_table_is_refused(spoil, message, sample):
    write_folder(customers(300)[0])
    spoil()
    with pytest.raises(InputError, match=message):
        read_source("data", ReadOptions(sample=sample))


def test_a_file_that_changes_during_a_run_stops_it():
    frame = customers(300)[0]
    write_folder(frame)
    source = read_source("data", ReadOptions(sample=100))
    frame.to_parquet("data/part-004.parquet")
    with pytest.raises(InputError, match="has changed"):
        source.write("out.parquet")
    assert [file.name for file in Path().iterdir()] == ["data"]


def test_other_tables_in_the_folder_are_named(run):
    write_folder(customers(300)[0])
    Path("data/part-5.csv").write_text("a\n1\n")
    Path("data/README.md").write_text("Notes")
    assert "Not read: part-5.csv, since" in run("rules data --no-check").stderr


@pytest.mark.parametrize(
    ("table", "output", "is_refused"),
    [
        ("data", "data/out.parquet", True),
        ("data", "data/part-000.parquet", True),
        ("'data/*.parquet'", "data/../data/out.parquet", True),
        ("'**/*.parquet'", "out.parquet", True),
        ("'data/part-*'", "data/out.parquet", False),
        ("data", "data/_out.parquet", False),
    ],
)
def test_an_output_never_joins_its_input(run, table, output, is_refused):
    write_folder(customers(100)[0])
    result = run(f"audit {table} --no-check --force --output {output}", 2 * is_refused)
    assert ("would become part of the table" in result.stderr) == is_refused
    assert Dataset.open(table.strip("'")).n_rows == 100
