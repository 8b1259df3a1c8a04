"""``tabsift review``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tabsift.cli import options
from tabsift.cli.reading import ReadingCommand, reading_options
from tabsift.runtime.errors import InputError, counted

if TYPE_CHECKING:
    from tabsift.io import ReadOptions


@click.command("review", cls=ReadingCommand)
@options.file
@options.output_path(
    "--save", "Save each decision here. A review that exists is continued.", "REVIEW.csv", required=True
)
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=0,
    metavar="N",
    help="Listen here.  [default: a free port]",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@options.new_classes
@options.shared(idle=("force",))
@reading_options
def command(
    file: Path,
    save: Path,
    port: int,
    no_browser: bool,
    new_classes: bool,
    seed: int,
    jobs: int,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Review doubtful labels in your browser, while the ranking learns from each decision.

    The page is served to this machine only, until you press Ctrl-C. Run the same command again to continue.
    """
    import webbrowser
    from contextlib import closing
    from dataclasses import replace
    from threading import Thread

    from tabsift.cli.outputs import check_outputs
    from tabsift.cli.provenance import this_command
    from tabsift.cli.running import running
    from tabsift.cli.terminal import show, show_json, tell
    from tabsift.labels import audit_table
    from tabsift.report.audit import apply_command, served_page, served_queue
    from tabsift.review import open_reviewed
    from tabsift.review.server import Server
    from tabsift.review.session import Session
    from tabsift.review.store import claimed

    if save.suffix.lower() != ".csv":
        raise InputError(f"--save takes a file that ends in .csv, not {save}. Save a workbook as CSV first.")
    check_outputs({"table": file}, force=True, save=save)
    with claimed(save), closing(Server(port)) as server:
        is_begun = save.exists() and save.stat().st_size > 0
        source, earlier = open_reviewed(file, reading, [save] if is_begun else [], new_classes)
        for finding in source.findings:
            tell(str(finding))
        with running(jobs, None, source.findings) as context:
            session = Session(save, source, audit_table(source.table, context, seed), new_classes)
            served_queue(session, 0)  # The first ranking prepares what the later ones share.

        if earlier.decided:
            tell(f"Continuing from {counted(len(earlier.decided), 'decision')} in {save}.")
        tell(f"Each decision is saved to {save}. Press Ctrl-C to stop. The review is at:")
        if as_json:
            show_json({"address": server.address, "review": str(save), "n_decided": len(earlier.decided)})
        else:
            show(server.address)
        if not no_browser:  # A browser in the terminal would not return until it is closed.
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        line = this_command()
        server.serve(session, lambda now: replace(served_page(now), command=line).render(), served_queue)

    tell(f"\n{save} holds {counted(len(session.decided()), 'decision')}. To carry them out:")
    tell(f"  {apply_command(str(file), str(save))}")
