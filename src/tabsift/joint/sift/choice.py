"""Choose a step of the path: small, nearly as good as the best, and no harm to the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tabsift.joint.sift.budget import Budget
from tabsift.joint.sift.validation import Step
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context

#: A step harms when it loses this much against the untouched table, and more than chance explains.
HARM = 0.02
BALANCED_HARM = 0.04
#: Leaving the found steps is cheap; passing a cautious one brings back the noise, so it takes more evidence.
_CAUTIOUS_STANDARD_ERRORS = 1.5
_BALANCED_STANDARD_ERRORS = 1.75
#: The recall of a smaller class is mostly chance.
_LEAST_JUDGED_CLASS = 10


@dataclass(frozen=True)
class Path:
    """Steps from the smallest up: those that a search found, cautious ones made on demand, and everything.

    `labels` are those of the held-out rows on which the steps were scored.
    """

    found: list[Step]
    cautious: Iterator[Step]
    untouched: Step
    labels: Ints


def choose(path: Path, tolerance: float, budget: Budget, context: Context) -> tuple[Step, list[Step]]:
    """The smallest step near the best that does no harm, and all the steps weighed."""
    weighed = list(path.found)
    allowed = [step for step in path.found if budget.allows(step.selection)]
    for step in chain(allowed[smallest_near_best(allowed, tolerance) :], path.cautious, [path.untouched]):
        if step not in weighed:
            weighed.append(step)
        evidence = 1.0 if step in path.found else _CAUTIOUS_STANDARD_ERRORS
        if budget.allows(step.selection) and not harms(step, path.untouched, path.labels, evidence):
            break
    else:
        step = min((step for step in weighed if budget.allows(step.selection)), key=lambda step: step.error)
        context.note(
            "Within these limits, every selection that Sift tried does worse than the untouched table."
        )
    return step, weighed if path.untouched in weighed else [*weighed, path.untouched]


def smallest_near_best(steps: list[Step], tolerance: float) -> int:
    """The first place within `tolerance` of the best, after averaging neighbours to damp chance."""
    errors = np.convolve(np.pad([step.error for step in steps], 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
    return int(np.argmax(errors <= errors.min() + tolerance))


def harms(step: Step, untouched: Step, labels: Ints, standard_errors: float = 1.0) -> bool:
    """Whether the step loses accuracy, or balanced accuracy, on the held-out rows with these labels."""
    losses = step.wrong.astype(float) - untouched.wrong
    if _exceeds(losses, np.ones(len(losses)), HARM, standard_errors):
        return True
    sizes = np.bincount(labels)[labels]
    judged = sizes >= _LEAST_JUDGED_CLASS
    return bool(judged.any()) and _exceeds(losses, judged / sizes, BALANCED_HARM, _BALANCED_STANDARD_ERRORS)


def _exceeds(losses: Floats, weights: Floats, limit: float, standard_errors: float) -> bool:
    weights = weights / weights.sum()
    mean = weights @ losses
    return bool(mean > max(limit, standard_errors * float(np.linalg.norm(weights * (losses - mean)))))
