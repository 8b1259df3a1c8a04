"""The ways in which a right number becomes a wrong one that still shows what it was."""

from typing import NamedTuple

DECIMAL_POINT, UNIT, SIGN, PLACEHOLDER = "decimal point", "unit", "sign", "placeholder"


class Slip(NamedTuple):
    """The number as given is `factor` times the right one, plus `offset`.

    Attributes
    ----------
    cause
        What may have happened, to end a sentence.
    rate
        The share of rows that is assumed to have it, in a table that shows no sign of it.
    """

    kind: str
    cause: str
    rate: float
    factor: float = 1.0
    offset: float = 0.0


def _moved(places: int) -> Slip:
    how_far = ("one place", "two places", "three places")[abs(places) - 1]
    cause = f"the decimal point may have moved {how_far} to the {'right' if places > 0 else 'left'}"
    return Slip(DECIMAL_POINT, cause, 2e-4 / abs(places), 10.0**places)


def _mixed_up(small: str, large: str, factor: float, offset: float = 0.0) -> tuple[Slip, Slip]:
    """One `large` is `factor` of the `small` units."""
    cause = "it may be in another unit, such as {} for {}".format
    return (
        Slip(UNIT, cause(small, large), 1e-5, factor, offset),
        Slip(UNIT, cause(large, small), 1e-5, 1 / factor, -offset / factor),
    )


SLIPS = (
    *map(_moved, (1, -1, 2, -2, 3, -3)),
    Slip(SIGN, "its sign may be wrong", 2e-4, -1.0),
    *_mixed_up("pounds", "kilograms", 2.20462),
    *_mixed_up("centimetres", "inches", 2.54),
    *_mixed_up("kilometres", "miles", 1.609344),
    *_mixed_up("feet", "metres", 3.28084),
    *_mixed_up("months", "years", 12.0),
    *_mixed_up("minutes", "hours", 60.0),
    *_mixed_up("degrees Fahrenheit", "Celsius", 1.8, 32.0),
)
#: A placeholder keeps nothing of the right number.
STAND_IN = Slip(PLACEHOLDER, "it may be a placeholder for a missing value", 1e-3)
