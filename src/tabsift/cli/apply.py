"""``tabsift apply``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options
from tabsift.runtime.errors import InputError, counted, listing

if TYPE_CHECKING:
    from tabsift.io import ReadOptions
    from tabsift.review import Decisions


@click.command("apply", cls=ReadingCommand)
@options.file
@click.argument("reviews", metavar="REVIEW...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.output_path("--output", "Write the corrected table.", required=True)
@options.new_classes
@click.option(
    "--skip-disputed", is_flag=True, help="Leave rows on which the reviews disagree, and apply the rest."
)
@options.shared(idle=("seed", "jobs"))
@reading_options
def command(
    file: Path,
    reviews: tuple[Path, ...],
    output: Path,
    new_classes: bool,
    skip_disputed: bool,
    force: bool,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Carry out reviewers' keep, relabel and drop decisions.

    Each REVIEW comes from `tabsift review`, from `tabsift audit --suspects` or from the audit's report.
    Where reviews disagree, the rows are named and nothing is written.
    """
    import numpy as np

    from tabsift.cli.outputs import check_outputs
    from tabsift.cli.terminal import show, show_json, tell
    from tabsift.review import open_reviewed

    check_outputs(
        {"table": file} | {f"review {at + 1}": path for at, path in enumerate(reviews)}, force, output=output
    )
    source, decided = open_reviewed(file, reading, reviews, new_classes, skip_disputed=True)
    if decided.disputed and not skip_disputed:
        raise InputError(
            f"{decided.disagreement}\nNothing was written. Make the reviews agree, or add --skip-disputed to "
            "leave these rows as they are."
        )
    kept = np.delete(np.arange(source.n_rows), decided.drop)
    source.write(output, kept, relabel=decided.relabel, force=force)

    if decided.disputed:
        tell(f"{decided.disagreement}\nThese rows were left as they are.")
    if emptied := _emptied_classes(decided):
        tell(f"Note: These decisions leave no row of {listing([repr(name) for name in emptied])}.")
    if as_json:
        outcome = {"kept": decided.keep, "relabelled": list(decided.relabel), "dropped": decided.drop}
        left = {"undecided": decided.undecided, "disputed": list(decided.disputed)}
        show_json(outcome | left | {"n_rows": len(kept)})
    else:
        relabelled = counted(len(decided.relabel), "row")
        show(f"Relabelled {relabelled}, dropped {len(decided.drop):,} and kept {len(decided.keep):,}.")
        if decided.undecided:
            show(f"Left {counted(len(decided.undecided), 'row')} with no decision unchanged.")
    if decided.undecided and not (decided.decided or decided.disputed):
        tell(f"Note: {listing(reviews)} holds no decision. Fill in its decision column, and save it.")
    tell(f"Wrote {len(kept):,} of {counted(source.n_rows, 'row')} to {output}.")


def _emptied_classes(decided: Decisions) -> list[str]:
    import numpy as np

    from tabsift.table.cells import category_text

    table = decided.source.table
    if table.is_numeric:
        return []
    changed = table.labels[np.isin(decided.source.positions, [*decided.drop, *decided.relabel])]
    is_emptied = np.bincount(changed, minlength=table.n_classes) == decided.source.class_counts
    emptied = {category_text(label) for label in table.schema.classes[is_emptied]}
    return sorted(emptied - set(decided.relabel.values()))
