"""How a review spells labels and numbers, and what a cell means when it comes back from a spreadsheet."""

import math
import re
from collections.abc import Sequence
from typing import TypeAlias

import pyarrow as pa

from tabsift.io.grid import match_name
from tabsift.runtime.errors import InputError, suggestion
from tabsift.table import Table
from tabsift.table.cells import category_text
from tabsift.table.values.numbers import read_numbers

#: A class's name, or the value of a numeric target.
Label: TypeAlias = str | float

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠']|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?")
#: A spreadsheet rewrites such text as a number or a date, unless it is a short whole number.
_REWRITTEN = re.compile(r"(?!(0|-?[1-9]\d{0,9})$)[\d\s.,:/%eE+-]*\d[\d\s.,:/%eE+-]*")
_SUGGESTED_DIGITS = 14


def guarded(text: str) -> str:
    """Text with a leading apostrophe, if a spreadsheet would otherwise run it."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


class ClassSpelling:
    """The labels of a table of classes. With `allows_new`, any other text names a new class."""

    def __init__(self, table: Table, allows_new: bool) -> None:
        self._classes = [category_text(label) for label in table.schema.classes]
        self._allows_new = allows_new

    def label(self, y: float) -> Label:
        """The label for an entry of `table.y`."""
        return self._classes[int(y)]

    suggestion = label

    def write(self, label: Label) -> str:
        """A label as a CSV review spells it, so that it comes back from a spreadsheet unchanged."""
        return f"'{label}" if _REWRITTEN.fullmatch(str(label)) else guarded(str(label))

    def read(self, typed: str) -> Label:
        """The label that a cell means. Errors continue a sentence about the row."""
        if (known := self._known(typed)) is not None:
            return known
        bare = typed.strip().removeprefix("'")
        if not self._allows_new:
            raise InputError(
                f"is to become {bare!r}, which is not a class of the table. "
                f"{suggestion(bare, self._classes)} To allow it, add --new-classes."
            )
        return bare

    def contradicts(self, typed: str, label: Label) -> bool:
        """Whether a cell holds another label than this one."""
        return self._known(typed) not in (None, label)

    def _known(self, typed: str) -> str | None:
        """The class that a cell means, with or without its guard, despite case, spaces, or 3.0 for 3."""
        bare = typed.strip().removeprefix("'")
        if typed == self.write(bare) and bare in self._classes:
            return bare
        for spelled in (typed, bare, re.sub(r"(?<=\d)[.,]0+$", "", bare)):
            if (known := match_name(spelled, self._classes)) is not None:
                return known
        return None


class NumberSpelling:
    """The values of a numeric target.

    A saved review's `scores` show its decimal mark, and its `labels` whether it has thousands marks.
    """

    def __init__(self, scores: Sequence[str], labels: Sequence[str]) -> None:
        self._mark, other = (",", ".") if any("," in score for score in scores) else (".", ",")
        self._groups = any(other in label for label in labels)

    def label(self, y: float) -> Label:
        return float(y)

    def suggestion(self, y: float) -> Label:
        """A computed value, without the noise of floating point. An undone slip keeps every real digit."""
        return float(f"{y:.{_SUGGESTED_DIGITS}g}")

    def write(self, label: Label) -> str:
        return category_text(label)

    def read(self, typed: str) -> Label:
        under = _numbers(typed)
        if not under:
            raise InputError(f"is to become {typed!r}, which is not a number.")
        if len(set(under.values())) > 1 and self._mark not in typed and not self._groups:
            first, second = map(category_text, under.values())
            raise InputError(
                f"is to become {typed!r}, which may mean {first} or {second}. Write it with no thousands "
                f"mark, and with {self._mark!r} before any decimals."
            )
        return under.get(self._mark, next(iter(under.values())))

    def contradicts(self, typed: str, label: Label) -> bool:
        if typed == self.write(label):
            return False
        # A spreadsheet saves the digits that it shows.
        decimals = re.search(r"[.,](\d+)\s*$", typed)
        rounding = 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0.0
        numbers = _numbers(typed).values()
        return bool(numbers) and not any(
            math.isclose(number, float(label), rel_tol=1e-5, abs_tol=rounding) for number in numbers
        )


Spelling: TypeAlias = ClassSpelling | NumberSpelling


def spelling_of(
    table: Table, new_classes: bool = False, scores: Sequence[str] = (), labels: Sequence[str] = ()
) -> Spelling:
    return NumberSpelling(scores, labels) if table.is_numeric else ClassSpelling(table, new_classes)


def _numbers(typed: str) -> dict[str, float]:
    """The finite number that a cell holds under each decimal mark."""
    under = read_numbers(pa.array([typed.strip().removeprefix("'")])).under
    return {mark: float(values[0]) for mark, values in under.items() if math.isfinite(values[0])}
