"""``tabsift study``."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, open_source, reading_options
from tabsift.runtime.errors import InputError, counted, listing

if TYPE_CHECKING:
    from tabsift.io import ReadOptions
    from tabsift.study.results import Comparison, Study

#: The heading and the format of each mean that is shown.
_SHOWN = {
    "error": ("Error", ".3f"),
    "balanced_error": ("Balanced", ".3f"),
    "rows_kept": ("Rows", ".1%"),
    "columns_kept": ("Columns", ".1%"),
    "flips_kept": ("Flips kept", ".1%"),
    "rules": ("Rules", ".1f"),
    "seconds": ("Seconds", ".2f"),
}
_TESTS = {"rank": ("Rank", ".2f"), "p": ("p", ".3f"), "p_holm": ("Holm p", ".3f")}


def _split(ctx: click.Context, option: click.Parameter, entries: tuple[str, ...]) -> list[str] | None:
    return [part.strip() for entry in entries for part in entry.split(",") if part.strip()] or None


def _shares(ctx: click.Context, option: click.Parameter, entries: tuple[str, ...]) -> list[float] | None:
    try:
        parts = _split(ctx, option, entries) or []
        return [float(part.replace("%", "e-2")) for part in parts] or None
    except ValueError:
        raise click.BadParameter("give shares such as 0,0.15 or 0,15%.") from None


@click.command("study", cls=ReadingCommand)
@click.argument("files", nargs=-1, metavar="FILE...", type=click.Path(path_type=Path))
@click.option("--plan", metavar="PLAN", help="rofs or irbasir, to rerun that paper, or a TOML file.")
@click.option(
    "--methods", multiple=True, metavar="A,B", callback=_split, help="From `tabsift methods`, none or random."
)
@click.option(
    "--noise",
    multiple=True,
    metavar="SHARES",
    callback=_shares,
    help="Training labels to flip.  [default: 0]",
)
@click.option(
    "--flips",
    type=click.Choice(["uniform", "one-way"]),
    help="To any other class, or always to the same.  [default: uniform]",
)
@click.option("--folds", type=click.IntRange(2), metavar="N", help="Stratified folds.  [default: 10]")
@click.option(
    "--for",
    "classifier",
    metavar="LEARNER",
    help=f"Scores what is kept: {', '.join(options.CLASSIFIER_NAMES)} or a rule learner.  "
    "[default: 1nn; boosting for numbers]",
)
@click.option("--metric", metavar="NAME", help="Ranks the methods.  [default: accuracy; rmse for numbers]")
@options.parameters()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for results. Run the same command again to resume.",
)
@options.scheduler
@options.shared()
@reading_options
def command(
    files: tuple[Path, ...],
    plan: str | Path | None,
    out: Path | None,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
    reading: ReadOptions,
    **given: Any,
) -> None:
    """Compare methods on tables, with statistics.

    FILE... is tables, folders of tables, or a TOML plan. Parameters name their method, as in
    --param random.rows=0.05. If any cell fails, the exit code is 1.
    """
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show_json, tell
    from tabsift.study.store import REPORT, RESULTS
    from tabsift.studying import study_and_report

    ctx = click.get_current_context()
    plans = [file for file in files if file.suffix.lower() == ".toml"]
    if len(plans) + (plan is not None) > 1:
        raise InputError("Give only one plan.")
    given["tables"] = [file for file in files if file not in plans]
    given["parameters"] = _by_method(given["parameters"])
    if ctx.get_parameter_source("seed") is click.core.ParameterSource.DEFAULT:
        given["seed"] = None

    def read(path: Any, how: ReadOptions) -> Any:
        tell(f"Reading {path}")
        return open_source(path, how).table

    with running(jobs, scheduler) as context:
        study = study_and_report(given, plans[0] if plans else plan, out, force, context, reading, read)
    if as_json:
        show_json(study.to_dict())
    else:
        _show_study(study)
    if out is not None:
        tell(f"Wrote {out / RESULTS} and {out / REPORT}.")
    if len(study.failures):
        _tell_failures(study)
        ctx.exit(1)


def _by_method(parameters: dict[str, Any]) -> dict[str, dict[str, Any]]:
    by_method: dict[str, dict[str, Any]] = {}
    for typed, value in parameters.items():
        method, dot, name = typed.rpartition(".")
        if not dot:
            raise InputError(f"In a study, a parameter names its method: --param METHOD.{name}=VALUE.")
        by_method.setdefault(method, {})[name] = value
    return by_method


def _show_study(study: Study) -> None:
    from tabsift.cli.terminal import show
    from tabsift.study.results import SWAPS

    settings = study.settings
    show(f"Means over {counted(len(study.tables), 'table')} and {settings['folds']} folds.")
    if study.error_words != "error":
        show(f"Error is {study.error_words}.")
    if study.is_numeric and any(study.noise_levels):
        show(SWAPS)
    comparisons = {(found.group, found.noise): found for found in study.comparisons("error")}
    for group in study.groups:
        title = study.title(group)
        for noise in study.noise_levels:
            show()
            show(
                f"{title}, {100 * noise:g}% {settings['flips']} flips" if noise else f"{title}, no flips",
                True,
            )
            _show_group(study, group, noise, comparisons.get((group, noise)))
    if len(study.tables) > 1 and comparisons:
        show()
        show("Rank is Friedman's, for error; p compares it with the best rank.")
    if study.results["flips_kept"].notna().any():
        show("Chance alone keeps the same share of flips as of rows.")


def _show_group(study: Study, group: str, noise: float, comparison: Comparison | None) -> None:
    from tabsift.cli.terminal import show, show_table

    means = study.means.xs(noise, level="noise").loc[study.groups[group]].sort_values("error", kind="stable")
    if comparison is not None and comparison.n_tables > 1:
        means = means.join(comparison.ranking).sort_values("rank", kind="stable")
    shown = {
        name: how for name, how in (_SHOWN | _TESTS).items() if name in means and means[name].notna().any()
    }
    if group == "classifiers" and (means["rows_kept"].dropna() == 1).all():
        shown.pop("rows_kept", None)
    rows = [
        [
            f"{method} ({row['failed']:.0f} failed)" if row["failed"] else method,
            *("" if math.isnan(row[name]) else format(row[name], spec) for name, (_, spec) in shown.items()),
        ]
        for method, row in means.iterrows()
    ]
    show_table(["Method", *(heading for heading, _ in shown.values())], rows, "<" + ">" * len(shown))
    if comparison is None:
        return
    if comparison.n_tables > 1:
        tests = {"Friedman": comparison.friedman, "Iman-Davenport": comparison.iman_davenport}
        show("; ".join(f"{name}: {test.shown} (p {test.p:.2g})" for name, test in tests.items()) + ".")
    pareto = study.pareto(noise, group)
    objectives = [_SHOWN[name][0].lower() for name in pareto.columns if name in _SHOWN]
    if len(objectives) > 1:
        show(f"Pareto front on {', '.join(objectives)}: {', '.join(pareto.index[pareto['on_front']])}.")


def _tell_failures(study: Study) -> None:
    from tabsift.cli.terminal import tell

    tell(f"{len(study.failures):,} of {counted(len(study.results), 'cell')} failed; a rerun retries them:")
    for method, cells in study.failures.groupby("method", sort=False):
        tell(f"  {method} on {listing(cells['table'].unique().tolist())}: {cells['failure'].iloc[0]}")
