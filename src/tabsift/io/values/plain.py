"""Columns of plain numbers, which most are. They are read many at a time, and need no further thought."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io.grid import Cells
from tabsift.io.threads import in_threads
from tabsift.io.values.missing import marked_missing
from tabsift.runtime.arrays import Floats, Mask, Values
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
    tried = [columns[at] for at in np.flatnonzero(hopeful.reshape(len(columns), -1).all(axis=1)).tolist()]
    size = max(1, _BATCH_CELLS // n_rows)
    batches = [tried[start : start + size] for start in range(0, len(tried), size)]
    return dict(chain(*in_threads(lambda batch: list(_read(batch, missing)), batches)))


def _read(columns: Sequence[Cells], missing: Sequence[str] | None) -> Iterator[tuple[str, Plain]]:
    text = columns[0].stored if len(columns) == 1 else pa.concat_arrays([column.stored for column in columns])
    text = text.fill_null("") if text.null_count else text
    spelled, shape = _Bytes(text), (len(columns), len(columns[0].stored))
    if not spelled.lengths.any():
        return
    is_gap = spelled.gaps()
    gaps = text.filter(is_gap) if is_gap.any() else text[:0]
    try:
        if len(gaps) and not marked_missing(gaps.unique(), missing).all():
            raise pa.ArrowInvalid
        numbers = spelled.numbers(is_gap).reshape(shape)
    except pa.ArrowInvalid:
        if len(columns) > 1:
            yield from _read(columns[: len(columns) // 2], missing)
            yield from _read(columns[len(columns) // 2 :], missing)
        return

    n_gaps = is_gap.reshape(shape).sum(axis=1) if len(gaps) else np.zeros(len(columns), np.intp)
    has_point = np.zeros(len(columns), bool) if spelled.are_digits else _prove_a_point(text, numbers)
    usable = has_point if has_point.all() else has_point | ~spelled.doubtful().reshape(shape).any(axis=1)
    last_gaps = n_gaps.cumsum()
    for at in np.flatnonzero(usable & (n_gaps < shape[1])).tolist():
        values, markers = numbers[at], ()
        if n_gaps[at]:
            markers = tuple(gaps[last_gaps[at] - n_gaps[at] : last_gaps[at]].unique().to_pylist())
        elif values.dtype.kind == "f" and are_whole(values[:_SAMPLE_ROWS]) and are_whole(values):
            values = values.astype(np.int64)
        yield columns[at].name, Plain(values, markers, bool(has_point[at]))


def are_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all() and (np.abs(values) < LONGEST_EXACT).all())


class _Bytes:
    """An Arrow array of text as NumPy sees it. Its tests are several times as fast as regular expressions."""

    def __init__(self, text: Any) -> None:
        self.offsets = np.frombuffer(text.buffers()[1], np.int32, len(text) + 1, 4 * text.offset)
        self.lengths = np.diff(self.offsets)
        self.buffer = text.buffers()[2] or pa.py_buffer(b"")
        self.letters = np.frombuffer(self.buffer, np.uint8)
        used = self.letters[self.offsets[0] : self.offsets[-1]]
        self.has_words = used.max(initial=0) > ord("9")
        self.are_digits = not self.has_words and used.min(initial=255) >= ord("0")

    def gaps(self) -> Mask:
        """A number ends in a digit, and a gap's marker hardly ever does."""
        is_empty = self.lengths == 0
        return is_empty | (self.letters.take(self.offsets[1:] - 1) > ord("9")) if self.has_words else is_empty

    def numbers(self, is_gap: Mask) -> Values:
        valid = pa.py_buffer(np.packbits(~is_gap, bitorder="little")) if is_gap.any() else None
        text = pa.StringArray.from_buffers(len(is_gap), pa.py_buffer(self.offsets), self.buffer, valid)
        is_whole = self.are_digits and valid is None and self.lengths.max() <= _LONGEST_WHOLE
        return text.cast("int64" if is_whole else "float64").to_numpy(zero_copy_only=False, writable=True)

    def doubtful(self) -> Mask:
        """Leading zeros and long runs of digits are codes, and 1.000 may be a thousand."""
        longest, found = self.lengths.max(), self.lengths > _LONGEST_WHOLE
        if longest > 1:
            found |= (self.letters.take(self.offsets[:-1], mode="clip") == ord("0")) & (self.lengths > 1)
        if longest > 4 and not self.are_digits:
            found |= (self.letters.take(self.offsets[1:] - 4, mode="clip") == ord(".")) & (self.lengths > 4)
        return found


def _prove_a_point(text: Any, numbers: Any) -> Any:
    """For each column, whether an early cell has a point that cannot be a thousands mark."""
    n_columns, n_rows = numbers.shape
    head = numbers[:, :_SAMPLE_ROWS]
    if n_rows > _SAMPLE_ROWS:
        text = text.take((n_rows * np.arange(n_columns)[:, None] + np.arange(_SAMPLE_ROWS)).ravel())
    points = np.asarray(pc.find_substring(text, ".").fill_null(-1)).reshape(head.shape)
    decimals = np.asarray(pc.binary_length(text).fill_null(0)).reshape(head.shape) - points - 1
    return ((points >= 0) & ((decimals != 3) | (np.abs(head) < 1) | (np.abs(head) >= 1000))).any(axis=1)
