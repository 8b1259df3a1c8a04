"""The commands on a table that is streamed. A small sample makes a small table one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyarrow import parquet

from tabsift.io import ReadOptions, read_source
from tabsift.labels import audit_table
from tabsift.report.audit import served_queue
from tabsift.review import writing
from tabsift.review.session import Session
from tabsift.runtime.context import Context
from tabsift.sift.trials import Trials
from tabsift.stream import selecting
from tests.folders import customers, write_folder

SELECT = "select data --target label --sample 1000 --for logistic --json"


def result_of(run, command):
    return json.loads(run(command).stdout)


def test_audit_finds_mistakes_outside_the_sample(run, monkeypatch):
    frame, wrong = customers()
    frame.loc[[7, 2990], "label"], frame.loc[2900:2902, "plan"] = None, "new"
    write_folder(frame)
    monkeypatch.setattr(writing, "_LINES_AT_ONCE", 50)
    found = result_of(run, "audit data --sample 600 --json --suspects r.csv --output o.parquet --no-check")
    outside = np.setdiff1d(wrong, read_source("data", ReadOptions(sample=600)).positions)
    assert np.isin(outside, found["flagged"]).mean() > 0.8
    assert np.isin(found["flagged"], wrong).mean() > 0.7
    assert (found["n_rows"], found["unlabelled"]) == (3000, [7, 2990])
    assert found["noise_rate"] == pytest.approx(0.05, abs=0.02)
    assert (frame["label"][found["flagged"]] != found["suggested"]).all()
    review = pd.read_csv("r.csv")
    assert sorted(review["row"]) == found["flagged"]
    assert review["score"].is_monotonic_decreasing
    assert review["ticket"].tolist() == frame["ticket"][review["row"]].tolist()
    assert review["reason"].str.contains("Of the 5 most similar rows, [345] are").mean() > 0.8
    expected = frame.drop(found["flagged"]).reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet("o.parquet"), expected)


def test_audit_of_numbers_and_its_report(run):
    frame = customers()[0].drop(columns="label")
    frame["price"] = (100 + 10 * frame["a"] + frame.pop("idle")).round(2)
    frame.loc[100::300, "price"] *= 10
    write_folder(frame)
    found = result_of(run, "audit data --target price --sample 800 --json --top 20 --report a.html")
    assert set(range(100, 3000, 300)) <= set(found["flagged"])
    assert len(found["flagged"]) == len(found["expected"]) < 20 == len(found["queue"])
    assert all(text in Path("a.html").read_text() for text in (" of 3,000 ", "--output corrected.parquet"))


def test_audit_flags_what_breaks_a_rule_and_ignores_an_echo(run):
    frame = customers()[0]
    broken = [row for row in range(5, 3000, 100) if abs(frame["a"][row]) > 0.1]
    frame["label"] = np.where((frame["a"] > 0) ^ frame.index.isin(broken), "pass", "fail")
    write_folder(frame, "rule")
    assert result_of(run, "audit rule --sample 800 --json")["flagged"] == broken
    frame, wrong = customers()
    write_folder(frame.assign(echo=frame["label"].str.upper()), "echo")
    assert np.isin(wrong, result_of(run, "audit echo --sample 800 --json")["flagged"]).mean() > 0.8


def test_apply_changes_only_what_was_decided_whatever_the_sample(run):
    frame = customers()[0].astype({"label": "category"})
    frame.index = pd.RangeIndex(5, 3005, name="case")
    frame.to_parquet("one.parquet", row_group_size=700, compression="zstd")
    run("audit one.parquet --sample 500 --ignore idle --suspects r.csv")
    review = pd.read_csv("r.csv")
    review["decision"] = np.resize(["relabel", "drop", "keep", ""], len(review))
    review.to_csv("r.csv", index=False)
    run("apply one.parquet r.csv --sample 200 --output streamed.parquet")
    run("apply one.parquet r.csv --output whole.parquet")
    relabelled, dropped = (review[review["decision"] == action] for action in ("relabel", "drop"))
    frame.loc[relabelled["row"] + 5, "label"] = relabelled["suggested"].to_numpy()
    for name in ("streamed", "whole"):
        pd.testing.assert_frame_equal(pd.read_parquet(f"{name}.parquet"), frame.drop(dropped["row"] + 5))
    assert parquet.read_metadata("streamed.parquet").row_group(0).column(0).compression == "ZSTD"
    frame.iloc[::-1].to_parquet("one.parquet")
    assert "another table" in run("apply one.parquet r.csv --sample 200 --output x.csv", 2).stderr


def test_select_draws_from_every_file_and_judges_what_it_writes(run):
    from sklearn.linear_model import LogisticRegression

    frame = customers(6000)[0]
    frame.loc[5000:5002, "plan"], frame.loc[5990:, "label"], frame.loc[:9, "label"] = "new", "rare", None
    write_folder(frame)
    found = result_of(run, f"{SELECT} --max-rows 300 --only rows --output o.parquet --report s.html")
    rows, sampled = found["rows"], read_source("data", ReadOptions(sample=1000)).positions
    assert len(set(rows)) == len(rows) == 300
    assert set(np.setdiff1d(rows, sampled) // 1200) == {0, 1, 2, 3, 4}
    pd.testing.assert_frame_equal(pd.read_parquet("o.parquet"), frame.loc[rows].reset_index(drop=True))
    assert found["n_rows_before"] == 5990
    for side, part in (("before", frame), ("after", frame.loc[rows])):
        counts = {label: count[side] for label, count in found["classes"].items()}
        assert counts == part["label"].value_counts().to_dict()
    assert found["verdict"]["result"]["accuracy"]["value"] > 0.85
    assert "of 5,990" in Path("s.html").read_text()
    fresh = customers(seed=1)[0]
    model = LogisticRegression().fit(frame.loc[rows, ["a", "b"]], frame["label"][rows])
    assert model.score(fresh[["a", "b"]], fresh["label"]) > 0.8


def test_select_keeps_all_rows_for_columns_and_more_than_the_sample_if_asked(run):
    frame = customers()[0]
    write_folder(frame)
    found = result_of(run, f"{SELECT} --only columns --ignore plan --output o.csv")
    assert (found["rows"], found["columns"]) == (list(range(3000)), ["a", "b"])
    pd.testing.assert_frame_equal(pd.read_csv("o.csv"), frame[["ticket", "a", "b", "label"]])
    assert len(result_of(run, f"{SELECT} --only rows --max-rows 2000 --no-check")["rows"]) == 2000


def test_a_streamed_selection_claims_no_time_for_the_whole_table(run, monkeypatch):
    monkeypatch.setattr(Trials, "seconds", lambda self, trial: trial.size.rows)
    write_folder(customers()[0])
    command = f"{SELECT.removesuffix('--json')} --only rows --max-rows 100 --no-check"
    assert "on all cells" in run(f"{command} --sample 3000").stderr
    assert "on all cells" not in run(command).stderr


def test_a_table_that_needs_its_whole_sample_is_still_cut_down(run):
    write_folder(customers()[0])
    found = result_of(run, f"{SELECT} --sample 400 --only rows --no-check")
    assert len(found["rows"]) == read_source("data", ReadOptions(sample=400)).table.n_rows
    assert any("so the learner may still gain from more. --max-rows" in note for note in found["notes"])


@pytest.mark.parametrize("roles", ["--group site", "--time day", "--group site --time day --weight w"])
def test_no_kept_row_gives_a_held_out_one_away(run, monkeypatch, roles):
    frame = customers(6000)[0]
    frame = frame.assign(site=frame.index % 12, day=frame.index // 60, w=(frame.index >= 1500) * 2.0)
    write_folder(frame)
    judged, verdict = [], selecting._verdict

    def watch(source, folds, kept, *more):
        judged.extend(frame.loc[table.rows.positions] for table in (kept, folds.own_test))
        return verdict(source, folds, kept, *more)

    monkeypatch.setattr(selecting, "_verdict", watch)
    written = frame.loc[result_of(run, f"{SELECT} {roles} --only rows --max-rows 200")["rows"]]
    kept, test = judged
    assert len(kept) == len(written) <= 200
    assert set(kept["site"]).isdisjoint(test["site"]) == ("site" in roles)
    assert (kept["day"].max() < test["day"].min() <= written["day"].max()) == ("day" in roles)
    assert written["w"].all() == ("weight" in roles)


def test_a_result_that_beats_the_sample_grows_while_that_pays(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((8000, 2)), columns=["a", "b"])
    write_folder(frame.assign(height=np.sin(9 * frame.a) * np.cos(9 * frame.b)))
    found = result_of(run, "select data --target height --sample 1100 --for lightgbm --only rows --json")
    verdict = found["verdict"]
    assert len(found["rows"]) > 1500 > verdict["sample"]
    assert f"beats the sample of {verdict['sample']} rows" in verdict["sentence"]
    # The random rows are as many, so they beat the sample too.
    assert verdict["random"]["rmse"]["value"] < 0.85 * verdict["untouched"]["rmse"]["value"]


@pytest.mark.parametrize("roles", ["--group site", "--time day"])
def test_random_rows_beyond_the_sample_give_no_held_out_one_away(run, monkeypatch, roles):
    frame = customers(6000)[0]
    write_folder(frame := frame.assign(site=frame.index % 300, day=frame.index // 60))
    seen, draw, held_out = [], selecting.drawn_at_random, selecting._held_out
    monkeypatch.setattr(selecting, "drawn_at_random", lambda *given: seen.append(draw(*given)) or seen[-1])
    monkeypatch.setattr(selecting, "_held_out", lambda *given: seen.append(held_out(*given)) or seen[-1])
    run(f"{SELECT} {roles} --only rows --max-rows 1500")
    (folds, _), drawn = seen
    role = frame[roles.split()[1]]
    assert drawn.n_rows == 1500
    assert set(role[drawn.rows.positions]).isdisjoint(role[folds.own_test.rows.positions])


def test_text_is_read_in_every_block(run):
    rng, frame = np.random.default_rng(0), customers(1500)[0][["idle", "label"]]
    words = {"left": ["awful", "slow", "rude"], "stayed": ["great", "quick", "kind"]}
    frame["review"] = [
        f"the staff were {rng.choice(words[y])} at desk {rng.integers(500)}" for y in frame["label"]
    ]
    frame.loc[3::150, "label"] = frame["label"][3::150].map({"left": "stayed", "stayed": "left"})
    write_folder(frame)
    run("audit data --sample 500 --text review --top 10 --suspects r.csv")
    assert sorted(pd.read_csv("r.csv")["row"]) == list(range(3, 1500, 150))
    found = result_of(run, f"{SELECT} --text review --only rows --max-rows 60")
    assert found["verdict"]["result"]["accuracy"]["value"] > 0.9


@pytest.mark.parametrize(
    "learn",
    ["rules --target label --no-check", "rules --target b --no-check", "select --max-rows 30 --no-check"],
)
def test_predict_streams_the_same_answers(run, learn):
    frame = customers(900)[0]
    frame[:300].to_parquet("train.parquet")
    run(f"{learn} train.parquet --model m.json")
    frame.loc[800:, "plan"], frame.loc[:400, "label"] = "new", None
    write_folder(frame)
    for suffix in ("csv", "jsonl", "parquet"):
        whole, streamed = (
            run(f"predict m.json data --ignore idle --json --force --output {name}.{suffix} {more}")
            for name, more in (("whole", ""), ("streamed", "--sample 100"))
        )
        answers, expected = json.loads(streamed.stdout), json.loads(whole.stdout)
        assert answers.pop("rmse", 0) == pytest.approx(expected.pop("rmse", 0))
        assert answers == expected
        assert streamed.stderr.replace("streamed.", "whole.") == whole.stderr
    for suffix in ("csv", "jsonl"):
        assert Path(f"streamed.{suffix}").read_bytes() == Path(f"whole.{suffix}").read_bytes()
    assert parquet.read_table("streamed.parquet").equals(parquet.read_table("whole.parquet"))


def test_inspect_counts_every_row(run):
    frame = customers()[0].assign(day=pd.date_range("2020-01-01 08:30", periods=3000))
    frame.loc[::7, ["a", "plan", "label"]] = None
    write_folder(frame)
    whole, streamed = (result_of(run, f"inspect data --json {more}") for more in ("", "--sample 300"))
    for found in (whole, streamed):
        found["columns"] = [c | {"summary": ""} if c["kind"] == "category" else c for c in found["columns"]]
    for key in ("n_rows", "classes", "unlabelled", "columns"):
        assert streamed[key] == whole[key]


def test_a_served_review_of_the_sample_applies_to_the_folder(run):
    frame = customers()[0]
    write_folder(frame)
    source = read_source("data", ReadOptions(sample=300), reads_text=True)
    session = Session(Path("r.csv"), source, audit_table(source.table, Context()), False)
    row = served_queue(session, 0)["cases"][0]["row"]
    session.decide([(row, "drop", "")])
    run("apply data r.csv --sample 100 --output o.csv")
    assert pd.read_csv("o.csv")["ticket"].tolist() == frame["ticket"].drop(row).tolist()


def test_rules_say_that_they_come_from_a_sample(run):
    write_folder(customers()[0])
    assert "3,000 rows, so tabsift learns from a sample" in run("rules data --sample 300 --no-check").stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("select data --method fcnn", "FCNN needs the whole table in memory"),
        ("select data --model m.json", "--sample 3000"),
        ("select data --output o.xlsx", "end its name with one of .parquet"),
        ("audit data --classifier logistic", "--classifier needs the whole table"),
        ("inspect data --test data --fail-on any", "--fail-on overlap needs the whole table"),
    ],
)
def test_what_cannot_be_streamed_is_refused(run, command, message):
    write_folder(customers()[0])
    assert message in run(f"{command} --sample 300", 2).stderr
