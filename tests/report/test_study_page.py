"""What a study's page and LaTeX claim."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tabsift.report import latex_tables
from tabsift.report.study import study_page
from tabsift.report.study_charts import short_names
from tabsift.report.study_tables import sheets
from tabsift.study import Study


def study_of(errors, rows=None, **settings):
    """From each noise level's errors, by method and table. ``None`` is a failure."""
    cells = [
        {"table": f"t{table}", "method": method, "noise": noise, "fold": 0}
        | ({"failure": "broke"} if error is None else {"error": error})
        | {"rows_kept": (rows or {}).get(method, 1.0), "columns_kept": 1.0}
        for noise, by_method in errors.items()
        for method, by_table in by_method.items()
        for table, error in enumerate(by_table)
    ]
    methods = list(next(iter(errors.values())))
    settings |= {"flips": "uniform", "folds": 2, "seed": 0, "classifier": "1-NN", "version": "0"}
    return Study.of(cells, {"reductions": methods}, settings | {"methods": dict.fromkeys(methods, "")})


def crossing(**settings):
    clean, noisy = {"none": [0.1] * 8, "rofs": [0.2] * 8}, {"none": [0.4] * 8, "rofs": [0.25] * 8}
    return study_of({0.0: clean, 0.15: noisy}, {"rofs": 0.1}, **settings)


def test_the_conclusion_covers_every_noise_level():
    page = study_page(crossing())
    assert page.headline == (
        "The winner among 2 methods on error changes with noise, "
        "from none (the untouched table) at 0% to rofs at 15%"
    )
    assert [(*lead.leaders, lead.p) for lead in page.parts["groups"][0]["leads"]] == [
        ("none", "0.008"),
        ("rofs", "0.008"),
    ]
    assert page.next_steps[0].command == "tabsift audit FILE"
    html = page.render()
    assert "all tables agree" in html and ">inf<" not in html and "booktabs" in html


def test_another_metric_is_named_and_is_no_percentage():
    html = study_page(crossing(error="RMSE")).render()
    assert "among 2 methods on RMSE" in html and "0.2500" in html and "25.0%" not in html


def test_retention_is_ranked_as_in_the_papers_tables_7_and_8():
    by_title = {sheet.title.partition(",")[0]: sheet for sheet in sheets(crossing(), "reductions")}
    assert [[cell.text for cell in row] for row in by_title["Ranks on rows kept"].rows] == [
        ["rofs", "1.00", "", "1.00", ""],
        ["none", "2.00", "0.005", "2.00", "0.005"],
    ]
    assert by_title["Ranks on columns kept"].rows[0][1].text == "1.50"


def test_gaps_are_the_papers_figure_6():
    study = study_of({0.0: {"a": [0.1, 0.3], "b": [0.1, 0.35], "rofs": [0.28, 0.2]}})
    assert study.gaps("rofs")[0.0].tolist() == pytest.approx([0.18, -0.1])
    assert "Where rofs wins and loses" in study_page(study).render()


def test_the_front_by_significance_differs_from_that_of_the_means():
    study = crossing()
    assert study.pareto(0.0)["on_front"].all()
    assert (study.unbeaten(0.0), study.unbeaten(0.15)) == ([], ["rofs"])
    assert "Figure 7" in study_page(study).render()


def test_a_value_that_beats_only_a_failure_is_not_bold():
    study = study_of({0.0: {"a": [1.0, 1.0], "b": [None, None]}})
    assert not any(cell.best for sheet in sheets(study, "reductions") for row in sheet.rows for cell in row)


def test_long_names_stay_apart():
    names = [f"RandomForestClassifier(max_depth={depth}, random_state=0)" for depth in (3, 5)]
    assert len(set(short_names(names).values())) == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_fits_an_article():
    rng = np.random.default_rng(0)
    names = [*"abcdefgh", "WWW_MMM&%#" * 5, "[RandomForestClassifier(max_depth=3)]*"]
    errors = {noise: {name: rng.random(60).tolist() for name in names} for noise in (0, 0.05, 0.1, 0.15)}
    Path("tables.tex").write_text(latex_tables(study_of(errors)), encoding="utf-8")
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True, text=True, check=True)
    assert "Overfull" not in done.stdout and "too large" not in done.stdout


def test_a_study_of_one_numeric_table_says_so():
    page = study_page(study_of({0.1: {"none": [3.0], "sift": [2.0]}}, task="numbers", error="RMSE"))
    assert page.headline.endswith("on one table") and "another row's" in page.lead[-1]


def test_print_shows_the_closed_tables_without_their_latex(visit):
    study_page(crossing()).write("study.html")
    page = visit("study.html", 680)
    page.emulate_media(media="print")
    shown = page.inner_text("main")
    assert "Holm p at 15%" in shown and "toprule" not in shown
