"""What a user can say about how to read a file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from tabsift.runtime.errors import InputError, suggestion

CHOICES = {
    "decimal": (".", ","),
    "date_order": ("dmy", "mdy", "ymd"),
    "totals": ("keep", "drop"),
    "task": ("classes", "numbers"),
}
#: The options that a review carries, with their types in JSON.
_REMEMBERED: dict[str, Any] = (
    dict.fromkeys(("input_format", "encoding", "separator", "decimal", "date_order", "totals", "task"), str)
    | dict.fromkeys(("categorical", "numeric", "text", "missing", "ignore_at"), list)
    | {"header_row": int, "sheet": str | int, "keep_case": bool, "merge_case": bool}
)


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for reading a table. Whatever is left at its default is worked out from the file.

    Attributes
    ----------
    target
        The column of labels.
    ignore, categorical, numeric
        Columns to set aside, to read as categories, and to read as numbers.
    text
        Columns to read as free text.
    task
        ``classes`` or ``numbers``: what the target holds.
    group, time, weight
        The columns that say which rows belong together, their order, and their weight. A group of ``none``
        stops a repeating identifier from being taken as the group.
    no_copies
        Treat equal rows as separate cases, even where chance does not explain them.
    no_leak
        Columns that are known before the target is, and so are no leaks.
    input_format
        ``csv``, ``tsv``, ``xlsx``, ``parquet``, ``feather``, ``jsonl``, ``arff`` or ``keel``.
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
    keep_case, merge_case
        Keep categories apart that differ only in letter case, or read them as one.
    totals
        ``keep`` reads every row below the header as data, and ``drop`` leaves out the last row.
    ignore_at
        Columns to ignore by position, from 0, which is how a review recalls them without naming them.
    sample, seed
        How many rows of a larger Parquet table a command learns from, and the seed that draws them.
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
    merge_case: bool = False
    ignore_at: tuple[int, ...] = ()
    text: tuple[str, ...] = ()
    task: str | None = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    no_copies: bool = False
    no_leak: tuple[str, ...] = ()
    sample: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("ignore", "categorical", "numeric", "text", "missing", "no_leak"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(map(str, given)))
        for name, choices in CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} cannot be {given!r}. {suggestion(str(given), choices)}")
        object.__setattr__(self, "ignore_at", tuple(self.ignore_at))
        if self.keep_case and self.merge_case:
            raise InputError("Give only one of --keep-case and --merge-case.")

    def remembered(self) -> dict[str, Any]:
        """The options that change what a file's rows and labels are, as plain data for `recalling`."""
        given = {name: getattr(self, name) for name in _REMEMBERED}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in given.items()
            if value != getattr(DEFAULTS, name)
        }

    def recalling(self, remembered: Mapping[str, Any]) -> "ReadOptions":
        """These options, with those left at their defaults taken from an earlier reading."""
        known = {name: value for name, value in remembered.items() if name in _REMEMBERED}
        for name, value in known.items():
            fits = isinstance(value, _REMEMBERED[name])
            if not fits or (name == "ignore_at" and any(type(position) is not int for position in value)):
                raise InputError(f"The saved reading option {name} cannot be {value!r}.")
        if self.keep_case or self.merge_case:
            known |= {"keep_case": self.keep_case, "merge_case": self.merge_case}
        return replace(self, **known | self.remembered())


DEFAULTS = ReadOptions()
