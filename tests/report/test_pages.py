"""What each page says, and that users' text stays text in it."""

import json
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError

import tabsift
from tabsift.report import latex_tables
from tabsift.report.projection import project
from tabsift.study import Study
from tabsift.table import learn_table

HOSTILE = [
    "</script><script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    r"$\bad$ {{ 7*7 }} 汉",
]


@pytest.fixture
def loans(run):
    run("example loans.csv --rows 300")


def rows_of(page, table):
    return page.eval_on_selector_all(
        f"{table} tr", "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def study_of(errors, levels=(0.0, 0.1)):
    """A study in which each method has these errors on the tables, or fails where one is None."""
    cells = [
        {"table": f"t{table}", "method": method, "noise": noise, "fold": 0}
        | ({"failure": "<b>broke"} if error is None else {"error": error + noise})
        | {"rows_kept": 0.5 / (1 + place), "columns_kept": 1.0}
        for place, (method, by_table) in enumerate(errors.items())
        for table, error in enumerate(by_table)
        for noise in levels
    ]
    settings = {"flips": "uniform", "folds": 1, "seed": 0, "classifier": "1-NN", "version": "0"}
    return Study.of(cells, {"reductions": list(errors)}, settings | {"methods": dict.fromkeys(errors, "")})


def test_the_select_page_agrees_with_the_command(loans, run, visit):
    said = json.loads(run("select loans.csv --max-rows 100 --report select.html --json").stdout)
    page = visit("select.html")
    assert page.text_content("h1").startswith(f"{len(said['rows'])} rows and {len(said['columns'])} column")
    assert page.text_content(".lead") == said["verdict"]["sentence"]
    assert page.text_content("h1").endswith("for gradient boosting")
    assert sorted(page.locator(".worth b").all_text_contents()) == sorted(said["columns"])
    classes = {name: {"before": int(a), "after": int(b)} for name, _, a, b in rows_of(page, ".classes tbody")}
    assert classes == said["classes"]
    assert [int(line[0]) for line in rows_of(page, ".rows tbody")] == said["rows"][:50]
    assert f"Chosen: {len(said['rows'])} × {len(said['columns'])}" in page.text_content("svg")
    assert "with seed 0" in page.text_content("main") and "Target: 'decision'" in page.text_content("main")
    commands = page.locator(".commands code").all_text_contents()
    assert commands[-1] == "tabsift select loans.csv --max-rows 100 --report select.html"
    run(commands[0].removeprefix("tabsift "))


def test_a_page_gives_away_neither_folders_nor_ignored_columns(loans, run):
    run(f"select {Path('loans.csv').resolve()} --for logistic --ignore newsletter --report select.html")
    html = Path("select.html").read_text(encoding="utf-8")
    assert "--ignore COLUMNS" in html and "newsletter" not in html and Path.cwd().name not in html


def test_a_result_that_hurts_does_not_look_like_good_news(loans, run, visit):
    run("select loans.csv --for logistic --max-rows 3 --max-columns 1 --report select.html")
    page = visit("select.html")
    assert "do worse" in page.text_content("h1") and page.locator("body.hurts").count() == 1
    assert page.locator(".best").count() == 0


def test_the_select_page_of_a_numeric_target_follows_the_dark_theme(loans, run, visit):
    run("select loans.csv --target income --for logistic --report select.html")
    page = visit("select.html")
    assert "Held-out RMSE" in page.text_content(".facts") and "Median" in page.text_content("main")
    fill = "text => getComputedStyle(text).fill"
    light = page.eval_on_selector("svg text", fill)
    page.emulate_media(color_scheme="dark")
    assert (light, page.eval_on_selector("svg text", fill)) == ("rgb(90, 101, 115)", "rgb(163, 174, 187)")


@pytest.mark.parametrize("method", ["c45", "list"])
def test_the_rules_page_agrees_with_the_command(loans, run, visit, method):
    said = json.loads(run(f"rules loans.csv --method {method} --report rules.html --json").stdout)
    page = visit("rules.html")
    score = f"{said['accuracy']:.1%}" if method == "c45" else f"{said['held_out']['auc']['value']:.3f}"
    assert score in page.text_content("h1") and "Gradient boosting" in page.text_content(".scores")
    shown = [(when, label) for _, when, label, *_ in rows_of(page, ".rules tbody")]
    assert shown == [
        (" and ".join(rule["conditions"]) or "otherwise", rule["class"]) for rule in said["rules"]
    ]
    counts = [[int(cell.replace("·", "0")) for cell in row[1:]] for row in rows_of(page, ".confusion")[2:]]
    assert counts == said["held_out"]["confusion"]
    assert page.text_content(".bars th") in said["columns"]
    assert page.locator(".rules tbody tr:visible").count() == said["n_rules"]
    assert page.locator(".doubt").count() == sum(bool(rule["warning"]) for rule in said["rules"])
    page.get_by_label(label := said["rules"][0]["class"], exact=True).check()
    assert page.locator(".rules tbody tr:visible").count() == [r["class"] for r in said["rules"]].count(label)


def test_a_study_folder_has_the_report_and_latex(loans, run, visit):
    line = "study loans.csv --methods none,enn,c45 --noise 0,0.2 --folds 2 --jobs 1 --out"
    run(f"{line} out")
    error = Study.load("out").means.loc[(0.2, "enn"), "error"]
    page = visit("out/report.html")
    assert ["enn", f"{error:.1%}"] in [row[:2] for row in rows_of(page, ".sheet[open]")]
    assert rf"{100 * error:.1f}\%" in Path("out/tables.tex").read_text()

    Path("mine").mkdir()
    Path("mine/report.html").write_text("mine")
    assert "already exists" in run(f"{line} mine", 2).stderr
    assert Path("mine/report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        (
            {"a": [0.3] * 8, "b": [0.1] * 8},
            [
                "b ranks first among 2 methods on error at every noise level",
                "is significant",
                "Critical difference",
            ],
        ),
        ({"a": [0.1, 0.3, 0.1], "b": [0.2, 0.2, 0.2]}, ["a ranks first", "but within chance"]),
        ({"a": [0.1], "b": [0.1]}, ["a, b tie for first", "One table cannot show"]),
        (
            {"a": [0.1, None], "b": [0.2, 0.2]},
            ["b has a mean error of 30.0%", "2 of 8 runs failed", "&lt;b&gt;broke"],
        ),
        ({"a": [None]}, ["No method finished"]),
    ],
)
def test_a_study_claims_no_more_than_its_tests_show(errors, words):
    tabsift.write_report(study_of(errors), "study.html")
    html = Path("study.html").read_text(encoding="utf-8")
    assert [phrase for phrase in words if phrase not in html] == []


def test_latex_escapes_names_and_marks_the_best():
    latex = latex_tables(study_of({r"[a]_1&\input{x} 5% $#^~": [0.25], "b": [0.5]}, levels=[0.0]))
    name = r"{[}a]\_1\&\textbackslash{}input\{x\} 5\% \$\#\textasciicircum{}\textasciitilde{}"
    assert rf"{name} & \textbf{{25.0\%}} & 50.0\% & 100.0\% \\" in latex.splitlines()


@pytest.mark.parametrize("kind", ["audit", "select", "rules", "study"])
def test_hostile_text_stays_text_and_fits_a_phone(run, visit, kind):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 150)
    names = np.array(HOSTILE)
    table = {
        HOSTILE[0]: np.where(rng.random(150) < 0.8, names[truth], "w" * 300),
        HOSTILE[1]: truth + rng.normal(0, 0.3, 150),
        HOSTILE[2]: names[np.where(np.arange(150) < 12, (truth + 1) % 3, truth)],
    }
    pd.DataFrame(table).to_csv("table.csv", index=False)
    if kind == "study":
        tabsift.write_report(study_of({name: [0.1, 0.2] for name in HOSTILE}), "page.html")
    else:
        run(f"{kind} table.csv --report page.html")
    page = visit("page.html", width=360)
    assert [name for name in HOSTILE if name not in page.inner_text("main")] == []
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == (2 if kind == "audit" else 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    if kind == "study":
        assert HOSTILE[2] in page.locator("svg text").all_text_contents()


def test_the_policy_stops_a_script_that_got_in(loans, run, visit):
    run("audit loans.csv --report audit.html")
    html = Path("audit.html").read_text(encoding="utf-8")
    Path("audit.html").write_text(html.replace("<main>", "<main><script>window.ran = 1</script>"), "utf-8")
    assert visit("audit.html").evaluate("window.ran") is None
    assert "Content Security Policy" in visit.mishaps.pop()


@pytest.mark.parametrize("command", ["select", "audit", "rules"])
def test_the_path_is_checked_before_the_table_is_read(run, command):
    Path("old.html").write_text("old")
    assert "already exists" in run(f"{command} absent.csv --report old.html", 2).stderr
    assert "does not exist" in run(f"{command} absent.csv --report nowhere/new.html", 2).stderr
    assert "name of its own" in run(f"{command} old.html --report old.html --force", 2).stderr
    assert Path("old.html").read_text() == "old"


def test_the_same_result_gives_the_same_page_whatever_the_settings(loans, run):
    run("select loans.csv --no-check --report page.html --jobs 1")
    first = Path("page.html").read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        run("select loans.csv --no-check --report page.html --jobs 2 --force")
        assert matplotlib.rcParams["text.usetex"]
    assert Path("page.html").read_bytes() == first
    assert b"not checked on held-out rows" in first


def test_a_run_without_a_report_loads_no_plotting_or_templates(loans):
    script = """
import sys
from tabsift.cli.main import main
for line in ("select --no-check", "audit", "rules --no-check", "study --methods none --folds 2"):
    main([*line.split(), "loans.csv", "--jobs", "1"], standalone_mode=False)
print({"matplotlib", "jinja2", "tabsift.report"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"set()"


def test_an_audit_with_nothing_to_tell_says_so():
    rng = np.random.default_rng(0)
    tabsift.write_report(tabsift.audit(rng.random((200, 3)), rng.integers(0, 2, 200)), "audit.html")
    html = Path("audit.html").read_text(encoding="utf-8")
    assert "cannot be judged" in html


def test_reports_and_notebook_display_from_python():
    X, y, *_ = tabsift.make_loans(200)
    selector, learner = tabsift.CNN(), tabsift.C45().fit(X, y)
    assert "iframe" not in selector._repr_mimebundle_()["text/html"]
    with pytest.raises(NotFittedError):
        tabsift.write_report(selector, "page.html")
    kept = len(selector.fit(X, y).sample_indices_)
    assert f"{kept} rows and 20 columns are kept" in selector._repr_mimebundle_()["text/html"]
    assert f"{len(learner.rules_)} rules on" in learner.rules_._repr_html_()
    assert "a ranks first" in study_of({"a": [0.1], "b": [0.2]})._repr_html_()

    for method in (selector, learner):
        tabsift.write_report(method, "page.html", X, y, force=True)
        assert "Held-out accuracy" in Path("page.html").read_text(encoding="utf-8")
    with pytest.raises(tabsift.InputError, match="already exists"):
        tabsift.write_report(learner, "page.html")
    with pytest.raises(tabsift.InputError, match="DummyClassifier has no report"):
        tabsift.write_report(DummyClassifier(), "other.html")


def test_the_map_parts_classes_despite_noise_gaps_and_an_outlier():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = rng.normal(size=(300, 10))
    X[:, 4] += 8 * y
    X[0, 4], X[1:40, 0] = -1e12, np.nan
    across = project(learn_table(X, y), rng)[:, 0]
    assert abs(np.corrcoef(across, y)[0, 1]) > 0.8
