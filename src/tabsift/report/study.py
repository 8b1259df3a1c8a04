"""The report of a study."""

from pathlib import Path
from typing import Any

from tabsift.io import atomic_output
from tabsift.report.figures import Bar
from tabsift.report.page import Fact, Page
from tabsift.report.study_charts import against_noise, critical_difference, gaps_by_table, pareto_plot
from tabsift.report.study_conclusion import Lead, headline, leads, next_steps
from tabsift.report.study_tables import at_noise, latex_tables, measures, percent, sheets
from tabsift.report.text import clip, fitting
from tabsift.runtime.errors import counted, listing
from tabsift.study.results import SWAPS, Study
from tabsift.study.store import LATEX, REPORT

_MOST_METHODS = 16
_MOST_TABLES = 30
_MOST_LEVELS = 20
_MOST_FAILURES = 20
_SHEET_BYTES = 120_000
#: The ROFS paper's Figure 6 is about this method, whichever leads.
_PAPERS_METHOD = "rofs"


def write_study_files(study: Study, folder: Path) -> None:
    """Write the report and the LaTeX tables into a study's folder."""
    study_page(study).write(folder / REPORT, force=True)
    with atomic_output(folder / LATEX, force=True) as partial:
        partial.write_bytes(latex_tables(study).encode())


def study_page(study: Study) -> Page:
    """The report. The first group in which a method finished gives its headline."""
    settings, measure = study.settings, study.error_words
    page = Page("study", listing([clip(table, 40) for table in study.tables], most=4))
    found = {group: leads(study, group) for group in sorted(study.groups, reverse=True)}
    main_group, main = next(((group, own) for group, own in found.items() if own), ("", []))
    page.headline = headline(study, main) if main else "No method finished every fold"
    page.lead.append(
        f"Each method learned from all but one of {settings['folds']} folds of a table, and was scored on "
        "the rows left out. The methods are ranked on each table, and the best mean rank comes first."
    )
    if study.is_numeric and any(study.noise_levels):
        page.lead.append(SWAPS)
    if main:
        last = main[-1]
        page.facts.append(Fact(f"Test {measure}", last.score, f"{last.names}, {at_noise(last.noise)}"))
    page.facts += [
        Fact("Methods", f"{len(study.methods):,}", f"in {counted(len(study.results), 'run')}"),
        Fact("Tables", f"{len(study.tables):,}", f"{settings['folds']} folds each"),
        Fact("Noise levels", f"{len(study.noise_levels):,}", listing(list(map(percent, study.noise_levels)))),
    ]
    failures = study.failures.drop_duplicates(["table", "method"])
    if len(failures):
        page.lead.append(f"{len(study.failures):,} of {counted(len(study.results), 'run')} failed.")
    page.shows("The list of failures", _MOST_FAILURES, len(failures), "failure", "the first")
    page.shows("The list of settings", 100, len(settings["methods"]), "method", "the first")
    page.next_steps = next_steps(study, main_group, main)
    page.method = (
        f"{settings['folds']} folds, {settings['flips']} flips, seed {settings['seed']}, "
        f"tabsift {settings['version']}."
    )
    page.parts = {
        "groups": [_group(page, study, group, own_leads) for group, own_leads in found.items()],
        "measure": measure,
        "written": measures(study)["error"].written,
        "noise": at_noise(max(study.noise_levels)),
        "methods": list(settings["methods"].items())[:100],
        "failures": failures.head(_MOST_FAILURES).to_dict("records"),
    }
    return page


def _group(page: Page, study: Study, group: str, found: list[Lead]) -> dict[str, Any]:
    """The parts of one group. Charts of a single noise level show the highest."""
    every_sheet = list(sheets(study, group))
    shown = fitting(every_sheet, _SHEET_BYTES)
    page.shows(f"The section on {group}", len(shown), len(every_sheet), "table", f"{LATEX} has them all")
    page.shows(f"The list of leaders among {group}", _MOST_LEVELS, len(found), "noise level", "the lowest")
    part: dict[str, Any] = dict.fromkeys(("lines", "bars", "ranks", "pareto", "unbeaten", "gaps"), ())
    part |= {"title": clip(study.title(group)), "sheets": shown, "leads": found[:_MOST_LEVELS]}

    noise, measure = max(study.noise_levels), measures(study)["error"]
    points = study.pareto(noise, group).sort_values("error", kind="stable")
    if points.empty:
        return part
    best = points.head(_MOST_METHODS)
    scores = best["error"]
    page.shows(f"Each chart of {group}", len(best), len(points), "method", "the best")
    if len(study.noise_levels) > 1:
        means = study.means["error"].unstack("method")[best.index].sort_index()
        part["lines"] = against_noise(means, measure)
    else:
        part["bars"] = [
            Bar(clip(name), score, max(0, score / (scores.max() or 1))) for name, score in scores.items()
        ]

    objectives = [name for name in study.objectives(group) if name in best]
    part["objectives"] = listing([measures(study)[name].words for name in objectives])
    if "rows_kept" in best and "columns_kept" in best:
        cells, label = best["rows_kept"] * best["columns_kept"], "Size (share of rows × share of columns)"
        part["pareto"] = pareto_plot(cells, scores, best["on_front"], label, measure, is_share=True)
    elif "rules" in best:
        part["pareto"] = pareto_plot(
            best["rules"], scores, best["on_front"], "Rules", measure, is_share=False
        )
    return part | (_tests(page, study, group, found) if len(study.tables) > 1 and len(best) > 1 else {})


def _tests(page: Page, study: Study, group: str, found: list[Lead]) -> dict[str, Any]:
    comparison = study.compare("error", max(study.noise_levels), group)
    ranks, gaps = comparison.ranking["rank"], {}
    for method in dict.fromkeys([found[-1].leaders[0], _PAPERS_METHOD]):
        if method in study.groups[group] and len(behind := study.gaps(method).dropna(how="all")):
            worst = behind.max(axis=1).sort_values(ascending=False, kind="stable").index[:_MOST_TABLES]
            page.shows(f"The chart of {clip(method)} by table", len(worst), len(behind), "table", "its worst")
            gaps[method] = gaps_by_table(behind.loc[worst].iloc[:, -_MOST_LEVELS:], measures(study)["error"])
    return {
        "comparison": comparison,
        "ranks": critical_difference(ranks.head(_MOST_METHODS), comparison.critical_difference, len(ranks)),
        "gaps": list(gaps.items()),
        "unbeaten": [
            (lead.level, listing([clip(name, 60) for name in study.unbeaten(lead.noise, group)], most=8))
            for lead in found[:_MOST_LEVELS]
        ],
    }
