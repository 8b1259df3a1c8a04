"""A study from start to finish: its cells, then its folder with the report."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabsift.estimators.constraints import N_JOBS
from tabsift.io import ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.reading import Reading
from tabsift.runtime.context import Context
from tabsift.study.results import Study
from tabsift.study.running import conduct
from tabsift.table import Table


def run_study(
    tables: Any = (),
    methods: Any = None,
    *,
    noise: float | Sequence[float] | None = None,
    flips: str | None = None,
    folds: int | None = None,
    classifier: Any = None,
    scoring: Any = None,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    random_state: int | None = None,
    plan: PathLike | None = None,
    out: PathLike | None = None,
    force: bool = False,
    n_jobs: int | None = -1,
    client: Any = None,
) -> Study:
    """Compare methods on tables by stratified validation, with wrong labels put into the training rows.

    Every method meets the same folds and the same flips. Test rows keep their labels, and ranges and
    categories are learned without them. An argument left at ``None`` takes the plan's value, if any.

    Parameters
    ----------
    tables
        A file, a folder, a list of them, or a mapping from names to files or to ``(X, y)`` pairs.
    methods
        A list, or a mapping from names of your choice. Each is a method's name, ``"none"``, ``"random"``,
        or an estimator: one of tabsift's, an imbalanced-learn sampler, or a scikit-learn feature selector
        or classifier.
    noise
        The shares of training labels to flip. The default is 0.
    flips
        ``"uniform"``, the default, or ``"one-way"``.
    folds
        The default is 10.
    classifier
        Learns from what each selector keeps: an estimator or a name, by default ``"1nn"``,
        or ``"boosting"`` for numeric targets.
    scoring
        The metric that ranks the methods. The default is accuracy, and RMSE for numeric targets.
    parameters
        Values by method and parameter name, as in ``{"random": {"rows": 0.05}}``.
    random_state
        Seeds the folds, the flips and the methods. The default is 0.
    plan
        A TOML file, or ``"rofs"`` or ``"irbasir"`` with their folder as `tables`.
    out
        A folder for ``results.csv``, the report, and finished cells, from which a broken study resumes.
    force
        Replace files in `out` that no study wrote.
    n_jobs
        Cores; the default is all.
    client
        A Dask client, whose workers then run the cells.

    Returns
    -------
    Study
        Every cell's result, with the means, ranks and tests.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(200, noise=0)
    >>> study = run_study({"loans": (loans.X, loans.y)}, ["none", "enn"], noise=0.2, folds=3, n_jobs=1)
    >>> len(study.results), bool(study.means.loc[(0.2, "enn"), "flips_kept"] < 0.5)
    (6, True)
    """
    N_JOBS.check("n_jobs", n_jobs)
    given = {"tables": tables, "methods": methods, "noise": noise, "flips": flips, "folds": folds}
    given |= {"classifier": classifier, "parameters": parameters, "seed": random_state, "metric": scoring}
    return study_and_report(given, plan, out, force, Context(n_jobs, client), ReadOptions(), _read)


def _read(path: PathLike, options: ReadOptions) -> Table:
    return Reading.of(path, options).source().table


def study_and_report(
    given: Mapping[str, Any],
    plan: PathLike | None,
    out: PathLike | None,
    force: bool,
    context: Context,
    reading: ReadOptions,
    read: Callable[[PathLike, ReadOptions], Table],
) -> Study:
    """`conduct`, and then the page and the LaTeX tables if there is a folder for them."""
    study = conduct(given, plan, out, force, context, reading, read)
    if out is not None:
        from tabsift.report import write_study_files

        write_study_files(study, Path(out).expanduser())
    return study
