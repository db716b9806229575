"""Options that several commands take, and the printing of their results."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ratherthan_dashboard import terminal

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def _positive(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if not seconds > 0:  # click's own range lets NaN through
        raise click.BadParameter(f"{seconds:g} is not a positive number of seconds.")
    return seconds


rather_than = click.option(
    "--rather-than",
    multiple=True,
    metavar="LABEL",
    help="The expected label, or its words. Repeat it for any of several. Default: any other.",
)
max_changes = click.option(
    "--max-changes",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    metavar="N",
    help="List every contrast that changes up to this many columns.",
)
budget = click.option(
    "--budget",
    default=10.0,
    show_default=True,
    callback=_positive,
    metavar="SECONDS",
    help="Stop searching after this long, and say what is left unproved.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")


def together(*options: Decorator) -> Decorator:
    """Make one decorator of several options, which help lists in this order."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def typed(*names: str) -> str:
    """List the flags, among these options, that the user typed."""
    context = click.get_current_context()
    return ", ".join(
        option.opts[0]
        for option in context.command.params
        if option.name in names
        and context.get_parameter_source(option.name) == ParameterSource.COMMANDLINE
    )


def print_result(result: Any, record: Callable[[], Any], *, as_json: bool) -> None:
    """Print a result on standard output; as JSON, with the decision's `record`."""
    if as_json:
        click.echo(json.dumps(result.to_dict() | {"record": record()}, indent=2))
    else:
        click.echo(terminal.literal(result))
