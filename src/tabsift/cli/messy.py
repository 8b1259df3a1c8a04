"""The example table as a workbook that someone has kept by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
from openpyxl import Workbook

from tabsift.io import atomic_output
from tabsift.runtime.arrays import Mask

_MONEY = ("income", "loan_amount", "savings")
_TYPED = ("employment", "credit_history", "decision")
_STRAY_SHARE, _N_UNLABELLED = 0.04, 5


def write_messy(path: Path, loans: pd.DataFrame, may_blank: Mask, seed: int, force: bool) -> None:
    """Write a notes sheet, then the loans under a title and over totals, with cells as people type them.

    A few of the rows in `may_blank` lose their label.
    """
    rng = np.random.default_rng([seed, 1])
    cells = loans.astype(object).where(loans.notna(), None)
    for name in _MONEY:
        cells[name] = ["n/a" if np.isnan(amount) else f"${amount:,.0f}" for amount in loans[name]]
    for name in _TYPED:
        for slip in (str.upper, "{} ".format):
            stray = rng.random(len(cells)) < _STRAY_SHARE
            cells.loc[stray, name] = cells.loc[stray, name].map(slip)
    cells.loc[rng.permutation(np.flatnonzero(may_blank))[:_N_UNLABELLED], "decision"] = None
    totals = {"application_id": "Total"} | {name: f"${loans[name].sum():,.0f}" for name in _MONEY}

    book = Workbook(write_only=True)
    notes = book.create_sheet("Notes")
    notes.append(["Synthetic loan applications. No row describes a real person."])
    notes.append(["Some decisions were entered wrongly, and a few are still open."])
    sheet = book.create_sheet("Applications")
    for row in (["Loan applications, all branches"], [], list(cells), *cells.to_numpy().tolist()):
        sheet.append(row)
    sheet.append([totals.get(name) for name in cells])
    with atomic_output(path, force) as partial:
        book.save(partial)
