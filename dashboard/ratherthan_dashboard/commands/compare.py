"""`ratherthan compare`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.commands import options
from ratherthan_dashboard.commands.file_options import _FILE, _names, refusals
from ratherthan_dashboard.commands.subject import open_subject, subject_options
from ratherthan_datasets import EXAMPLES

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
@click.option("--other-model", type=_FILE, help="A second classifier, for the same table.")
@click.option("--other-example-model", metavar="KEY", help="A second of the example's models.")
@click.option("--other-threshold", type=float, metavar="P", help="--threshold for --other-model.")
@click.option(
    "--other-features", callback=_names, metavar="A,B,C", help="--features for --other-model."
)
@options.budget
@options.as_json
def compare(row: int, other_row: int | None, budget: float, as_json: bool, **subject: Any) -> None:
    """Explain why two rows, or two models, get the outcomes that they do."""
    keys = ("model", "example_model", "threshold", "features")
    second = {key: subject.pop(f"other_{key}") for key in keys}
    _check_second(subject, second)
    rows = [row] if other_row is None else [row, other_row]
    with terminal.progress(), refusals():
        if second["model"] or second["example_model"]:
            explainer, other = _open_both(subject, second, rows)
            terminal.report("Searching")
            models = explainer.compare(row, other_row, other=other, budget=budget)
            text = "" if as_json else _disagreements(explainer, other)
            result, text = models.to_dict(), f"{terminal.literal(models)}\n\n{text}"
        else:
            explainer, _ = open_subject(subject, rows)
            other_row = _nearest(explainer, row) if other_row is None else other_row
            terminal.report("Searching")
            pair = explainer.compare(row, other_row, budget=budget)
            result = pair.to_dict() | {"row": row, "other_row": other_row}
            text = terminal.literal(pair).summary((f"row {row}", f"row {other_row}"))
    click.echo(json.dumps(result, indent=2) if as_json else text)


def _check_second(subject: Mapping[str, Any], second: Mapping[str, Any]) -> None:
    if second["example_model"] is not None and (second["model"] or not subject["example"]):
        raise click.UsageError("--other-example-model goes with --example, and not --other-model.")
    if not second["model"] and (flags := options.typed("other_threshold", "other_features")):
        raise click.UsageError(f"Give --other-model FILE, or leave out {flags}.")


def _open_both(
    subject: Mapping[str, Any], second: Mapping[str, Any], rows: list[int]
) -> tuple[Explainer, Explainer]:
    if second["model"] is None or subject["example"] is None:
        # The second comes first, so that a wrong name for it is refused before the slow steps.
        other, _ = open_subject({**subject, **second}, rows)
        return open_subject(subject, rows[:1])[0], other
    from ratherthan import Explainer
    from ratherthan.files.models import load_path

    with refusals(second["model"]):
        model = load_path(second["model"])
    explainer, _ = open_subject(subject, rows)
    example = EXAMPLES[subject["example"]]
    with refusals(second["model"]):
        data = example.table().drop(columns=example.target)
        settings = explainer.rules, second["threshold"], second["features"]
        return explainer, Explainer(model, data, *settings)


def _nearest(explainer: Explainer, row: int) -> int:
    for neighbour in explainer.nearest(row, count=1):
        return neighbour.number
    raise click.UsageError(f"Every row has the same outcome as row {row}; give --other-row N.")


def _disagreements(explainer: Explainer, other: Explainer) -> str:
    rows, total = explainer.disagreements(other).index, len(explainer.table.data)
    if rows.empty:
        return f"The models agree on all {total:,} rows."
    shown = ", ".join([*map(str, rows[:ROWS_SHOWN]), *["..."] * (len(rows) > ROWS_SHOWN)])
    return f"The models disagree on {len(rows):,} of {total:,} rows: {shown}"
