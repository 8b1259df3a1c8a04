"""Tables on which a careless held-out figure misleads, through the command line and with no options."""

import json

import numpy as np
import pandas as pd
import pytest

from tabsift import make_loans


def said(run, line):
    return json.loads(run(f"{line} --json").stdout)


def noise(n_rows, n_columns=4, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n_rows, n_columns)).round(3)).add_prefix("x")


def coin(n_rows, share=0.5, seed=1):
    return np.where(np.random.default_rng(seed).random(n_rows) < share, "yes", "no")


def visits():
    """Each patient has a label of their own and a steady first measurement, which say nothing of another."""
    patient = np.repeat(np.arange(120), 6)
    return noise(720).assign(
        x0=noise(120, seed=2)["x0"][patient].to_numpy(), id=patient, label=coin(120)[patient]
    )


@pytest.mark.parametrize("method", ["", "--method c45", "--method modlem"])
def test_copied_coin_flips_score_as_coin_flips(run, method):
    pd.concat([noise(150).assign(label=coin(150))] * 5).to_csv("coin.csv", index=False)
    found = said(run, f"rules coin.csv {method}")
    assert 0.38 < found["accuracy"] < 0.62
    assert any(finding["kind"] == "copies" for finding in found["findings"])


def test_equal_rows_can_be_declared_separate_cases(run):
    pd.concat([noise(150).assign(label=coin(150))] * 5).to_csv("coin.csv", index=False)
    assert said(run, "rules coin.csv --method modlem --no-copies")["accuracy"] > 0.9


def test_a_tripled_table_flags_the_same_rows_with_their_copies(run):
    table = noise(300).assign(label=lambda t: np.where((t["x0"] > 0) ^ (t.index % 25 == 0), "yes", "no"))
    table.to_csv("once.csv", index=False)
    pd.concat([table] * 3).to_csv("thrice.csv", index=False)
    once = said(run, "audit once.csv")["flagged"]
    assert len(once) >= 8
    assert said(run, "audit thrice.csv")["flagged"] == [row + 300 * copy for copy in range(3) for row in once]


def test_patients_are_held_out_whole_and_their_number_is_in_no_rule(run):
    visits().to_csv("visits.csv", index=False)
    found = said(run, "rules visits.csv --method c45")
    assert found["accuracy"] < 0.65 and "id" not in found["columns"]
    assert said(run, "rules visits.csv --method modlem --group none")["accuracy"] > 0.75


@pytest.mark.parametrize("learner", ["boosting", "1nn"])
def test_reaching_the_majority_rate_never_helps(run, learner):
    noise(1500, 8).assign(label=coin(1500, 0.05)).to_csv("rare.csv", index=False)
    verdict = said(run, f"select rare.csv --for {learner} --metric accuracy")["verdict"]
    assert verdict["outcome"] != "helps" and not verdict["beats_guess"]


@pytest.mark.parametrize("learner", ["boosting", "1nn"])
def test_with_shuffled_labels_the_columns_predict_nothing(run, learner):
    X, y, *_ = make_loans(400)
    X.assign(decision=y.sample(frac=1, random_state=0).to_numpy()).to_csv("shuffled.csv", index=False)
    assert "the columns predict nothing" in run(f"select shuffled.csv --for {learner}").stdout


def test_the_verdict_describes_the_result_that_it_names(run):
    rng = np.random.default_rng(0)
    cluster = np.repeat(np.arange(165), 6)
    cells = rng.normal(size=(165, 6))[cluster] + rng.normal(0, 0.1, (990, 6))
    pd.DataFrame(cells.round(3)).add_prefix("x").assign(label=[f"c{c % 11}" for c in cluster]).to_csv(
        "tight.csv", index=False
    )
    found = said(run, "select tight.csv --for 1nn")
    verdict = found["verdict"]
    assert verdict["outcome"] != "hurts" and verdict["result"]["accuracy"]["value"] > 0.9
    if (len(found["rows"]), len(found["columns"])) == (990, 6):
        assert verdict["result"] == verdict["untouched"]


def test_a_counter_named_id_is_refused(run):
    pd.DataFrame({"id": range(60), "label": ["a"] * 30 + ["b"] * 30}).to_csv("counter.csv", index=False)
    assert "No column is left" in run("rules counter.csv", 2).stderr


def test_by_time_a_drifting_label_is_not_learned_from_the_future(run):
    steps = np.repeat(coin(60), 10)
    noise(600).assign(day=pd.date_range("2024-01-01", periods=600), label=steps).to_csv(
        "drift.csv", index=False
    )
    assert said(run, "rules drift.csv --method modlem")["accuracy"] > 0.75
    later = said(run, "rules drift.csv --method modlem --time day")
    assert later["accuracy"] < 0.68 and "later rows by 'day'" in later["held_out"]["protocol"]


def test_weights_count_and_travel_but_are_no_feature(run):
    table = noise(400).assign(label=coin(400))
    table.assign(cost=np.where(table["label"] == "yes", 9, 1)).to_csv("costs.csv", index=False)
    found = said(run, "select costs.csv --for logistic --target label --weight cost --output kept.csv")
    assert "cost" not in found["columns"] and "cost" in pd.read_csv("kept.csv")
    assert found["verdict"]["guess"]["accuracy"]["value"] == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("task", ["classes", "numbers"])
def test_the_test_file_is_scored_and_never_learned_from(run, task):
    def label(values):
        return np.where(values > 0, "yes", "no") if task == "classes" else values

    noise(300).assign(label=lambda t: label(t["x0"] + t["x1"])).to_csv("train.csv", index=False)
    for name, sign in (("alike", 1), ("reversed", -1)):
        test = noise(100, seed=5)
        test.assign(label=label(sign * (test["x0"] + test["x1"]))).to_csv(f"{name}.csv", sep=";", index=False)
    alike, reverse = (
        said(run, f"select train.csv --for logistic --test {name}.csv") for name in ("alike", "reversed")
    )
    assert (alike["rows"], alike["columns"]) == (reverse["rows"], reverse["columns"])
    assert alike["verdict"]["beats_guess"] and not reverse["verdict"]["beats_guess"]
    assert "no row to score" in run("select train.csv --for logistic --test train.csv", 2).stderr
