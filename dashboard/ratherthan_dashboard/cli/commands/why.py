"""`ratherthan why`, `groups` and `shap`: what accounts for the decision on one row."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, report, rows
from ratherthan_dashboard.cli.inputs import Inputs, input_options
from ratherthan_dashboard.cli.loading import Opened, open_explainer
from ratherthan_dashboard.cli.refusals import refusals

if TYPE_CHECKING:
    from ratherthan import Answer


@click.command()
@input_options
@rows.options
@options.rather_than
@options.max_changes
@options.budget
@report.option
@report.notice_option
@options.as_json
def why(
    inputs: Inputs,
    choice: rows.RowChoice,
    rather_than: tuple[str, ...],
    max_changes: int,
    budget: float,
    report_path: Path | None,
    notice_path: Path | None,
    as_json: bool,
) -> None:
    """Explain the decision on one row."""
    if notice_path and report_path and notice_path.resolve() == report_path.resolve():
        raise click.UsageError("--notice and --report each need a file of their own.")
    with terminal.progress(), refusals():
        opened = open_explainer(inputs, [choice], rather_than)
        explainer, row, foil = opened.explainer, opened.row, opened.foil
        if notice_path and foil is None and not _knows_favourable(opened):
            raise click.UsageError(
                "A notice must know which outcome the person wants. Give --rather-than LABEL, or "
                "--rules with a favourable one."
            )
        terminal.show_step("Searching")
        answer = explainer.why(row, foil, max_changes=max_changes, budget=budget)
        if report_path:
            from ratherthan_dashboard.reports import why_report

            basis = report.basis(inputs, explainer)
            written = why_report(basis, row, answer, name=opened.rows[0].name, budget=budget)
            report.save(written, report_path)
        if notice_path:
            _save_notice(opened, answer, notice_path, budget)
    options.print_result(answer, opened.record, as_json=as_json)


def _knows_favourable(opened: Opened) -> bool:
    from ratherthan.audit import favourable_of

    return favourable_of(opened.explainer) is not None


def _save_notice(opened: Opened, answer: Answer, path: Path, budget: float) -> None:
    """Write a notice. It is about the favourable outcome, whichever the answer was about."""
    from ratherthan.wording import value_text
    from ratherthan_dashboard.reports import notice

    fits, own_id = opened.explainer.outcomes.favourable in (None, answer.foil), opened.rows[0].id
    name = "" if own_id is None else value_text(own_id)
    written = notice(
        opened.explainer, opened.row, answer if fits else None, name=name, budget=budget
    )
    report.save(written, path, "notice")


def _score_command(name: str, method: str, summary: str) -> click.Command:
    """Make a command of an explainer's method that takes the same arguments as `why`."""

    @click.command(name, help=summary)
    @input_options
    @rows.options
    @options.rather_than
    @options.max_changes
    @options.budget
    @options.as_json
    def command(
        inputs: Inputs,
        choice: rows.RowChoice,
        rather_than: tuple[str, ...],
        max_changes: int,
        budget: float,
        as_json: bool,
    ) -> None:
        with terminal.progress(), refusals():
            opened = open_explainer(inputs, [choice], rather_than)
            terminal.show_step("Searching")
            result = getattr(opened.explainer, method)(opened.row, opened.foil, max_changes, budget)
        options.print_result(result, opened.record, as_json=as_json)

    return command


groups = _score_command("groups", "group_scores", "Score each of the rules' groups as one cause.")
shap = _score_command(
    "shap", "beside_shap", "Set SHAP values beside one row's responsibility scores."
)
