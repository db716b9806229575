"""`ratherthan fairness` and `mistakes`: who fares worse, and where the model is wrong."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, report
from ratherthan_dashboard.cli.inputs import Inputs, input_options, second_model_options
from ratherthan_dashboard.cli.loading import Opened, open_both, open_explainer
from ratherthan_dashboard.cli.refusals import refusals

if TYPE_CHECKING:
    from ratherthan import Fairness, Flips, Mistakes


@click.command()
@input_options
@click.option("--column", required=True, metavar="NAME", help="The column whose groups to compare.")
@click.option("--crossed-with", metavar="NAME", help="A second column, to part each group by.")
@click.option(
    "--band",
    "bands",
    type=float,
    multiple=True,
    metavar="NUMBER",
    help="Begin a band of the column at this number. May be repeated. Default: quarters.",
)
@click.option(
    "--between",
    nargs=2,
    metavar="GROUP GROUP",
    help="The two groups to set side by side. Default: those with the clearest gap.",
)
@click.option("--favourable", metavar="LABEL", help="The outcome that people want, or its words.")
@click.option("--where", metavar="CONDITION", help='Only the rows that meet it, as in "age < 30".')
@click.option("--no-advice", is_flag=True, help="Leave out the search for each group's ways out.")
@options.budget
@report.option
@options.as_json
def fairness(
    inputs: Inputs,
    column: str,
    crossed_with: str | None,
    bands: Sequence[float],
    between: tuple[str, str] | None,
    favourable: str | None,
    where: str | None,
    no_advice: bool,
    budget: float,
    report_path: Path | None,
    as_json: bool,
) -> None:
    """Compare how a column's groups fare, and why."""
    from ratherthan.audit import choose_rows

    with terminal.progress(), refusals():
        opened = open_explainer(inputs)
        explainer, rows = opened.explainer, opened.new_rows
        chosen = None if where is None else choose_rows(explainer, rows=rows, where=where)
        if chosen is not None and chosen.empty:
            raise click.UsageError("No row passes the filters.")
        is_known = explainer.outcomes.favourable is not None
        review = explainer.fairness(
            column,
            opened.target,
            crossed_with=crossed_with,
            bands=bands or None,
            between=between,
            favourable=opened.label(favourable) if favourable or is_known else inputs.line,
            rows=chosen if rows is None else rows if chosen is None else rows.loc[chosen],
            advice=not no_advice,
            budget=budget,
        )
        if opened.target is None:
            terminal.say("Note: For error rates, name the column of true outcomes with --target.")
        _print(review, opened, as_json=as_json)
        if report_path:
            from ratherthan_dashboard.reports import fairness_report

            basis = report.basis(inputs, explainer)
            report.save(fairness_report(review, basis, where=where), report_path)


@click.command()
@input_options
@second_model_options
@options.budget
@report.option
@options.as_json
def mistakes(
    inputs: Inputs, second: Inputs | None, budget: float, report_path: Path | None, as_json: bool
) -> None:
    """Say where the model is wrong, or what a second one changes."""
    if second and inputs.reference:
        raise click.UsageError("Two models are compared on one table; leave out --reference.")
    with terminal.progress(), refusals():
        models = open_both(inputs, second, ()) if second else [open_explainer(inputs)]
        first, target = models[0], models[0].target
        found: Mistakes | Flips
        if second:
            found = first.explainer.flips(models[1].explainer, target)
        elif target is None:
            raise click.UsageError("Name the column of true outcomes with --target.")
        else:
            found = first.explainer.mistakes(target, first.new_rows, budget)
        _print(found, first, as_json=as_json)
        if report_path:
            from ratherthan_dashboard.reports import mistakes_report

            given = zip((inputs, second or inputs), models, strict=False)
            bases = [report.basis(each, opened.explainer) for each, opened in given]
            report.save(mistakes_report(found, bases), report_path)


def _print(answer: Fairness | Mistakes | Flips, opened: Opened, *, as_json: bool) -> None:
    """Print each part as soon as it is worked out."""
    if as_json:
        click.echo(json.dumps(answer.to_dict() | {"record": opened.record()}, indent=2))
        return
    for line in answer.lines():
        terminal.status("")
        click.echo(terminal.literal(line))
