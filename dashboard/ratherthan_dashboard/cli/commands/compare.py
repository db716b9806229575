"""`ratherthan compare`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands import options, report
from ratherthan_dashboard.cli.commands.file_options import refusals
from ratherthan_dashboard.cli.commands.second import open_both, second_options, take_second
from ratherthan_dashboard.cli.commands.subject import open_subject, subject_options

if TYPE_CHECKING:
    from ratherthan import Explainer

ROWS_SHOWN = 10


@click.command()
@subject_options
@options.row
@click.option(
    "--other-row",
    type=int,
    metavar="N",
    help="A second row. Default, with one model: the nearest with another outcome.",
)
@second_options
@options.budget
@report.option
@options.as_json
def compare(
    row: int,
    other_row: int | None,
    budget: float,
    report_path: Path | None,
    as_json: bool,
    **subject: Any,
) -> None:
    """Explain why two rows, or two models, get the outcomes that they do."""
    second = take_second(subject)
    rows = [row] if other_row is None else [row, other_row]
    with terminal.progress(), refusals():
        if second:
            explainer, other = open_both(subject, second, rows)
            terminal.report("Searching")
            models = explainer.compare(row, other_row, other=other, budget=budget)
            if report_path:
                report.compare(report_path, subject, second, (explainer, other), rows, models)
            text = "" if as_json else _disagreements(explainer, other)
            result, text = models.to_dict(), f"{terminal.literal(models)}\n\n{text}"
        else:
            explainer, _ = open_subject(subject, rows)
            other_row = _nearest(explainer, row) if other_row is None else other_row
            terminal.report("Searching")
            pair = explainer.compare(row, other_row, budget=budget)
            if report_path:
                report.compare(report_path, subject, None, [explainer], (row, other_row), pair)
            result = pair.to_dict() | {"row": row, "other_row": other_row}
            text = terminal.literal(pair).summary((f"row {row}", f"row {other_row}"))
    click.echo(json.dumps(result, indent=2) if as_json else text)


def _nearest(explainer: Explainer, row: int) -> int:
    for neighbour in explainer.nearest(row, count=1):
        return neighbour.number
    raise click.UsageError(f"Every row has the same outcome as row {row}; give --other-row N.")


def _disagreements(explainer: Explainer, other: Explainer) -> str:
    rows, total = explainer.disagreements(other).index, len(explainer.inputs)
    if rows.empty:
        return f"The models agree on all {total:,} rows."
    shown = ", ".join([*map(str, rows[:ROWS_SHOWN]), *["..."] * (len(rows) > ROWS_SHOWN)])
    return f"The models disagree on {len(rows):,} of {total:,} rows: {shown}"
