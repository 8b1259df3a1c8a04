"""Categories, with the spellings of each brought together."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from tabsift.io.grid import folded, tidied
from tabsift.io.values.distinct import Distinct
from tabsift.runtime.arrays import Mask

#: With this many letters in both cases, the case is the point.
_ALPHABET = 10


def as_categories(
    distinct: Distinct, missing: Mask, declared: Sequence[str], keep_case: bool
) -> tuple[pd.Series, list[tuple[str, str]]]:
    """The column as categories, and each spelling that was read as another.

    A spelling is matched to the declared values or, without them, to the commonest of its kind.
    """
    present = np.flatnonzero(~missing & (distinct.counts > 0))
    recoded = np.full(len(missing) + 1, -1, np.int32)
    recoded[present] = np.arange(len(present))
    if not declared and len(present) > max(50, len(distinct.codes) / 2):  # Names and free text stay as text.
        codes = recoded[distinct.codes]
        return distinct.spellings.take(present).take(pa.array(codes, mask=codes < 0)).to_pandas(), []
    spellings = distinct.spellings.take(present).to_pylist()
    if declared:
        meant = _declared_spellings(spellings, declared, keep_case)
    else:
        meant = _commonest_spellings(spellings, distinct.counts[present].tolist(), keep_case)
    categories = pd.Index(list(dict.fromkeys([*declared, *meant])), dtype=str)
    recoded[present] = categories.get_indexer(meant)
    merged = [pair for pair in zip(spellings, meant, strict=True) if pair[0] != pair[1]]
    return pd.Series(pd.Categorical.from_codes(recoded[distinct.codes], categories)), merged


def _commonest_spellings(spellings: list[str], counts: list[int], keep_case: bool) -> list[str]:
    paired = {text for text in spellings if len(text) == 1 and text.isupper()} & {
        t.upper() for t in spellings if t.islower()
    }
    key = tidied if keep_case or len(paired) >= _ALPHABET else _loosely
    keys = [key(text) for text in spellings]
    groups = defaultdict(list)
    for group, text, count in zip(keys, spellings, counts, strict=True):
        groups[group].append((count, text))
    commonest = {group: max(members, key=lambda member: member[0])[1] for group, members in groups.items()}
    return [commonest[group] for group in keys]


def _declared_spellings(spellings: list[str], declared: Sequence[str], keep_case: bool) -> list[str]:
    exact = set(declared)
    if exact.issuperset(spellings):
        return spellings
    loosely: Callable[[str], str] = tidied if keep_case else _loosely
    # A spreadsheet that has opened the file turns the code 0012 into 12.
    keys: list[Callable[[str], str]] = [str, tidied, loosely, lambda text: loosely(text).lstrip("0")]
    known = [(key, {key(text): text for text in reversed(declared)}) for key in keys]
    return [next((seen[key(text)] for key, seen in known if key(text) in seen), text) for text in spellings]


def _loosely(text: str) -> str:
    """Without case, stray spaces, a closing full stop, or the .0 of a whole number."""
    return re.sub(r"^(-?\d+)\.0+$|(?<=\w)\.$", r"\1", folded(text))
