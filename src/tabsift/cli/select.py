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
    from tabsift.workflows.selecting import SelectResult


@click.command("select", cls=ReadingCommand)
@options.file
@click.option("--method", default="sift", metavar="NAME", help="See `tabsift methods`.  [default: sift]")
@options.for_classifier("classifier", "The classifier that will learn from the result.")
@options.metric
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
    classifier: str,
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
    from tabsift.registry import spelling
    from tabsift.workflows.selecting import build_selector, reads_text, select_table

    inputs = {"table": file} | ({"test table": test} if test else {})
    check_outputs(inputs, force, output=output, model=model, report=report)
    if model and classifier != "1nn":
        raise InputError(f"--model saves a 1-NN model, but these rows would be chosen --for {classifier}.")
    limits = {name: most for name, most in (("max_rows", max_rows), ("max_columns", max_columns)) if most}
    selector = build_selector(method, limits | parameters, Yardstick(classifier, metric), seed)

    source = open_source(file, reading, reads_text(selector, classifier))
    with running(jobs, scheduler, source.findings) as context:
        yardstick = Yardstick(classifier, metric, test=open_test(test, source, reading, context))
        result = select_table(source.table, selector, yardstick, context, seed, check=not no_check)
    summary = _summary(spelling(method), source, result)
    if output:
        source.write(
            output, summary["rows"], [*summary["columns"], source.target, *source.carried], force=force
        )
        tell(f"Wrote {len(summary['rows']):,} of {counted(source.n_rows, 'row')} to {output}.")
        if len(source.unlabelled):
            tell(f"It leaves out the {counted(len(source.unlabelled), 'row')} with no label.")
    if model:
        from tabsift.models import save_prototypes

        save_prototypes(source.table, result.selection, summary["rows"], model, force)
        tell(f"Wrote the model to {model}.")
    if report:
        from tabsift.report import select_page

        with running(jobs) as context:
            save_report(select_page(result, context, seed, source.name), report, force)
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
    show("To train another learner, select again with --for logistic, forest, boosting or svm.")


def _summary(method: str, source: Source, result: SelectResult) -> dict[str, Any]:
    table, kept = result.table, result.table[result.selection]
    return {
        "method": method,
        "target": source.target,
        "rows": source.positions[result.selection.rows],
        "columns": kept.schema.names,
        "n_rows_before": table.n_rows,
        "n_columns_before": table.n_columns,
        "classes": {
            str(label): {"before": before, "after": after}
            for label, before, after in zip(
                table.schema.classes, table.class_counts, kept.class_counts, strict=True
            )
        },
        "set_aside": {column.name: column.kind for column in table.schema.set_aside},
        "unlabelled": source.unlabelled,
        "path": None if result.path is None else result.path.to_dict("records"),
        "verdict": result.verdict and result.verdict.to_dict(),
        "notes": result.notes,
        "findings": [finding.to_dict() for finding in result.findings],
    }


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
    show(f"Kept columns: {listing(summary['columns'], most=40)}")
    if result.verdict:
        show_verdict(result.verdict)
