"""Run a study: lay out its cells, reuse the stored ones, and send the rest to cores or a cluster."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import fields, replace
from itertools import product
from pathlib import Path
from typing import Any

import tabsift
from tabsift.estimators.constraints import N_JOBS
from tabsift.io import ReadOptions, read_source
from tabsift.io.output import PathLike
from tabsift.learners import describe_learner
from tabsift.registry import spelling
from tabsift.runtime.cluster import run_on_cluster
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted, suggestion
from tabsift.study.cell import Cell, Protocol, noise_levels, run_cell
from tabsift.study.cores import run_on_cores
from tabsift.study.entrants import downstream_classifier, gather_methods, is_reduction, like_groups
from tabsift.study.identity import digest, estimator_digest, table_digest
from tabsift.study.plans import read_plan
from tabsift.study.results import Study
from tabsift.study.store import Store, open_store
from tabsift.study.tables import gather_tables
from tabsift.table import Table

_DEFAULTS = {"methods": (), "noise": 0, "flips": "uniform", "folds": 10, "seed": 0, "classifier": "1nn"}


def run_study(
    tables: Any = (),
    methods: Any = None,
    *,
    noise: float | Sequence[float] | None = None,
    flips: str | None = None,
    folds: int | None = None,
    classifier: Any = None,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    random_state: int | None = None,
    plan: PathLike | None = None,
    out: PathLike | None = None,
    force: bool = False,
    n_jobs: int | None = -1,
    client: Any = None,
) -> Study:
    """Compare methods on tables by stratified validation, with wrong labels put into the training rows.

    Every method meets the same folds and the same flips. Test rows keep their labels, and ranges and
    categories are learned without them. An argument left at ``None`` takes the plan's value, if any.

    Parameters
    ----------
    tables
        A file, a folder, a list of them, or a mapping from names to files or to ``(X, y)`` pairs.
    methods
        A list, or a mapping from names of your choice. Each is a method's name, ``"none"``, ``"random"``,
        or an estimator: one of tabsift's, an imbalanced-learn sampler, or a scikit-learn feature selector
        or classifier.
    noise
        The shares of training labels to flip. The default is 0.
    flips
        ``"uniform"``, the default, or ``"one-way"``.
    folds
        The default is 10.
    classifier
        Learns from what each selector keeps: an estimator or a name, by default ``"1nn"``.
    parameters
        Values by method and parameter name, as in ``{"random": {"rows": 0.05}}``.
    random_state
        Seeds the folds, the flips and the methods. The default is 0.
    plan
        A TOML file, or ``"rofs"`` or ``"irbasir"`` with their folder as `tables`.
    out
        A folder for ``results.csv``, the report, and finished cells, from which a broken study resumes.
    force
        Replace files in `out` that no study wrote.
    n_jobs
        Cores; the default is all.
    client
        A Dask client, whose workers then run the cells.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(200, noise=0)
    >>> study = run_study({"loans": (loans.X, loans.y)}, ["none", "enn"], noise=0.2, folds=3, n_jobs=1)
    >>> len(study.results), bool(study.means.loc[(0.2, "enn"), "flips_kept"] < 0.5)
    (6, True)
    """
    N_JOBS.check("n_jobs", n_jobs)
    given = {"tables": tables, "methods": methods, "noise": noise, "flips": flips, "folds": folds}
    given |= {"classifier": classifier, "parameters": parameters, "seed": random_state}
    return conduct(given, plan, out, force, Context(n_jobs, client), ReadOptions(), _read)


def _read(path: PathLike, options: ReadOptions) -> Table:
    return read_source(path, options).table


def conduct(
    given: Mapping[str, Any],
    plan: PathLike | None,
    out: PathLike | None,
    force: bool,
    context: Context,
    reading: ReadOptions,
    read: Callable[[PathLike, ReadOptions], Table],
) -> Study:
    """Check everything, then run the study. `given` holds settings under a plan's names, and overrides it."""
    settings = _settings(given, plan)
    classifier, levels = downstream_classifier(settings["classifier"]), noise_levels(settings["noise"])
    protocol = Protocol(settings["flips"], settings["folds"], settings["seed"], classifier)
    methods = gather_methods(settings["methods"], settings["parameters"], classifier)
    by_table = {name: _with(reading, changes) for name, changes in settings.get("reading", {}).items()}
    tables = gather_tables(settings["tables"], lambda path, name: read(path, by_table.get(name, reading)))
    for name in by_table.keys() - tables.keys():
        raise InputError(f"The plan says how to read {name!r}, which is no table. {suggestion(name, tables)}")
    for name, table in tables.items():
        if table.n_rows < protocol.folds:
            raise InputError(
                f"Table {name!r} has {counted(table.n_rows, 'row')}, too few for {protocol.folds} folds."
            )

    folder = None if out is None else Path(out).expanduser()
    with open_store(folder, force) as store:
        cells = _run_cells(tables, methods, levels, protocol, store, context)
    described = {
        "flips": protocol.flips,
        "folds": int(protocol.folds),
        "seed": int(protocol.seed),
        "classifier": describe_learner(classifier),
        "methods": {name: " ".join(repr(estimator).split()) for name, estimator in methods.items()},
        "version": tabsift.__version__,
    }
    study = Study.of(cells, like_groups(methods), described)
    if folder is not None:
        study.save(folder)
    return study


def _settings(given: Mapping[str, Any], plan: PathLike | None) -> dict[str, Any]:
    """What was given, over the plan, over the defaults."""
    planned: dict[str, Any] = {} if plan is None else read_plan(plan, given["tables"])
    settings = _DEFAULTS | planned | {name: value for name, value in given.items() if value is not None}
    parameters = planned.get("parameters", {})
    if given["methods"] is not None:  # Choosing some of a plan's methods leaves the others' parameters idle.
        idle = set(map(spelling, planned.get("methods", ()))) - set(map(spelling, given["methods"]))
        parameters = {name: values for name, values in parameters.items() if spelling(name) not in idle}
    for name, values in (given["parameters"] or {}).items():
        parameters[name] = parameters.get(name, {}) | dict(values)
    return settings | {"tables": planned.get("tables", given["tables"]), "parameters": parameters}


def _with(reading: ReadOptions, changes: Mapping[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    for name in changes.keys() - set(known):
        raise InputError(f"The plan has an unknown reading option {name!r}. {suggestion(name, known)}")
    return replace(reading, **changes)


def _run_cells(
    tables: dict[str, Table],
    methods: dict[str, Any],
    levels: list[float],
    protocol: Protocol,
    store: Store,
    context: Context,
) -> list[dict[str, Any]]:
    """Every cell's place and measurements. Failures are not stored, so the next run tries them again."""
    common = tabsift.__version__, protocol.flips, int(protocol.folds), int(protocol.seed)
    method_keys = {
        name: estimator_digest([estimator, protocol.classifier] if is_reduction(estimator) else estimator)
        for name, estimator in methods.items()
    }
    cells, calls, pending = [], [], []
    for table_name, table in tables.items():
        shared, table_key = (table, protocol), table_digest(table)
        for noise, method, fold in product(levels, methods, range(protocol.folds)):
            key = digest(common, table_key, method_keys[method], noise, fold)
            stored = store.get(key)
            cells.append(
                {"table": table_name, "method": method, "noise": noise, "fold": fold, **(stored or {})}
            )
            if stored is None:
                calls.append((shared, Cell(methods[method], noise, fold)))
                pending.append((key, cells[-1]))
    if reused := len(cells) - len(calls):
        context.note(f"Reused {reused:,} of {counted(len(cells), 'cell')} from an earlier run.")

    if context.client is None:
        outcomes = run_on_cores(context.threads, run_cell, calls)
    else:
        outcomes = run_on_cluster(context.client, run_cell, calls)
    with closing(outcomes), context.progress("Running the study", len(calls)) as advance:
        for position, measures in outcomes:
            key, cell = pending[position]
            cell.update(measures)
            if "failure" not in measures:
                store.put(key, measures)
            advance()
    return cells
