"""``tabsift reduct``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, open_source, reading_options
from tabsift.runtime.errors import counted

if TYPE_CHECKING:
    from tabsift.io import ReadOptions
    from tabsift.runtime.context import Context
    from tabsift.table import Table

_ALTERNATIVES_SHOWN = 5


@click.command("reduct", cls=ReadingCommand)
@options.file
@click.option(
    "--method",
    default="reductsim",
    metavar="NAME",
    help="reductsim, quickreduct, ant or testors.",
    show_default=True,
)
@options.parameters()
@options.output_path("--output", "Write every row with the kept columns, the target and any identifiers.")
@reading_options
@options.scheduler
@options.shared()
def command(
    file: str,
    method: str,
    parameters: dict[str, Any],
    output: Path | None,
    reading: ReadOptions,
    seed: int,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Find columns that tell the classes apart as well as all do.

    This is a rough-set reduct, which describes these rows. To learn which columns a model needs, run
    `tabsift select FILE --only columns`.
    """
    from tabsift.cli.outputs import check_outputs
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show_json, tell
    from tabsift.registry import Family, find_method
    from tabsift.table.findings import label_findings

    chosen = find_method(method, Family.COLUMNS)
    selector = chosen.build(parameters, seed)
    check_outputs({"table": file}, force, output=output)
    source = open_source(file, reading)
    with running(jobs, scheduler, source.findings) as context:
        context.report(*label_findings(source.table))
        result = {"method": chosen.name, "target": source.target} | _search(selector, source.table, context)
    if output:
        source.write(output, columns=[*result["columns"], source.target, *source.carried], force=force)
        tell(f"Wrote {counted(source.n_rows, 'row')} to {output}.")
    if as_json:
        show_json(result | {"notes": context.notes, "findings": [f.to_dict() for f in context.findings]})
    else:
        _show(result)


def _search(selector: Any, table: Table, context: Context) -> dict[str, Any]:
    from tabsift.columns.reducts import ReductSelector

    names, weights, quality = table.schema.names, None, None
    if isinstance(selector, ReductSelector):
        system, sets, weights = selector.search(table, context)
        core = system.core
        quality = {"kept": system.quality(sets[0]), "all": system.n_certain / system.n_rows}
    else:
        sets, core = selector.candidates(table, context), selector.core(table, context)
    kept, *alternatives = ([names[column] for column in columns] for columns in sets)
    return {
        "columns": kept,
        "dropped": [name for column, name in enumerate(names) if column not in sets[0]],
        "core": [names[column] for column in core],
        "weights": None if weights is None else dict(zip(names, weights.tolist(), strict=True)),
        "alternatives": alternatives,
        "quality": quality,
    }


def _show(result: dict[str, Any]) -> None:
    from tabsift.cli.terminal import show, show_table

    kept, dropped, weights = result["columns"], result["dropped"], result["weights"]
    show(
        f"Kept {len(kept):,} of {counted(len(kept) + len(dropped), 'column')} with {result['method']}.",
        bold=True,
    )
    if quality := result["quality"]:
        show(
            f"They classify {quality['kept']:.1%} of rows with certainty; all columns, {quality['all']:.1%}."
        )
    show()
    if weights:
        heaviest = sorted([*kept, *dropped], key=lambda name: -weights[name])
        rows = [(name, f"{weights[name]:.3f}", "kept" if name in kept else "dropped") for name in heaviest]
        show_table(["Column", "Weight", ""], rows, align="<>")
        show()
    else:
        show(f"Kept: {', '.join(kept)}")
        show(f"Dropped: {', '.join(dropped) or 'none'}")
    show(f"Core, which every reduct needs: {', '.join(result['core']) or 'none'}")
    if alternatives := result["alternatives"]:
        show("Other columns that suffice:")
        for names in alternatives[:_ALTERNATIVES_SHOWN]:
            show(f"  {counted(len(names), 'column')}: {', '.join(names)}")
        if len(alternatives) > _ALTERNATIVES_SHOWN:
            show(f"  and {len(alternatives) - _ALTERNATIVES_SHOWN:,} more, which --json lists")
    show()
    show("A reduct describes these rows only. To learn which columns a model needs on new rows, run:")
    show("  tabsift select FILE --only columns")
