"""What reviewers decided."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tabsift.io import Source
from tabsift.review.spelling import Label, spelling_of
from tabsift.runtime.errors import counted
from tabsift.table.cells import category_text

ACTIONS = ("keep", "relabel", "drop")
_MOST_NAMED = 20


class Decision(NamedTuple):
    """One of `ACTIONS`, and the new label if that is relabel."""

    action: str
    label: Label | None = None

    def __str__(self) -> str:
        return self.action if self.label is None else f"{self.action} to {category_text(self.label)!r}"


@dataclass(frozen=True)
class Decisions:
    """The decisions on one table, by data row.

    Attributes
    ----------
    undecided
        The rows that are listed, but that no review decides.
    disputed
        The rows that reviews decide differently, with each review's decision. They are not in `decided`.
    """

    source: Source
    decided: dict[int, Decision]
    undecided: list[int] = field(default_factory=list)
    disputed: dict[int, dict[str, Decision]] = field(default_factory=dict)

    @classmethod
    def joined(cls, source: Source, reviews: Mapping[str, "Decisions"]) -> "Decisions":
        """The decisions of several reviews, given by name."""
        views: dict[int, dict[str, Decision]] = {}
        for name, review in reviews.items():
            for row, decision in review.decided.items():
                views.setdefault(row, {})[name] = decision
        disputed = {row: views[row] for row in sorted(views) if len(set(views[row].values())) > 1}
        agreed = {row: next(iter(view.values())) for row, view in views.items() if row not in disputed}
        undecided = {row for review in reviews.values() for row in review.undecided} - views.keys()
        return cls(source, agreed, sorted(undecided), disputed)

    @property
    def keep(self) -> list[int]:
        return self._rows("keep")

    @property
    def drop(self) -> list[int]:
        return self._rows("drop")

    @property
    def relabel(self) -> dict[int, Label]:
        return {row: label for row, (_, label) in sorted(self.decided.items()) if label is not None}

    @property
    def answers(self) -> dict[int, Label | None]:
        """Each decided row's true label, or None for a dropped row, as `Audit.reviewed` takes them."""
        table, keep = self.source.table, self.keep
        given = map(spelling_of(table).label, table.y[self.source.positions.searchsorted(keep)].tolist())
        return {**dict(zip(keep, given, strict=True)), **self.relabel, **dict.fromkeys(self.drop)}

    @property
    def disagreement(self) -> str:
        """The disputed rows in words, one to a line."""
        lines = [f"The reviews disagree on {counted(len(self.disputed), 'row')}:"]
        for row, views in list(self.disputed.items())[:_MOST_NAMED]:
            lines.append(f"  Row {row}: " + "; ".join(f"{name} says {view}" for name, view in views.items()))
        if others := list(self.disputed)[_MOST_NAMED:]:
            lines.append(f"  Also: {', '.join(map(str, others))}")
        return "\n".join(lines)

    def _rows(self, action: str) -> list[int]:
        return sorted(row for row, decision in self.decided.items() if decision.action == action)
