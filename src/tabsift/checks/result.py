"""What a check of a table found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tabsift.checks.drift import Shift
from tabsift.checks.kinds import checked
from tabsift.estimators.display import Displayed
from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class TableCheck(Sequence[Finding], Displayed):
    """The findings of `check_table`, as a sequence. It is empty, and so false, if there are none.

    Attributes
    ----------
    kinds
        The kinds that were looked for, in the order of the findings.
    leaks
        The columns of all findings of the kind ``leak``.
    drift
        The ``name``, ``size`` and ``description`` of each column that drifted, the farthest first.
    notes
        What reading the table chose or left out.
    """

    table: Table
    findings: list[Finding]
    kinds: tuple[str, ...]
    drift: list[Shift] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    test: Table | None = None

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, index: Any) -> Any:
        return self.findings[index]

    def of_kind(self, *kinds: str) -> list[Finding]:
        """The findings of these kinds. A kind that was not looked for is an error, and never a pass."""
        checked(kinds, self.test is not None)
        return [finding for finding in self.findings if finding.kind in kinds]

    @property
    def leaks(self) -> list[str]:
        return [name for finding in self.of_kind("leak") for name in finding.columns]

    @property
    def headline(self) -> str:
        found = list(dict.fromkeys(finding.kind for finding in self.findings))
        return f"{counted(len(self), 'finding')}: {listing(found)}" if found else "The checks found nothing"

    def to_frame(self) -> pd.DataFrame:
        """A row for each finding."""
        names = ["kind", "message", "columns", "rows", "effect", "advice"]
        return pd.DataFrame([finding.to_dict() for finding in self.findings], columns=names)

    def __repr__(self) -> str:
        return "\n".join([f"{self.headline}.", *(f"{finding.kind}: {finding}" for finding in self.findings)])
