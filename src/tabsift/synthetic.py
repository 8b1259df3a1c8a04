"""Synthetic loan applications, for examples and benchmarks of any size. No row describes a real person."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Mask

_EMPLOYMENT = ("salaried", "self-employed", "retired", "student", "unemployed")
_HISTORY = ("clean", "thin", "late payments", "defaulted")
_UNRELATED = {
    "purpose": ("car", "home repair", "education", "travel", "other"),
    "region": ("north", "south", "east", "west"),
    "channel": ("branch", "web", "phone"),
    "marital_status": ("single", "married", "divorced"),
    "newsletter": ("no", "yes"),
    "card_colour": ("blue", "green", "black"),
}
_GAPPY = ("income", "years_employed", "savings", "housing", "region")


class Loans(NamedTuple):
    """The result of `make_loans`.

    Attributes
    ----------
    X
        The identifier and the features.
    y, truth
        The labels as given, and as they should be.
    wrong
        A mask of the rows whose given label is wrong.
    """

    X: pd.DataFrame
    y: pd.Series
    truth: pd.Series
    wrong: Mask


def make_loans(
    n_rows: int = 1000, noise: float = 0.08, missing: float = 0.03, random_state: int = 0
) -> Loans:
    """Generate applications with an identifier, ten numeric and ten categorical columns.

    The decision (approve, review or decline) follows from the credit score, the debt ratio, the size
    of the loan against income, employment, credit history and a guarantor, with a little chance.
    ``monthly_income`` repeats ``income``; most other columns are useless.

    Parameters
    ----------
    n_rows
        The number of applications.
    noise
        The share of labels moved to another class.
    missing
        The share of empty cells in five of the columns.
    random_state
        The seed.

    Returns
    -------
    Loans
        The table, with its given and its true labels.

    Examples
    --------
    >>> loans = make_loans(200, noise=0.1)
    >>> loans.X.shape, int(loans.wrong.sum())
    ((200, 21), 20)
    """
    rng = np.random.default_rng(random_state)

    def draw(values: tuple[str, ...], shares: tuple[float, ...] | None = None) -> pd.Categorical:
        return pd.Categorical.from_codes(rng.choice(len(values), n_rows, p=shares), values)

    age = rng.integers(19, 76, n_rows)
    income = np.round(np.exp(rng.normal(10.6, 0.4, n_rows).clip(9.4, 11.8)), -2)
    X = pd.DataFrame(
        {
            "application_id": "SYN-" + pd.Series(np.arange(1, n_rows + 1)).astype(str).str.zfill(6),
            "age": age,
            "income": income,
            "monthly_income": np.round(income / 12),
            "loan_amount": np.round(income * rng.uniform(0.05, 0.9, n_rows), -2),
            "credit_score": rng.normal(660, 80, n_rows).clip(420, 850).astype(int),
            "debt_ratio": np.round(rng.beta(2.2, 4.5, n_rows), 2),
            "years_employed": np.round((age - 18) * rng.beta(1.5, 3, n_rows), 1),
            "savings": np.round(rng.gamma(2, 4000, n_rows), -1),
            "dependants": rng.binomial(4, 0.25, n_rows),
            "branch_distance_km": np.round(rng.uniform(0.2, 40, n_rows), 1),
            "employment": draw(_EMPLOYMENT, (0.55, 0.18, 0.12, 0.07, 0.08)),
            "credit_history": draw(_HISTORY, (0.55, 0.17, 0.18, 0.10)),
            "guarantor": draw(("no", "yes"), (0.75, 0.25)),
            "housing": draw(("rents", "owns", "with family"), (0.45, 0.4, 0.15)),
            **{name: draw(values) for name, values in _UNRELATED.items()},
        }
    )
    risk = (
        (660 - X["credit_score"]) / 55
        + 7 * (X["debt_ratio"] - 0.35).clip(lower=0)
        + 0.8 * (X["loan_amount"] / income > 0.65)
        + np.array([0, 0.4, 0.2, 1.2, 2.6])[X["employment"].cat.codes] * (X["guarantor"] == "no")
        + np.array([-0.7, 0.3, 1.4, 3.4])[X["credit_history"].cat.codes]
        + rng.normal(0, 0.15, n_rows)
    )
    true_codes = np.digitize(risk, [0.7, 2.4])
    flipped = rng.choice(n_rows, round(noise * n_rows), replace=False)
    codes = true_codes.copy()
    codes[flipped] = (codes[flipped] + rng.integers(1, 3, len(flipped))) % 3
    for name in _GAPPY:
        X[name] = X[name].mask(rng.random(n_rows) < missing)

    decisions = np.array(["approve", "review", "decline"], dtype=object)
    given, truth = (pd.Series(decisions[chosen], name="decision") for chosen in (codes, true_codes))
    return Loans(X, given, truth, codes != true_codes)
