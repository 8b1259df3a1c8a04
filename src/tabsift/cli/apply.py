"""``tabsift apply``."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options
from tabsift.runtime.errors import InputError, counted, listing

if TYPE_CHECKING:
    from tabsift.io import ReadOptions


@click.command("apply", cls=ReadingCommand)
@options.file
@click.argument("review", type=click.Path(path_type=Path))
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    metavar="FILE",
    help="Write the corrected table.",
)
@click.option(
    "--new-classes", is_flag=True, help="Allow relabelling to classes that the table does not have."
)
@options.shared(idle=("seed", "jobs"))
@reading_options
def command(
    file: Path,
    review: Path,
    output: Path,
    new_classes: bool,
    force: bool,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Carry out a reviewer's keep, relabel and drop decisions.

    REVIEW is the file from `tabsift audit --suspects`, or from its report, with the decisions filled in.
    """
    import numpy as np

    from tabsift.cli.outputs import check_outputs
    from tabsift.cli.terminal import show, show_json, tell
    from tabsift.io import read_source
    from tabsift.labels.review import Review
    from tabsift.table.cells import category_text

    check_outputs({"table": file, "review": review}, force, output=output)
    reviewed = Review.read(review)
    try:
        source = read_source(file, replace(reading, target=reading.target or reviewed.target))
    except InputError as error:
        raise InputError(
            f"{error} The review {review} is for a table labelled by {reviewed.target!r}."
        ) from error
    decided = reviewed.decisions(source, new_classes)
    kept = np.delete(np.arange(source.n_rows), decided.drop)
    source.write(output, kept, relabel=decided.relabel, force=force)

    untouched = np.unique(source.table.labels[~np.isin(source.positions, [*decided.drop, *decided.relabel])])
    emptied = {category_text(label) for label in np.delete(source.table.schema.classes, untouched)}
    if emptied := emptied - set(decided.relabel.values()):
        tell(f"Note: These decisions leave no row of {listing([repr(name) for name in sorted(emptied)])}.")
    if as_json:
        outcome = {"kept": decided.keep, "relabelled": list(decided.relabel), "dropped": decided.drop}
        show_json(outcome | {"undecided": decided.undecided, "n_rows": len(kept)})
    else:
        relabelled = counted(len(decided.relabel), "row")
        show(f"Relabelled {relabelled}, dropped {len(decided.drop):,} and kept {len(decided.keep):,}.")
        if decided.undecided:
            show(f"Left {counted(len(decided.undecided), 'row')} with no decision unchanged.")
    if decided.undecided and not (decided.keep or decided.relabel or decided.drop):
        tell(f"Note: {review} holds no decision. Fill in its decision column, and save it.")
    tell(f"Wrote {len(kept):,} of {counted(source.n_rows, 'row')} to {output}.")
