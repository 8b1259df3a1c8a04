"""Allowed values of parameters, declared as data and checked at fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from tabsift.runtime.errors import InputError


@dataclass(frozen=True)
class Constraint:
    """A test, and the words for what passes it. Join alternatives with ``|``."""

    wanted: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Constraint") -> "Constraint":
        return Constraint(f"{self.wanted} or {other.wanted}", lambda v: self.allows(v) or other.allows(v))

    def check(self, name: str, value: Any) -> None:
        if not self.allows(value):
            raise InputError(f"{name} must be {self.wanted}, not {value!r}.")


def whole(least: int) -> Constraint:
    return Constraint(f"a whole number of at least {least}", lambda v: _is(v, Integral) and v >= least)


def number(least: float, most: float = math.inf) -> Constraint:
    wanted = f"a number of at least {least}" if most == math.inf else f"a number from {least} to {most}"
    return Constraint(wanted, lambda v: _is(v, Real) and least <= v <= most)


def one_of(*options: str) -> Constraint:
    return Constraint(" or ".join(map(repr, options)), lambda v: isinstance(v, str) and v in options)


def having(method: str, wanted: str) -> Constraint:
    return Constraint(wanted, lambda v: hasattr(v, method) and not isinstance(v, type))


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


NONE = Constraint("None", lambda v: v is None)
FLAG = Constraint("true or false", lambda v: isinstance(v, bool))
N_JOBS = Constraint("a whole number other than 0", lambda v: _is(v, Integral) and v != 0) | NONE
RANDOM_STATE = whole(0) | having("uniform", "a NumPy generator") | NONE
