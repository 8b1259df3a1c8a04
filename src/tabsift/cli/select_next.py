"""What to run after ``tabsift select``."""

from pathlib import Path

from tabsift.cli.provenance import same_table, this_command
from tabsift.report.page import NextStep
from tabsift.workflows.selecting import SelectResult


def next_steps(result: SelectResult, output: Path | None) -> list[NextStep]:
    verdict = result.verdict
    if verdict and not verdict.predicts:
        return [
            NextStep("Check that the target and the columns were read as you meant.", same_table("inspect"))
        ]
    if verdict and verdict.outcome == "hurts":
        first = NextStep(
            "Keep the whole table, or try dropping columns alone.", same_table("select", "--only", "columns")
        )
    elif output:
        first = NextStep(f"Train {result.learner} on {output.name}, and score it on rows outside this table.")
    else:
        first = NextStep("Write the kept rows and columns.", f"{this_command('report')} --output small.csv")
    return [
        first,
        NextStep("Look for wrong labels.", same_table("audit", "--report", "audit.html")),
        NextStep("Explain the target in a few rules.", same_table("rules")),
    ]
