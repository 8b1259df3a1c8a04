"""An account of how a file was read, as plain data."""

from dataclasses import asdict
from typing import Any

from tabsift.io.dataset import open_large
from tabsift.io.formats import display_name
from tabsift.io.grid import Cells
from tabsift.io.opening import read_source
from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.reading import Reading
from tabsift.io.sampled.sampling import plain_reading
from tabsift.io.source import Source
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table import Column, Kind
from tabsift.table.given import Given
from tabsift.table.learning import column_kinds
from tabsift.table.schema import Notation

_REASONS = {
    Kind.IDENTIFIER: "its values name rows; --categorical or --numeric keeps it",
    Kind.TEXT: "its values are phrases that seldom repeat; --categorical keeps it",
    Kind.GROUP: "it says which rows belong together; --group overrides it",
    Kind.WEIGHT: "it holds the rows' weights",
    Kind.CONSTANT: "its values do not vary",
    Kind.NESTED: "its cells hold lists or records",
    Kind.IGNORED: "--ignore or the file's own list of inputs leaves it out",
}


def describe(path: PathLike, options: ReadOptions) -> tuple[dict[str, Any], Source | None]:
    """Columns, classes and decisions, and the source. If there can be none, ``problem`` says why."""
    dataset = open_large(path, options)
    reading = None if dataset else Reading.of(path, options)
    found: dict[str, Any] = {"file": display_name(path), "n_rows": 0, "target": None, "target_reason": None}
    source: Source | None
    try:
        source = reading.source(reads_text=True) if reading else read_source(path, options, reads_text=True)
    except InputError as error:
        if dataset:
            reading = plain_reading(dataset, options)
        assert reading is not None
        source, grid = None, reading.grid
        kinds = column_kinds(frame := grid.frame(), Given.all_of(frame), reading.kinds)
        found |= {"classes": {}, "unlabelled": [], "problem": str(error)}
    else:
        table, schema, grid = source.table, source.table.schema, source.grid
        kinds = dict.fromkeys(source.ignored, Kind.IGNORED)
        kinds |= {c.name: c.kind for c in schema.columns} | {c.name: c.kind for c in schema.set_aside}
        kinds[source.target] = Kind.NUMBER if table.is_numeric else Kind.CATEGORY
        counts = [] if table.is_numeric else table.class_counts.tolist()
        found |= {
            "target": source.target,
            "target_reason": source.target_reason,
            "classes": dict(zip(map(str, schema.classes), counts, strict=True)),
            "unlabelled": source.unlabelled.tolist(),
            "problem": None,
        }
    found["n_rows"] = dataset.n_rows if dataset else grid.n_rows
    found["columns"] = [_column(c, kinds[c.name], c.name == found["target"]) for c in grid.columns]
    found["decisions"] = [asdict(decision) for decision in grid.decisions]
    return found, source


def value_range(cells: Cells, kind: Kind, *ends: Any) -> str:
    """The lowest and the highest of a column's numbers or dates, as its user writes them."""
    if kind is Kind.NUMBER and (cells.written.unit or cells.written.notation is not Notation.PLAIN):
        column = Column(cells.name, kind, 0, unit=cells.written.unit, notation=cells.written.notation)
        return " to ".join(map(column.show, ends)) + f" {column.unit}" * (column.unit not in ("", "%"))
    return " to ".join(
        f"{end:.10g}" if kind is Kind.NUMBER else str(end).removesuffix(" 00:00:00") for end in ends
    )


def _column(cells: Cells, kind: Kind, is_target: bool) -> dict[str, Any]:
    series = cells.values
    if cells.fault:
        summary = f"it {cells.fault}"
    elif not kind.is_feature:
        summary = _REASONS[kind] if series.count() else "it is empty"
    elif kind is Kind.CATEGORY:
        counts = series.value_counts()
        commonest = counts.index[counts > 0]
        summary = f"{counted(len(commonest), 'value')}: {listing(commonest.tolist(), 5)}"
    elif kind is Kind.ORDERED:
        summary = f"in order: {listing(series.cat.categories.tolist(), 5)}"
    else:
        summary = value_range(cells, kind, series.min(), series.max())
    return {
        "name": cells.name,
        "kind": str(kind),
        "role": "target" if is_target else "feature" if kind.is_feature else "set aside",
        "missing": int(series.isna().sum()),
        "summary": summary,
    }
