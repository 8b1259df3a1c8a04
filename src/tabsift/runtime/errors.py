"""The one error that users can cause, and words for its messages."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or usage. The message names the cause; the command line prints it and exits 2."""


def listing(items: Sequence[object], most: int = 8) -> str:
    """Join the first few items, and count the rest."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 row" and "2,000 classes"."""
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """A sentence offering the choice nearest to what was typed, or else listing the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(typed.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[near[0]]!r}?"
    return f"Choose from {listing([repr(choice) for choice in by_folded.values()], most=24)}."
