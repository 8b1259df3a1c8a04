"""The rule model that every learner produces."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from tabsift.estimators.display import Displayed
from tabsift.rules.conditions import Condition, Similar, Test
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.errors import counted
from tabsift.table import Schema, Table, Task

#: Stands for a rule's position where no rule had a say.
NO_RULE = -1

#: Rows times conditions in one block of predictions: tens of milliseconds.
_BLOCK_TERMS = 1 << 24


@dataclass(frozen=True)
class Rule:
    """If all the conditions hold, then the class with the code `label`.

    Attributes
    ----------
    covered, correct, class_size
        Training rows that satisfy the conditions, those of them in the class, and all those in the class.
        A tree counts a row with a missing cell in fractions.
    """

    conditions: tuple[Condition, ...]
    label: int
    covered: float
    correct: float
    class_size: float

    @property
    def coverage(self) -> float:
        """The share of its class that the rule covers."""
        return self.correct / self.class_size if self.class_size else 0.0

    @property
    def confidence(self) -> float:
        """The share of the rows covered that are in its class."""
        return self.correct / self.covered if self.covered else 0.0

    @property
    def tests(self) -> list[Test]:
        """The conditions on single columns."""
        return [condition for condition in self.conditions if not isinstance(condition, Similar)]


class Decisions(NamedTuple):
    """What a rule set says of some rows.

    Attributes
    ----------
    labels
        Each row's label code.
    estimates
        Each row's probability of each label code, or its number as a single entry.
    rules
        The position of the rule that did most for each answer, or `NO_RULE`.
    exact
        Whether the row satisfies that rule in full.
    """

    labels: Ints
    estimates: Floats
    rules: Ints
    exact: Mask


class RuleSet(Displayed, ABC):
    """Rules in the user's own terms. Each subclass is one way to settle conflicts between them.

    Parameters
    ----------
    class_counts
        Training rows by label code. The commonest class is the fallback.
    """

    #: How the rules reach an answer, in a sentence for their reader.
    policy: ClassVar[str]

    def __init__(self, schema: Schema, rules: Iterable[Rule], class_counts: Ints) -> None:
        self.schema = schema
        self.rules = tuple(rules)
        self.class_counts = class_counts

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, position: int) -> Rule:
        return self.rules[position]

    @cached_property
    def n_conditions(self) -> int:
        """Conditions in all the rules. A similarity counts once for each column that it compares."""
        return sum(len(condition.columns) for rule in self for condition in rule.conditions)

    @cached_property
    def columns(self) -> Ints:
        """The sorted positions of the features that some rule reads."""
        used = {column for rule in self for condition in rule.conditions for column in condition.columns}
        return np.array(sorted(used), dtype=np.intp)

    @property
    def is_numeric(self) -> bool:
        return self.schema.target.task is Task.NUMBERS

    @property
    def fallback(self) -> int:
        """The label code of a row on which no rule has a say."""
        return int(np.argmax(self.class_counts))

    @property
    def legend(self) -> list[str]:
        """What a reader needs besides the rules themselves."""
        return [self.policy]

    def premise(self, rule: Rule) -> str:
        """A rule's conditions in the user's names, values and units."""
        conditions = " and ".join(condition.describe(self.schema) for condition in rule.conditions)
        return conditions or ("otherwise" if len(self) > 1 else "always")

    def outcome(self, rule: Rule) -> str:
        return f"{self.schema.target.name} = {self.schema.classes[rule.label]}"

    def describe(self, rule: Rule) -> str:
        """The whole rule in words."""
        premise, outcome = self.premise(rule), self.outcome(rule)
        return f"if {premise} then {outcome}" if rule.conditions else f"{premise} {outcome}"

    def decide(self, table: Table, context: Context) -> Decisions:
        """Classify rows, and name the rule behind each answer."""
        cells = np.require(table.cells, float, ["C", "W"])
        parts = blocks(len(cells), max(16, _BLOCK_TERMS // max(64, self._work_per_row))) or [slice(0)]
        answers = context.map(lambda part: self._decide(cells[part]), parts)
        return Decisions(*map(np.concatenate, zip(*answers, strict=True)))

    @property
    def _work_per_row(self) -> int:
        return self.n_conditions

    @abstractmethod
    def _decide(self, cells: Floats) -> Decisions: ...

    def _figures(self, rule: Rule) -> str:
        return f"coverage {rule.coverage:.0%}, confidence {rule.confidence:.0%}"

    def __str__(self) -> str:
        lines = [
            f"{number:>{len(str(len(self)))}}. {self.describe(rule)}  ({self._figures(rule)})"
            for number, rule in enumerate(self, start=1)
        ]
        return "\n".join([*lines, *self.legend])

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'rule')} with {counted(self.n_conditions, 'condition')}>"
