"""Unordered rules that vote as in LERS (Grzymala-Busse, 1997)."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from tabsift.rules.conditions import Test
from tabsift.rules.ruleset import NO_RULE, Decisions, Rule, RuleSet
from tabsift.rules.voting_kernel import add_votes
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Schema


class VotingRules(RuleSet):
    """Rules that vote with their strength, the training rows that they get right, times their length.

    Only if no rule matches in full does each vote with its strength times the conditions that it does match.
    A tie, or no vote at all, goes to the commoner class. Probabilities are shares of the vote.
    """

    policy = "Matching rules vote, by rows they get right times length. If none matches, partial matches do."

    def __init__(self, schema: Schema, rules: Iterable[Rule], class_counts: Ints) -> None:
        super().__init__(schema, rules, class_counts)
        self.labels = np.array([rule.label for rule in self], dtype=np.intp)
        self.strengths = np.array([round(rule.correct) for rule in self], dtype=np.intp)
        self.commonest_first = np.argsort(-class_counts, kind="stable")

    @cached_property
    def _layout(self) -> tuple[list[Test], Ints, Ints]:
        """The distinct conditions, where each rule's list of them starts, and those lists end to end."""
        distinct: dict[Test, int] = {}
        members = [distinct.setdefault(test, len(distinct)) for rule in self for test in rule.tests]
        starts = np.cumsum([0, *(len(rule.conditions) for rule in self)], dtype=np.intp)
        return list(distinct), starts, np.array(members, dtype=np.intp)

    @property
    def _work_per_row(self) -> int:
        return self.n_conditions // 4 + 8 * len(self.class_counts)

    def _decide(self, cells: Floats) -> Decisions:
        tests, starts, members = self._layout
        shape = len(tests), len(cells)
        holds = np.array([test.holds(cells) for test in tests], dtype=np.uint8).reshape(shape)
        # The first axis tells full matches from partial ones.
        votes, loudest, voices = np.zeros((3, 2, len(self.class_counts), len(cells)), dtype=np.intp)
        matched = np.empty(len(cells), dtype=np.intp)
        add_votes(holds, starts, members, self.labels, self.strengths, matched, votes, loudest, voices)

        rows, exact = np.arange(len(cells)), votes[0].any(axis=0)
        stage = np.where(exact, 0, 1)
        support = votes[stage, :, rows]
        labels = self.commonest_first[support[:, self.commonest_first].argmax(axis=1)]
        silent = ~support.any(axis=1)
        support[silent] = self.class_counts
        rules = np.where(silent, NO_RULE, voices[stage, labels, rows])
        return Decisions(labels, support / support.sum(axis=1, keepdims=True), rules, exact)
