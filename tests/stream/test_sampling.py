"""What the sample of a large table holds."""

import numpy as np
import pandas as pd
import pytest

from tabsift import InputError
from tabsift.io import ReadOptions, SampledSource, read_source
from tabsift.io.dataset import table as dataset_table
from tabsift.io.sampled import uniform
from tests.folders import customers, write_folder

pytestmark = pytest.mark.usefixtures("run")


def sample_of(frame, **options):
    write_folder(frame)
    return read_source("data", ReadOptions(**{"target": "label", "sample": 500} | options), reads_text=True)


def test_lots_are_even_and_seeds_unrelated():
    first, second = (uniform(np.arange(20_000), seed) for seed in (0, 1))
    assert np.abs(np.histogram(first, 10, (0, 1))[0] - 2000).max() < 150
    assert max(abs(np.corrcoef(first, second)[0, 1]), abs(np.corrcoef(first[1:], first[:-1])[0, 1])) < 0.03


def test_the_sample_depends_on_the_rows_and_the_seed_but_not_on_the_files():
    frame = customers()[0]
    source = sample_of(frame)
    frame.to_parquet("one.parquet")
    one, other = (read_source("one.parquet", ReadOptions(sample=500, seed=seed)) for seed in (0, 1))
    assert 440 < len(source.positions) < 560
    assert np.array_equal(source.positions, one.positions)
    assert len(np.intersect1d(one.positions, other.positions)) < 130
    assert np.array_equal(source.table.cells[:, 0], frame["a"][source.positions])
    assert source.fingerprint == read_source("one.parquet").fingerprint
    assert source.text([2999, 0, 2999], ["ticket"]) == [["T002999"], ["T000000"], ["T002999"]]


def test_a_table_is_sampled_once_it_has_too_many_cells(monkeypatch):
    customers()[0].to_parquet("one.parquet")
    assert not isinstance(read_source("one.parquet"), SampledSource)
    monkeypatch.setattr(dataset_table, "WHOLE_CELLS", 10_000)
    monkeypatch.setattr(dataset_table, "SAMPLE_CELLS", 6000)
    assert 900 < read_source("one.parquet").table.n_rows < 1100
    assert not isinstance(read_source("one.parquet", ReadOptions(sample=3000)), SampledSource)


def test_rare_classes_are_sampled_and_unlabelled_rows_are_not():
    frame = customers()[0]
    frame.loc[:1499, "label"] = np.tile([None, "", "?"], 500)
    frame.loc[2999, "label"], frame.loc[2000:2039, "label"] = "unique", "rare"
    source = sample_of(frame)
    sampled = dict(zip(source.table.schema.classes, source.table.class_counts, strict=True))
    assert (sampled["unique"], sampled["rare"]) == (1, 30)
    assert 450 < source.table.n_rows < 600
    assert source.unlabelled.tolist() == list(range(1500))
    counts = frame["label"][1500:].value_counts()
    assert source.class_counts.tolist() == counts[source.table.schema.classes].tolist()


def test_counts_stay_numbers_and_are_sampled_fairly():
    frame = customers()[0].assign(label=np.random.default_rng(0).geometric(0.15, 3000))
    source = sample_of(frame, sample=1500)
    assert source.table.is_numeric
    assert source.table.y.mean() == pytest.approx(frame["label"].mean(), rel=0.06)


def test_groups_are_sampled_whole_unless_they_are_large():
    patients = np.random.default_rng(0).permutation(np.r_[np.arange(2000) // 4, np.full(1000, -1)])
    source = sample_of(customers()[0].assign(patient_id=patients))
    sizes = pd.Series(patients[source.positions]).value_counts()
    assert source.table.rows.group_name == "patient_id"
    assert 120 < sizes.pop(-1) < 220
    assert set(sizes) == {4}


def test_copies_are_sampled_together():
    frame = customers(1500)[0]
    source = sample_of(pd.concat([frame, frame.assign(ticket=frame["ticket"] + "b")]))
    assert set(np.bincount(source.positions % 1500)) == {0, 2}
    assert source.table.rows.copies is not None


def test_rows_that_are_equal_by_chance_are_sampled_apart():
    frame = customers()[0].round(0)
    assert not sample_of(frame).units.names


def test_an_error_names_the_row_of_the_whole_table(run):
    frame = customers()[0].assign(w=1.0)
    row = sample_of(frame, no_copies=True).positions[-5]
    frame.assign(w=np.where(frame.index == row, -1, 1)).to_parquet("w.parquet")
    with pytest.raises(InputError, match=rf"negative in row {row} \("):
        read_source("w.parquet", ReadOptions(target="label", weight="w", sample=500))
    frame.assign(a=np.where(frame.index == 2998, np.inf, frame["a"])).to_parquet("a.parquet")
    assert "in row 2998 (" in run("inspect a.parquet --sample 100", 2).stderr
