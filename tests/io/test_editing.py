"""A corrected copy differs from its file in what was decided, and in nothing else."""

import csv
import gzip
import io
import json
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import feather, parquet

from tabsift.cli.main import main
from tabsift.io import ReadOptions, read_source
from tabsift.runtime.errors import InputError

NOTES = ["plain", 'say "hi", "twice"', "two\nlines", "a;b", " padded ", "é", "2E3", "1.10", "N/A", "", "=1+1"]


def random_csv(seed):
    """A file saved in some way: its head, records and foot, and how to turn them into bytes."""
    rng = random.Random(seed)
    separator, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    quoting, place = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.randrange(4)
    encoding = rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"])

    def record(*cells, label):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting).writerow(
            [*cells[:place], label, *cells[place:]]
        )
        return text.getvalue().removesuffix("\r\n") + end

    rows = [(f"{rng.uniform(0, 9):.2f}", rng.choice(NOTES), f"{rng.randrange(4):03}") for _ in range(30)]
    head = rng.choice(["", f"Loans{end}{end}"]) + record("two  spaces ", "line\nbreak", "code", label="label")
    foot = rng.choice(["", end, f"{end}From the ledger"])

    def content(labels):
        records = (record(*row, label=label) for row, label in zip(rows, labels, strict=True) if label)
        return (head + "".join(records) + foot).encode(encoding)

    return content, [rng.choice(["yes", "no"]) for _ in rows], rng


@pytest.mark.parametrize("seed", range(40))
def test_a_csv_keeps_every_other_byte(seed, save, tmp_path):
    content, labels, rng = random_csv(seed)
    source = read_source(save(content(labels)))
    source.write(out := tmp_path / "out.csv")
    assert out.read_bytes() == content(labels)

    decided = {row: rng.choice(["yes", "no", 'so "so"', None]) for row in rng.sample(range(30), 8)}
    kept = [row for row in range(30) if decided.get(row, True)]
    source.write(out, kept, relabel={row: label for row, label in decided.items() if label}, force=True)
    assert out.read_bytes() == content([decided.get(row, label) for row, label in enumerate(labels)])


@pytest.mark.parametrize(
    "extension", ["csv", "tsv", "csv.gz", "xlsx", "parquet", "feather", "jsonl", "arff", "dat"]
)
@pytest.mark.parametrize("seed", range(3))
def test_apply_changes_only_what_was_decided_in_every_format(seed, extension, save, tmp_path):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=60).round(3)
    words = rng.choice(["red", "0012", "1.10", "1.1", "", "é"], 60)
    labels = np.where((x > 0) ^ (rng.random(60) < 0.1), "yes", "no")
    rows = [["x", "word", "label"], *map(list, zip(x, words, labels, strict=True))]
    read_source(save(rows, "first.csv")).write(path := tmp_path / f"t.{extension}")
    source, out, review = read_source(path), tmp_path / f"out.{extension}", tmp_path / "review.csv"
    for command in (["audit", path, "--suspects", review], ["apply", path, review, "--output", out]):
        assert CliRunner().invoke(main, list(map(str, command))).exit_code == 0
    unpack = gzip.decompress if extension.endswith("gz") else bytes
    assert unpack(out.read_bytes()) == unpack(path.read_bytes())

    kept = np.delete(np.arange(60), rng.choice(np.arange(2, 60), 9))
    source.write(out, kept, relabel={0: "maybe", 1: "no"}, force=True)
    expected = source.text(kept)
    expected[0][2], expected[1][2] = "maybe", "no"
    assert read_source(out).text() == expected


def test_rows_around_the_data_stay_and_padding_too(save, tmp_path):
    lines = [
        "x, y, label",
        "(m), (kg),",
        *(f'{n}.5, {n % 3}, "{"ab"[n % 2]}" ' for n in range(8)),
        "Total, 7,",
    ]
    read_source(save("\n".join(lines))).write(out := tmp_path / "o.csv", range(1, 8), relabel={1: "a"})
    assert out.read_text() == "\n".join([*lines[:2], '1.5, 1, "a" ', *lines[4:]])


@pytest.mark.parametrize(
    ("cells", "number", "written"),
    [
        (["1,5", "2,25"], 7.5, "7,5"),
        (["1.5%", "20%"], 0.125, "12.5%"),
        (["0.5", "2"], 3.0, "3"),
        (["$950.00", "$245,025.00"], 24502.5, "$24,502.50"),
        (["$5", "($1,200)"], -2500.125, "-$2,500.125"),
        (["12,50 €", "1.200,00 €"], 1234567.0, "1.234.567,00 €"),
        (["7 m2", "90 m2"], 1e-7, "0.0000001 m2"),
        (["7.5", "1,200.5"], 3000.0, "3,000.0"),
    ],
)
def test_a_corrected_number_is_spelled_like_the_others(cells, number, written, save, tmp_path):
    source = read_source(save(f"x;y\n1;{cells[0]}\n5;{cells[1]}\n"), ReadOptions(target="y"))
    source.write(out := tmp_path / "o.csv", relabel={1: number})
    assert out.read_text() == f"x;y\n1;{cells[0]}\n5;{written}\n"
    assert read_source(out, ReadOptions(target="y", task="numbers")).table.y[1] == number


def test_a_label_that_the_file_cannot_hold_is_refused_before_writing(save, tmp_path):
    source = read_source(save("x,class\n1,é\n2,b\n".encode("cp1252")))
    with pytest.raises(InputError, match="cp1252, which has no 'ł'"):
        source.write(tmp_path / "o.csv", relabel={0: "ł"})
    pd.DataFrame({"x": [0.5, 1.5], "class": [0, 1]}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="stored as int64"):
        read_source(tmp_path / "t.parquet").write(tmp_path / "o.parquet", relabel={0: "other"})
    assert not list(tmp_path.glob("*o.*"))


INDEXES = [
    pd.RangeIndex(1000, 1006, name="customer"),
    pd.RangeIndex(0, 6, name="x"),
    pd.RangeIndex(10, 22, 2),
    pd.Index(list("uvwxyz"), name="key"),
    pd.MultiIndex.from_product([["a", "b"], [1, 2, 3]]),
]


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize(
    ("name", "write", "read"),
    [
        ("t.parquet", parquet.write_table, parquet.read_table),
        ("t.feather", feather.write_feather, feather.read_table),
    ],
)
def test_an_index_and_metadata_travel(index, name, write, read, tmp_path):
    months = pd.period_range("2020-01", periods=6, freq="M")
    frame = pd.DataFrame({"x": np.arange(6) / 4, "month": months, "class": list("aabbab")}, index)
    table = pa.Table.from_pandas(frame)
    write(table.replace_schema_metadata(table.schema.metadata | {b"owner": b"me"}), tmp_path / name)
    source, out = read_source(tmp_path / name), tmp_path / f"o{name}"
    assert source.text([3], ["month"]) == [["2020-04"]]
    assert source.table.schema.columns[1].show(source.table.cells[3, 1]) == "2020-04-01"

    source.write(out, relabel={0: "b"})
    assert read(out).schema.names == table.schema.names
    pd.testing.assert_frame_equal(read(out).to_pandas(), frame.assign(**{"class": list("babbab")}))
    source.write(out, [1, 2, 5], force=True)
    pd.testing.assert_frame_equal(read(out).to_pandas(), frame.iloc[[1, 2, 5]], check_index_type=False)
    assert read(out).schema.metadata[b"owner"] == b"me"
    source.write(out, [1, 2, 5], ["x", "class", *source.carried], force=True)
    assert read(out).to_pandas().index.tolist() == index[[1, 2, 5]].tolist()


def test_arff_keeps_its_comments_declarations_and_weights(save, tmp_path):
    head = (
        "% licence\n@relation mine\n@attribute c {u,v} % kinds\n@attribute x real\n@attribute y real\n@data\n"
    )
    rows = ["u, 1.50,2 ,{3} % first", "{1 2.5},{2}", "{0 v,2 1}", "v 4 4", "u,5,5"]
    source = read_source(save(head + "\n".join(rows), "t.arff"), ReadOptions(target="c"))
    source.write(out := tmp_path / "o.arff", range(4), relabel={0: "v", 1: "w w", 2: "u", 3: "u"})
    edited = ["v, 1.50,2 ,{3} % first", "{0 'w w',1 2.5},{2}", "{0 u,2 1}", "u 4 4", ""]
    assert out.read_text() == head.replace("{u,v}", "{u,v,'w w'}") + "\n".join(edited)


def test_json_lines_keep_their_spelling(save, tmp_path):
    lines = ['{"x":1.50, "more": {"class": "a"},"class" : "a"}', "", '{"class":"b","x":2e0}', '{"x": 3}']
    source = read_source(save("\n".join(lines), "t.jsonl"))
    assert (source.table.schema.names, source.unlabelled.tolist()) == (["x"], [2])
    source.write(out := tmp_path / "o.jsonl", [0, 2], relabel={0: "b", 2: "c"})
    edited = [
        lines[0].replace(': "a"}', ': "b"}').replace('"b"}', '"a"}', 1),
        "",
        json.dumps({"x": 3, "class": "c"}),
    ]
    assert out.read_text() == "\n".join(edited)


def test_a_key_that_the_first_line_lacks_is_not_taken_for_the_target(save):
    lines = [
        '{"x": 1.5, "won": "y"}',
        *(f'{{"x": {n}.5, "side": "{"lr"[n % 2]}", "won": "n"}}' for n in range(6)),
    ]
    assert read_source(save("\n".join(lines), "t.jsonl")).target == "won"
