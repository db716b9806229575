"""`ratherthan advise`."""

from typing import Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands import options
from ratherthan_dashboard.cli.commands.file_options import refusals
from ratherthan_dashboard.cli.commands.subject import open_subject, subject_options


@click.command()
@subject_options
@options.row
@options.rather_than
@click.option(
    "--plans",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    metavar="N",
    help="Find up to this many different plans.",
)
@click.option(
    "--margin",
    default=0.0,
    metavar="PROBABILITY",
    help="Pass the cut-off by this much, such as 0.05, so that a plan survives small changes.",
)
@options.budget
@options.as_json
def advise(
    row: int,
    rather_than: str | None,
    plans: int,
    margin: float,
    budget: float,
    as_json: bool,
    **subject: Any,
) -> None:
    """Find the easiest plans that would alter one row's decision."""
    with terminal.progress(), refusals():
        explainer, foil = open_subject(subject, [row], rather_than)
        terminal.report("Searching")
        advice = explainer.advise(row, foil, budget, plans=plans, margin=margin)
    options.show(advice, as_json=as_json)
