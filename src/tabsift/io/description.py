"""An account of how a file was read, as plain data."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.reading import Reading
from tabsift.io.source import Source
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table import Kind
from tabsift.table.learning import infer_kinds

_REASONS = {
    Kind.IDENTIFIER: "its values name rows; --categorical or --numeric keeps it",
    Kind.TEXT: "its values are phrases that seldom repeat; --categorical keeps it",
    Kind.GROUP: "it says which rows belong together; --group overrides it",
    Kind.WEIGHT: "it holds the rows' weights",
    Kind.CONSTANT: "its values do not vary",
    Kind.IGNORED: "--ignore or the file's own list of inputs leaves it out",
}


def describe(path: PathLike, options: ReadOptions) -> tuple[dict[str, Any], Source | None]:
    """Columns, classes and decisions, and the source. If there can be none, ``problem`` says why."""
    reading = Reading.of(path, options)
    frame = reading.grid.frame()
    found: dict[str, Any] = {
        "file": reading.name,
        "n_rows": len(frame),
        "target": None,
        "target_reason": None,
    }
    source: Source | None
    try:
        source = reading.source()
    except InputError as error:
        source = None
        kinds = dict(infer_kinds(frame, reading.kinds))
        found |= {"classes": {}, "unlabelled": [], "problem": str(error)}
    else:
        table, schema = source.table, source.table.schema
        kinds = {source.target: Kind.NUMBER if table.is_numeric else Kind.CATEGORY} | {
            c.name: c.kind for c in schema.columns
        }
        kinds |= {column.name: column.kind for column in schema.set_aside}
        found |= {
            "target": source.target,
            "target_reason": source.target_reason,
            "classes": dict(
                zip(
                    map(str, schema.classes),
                    [] if table.is_numeric else table.class_counts.tolist(),
                    strict=True,
                )
            ),
            "unlabelled": source.unlabelled.tolist(),
            "problem": None,
        }
    found["columns"] = [_column(frame[name], kinds[name], name == found["target"]) for name in frame]
    found["decisions"] = [asdict(decision) for decision in reading.grid.decisions]
    return found, source


def _column(series: pd.Series, kind: Kind, is_target: bool) -> dict[str, Any]:
    if not kind.is_feature:
        summary = _REASONS[kind] if series.count() else "it is empty"
    elif kind is Kind.CATEGORY:
        counts = series.value_counts()
        commonest = counts.index[counts > 0]
        summary = f"{counted(len(commonest), 'value')}: {listing(commonest.tolist(), 5)}"
    else:
        ends = series.min(), series.max()
        summary = " to ".join(
            f"{end:.10g}" if kind is Kind.NUMBER else str(end).removesuffix(" 00:00:00") for end in ends
        )
    return {
        "name": series.name,
        "kind": str(kind),
        "role": "target" if is_target else "feature" if kind.is_feature else "set aside",
        "missing": int(series.isna().sum()),
        "summary": summary,
    }
