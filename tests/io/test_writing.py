"""Cells go out as they came in, and a file is written whole or not at all."""

import csv
import datetime as dt
import decimal
import errno
import os
import random
import signal
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tabsift.io import ReadOptions, atomic_output, check_table_output, read_cells, read_source, write_cells
from tabsift.runtime.errors import InputError

EXTENSIONS = [".csv", ".tsv", ".xlsx", ".parquet", ".arff", ".csv.gz", ".feather", ".jsonl"]
AWKWARD = [
    *("=1+1", "<script>x</script>", "'); DROP TABLE t;--", 'say "hi", twice', "a;b", "a\tb", "two\nlines"),
    *(
        "c:\\new",
        "50% {off}",
        "@home",
        "\x1b[31mred",
        "_x000D_",
        "東京",
        "👩‍🔬",
        "#REF",
        "0012",
        "c\rd",
        "TRUE",
    ),
]


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("seed", range(4))
def test_written_cells_read_back(seed, extension, tmp_path, assert_same):
    rng = random.Random(seed)
    makers = {
        "text, 'quoted'": lambda: rng.choice(AWKWARD),
        "=name": lambda: rng.choice(["red", "None", "dark blue"]),
        "real": lambda: repr(rng.uniform(0.1, 1) * (-10) ** rng.randint(-2, 5)),
        "whole": lambda: str(rng.randint(-9, 9)),
        "code": lambda: f"{rng.randint(0, 5):04}",
        "day": lambda: str(dt.date(1890, 1, 1) + dt.timedelta(rng.randint(0, 60_000))),
        "moment": lambda: str(dt.datetime(2024, 1, 1, 0, 0, 1) + dt.timedelta(minutes=rng.randint(0, 9**6))),
    }
    rows = [
        [make() if rng.random() > 0.1 else "" for make in makers.values()] + ["ab"[n % 2]] for n in range(60)
    ]
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*makers, "class"], *rows])
    source = read_source(tmp_path / "in.csv")
    assert source.text() == rows
    source.write(path := tmp_path / f"out{extension}")
    again = read_source(path)
    assert again.names == source.names
    # ARFF's own spelling of a moment has a T.
    assert [[*row[:6], row[6].replace("T", " "), row[7]] for row in again.text()] == rows
    assert_same(again.table, source.table)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_messy_table_reads_back_as_the_same_table(extension, save, tmp_path, assert_same):
    rows = "price;rate;day;city;class\n"
    rows += (
        "1.200,50 €;1,234;31.01.2024;Oslo;1\n3 €;0,5;1.2.2024;oslo ;0\n?;NA;-;Rome;1,0\n4 €;1.234;;Rome;0\n"
    )
    source = read_source(save(rows))
    source.write(path := tmp_path / f"out{extension}")
    assert_same(read_source(path).table, source.table)


def test_rows_columns_labels_and_extras(save, tmp_path):
    source = read_source(save("id,x,y,class\n01,1.50,a,Yes\n02,2,b,no\n03,?,a,\n04,7,b,Yes\n"))
    relabel = {1: "YES", 2: "no", 3: "maybe"}
    source.write(tmp_path / "o.csv", [3, 0, 1, 2], ["class", "x"], relabel, {"x": np.arange(4) / 2})
    assert (tmp_path / "o.csv").read_text() == "x,class,x_2\n7,maybe,0\n1.50,Yes,0.5\n2,Yes,1\n?,no,1.5\n"
    assert source.text([2, 0], ["x", "id"]) == [["?", "03"], ["1.50", "01"]]


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("origin", [".csv", ".parquet", ".arff"])
def test_relabelling_numbered_classes(origin, extension, save, tmp_path):
    read_source(save("x,class\n1.5,0\n2.5,1\n3.5,0\n4.5,\n")).write(tmp_path / f"in{origin}")
    source = read_source(tmp_path / f"in{origin}")
    source.write(path := tmp_path / f"out{extension}", relabel={0: np.int64(1), 1: "2", 3: 0.0})
    assert read_cells(path)[1][1] == ["1", "2", "0", "0"]
    if (origin, extension) in [(".csv", ".parquet"), (".parquet", ".parquet")]:
        assert parquet.read_schema(path).field("class").type == pa.int64()


def test_a_workbook_gets_real_numbers_and_no_formulas(save, tmp_path):
    read_source(save("a,b,c,d,class\n1.50,0012,=1+1,2024-01-31,x\n2,0450,#N/A,2024-02-01,y\n")).write(
        tmp_path / "o.xlsx"
    )
    first = openpyxl.load_workbook(tmp_path / "o.xlsx").active[2]
    expected = [(1.5, "n"), ("0012", "s"), ("=1+1", "s"), (dt.datetime(2024, 1, 31), "d"), ("x", "s")]
    assert [(cell.value, cell.data_type) for cell in first] == expected
    assert read_cells(tmp_path / "o.xlsx")[1][0] == ["1.50", "2"]


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table(
        {
            "big": pa.array([2**62 + 1, None, 5], pa.int64()),
            "single": pa.array([0.1, 0.2, None], pa.float32()),
            "money": [decimal.Decimal("1.10"), None, decimal.Decimal("2.25")],
            "when": pa.array([1, 2 * 10**18, None], pa.timestamp("ns", "UTC")),
            "wait": pa.array([1, 2, None], pa.duration("s")),
            "tags": [[1], [], None],
            "raw": [b"\xff", b"a", None],
            "flag": [True, False, None],
            "none": pa.nulls(3),
            "class": pa.array(["b", "a", "b"]).dictionary_encode(),
        },
        metadata={"from": "test"},
    )
    parquet.write_table(table, tmp_path / "in.parquet")
    source = read_source(tmp_path / "in.parquet")
    source.write(tmp_path / "out.parquet", [0, 2])
    expected = parquet.read_table(tmp_path / "in.parquet").take([0, 2])
    assert parquet.read_table(tmp_path / "out.parquet").equals(expected, check_metadata=True)
    for extension in EXTENSIONS:
        source.write(path := tmp_path / f"all{extension}")
        assert read_cells(path)[1][0][0] == str(2**62 + 1)


def test_a_frames_index_and_categories_survive_parquet(tmp_path):
    sizes = pd.Categorical(list("LSLS"), list("SML"))
    frame = pd.DataFrame({"size": sizes, "code": list("1212"), "kind": list("abba")}, index=[7, 3, 9, 4])
    frame.to_parquet(tmp_path / "in.parquet")
    source = read_source(tmp_path / "in.parquet")
    assert (source.target, source.table.schema.is_category.tolist()) == ("kind", [True, True])
    assert source.table.schema.columns[0].declared == ("S", "M", "L")
    source.write(tmp_path / "out.parquet", [0, 1], ["code", "kind", *source.identifiers])
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame.iloc[:2, 1:])


def test_categories_that_look_like_numbers_survive_typed_formats(save, tmp_path, assert_same):
    source = read_source(save("rooms,class\n3,a\n1,b\n3,b\n"), ReadOptions(categorical="rooms"))
    for extension in (".parquet", ".arff"):
        source.write(path := tmp_path / f"out{extension}")
        assert_same(read_source(path).table, source.table)


@pytest.mark.parametrize("extension", [".dat", *EXTENSIONS[:-1]])
def test_new_tables(extension, tmp_path):
    columns = [np.array([3, 8]), [0.25, float("nan")], ["=A1", None], np.array(["x", "y"])]
    write_cells(path := tmp_path / f"t{extension}", list("abcd"), columns)
    assert read_cells(path) == (list("abcd"), [["3", "8"], ["0.25", ""], ["=A1", ""], ["x", "y"]])
    write_cells(path, list("ab"), [[], []], force=True)
    assert read_cells(path) == (list("ab"), [[], []])


def test_outputs_are_checked_first(save, tmp_path):
    cases = {
        save("kept"): "--force",
        tmp_path / "no" / "t.csv": "does not exist",
        tmp_path / "t.xls": r"\.xlsx",
    }
    for path, message in cases.items():
        with pytest.raises(InputError, match=message):
            check_table_output(path)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_a_failed_write_leaves_the_earlier_file(fault, raised, save, tmp_path):
    path = save("earlier")
    with pytest.raises(raised), atomic_output(path, force=True) as partial:
        partial.write_text("half")
        raise fault
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and signals")
def test_a_full_disk_and_a_kill_leave_the_earlier_files(save, tmp_path):
    paths = [save("earlier", f"out{extension}") for extension in EXTENSIONS]
    script = """
import os, resource, signal, sys
from tabsift.io import atomic_output, write_cells
from tabsift.runtime.errors import InputError
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for path in sys.argv[1:]:
    try:
        write_cells(path, ["n"], [range(5000)], force=True)
    except InputError as error:
        print(error, flush=True)
with atomic_output(path, force=True) as partial:
    partial.write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""
    run = subprocess.run([sys.executable, "-B", "-c", script, *paths], capture_output=True, text=True)
    assert (run.returncode, run.stdout.count("Nothing was changed"), run.stderr) == (
        -signal.SIGKILL,
        len(paths),
        "",
    )
    assert {path.read_text() for path in paths} == {"earlier"}


def test_replacing_keeps_permissions_and_never_races(save):
    (path := save("earlier")).chmod(0o600)
    mode = path.stat().st_mode
    write_cells(path, ["a"], [[1]], force=True)
    assert (path.read_text(), path.stat().st_mode) == ("a\n1\n", mode)
    path.unlink()
    with pytest.raises(InputError, match="exists"), atomic_output(path):
        path.write_text("another run's")
    assert path.read_text() == "another run's"
