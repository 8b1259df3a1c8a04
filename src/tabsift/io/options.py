"""What a user can say about how to read a file."""

from dataclasses import dataclass

from tabsift.runtime.errors import InputError, suggestion

CHOICES = {"decimal": (".", ","), "date_order": ("dmy", "mdy", "ymd"), "totals": ("keep", "drop")}


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for reading a table. Whatever is left at its default is worked out from the file.

    Attributes
    ----------
    target
        The column of labels.
    ignore, categorical, numeric
        Columns to set aside, to read as categories, and to read as numbers.
    input_format
        ``csv``, ``tsv``, ``xlsx``, ``parquet``, ``arff`` or ``keel``.
    separator
        One character, or ``tab`` or ``space``.
    decimal
        ``.`` or ``,``, for numbers such as 1,234 that can be read either way.
    header_row
        The row of column names, counted from 1 as in a spreadsheet, or 0 if there is none.
    sheet
        A worksheet's name, or its number counted from 1.
    date_order
        ``dmy``, ``mdy`` or ``ymd``, for dates such as 01/02/24.
    missing
        The only spellings, besides an empty cell, that mean "missing".
    keep_case
        Keep categories apart that differ only in letter case.
    totals
        ``keep`` reads every row below the header as data, and ``drop`` leaves out the last row.
    """

    target: str | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    input_format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | int | None = None
    date_order: str | None = None
    missing: tuple[str, ...] | None = None
    keep_case: bool = False
    totals: str | None = None

    def __post_init__(self) -> None:
        for name in ("ignore", "categorical", "numeric", "missing"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(map(str, given)))
        for name, choices in CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} cannot be {given!r}. {suggestion(str(given), choices)}")


DEFAULTS = ReadOptions()
