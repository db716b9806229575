"""The `ratherthan` command. Heavy libraries are imported on use, so that help is instant."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import click
from click.core import ParameterSource

from ratherthan_dashboard import launch
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan import Answer
    from ratherthan_datasets import Example

REFUSED, INTERRUPTED = 2, 130
CLEAR_LINE = "\r\x1b[K"


@click.group(
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help=f"The dashboard's port. Default: the first free one from {launch.DEFAULT_PORTS[0]}.",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(package_name="ratherthan", message="ratherthan %(version)s")
@click.pass_context
def command(context: click.Context, port: int | None, no_browser: bool) -> None:
    """Ask why a classifier said one thing rather than another.

    With no command, open the dashboard.
    """
    if context.invoked_subcommand is None:
        launch.serve(port, open_browser=not no_browser)
    elif ParameterSource.COMMANDLINE in map(context.get_parameter_source, ("port", "no_browser")):
        raise click.UsageError("--port and --no-browser are for the dashboard; give no command.")


def _positive(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if not seconds > 0:  # click's own range lets NaN through
        raise click.BadParameter(f"{seconds:g} is not a positive number of seconds.")
    return seconds


@command.command()
@click.option("--example", "name", required=True, type=click.Choice(list(EXAMPLES)))
@click.option("--example-model", metavar="KEY", help="One of the models that `examples` lists.")
@click.option("--row", required=True, type=int, metavar="N", help="The row, counted from 0.")
@click.option("--rather-than", metavar="LABEL", help="The expected label. Default: any other.")
@click.option(
    "--max-changes",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    metavar="N",
    help="List every contrast that changes up to this many columns.",
)
@click.option(
    "--budget",
    default=10.0,
    show_default=True,
    callback=_positive,
    metavar="SECONDS",
    help="Stop searching after this long, and say what is left unproved.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
def why(
    name: str,
    example_model: str | None,
    row: int,
    rather_than: str | None,
    max_changes: int,
    budget: float,
    as_json: bool,
) -> None:
    """Explain the decision on one row."""
    example = EXAMPLES[name]
    _check_question(example, example_model, row, rather_than)
    answer = _answer(example, example_model, row, rather_than, max_changes, budget)
    click.echo(json.dumps(answer.to_dict(), indent=2) if as_json else str(answer))


@command.command()
def examples() -> None:
    """List the examples and their models."""
    for name, example in EXAMPLES.items():
        click.echo(f"{name}: {example.title}. Try --row {example.first_row}.")
        click.echo(f"  models: {', '.join(example.models)}")


def _check_question(example: Example, model: str | None, row: int, foil: str | None) -> None:
    """Refuse before the slow steps, and before any progress is printed."""
    if model is not None and model not in example.models:
        choices = ", ".join(example.models)
        raise click.UsageError(f"{example.name} has no model {model!r}; choose from {choices}.")
    outcomes = example.table()[example.target]
    if not 0 <= row < len(outcomes):
        last = len(outcomes) - 1
        raise click.UsageError(f"{example.name} has no row {row}; rows run from 0 to {last}.")
    labels = sorted(outcomes.unique())
    if foil is not None and foil not in labels:
        choices = ", ".join(map(repr, labels))
        raise click.UsageError(f"The model never gives {foil!r}; choose from {choices}.")


def _answer(
    example: Example, model: str | None, row: int, foil: str | None, max_changes: int, budget: float
) -> Answer:
    from ratherthan import RatherThanError
    from ratherthan.search.warm_up import warm_up

    try:
        with _progress_line():
            warm_up(lambda done, total, text: _report(f"{text} ({done + 1} of {total})"))
            _report("Training the model")
            explainer = example.explainer(example.train(model))
            _report("Searching")
            return explainer.why(row, foil, max_changes=max_changes, budget=budget)
    except RatherThanError as error:
        raise click.ClickException(str(error)) from error


def _report(step: str) -> None:
    """Show a step on standard error: in a terminal over the last one, in a log below it."""
    in_place = sys.stderr.isatty()
    click.echo(CLEAR_LINE + step if in_place else step, err=True, nl=not in_place)


@contextmanager
def _progress_line() -> Iterator[None]:
    try:
        yield
    finally:
        if sys.stderr.isatty():
            _report("")


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command. A refusal of any kind is one line and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A narrow encoding should cost one character, not the answer.
        sys.stdout.reconfigure(errors="replace")
    try:
        status = command.main(arguments, prog_name="ratherthan", standalone_mode=False)
    except click.ClickException as error:
        click.echo(f"ratherthan: {' '.join(error.format_message().split())}", err=True)
        status = REFUSED
    except click.Abort:
        status = INTERRUPTED
    sys.exit(status or 0)
