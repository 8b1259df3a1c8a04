"""``tabsift predict``."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options
from tabsift.runtime.errors import InputError, counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from tabsift.io import ReadOptions, Source
    from tabsift.stream.tallies import Tally
    from tabsift.table import Schema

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
    from tabsift.io.dataset import open_large
    from tabsift.models import load_model
    from tabsift.stream.predicting import DECIMALS, predict_dataset
    from tabsift.stream.tallies import Tally

    check_outputs({"model": model_file, "table": file}, force, output=output)
    model = load_model(model_file)
    schema = model.schema_.take(model.columns_read())
    if dataset := open_large(file, reading):
        if not (output or as_json):
            raise InputError(
                f"{file} has {dataset.n_rows:,} rows, which is too many to print. Give --output."
            )
        with running(jobs, scheduler) as context:
            tally, kept = predict_dataset(model, dataset, reading, context, output, force, as_json)
        by_column = dict(zip(kept.column_names, kept.columns, strict=True)) if as_json else {}
    else:
        source = read_for_schema(file, schema, reading)
        with running(jobs, scheduler) as context:
            answers = model.reasons(model.widened(source.table), context)
        tally = Tally.of(answers["prediction"], source)
        if output:
            source.write(output, extra=dict(answers.round(DECIMALS).items()), force=force)
        by_column = answers.astype(object).where(answers.notna(), None).to_dict("list") if as_json else {}

    for sentence in (*tally.decisions, *_surprises(tally, schema)):
        tell(sentence)
    scores, agreement = _agreement(tally, is_numeric=bool(tally.ends))
    if output:
        tell(f"Wrote {counted(tally.n_rows, 'row')} to {output}.")
    if as_json:
        plurals = {_PLURALS.get(name, f"{name}s"): cells for name, cells in by_column.items()}
        show_json({"target": schema.target.name, **plurals, **scores})
    elif not output:
        _show(answers, source)
    elif tally.ends:
        show(f"Predicted: from {min(tally.ends):.6g} to {max(tally.ends):.6g}.")
    else:
        show(f"Predicted: {listing([f'{label} {n:,}' for label, n in tally.predicted.most_common()])}.")
    if agreement:
        tell(agreement)


def _agreement(tally: Tally, is_numeric: bool) -> tuple[dict[str, float | None], str]:
    """How well the predictions match the table's own target, as figures and as a sentence."""
    from tabsift.evaluation import Estimate

    if not (n_labelled := tally.n_labelled):
        return {"rmse" if is_numeric else "accuracy": None}, ""
    rows = counted(n_labelled, "row")
    if is_numeric:
        rmse = (tally.losses / n_labelled) ** 0.5
        shown = Estimate(rmse, 0).show(rmse)
        return {"rmse": rmse}, f"The predictions miss {tally.target!r} by {shown} (RMSE) in {rows}."
    n_right = n_labelled - int(tally.losses)
    agreed = f"{n_right:,} of {rows} ({n_right / n_labelled:.1%})"
    return {"accuracy": n_right / n_labelled}, f"The predictions agree with {tally.target!r} in {agreed}."


def _surprises(tally: Tally, schema: Schema) -> Iterator[str]:
    """Name the columns that the model can make little of, since they may have been written another way."""
    from tabsift.table import Kind

    unseen = zip(schema.names, tally.n_unseen, strict=True)
    if counts := [f"{name!r} ({counted(n, 'row')})" for name, n in unseen if n]:
        yield f"Categories that the model does not know: {listing(counts)}."
    ranges = [
        f"{column.name!r} ({column.show(column.low)} to {column.show(column.high)})"
        for column, n_far, n_known in zip(schema.columns, tally.n_far, tally.n_known, strict=True)
        if column.kind is Kind.NUMBER and n_far > n_known / 2
    ]
    if ranges:
        yield f"Mostly far outside the training range, so check the units: {listing(ranges)}."
    if empty := [repr(name) for name, n in zip(schema.names, tally.n_known, strict=True) if not n]:
        yield f"Empty in every row: {listing(empty)}."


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
