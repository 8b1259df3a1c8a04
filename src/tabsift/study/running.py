"""Run a study: lay out its cells, reuse the stored ones, and send the rest to cores or a cluster."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import fields, replace
from itertools import product
from pathlib import Path
from typing import Any

import tabsift
from tabsift.io import ReadOptions
from tabsift.io.output import PathLike
from tabsift.learners import describe_learner
from tabsift.registry import spelling
from tabsift.runtime.cluster import run_on_cluster
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted, suggestion
from tabsift.study.cell import Cell, noise_levels, run_cell
from tabsift.study.cores import run_on_cores
from tabsift.study.entrants import downstream_learner, gather_methods, is_reduction, like_groups
from tabsift.study.identity import digest, estimator_digest, table_digest
from tabsift.study.plans import read_plan
from tabsift.study.protocol import Protocol
from tabsift.study.results import Study
from tabsift.study.store import Store, open_store
from tabsift.study.tables import gather_tables
from tabsift.table import Table

_DEFAULTS = {"methods": (), "noise": 0, "flips": "uniform", "folds": 10, "seed": 0}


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
    levels = noise_levels(settings["noise"])
    reading = reading if settings.get("copies", True) else replace(reading, no_copies=True)
    by_table = {name: _with(reading, changes) for name, changes in settings.get("reading", {}).items()}
    tables = gather_tables(settings["tables"], lambda path, name: read(path, by_table.get(name, reading)))
    for name in by_table.keys() - tables.keys():
        raise InputError(f"The plan says how to read {name!r}, which is no table. {suggestion(name, tables)}")
    numeric = _are_numeric(tables)
    if numeric and settings["flips"] == "one-way":
        raise InputError("Only classes can be flipped one-way. A number is replaced by another row's.")
    classifier = downstream_learner(settings.get("classifier", "boosting" if numeric else "1nn"), numeric)
    scoring = settings.get("metric")
    protocol = Protocol(settings["flips"], settings["folds"], settings["seed"], classifier, scoring)
    methods = gather_methods(settings["methods"], settings["parameters"], protocol, numeric)
    metric = protocol.metric(next(iter(tables.values())))
    for name, table in tables.items():
        if len(protocol.folds_of(table)) < protocol.folds:
            parts = (
                "times" if table.rows.times is not None else "rows" if table.rows.groups is None else "groups"
            )
            raise InputError(f"Table {name!r} has too few {parts} for {protocol.folds} folds.")

    folder = None if out is None else Path(out).expanduser()
    with open_store(folder, force) as store:
        cells = _run_cells(tables, methods, levels, protocol, store, context)
    described = {
        "flips": protocol.flips,
        "folds": int(protocol.folds),
        "seed": int(protocol.seed),
        "classifier": describe_learner(classifier),
        "task": "numbers" if numeric else "classes",
        "metric": metric.name,
        "error": metric.loss_words,
        "methods": {name: " ".join(repr(estimator).split()) for name, estimator in methods.items()},
        "version": tabsift.__version__,
    }
    study = Study.of(cells, like_groups(methods), described)
    if folder is not None:
        study.save(folder)
    return study


def _are_numeric(tables: Mapping[str, Table]) -> bool:
    example = {table.is_numeric: name for name, table in tables.items()}
    if len(example) > 1:
        raise InputError(
            f"The target of {example[True]!r} holds numbers and that of {example[False]!r} classes, "
            "and no one metric ranks both. Study them apart, or give --task."
        )
    return True in example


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
    scoring = () if protocol.scoring is None else (estimator_digest(protocol.scoring),)
    method_keys = {
        name: estimator_digest([estimator, protocol.classifier] if is_reduction(estimator) else estimator)
        for name, estimator in methods.items()
    }
    cells, calls, pending = [], [], []
    for table_name, table in tables.items():
        shared, table_key = (table, protocol), table_digest(table)
        for noise, method, fold in product(levels, methods, range(protocol.folds)):
            key = digest(common, table_key, method_keys[method], noise, fold, *scoring)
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
