"""``tabsift audit``."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options
from tabsift.runtime.errors import InputError, counted, listing, suggestion

if TYPE_CHECKING:
    from tabsift.io import ReadOptions, Source
    from tabsift.labels import Audit, Queue
    from tabsift.runtime.findings import Finding

_SHOWN_ROWS = 10
_SHOWN_FINDINGS = 5


@click.command("audit", cls=ReadingCommand)
@options.file
@options.output_path("--suspects", "Write the rows to review, ranked, for `tabsift apply`.", "REVIEW.csv")
@click.option("--top", type=click.IntRange(1), metavar="N", help="List N rows to review, flagged or not.")
@click.option(
    "--reviewed",
    "reviews",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    metavar="REVIEW",
    help="Learn from the decisions in this review. May be repeated.",
)
@options.new_classes
@click.option(
    "--fail-above",
    type=click.FloatRange(0, 1),
    metavar="RATE",
    help="Exit 1 if the noise rate is above this share, such as 0.05.",
)
@options.output_path(
    "--output", "Write the table less the flagged rows, if held-out rows show that it helps."
)
@options.report
@click.option(
    "--for",
    "judged_for",
    type=options.CLASSIFIERS,
    default="boosting",
    show_default=True,
    help="The model that will learn from --output, for its check.",
)
@options.metric("auc and balanced-accuracy; mae for numbers")
@options.test
@click.option("--no-check", is_flag=True, help="Drop the flagged rows from --output without the check.")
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
    reviews: tuple[Path, ...],
    new_classes: bool,
    fail_above: float | None,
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
    """Rank the labels that the other columns contradict, and say why.

    Such a label is a mistake or a rare event, and only a review can tell which. Where chance explains the
    labels, nothing is flagged, and the rows are ranked all the same.
    """
    import numpy as np

    from tabsift.cli.held_out import open_test
    from tabsift.cli.outputs import check_outputs, save_report
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show, show_json, tell
    from tabsift.cli.verdict import show_verdict
    from tabsift.evaluation import Yardstick
    from tabsift.io import SampledSource
    from tabsift.labels import audit_table
    from tabsift.labels.classes import LEAST_CLASS
    from tabsift.review import open_reviewed, rows_to_review, write_review
    from tabsift.stream.auditing import audit_sampled, clean_streamed
    from tabsift.workflows.cleaning import clean

    inputs = {"table": file, "test table": test} | {f"review {path}": path for path in reviews}
    check_outputs(
        {n: p for n, p in inputs.items() if p}, force, output=output, suspects=suspects, report=report
    )
    source, decided = open_reviewed(file, reading, reviews, new_classes)
    for finding in source.findings:
        tell(str(finding))
    if isinstance(source, SampledSource):
        source.check_output(output)
        if reviews:
            raise source.refuse("--reviewed", "Audit the table that `tabsift apply` writes")
        if classifier:
            raise source.refuse("--classifier", "Leave it out")
    model = _configured(classifier, parameters, source.table.is_numeric)
    if not source.table.is_numeric and source.table.class_counts.max() < LEAST_CLASS:
        raise InputError(f"No label can be judged, since no class has {LEAST_CLASS} rows.")

    with running(jobs, scheduler, source.findings) as context, _blaming(parameters):
        yardstick = Yardstick(judged_for, metric, test=open_test(test, source, reading, context))
        yardstick.metric(source.table)
        found: Audit
        if isinstance(source, SampledSource):
            found = audit_sampled(source, context, seed, top)
            cleaning = clean_streamed(found, yardstick, context, seed, not no_check) if output else None
        else:
            found = audit_table(source.table, context, seed, model).reviewed(decided.answers)
            cleaning = clean(found, yardstick, context, seed, not no_check, model) if output else None
        queue = rows_to_review(found, top)
        verdict = cleaning.verdict if cleaning else None
        dropped = sorted([*decided.drop, *found.positions[cleaning.dropped].tolist()]) if cleaning else []
        if suspects:
            write_review(suspects, source, found, queue.rows, context, force)
        if output:
            kept = np.delete(np.arange(source.n_rows), dropped)
            source.write(output, kept, relabel=decided.relabel, force=force)
        if report:
            from tabsift.report import audit_page

            page = audit_page(found, context, source, queue, verdict)
            page.lead += [cleaning.sentence] if cleaning else []
            save_report(page, report, force)

    if as_json:
        done = {
            "verdict": verdict and verdict.to_dict(),
            "dropped": dropped,
            "cleaning": cleaning and cleaning.sentence,
        }
        show_json(_as_dict(source, found, queue, context.findings) | done)
    else:
        _show(found, queue.rows[~queue.spot_checks][: _SHOWN_ROWS if suspects or top is None else top])
        if verdict and found.flagged.any():
            show_verdict(verdict)
        if cleaning:
            show(f"\n{cleaning.sentence}", bold=True)
    if suspects:
        _tell_of_review(suspects, found, queue)
    if output:
        reviewed = f" The review relabelled {len(decided.relabel):,} and dropped {len(decided.drop):,}."
        tell(f"Wrote {len(kept):,} of {counted(source.n_rows, 'row')} to {output}.{reviewed * bool(reviews)}")
    if not found.conclusive and found.progress is None:
        tell("The audit was inconclusive, so wrong labels may remain. `tabsift review` can find them.")
    if fail_above is not None and found.noise_rate > fail_above:
        tell(f"Failed: the noise rate of {found.noise_rate:.2%} is above {fail_above:.2%}.")
        click.get_current_context().exit(1)


def _configured(classifier: str | None, parameters: dict[str, Any], numeric: bool) -> Any:
    from tabsift.learners import resolve_learner

    if not parameters:
        return classifier
    if classifier is None:
        raise InputError("--param sets parameters of --classifier. The built-in panel has none.")
    model = resolve_learner(classifier, numeric)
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


def _tell_of_review(path: Path, found: Audit, queue: Queue) -> None:
    from tabsift.cli.terminal import tell

    tell(f"Wrote {counted(len(queue.rows), 'row')} to {path}.")
    if drawn := found.positions[queue.rows[queue.spot_checks]].tolist():
        tell(f"Among them are random spot checks, which reveal the real noise rate: rows {listing(drawn)}.")
    tell("Fill in its decision column with keep, relabel or drop.")
    tell("Then run `tabsift apply`, or `tabsift audit --reviewed` to learn from the decisions.")


def _as_dict(source: Source, found: Audit, queue: Queue, findings: list[Finding]) -> dict[str, Any]:
    positions = found.positions
    return {
        "target": source.target,
        "n_rows": source.n_rows,
        "conclusive": found.conclusive,
        "noise_rate": found.noise_rate,
        "flagged": positions[found.flagged],
        "scores": found.scores[found.flagged].round(6),
        "suggested": found.suggested[found.flagged],
        **found.estimates(found.flagged),
        "ambiguous": found.ambiguous_positions,
        "unlabelled": source.unlabelled,
        "confusions": [confusion._asdict() for confusion in found.confusions],
        "conflicts": [positions[rows] for rows in found.conflicts],
        "leaks": found.leaks,
        "notes": [str(finding) for finding in findings],
        "findings": [finding.to_dict() for finding in findings],
        "queue": positions[queue.rows],
        "spot_checks": positions[queue.rows[queue.spot_checks]],
        "progress": found.progress and found.progress.to_dict(),
    }


def _show(found: Audit, rows: Any) -> None:
    from tabsift.cli.terminal import show, show_table

    show(found.headline, bold=True)
    if len(rows) and not found.flagged.any():
        show("\nThe most doubtful rows, none of them flagged:")
    for row, reason in zip(rows, found.reasons(rows), strict=True):
        show()
        quote = str if found.table.is_numeric else repr
        change = f"{quote(reason.label)} may be {quote(reason.rival)}"
        show(f"Row {found.positions[row]}: {change} (score {found.scores[row]:.2f})")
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
