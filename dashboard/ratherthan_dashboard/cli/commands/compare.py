"""`ratherthan compare`: two rows under one model, or two models on one table."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, report
from ratherthan_dashboard.cli.inputs import Inputs, input_options, second_model_options
from ratherthan_dashboard.cli.loading import open_both, open_explainer
from ratherthan_dashboard.cli.refusals import refusals

if TYPE_CHECKING:
    from ratherthan import Explainer

ROWS_SHOWN = 10


@click.command()
@input_options
@options.row
@click.option(
    "--other-row",
    type=int,
    metavar="N",
    help="A second row. Default, with one model: the nearest with another outcome.",
)
@second_model_options
@options.budget
@report.option
@options.as_json
def compare(
    inputs: Inputs,
    second: Inputs | None,
    row: int,
    other_row: int | None,
    budget: float,
    report_path: Path | None,
    as_json: bool,
) -> None:
    """Explain why two rows, or two models, get the outcomes that they do."""
    if report_path:
        from ratherthan_dashboard.reports import compare_report
    rows = [row] if other_row is None else [row, other_row]
    with terminal.progress(), refusals():
        if second:
            explainer, other = open_both(inputs, second, rows)
            terminal.show_step("Searching")
            models = explainer.compare(row, other_row, other=other, budget=budget)
            if report_path:
                ours, theirs = report.basis(inputs, explainer), report.basis(second, other)
                titles = (ours.model, theirs.model) if ours.model != theirs.model else None
                about = " and ".join(f"row {row}" for row in dict.fromkeys(rows))
                written = compare_report(ours, models, theirs, names=titles, rows=about)
                report.save(written, report_path)
            text = "" if as_json else _disagreements(explainer, other)
            result, text = models.to_dict(), f"{terminal.literal(models)}\n\n{text}"
        else:
            explainer, _ = open_explainer(inputs, rows)
            other_row = _nearest(explainer, row) if other_row is None else other_row
            terminal.show_step("Searching")
            names = f"row {row}", f"row {other_row}"
            pair = explainer.compare(row, other_row, budget=budget)
            if report_path:
                basis = report.basis(inputs, explainer)
                report.save(compare_report(basis, pair, names=names), report_path)
            result = pair.to_dict() | {"row": row, "other_row": other_row}
            text = terminal.literal(pair).summary(names)
    click.echo(json.dumps(result, indent=2) if as_json else text)


def _nearest(explainer: Explainer, row: int) -> int:
    if neighbours := explainer.nearest(row, count=1):
        return neighbours[0].number
    raise click.UsageError(f"Every row has the same outcome as row {row}; give --other-row N.")


def _disagreements(explainer: Explainer, other: Explainer) -> str:
    rows, total = explainer.disagreements(other).index, len(explainer.inputs)
    if rows.empty:
        return f"The models agree on all {total:,} rows."
    shown = ", ".join(map(str, rows[:ROWS_SHOWN]))
    if len(rows) > ROWS_SHOWN:
        shown += ", ..."
    return f"The models disagree on {len(rows):,} of {total:,} rows: {shown}"
