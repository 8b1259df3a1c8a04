"""Read a reviewer's answers in the terms of the audited table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tabsift.labels.feedback import Answers
from tabsift.runtime.errors import InputError, listing
from tabsift.table import Table
from tabsift.table.cells import category_text
from tabsift.table.values.spellings import match_spellings


def by_position(table: Table, answers: Any) -> dict[int, Any]:
    """A mapping or a series of answers, checked. A missing value becomes ``None``."""
    if not hasattr(answers, "items"):
        raise InputError("Give the answers as a mapping from each row's position to its true label.")
    pairs = list(answers.items())
    numbers = [int(key) if isinstance(key, int | np.integer) and 0 <= key < 2**62 else -1 for key, _ in pairs]
    if not (known := np.isin(np.array(numbers, np.int64), table.rows.positions)).all():
        strangers = [str(pairs[index][0]) for index in np.flatnonzero(~known)]
        raise InputError(f"The audit has no row at position {listing(strangers)}. Rows are counted from 0.")
    checked = {int(key): None if pd.isna(answer) is True else answer for key, answer in pairs}
    if not table.is_numeric:
        return checked
    try:
        checked = {key: None if answer is None else float(answer) for key, answer in checked.items()}
    except (TypeError, ValueError) as error:
        raise InputError(f"The target holds numbers, so each answer must be one: {error}.") from error
    if infinite := [key for key, answer in checked.items() if answer in (np.inf, -np.inf)]:
        raise InputError(f"The answer for row {listing(infinite)} is infinite.")
    return checked


def encode_answers(table: Table, answers: Mapping[int, Any]) -> tuple[Answers, list[Any]]:
    """The answers for learning, and as they were given in the same order."""
    rows = np.flatnonzero(np.isin(table.rows.positions, list(answers)))
    given = [answers[position] for position in table.rows.positions[rows].tolist()]
    if table.is_numeric:
        wrong = ~np.isclose(np.array(given, dtype=float), table.y[rows], rtol=1e-9, atol=0)
        return Answers(rows, wrong, wrong.astype(np.intp)), given
    labels = table.schema.classes.tolist()
    code_of = {category_text(label): code for code, label in enumerate(labels)}
    code_of |= {label: code for code, label in enumerate(labels)}
    # As in a review file, "Yes " confirms a row labelled "yes", and does not name a new class.
    spelled = list(map(category_text, given))
    meant = match_spellings(spelled, list(map(category_text, labels)), table.schema.conventions.keep_case)
    codes = np.array(
        [
            -1 if label is None else code_of.get(label, code_of.get(text, -1))
            for label, text in zip(given, meant, strict=True)
        ]
    )
    return Answers(rows, codes != table.labels[rows], codes), given
