"""`ratherthan audit`: explain many rows, write them as a table, and resume if interrupted."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, report
from ratherthan_dashboard.cli.inputs import Inputs, input_options, second_model_options
from ratherthan_dashboard.cli.loading import Opened, open_both, open_explainer
from ratherthan_dashboard.cli.refusals import refusals

if TYPE_CHECKING:
    from ratherthan.audit import AuditRun, Summary

LOG_SECONDS = 10
ERRORS_SHOWN = 5


@click.command()
@input_options
@second_model_options
@click.option(
    "--out",
    required=True,
    type=options.OUTPUT_FILE,
    help="The table to write: .csv, .parquet or .xlsx. Run the command again to resume it.",
)
@click.option("--overwrite", is_flag=True, help="Replace that file if it exists.")
@click.option("--where", metavar="CONDITION", help='Only the rows that meet it, as in "age < 30".')
@click.option("--outcome", metavar="LABEL", help="Only the rows to which the model gives it.")
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Only N rows, at random.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Of the sample.")
@click.option(
    "--keep", multiple=True, metavar="COLUMN", help="Copy a column to the file. May be repeated."
)
@options.rather_than
@options.max_changes
@options.budget
@click.option(
    "--no-advice", is_flag=True, help="Leave out the cost of advice, which protected columns bring."
)
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use. Default: all.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@report.option
@options.as_json
def audit(
    inputs: Inputs,
    second: Inputs | None,
    out: Path,
    overwrite: bool,
    where: str | None,
    outcome: str | None,
    sample: int | None,
    seed: int,
    keep: Sequence[str],
    rather_than: tuple[str, ...],
    max_changes: int,
    budget: float,
    no_advice: bool,
    jobs: int | None,
    scheduler: str | None,
    report_path: Path | None,
    as_json: bool,
) -> None:
    """Explain every row, and sum up the answers."""
    from ratherthan.audit import choose_rows
    from ratherthan.files import check_output, write_table

    if jobs is not None and scheduler is not None:
        raise click.UsageError("A cluster has its own cores; leave out --jobs.")
    read = [*inputs.paths, *(second.paths if second else ())]
    with terminal.progress(), refusals(), ExitStack() as open_journals:
        check_output(out)
        _check_overwrite(out, overwrite, read)
        models = open_both(inputs, second, ()) if second else [open_explainer(inputs)]
        models = [each.asking(rather_than, inputs.line) for each in models]
        first, label = models[0], models[0].label(outcome)
        rows = choose_rows(
            first.explainer,
            rows=first.new_rows,
            where=where,
            outcome=label,
            sample=sample,
            seed=seed,
        )
        if rows.empty:
            raise click.UsageError("No row passes the filters.")
        runs = [
            each.explainer.start_audit(
                rows if each.new_rows is None else each.new_rows.loc[rows],
                each.foil,
                max_changes,
                budget,
                advice=not no_advice,
            )
            for each in models
        ]
        check_output(out, len(rows), next(runs[0].export(keep, *runs[1:])).shape[1])
        journals = [Path(f"{out}.partial"), Path(f"{out}.other.partial")][: len(runs)]
        for run, journal in zip(runs, journals, strict=True):
            open_journals.enter_context(closing(run.keep_in(journal)))
        for run, title in zip(runs, ("", "Second model: "), strict=False):
            _run_with_progress(run, jobs or -1, scheduler, title)
        terminal.status("Writing the table")
        _check_overwrite(out, overwrite, read)
        # With new rows, a run counts only those that were chosen. The index holds the file's count.
        parts = runs[0].export(keep, *runs[1:])
        write_table((part.assign(row=part.index) for part in parts), out)
        summaries = [run.summary() for run in runs]
        if report_path:
            from ratherthan_dashboard.reports.audit import audit_report, scope_of

            bases = [report.basis(inputs, first.explainer)]
            if second:
                bases.append(report.basis(second, models[1].explainer))
            scope = scope_of(runs[0], where, label, sample, seed)
            target = None if inputs.reference else first.target
            built = audit_report(*summaries, bases=bases, scope=scope, target=target)
            report.save(built, report_path)
    for journal in journals:
        journal.unlink()
    for summary in summaries:
        _print_errors(summary)
    terminal.say(f"Wrote {len(rows):,} of the table's rows to {out}.")
    click.echo(_as_json(summaries, models) if as_json else _in_words(summaries))


def _as_json(summaries: Sequence[Summary], models: Sequence[Opened]) -> str:
    described, *other = (
        summary.to_dict() | {"record": model.record()}
        for summary, model in zip(summaries, models, strict=True)
    )
    if other:
        described |= {"other": other[0], "differing": summaries[0].differing(summaries[1]).tolist()}
    return json.dumps(described, indent=2)


def _in_words(summaries: Sequence[Summary]) -> str:
    lines = summaries[0].lines()
    for other in summaries[1:]:
        count = len(summaries[0].differing(other))
        lines += ["", f"The second model disagrees on {count:,} of the rows.", *other.lines()]
    return "\n".join(terminal.literal(lines))


def _check_overwrite(out: Path, overwrite: bool, read: Sequence[Path]) -> None:
    """Refuse to write over a file that the audit reads, or over any other unasked."""
    if not out.exists():
        return
    if any(out.samefile(path) for path in read):
        raise click.UsageError(f"{out} is one of the audit's inputs. Write to another file.")
    if not overwrite:
        raise click.UsageError(f"{out} exists. Write to another file, or give --overwrite.")


def _run_with_progress(run: AuditRun, jobs: int, scheduler: str | None, title: str) -> None:
    """Run an audit. Progress is shown in a terminal at each step, and in a log now and then."""
    if run.progress.done:
        terminal.say(f"{title}Resuming after {run.progress}.")
    due = 0.0
    try:
        with closing(run.steps(jobs, scheduler)) as steps:
            for progress in steps:
                if sys.stderr.isatty() or time.monotonic() >= due:
                    terminal.show_step(f"{title}{progress}")
                    due = time.monotonic() + LOG_SECONDS
    except KeyboardInterrupt:
        terminal.say("Stopped. What is done is kept, and the same command resumes it.")
        raise


def _print_errors(summary: Summary) -> None:
    errors = summary.frame["error"].dropna()
    for row, error in errors.head(ERRORS_SHOWN).items():
        terminal.say(f"Row {row} could not be explained: {error}")
    if len(errors) > ERRORS_SHOWN:
        terminal.say(f"Nor could {len(errors) - ERRORS_SHOWN:,} more: see the column 'error'.")
