"""``tabsift example``."""

from pathlib import Path

import click

from tabsift.cli import options
from tabsift.runtime.errors import InputError

_MOST_MESSY_ROWS = 100_000


@click.command("example")
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--rows",
    type=click.IntRange(20, 20_000_000),
    default=1000,
    metavar="N",
    help="Applications.  [default: 1000]",
)
@click.option(
    "--noise",
    type=click.FloatRange(0, 1),
    default=0.08,
    metavar="SHARE",
    help="Share of wrong labels.  [default: 0.08]",
)
@click.option("--messy", is_flag=True, help="Write an .xlsx workbook as untidy as people really keep them.")
@options.seed
@options.force
def command(output: Path, rows: int, noise: float, messy: bool, seed: int, force: bool) -> None:
    """Write synthetic loan applications to try things on.

    The extension of OUTPUT sets the format: .csv, .tsv, .xlsx, .parquet, .arff or .dat.
    """
    from tabsift.cli.terminal import tell
    from tabsift.io import check_table_output, write_cells
    from tabsift.synthetic import make_loans

    if messy and (output.suffix.lower() != ".xlsx" or rows > _MOST_MESSY_ROWS):
        raise InputError(f"--messy needs a name that ends in .xlsx, and at most {_MOST_MESSY_ROWS:,} rows.")
    check_table_output(output, force)
    loans = make_loans(rows, noise, random_state=seed)
    table = loans.X.assign(decision=loans.y)
    if messy:
        from tabsift.cli.messy import write_messy

        write_messy(output, table, ~loans.wrong, seed, force)
    else:
        text = table.convert_dtypes().astype("string").fillna("")
        write_cells(output, list(text.columns), [cells.tolist() for _, cells in text.items()], force)
    tell(f"Wrote {rows:,} synthetic applications to {output}; {loans.wrong.sum():,} have a wrong decision.")
