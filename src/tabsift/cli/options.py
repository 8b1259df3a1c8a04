"""Options that several commands share."""

import json
from pathlib import Path
from typing import Any

import click

CLASSIFIER_NAMES = ("1nn", "logistic", "forest", "boosting", "svm")
CLASSIFIERS = click.Choice(CLASSIFIER_NAMES, case_sensitive=False)


def _parse_parameters(ctx: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    parameters = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE.")
        try:
            value = json.loads(text.lower().replace("none", "null"))
        except ValueError:
            value = text
        parameters[name.replace("-", "_")] = value
    return parameters


def output_path(name: str, help: str, metavar: str = "FILE") -> Any:
    """An option naming a file to write."""
    return click.option(name, type=click.Path(dir_okay=False, path_type=Path), metavar=metavar, help=help)


def for_classifier(name: str, help: str) -> Any:
    """The option ``--for``, which reaches the command as `name`."""
    return click.option("--for", name, type=CLASSIFIERS, default="1nn", show_default=True, help=help)


file = click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
parameters = click.option(
    "--param",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_parameters,
    help="Set a parameter of the method; `tabsift methods` lists them. May be repeated.",
)
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    default=0,
    help="Seed of every random choice.  [default: 0]",
)
jobs = click.option("--jobs", type=int, default=-1, metavar="N", help="Cores to use.  [default: all]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Spread the work over this Dask cluster.")
force = click.option("--force", is_flag=True, help="Replace output files that exist.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
report = output_path("--report", "Write a self-contained HTML report.", "FILE.html")
