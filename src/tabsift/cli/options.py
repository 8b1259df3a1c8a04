"""Options that several commands share."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

CLASSIFIER_NAMES = ("boosting", "lightgbm", "xgboost", "catboost", "forest", "logistic", "svm", "1nn")
METRIC_NAMES = (
    "log-loss",
    "auc",
    "average-precision",
    "accuracy",
    "balanced-accuracy",
    "f1",
    "rmse",
    "mae",
    "r2",
)
CLASSIFIERS = click.Choice(CLASSIFIER_NAMES, case_sensitive=False)


def _parse_parameters(ctx: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    parameters = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE.")
        parameters[name.replace("-", "_")] = _value(text)
    return parameters


def _value(text: str) -> Any:
    """JSON, also with Python's spelling of None, True and False, or else the text itself."""
    for spelled in (text, text.lower().replace("none", "null")):
        with suppress(ValueError):
            return json.loads(spelled)
    return text


def output_path(name: str, help: str, metavar: str = "FILE", required: bool = False) -> Any:
    """An option naming a file to write."""
    path = click.Path(dir_okay=False, path_type=Path)
    return click.option(name, type=path, metavar=metavar, required=required, help=help)


def metric(default: str) -> Any:
    """The option ``--metric``."""
    return click.option(
        "--metric", metavar="NAME", help=f"One of {', '.join(METRIC_NAMES)}.  [default: {default}]"
    )


file = click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
report = output_path("--report", "Write a self-contained HTML report.", "FILE.html")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Spread the work over this Dask cluster.")
test = click.option(
    "--test", type=click.Path(path_type=Path), metavar="FILE", help="Your own held-out table, to score on."
)
new_classes = click.option(
    "--new-classes", is_flag=True, help="Allow relabelling to classes that the table does not have."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")

_SHARED: dict[str, dict[str, Any]] = {
    "seed": {
        "type": click.IntRange(0, 2**32 - 1),
        "metavar": "N",
        "default": 0,
        "help": "Seed of every random choice.  [default: 0]",
    },
    "jobs": {"type": int, "default": -1, "metavar": "N", "help": "Cores to use.  [default: all]"},
    "force": {"is_flag": True, "help": "Replace output files that exist."},
}
_IDLE: dict[str, Any] = {"expose_value": False, "help": "No effect here; accepted for the sake of scripts."}

seed, force = (click.option(f"--{name}", **_SHARED[name]) for name in ("seed", "force"))


def shared(idle: Collection[str] = ()) -> Callable[[Any], Any]:
    """--seed, --jobs, --force and --json, for every command that reads a table. The `idle` never reach it."""

    def add(command: Any) -> Any:
        as_json(command)
        for name, settings in reversed(_SHARED.items()):
            click.option(f"--{name}", **(settings | _IDLE if name in idle else settings))(command)
        return command

    return add


def parameters(of: str = "the method; `tabsift methods` lists them") -> Any:
    """The option ``--param``."""
    return click.option(
        "--param",
        "parameters",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_parse_parameters,
        help=f"Set a parameter of {of}. May be repeated.",
    )
