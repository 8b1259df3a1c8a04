"""Choose a step of the path: small, nearly as good as the best, and no harm to the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.thinning_validation import Step
from tabsift.table.scoring import mean_and_standard_error

#: A step harms when it loses this much against the untouched table, and more than chance explains.
HARM, BALANCED_HARM = 0.02, 0.04
#: Where the untouched table seldom errs, less is harm: a quarter of its error, down to this.
LEAST_HARM = 0.008
#: Chance, in standard errors. In a noisy table, passing a cautious step brings wrong labels back.
_CHANCE, _CAUTIOUS_CHANCE, _NOISY_CHANCE, _BALANCED_CHANCE = 1.0, 1.5, 2.0, 2.5
#: The recall of a smaller class is mostly luck.
_LEAST_JUDGED_CLASS = 10


@dataclass(frozen=True)
class Path:
    """Steps from the smallest up: those that a search found, cautious ones made on demand, and everything.

    `labels` are those of the held-out rows on which the steps were scored, each `repeats` times.
    """

    found: list[Step]
    cautious: Iterator[Step]
    untouched: Step
    labels: Ints
    repeats: int = 1
    noisy: bool = False

    def harms(self, step: Step) -> bool:
        """Whether the step loses accuracy, or balanced accuracy, against the untouched table."""
        losses = step.wrong.astype(float) - self.untouched.wrong
        limit, chance = min(HARM, max(LEAST_HARM, self.untouched.error / 4)), _CHANCE
        # A cautious step that improves on the search is judged more mildly, since the next is far larger.
        if step.error < min(found.error for found in self.found) and step not in self.found:
            limit, chance = HARM, _CAUTIOUS_CHANCE
        if self.noisy and step not in self.found:
            chance = _NOISY_CHANCE
        if self._exceeds(losses, np.ones(len(losses)), limit, chance):
            return True
        sizes = np.bincount(self.labels)[self.labels]
        judged = sizes >= _LEAST_JUDGED_CLASS * self.repeats
        return bool(judged.any()) and self._exceeds(losses, judged / sizes, BALANCED_HARM, _BALANCED_CHANCE)

    def _exceeds(self, losses: Floats, weights: Floats, limit: float, chance: float) -> bool:
        mean, standard_error = mean_and_standard_error(losses, weights / weights.sum())
        # Repeats share their rows, so r of them count as √r.
        return bool(mean > max(limit, chance * (standard_error * self.repeats**0.25)))


def choose(path: Path, tolerance: float, budget: Budget, context: Context) -> tuple[Step, list[Step]]:
    """The smallest step near the best that does no harm, and all the steps weighed."""
    weighed = list(path.found)
    for step in chain(
        path.found[smallest_near_best(path.found, tolerance) :], path.cautious, [path.untouched]
    ):
        if step not in weighed:
            weighed.append(step)
        if budget.allows(step.selection) and not path.harms(step):
            break
    else:
        step = min((step for step in weighed if budget.allows(step.selection)), key=lambda step: step.error)
        context.note("Within these limits, Sift found no selection as good as the untouched table.")
    return step, weighed if path.untouched in weighed else [*weighed, path.untouched]


def smallest_near_best(steps: list[Step], tolerance: float) -> int:
    """The first place within `tolerance` of the best, after averaging neighbours to damp chance."""
    errors = np.convolve(np.pad([step.error for step in steps], 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
    return int(np.argmax(errors <= errors.min() + tolerance))
