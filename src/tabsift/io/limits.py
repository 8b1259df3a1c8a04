"""The largest inputs that are read. Each is checked before the memory is spent."""

from tabsift.runtime.errors import InputError
from tabsift.table.learning import MAX_COLUMNS

MAX_BYTES = 2_000_000_000
MAX_CELLS = 250_000_000
MAX_CELL_LENGTH = 1_000_000
MAX_LINE_LENGTH = 20_000_000
#: What an Excel worksheet can hold.
SHEET_ROWS = 1_048_576


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"It has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(f"It has more than {MAX_CELLS:,} cells, which is the limit.")


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(f"It holds more than {MAX_BYTES / 1e9:g} GB once unpacked, which is the limit.")


def check_line_length(length: int) -> None:
    if length > MAX_LINE_LENGTH:
        raise InputError(f"A line has more than {MAX_LINE_LENGTH:,} characters, which is the limit.")


def check_cell_length(length: int) -> None:
    if length > MAX_CELL_LENGTH:
        raise InputError(
            f"A cell has more than {MAX_CELL_LENGTH:,} characters, which is the limit. Is a quote left open?"
        )
