"""Other libraries' samplers and feature selectors, which see a table as an `Encoder`'s matrix."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.learners import Encoder
from tabsift.table import Column, Kind, Selection, Table
from tabsift.table.ranges import with_ranges


def reduce_encoded(estimator: Any, known: Table, held_out: Table) -> Selection | tuple[Table, Table]:
    """What the estimator selects or, if it makes new rows, the encoded training and test tables.

    A column is kept if any of its encoded columns is. Rows that a sampler repeats stay repeated.
    """
    encoder = Encoder(known)
    matrix, labels = encoder.transform(known), known.y if known.is_numeric else known.schema.classes[known.y]
    if not hasattr(estimator, "fit_resample"):
        support = estimator.fit(matrix, labels).get_support()
        return Selection.of(known.everything.rows, encoder.sources[support])
    cells, labels = estimator.fit_resample(matrix, labels)
    if hasattr(estimator, "sample_indices_"):
        return Selection(np.sort(estimator.sample_indices_), known.everything.columns)

    columns = with_ranges([Column(f"x{i}", Kind.NUMBER, i) for i in range(matrix.shape[1])], matrix)
    schema = replace(known.schema, columns=columns, n_given=len(columns), set_aside=())
    codes = labels if known.is_numeric else pd.Index(schema.classes).get_indexer(labels)
    resampled = Table(schema, np.ascontiguousarray(cells, dtype=float), codes)
    return resampled, Table(schema, encoder.transform(held_out), held_out.y, held_out.rows)
