"""Predict every row of a large table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

import pandas as pd
import pyarrow as pa

from tabsift.io import ReadOptions
from tabsift.io.dataset import Dataset, Piece
from tabsift.io.formats import passed_over, write_blocks
from tabsift.io.formats.columnar import grid_of
from tabsift.io.grid import Cells, Grid, free_name
from tabsift.io.matching import ignored_names, match_grid, needed_names
from tabsift.io.output import PathLike
from tabsift.io.sampled import renumbered
from tabsift.rules.explaining import Explaining
from tabsift.runtime.context import Context
from tabsift.stream.scanning import scan
from tabsift.stream.tallies import Tally

#: Of probabilities, distances and numbers in an output.
DECIMALS = 6


def predict_dataset(
    model: Explaining,
    dataset: Dataset,
    options: ReadOptions,
    context: Context,
    output: PathLike | None = None,
    force: bool = False,
    keeps_answers: bool = False,
) -> tuple[Tally, Any]:
    """Write the table with its answers to `output`. With `keeps_answers`, give them as an Arrow table too."""
    tallies, kept = [], []

    def answered() -> Iterator[tuple[Piece, Any]]:
        shared = model, options, dataset.name
        results = scan(_predict_piece, shared, dataset.pieces, context, "Predicting")
        for piece, (answers, tally) in zip(dataset.pieces, results, strict=True):
            tallies.append(tally)
            kept.extend([answers] * keeps_answers)
            yield piece, answers

    def grids() -> Iterator[Grid]:
        for piece, answers in answered():
            ignored = ignored_names(options, dataset.schema.names) - {tallies[0].target}
            for positions, table in piece.blocks():
                grid = grid_of(table, positions, dataset.n_rows)
                columns = [column for column in grid.columns if column.name not in ignored]
                for name in answers.column_names:
                    cells = _written(answers[name].slice(positions[0] - piece.start, len(positions)))
                    columns.append(Cells(free_name(name, [column.name for column in columns]), cells))
                yield replace(grid, columns=columns)

    if output is None:
        for _ in answered():
            pass
    else:
        write_blocks(grids(), output, force, dataset.codec)
    tally = reduce(add, tallies)
    tally.decisions.extend(decision.sentence for decision in passed_over(dataset.others))
    return tally, pa.concat_tables(kept) if kept else None


def _predict_piece(shared: tuple[Explaining, ReadOptions, str], piece: Piece) -> tuple[Any, Tally]:
    model, options, name = shared
    schema, tables, tallies = model.schema_.take(model.columns_read()), [], []
    for positions, table in piece.blocks(needed_names(name, piece.schema.names, schema, options)):
        with renumbered(positions):
            source = match_grid(name, grid_of(table), schema, options)
        answers = model.reasons(model.widened(source.table), Context())
        tables.append(pa.table({name: _compact(cells) for name, cells in answers.items()}))
        tallies.append(Tally.of(answers["prediction"], source))
    return pa.concat_tables(tables), reduce(add, tallies)


def _compact(cells: pd.Series) -> Any:
    """A reason is stored once, however many rows it is given for."""
    if cells.dtype.kind in "iufb":
        return pa.array(cells, from_pandas=True)
    codes, values = pd.factorize(cells)
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32()), Cells.of("", values).stored)


def _written(cells: Any) -> Any:
    if pa.types.is_dictionary(cells.type):
        return cells.cast(cells.type.value_type).combine_chunks()
    return (
        pa.array(cells.to_numpy().round(DECIMALS), from_pandas=True)
        if cells.type == pa.float64()
        else cells.combine_chunks()
    )
