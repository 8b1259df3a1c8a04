"""The running command in words that can be handed on: no folder, no cluster address, no ignored column."""

import shlex
from pathlib import Path
from typing import Any

import click

from tabsift.cli.reading import is_reading_option

_PRIVATE = {"ignore": "COLUMNS"}
_LEFT_OUT = {"scheduler", "jobs", "force", "as_json"}


def this_command(*without: str) -> str:
    """The command as it was given, less these options."""
    context = click.get_current_context()
    words = [
        word
        for given in context.command.params
        if given.name not in without
        for word in _words(context, given)
    ]
    return shlex.join(["tabsift", str(context.command.name), *words])


def same_table(command: str, *options: str) -> str:
    """Another command on the same table, read the same way."""
    context = click.get_current_context()
    kept = [given for given in context.command.params if given.name == "file" or is_reading_option(given)]
    return shlex.join(
        ["tabsift", command, *(word for given in kept for word in _words(context, given)), *options]
    )


def _words(context: click.Context, given: click.Parameter) -> list[str]:
    name, flag = str(given.name), [given.opts[0]] if isinstance(given, click.Option) else []
    is_typed = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
    if not is_typed or name in _LEFT_OUT or name not in context.params:
        return []
    if name in _PRIVATE:
        return [*flag, _PRIVATE[name]]
    value = context.params[name]
    if isinstance(value, bool):
        return flag
    if isinstance(value, dict):
        value = [f"{key}={entry}" for key, entry in value.items()]
    return [
        word
        for entry in (value if isinstance(value, list | tuple) else [value])
        for word in (*flag, _typed(entry))
    ]


def _typed(value: Any) -> str:
    if not isinstance(value, Path):
        return str(value)
    return f"./{value.name}" if value.name.startswith("-") and value.name != "-" else value.name
