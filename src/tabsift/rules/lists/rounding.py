"""Thresholds that people would choose: 50 before 47.3, noon before 11:52, the first of a month."""

from collections.abc import Iterator

import numpy as np

from tabsift.rules.conditions import MS_PER_DAY
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Column, Kind
from tabsift.table.schema import Notation

_CLOCK_STEPS = (86_400, 3_600, 1_800, 900, 300, 60, 10, 1)


def round_cuts(column: Column, edges: Floats) -> tuple[Floats, Ints]:
    """The roundest number from each of these rising values up to the next, and how fine a step it needed.

    Of equally round numbers, it is the one nearest the middle.
    """
    lows, highs = edges[:-1], edges[1:]
    cuts, fineness = lows.copy(), np.full(len(lows), np.iinfo(np.intp).max)
    undecided = np.ones(len(lows), dtype=bool)
    for level, neighbours in enumerate(_roundings(column, lows / 2 + highs / 2, np.abs(edges).max())):
        for rounded in neighbours:
            fits = undecided & (lows <= rounded) & (rounded < highs)
            cuts[fits], fineness[fits] = rounded[fits], level
            undecided &= ~fits
        if not undecided.any():
            break
    return cuts, fineness


def _roundings(column: Column, middles: Floats, size: float) -> Iterator[tuple[Floats, ...]]:
    """From the coarsest step to the finest, its multiples on either side of each middle, the nearer first."""

    def multiples(step: float, per: float = 1.0) -> tuple[Floats, ...]:
        # One division of whole numbers gives the float that the printed decimal is read as.
        steps = middles * per / step
        return tuple(whole * step / per for whole in (np.round(steps), np.floor(steps), np.ceil(steps)))

    if column.kind is Kind.DATE:
        days = np.floor(middles).astype("datetime64[D]")
        for unit in ("Y", "M"):
            starts = days.astype(f"datetime64[{unit}]")
            yield tuple(start.astype("datetime64[D]").astype(float) for start in (starts, starts + 1))
        yield from (multiples(1000 * seconds, MS_PER_DAY) for seconds in _CLOCK_STEPS)
        return
    if column.notation is not Notation.PLAIN:
        yield from map(multiples, _CLOCK_STEPS)
    top = int(np.log10(size or 1.0)) + 1
    for power in range(top, max(top - 17, -300), -1):
        for digit in (10, 5):
            yield multiples(digit * 10.0**power) if power >= 0 else multiples(digit, 10.0**-power)
