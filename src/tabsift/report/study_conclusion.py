"""What a study lets its reader conclude, and what to do about it."""

from typing import NamedTuple

from tabsift.registry import METHODS
from tabsift.report.page import NextStep
from tabsift.report.study_tables import at_noise, measures, percent
from tabsift.report.text import clip, p_value
from tabsift.runtime.errors import counted, listing
from tabsift.study.results import Study
from tabsift.study.statistics import ALPHA
from tabsift.study.store import RESULTS

#: With fewer tables, Holm's test can hardly tell even two methods apart.
_FEW_TABLES = 6


class Lead(NamedTuple):
    """Who ranks first at one noise level, and how far the tests back that.

    Iman-Davenport's test decides whether the methods differ at all, and only then Holm's which do.
    """

    noise: float
    leaders: list[str]
    score: str
    n_methods: int
    evidence: str
    within_chance: bool = False
    p: str = ""

    @property
    def names(self) -> str:
        return listing(list(map(_in_words, self.leaders)), most=3)

    @property
    def level(self) -> str:
        return percent(self.noise)


def _in_words(method: str) -> str:
    """In a sentence, the baseline's bare name would read as "no method"."""
    return "none (the untouched table)" if method == "none" else clip(method, 60)


def leads(study: Study, group: str) -> list[Lead]:
    """One for each noise level at which a method of the group finished, from the least noise up."""
    written, means = measures(study)["error"].written, study.means["error"]
    comparisons = {found.noise: found for found in study.comparisons("error") if found.group == group}
    found = []
    for noise in sorted(study.noise_levels):
        scores = means.xs(noise, level="noise")[study.groups[group]].dropna()
        if (comparison := comparisons.get(noise)) is None:
            alone = "No like method has results to compare."
            found += [Lead(noise, [name], written(score), 1, alone) for name, score in scores.items()]
            continue
        ranks, p = comparison.ranking["rank"], comparison.iman_davenport.p
        leaders = ranks.index[ranks == ranks.iloc[0]].tolist()
        if comparison.n_tables == 1:
            evidence = "One table cannot show whether a lead is more than chance."
        elif p >= ALPHA:
            evidence = "The ranks differ no more than chance would make them."
        elif close := [_in_words(name) for name in comparison.unbeaten if name not in leaders]:
            evidence = f"The methods differ, but the tests cannot tell it from {listing(close)}."
        else:
            evidence = "Its lead over every other method is significant."
        tested = (p >= ALPHA, p_value(p)) if comparison.n_tables > 1 else ()
        found.append(Lead(noise, leaders, written(scores[leaders[0]]), len(ranks), evidence, *tested))
    return found


def headline(study: Study, found: list[Lead]) -> str:
    """The conclusion over every noise level."""
    first, last, measure = found[0], found[-1], study.error_words
    if (most := max(lead.n_methods for lead in found)) == 1:
        return f"{last.names} has a mean {measure} of {last.score} {at_noise(last.noise)}"
    among = f"among {counted(most, 'method')} on {measure}"
    if other := next((lead for lead in reversed(found) if lead.leaders != first.leaders), None):
        claim = (
            f"The winner {among} changes with noise, "
            f"from {first.names} at {first.level} to {other.names} at {other.level}"
        )
    else:
        where = " at every noise level" if len(found) > 1 else f" {at_noise(first.noise)}" * bool(first.noise)
        claim = f"{first.names} {'ranks' if len(first.leaders) == 1 else 'tie for'} first {among}{where}"
    if len(study.tables) == 1:
        return f"{claim}, on one table"
    by_chance = [lead.level for lead in found if lead.within_chance]
    if len(by_chance) == len(found):
        return f"{claim}, but within chance"
    return f"{claim}, but within chance at {listing(by_chance)}" if by_chance else claim


def next_steps(study: Study, group: str, found: list[Lead]) -> list[NextStep]:
    """Advice that follows from this study's own results and gaps."""
    steps = []
    if len(study.failures):
        steps.append(NextStep("Mend the failures, then run the same command again. It retries only those."))
    if len({tuple(lead.leaders) for lead in found}) > 1:
        purpose = "The winner changes with noise, so see how noisy your own table looks."
        steps.append(NextStep(purpose, "tabsift audit FILE"))
    elif found and found[0].n_methods > 1 and not all(lead.within_chance for lead in found):
        leader = found[0].leaders[0]
        command = f"tabsift {'select' if group == 'reductions' else 'rules'} FILE --method {leader}"
        if leader == "sift":
            command += " --for LEARNER"
        purpose = f"Check {found[0].names} on held-out rows of your own table."
        steps.append(NextStep(purpose, command if leader in METHODS else ""))
    if any(lead.within_chance for lead in found):
        steps.append(NextStep("Where the ranks are within chance, choose by size or time, or add tables."))
    if (n_tables := len(study.tables)) < _FEW_TABLES:
        steps.append(
            NextStep(f"Add tables before you generalise. Each is one vote, and this study has {n_tables}.")
        )
    return [
        *steps,
        NextStep(f"For tests of your own, {RESULTS} in the study's folder has every fold's figures."),
    ]
