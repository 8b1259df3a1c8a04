"""Which spellings are one category."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\u2060\ufeff]")
_LOOSE_END = re.compile(r"^(-?\d+)\.0+$|(?<=\w)\.$")
_NUMERAL = re.compile(r"(-?)0*(\d+?)(?:\.0*|(\.\d*?[1-9])0*)?")
#: Answers that mean the same however they are capitalised.
_ANSWERS = frozenset("yes no true false male female positive negative none other unknown ok".split())
_INITIALS = "yn", "mf", "tf"
#: A spelling is a slip if the usual one is this many times as common.
_SLIP_RATIO = 4
#: A spelling that comes this often was not typed by accident.
_DELIBERATE = 5
#: Text of at most this many letters may be a code or a symbol, in which case counts: mW, Aa, hId.
_CODE_LETTERS = 4


class _Pair(Enum):
    SAME = auto()
    DIFFERENT = auto()
    UNCLEAR = auto()


@dataclass(frozen=True)
class Merger:
    """What each spelling is read as.

    Attributes
    ----------
    apart
        Pairs that differ only in case and stay two categories.
    unclear
        Pairs, merged or not, for which the column gives no evidence either way.
    """

    meant: list[str]
    apart: tuple[tuple[str, str], ...] = ()
    unclear: tuple[tuple[str, str], ...] = ()


def tidied(text: str) -> str:
    """Text without the differences that cannot be seen: stray spaces, and how Unicode spells a letter."""
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return " ".join(text.split())


def folded(text: str) -> str:
    return tidied(text).casefold()


def merge_spellings(spellings: list[str], counts: list[int], keep_case: bool, merge_case: bool) -> Merger:
    """Read each spelling as the commonest of its kind, unless case carries meaning in this column."""
    if len(set(map(_loosely, spellings))) == len(spellings):
        return Merger(spellings)
    tidy = _commonest(spellings, counts, tidied)
    if keep_case:
        return Merger(tidy)
    totals: dict[str, int] = defaultdict(int)
    for text, count in zip(tidy, counts, strict=True):
        totals[text] += count
    usual = dict(zip(totals, _commonest(list(totals), list(totals.values()), _loosely), strict=True))
    merge_case = merge_case or any(set(map(_loosely, totals)) <= set(pair) for pair in _INITIALS)
    pairs = {
        (text, other): _Pair.SAME if merge_case else _judge(text, totals[text], other, totals[other])
        for text, other in usual.items()
        if text != other
    }
    unclear = tuple(pair for pair, verdict in pairs.items() if verdict is _Pair.UNCLEAR)
    if _Pair.DIFFERENT in pairs.values():
        return Merger(tidy, tuple(pairs))
    # Long words in two ordinary styles seldom differ in meaning, but short codes often do.
    if any(_n_letters(text) < _CODE_LETTERS for text, _ in unclear):
        return Merger(tidy, tuple(pairs), unclear)
    return Merger([usual[text] for text in tidy], (), unclear)


def match_spellings(spellings: Sequence[str], known: Sequence[str], keep_case: bool) -> list[str]:
    """Each spelling as the one known value that it stands for, or as itself if there is none."""
    exact = set(known)
    if exact.issuperset(spellings):
        return list(spellings)
    has_case = len({text.casefold() for text in exact}) < len(exact)
    keys: list[Callable[[str], str]] = [tidied, _numeral, *([] if keep_case or has_case else [_loosely])]
    matched = {text: text for text in exact}
    for key in keys:
        fitting = defaultdict(list)
        for text in exact:
            fitting[key(text)].append(text)
        for text in spellings:
            if text not in matched and len(found := fitting.get(key(text), [])) == 1:
                matched[text] = found[0]
    return [matched.get(text, text) for text in spellings]


def _commonest(spellings: list[str], counts: list[int], key: Callable[[str], str]) -> list[str]:
    keys = [key(text) for text in spellings]
    best: dict[str, tuple[int, str]] = {}
    for group, text, count in zip(keys, spellings, counts, strict=True):
        if group not in best or count > best[group][0]:
            best[group] = count, text
    return [best[group][1] for group in keys]


def _judge(text: str, count: int, usual: str, usual_count: int) -> _Pair:
    if _loosely(text) in _ANSWERS or not _n_letters(text):
        return _Pair.SAME
    n_letters, is_slip = _n_letters(text), count * _SLIP_RATIO <= usual_count
    if n_letters == 1:
        return _Pair.SAME if is_slip else _Pair.DIFFERENT
    is_odd = any(word not in (word.lower(), word.upper(), word.title()) for word in (text, usual))
    if is_odd and count >= _DELIBERATE and n_letters <= _CODE_LETTERS:
        return _Pair.DIFFERENT
    return _Pair.SAME if is_slip or count <= 2 else _Pair.UNCLEAR


def _n_letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _loosely(text: str) -> str:
    """Without case, stray spaces, a closing full stop, or the .0 of a whole number."""
    return _LOOSE_END.sub(r"\1", folded(text)) if "." in text else folded(text)


def _numeral(text: str) -> str:
    """A code as a spreadsheet or pandas leaves it, having read it as a number: 0012 as 12, 1.10 as 1.1."""
    found = _NUMERAL.fullmatch(text := tidied(text))
    return "".join(found.groups("")) if found else text
