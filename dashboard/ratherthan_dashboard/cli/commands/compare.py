"""`ratherthan compare`: two rows under one model, or two models on one table."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, report, rows
from ratherthan_dashboard.cli.inputs import Inputs, input_options, second_model_options
from ratherthan_dashboard.cli.loading import Opened, open_both, open_explainer
from ratherthan_dashboard.cli.refusals import refusals

if TYPE_CHECKING:
    from ratherthan import ModelComparison
    from ratherthan_dashboard.reports import Basis

ROWS_SHOWN = 10


@click.command()
@input_options
@rows.options
@click.option(
    "--other-row",
    type=int,
    metavar="N",
    help="A second row. Default, with one model: the nearest with another outcome.",
)
@click.option("--other-id", metavar="VALUE", help="A second row, by its id.")
@second_model_options
@options.budget
@report.option
@options.as_json
def compare(
    inputs: Inputs,
    second: Inputs | None,
    choice: rows.RowChoice,
    other_row: int | None,
    other_id: str | None,
    budget: float,
    report_path: Path | None,
    as_json: bool,
) -> None:
    """Explain why two rows, or two models, get the outcomes that they do."""
    if other_row is not None and other_id is not None:
        raise click.UsageError("Give --other-row or --other-id, not both.")
    choices = [choice]
    if other_row is not None or other_id is not None:
        choices.append(replace(choice, number=other_row, id=other_id))
    with terminal.progress(), refusals():
        if second:
            first, other = open_both(inputs, second, choices)
            terminal.show_step("Searching")
            models = first.explainer.compare(
                first.row, other.row, other=other.explainer, budget=budget
            )
            if report_path:
                bases = report.basis(inputs, first.explainer), report.basis(second, other.explainer)
                about = " and ".join(dict.fromkeys(each.rows[0].name for each in (first, other)))
                _save_models(report_path, bases, models, about)
            if as_json:
                records = {"record": first.record(), "other_record": other.record()}
                text = json.dumps(models.to_dict() | records, indent=2)
            else:
                text = f"{terminal.literal(models)}\n\n{_disagreements(first, other)}"
        else:
            opened = open_explainer(inputs, choices)
            text = _compare_rows(inputs, opened, budget, report_path, as_json=as_json)
    click.echo(text)


def _compare_rows(
    inputs: Inputs, opened: Opened, budget: float, report_path: Path | None, *, as_json: bool
) -> str:
    is_nearest = len(opened.rows) == 1
    if is_nearest:
        opened = replace(opened, rows=[*opened.rows, _nearest(opened)])
    row, other = opened.rows
    names = row.name, other.name
    terminal.show_step("Searching")
    pair = opened.explainer.compare(row.asked, other.asked, budget=budget)
    if report_path:
        from ratherthan_dashboard.reports import compare_report

        basis = report.basis(inputs, opened.explainer)
        report.save(compare_report(basis, pair, names=names), report_path)
    if not as_json:
        return str(terminal.literal(pair).summary(terminal.literal(names)))
    about = {"row": row.number, "other_row": other.number}
    if inputs.reference:
        about["other_in_reference"] = is_nearest
    records = {"record": opened.record(0), "other_record": opened.record(1)}
    return json.dumps(pair.to_dict() | about | records, indent=2)


def _save_models(
    path: Path, bases: tuple[Basis, Basis], models: ModelComparison, about: str
) -> None:
    from ratherthan_dashboard.reports import compare_report

    first, other = bases
    titles = (first.model, other.model) if first.model != other.model else None
    report.save(compare_report(first, models, other, names=titles, rows=about), path)


def _nearest(opened: Opened) -> rows.Row:
    """Find the table's nearest row with another outcome. With a reference, it is one of that."""
    if not (neighbours := opened.explainer.nearest(opened.row, count=1)):
        raise click.UsageError(
            f"Every row has the same outcome as {opened.rows[0].name}; give --other-row N."
        )
    number, noun = neighbours[0].number, "row" if opened.new_rows is None else "reference row"
    return rows.Row(number, f"{noun} {number}", number)


def _disagreements(first: Opened, other: Opened) -> str:
    differing = first.explainer.disagreements(other.explainer).index
    total = f"{len(first.explainer.inputs):,} rows"
    if first.new_rows is not None:
        total += " of the reference"
    if differing.empty:
        return f"The models agree on all {total}."
    shown = ", ".join(map(str, differing[:ROWS_SHOWN]))
    if len(differing) > ROWS_SHOWN:
        shown += ", ..."
    return f"The models disagree on {len(differing):,} of {total}: {shown}"
