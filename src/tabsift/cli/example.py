"""``tabsift example``."""

from pathlib import Path

import click

from tabsift.cli import options


@click.command("example")
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--rows", type=click.IntRange(20, 20_000_000), default=1000, metavar="N", help="[default: 1000]"
)
@click.option(
    "--noise",
    type=click.FloatRange(0, 1),
    default=0.08,
    metavar="SHARE",
    help="Wrong labels.  [default: 0.08]",
)
@options.seed
@options.force
def command(output: Path, rows: int, noise: float, seed: int, force: bool) -> None:
    """Write synthetic loan applications to try things on."""
    from tabsift.cli.terminal import tell
    from tabsift.io import write_cells
    from tabsift.synthetic import make_loans

    loans = make_loans(rows, noise, random_state=seed)
    table = loans.X.assign(decision=loans.y).convert_dtypes().astype("string").fillna("")
    write_cells(output, list(table.columns), [cells.tolist() for _, cells in table.items()], force)
    tell(f"Wrote {rows:,} synthetic applications to {output}; {loans.wrong.sum():,} have a wrong decision.")
