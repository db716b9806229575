"""Open what the options name, an example or the user's own files, ready for a question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.inputs import INPUT_NAMES, LINES, Inputs
from ratherthan_dashboard.cli.labels import find_label
from ratherthan_dashboard.cli.options import typed
from ratherthan_dashboard.cli.own_files import load_files, load_model, load_rules, named_classes
from ratherthan_dashboard.cli.refusals import refusals
from ratherthan_dashboard.cli.rows import Row, RowChoice, Rows
from ratherthan_dashboard.server import libraries
from ratherthan_dashboard.server.launched import Preloaded
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    import pandas as pd

    from ratherthan import Band, Explainer, Rules


@dataclass(frozen=True, slots=True, eq=False)
class Opened:
    """An explainer, with the rows and the foil that were asked about.

    `new_rows` holds all of `--data` if there is a reference. `target` is the column that
    `--target` names, or an example's true outcomes for the rows that its model did not learn from.
    """

    explainer: Explainer
    rows: Sequence[Row] = ()
    foil: Any = None
    new_rows: pd.DataFrame | None = None
    target: str | pd.Series[Any] | None = None

    @property
    def row(self) -> Any:
        """The first row, as the explainer takes it."""
        return self.rows[0].asked

    def label(self, written: str | None) -> Any:
        """Find a label that was typed. A score's are bands, such as "under 700"."""
        from ratherthan import Band

        if written is None:
            return None
        if self.explainer.gives_scores and (band := Band.read(written)):
            return band
        self.explainer.require_labels()
        return find_label(written, self.explainer.classes, self.explainer.outcomes)

    def asking(self, rather_than: Sequence[str], line: Band | None) -> Opened:
        """Take the labels or the line that were typed as the foil."""
        if rather_than and line:
            raise click.UsageError("Give --rather-than or a line, not both.")
        if not rather_than and line is None:
            return self
        labels = [*map(self.label, rather_than)]
        explainer, foil = self.explainer.asked_for(line or (labels if labels[1:] else labels[0]))
        return replace(self, explainer=explainer, foil=foil)

    def record(self, place: int = 0) -> dict[str, Any]:
        """Return the decision record of one of the rows, or with no rows what all would share."""
        from ratherthan import decision_record, json_ready

        if not self.rows:
            return decision_record(self.explainer)
        row = self.rows[place]
        return {"id": json_ready(row.id)} | decision_record(self.explainer, row.asked)


def open_explainer(
    inputs: Inputs,
    choices: Sequence[RowChoice] = (),
    rather_than: Sequence[str] = (),
    *,
    shared_rules: bool = False,
    warns_of_fits: bool = True,
) -> Opened:
    """Load the model and its table. Wrong `choices` are refused before the slow steps."""
    if inputs.example is None:
        opened = _open_files(inputs, choices, rather_than, shared_rules)
    else:
        rules = _example_rules(inputs.example, inputs)
        opened = _open_example(inputs.example, inputs.example_model, rules, choices, rather_than)
        opened = opened.asking(rather_than, inputs.line)
    for equation in opened.explainer.equations.values():
        if warns_of_fits and equation.is_poor:
            terminal.say(f"Note: {equation.fit_sentence()}")
    return opened


def _open_files(
    inputs: Inputs, choices: Sequence[RowChoice], rather_than: Sequence[str], shared_rules: bool
) -> Opened:
    if inputs.example_model is not None or not (inputs.data and inputs.model):
        raise click.UsageError(
            "Give --data FILE and --model FILE, or --example NAME with any --example-model."
        )
    files = load_files(inputs)
    rows = [choice.among(files.rows) for choice in choices]
    explainer = files.explainer(shared_rules=shared_rules)
    for row in rows:
        explainer.verdict(row.asked)  # a row that the model refuses is refused before any note
    new_rows = files.new_rows.data if files.new_rows else None
    opened = Opened(explainer, rows, None, new_rows, inputs.target).asking(rather_than, inputs.line)
    files.print_notes()
    return opened


def open_both(inputs: Inputs, second: Inputs, choices: Sequence[RowChoice]) -> list[Opened]:
    """Open two models on one table. The second is asked about the last of the `choices`."""
    if second.model is not None and inputs.example is not None:
        first = open_explainer(inputs, choices)
        other = _beside_example(inputs.example, second, second.model, first.explainer.rules)
        both = [first, Opened(other, first.rows[-1:]).asking((), inputs.line)]
    else:
        # The second comes first, so that a wrong name for it is refused before the slow steps.
        last = open_explainer(second, choices[-1:], shared_rules=True, warns_of_fits=False)
        both = [open_explainer(inputs, choices[:1], shared_rules=True), last]
    return [_named_like(each, other) for each, other in zip(both, both[::-1], strict=True)]


def preload(inputs: Inputs) -> Preloaded:
    """Load and check what the dashboard is to open on. Rules alone wait there for a table."""
    from ratherthan_dashboard.work.data.choices import UploadChoices

    if inputs.example is not None:
        rules = _example_rules(inputs.example, inputs)
        if inputs.rules or inputs.causes or inputs.line:
            _open_example(inputs.example, None, rules, (), ()).asking((), inputs.line)
        return Preloaded(UploadChoices(rules=rules), inputs.line, example=inputs.example)
    if inputs == Inputs(rules=inputs.rules, causes=inputs.causes):
        return Preloaded(UploadChoices(rules=load_rules(inputs)))
    files = load_files(inputs)
    if inputs.model is not None:
        files.explainer(shared_rules=True).verdict(0)
    files.print_notes()
    return files.given  # the page reads the table itself, so that its options stay correctable


def _beside_example(name: str, inputs: Inputs, file: Path, rules: Rules) -> Explainer:
    """Prepare a model file for questions about an example's table."""
    from ratherthan import Explainer

    if inputs.mapping is not None:
        raise click.UsageError("--other-mapping goes with --data, and not --example.")
    model, example = load_model(file, inputs)[1], EXAMPLES[name]
    with refusals(file):
        table = example.table()
        data = table.drop(columns=example.target)
        features = inputs.features or list(data.columns)
        classes, notes = named_classes(
            replace(inputs, target=example.target), model, table, features
        )
        explainer = Explainer(
            model, data, rules, inputs.threshold, features, shared_rules=True, classes=classes
        )
    for note in notes:
        terminal.say(f"Note: {note}")
    return explainer


def _named_like(opened: Opened, other: Opened) -> Opened:
    """Name a model's classes 0, 1, 2... as the other's codes were named, so that they compare."""
    given, names = opened.explainer.arguments, other.explainer.arguments["classes"]
    if names is None or given["classes"] is not None or set(names) & set(opened.explainer.classes):
        return opened
    if opened.explainer.classes != list(range(len(names))):
        return opened
    terminal.say("Note: The other model's classes are numbered alike, so get the same names.")
    return replace(opened, explainer=type(opened.explainer)(**given | {"classes": names}))


def _example_rules(name: str, inputs: Inputs) -> Rules:
    """Return an example's rules, or a file's in their place, and refuse the other file options."""
    from ratherthan_dashboard.work.rules_link import labelled

    own_files = set(INPUT_NAMES) - {"example", "example_model", "rules", "causes", *LINES}
    if flags := typed(*own_files):
        raise click.UsageError(f"--example brings its own table and model; leave out {flags}.")
    example = EXAMPLES[name]
    stated = labelled(load_rules(inputs, example.rules), example.labels)
    with refusals(None if inputs.causes else inputs.rules):
        stated.check_columns(example.labels)
    return stated


def _open_example(
    name: str,
    model: str | None,
    rules: Rules,
    choices: Sequence[RowChoice],
    rather_than: Sequence[str],
) -> Opened:
    from ratherthan import Outcomes

    example = EXAMPLES[name]
    if model is not None and model not in example.models:
        raise click.UsageError(
            f"{name} has no model {model!r}; choose from {', '.join(example.models)}."
        )
    table = example.table()
    rows = [choice.among(Rows(name, table)) for choice in choices]
    if table[example.target].dtype.kind not in "if":  # a wrong label is refused before training
        for written in rather_than:
            find_label(written, sorted(table[example.target].unique()), Outcomes(rules.outcomes))
    terminal.show_step("Training the model")
    with libraries.importing():
        from ratherthan import Explainer, training  # noqa: F401
    trained, target = example.train(model), table[example.target]
    target = target.loc[trained.held_out] if len(trained.held_out) else target
    return Opened(example.explainer(trained, rules), rows, target=target)
