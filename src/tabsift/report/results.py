"""The report of any result from Python."""

from typing import Any

from markupsafe import Markup
from sklearn.utils.validation import check_is_fitted

from tabsift.checks.result import TableCheck
from tabsift.estimators import Selector
from tabsift.evaluation import Yardstick
from tabsift.io.output import PathLike, check_output
from tabsift.labels import Audit
from tabsift.report.audit import audit_page
from tabsift.report.check import check_page
from tabsift.report.page import Page
from tabsift.report.rules import checked_rules_page, rules_page
from tabsift.report.select import select_page, selector_page
from tabsift.report.study import study_page
from tabsift.rules import RuleModel
from tabsift.rules.ruleset import RuleSet
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.runtime.seeds import as_seed
from tabsift.study.results import Study
from tabsift.workflows.explaining import learn_rules
from tabsift.workflows.selecting import SelectResult, select

# The frame keeps the page's styles and script apart from the notebook's.
_FRAME = Markup(
    '<iframe title="tabsift report" sandbox="allow-scripts allow-downloads" srcdoc="{}" '
    'style="width: 100%; height: 720px; border: 1px solid #dde2e8; border-radius: 8px; resize: vertical">'
    "</iframe>"
)


def write_report(result: Any, path: PathLike, X: Any = None, y: Any = None, *, force: bool = False) -> None:
    """Write a result as one HTML page that works offline.

    Parameters
    ----------
    result
        The result of `check_table`, `audit`, `select` or `run_study`; or a selector, a rule learner or
        its ``rules_``.
    path
        The file to write.
    X, y
        A table for a selector or rule learner. The method is then run on it afresh and checked on
        held-out rows, as on the command line. Without them, the page shows what the fitted one knows.
    force
        Replace a file that exists.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from tabsift import audit, make_loans
    >>> X, y, *_ = make_loans(200)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report(audit(X, y), path := pathlib.Path(folder, "audit.html"))
    ...     path.exists()
    True
    """
    check_output(path, force)
    page = _page(result) if X is None and y is None else _checked_page(result, X, y)
    page.write(path, force)


def notebook_html(result: Any) -> str:
    """A result's report, in a frame for a notebook."""
    return str(_FRAME.format(_page(result).render()))


def _page(result: Any) -> Page:
    match result:
        case Audit():
            return audit_page(result, Context())
        case TableCheck():
            return check_page(result)
        case Study():
            return study_page(result)
        case RuleSet():
            return rules_page(result)
        case RuleModel():
            check_is_fitted(result, "rules_")
            return rules_page(result.rules_, getattr(result, "notes_", ()), type(result).__name__)
        case SelectResult():
            return select_page(result)
        case Selector():
            check_is_fitted(result, "support_")
            return selector_page(result)
    raise InputError(
        f"A {type(result).__name__} has no report. Give an audit, a study, a selector or a rule learner."
    )


def _checked_page(method: Any, X: Any, y: Any) -> Page:
    if not isinstance(method, Selector | RuleModel):
        raise InputError(f"X and y go with a selector or a rule learner, not with a {type(method).__name__}.")
    if isinstance(method, Selector):
        given = method.get_params(deep=False)
        learner = given.get("classifier") or (None if method.adopts_learner else "1nn")
        shared = {name: given[name] for name in ("scoring", "cv", "random_state", "n_jobs") if name in given}
        return select_page(select(X, y, learner, method=method, **shared))
    method.check_parameters()
    parameters, name = method.get_params(deep=False), type(method).__name__
    table, context = method.read(X, y), Context(parameters.get("n_jobs"))
    seed = as_seed(parameters.get("random_state", 0))
    return checked_rules_page(learn_rules(table, Yardstick(method), context, seed=seed), context.notes, name)
