"""Damaged and oversized files give a result or a clear error."""

import gzip
import random
import zipfile
from contextlib import suppress

import pytest

from tabsift.io import limits, read_source, write_cells
from tabsift.runtime.errors import InputError

PIECES = [
    b"",
    b",",
    b"'",
    b'"',
    b"{",
    b"}",
    b"\n",
    b"\r",
    b"\\",
    b"%",
    b"?",
    b"\0",
    b"\xff",
    b"@data",
    b"1e999",
    b" ",
]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = int(rng.random() ** 2 * len(data))
        data[at : at + rng.choice([0, 1, 1, 9, len(data)])] = rng.choice(PIECES)
    return bytes(data)


@pytest.mark.parametrize("extension", [".csv", ".arff", ".dat", ".parquet", ".xlsx", ".csv.gz", ".jsonl"])
def test_mutated_files(extension, loans, save, tmp_path):
    rows = [row[:3] + row[5:] for row in loans] if extension == ".dat" else loans
    read_source(save(rows[:15])).write(path := tmp_path / f"good{extension}")
    rng, good, n_read = random.Random(0), path.read_bytes(), 0
    for _ in range(100):
        with suppress(InputError):
            read_source(save(mutated(good, rng), f"bad{extension}")).write(tmp_path / "out.csv", force=True)
            n_read += 1
    assert n_read < 100


def test_mutated_worksheets(loans, save, tmp_path):
    read_source(save(loans[:15])).write(tmp_path / "good.xlsx")
    rng, n_read = random.Random(0), 0
    for _ in range(40):
        with (
            zipfile.ZipFile(tmp_path / "good.xlsx") as good,
            zipfile.ZipFile(tmp_path / "bad.xlsx", "w") as bad,
        ):
            for name in good.namelist():
                bad.writestr(name, mutated(good.read(name), rng) if "sheet1" in name else good.read(name))
        with suppress(InputError):
            n_read += read_source(tmp_path / "bad.xlsx").n_rows > 0
    assert n_read < 40


@pytest.mark.parametrize("extension", [".csv", ".csv.gz", ".arff", ".parquet", ".xlsx"])
@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_CELL_LENGTH", "MAX_COLUMNS"])
def test_every_format_meets_every_limit(limit, extension, tmp_path, monkeypatch):
    write_cells(path := tmp_path / f"t{extension}", list("abc"), [["long " * 90] * 60, range(60), "xy" * 30])
    assert read_source(path).n_rows == 60
    monkeypatch.setattr(limits, limit, {"MAX_BYTES": 300, "MAX_COLUMNS": 2}.get(limit, 100))
    with pytest.raises(InputError, match="limit"):
        read_source(path)


def test_the_stated_limits(save):
    for content, message in [
        (",".join(f"c{n}" for n in range(20_001)) + "\n", "20,001 columns"),
        ("a,b\n1," + "x" * 1_000_001 + "\n2,y\n", "1,000,000 characters"),
        (gzip.compress(b"," * 20_000_001, 1), "line has more than"),
        ("a,class\n" + "".join(f"{n % 7},c{n % 1001}\n" for n in range(3003)), "1,000 classes"),
    ]:
        with pytest.raises(InputError, match=message):
            read_source(save(content))
