"""``tabsift rules``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, open_source, reading_options
from tabsift.runtime.errors import counted

if TYPE_CHECKING:
    from tabsift.io import ReadOptions
    from tabsift.workflows.explaining import RuleCheck


@click.command("rules", cls=ReadingCommand)
@options.file
@click.option(
    "--method",
    metavar="NAME",
    help="c45, irbasir, irbasirred, lem2, modlem or explore.  [default: c45, simplified to a short list]",
)
@options.parameters()
@options.metric
@options.test
@click.option("--clean", is_flag=True, help="First drop the rows that the audit flags.")
@click.option("--no-check", is_flag=True, help="Skip measuring accuracy on held-out rows.")
@options.output_path("--model", "Save the rules for `tabsift predict`.", "FILE.json")
@options.output_path("--sql", "Write the rules as one SQL CASE expression.", "FILE.sql")
@options.report
@reading_options
@options.scheduler
@options.shared()
def command(
    file: str,
    method: str | None,
    parameters: dict[str, Any],
    metric: str | None,
    test: Path | None,
    clean: bool,
    no_check: bool,
    model: Path | None,
    sql: Path | None,
    report: Path | None,
    reading: ReadOptions,
    seed: int,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Learn readable rules, and measure them on held-out rows."""
    from tabsift.cli.held_out import open_test
    from tabsift.cli.outputs import check_outputs, save_report
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show_json, tell
    from tabsift.evaluation import Yardstick
    from tabsift.io import atomic_output
    from tabsift.table.findings import label_findings
    from tabsift.workflows.explaining import build_learner, learn_rules

    learner = build_learner(method, parameters, seed)
    check_outputs({"table": file}, force, model=model, sql=sql, report=report)
    source = open_source(file, reading)
    with running(jobs, scheduler, source.findings) as context:
        context.report(*label_findings(source.table))
        yardstick = Yardstick(learner, metric, test=open_test(test, source, reading, context))
        result = learn_rules(source.table, yardstick, context, clean, not no_check, seed)
    if sql:
        with atomic_output(sql, force) as partial:
            partial.write_bytes(result.model.to_sql().encode() + b"\n")
        tell(f"Wrote the SQL to {sql}.")
    if model:
        from tabsift.models import save_model

        save_model(result.model, model, force)
        tell(f"Wrote the model to {model}.")
    if report:
        from tabsift.report import checked_rules_page

        save_report(checked_rules_page(result, context.notes, source.name), report, force)
    if as_json:
        dropped = [] if result.dropped is None else source.positions[result.dropped].tolist()
        how = {"method": type(learner).__name__.lower(), "parameters": learner.get_params(deep=False)}
        show_json(how | result.to_dict() | {"dropped": dropped, "notes": context.notes})
    else:
        _show(result)


def _show(result: RuleCheck) -> None:
    from tabsift.cli.terminal import show, show_table

    rules = result.model.rules_
    schema = rules.schema
    rows = [
        (
            number,
            schema.classes[rule.label],
            f"{round(rule.covered):,}",
            f"{rule.coverage:.1%}",
            f"{rule.confidence:.1%}" if rule.covered else "-",
            rules.premise(rule),
        )
        for number, rule in enumerate(rules, start=1)
    ]
    # The conditions come last, so that a long one puts nothing else out of line.
    show_table(["Rule", schema.target.name, "Rows", "Coverage", "Confidence", "When"], rows, align="><>>>")
    show()
    for line in rules.legend:
        show(line)
    show("In the training rows, coverage is a rule's share of its class; confidence, how often it is right.")
    show()
    columns = f"{len(rules.columns):,} of {counted(len(schema.columns), 'column')}"
    show(
        f"{counted(len(rules), 'rule')} with {counted(rules.n_conditions, 'condition')}, on {columns}.",
        bold=True,
    )
    if result.dropped is not None:
        show(f"Cleaning dropped {len(result.dropped):,} of {counted(result.n_rows, 'row')} first.")
    for position, sentence in enumerate(result.held_out.sentences if result.held_out else ()):
        show(sentence, bold=position == 0)
