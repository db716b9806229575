"""`ratherthan audit`."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.commands import options
from ratherthan_dashboard.commands.file_options import refusals
from ratherthan_dashboard.commands.subject import find_label, open_subject, subject_options

if TYPE_CHECKING:
    from ratherthan.audit import AuditRun, Progress, Summary

LOG_SECONDS = 10
ERRORS_SHOWN = 5


@click.command()
@subject_options
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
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
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use. Default: all.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@options.as_json
def audit(
    out: Path,
    overwrite: bool,
    where: str | None,
    outcome: str | None,
    sample: int | None,
    seed: int,
    keep: Sequence[str],
    rather_than: str | None,
    max_changes: int,
    budget: float,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **subject: Any,
) -> None:
    """Explain every row, and sum up the answers."""
    from ratherthan.audit import choose_rows
    from ratherthan.files.writing import check_output, write_table

    if jobs is not None and scheduler is not None:
        raise click.UsageError("A cluster has its own cores; leave out --jobs.")
    with terminal.progress(), refusals():
        check_output(out)
        _check_not_lost(out, overwrite, subject)
        explainer, foil = open_subject(subject, (), rather_than)
        label = None if outcome is None else find_label(outcome, explainer.classes)
        rows = choose_rows(explainer, where=where, outcome=label, sample=sample, seed=seed)
        if rows.empty:
            raise click.UsageError("No row passes the filters.")
        run = explainer.start_audit(rows, foil, max_changes, budget)
        check_output(out, len(rows), next(run.export(keep)).shape[1])
        with closing(run.keep_in(out.with_name(f"{out.name}.partial"))) as journal:
            _work(run, run.steps(jobs or -1, scheduler), journal.path)
            terminal.status("Writing the table")
            _check_not_lost(out, overwrite, subject)
            write_table(run.export(keep), out)
            summary = run.summary()
        journal.path.unlink()
    _report_errors(summary)
    terminal.say(f"Wrote {len(rows):,} of the table's rows to {out}.")
    if as_json:
        click.echo(json.dumps(summary.to_dict(), indent=2))
    else:
        click.echo("\n".join(terminal.literal(summary.lines())))


def _check_not_lost(out: Path, overwrite: bool, subject: Mapping[str, Any]) -> None:
    if not out.exists():
        return
    if any(isinstance(given, Path) and out.samefile(given) for given in subject.values()):
        raise click.UsageError(f"{out} is one of the audit's inputs. Write to another file.")
    if not overwrite:
        raise click.UsageError(f"{out} exists. Write to another file, or give --overwrite.")


def _work(run: AuditRun, steps: Iterable[Progress], journal: Path) -> None:
    """Show progress: in a terminal at each step, in a log now and then."""
    if run.progress.done:
        terminal.say(f"Resuming after {run.progress}.")
    due = 0.0
    try:
        for progress in steps:
            if sys.stderr.isatty() or time.monotonic() >= due:
                terminal.report(str(progress))
                due = time.monotonic() + LOG_SECONDS
    except KeyboardInterrupt:
        terminal.say(f"Stopped. {journal} keeps what is done; the same command resumes it.")
        raise


def _report_errors(summary: Summary) -> None:
    errors = summary.frame["error"].dropna()
    for row, error in errors.head(ERRORS_SHOWN).items():
        terminal.say(f"Row {row} could not be explained: {error}")
    if len(errors) > ERRORS_SHOWN:
        terminal.say(f"Nor could {len(errors) - ERRORS_SHOWN:,} more: see the column 'error'.")
