"""The `ratherthan` command. Heavy libraries are imported on use, so that help is instant."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NoReturn

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands.advise import advise
from ratherthan_dashboard.cli.commands.ask import ask
from ratherthan_dashboard.cli.commands.audit import audit
from ratherthan_dashboard.cli.commands.compare import compare
from ratherthan_dashboard.cli.commands.fairness import fairness, mistakes
from ratherthan_dashboard.cli.commands.graph import graph
from ratherthan_dashboard.cli.commands.program import program
from ratherthan_dashboard.cli.commands.query import query
from ratherthan_dashboard.cli.commands.suggest import suggest
from ratherthan_dashboard.cli.commands.why import groups, shap, why
from ratherthan_dashboard.cli.inputs import INPUT_NAMES, Inputs, dashboard_input_options
from ratherthan_dashboard.cli.loading import preload
from ratherthan_dashboard.cli.options import typed
from ratherthan_dashboard.cli.refusals import refusals
from ratherthan_dashboard.server import launch
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan_dashboard.server.access import Access

REFUSED, INTERRUPTED = 2, 130


@click.group(
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@dashboard_input_options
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
    context: click.Context, inputs: Inputs, host: str | None, port: int | None, no_browser: bool
) -> None:
    """Ask why a model said one thing rather than another.

    With no command, open the dashboard.
    """
    if context.invoked_subcommand is not None:
        if flags := typed(*INPUT_NAMES):
            raise click.UsageError(f"Put {flags} after {context.invoked_subcommand}.")
        if flags := typed("host", "port", "no_browser"):
            raise click.UsageError(f"Only the dashboard takes {flags}; give no command.")
        return
    endpoint = launch.reserve(host, port)
    given = None
    if typed(*INPUT_NAMES):
        with terminal.progress(), refusals():
            given = preload(inputs)
    launch.serve(endpoint, given, partial(_announce, endpoint.url), open_browser=not no_browser)


def _announce(url: str, access: Access | None) -> None:
    click.echo(f"The dashboard is at {url} (Ctrl+C stops it).")
    if access is not None:
        click.echo(f"Access token: {access.token}")
        click.echo("This is plain HTTP: the token and the data cross the network unencrypted.")


command.add_command(why)
command.add_command(advise)
command.add_command(groups)
command.add_command(shap)
command.add_command(compare)
command.add_command(query)
command.add_command(program)
command.add_command(ask)
command.add_command(audit)
command.add_command(fairness)
command.add_command(mistakes)
command.add_command(suggest)
command.add_command(graph)


@command.command()
def examples() -> None:
    """List the examples and their models."""
    for name, example in EXAMPLES.items():
        click.echo(f"{name}: {example.title}. Try --row {example.first_row}.")
        click.echo(f"  models: {', '.join(example.models)}")


@command.command()
def prepare() -> None:
    """Compile every search now, so that no first answer waits."""
    import ratherthan

    terminal.say("Compiling on every core. This takes a minute or two, unless it is already done.")
    with refusals():
        for title in ratherthan.prepare():
            click.echo(f"The search for {title} is ready.")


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
