"""`ratherthan program`: print, save or solve one row's question as a clingo program."""

from pathlib import Path

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options, rows
from ratherthan_dashboard.cli.inputs import Inputs, input_options
from ratherthan_dashboard.cli.loading import open_explainer
from ratherthan_dashboard.cli.refusals import refusals


@click.command()
@input_options
@rows.options
@options.rather_than
@click.option("--out", type=options.OUTPUT_FILE, help="Save it here, not print it.")
@click.option(
    "--solve",
    type=options.FILE,
    help="Run this copy of the program, edited or not, rather than print one.",
)
@click.option("--all", "every", is_flag=True, help="List answers of any number of changes.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=100,
    show_default=True,
    metavar="N",
    help="List at most this many answers.",
)
@options.budget
@options.as_json
def program(
    inputs: Inputs,
    choice: rows.RowChoice,
    rather_than: tuple[str, ...],
    out: Path | None,
    solve: Path | None,
    every: bool,
    limit: int,
    budget: float,
    as_json: bool,
) -> None:
    """Print one row's question as an answer-set program for clingo."""
    if solve is None and (flags := options.typed("every", "limit", "budget", "as_json")):
        raise click.UsageError(f"Give --solve FILE, or leave out {flags}.")
    if out is not None and (solve is not None or out.exists()):
        raise click.UsageError("--out takes the name of a new file, and does not go with --solve.")
    try:
        text = None if solve is None else solve.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise click.UsageError(f"Save {solve} as UTF-8, which clingo reads.") from None
    with terminal.progress(), refusals():
        opened = open_explainer(inputs, [choice], rather_than)
        explainer, row, foil = opened.explainer, opened.row, opened.foil
        written = explainer.program(row, foil)
        if out is not None:
            written.save(out)
        elif text is None:
            click.echo(written.text, nl=False)
        else:
            answers = written.solve(text, minimum=not every, limit=limit, budget=budget)
            options.print_result(answers, opened.record, as_json=as_json)
