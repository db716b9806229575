"""`--report`: a command's answer as one HTML file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands.file_options import refusals
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan import Answer, Comparison, Explainer, ModelComparison
    from ratherthan.audit import AuditRun, Summary
    from ratherthan_dashboard.reports import Basis, Report

Options = Mapping[str, Any]


def _checked(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from ratherthan_dashboard.report_path import check_report_path

        with refusals():
            check_report_path(path)
    return path


option = click.option(
    "--report",
    "report_path",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_checked,
    metavar="FILE.html",
    help="Also write a report: one file that opens offline and prints.",
)


def why(path: Path, subject: Options, explainer: Explainer, row: int, answer: Answer) -> None:
    from ratherthan_dashboard.reports import why_report

    _save(why_report(_basis(subject, explainer), row, answer), path)


def compare(
    path: Path,
    subject: Options,
    second: Options | None,
    models: Sequence[Explainer],
    rows: Sequence[int],
    both: Comparison | ModelComparison,
) -> None:
    from ratherthan_dashboard.reports import compare_report

    first, *other = _bases(subject, second, models)
    names = f"row {rows[0]}", f"row {rows[-1]}"
    if other:
        titles = (first.model, other[0].model) if first.model != other[0].model else None
        about = " and ".join(dict.fromkeys(names))
        _save(compare_report(first, both, other[0], names=titles, rows=about), path)
    else:
        _save(compare_report(first, both, names=names), path)


def audit(
    path: Path,
    subject: Options,
    second: Options | None,
    run: AuditRun,
    summaries: Sequence[Summary],
    *chosen: Any,
) -> None:
    """`chosen` are the condition, outcome, sample and seed that chose the rows."""
    from ratherthan_dashboard.reports.audit import audit_report, scope_of

    bases = _bases(subject, second, [cast("Explainer", each.explainer) for each in summaries])
    _save(audit_report(*summaries, bases=bases, scope=scope_of(run, *chosen)), path)


def _bases(subject: Options, second: Options | None, models: Sequence[Explainer]) -> list[Basis]:
    return [*map(_basis, (subject, {**subject, **(second or {})}), models)]


def _basis(subject: Options, explainer: Explainer) -> Basis:
    from ratherthan_dashboard.reports import Basis

    if subject["example"] is None:
        return Basis(explainer, subject["data"].name, subject["model"].name)
    example = EXAMPLES[subject["example"]]
    title = example.models[subject["example_model"] or next(iter(example.models))]
    notes = {example.title: example.description, "Credit": example.credit}
    return Basis(
        explainer, example.title, subject["model"].name if subject["model"] else title, notes
    )


def _save(report: Report, path: Path) -> None:
    with refusals():
        report.save(path)
    terminal.say(f"Wrote the report to {path}.")
