"""Which columns are read as text: free text, and messy names such as job titles."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api import types

from tabsift.runtime.arrays import Floats
from tabsift.table.given import Given
from tabsift.table.kinds import FIXED_KINDS, is_named, named_like_identifier
from tabsift.table.people import names_people
from tabsift.table.schema import Column, Kind

#: Scripts that put no spaces between words: Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
#: A token with a digit, an address or a path in it is a code.
_CODE = re.compile(r"\d|\w@\w|[/\\].*[/\\]")
_NAMES_TEXT = re.compile(
    r"(^| )(text|title|description|comment|note|message|summary|review|query|job|occupation|product)s?$"
)
#: A category with no more values than this loses nothing by being one.
_MOST_CATEGORIES = 64
_SAMPLE, _CHARACTERS = 1_000, 300


def holds_text(given: Given, kind: Kind) -> bool:
    """Whether a method that reads text should read this column, of this inferred kind, as text.

    It should if the values are made of words that other values share. Codes and people's names are not read.
    """
    name = given.name
    if name in given.frame.attrs.get(FIXED_KINDS, {}):
        return kind is Kind.TEXT
    if kind not in (Kind.TEXT, Kind.IDENTIFIER, Kind.CATEGORY) or types.is_numeric_dtype(given.dtype):
        return False
    distinct = given.known.distinct
    if kind is not Kind.TEXT and named_like_identifier(name) and name.strip():
        return False
    if kind is Kind.CATEGORY and len(distinct) <= _MOST_CATEGORIES:
        return False
    values = [str(value)[:_CHARACTERS] for value in distinct.iloc[:: 1 + len(distinct) // _SAMPLE]]
    tokens = [_TOKEN.findall(value.lower()) for value in values]
    words = [tuple(t for t in found if not _CODE.search(t) and any(map(str.isalpha, t))) for found in tokens]
    # "Order 1042" has a word in it, but always the same one.
    if sum(map(len, words)) < sum(map(len, tokens)) / 4 or len(set(words)) <= min(3, len(values) / 2):
        return False
    if is_named(name, _NAMES_TEXT):
        return True
    if names_people(name, values):
        return False
    values_with = Counter(word for found in words for word in set(found))
    sharing = np.mean([len(found) > 1 and any(values_with[word] > 1 for word in found) for found in words])
    return kind is Kind.TEXT or bool(sharing >= 0.3)


def encode_text(column: Column, series: pd.Series) -> tuple[Column, Floats]:
    """The column with the texts of these rows, and each row's index into them."""
    codes, texts = pd.factorize(series)
    return replace(column, categories=tuple(map(str, texts.tolist()))), np.where(codes < 0, np.nan, codes)
