"""A second model for the table that a question is about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard.cli.commands import options
from ratherthan_dashboard.cli.commands.file_options import FILE, load_model, refusals, split_names
from ratherthan_dashboard.cli.commands.subject import open_subject
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan import Explainer

# What `take_second` takes.
second_options = options.together(
    click.option("--other-model", type=FILE, help="A second classifier, for the same table."),
    click.option("--other-example-model", metavar="KEY", help="A second of the example's models."),
    click.option(
        "--other-threshold", type=float, metavar="P", help="--threshold for --other-model."
    ),
    click.option(
        "--other-step", "other_steps", type=FILE, multiple=True, help="--step for --other-model."
    ),
    click.option("--other-mapping", type=FILE, help="--mapping for --other-model."),
    click.option(
        "--other-features",
        callback=split_names,
        metavar="A,B,C",
        help="--features for --other-model.",
    ),
)


def take_second(subject: dict[str, Any]) -> dict[str, Any] | None:
    """Take the second model's options out of a command's. None if they name no model."""
    keys = ("model", "example_model", "threshold", "features", "steps", "mapping")
    second = {key: subject.pop(f"other_{key}") for key in keys}
    if second["example_model"] is not None and (second["model"] or not subject["example"]):
        raise click.UsageError("--other-example-model goes with --example, and not --other-model.")
    if not second["model"] and (flags := options.typed(*(f"other_{key}" for key in keys[2:]))):
        raise click.UsageError(f"Give --other-model FILE, or leave out {flags}.")
    return second if second["model"] or second["example_model"] else None


def open_both(
    subject: Mapping[str, Any], second: Mapping[str, Any], rows: Sequence[int]
) -> tuple[Explainer, Explainer]:
    """Return the explainers of both models."""
    if second["model"] is None or subject["example"] is None:
        # The second comes first, so that a wrong name for it is refused before the slow steps.
        other, _ = open_subject({**subject, **second}, rows, shared_rules=True)
        return open_subject(subject, rows[:1], shared_rules=True)[0], other
    from ratherthan import Explainer

    if second["mapping"] is not None:
        raise click.UsageError("--other-mapping goes with --data, and not --example.")
    *_, model = load_model(second["model"], second["steps"])
    explainer, _ = open_subject(subject, rows)
    example = EXAMPLES[subject["example"]]
    with refusals(second["model"]):
        data = example.table().drop(columns=example.target)
        settings = explainer.rules, second["threshold"], second["features"]
        return explainer, Explainer(model, data, *settings, shared_rules=True)
