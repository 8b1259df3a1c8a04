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
    from tabsift.report.page import NextStep
    from tabsift.rules.rated import RatedRules
    from tabsift.rules.ruleset import RuleSet
    from tabsift.workflows.explaining import RuleCheck


@click.command("rules", cls=ReadingCommand)
@options.file
@click.option(
    "--method",
    metavar="NAME",
    help="list, c45, irbasir, irbasirred, lem2, modlem or explore.  [default: list]",
)
@click.option(
    "--max-rules",
    type=click.IntRange(1),
    metavar="N",
    help='The most rules in the list, counting "otherwise". More fit better.  [default: 12]',
)
@options.parameters()
@options.metric("auc for a list; accuracy for other methods; r2 for numbers")
@options.test
@click.option("--clean", is_flag=True, help="First drop the rows that the audit flags, if that helps.")
@click.option("--no-check", is_flag=True, help="Skip measuring the rules on held-out rows.")
@options.output_path("--model", "Save the rules for `tabsift predict`.", "FILE.json")
@options.output_path("--sql", "Write the rules as one SQL CASE expression.", "FILE.sql")
@click.option(
    "--dialect",
    type=click.Choice(["sqlite", "duckdb", "postgres"], case_sensitive=False),
    default="sqlite",
    show_default=True,
    help="The database that --sql is for.",
)
@click.option(
    "--sql-output",
    type=click.Choice(["prediction", "rate", "rule"]),
    default="prediction",
    show_default=True,
    help="What the SQL of a list gives for each row.",
)
@options.report
@reading_options
@options.scheduler
@options.shared()
def command(
    file: str,
    method: str | None,
    max_rules: int | None,
    parameters: dict[str, Any],
    metric: str | None,
    test: Path | None,
    clean: bool,
    no_check: bool,
    model: Path | None,
    sql: Path | None,
    dialect: str,
    sql_output: str,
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

    learner = build_learner(method, parameters | ({"max_rules": max_rules} if max_rules else {}), seed)
    check_outputs(
        {"table": file} | ({"test table": test} if test else {}), force, model=model, sql=sql, report=report
    )
    source = open_source(file, reading)
    with running(jobs, scheduler, source.findings) as context:
        context.report(*label_findings(source.table))
        yardstick = Yardstick(learner, metric, test=open_test(test, source, reading, context))
        result = learn_rules(source.table, yardstick, context, clean, not no_check, seed)
    if sql:
        expression = result.model.to_sql(dialect, sql_output)
        with atomic_output(sql, force) as partial:
            partial.write_bytes(expression.encode() + b"\n")
        tell(f"Wrote the SQL for {dialect} to {sql}.")
    if model:
        from tabsift.models import save_model

        save_model(result.model, model, force)
        tell(f"Wrote the model to {model}.")
    if report:
        from tabsift.report import checked_rules_page

        page = checked_rules_page(result, context.notes, source.name)
        page.method += f" The seed was {seed}."
        given = [("--method", method), ("--max-rules", max_rules), ("--seed", seed)]
        given += [("--param", f"{name}={value}") for name, value in parameters.items()]
        chosen = [str(word) for pair in given if pair[1] for word in pair]
        page.next_steps = _next_steps(result, model, chosen + ["--clean"] * clean)
        save_report(page, report, force)
    if as_json:
        dropped = source.positions[result.cleaned.dropped].tolist() if result.cleaned else []
        name = type(learner).__name__.lower().removeprefix("rule")
        how = {"method": name, "parameters": learner.get_params(deep=False), "dropped": dropped}
        told = {"notes": context.notes, "findings": [finding.to_dict() for finding in context.findings]}
        show_json(how | result.to_dict() | told)
    else:
        _show(result)


def _next_steps(result: RuleCheck, saved: Path | None, chosen: list[str]) -> list[NextStep]:
    """`chosen` are the options that give these rules again."""
    import shlex

    from tabsift.cli.provenance import same_table
    from tabsift.report.page import NextStep

    predict = shlex.join(["tabsift", "predict", saved.name if saved else "rules.json", "new.csv"])
    if not saved:
        predict = f"{same_table('rules', *chosen, '--model', 'rules.json')}\n{predict}"
    steps = [
        NextStep("Answer new rows, each with its rule.", predict),
        NextStep(
            "Run the rules in a database: sqlite, duckdb or postgres.",
            same_table("rules", *chosen, "--sql", "rules.sql", "--dialect", "postgres"),
        ),
    ]
    most = result.model.get_params().get("max_rules")
    if len(result.model.rules_) == most:
        longer = same_table("rules", "--max-rules", str(2 * most))
        steps.append(NextStep("The list is full. See whether a longer one fits better.", longer))
    return steps


def _show(result: RuleCheck) -> None:
    from tabsift.cli.terminal import show, show_table
    from tabsift.rules.rated import RatedRules

    rules, held_out = result.model.rules_, result.held_out
    header, rows, meaning = _rates(rules) if isinstance(rules, RatedRules) else _counts(rules)
    # The conditions come last, so that a long one puts nothing else out of line.
    lines = [
        (at + 1, *row, rules.premise(rules[at]) + (f"  [{warning}]" if warning else ""))
        for at, (row, warning) in enumerate(zip(rows, result.warnings, strict=True))
    ]
    align = ">" + "<" * (not rules.is_numeric)
    show_table(["Rule", *header, "When"], lines, align=align.ljust(len(header) + 1, ">"))
    show()
    for line in (*rules.legend, *meaning.splitlines()):
        show(line)
    if held_out and held_out.fragile_accuracy is not None and any(result.warnings):
        show(f"Rules on few rows were right for {held_out.fragile_accuracy:.0%} of their held-out rows.")
    show()
    columns = f"{len(rules.columns):,} of {counted(len(rules.schema.columns), 'column')}"
    show(
        f"{counted(len(rules), 'rule')} with {counted(rules.n_conditions, 'condition')}, on {columns}.",
        bold=True,
    )
    if result.cleaned:
        show(result.cleaned.sentence)
    for position, sentence in enumerate(held_out.sentences if held_out else ()):
        show(sentence, bold=position == 0)


def _counts(rules: RuleSet) -> tuple[list[str], list[list[str]], str]:
    """The headings and cells of the training figures, and what they mean."""
    rows = [
        [
            str(rules.schema.classes[rule.label]),
            f"{round(rule.covered):,}",
            f"{rule.coverage:.1%}",
            f"{rule.confidence:.1%}" if rule.covered else "-",
        ]
        for rule in rules
    ]
    meaning = (
        "In the training rows, coverage is a rule's share of its class; confidence, how often it is right."
    )
    return [rules.schema.target.name, "Rows", "Coverage", "Confidence"], rows, meaning


def _rates(rules: RatedRules) -> tuple[list[str], list[list[str]], str]:
    """The same for the figures to expect on new rows."""
    target, classes = rules.schema.target.name, [str(label) for label in rules.schema.classes]
    columns = [] if rules.is_numeric else [(target, [classes[rule.label] for rule in rules])]
    columns.append(("Rows", [f"{rule.share:.1%}" for rule in rules]))
    figure = "mean" if rules.is_numeric else "rate"
    meaning = f"Each {figure} is what to expect on new rows. Lift is how many times the whole table's it is."
    if rules.is_numeric:
        heading = f"Mean {target}"
    elif len(classes) <= 2:
        heading = f"Rate of {classes[rules[0].subject]}"
    elif all(rule.subject == rule.label for rule in rules):
        heading = "Rate"
    else:
        heading = "Its rate"
        columns.append(("Stands out", [classes[rule.subject] for rule in rules]))
        meaning = f"A rule answers with its likeliest class, but a rarer one may stand out more.\n{meaning}"
    columns += [
        (heading, [rules.show(rule.rate) for rule in rules]),
        ("95% interval", [rules.show_interval(rule) for rule in rules]),
        ("Lift", ["-" if rule.lift is None else f"{rule.lift:.2f}" for rule in rules]),
    ]
    header, cells = zip(*columns, strict=True)
    return list(header), [list(row) for row in zip(*cells, strict=True)], meaning
