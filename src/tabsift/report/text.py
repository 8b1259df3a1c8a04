"""Users' text at a length that a page can hold."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from jinja2.utils import htmlsafe_json_dumps

Item = TypeVar("Item")

# Control characters have no place in SVG or LaTeX, and the marks that reorder text would disguise a cell.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def clip(value: object, most: int = 80) -> str:
    """A value as one line of at most `most` characters, cut in the middle: names often end apart."""
    text = str(value)
    tail = min(most // 3, 24)
    return _UNSHOWABLE.sub(" ", text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}")


def distinct_clips(values: Iterable[object], most: int = 80) -> list[str]:
    """Each value clipped, with a number on those that would then read alike."""
    clips = [clip(value, most) for value in values]
    uses = Counter(clips)
    return [text if uses[text] == 1 else f"{text} [{n}]" for n, text in enumerate(clips, start=1)]


def fitting(items: Iterable[Item], budget: int) -> list[Item]:
    """The first items, as far as their JSON stays within so many bytes."""
    taken = []
    for item in items:
        budget -= len(htmlsafe_json_dumps(item))
        if budget < 0:
            break
        taken.append(item)
    return taken


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def share(value: float) -> str:
    """A percentage that never rounds something to nothing."""
    return "<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"
