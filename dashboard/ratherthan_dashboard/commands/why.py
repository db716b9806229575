"""`ratherthan why`."""

from typing import Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.commands import options
from ratherthan_dashboard.commands.file_options import refusals
from ratherthan_dashboard.commands.subject import open_subject, subject_options


@click.command()
@subject_options
@options.row
@options.rather_than
@options.max_changes
@options.budget
@options.as_json
def why(
    row: int,
    rather_than: str | None,
    max_changes: int,
    budget: float,
    as_json: bool,
    **subject: Any,
) -> None:
    """Explain the decision on one row."""
    with terminal.progress(), refusals():
        explainer, foil = open_subject(subject, [row], rather_than)
        terminal.report("Searching")
        answer = explainer.why(row, foil, max_changes=max_changes, budget=budget)
    options.show(answer, as_json=as_json)
