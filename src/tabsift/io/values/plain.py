"""Columns of plain numbers, which most are. They are read many at a time, and need no further thought."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io.grid import Cells
from tabsift.io.values.missing import marked_missing
from tabsift.runtime.arrays import Values
from tabsift.table.kinds import LONGEST_EXACT
from tabsift.table.values.readings import matches

_BATCH_CELLS = 100_000
#: The rows that show which columns are worth trying, and how those mark their gaps.
_FIRST_ROWS, _SAMPLE_ROWS = 3, 500
_LONGEST_WHOLE = 15


class Plain(NamedTuple):
    """A column's numbers, the spellings of its gaps, and whether it proves a decimal point."""

    numbers: Values
    markers: tuple[str, ...]
    has_point: bool


def read_plain_numbers(columns: Sequence[Cells], missing: Sequence[str] | None) -> dict[str, Plain]:
    """Those of these columns of text that hold numbers which can be read in only one way."""
    if not columns or not (n_rows := len(columns[0].stored)):
        return {}
    first = pa.concat_arrays([column.stored[:_FIRST_ROWS] for column in columns]).fill_null("")
    hopeful = matches(first, r"-?[\d.]+(?:[eE][+-]?\d+)?") | marked_missing(first, missing)
    tried = [columns[at] for at in np.flatnonzero(hopeful.reshape(len(columns), -1).all(axis=1))]
    size = max(1, _BATCH_CELLS // n_rows)
    batches = [tried[start : start + size] for start in range(0, len(tried), size)]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return {
            name: plain
            for read in pool.map(lambda b: list(_read(b, missing)), batches)
            for name, plain in read
        }


def _read(columns: Sequence[Cells], missing: Sequence[str] | None) -> Iterator[tuple[str, Plain]]:
    text = columns[0].stored if len(columns) == 1 else pa.concat_arrays([column.stored for column in columns])
    text = text.fill_null("") if text.null_count else text
    shape = len(columns), len(columns[0].stored)
    offsets = np.frombuffer(text.buffers()[1], np.int32, len(text) + 1, 4 * text.offset)
    starts, ends = offsets[:-1], offsets[1:]
    lengths = ends - starts
    if offsets[0] == offsets[-1]:
        return
    letters = np.frombuffer(text.buffers()[2], np.uint8)
    # A number ends in a digit, and a gap's marker hardly ever does.
    is_gap = (letters.take(ends - 1) - np.uint8(ord("0")) > 9) | (lengths == 0)
    gaps = text.filter(is_gap) if is_gap.any() else None
    try:
        if gaps is not None:
            if not marked_missing(gaps.unique(), missing).all():
                raise pa.ArrowInvalid
            valid = pa.py_buffer(np.packbits(~is_gap, bitorder="little"))
            text = pa.StringArray.from_buffers(len(text), pa.py_buffer(offsets), text.buffers()[2], valid)
        numbers = text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True).reshape(shape)
    except pa.ArrowInvalid:
        if len(columns) > 1:
            yield from _read(columns[: len(columns) // 2], missing)
            yield from _read(columns[len(columns) // 2 :], missing)
        return

    is_gap = is_gap.reshape(shape)
    n_gaps = np.zeros(shape[0], np.intp) if gaps is None else is_gap.sum(axis=1)
    has_point = _prove_a_point(text, numbers)
    usable = has_point.copy()
    if not has_point.all():
        # Leading zeros and long runs of digits are codes, and 1.000 may be a thousand.
        longer = np.flatnonzero(lengths > 1)
        sizes, fourth_last = lengths[longer], letters.take(ends[longer] - 4, mode="clip")
        are_codes = (letters.take(starts[longer]) == ord("0")) | (sizes > _LONGEST_WHOLE)
        is_odd = are_codes | ((sizes > 4) & (fourth_last == ord(".")))
        usable |= np.bincount(longer[is_odd] // shape[1], minlength=shape[0]) == 0
    usable &= n_gaps < shape[1]
    are_integers = (numbers == np.floor(numbers)).all(axis=1)
    last_gaps = n_gaps.cumsum()
    for index in np.flatnonzero(usable).tolist():
        values, markers = numbers[index], ()
        if n_gaps[index] and gaps is not None:
            markers = tuple(gaps[last_gaps[index] - n_gaps[index] : last_gaps[index]].unique().to_pylist())
        elif are_integers[index] and max(values.max(), -values.min()) < LONGEST_EXACT:
            values = values.astype(np.int64)
        yield columns[index].name, Plain(values, markers, bool(has_point[index]))


def _prove_a_point(text: Any, numbers: Any) -> Any:
    """For each column, whether an early cell has a point that cannot be a thousands mark."""
    n_columns, n_rows = numbers.shape
    head = numbers[:, :_SAMPLE_ROWS]
    if n_rows > _SAMPLE_ROWS:
        text = text.take((n_rows * np.arange(n_columns)[:, None] + np.arange(_SAMPLE_ROWS)).ravel())
    points = np.asarray(pc.find_substring(text, ".").fill_null(-1)).reshape(head.shape)
    decimals = np.asarray(pc.binary_length(text).fill_null(0)).reshape(head.shape) - points - 1
    return ((points >= 0) & ((decimals != 3) | (np.abs(head) < 1) | (np.abs(head) >= 1000))).any(axis=1)
