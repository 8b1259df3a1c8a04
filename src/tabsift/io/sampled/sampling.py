"""Draw the sample of a large table: labelled rows, in whole units, with every class.

A first, plain sample shows what the columns are, and so which rows belong together.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tabsift.io.dataset import Block, Dataset
from tabsift.io.formats import passed_over
from tabsift.io.formats.columnar import grid_of
from tabsift.io.grid import Decision, Origin, find_name
from tabsift.io.options import ReadOptions
from tabsift.io.reading import Reading
from tabsift.io.sampled.decoding import Decoder, renumbered
from tabsift.io.sampled.keys import Units, uniform
from tabsift.io.sampled.source import SampledSource
from tabsift.io.source import Source
from tabsift.runtime.arrays import Ints, Mask
from tabsift.table import Kind, Table, Task
from tabsift.table.task import MAX_CLASSES, infer_task

#: A rare class is given so many rows of the sample, if it has them.
_CLASS_ROWS = 30
#: A unit that would fill this share of the sample is thinned, and not taken whole or left out.
_LARGE_SHARE, _FEWEST_LARGE = 0.01, 10
#: Where more rows than this are equal by chance, equal rows do not belong together.
_MOST_CHANCE = 0.01


def read_sample(dataset: Dataset, options: ReadOptions, reads_text: bool, including: Ints) -> SampledSource:
    """The source of a large table. Its sample also holds the rows `including`."""
    size, seed = dataset.sample_size(options), options.seed

    def by_chance(rows: Ints) -> Mask:
        return uniform(rows, seed) < size / dataset.n_rows

    reason = "you named it"
    if options.target is None:
        labels, reason = plain_reading(dataset, options).labels()
        target = str(labels.name)
    else:
        target = find_name(options.target, dataset.schema.names, "column")
    examples = _examples(dataset, target, seed)
    pilot = _draw(dataset, lambda block: by_chance(block.positions), np.sort(examples["row"]))
    with renumbered(pilot.positions):
        reading = _reading(dataset, pilot, replace(options, target=target))
    task = options.task or _task(reading, by_chance(pilot.positions))
    reading = replace(reading, options=replace(reading.options, task=task))
    first = _source(reading, pilot, reads_text)
    unlabelled = _census(dataset, first.table, options)[0]
    share = size / (dataset.n_rows - len(unlabelled))
    units = _units(first, pilot, size, size / dataset.n_rows, options)
    task = first.table.schema.target.task
    del pilot, reading, first

    def is_drawn(block: Block) -> Mask:
        return (units.lots(block, seed) < share) & ~block.among(unlabelled)

    sample = _draw(dataset, is_drawn, including)
    if task is Task.CLASSES:
        sample = _with_every_class(dataset, sample, target, examples)
    with renumbered(sample.positions):
        reading = _reading(dataset, sample, replace(options, target=target, task=task))
    source = _source(reading, sample, reads_text)
    unlabelled, class_counts = _census(dataset, source.table, options)
    remembered = {name: value for name, value in source.remembered.items() if name != "task" or options.task}
    known: dict[str, Any] = vars(source) | {
        "unlabelled": unlabelled,
        "remembered": remembered,
        "target_reason": reason,
    }
    return SampledSource(
        **known, dataset=dataset, options=options, sample=sample, units=units, census=class_counts
    )


def plain_reading(dataset: Dataset, options: ReadOptions) -> Reading:
    """A sample in which every row has the same chance, before its target is judged."""
    share = dataset.sample_size(options) / dataset.n_rows
    sample = _draw(dataset, lambda block: uniform(block.positions, options.seed) < share)
    with renumbered(sample.positions):
        return _reading(dataset, sample, options)


def _draw(dataset: Dataset, is_drawn: Callable[[Block], Mask], including: Ints | None = None) -> Block:
    parts = []
    for block in dataset.blocks():
        chosen = is_drawn(block) if including is None else is_drawn(block) | block.among(including)
        parts.append(block.take(np.flatnonzero(chosen)))
    positions, table = Block.joined(parts)
    del parts
    table = table.combine_chunks()
    pa.default_memory_pool().release_unused()
    return Block(positions, table)


def _reading(dataset: Dataset, block: Block, options: ReadOptions) -> Reading:
    grid = grid_of(block.table, block.positions, dataset.n_rows)
    grid.origin, grid.partitions = Origin("parquet", b""), dataset.partition_names
    grid.decisions = [Decision("format", "parquet", "--input-format"), *passed_over(dataset.others)]
    return Reading.of_grid(dataset.name, grid, options)


def _source(reading: Reading, block: Block, reads_text: bool) -> Source:
    with renumbered(block.positions[reading.labels()[0].notna()]):
        source = reading.source(reads_text)
    positions = block.positions[source.positions]
    table = replace(source.table, rows=replace(source.table.rows, positions=positions))
    return replace(source, table=table, positions=positions)


def _task(reading: Reading, is_fair: Mask) -> Task | None:
    """From the fair rows alone. The examples overstate rare values, which makes counts look like classes."""
    labels = reading.labels()[0]
    rows = is_fair & labels.notna().to_numpy()
    if labels[rows].nunique() < 2 or labels.name in reading.kinds:
        return None
    usable = (
        n for n in reading.grid.names if n != labels.name and reading.kinds.get(n, Kind.NUMBER).is_feature
    )
    return infer_task(labels[rows], reading.grid.frame(usable)[rows])


def _examples(dataset: Dataset, target: str, seed: int) -> pd.DataFrame:
    """A few random rows for each value of the target, as ``row``, with their ``value`` as a key.

    It stops once there are more values than a target of classes can have.
    """
    kept: list[pd.DataFrame] = []
    units = Units([target])
    for block in dataset.blocks([target]):
        rows = pd.DataFrame({"value": units.keys(block), "row": block.positions}).query("value < 0")
        rows = pd.concat([*kept, rows.assign(lot=uniform(rows["row"].to_numpy(), seed))])
        kept = [rows.sort_values("lot").groupby("value").head(_CLASS_ROWS)]
        if kept[0]["value"].nunique() > 10 * MAX_CLASSES:
            return kept[0].head(10 * MAX_CLASSES)
    return kept[0]


def _with_every_class(dataset: Dataset, sample: Block, target: str, examples: pd.DataFrame) -> Block:
    held = pd.Series(Units([target]).keys(sample)).value_counts()
    others = examples[~examples["row"].isin(sample.positions)]
    wanted = others.groupby("value").cumcount() + others["value"].map(held).fillna(0) < _CLASS_ROWS
    if not wanted.any():
        return sample
    both = Block.joined([sample, dataset.take(np.sort(others["row"][wanted]))])
    return both.take(np.argsort(both.positions))


def _census(dataset: Dataset, sample: Table, options: ReadOptions) -> tuple[Ints, Ints]:
    """The rows of the whole table that have no label, and the size of each class."""
    decode = Decoder(sample.schema.take(np.empty(0, np.intp)), options)
    unlabelled, counts = [], np.zeros(sample.n_classes, np.intp)
    for block in dataset.blocks(decode.names):
        table = decode(block)
        unlabelled.append(np.delete(block.positions, table.rows.positions - block.positions[0]))
        counts += 0 if table.is_numeric else table.class_counts
    return np.concatenate(unlabelled), counts


def _units(first: Source, pilot: Block, size: int, share: float, options: ReadOptions) -> Units:
    """Rows belong together by their group, or else by being equal, unless chance makes many equal."""
    table = first.table
    names = [table.rows.group_name] if table.rows.group_name else table.schema.names
    if not table.rows.group_name:
        equal, copies = table.first_equal, table.rows.copies
        repeats = [0 if ids is None else len(ids) - len(np.unique(ids)) for ids in (equal, copies)]
        if options.no_copies or repeats[0] - repeats[1] > _MOST_CHANCE * table.n_rows:
            return Units()
    keys, counts = np.unique(Units(names).keys(pilot), return_counts=True)
    return Units(names, keys[counts >= max(_FEWEST_LARGE, _LARGE_SHARE * size * share)])
