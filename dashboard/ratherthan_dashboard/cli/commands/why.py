"""`ratherthan why`."""

from pathlib import Path
from typing import Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands import options, report
from ratherthan_dashboard.cli.commands.file_options import refusals
from ratherthan_dashboard.cli.commands.subject import open_subject, subject_options


@click.command()
@subject_options
@options.row
@options.rather_than
@options.max_changes
@options.budget
@report.option
@options.as_json
def why(
    row: int,
    rather_than: str | None,
    max_changes: int,
    budget: float,
    report_path: Path | None,
    as_json: bool,
    **subject: Any,
) -> None:
    """Explain the decision on one row."""
    with terminal.progress(), refusals():
        explainer, foil = open_subject(subject, [row], rather_than)
        terminal.report("Searching")
        answer = explainer.why(row, foil, max_changes=max_changes, budget=budget)
    if report_path:
        report.why(report_path, subject, explainer, row, answer)
    options.show(answer, as_json=as_json)
