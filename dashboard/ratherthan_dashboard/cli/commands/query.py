"""`ratherthan query`: conditions on, and lists of, one row's counterfactuals."""

from typing import Literal

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, rows
from ratherthan_dashboard.cli.inputs import Inputs, input_options
from ratherthan_dashboard.cli.loading import open_explainer
from ratherthan_dashboard.cli.refusals import refusals

# The option that asks each kind of question, and those that mean nothing to it.
UNUSED = {
    "twins": ("condition", "mode", "count", "one_per_set", "contingencies", "max_changes"),
    "contingencies": ("condition", "mode", "among", "count", "one_per_set"),
    "count": ("mode", "max_changes"),
    "condition": ("one_per_set", "max_changes"),
    "fixed": ("one_per_set", "max_changes"),
}


@click.command()
@input_options
@rows.options
@options.rather_than
@click.option(
    "--condition",
    metavar="TEXT",
    help='What a counterfactual is to meet, such as "n_changes < 3 and not changed(age)".',
)
@click.option(
    "--mode",
    type=click.Choice(["some", "every"]),
    default="some",
    show_default=True,
    help="Whether some counterfactual meets the condition, or every one.",
)
@click.option(
    "--among",
    type=click.Choice(["all", "minimal", "minimum"]),
    default="all",
    show_default=True,
    help="Count all, those with no needless change, or those with the fewest changes.",
)
@click.option("--fixed", multiple=True, metavar="COLUMN", help="Never change it. Repeatable.")
@click.option(
    "--list", "count", type=click.IntRange(min=1), metavar="N", help="List up to N counterfactuals."
)
@click.option("--one-per-set", is_flag=True, help="List one for each set of changed columns.")
@click.option("--twins", metavar="COLUMN", help="Seek two that differ in this column alone.")
@click.option("--contingencies", metavar="COLUMN", help="List this column's contingency sets.")
@options.max_changes
@options.budget
@options.as_json
def query(
    inputs: Inputs,
    choice: rows.RowChoice,
    rather_than: tuple[str, ...],
    condition: str | None,
    mode: Literal["some", "every"],
    among: Literal["all", "minimal", "minimum"],
    fixed: tuple[str, ...],
    count: int | None,
    one_per_set: bool,
    twins: str | None,
    contingencies: str | None,
    max_changes: int,
    budget: float,
    as_json: bool,
) -> None:
    """Ask about the counterfactuals of one row."""
    if twins is not None:
        _check_options("twins")
    elif contingencies is not None:
        _check_options("contingencies")
    elif count is not None:
        _check_options("count")
    elif condition is not None:
        _check_options("condition")
    elif fixed:
        _check_options("fixed")
    else:
        raise click.UsageError("Give --condition, --fixed, --list, --twins or --contingencies.")
    with terminal.progress(), refusals():
        opened = open_explainer(inputs, [choice], rather_than)
        explainer, row, foil = opened.explainer, opened.row, opened.foil
        terminal.status("Searching")
        result: object
        if twins is not None:
            result = explainer.twins(row, twins, among, foil, budget, fixed=fixed)
        elif contingencies is not None:
            result = explainer.contingencies(
                row, contingencies, foil, max_changes, budget, fixed=fixed
            )
        elif count is not None:
            listing = explainer.counterfactuals(
                row, condition, among, foil, budget, fixed=fixed, one_per_set=one_per_set
            )
            result = listing.first(count)
        else:
            condition = "True" if condition is None else condition
            result = explainer.query(row, condition, mode, among, foil, budget, fixed=fixed)
    options.print_result(result, opened.record, as_json=as_json)


def _check_options(question: str) -> None:
    if flags := options.typed(*UNUSED[question]):
        raise click.UsageError(f"With {options.typed(question)}, leave out {flags}.")
