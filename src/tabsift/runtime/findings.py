"""What a user should know about a table or a result."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    """One thing to know. Every result carries its findings, and every output shows them.

    Attributes
    ----------
    kind
        ``leak``, ``copies``, ``conflicts``, ``groups``, ``order``, ``odd-cells``, ``overlap`` or ``drift``
        for a trait of the table; ``reading`` for a choice made in reading it; ``note`` for anything else.
    message
        What was found, in sentences.
    columns, rows
        Where it was found. Rows are counted from 0.
    effect
        What it does to a held-out score, where that was measured.
    advice
        What to do about it.
    """

    kind: str
    message: str
    columns: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()
    effect: str = ""
    advice: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.message, self.effect, self.advice)))

    def __repr__(self) -> str:
        return f"Finding({self.kind!r}, {str(self)!r})"

    def to_dict(self) -> dict[str, Any]:
        """The finding as plain data."""
        return vars(self) | {"columns": list(self.columns), "rows": list(self.rows)}
