"""``tabsift audit``."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, open_source, reading_options
from tabsift.runtime.errors import InputError, counted, listing, suggestion

if TYPE_CHECKING:
    from tabsift.io import ReadOptions, Source
    from tabsift.labels import Audit

_SHOWN_ROWS = 10
_SHOWN_FINDINGS = 5


@click.command("audit", cls=ReadingCommand)
@options.file
@options.output_path(
    "--suspects", "Write the flagged rows, ranked, for review and `tabsift apply`.", "REVIEW.csv"
)
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help="List the N most doubtful rows, flagged or not."
)
@options.output_path("--output", "Write the table less the flagged rows.")
@options.report
@options.for_classifier("judged_for", "The classifier that will learn from --output, for its check.")
@options.metric
@options.test
@click.option("--no-check", is_flag=True, help="Skip the held-out check of --output.")
@click.option(
    "--classifier", type=options.CLASSIFIERS, help="Judge labels by this model instead of the built-in panel."
)
@options.parameters("--classifier, as scikit-learn names it")
@options.scheduler
@options.shared()
@reading_options
def command(
    file: Path,
    suspects: Path | None,
    top: int | None,
    output: Path | None,
    report: Path | None,
    judged_for: str,
    metric: str | None,
    test: Path | None,
    no_check: bool,
    classifier: str | None,
    parameters: dict[str, Any],
    seed: int,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Rank the labels that are probably wrong, and say why.

    If the columns say too little to tell mistakes from chance, it says so and flags nothing.
    """
    import numpy as np

    from tabsift.cli.held_out import open_test
    from tabsift.cli.outputs import check_outputs, save_report
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show_json, tell
    from tabsift.cli.verdict import show_verdict
    from tabsift.evaluation import Yardstick
    from tabsift.labels import audit_table
    from tabsift.labels.classes import LEAST_CLASS
    from tabsift.review import write_review
    from tabsift.workflows.cleaning import judge_cleaning

    model = _configured(classifier, parameters)
    check_outputs({"table": file}, force, output=output, suspects=suspects, report=report)
    source = open_source(str(file), reading)
    if source.table.class_counts.max() < LEAST_CLASS:
        raise InputError(f"No label can be judged, since no class has {LEAST_CLASS} rows.")

    with running(jobs, scheduler, source.findings) as context, _blaming(parameters):
        found = audit_table(source.table, context, seed, model)
        listed = found.suspects if top is None else found.ranking[:top]
        yardstick = Yardstick(judged_for, metric, test=open_test(test, source, reading, context))
        verdict = judge_cleaning(found, model, yardstick, context, seed) if output and not no_check else None
        if suspects:
            write_review(suspects, source, found, listed, context, force)
        if output:
            kept = np.delete(np.arange(source.n_rows), source.positions[found.flagged])
            source.write(output, kept, force=force)
        if report:
            from tabsift.report import audit_page

            save_report(audit_page(found, context, source, listed, verdict), report, force)

    if as_json:
        show_json(_as_dict(source, found) | {"verdict": verdict and verdict.to_dict()})
    else:
        _show(found, listed[: _SHOWN_ROWS if suspects or top is None else top])
        if verdict:
            show_verdict(verdict)
    if suspects:
        tell(f"Wrote {counted(len(listed), 'row')} to {suspects}.")
        tell("Fill in its decision column with keep, relabel or drop, then run `tabsift apply`.")
    if output:
        tell(f"Wrote {len(kept):,} of {counted(source.n_rows, 'row')} to {output}.")
    if not found.conclusive:
        tell("The audit was inconclusive, so wrong labels may remain. --top N lists the most doubtful rows.")


def _configured(classifier: str | None, parameters: dict[str, Any]) -> Any:
    from tabsift.learners import resolve_learner

    if not parameters:
        return classifier
    if classifier is None:
        raise InputError("--param sets parameters of --classifier. The built-in panel has none.")
    model = resolve_learner(classifier)
    known = model.get_params(deep=False)
    for name in parameters:
        if name not in known:
            raise InputError(f"{classifier} has no parameter {name!r}. {suggestion(name, known)}")
    return model.set_params(**parameters)


@contextmanager
def _blaming(parameters: dict[str, Any]) -> Iterator[None]:
    """scikit-learn refuses a value, or two that clash, only once it fits."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, InputError) or not parameters:
            raise
        raise InputError(f"The classifier cannot run with this --param: {error}") from error


def _as_dict(source: Source, found: Audit) -> dict[str, Any]:
    positions = source.positions
    return {
        "target": source.target,
        "n_rows": source.n_rows,
        "conclusive": found.conclusive,
        "noise_rate": found.noise_rate,
        "flagged": positions[found.flagged],
        "scores": found.scores[found.flagged].round(6),
        "suggested": found.suggested[found.flagged],
        "ambiguous": positions[found.ambiguous],
        "unlabelled": source.unlabelled,
        "confusions": [confusion._asdict() for confusion in found.confusions],
        "conflicts": [positions[rows] for rows in found.conflicts],
        "leaks": found.leaks,
        "notes": found.notes,
    }


def _show(found: Audit, rows: Any) -> None:
    from tabsift.cli.terminal import show, show_table

    show(found.headline, bold=True)
    for row, reason in zip(rows, found.reasons(rows), strict=True):
        show()
        change = f"{reason.label!r} may be {reason.rival!r}"
        show(f"Row {found.positions[row]}: {change} ({found.scores[row]:.0%} likely to be wrong)")
        show("  " + str(reason).replace("\n", r"\n"))
    if (unshown := len(found.suspects) - len(rows)) > 0:
        show(f"\n... and {unshown:,} more; --suspects REVIEW.csv lists them all.")
    if found.confusions:
        show()
        show_table(
            ["Labelled", "Looks like", "Rows", "Of the label"],
            [
                (c.given, c.suggested, f"{c.rows:,}", f"{c.share:.1%}")
                for c in found.confusions[:_SHOWN_FINDINGS]
            ],
            align="<<>>",
        )
    if found.conflicts:
        show(f"\nIdentical rows with different labels: {counted(len(found.conflicts), 'group')}.")
        for group in found.conflicts[:_SHOWN_FINDINGS]:
            show(f"  Rows {listing(found.positions[group].tolist())}")
    if found.leaks:
        show(f"\nLikely leaks: {listing([repr(name) for name in found.leaks])}.")
