"""`--report` and `--notice`: a command's answer as one HTML file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.inputs import Inputs
from ratherthan_dashboard.cli.options import OUTPUT_FILE
from ratherthan_dashboard.cli.refusals import refusals
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan import Explainer
    from ratherthan_dashboard.reports import Basis, Notice, Report


def _checked(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from ratherthan_dashboard.report_path import check_report_path

        with refusals():
            check_report_path(path)
    return path


option = click.option(
    "--report",
    "report_path",
    type=OUTPUT_FILE,
    callback=_checked,
    metavar="FILE.html",
    help="Also write a report: one file that opens offline and prints.",
)
notice_option = click.option(
    "--notice",
    "notice_path",
    type=OUTPUT_FILE,
    callback=_checked,
    metavar="FILE.html",
    help="Also write a one-page notice for the person concerned: the reasons and the advice.",
)


def basis(inputs: Inputs, explainer: Explainer) -> Basis:
    """Name the table and the model that a report rests on."""
    from ratherthan_dashboard.reports import Basis

    if inputs.example is None:
        assert inputs.data is not None
        assert inputs.model is not None
        return Basis(explainer, (inputs.reference or inputs.data).name, inputs.model.name)
    example = EXAMPLES[inputs.example]
    title = example.models[inputs.example_model or next(iter(example.models))]
    notes = {example.title: example.description, "Credit": example.credit}
    return Basis(explainer, example.title, inputs.model.name if inputs.model else title, notes)


def save(report: Report | Notice, path: Path, what: str = "report") -> None:
    with refusals():
        report.save(path)
    terminal.say(f"Wrote the {what} to {path}.")
