import json
import pickle
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from tabsift import (
    C45,
    CNN,
    InputError,
    KNNClassifier,
    QuickReduct,
    SelectedClassifier,
    load_model,
    save_model,
)
from tabsift.models import files, save_prototypes
from tabsift.runtime.context import Context
from tabsift.table import Selection, encode_table, learn_table
from tests.rule_cases import LEARNERS, hostile_frame, new_rows

STORED = Path(__file__).with_name("version1")
KINDS = ["tree", "list", "vote", "nearest", "prototypes"]
MODELS = LEARNERS | {
    "1nn": KNNClassifier(),
    "weighted 3nn": KNNClassifier(3, column_weights={"select": 2, "colour": 0.5}),
    "selected rows": SelectedClassifier(CNN()),
    "selected columns": SelectedClassifier(QuickReduct(), C45()),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def stored_rows():
    return pd.read_csv(STORED / "rows.csv")


@pytest.mark.parametrize("estimator", MODELS.values(), ids=MODELS)
def test_a_loaded_model_predicts_the_same(estimator, path):
    X, y = hostile_frame(1)
    model, rows = clone(estimator).fit(X, y), new_rows(X, 1)
    save_model(model, path)
    loaded = load_model(path)
    shuffled = rows[rows.columns[::-1]].assign(extra=1)
    assert loaded.predict(shuffled).tolist() == model.predict(rows).tolist()
    assert loaded.predict(rows.to_numpy()).tolist() == model.predict(rows).tolist()
    assert loaded.explain(shuffled)["prediction"].tolist() == model.predict(rows).tolist()
    np.testing.assert_array_equal(loaded.predict_proba(shuffled), model.predict_proba(rows))
    if hasattr(model, "rules_"):
        assert (str(loaded.rules_), loaded.to_sql()) == (str(model.rules_), model.to_sql())
        assert loaded.get_params() == model.get_params()
    content = path.read_bytes()
    save_model(loaded, path, force=True)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "labels", [[3, 1], [True, False], [1.0, 2.0], ["é", "1"], np.array(["2020-01-01", "2021-01-01"], "M8[s]")]
)
def test_labels_keep_their_type(labels, path):
    X = np.array([[0.5], [0.6], [7.5], [7.6]])
    model = C45().fit(X, pd.Series(labels).repeat(2))
    save_model(model, path)
    np.testing.assert_array_equal(load_model(path).predict(X), model.predict(X), strict=True)


def test_prototypes_keep_the_whole_tables_scaling_and_name_their_rows(path):
    X, y = hostile_frame(2)
    table, kept, rows = learn_table(X, y), Selection.of([3, 10, 40, 77], [0, 1, 3]), new_rows(X, 2)
    save_prototypes(table, kept, kept.rows + 100, path)
    explained = load_model(path).explain(rows[table[kept].schema.names])
    nearest = (
        KNNClassifier()
        .learn(table[kept], Context())
        .voters(encode_table(table[kept].schema, rows), Context())
    )
    assert explained["prototype"].tolist() == (kept.rows[nearest.rows[:, 0]] + 100).tolist()
    assert explained["prediction"].tolist() == y[explained["prototype"] - 100].tolist()
    assert explained["reason"][3].startswith("like training row 103 (")


def test_a_selected_classifier_names_rows_of_the_whole_table(path):
    X, y = hostile_frame(2)
    save_model(SelectedClassifier(CNN()).fit(X, y), path)
    explained = load_model(path).explain(X)
    assert explained["prediction"].tolist() == y[explained["prototype"]].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_version_1_files_still_open(kind):
    assert load_model(STORED / f"{kind}.json").predict(stored_rows()).tolist() == stored_rows()[kind].tolist()


@pytest.mark.parametrize("estimator", MODELS.values(), ids=MODELS)
def test_a_model_needs_only_the_columns_that_it_reads(estimator, path):
    X, y = hostile_frame(1, 40)
    save_model(model := clone(estimator).fit(X, y), path)
    loaded, rows = load_model(path), new_rows(X, 1)
    read = [loaded.schema_.names[column] for column in loaded.columns_read()]
    whole = encode_table(loaded.schema_, rows, by_name=True)
    assert loaded.explain(rows[read]).equals(loaded.reasons(whole, Context()))
    assert loaded.predict(rows[read]).tolist() == model.predict(rows).tolist()


def test_absent_columns_are_named():
    model = load_model(STORED / "tree.json")
    with pytest.raises(InputError, match="'colour'"):
        model.predict(stored_rows().drop(columns="colour"))
    with pytest.raises(InputError, match="1 column"):
        model.predict([[1.0]])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (C45(), "not fitted"),
        (DummyClassifier(), "not DummyClassifier"),
        (SelectedClassifier(CNN(), DummyClassifier()).fit([[0.5], [1.5]], [0, 1]), "only around"),
    ],
)
def test_what_cannot_be_saved(model, message, path):
    with pytest.raises(InputError, match=message):
        save_model(model, path)
    assert not path.exists()


def test_a_file_is_not_replaced_unasked(path):
    path.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        save_model(load_model(STORED / "tree.json"), path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: re.sub(rb'"version": \d', b'"version": 99', content), "newer.*Upgrade"),
        (lambda content: content.replace(b"class 1", b"class 7"), "damaged: it has changed"),
        (lambda content: content[:200], "damaged: it is cut short"),
        (lambda content: b"", "not a tabsift model"),
        (lambda content: b"[" * 100_000, "not a tabsift model"),
        (pickle.dumps, "damaged"),
    ],
)
def test_damage_is_named(change, message, path):
    path.write_bytes(change((STORED / "tree.json").read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_absent_and_overlarge_files(path, monkeypatch):
    with pytest.raises(InputError, match="Cannot read"):
        load_model(path)
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        load_model(STORED / "tree.json")


def test_an_editor_may_reindent_the_file(path):
    document = json.loads((STORED / "list.json").read_bytes())
    path.write_text(json.dumps(document, indent=2, sort_keys=True), encoding="utf-8-sig", newline="\r\n")
    assert load_model(path).predict(stored_rows()).tolist() == stored_rows()["list"].tolist()


def slots(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from slots(child)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_mutated_files_work_or_get_a_clear_error(kind, path):
    """The checksum is made to fit, so that each field's own check is what is tested."""
    rng, content, rows, refused = random.Random(0), (STORED / f"{kind}.json").read_bytes(), stored_rows(), 0
    junk = [
        None,
        True,
        -1,
        0,
        1,
        2,
        10**6,
        10**400,
        1e-320,
        1e300,
        0.5,
        np.nan,
        "",
        "date",
        "int64",
        [],
        [0],
        {},
    ]
    for _ in range(250):
        document = json.loads(content)
        del document["checksum"]
        owner, key = rng.choice(list(slots(document)))
        owner[key] = rng.choice(junk)
        if rng.random() < 0.2:
            del owner[key]
        path.write_text(json.dumps(document | {"checksum": files.checksum(document)}))
        try:
            model = load_model(path)
            assert len(model.explain(rows)) == len(rows)
            assert kind == "prototypes" or (str(model.rules_) and model.to_sql())
        except InputError:
            refused += 1
    assert 100 < refused < 250
