"""`ratherthan advise`: short, sturdy plans that would alter one row's decision."""

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, rows
from ratherthan_dashboard.cli.inputs import Inputs, input_options
from ratherthan_dashboard.cli.loading import open_explainer
from ratherthan_dashboard.cli.refusals import refusals


@click.command()
@input_options
@rows.options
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
    type=float,
    metavar="NUMBER",
    help="Pass the cut-off by this much: a probability such as 0.05, or in a score's units. "
    "Default: the usual room for the model.",
)
@click.option(
    "--least-effort",
    is_flag=True,
    help="Seek the least effort alone: any number of steps, no room, and towards any outcome.",
)
@options.budget
@options.as_json
def advise(
    inputs: Inputs,
    choice: rows.RowChoice,
    rather_than: tuple[str, ...],
    plans: int,
    margin: float | None,
    least_effort: bool,
    budget: float,
    as_json: bool,
) -> None:
    """Find short, sturdy plans that would alter one row's decision."""
    with terminal.progress(), refusals():
        opened = open_explainer(inputs, [choice], rather_than)
        explainer, row, foil = opened.explainer, opened.row, opened.foil
        terminal.show_step("Searching")
        advice = explainer.advise(
            row, foil, budget, plans=plans, margin=margin, sturdy=not least_effort
        )
    options.print_result(advice, opened.record, as_json=as_json)
