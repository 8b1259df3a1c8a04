"""The report of a study."""

from pathlib import Path
from typing import Any

import pandas as pd

from tabsift.io import atomic_output
from tabsift.report.figures import bars
from tabsift.report.page import Fact, Page
from tabsift.report.sheets import at_noise, latex_tables, sheets
from tabsift.report.study_charts import critical_difference, error_against_noise, pareto_plot
from tabsift.report.text import clip, fitting, share
from tabsift.runtime.errors import counted, listing
from tabsift.study.results import Comparison, Study
from tabsift.study.store import LATEX, REPORT

_MOST_METHODS = 16
_MOST_FAILURES = 20
_SHEET_BYTES = 200_000
_ALPHA = 0.05


def write_study_files(study: Study, folder: Path) -> None:
    """Write the report and the LaTeX tables into a study's folder."""
    study_page(study).write(folder / REPORT, force=True)
    with atomic_output(folder / LATEX, force=True) as partial:
        partial.write_bytes(latex_tables(study).encode())


def study_page(study: Study) -> Page:
    """The report. Its conclusion, ranks and front are those at the highest noise level."""
    settings, noise = study.settings, max(study.noise_levels)
    page = Page("study", listing([clip(table, 40) for table in study.tables], most=4))
    comparisons = {found.group: found for found in study.comparisons("error") if found.noise == noise}
    in_order = sorted(study.groups, key=lambda group: group != "reductions")
    groups = [_group(page, study, group, noise, comparisons.get(group)) for group in in_order]
    page.headline = page.headline or "No method finished every fold"
    levels = listing([f"{100 * level:g}%" for level in study.noise_levels], most=5)
    page.facts += [
        Fact("Methods", f"{len(study.methods):,}", f"in {counted(len(study.results), 'run')}"),
        Fact("Tables", f"{len(study.tables):,}", f"{settings['folds']} folds each"),
        Fact("Noise levels", f"{len(study.noise_levels):,}", levels),
    ]
    failures = study.failures.drop_duplicates(["table", "method"])
    if len(failures):
        page.lead.append(f"{len(study.failures):,} of {counted(len(study.results), 'run')} failed.")
    page.shows("The list of failures", _MOST_FAILURES, len(failures), "failure", "the first")
    page.shows("The list of settings", 100, len(settings["methods"]), "method", "the first")
    page.parts = {
        "groups": groups,
        "noise": at_noise(noise),
        "settings": settings,
        "methods": list(settings["methods"].items())[:100],
        "failures": failures.head(_MOST_FAILURES).to_dict("records"),
    }
    return page


def _group(
    page: Page, study: Study, group: str, noise: float, comparison: Comparison | None
) -> dict[str, Any]:
    title = f"Reductions for {clip(study.settings['classifier'])}" if group == "reductions" else "Classifiers"
    every_sheet = list(sheets(study, group))
    shown = fitting(every_sheet, _SHEET_BYTES)
    page.shows(f"The section on {group}", len(shown), len(every_sheet), "table", f"{LATEX} has them all")
    part: dict[str, Any] = dict.fromkeys(("lines", "errors", "ranks", "pareto", "comparison"))
    part |= {"title": title, "sheets": shown}
    points = study.pareto(noise, group).sort_values("error", kind="stable")
    if points.empty:
        return part
    _conclude(page, title, noise, points["error"], comparison)
    best = points.head(_MOST_METHODS)
    page.shows(f"Each chart of {group}", len(best), len(points), "method", "the best")
    if len(study.noise_levels) > 1:
        part["lines"] = error_against_noise(study.means["error"].unstack("method")[best.index].sort_index())
    else:
        part["errors"] = bars(
            page, "The chart of errors", "method", list(best.index), best["error"].to_numpy()
        )[::-1]
    if comparison is not None and comparison.n_tables > 1:
        ranks = comparison.ranking["rank"]
        part["ranks"] = critical_difference(
            ranks.head(_MOST_METHODS), comparison.critical_difference, len(ranks)
        )
        part["comparison"] = comparison
        part["rivals"] = list(comparison.ranking.iloc[1:_MOST_METHODS].itertuples())
    if "rows_kept" in best and "columns_kept" in best:
        cells = best["rows_kept"] * best["columns_kept"]
        part["pareto"] = pareto_plot(cells, best, "Size (share of rows × share of columns)", is_share=True)
        part["objectives"] = "error, rows kept and columns kept"
    elif "rules" in best:
        part["pareto"] = pareto_plot(best["rules"], best, "Rules", is_share=False)
        part["objectives"] = "error and number of rules"
    return part


def _conclude(page: Page, title: str, noise: float, errors: pd.Series, comparison: Comparison | None) -> None:
    """Say who leads, and whether the tests back that. The first group to finish gives the headline."""
    leader = errors.index[0] if comparison is None else comparison.ranking.index[0]
    name, error = clip(leader, 40), share(errors[leader])
    caveat = ""
    if comparison is None:
        claim, evidence = f"{name} has an error of {error}", "No like method has results to compare."
    else:
        ranking = comparison.ranking
        tied = [clip(method, 40) for method in ranking.index[ranking["rank"] == ranking["rank"].iloc[0]]]
        claim = f"{name} ranks first" if len(tied) == 1 else f"{listing(tied, most=3)} tie for first"
        close = [clip(method, 40) for method in ranking.index[ranking["p_holm"] >= _ALPHA]]
        if comparison.n_tables == 1:
            evidence = "One table cannot show whether a lead is more than chance."
        elif comparison.iman_davenport.p >= _ALPHA:
            caveat = ", but within chance"
            evidence = "The ranks differ no more than chance would make them (Iman-Davenport test, 5%)."
        elif close:
            evidence = f"Holm's test at 5% cannot tell it from {listing(close)}."
        else:
            evidence = "Its lead over every other method is significant (Holm's test, 5%)."
    if not page.headline:
        page.headline = f"{claim} {at_noise(noise)}{caveat}"
        page.facts.append(Fact("Test error", error, name))
    page.lead.append(f"{title}: {name} has a mean error of {error}. {evidence}")
