"""`ratherthan groups` and `ratherthan shap`."""

from typing import Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands import options
from ratherthan_dashboard.cli.commands.file_options import refusals
from ratherthan_dashboard.cli.commands.subject import open_subject, subject_options


def _command(name: str, method: str, summary: str) -> click.Command:
    """Make a command of an explainer's method that takes the same arguments as `why`."""

    @click.command(name, help=summary)
    @subject_options
    @options.row
    @options.rather_than
    @options.max_changes
    @options.budget
    @options.as_json
    def command(row: int, rather_than: str | None, as_json: bool, **given: Any) -> None:
        limits = given.pop("max_changes"), given.pop("budget")
        with terminal.progress(), refusals():
            explainer, foil = open_subject(given, [row], rather_than)
            terminal.report("Searching")
            result = getattr(explainer, method)(row, foil, *limits)
        options.show(result, as_json=as_json)

    return command


groups = _command("groups", "group_scores", "Score each of the rules' groups as one cause.")
shap = _command("shap", "beside_shap", "Set SHAP values beside one row's responsibility scores.")
