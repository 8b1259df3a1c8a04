"""Identifiers that repeat, such as a patient's number."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pandas.api import types

from tabsift.table.given import Given
from tabsift.table.kinds import CAMEL_HUMP

_ENTITY = (
    "(patient|pat|pt|subject|subj|participant|respondent|person|individual|customer|cust|client|user|member"
    "|account|acct|student|employee|player|speaker|household|family|session|device|animal)"
)
_ID = "(id|uuid|guid|key)"
#: Such a column says whom a row is about, however few its values.
_NAMES_AN_ENTITY = re.compile(
    rf"(.* )?{_ENTITY} ?({_ID}|no|nr|nbr|num|number|code|ref|#)|{_ID} {_ENTITY}|{_ID}|mrn|usubjid"
)
#: Such a column may as well hold a few kinds, as in "admission_type_id", or "subject" in a school's table.
_MAY_IDENTIFY = re.compile(
    rf".* {_ID}|{_ID} .*|{_ENTITY}|[pu]id|ssn|e ?mail address|(patient|customer|client|user) ?(name|e ?mail)"
)
_NAMES_A_KIND = re.compile(r".*\b(type|kind|category|class|status|source|reason|level|code)\b.*")
_NOT_A_WORD = re.compile(r"[^a-z0-9#]+")
_FEWEST_ENTITIES, _FEWEST_DOUBTFUL = 5, 30
#: With a larger share of distinct values, the repeats are too few to move a score.
_MOST_DISTINCT = 0.99


class RepeatingIdentifier(NamedTuple):
    """A column that could be the group. One that `names_an_entity` is no feature even if it is not."""

    names_an_entity: bool
    n_values: int
    name: str


def repeating_identifiers(columns: Iterable[Given]) -> list[RepeatingIdentifier]:
    """Those among these columns, the likeliest group first."""
    found = []
    for given in columns:
        words = _NOT_A_WORD.sub(" ", CAMEL_HUMP.sub(" ", given.name).lower()).strip()
        entity = _NAMES_AN_ENTITY.fullmatch(words) is not None
        if not entity and (not _MAY_IDENTIFY.fullmatch(words) or _NAMES_A_KIND.fullmatch(words)):
            continue
        distinct, n_known = given.known
        if types.is_float_dtype(given.dtype) and (distinct % 1 != 0).any():
            continue
        if (_FEWEST_ENTITIES if entity else _FEWEST_DOUBTFUL) <= len(distinct) <= _MOST_DISTINCT * n_known:
            found.append(RepeatingIdentifier(entity, len(distinct), given.name))
    # Among entities the coarser contains the finer, as a patient does sessions.
    return sorted(found, key=lambda c: (0, c.n_values) if c.names_an_entity else (1, -c.n_values))
