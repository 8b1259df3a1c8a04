"""What a study lets its reader conclude, and what to do about it."""

from typing import NamedTuple

from tabsift.report.sheets import SHOWN, at_noise, percent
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
        return listing([clip(name, 60) for name in self.leaders], most=3)

    @property
    def level(self) -> str:
        return percent(self.noise)


def leads(study: Study, group: str) -> list[Lead]:
    """One for each noise level at which a method of the group finished, from the least noise up."""
    written, means = SHOWN[study.measure].written, study.means[study.measure]
    comparisons = {found.noise: found for found in study.comparisons(study.measure) if found.group == group}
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
        elif close := [clip(name, 60) for name in comparison.unbeaten if name not in leaders]:
            evidence = f"The methods differ, but the tests cannot tell it from {listing(close)}."
        else:
            evidence = "Its lead over every other method is significant."
        tested = (p >= ALPHA, p_value(p)) if comparison.n_tables > 1 else ()
        found.append(Lead(noise, leaders, written(scores[leaders[0]]), len(ranks), evidence, *tested))
    return found


def headline(study: Study, found: list[Lead]) -> str:
    """The conclusion over every noise level."""
    first, last, measure = found[0], found[-1], SHOWN[study.measure].heading.lower()
    if (most := max(lead.n_methods for lead in found)) == 1:
        return f"{last.names} has a mean {measure} of {last.score} {at_noise(last.noise)}"
    among = f"among {counted(most, 'method')} on {measure}"
    if other := next((lead for lead in reversed(found) if lead.leaders != first.leaders), None):
        claim = (
            f"The first {among} changes with noise: "
            f"{first.names} {at_noise(first.noise)}, {other.names} with {other.level}"
        )
    else:
        where = " at every noise level" if len(found) > 1 else f" {at_noise(first.noise)}" * bool(first.noise)
        claim = f"{first.names} {'ranks' if len(first.leaders) == 1 else 'tie for'} first {among}{where}"
    by_chance = [lead.level for lead in found if lead.within_chance]
    if len(by_chance) == len(found):
        return f"{claim}, but within chance"
    return f"{claim}, but within chance at {listing(by_chance)}" if by_chance else claim


def next_steps(study: Study, found: list[Lead]) -> list[str]:
    """Advice that follows from this study's own results and gaps."""
    steps = []
    if len(study.failures):
        steps.append(
            "Mend the failures listed below, then run the same command again: it retries only those."
        )
    if len({tuple(lead.leaders) for lead in found}) > 1:
        steps.append(
            "Read the row for the noise that your own table has. "
            "`tabsift audit FILE` estimates how many of its labels are wrong."
        )
    elif found and found[0].n_methods > 1 and not all(lead.within_chance for lead in found):
        steps.append(
            f"Try {found[0].names} on your own table. `tabsift select FILE --method NAME` and "
            "`tabsift rules FILE --method NAME` check their result on held-out rows."
        )
    if any(lead.within_chance for lead in found):
        steps.append("Where the ranks are within chance, choose by size or time, or add tables.")
    if len(study.tables) < _FEW_TABLES:
        steps.append(
            f"Add tables before you generalise: each is one vote, and this study has {len(study.tables)}."
        )
    return [*steps, f"In a study's folder, `{RESULTS}` has every fold's figures, for tests of your own."]
