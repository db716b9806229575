"""The `ratherthan` command. Heavy libraries are imported on use, so that help is instant."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import click
from click.core import ParameterSource

from ratherthan_dashboard import launch, terminal
from ratherthan_dashboard.file_options import file_options, load, refusals
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan import Explainer
    from ratherthan_dashboard.access import Access

REFUSED, INTERRUPTED = 2, 130


@click.group(
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@file_options
@click.option(
    "--host",
    metavar="ADDRESS",
    help="Serve a network at this address, or 0.0.0.0 for all, over plain HTTP. Visitors need "
    "the token that is printed, and cannot upload models.",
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
def command(
    context: click.Context, /, host: str | None, port: int | None, no_browser: bool, **files: Any
) -> None:
    """Ask why a classifier said one thing rather than another.

    With no command, open the dashboard.
    """
    if context.invoked_subcommand is not None:
        if flags := _given(context, *files):
            raise click.UsageError(f"Put {flags} after {context.invoked_subcommand}.")
        if flags := _given(context, "host", "port", "no_browser"):
            raise click.UsageError(f"Only the dashboard takes {flags}; give no command.")
        return
    place = launch.reserve(host, port)
    given = None
    if _given(context, *files):
        with terminal.progress(), refusals():
            loaded = load(**files)
            given = loaded.given
            if given.model is not None:
                loaded.explainer().verdict(0)
            loaded.print_notes()
        del loaded  # the page reads the table itself, so that its options stay correctable
    launch.serve(place, given, partial(_announce, place.url), open_browser=not no_browser)


def _given(context: click.Context, *names: str) -> str:
    """List the flags, among these options, that the user typed."""
    return ", ".join(
        option.opts[0]
        for option in context.command.params
        if option.name in names
        and context.get_parameter_source(option.name) == ParameterSource.COMMANDLINE
    )


def _announce(url: str, access: Access | None) -> None:
    click.echo(f"The dashboard is at {url} (Ctrl+C stops it).")
    if access is not None:
        click.echo(f"Access token: {access.token}")
        click.echo("This is plain HTTP: the token and the data cross the network unencrypted.")


def _positive(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if not seconds > 0:  # click's own range lets NaN through
        raise click.BadParameter(f"{seconds:g} is not a positive number of seconds.")
    return seconds


@command.command()
@click.option("--example", "name", type=click.Choice(list(EXAMPLES)))
@click.option("--example-model", metavar="KEY", help="One of the models that `examples` lists.")
@file_options
@click.option("--row", type=int, metavar="N", help="The data row, counted from 0.  [required]")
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
@click.pass_context
def why(
    context: click.Context,
    /,
    name: str | None,
    example_model: str | None,
    row: int | None,
    rather_than: str | None,
    max_changes: int,
    budget: float,
    as_json: bool,
    **files: Any,
) -> None:
    """Explain the decision on one row."""
    if name is not None and (flags := _given(context, *files)):
        raise click.UsageError(f"--example brings its own table and model; leave out {flags}.")
    if name is None and (example_model is not None or not (files["data"] and files["model"])):
        raise click.UsageError(
            "Give --data FILE and --model FILE, or --example NAME with any --example-model."
        )
    if row is None:
        raise click.UsageError("Give --row N, counting the data rows from 0.")
    with terminal.progress(), refusals():
        if name is None:
            explainer, foil = _open_files(files, row, rather_than)
        else:
            explainer, foil = _open_example(name, example_model, row, rather_than)
        terminal.report("Searching")
        answer = explainer.why(row, foil, max_changes=max_changes, budget=budget)
    click.echo(json.dumps(answer.to_dict(), indent=2) if as_json else terminal.literal(answer))


@command.command()
def examples() -> None:
    """List the examples and their models."""
    for name, example in EXAMPLES.items():
        click.echo(f"{name}: {example.title}. Try --row {example.first_row}.")
        click.echo(f"  models: {', '.join(example.models)}")


def _open_example(
    name: str, model: str | None, row: int, rather_than: str | None
) -> tuple[Explainer, Any]:
    example = EXAMPLES[name]
    if model is not None and model not in example.models:
        choices = ", ".join(example.models)
        raise click.UsageError(f"{name} has no model {model!r}; choose from {choices}.")
    outcomes = example.table()[example.target]
    _check_row(name, row, len(outcomes))
    foil = _label(rather_than, sorted(outcomes.unique()))
    terminal.warm_up(terminal.report)
    terminal.report("Training the model")
    return example.explainer(example.train(model)), foil


def _open_files(files: dict[str, Any], row: int, rather_than: str | None) -> tuple[Explainer, Any]:
    loaded = load(**files)
    _check_row(loaded.table.name, row, len(loaded.table.data))
    explainer = loaded.explainer()
    explainer.verdict(row)  # a row that the model refuses is refused before any note
    foil = None if rather_than is None else _label(rather_than, explainer.classes)
    loaded.print_notes()
    return explainer, foil


def _check_row(table: str, row: int, count: int) -> None:
    if not 0 <= row < count:
        raise click.UsageError(f"{table} has no row {row}; rows run from 0 to {count - 1}.")


def _label(typed: str | None, labels: Sequence[Any]) -> Any:
    """Find the label that was typed. Only numbers and truths may be spelled another way."""
    from ratherthan.files.matching import fold

    if typed is None:
        return None
    exact = [label for label in labels if str(label) == typed]
    alike = [label for label in labels if not isinstance(label, str) and fold(label) == fold(typed)]
    if not (found := exact or alike):
        choices = ", ".join(map(repr, labels))
        raise click.UsageError(f"The model never gives {typed!r}; choose from {choices}.")
    return found[0]


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command. A refusal of any kind is one line and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A narrow encoding should cost one character, not the answer.
        sys.stdout.reconfigure(errors="replace")
    try:
        status = command.main(arguments, prog_name="ratherthan", standalone_mode=False)
    except click.ClickException as error:
        terminal.say(f"ratherthan: {' '.join(error.format_message().split())}")
        status = REFUSED
    except click.Abort:
        status = INTERRUPTED
    sys.exit(status or 0)
