"""`ratherthan query`."""

from typing import Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands import options
from ratherthan_dashboard.cli.commands.file_options import refusals
from ratherthan_dashboard.cli.commands.subject import open_subject, subject_options

# Each kind of question, and the options that mean nothing to it.
UNUSED = {
    "twins": ("condition", "mode", "count", "one_per_set", "contingencies", "max_changes"),
    "contingencies": ("condition", "mode", "among", "count", "one_per_set"),
    "count": ("mode", "max_changes"),
    "condition": ("one_per_set", "max_changes"),
}


@click.command()
@subject_options
@options.row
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
def query(row: int, rather_than: str | None, budget: float, as_json: bool, **given: Any) -> None:
    """Ask about the counterfactuals of one row."""
    names = {"among", "fixed", *UNUSED, *(name for each in UNUSED.values() for name in each)}
    asked = {name: given.pop(name) for name in names}
    kind = next((name for name in UNUSED if asked[name] is not None), None)
    if kind is None and not asked["fixed"]:
        raise click.UsageError("Give --condition, --fixed, --list, --twins or --contingencies.")
    if flags := options.typed(*UNUSED[kind or "condition"]):
        raise click.UsageError(f"With {options.typed(kind or 'fixed')}, leave out {flags}.")
    with terminal.progress(), refusals():
        explainer, foil = open_subject(given, [row], rather_than)
        terminal.status("Searching")
        shared: dict[str, Any] = {"rather_than": foil, "budget": budget, "fixed": asked["fixed"]}
        condition, among = asked["condition"], asked["among"]
        result: object
        if kind == "twins":
            result = explainer.twins(row, asked[kind], among, **shared)
        elif kind == "contingencies":
            depth = asked["max_changes"]
            result = explainer.contingencies(row, asked[kind], max_changes=depth, **shared)
        elif kind == "count":
            shared["one_per_set"] = asked["one_per_set"]
            result = explainer.counterfactuals(row, condition, among, **shared).first(asked[kind])
        else:
            condition = "True" if condition is None else condition
            result = explainer.query(row, condition, asked["mode"], among, **shared)
    options.show(result, as_json=as_json)
