"""What a question is about: an example, or a table and a model of one's own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands.file_options import file_options, load, load_rules, refusals
from ratherthan_dashboard.cli.commands.options import together, typed
from ratherthan_dashboard.server import libraries
from ratherthan_dashboard.server.launched import Preloaded
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from pathlib import Path

    from ratherthan import Explainer, Rules

example_option = click.option("--example", type=click.Choice(list(EXAMPLES)))
# What `open_subject` takes.
subject_options = together(
    example_option,
    click.option("--example-model", metavar="KEY", help="One of the models that `examples` lists."),
    file_options,
)


def open_subject(
    subject: Mapping[str, Any],
    rows: Sequence[int] = (),
    rather_than: str | None = None,
    *,
    shared_rules: bool = False,
) -> tuple[Explainer, Any]:
    """Return the explainer and the foil. A wrong row is refused before the slow steps."""
    files = dict(subject)
    example, example_model = files.pop("example"), files.pop("example_model")
    if example is not None:
        rules = _example_rules(example, **files)
        return _open_example(example, example_model, rules, rows, rather_than)
    if example_model is not None or not (files["data"] and files["model"]):
        raise click.UsageError(
            "Give --data FILE and --model FILE, or --example NAME with any --example-model."
        )
    return _open_files(files, rows, rather_than, shared_rules)


def preload(example: str | None, **files: Any) -> Preloaded:
    """Check what the dashboard is to open on. Rules alone wait there for a table."""
    if example is not None:
        rules = _example_rules(example, **files)
        if files["rules"]:
            _open_example(example, None, rules, (), None)
        return Preloaded(example=example, rules=rules)
    if typed(*files) == "--rules":
        return Preloaded(rules=load_rules(files["rules"]))
    loaded = load(**files)
    if loaded.given.model is not None:
        loaded.explainer(shared_rules=True).verdict(0)
    loaded.print_notes()
    return loaded.given  # the page reads the table itself, so that its options stay correctable


def _example_rules(name: str, rules: Path | None, **files: Any) -> Rules:
    """Return an example's rules, or a file's in their place, and refuse the other file options."""
    from ratherthan_dashboard.work.rules_link import labelled

    if flags := typed(*files):
        raise click.UsageError(f"--example brings its own table and model; leave out {flags}.")
    example = EXAMPLES[name]
    stated = labelled(load_rules(rules) or example.rules, example.labels)
    with refusals(rules):
        stated.check_columns(example.labels)
    return stated


def _open_example(
    name: str, model: str | None, rules: Rules, rows: Sequence[int], rather_than: str | None
) -> tuple[Explainer, Any]:
    example = EXAMPLES[name]
    if model is not None and model not in example.models:
        choices = ", ".join(example.models)
        raise click.UsageError(f"{name} has no model {model!r}; choose from {choices}.")
    outcomes = example.table()[example.target]
    _check_rows(name, rows, len(outcomes))
    foil = find_label(rather_than, sorted(outcomes.unique()))
    terminal.report("Training the model")
    libraries.load("ratherthan.training", "ratherthan.explainer")
    return example.explainer(example.train(model), rules), foil


def _open_files(
    files: dict[str, Any], rows: Sequence[int], rather_than: str | None, shared_rules: bool
) -> tuple[Explainer, Any]:
    loaded = load(**files)
    _check_rows(loaded.table.name, rows, len(loaded.table.data))
    explainer = loaded.explainer(shared_rules=shared_rules)
    for row in rows:
        explainer.verdict(row)  # a row that the model refuses is refused before any note
    foil = None if rather_than is None else find_label(rather_than, explainer.classes)
    loaded.print_notes()
    return explainer, foil


def _check_rows(table: str, rows: Sequence[int], count: int) -> None:
    for row in rows:
        if not 0 <= row < count:
            raise click.UsageError(f"{table} has no row {row}; rows run from 0 to {count - 1}.")


def find_label(written: str | None, labels: Sequence[Any]) -> Any:
    """Find the label that was typed. Only numbers and truths may be spelled another way."""
    from ratherthan.files import fold

    if written is None:
        return None
    exact = [label for label in labels if str(label) == written]
    alike = [each for each in labels if not isinstance(each, str) and fold(each) == fold(written)]
    if not (found := exact or alike):
        choices = ", ".join(map(repr, labels))
        raise click.UsageError(f"The model never gives {written!r}; choose from {choices}.")
    return found[0]
