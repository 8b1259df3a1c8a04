"""``tabsift select``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, open_source, reading_options
from tabsift.runtime.errors import InputError, counted, listing

if TYPE_CHECKING:
    from tabsift.io import ReadOptions, Source
    from tabsift.sift import Sifting
    from tabsift.workflows.selecting import SelectResult

_MOST_COLUMNS = 40


@click.command("select", cls=ReadingCommand)
@options.file
@click.option("--method", default="sift", metavar="NAME", help="See `tabsift methods`.  [default: sift]")
@click.option(
    "--for",
    "classifier",
    type=options.CLASSIFIERS,
    help="What will learn from the result.  [default: boosting; 1nn with --model or another --method]",
)
@click.option("--only", type=click.Choice(["rows", "columns"]), help="Leave the other untouched.")
@options.metric("log-loss; accuracy without probabilities; rmse for numbers")
@options.test
@click.option("--max-rows", type=click.IntRange(1), metavar="N", help="Keep at most this many rows.")
@click.option("--max-columns", type=click.IntRange(1), metavar="N", help="Keep at most this many features.")
@options.output_path("--output", "Write the kept rows and columns. Rows with no label are left out.")
@options.output_path("--model", "Save the kept rows as a 1-NN model for `tabsift predict`.", "FILE.json")
@options.report
@click.option("--no-check", is_flag=True, help="Skip the held-out verdict.")
@options.parameters()
@reading_options
@options.scheduler
@options.shared()
def command(
    file: Path,
    method: str,
    classifier: str | None,
    only: str | None,
    metric: str | None,
    test: Path | None,
    max_rows: int | None,
    max_columns: int | None,
    output: Path | None,
    model: Path | None,
    report: Path | None,
    no_check: bool,
    parameters: dict[str, Any],
    reading: ReadOptions,
    seed: int,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Keep the few rows and columns that matter."""
    from tabsift.cli.held_out import open_test
    from tabsift.cli.outputs import check_outputs, save_report
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show_json, tell
    from tabsift.evaluation import Yardstick
    from tabsift.io import SampledSource
    from tabsift.registry import spelling
    from tabsift.stream.selecting import select_sampled
    from tabsift.workflows.selecting import build_selector, default_learner, reads_text, select_table

    inputs = {"table": file} | ({"test table": test} if test else {})
    check_outputs(inputs, force, output=output, model=model, report=report)
    classifier = classifier or ("1nn" if model else default_learner(method))
    if model and classifier != "1nn":
        raise InputError(f"--model saves a 1-NN model, but these rows would be chosen --for {classifier}.")
    given = {"only": only, "max_rows": max_rows, "max_columns": max_columns}
    limits = {name: limit for name, limit in given.items() if limit}
    selector = build_selector(method, limits | parameters, Yardstick(classifier, metric), seed)

    source = open_source(file, reading, reads_text(selector, classifier))
    with running(jobs, scheduler, source.findings) as context:
        yardstick = Yardstick(classifier, metric, test=open_test(test, source, reading, context))
        result: SelectResult
        if isinstance(source, SampledSource):
            source.check_output(output)
            result = select_sampled(source, selector, yardstick, context, seed, check=not no_check)
        else:
            result = select_table(source.table, selector, yardstick, context, seed, check=not no_check)
    summary = _summary(spelling(method), source, result)
    if output:
        names = source.names if only == "rows" else [*summary["columns"], source.target, *source.carried]
        source.write(output, summary["rows"], names, force=force)
        tell(f"Wrote {len(summary['rows']):,} of {counted(source.n_rows, 'row')} to {output}.")
        if len(source.unlabelled):
            tell(f"It leaves out the {counted(len(source.unlabelled), 'row')} with no label.")
    if model:
        from tabsift.models import save_prototypes

        save_prototypes(source.table, result.selection, summary["rows"], model, force)
        tell(f"Wrote the model to {model}.")
    if report:
        from tabsift.cli.select_next import next_steps
        from tabsift.report import select_page

        save_report(select_page(result, source, next_steps(result, output)), report, force)
    if as_json:
        show_json(summary)
    else:
        _show(summary, result)
        if summary["method"] == "sift" and classifier == "1nn":
            _advise(model)


def _advise(model: Path | None) -> None:
    from tabsift.cli.terminal import show

    use = f"run `tabsift predict {model} FILE`" if model else "save them with --model for `tabsift predict`"
    show()
    show("These rows are prototypes for 1-NN, with distances scaled by the whole table's ranges.")
    show(f"To classify new rows, {use}.")
    show("To train another learner, select again with --for boosting, forest, logistic or svm.")


def _summary(method: str, source: Source, result: SelectResult) -> dict[str, Any]:
    table, sifting = result.table, result.sifting
    return {
        "method": method,
        "target": source.target,
        "rows": result.rows,
        "columns": result.columns,
        "n_rows_before": result.row_counts[0],
        "n_columns_before": table.n_columns,
        "classes": _classes(result),
        "set_aside": {column.name: column.kind for column in table.schema.set_aside},
        "unlabelled": source.unlabelled,
        "path": None if result.path is None else result.path.to_dict("records"),
        "metric": sifting and sifting.metric.name,
        "column_worth": None
        if not sifting or sifting.columns is None
        else sifting.columns.to_dict("records"),
        "verdict": result.verdict and result.verdict.to_dict(),
        "notes": result.notes,
        "findings": [finding.to_dict() for finding in result.findings],
    }


def _classes(result: SelectResult) -> dict[str, dict[str, int]]:
    table = result.table
    if table.is_numeric:
        return {}
    counts = zip(table.schema.classes, *result.class_counts, strict=True)
    return {str(label): {"before": before, "after": after} for label, before, after in counts}


def _show(summary: dict[str, Any], result: SelectResult) -> None:
    from tabsift.cli.terminal import show, show_table
    from tabsift.cli.verdict import show_verdict

    counts = [
        ("Columns", summary["n_columns_before"], len(summary["columns"])),
        ("Rows", summary["n_rows_before"], len(summary["rows"])),
        *((f"  {label}", count["before"], count["after"]) for label, count in summary["classes"].items()),
    ]
    show_table(
        [f"Selected by {summary['method']}", "Before", "After", "Kept"],
        [(name, f"{before:,}", f"{after:,}", f"{after / before:.1%}") for name, before, after in counts],
        align="<>>>",
    )
    show()
    if summary["column_worth"]:
        _show_columns(summary["column_worth"])
    else:
        show(f"Kept columns: {listing(summary['columns'], most=_MOST_COLUMNS)}")
    if result.sifting:
        _show_curve(result.sifting)
    if result.verdict:
        show_verdict(result.verdict)


def _show_columns(columns: list[dict[str, Any]]) -> None:
    from tabsift.cli.terminal import show, show_table

    show_table(
        ["Kept columns", "Worth", "Stands in for"],
        [
            (kept["column"], f"{kept['worth']:.1%}", ", ".join(kept["stands_in_for"]))
            for kept in columns[:_MOST_COLUMNS]
        ],
        align="<><",
    )
    if len(columns) > _MOST_COLUMNS:
        show(f"--json lists the other {len(columns) - _MOST_COLUMNS:,}.")


def _show_curve(sifting: Sifting) -> None:
    """The sizes that were compared with random rows. Times vary from run to run, so they are a message."""
    from math import isnan

    from tabsift.cli.terminal import show, show_table, tell
    from tabsift.evaluation import Estimate

    untouched = sifting.path[-1]
    number = Estimate(untouched.score, 0, sifting.metric.is_share).show
    if compared := [step for step in sifting.path if not isnan(step.random)]:
        show()
        show(f"Size against {sifting.metric.words}, on the rows that chose the size:")
        rows = [(f"{step.n_rows:,}", number(step.score), number(step.random)) for step in compared]
        score = number(untouched.score)
        rows.append((f"{sifting.sample:,}", "", score) if sifting.sample else ("All", score, ""))
        show_table(["Rows", "Selected", "Random"], rows, align=">>>")
    if (seconds := sifting.seconds) and seconds.result < seconds.untouched:
        tell(
            f"Training took {seconds.result:.2f} s on the result and {seconds.untouched:.2f} s on all cells."
        )
