"""References to a sheet's cells, moved as a spreadsheet moves them when rows are deleted."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from tabsift.io import limits
from tabsift.runtime.errors import InputError

_AREA = r"(\$?[A-Z]{1,3}\$?)(\d+)(?:(:\$?[A-Z]{1,3}\$?)(\d+))?|(\$?)(\d+)(:\$?)(\d+)"
#: Text and the brackets of a table's column hold no references, whatever they look like.
_IN_FORMULA = re.compile(
    r'"(?:[^"]|"")*+"|'
    rf"(?<![\w.$])(?P<sheet>(?:'(?:[^']|'')++'|(?:\[\d+\])?[\w.:]+)!)?(?P<area>{_AREA})(?![\w(.!\[])"
    r"|'(?:[^']|'')++'|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
)


@dataclass(frozen=True)
class Deletion:
    """Rows deleted from one sheet, by their sorted numbers, counted from 1."""

    sheet: str
    rows: list[int]

    def row(self, number: int) -> int | None:
        """A row's new number, or ``None`` if it is deleted."""
        above = bisect_left(self.rows, number)
        return None if self.rows[above : above + 1] == [number] else number - above

    def area(self, text: str) -> str | None:
        """A cell or range such as $A$2:C9, or ``None`` if all of it is deleted."""
        if (found := re.fullmatch(_AREA, text)) is None:  # Whole columns.
            return text
        column, top, other, bottom = found.groups()[:4] if found[2] else found.groups()[4:]
        first, last = sorted((int(top), int(bottom or top)))
        first -= bisect_left(self.rows, first)
        last -= bisect_right(self.rows, last) if last < limits.SHEET_ROWS else 0
        return None if last < first else f"{column}{first}" + (f"{other}{last}" if other else "")

    def areas(self, text: str) -> str:
        """What is left of a list of ranges, separated by spaces."""
        return " ".join(filter(None, map(self.area, text.split())))

    def formula(self, text: str, is_on_sheet: bool, where: str) -> str:
        """A formula that reads the same cells as before. One that needs a deleted cell is refused."""

        def moved(found: re.Match[str]) -> str:
            sheet = (found["sheet"] or "").removesuffix("!")
            named = sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
            if not found["area"] or not (named.casefold() == self.sheet.casefold() if sheet else is_on_sheet):
                return found[0]
            if (area := self.area(found["area"])) is None:
                raise InputError(
                    f"The formula {text[:60]!r} in {where} reads {found['area']}, in a row that would be "
                    "dropped. Keep that row, replace the formula by its value, or write .csv instead."
                )
            return (found["sheet"] or "") + area

        return _IN_FORMULA.sub(moved, text)
