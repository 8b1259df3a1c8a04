"""Columns of free text."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats
from tabsift.table.schema import Column, Kind


def holds_text(name: str, series: pd.Series, kind: Kind) -> bool:
    """Whether a method that reads text should read this column, of this inferred kind, as text."""
    return kind is Kind.TEXT


def encode_text(column: Column, series: pd.Series) -> tuple[Column, Floats]:
    """The column with the texts of these rows, and each row's index into them."""
    codes, texts = pd.factorize(series)
    return replace(column, categories=tuple(map(str, texts))), np.where(codes < 0, np.nan, codes)
