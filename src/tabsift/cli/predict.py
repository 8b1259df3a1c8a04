"""``tabsift predict``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options, tell_decisions
from tabsift.runtime.errors import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from tabsift.io import ReadOptions, Source

_PLURALS = {"probability": "probabilities", "match": "matches"}


@click.command("predict", cls=ReadingCommand)
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@options.file
@options.output_path("--output", "Write the table with each row's prediction and the reason for it.")
@reading_options
@options.scheduler
@options.shared(idle=("seed",))
def command(
    model_file: Path,
    file: str,
    output: Path | None,
    reading: ReadOptions,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Predict new rows, with the rule or prototype behind each answer.

    MODEL is a file from `tabsift select --model` or `tabsift rules --model`.
    """
    from tabsift.cli.outputs import check_outputs
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show, show_json, tell
    from tabsift.io import read_for_schema
    from tabsift.models import load_model

    check_outputs({"model": model_file, "table": file}, force, output=output)
    model = load_model(model_file)
    source = read_for_schema(file, model.schema_.take(model.columns_read()), reading)
    tell_decisions(source)
    _tell_surprises(source)
    with running(jobs, scheduler) as context:
        answers = model.reasons(model.widened(source.table), context)

    scores, agreement = _agreement(answers["prediction"], source)
    if output:
        source.write(output, extra=dict(answers.round(6).items()), force=force)
        tell(f"Wrote {counted(source.n_rows, 'row')} to {output}.")
    if as_json:
        by_column = answers.astype(object).where(answers.notna(), None).to_dict("list")
        plurals = {_PLURALS.get(name, f"{name}s"): cells for name, cells in by_column.items()}
        show_json({"target": model.schema_.target.name, **plurals, **scores})
    elif not output:
        _show(answers, source)
    elif source.table.is_numeric:
        show(f"Predicted: from {answers['prediction'].min():.6g} to {answers['prediction'].max():.6g}.")
    else:
        counts = answers["prediction"].value_counts()
        show(f"Predicted: {listing([f'{label} {count:,}' for label, count in counts.items()])}.")
    if agreement:
        tell(agreement)


def _agreement(predictions: pd.Series, source: Source) -> tuple[dict[str, float | None], str]:
    """How well the predictions match the table's own target, as figures and as a sentence."""
    table, n_labelled = source.table, source.n_rows - len(source.unlabelled)
    if not n_labelled:
        return {"rmse" if table.is_numeric else "accuracy": None}, ""
    rows = counted(n_labelled, "row")
    if table.is_numeric:
        rmse = float(((predictions - table.y) ** 2).mean() ** 0.5)
        return {"rmse": rmse}, f"The predictions miss {source.target!r} by {rmse:.4g} (RMSE) in {rows}."
    n_right = int(((table.schema.classes[table.y] == predictions.to_numpy()) & (table.y >= 0)).sum())
    agreed = f"{n_right:,} of {rows} ({n_right / n_labelled:.1%})"
    return {"accuracy": n_right / n_labelled}, f"The predictions agree with {source.target!r} in {agreed}."


def _tell_surprises(source: Source) -> None:
    """Name the columns that the model can make little of, since they may have been written another way."""
    import numpy as np

    from tabsift.cli.terminal import tell
    from tabsift.table import UNSEEN, Kind

    schema, cells = source.table.schema, source.table.cells
    unseen = np.count_nonzero(cells == UNSEEN, axis=0) * schema.is_category
    if counts := [
        f"{name!r} ({counted(n, 'row')})" for name, n in zip(schema.names, unseen, strict=True) if n
    ]:
        tell(f"Categories that the model does not know: {listing(counts)}.")
    far = np.abs(cells - schema.lows - schema.spans / 2) > 1.5 * schema.spans
    ranges = [
        f"{column.name!r} ({column.show(column.low)} to {column.show(column.high)})"
        for column, n_far, n_known in zip(schema.columns, far.sum(0), (~np.isnan(cells)).sum(0), strict=True)
        if column.kind is Kind.NUMBER and n_far > n_known / 2
    ]
    if ranges:
        tell(f"Mostly far outside the training range, so check the units: {listing(ranges)}.")
    if empty := [repr(schema.names[column]) for column in np.flatnonzero(np.isnan(cells).all(axis=0))]:
        tell(f"Empty in every row: {listing(empty)}.")


def _show(answers: pd.DataFrame, source: Source) -> None:
    from tabsift.cli.terminal import show_table

    names = source.identifiers[:1]
    identifiers = zip(*source.text(names=names), strict=True)
    reasons = answers["reason"]
    if {"rule", "match"} <= set(answers):
        numbered = (
            "rule "
            + answers["rule"].astype(str)
            + answers["match"].map({"full": ": ", "partial": ", in part: "})
        )
        reasons = numbered.fillna("") + reasons
    if source.table.is_numeric:
        said = {"Prediction": map("{:.6g}".format, answers["prediction"])}
    else:
        said = {
            "Prediction": answers["prediction"],
            "Probability": map("{:.0%}".format, answers["probability"]),
        }
    rows = zip(range(source.n_rows), *identifiers, *said.values(), reasons, strict=True)
    align = ">" + "<" * len(names) + (">" if source.table.is_numeric else "<>")
    show_table(["Row", *names, *said, "Because"], rows, align=align)
