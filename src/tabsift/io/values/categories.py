"""Categories, with the spellings of each brought together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tabsift.io.options import ReadOptions
from tabsift.io.values.distinct import Distinct
from tabsift.runtime.arrays import Mask
from tabsift.table.values.spellings import Merger, match_spellings, merge_spellings


def as_categories(
    distinct: Distinct, missing: Mask, declared: Sequence[str], options: ReadOptions
) -> tuple[Any, list[str], Merger]:
    """The column as a pandas array of categories, its spellings, and what each was read as.

    A spelling is matched to the declared values or, without them, to the commonest of its kind.
    """
    present = np.flatnonzero(~missing & (distinct.counts > 0))
    recoded = np.full(len(missing) + 1, -1, np.int32)
    recoded[present] = np.arange(len(present))
    if not declared and len(present) > max(50, len(distinct.codes) / 2):  # Names and free text stay as text.
        text = distinct.spellings.take(pa.array(distinct.codes, mask=recoded[distinct.codes] < 0))
        return text.to_pandas().array, [], Merger([])
    spellings = distinct.spellings.take(present).to_pylist()
    if declared:
        merger = Merger(match_spellings(spellings, declared, options.keep_case))
    else:
        counts = distinct.counts[present].tolist()
        merger = merge_spellings(spellings, counts, options.keep_case, options.merge_case)
    code_of = {text: code for code, text in enumerate(dict.fromkeys([*declared, *merger.meant]))}
    recoded[present] = [code_of[text] for text in merger.meant]
    dtype = pd.CategoricalDtype(pd.Index(list(code_of), dtype=str))
    codes = recoded.astype(np.min_scalar_type(-len(code_of) - 2)).take(distinct.codes)
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False), spellings, merger
