"""The ``tabsift`` command: finds the subcommand, and turns errors into messages."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from tabsift.runtime.errors import InputError

COMMANDS = (
    "inspect",
    "audit",
    "review",
    "apply",
    "select",
    "reduct",
    "rules",
    "predict",
    "study",
    "methods",
    "example",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"tabsift.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            from tabsift.cli.terminal import tell

            tell(f"Error: {error}")
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="tabsift", prog_name="tabsift")
def main() -> None:
    """Find wrong labels, keep the rows and columns that matter, and explain a table with rules.

    To try it: `tabsift example loans.csv`, then `tabsift select loans.csv`.
    """


def run() -> None:
    """Run, then leave at once: unloading libraries, or waiting on a kernel, only costs time."""
    # A full collection walks all that the libraries and the compiler hold, and frees next to nothing.
    gc.set_threshold(*gc.get_threshold()[:2], 1_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        main()
    except SystemExit as stop:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(stop.code or 0))
