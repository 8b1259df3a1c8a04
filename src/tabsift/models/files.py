"""Save and load a model. A file holds data only, so opening one runs nothing."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tabsift.io import atomic_output
from tabsift.io.output import PathLike
from tabsift.joint import SelectedClassifier
from tabsift.models.fields import DamageError, require, typed
from tabsift.models.prototypes import PrototypeModel, needed_cells, read_prototypes, write_prototypes
from tabsift.models.rulesets import read_rules, write_rules
from tabsift.models.schemas import read_schema, write_schema
from tabsift.neighbors import KNNClassifier
from tabsift.registry import METHODS, Family
from tabsift.rules import RuleListRegressor, RuleModel
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.table import Kind, Selection, Table, Task

FORMAT = "tabsift model"
VERSION = 2
MAX_BYTES = 1_000_000_000

_RULE_METHODS = {name: method for name, method in METHODS.items() if method.family is Family.RULES}


def save_model(model: Any, path: PathLike, force: bool = False) -> None:
    """Write a fitted model as JSON, whole or not at all.

    Parameters
    ----------
    model
        A rule learner, a `KNNClassifier`, or a `SelectedClassifier` around one of those.
    path
        The file to write.
    force
        Replace a file that exists.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from tabsift import C45, make_loans
    >>> X, y, *_ = make_loans(200)
    >>> model = C45().fit(X, y)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(model, path := pathlib.Path(folder, "loans.json"))
    ...     bool((load_model(path).predict(X) == model.predict(X)).all())
    True
    """
    if not isinstance(model, RuleModel | KNNClassifier | SelectedClassifier):
        raise InputError(f"Only tabsift's rules and prototypes can be saved, not {type(model).__name__}.")
    if not hasattr(model, "schema_"):
        raise InputError(f"This {type(model).__name__} is not fitted yet. Call its fit() first.")
    source_rows = getattr(model, "source_rows_", None)
    if isinstance(model, SelectedClassifier):
        if model.encode != "auto" or not isinstance(model.estimator_, RuleModel | KNNClassifier):
            raise InputError(
                "A SelectedClassifier can be saved only around a KNNClassifier or a rule learner, "
                "and with encode='auto'."
            )
        model, source_rows = model.estimator_, model.selector_.sample_indices_
    if isinstance(model, KNNClassifier):
        rows = np.arange(model.table_.n_rows) if source_rows is None else source_rows
        weights = model.neighbors_.metric.weights
        table = needed_cells(model.table_, weights)
        schema, needed = table.schema, np.flatnonzero(weights)
        body = {
            "method": "prototypes",
            "prototypes": write_prototypes(table, int(model.n_neighbors), weights, rows),
        }
    else:
        schema, needed, body = model.schema_, model.columns_read(), _write_learner(model)

    document = {
        "format": FORMAT,
        "version": VERSION,
        "schema": write_schema(schema, set(needed.tolist())),
        **body,
    }
    document["checksum"] = checksum(document)
    content = json.dumps(document, ensure_ascii=False, allow_nan=False).encode()
    _check_size(path, len(content))
    with atomic_output(path, force) as partial:
        partial.write_bytes(content + b"\n")


def save_prototypes(
    table: Table, selection: Selection, source_rows: ArrayLike, path: PathLike, force: bool = False
) -> None:
    """Save a selection as a 1-NN model with the whole table's scaling. `source_rows` name the rows kept."""
    model = PrototypeModel().learn(table[selection], Context())
    model.source_rows_ = np.asarray(source_rows, dtype=np.intp)
    save_model(model, path, force)


def load_model(path: PathLike) -> RuleModel | PrototypeModel:
    """Read a model file, of any version up to this release's.

    Parameters
    ----------
    path
        A file that `save_model`, ``tabsift rules --model`` or ``tabsift select --model`` wrote.

    Returns
    -------
    estimator
        A fitted estimator that finds its columns by name, and has ``explain``.
        `save_model` has an example.
    """
    try:
        _check_size(path, Path(path).stat().st_size)
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if FORMAT.encode() in content[:100]:
            raise _damaged(path, "it is cut short or garbled") from error
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f"{path} is not a tabsift model, or is damaged. "
            "`tabsift rules --model` and `tabsift select --model` write one."
        )
    try:
        if typed(document["version"], int) > VERSION:
            raise InputError(
                f"{path} has format version {document['version']}, which is newer than this tabsift reads "
                f"({VERSION}). Upgrade tabsift."
            )
        require(document["version"] > 0, "its version is unknown")
        require(document.pop("checksum") == checksum(document), "it has changed since it was saved")
        model = _read_model(document)
        read = model.schema_.take(model.columns_read()).columns
        require(all(c.levels for c in read if c.kind is Kind.ORDERED), "an ordered column has no levels")
        return model
    except DamageError as error:
        raise _damaged(path, str(error)) from error
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise _damaged(path, "a field is absent or malformed") from error


def checksum(document: dict[str, Any]) -> str:
    """Of the content alone, so that spacing and the order of keys may change."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _write_learner(model: RuleModel) -> dict[str, Any]:
    class_name = "RuleList" if type(model) is RuleListRegressor else type(model).__name__
    names = [name for name, method in _RULE_METHODS.items() if method.class_name == class_name]
    if not names:
        raise InputError(f"Only tabsift's own rule learners can be saved, not {type(model).__name__}.")
    given = {
        name: v.item() if isinstance(v, np.generic) else v for name, v in model.get_params(deep=False).items()
    }
    parameters = {
        name: value
        for name, value in given.items()
        if name != "n_jobs" and isinstance(value, str | int | float)
    }
    return {"method": names[0], "parameters": parameters, "rules": write_rules(model.rules_)}


def _read_model(document: dict[str, Any]) -> RuleModel | PrototypeModel:
    schema = read_schema(document["schema"])
    if document["method"] == "prototypes":
        return read_prototypes(document["prototypes"], schema)
    model: RuleModel = _RULE_METHODS[document["method"]].estimator_class()
    if schema.target.task is Task.NUMBERS:
        require(document["rules"]["policy"] == "rates", "these rules cannot give numbers")
        model = RuleListRegressor()
    # The parameters only say how the rules were found, so one that no longer exists is no obstacle.
    known = model.get_params(deep=False).keys() - {"n_jobs"}
    model.set_params(**{name: v for name, v in typed(document["parameters"], dict).items() if name in known})
    model.schema_, model.rules_, model.findings_ = schema, read_rules(document["rules"], schema), []
    return model


def _check_size(path: PathLike, n_bytes: int) -> None:
    if n_bytes >= MAX_BYTES:
        raise InputError(f"{path} takes more than {MAX_BYTES / 1e9:g} GB, which is the limit for a model.")


def _damaged(path: PathLike, why: str) -> InputError:
    return InputError(f"The model file {path} is damaged: {why}. Restore a copy, or train the model again.")
