"""``tabsift inspect``: how a file is read, and what to know before training on it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.checks.kinds import KINDS, OF_ONE_TABLE, checked
from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options
from tabsift.runtime.errors import InputError, counted, listing

if TYPE_CHECKING:
    from tabsift.checks.result import TableCheck
    from tabsift.io import ReadOptions, Source
    from tabsift.report.page import Page
    from tabsift.workflows.checking import Identified

_MOST_CLASSES, _MOST_OF_A_KIND = 30, 5
_WIDEST = 70


@click.command("inspect", cls=ReadingCommand)
@options.file
@click.option(
    "--test",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Your held-out table, to check for overlap and drift. It needs no target.",
)
@click.option(
    "--metric",
    metavar="NAME",
    help=f"What effects are given in: {', '.join(options.METRIC_NAMES)}.  [default: auc; r2 for numbers]",
)
@click.option(
    "--fail-on",
    metavar="KIND,...",
    multiple=True,
    help=f"Exit 1 if there is a finding of these kinds: {', '.join(KINDS)}, or any.",
)
@click.option("--no-effects", is_flag=True, help="Skip measuring effects, which takes most of the time.")
@options.report
@reading_options
@options.scheduler
@options.shared()
def command(
    file: Path,
    test: Path | None,
    metric: str | None,
    fail_on: tuple[str, ...],
    no_effects: bool,
    report: Path | None,
    reading: ReadOptions,
    seed: int,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Check a table before training on it, and show how it is read.

    It looks for leaks, copies, conflicts, groups, order and odd cells; with --test, for overlap and drift.
    FILE is CSV, TSV, xlsx, Parquet, Feather, JSON Lines, ARFF or KEEL, a folder of Parquet files, or - for
    standard input.
    """
    from tabsift.cli.outputs import check_outputs, save_report
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show_json, tell
    from tabsift.io import SampledSource
    from tabsift.io.description import describe
    from tabsift.stream.describing import describe_whole
    from tabsift.table.conflicts import find_conflicts
    from tabsift.workflows.checking import run_checks

    gates = _gates(fail_on, test is not None)
    check_outputs({"table": file} | ({"test table": test} if test else {}), force, report=report)
    description, source = describe(file, reading)
    if isinstance(source, SampledSource):
        if "overlap" in gates:
            raise source.refuse("--fail-on overlap", "Name the other kinds")
        with running(jobs, scheduler) as context:
            description = describe_whole(description, source, context)
    description |= {"leaks": [], "conflicts": [], "findings": [], "drift": [], "failed": []}
    if not as_json:
        _show(description)
    if source is None:
        if as_json:
            show_json(description)
        raise InputError(description["problem"])

    if isinstance(source, SampledSource):
        tell(f"{source.findings[0]} So does every other finding.")
    held_out = None if test is None else _read_test(test, source, reading)
    with running(jobs, told=source.findings) as context:
        check = run_checks(
            _identified(source, source),
            held_out,
            context,
            metric,
            seed,
            copies=not reading.no_copies,
            groups=reading.group is None or source.table.rows.groups is not None,
            effects=not no_effects,
        )
    failed = [kind for kind in gates if check.of_kind(kind)]
    if as_json:
        description["leaks"], description["failed"] = check.leaks, failed
        description["conflicts"] = [source.positions[rows] for rows in find_conflicts(source.table)]
        description["findings"] = [finding.to_dict() for finding in check]
        description["drift"] = [shift._asdict() for shift in check.drift]
        show_json(description)
    else:
        _show_findings(check)
    if report:
        save_report(_page(check, source), report, force)
    if failed:
        tell(f"Failed on: {listing(failed)}.")
        click.get_current_context().exit(1)


def _gates(typed: tuple[str, ...], has_test: bool) -> tuple[str, ...]:
    kinds = [part.strip().lower().replace("_", "-") for entry in typed for part in entry.split(",")]
    named = checked((kind for kind in dict.fromkeys(kinds) if kind != "any"), has_test)
    return tuple(KINDS if has_test else OF_ONE_TABLE) if "any" in kinds else named


def _read_test(path: Path, source: Source, reading: ReadOptions) -> Identified:
    from dataclasses import replace

    from tabsift.io import read_for_schema

    # The schema knows the target's name, and a test table need not have the column.
    return _identified(read_for_schema(path, source.table.schema, replace(reading, target=None)), source)


def _identified(source: Source, training: Source) -> Identified:
    from tabsift.io.grid import match_name
    from tabsift.workflows.checking import Identified, identifier_names

    matched = {name: match_name(name, source.names) for name in identifier_names(training.table)}
    texts = {name: source.grid.column(own).text.to_pandas() for name, own in matched.items() if own}
    return Identified(
        source.table, {name: text.iloc[source.places(source.positions)] for name, text in texts.items()}
    )


def _page(check: TableCheck, source: Source) -> Page:
    from tabsift.cli.provenance import same_table
    from tabsift.report.check import check_page
    from tabsift.report.page import NextStep

    page = check_page(check, source.name)
    page.next_steps = [NextStep("Look for wrong labels.", same_table("audit"))]
    return page


def _show_findings(check: TableCheck) -> None:
    from tabsift.cli.terminal import show

    show(f"\n{check.headline}.", bold=True)
    for kind in check.kinds:
        findings = check.of_kind(kind)
        for finding in findings[:_MOST_OF_A_KIND]:
            show(f"\n[{kind}] {finding.message}")
            for line in filter(None, (finding.effect, finding.advice)):
                show(f"  {line}")
        if len(findings) > _MOST_OF_A_KIND:
            show(f"\n[{kind}] and {len(findings) - _MOST_OF_A_KIND:,} more, which --json lists")
    if clear := [kind for kind in check.kinds if not check.of_kind(kind)]:
        show(f"\nLooked for and not found: {listing(clear)}.")


def _show(found: dict[str, Any]) -> None:
    from tabsift.cli.terminal import show, show_table
    from tabsift.table.findings import unlabelled_finding

    show(
        f"{found['file']}: {counted(found['n_rows'], 'row')}, {counted(len(found['columns']), 'column')}",
        bold=True,
    )
    if found["target"] is not None:
        show(f"Target: {found['target']!r} ({found['target_reason']}).")
    show()
    rows = [
        (c["name"], c["kind"], c["role"], f"{c['missing']:,}", _shortened(c["summary"]))
        for c in found["columns"]
    ]
    show_table(("Column", "Kind", "Role", "Missing", "Values"), rows, "<<<><")
    if classes := sorted(found["classes"].items(), key=lambda entry: -entry[1]):
        show()
        total = sum(found["classes"].values())
        shares = [
            (_shortened(name), f"{count:,}", f"{count / total:.1%}")
            for name, count in classes[:_MOST_CLASSES]
        ]
        show_table(("Class", "Rows", "Share"), shares, "<>>")
        if len(classes) > _MOST_CLASSES:
            show(f"and {len(classes) - _MOST_CLASSES:,} more, which --json lists")
    if unlabelled := found["unlabelled"]:
        show(str(unlabelled_finding(unlabelled)))
    show()
    show_table(
        ("Decision", "Override", "Choice"),
        [(d["topic"], d["option"], d["choice"]) for d in found["decisions"]],
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."
