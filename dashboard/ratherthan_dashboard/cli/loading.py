"""Load what the options name: an example, or the user's table, model and rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.inputs import INPUT_NAMES, Inputs
from ratherthan_dashboard.cli.options import typed
from ratherthan_dashboard.cli.refusals import refusals
from ratherthan_dashboard.server import libraries
from ratherthan_dashboard.server.launched import Preloaded
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan import Explainer, Rules
    from ratherthan.files import TableFile
    from ratherthan_dashboard.work.data.choices import GivenModel, ReadOptions


def open_explainer(
    inputs: Inputs,
    rows: Sequence[int] = (),
    rather_than: str | None = None,
    *,
    shared_rules: bool = False,
) -> tuple[Explainer, Any]:
    """Return the explainer and the foil. Wrong `rows` are refused before the slow steps."""
    if inputs.example is not None:
        rules = _example_rules(inputs.example, inputs.rules)
        return _open_example(inputs.example, inputs.example_model, rules, rows, rather_than)
    if inputs.example_model is not None or not (inputs.data and inputs.model):
        raise click.UsageError(
            "Give --data FILE and --model FILE, or --example NAME with any --example-model."
        )
    loaded = _load_files(inputs)
    _check_rows(loaded.table.name, rows, len(loaded.table.data))
    explainer = loaded.explainer(shared_rules=shared_rules)
    for row in rows:
        explainer.verdict(row)  # a row that the model refuses is refused before any note
    foil = None if rather_than is None else find_label(rather_than, explainer.classes)
    loaded.print_notes()
    return explainer, foil


def open_both(inputs: Inputs, second: Inputs, rows: Sequence[int]) -> tuple[Explainer, Explainer]:
    """Return the explainers of two models on one table."""
    if second.model is None or inputs.example is None:
        # The second comes first, so that a wrong name for it is refused before the slow steps.
        other, _ = open_explainer(second, rows, shared_rules=True)
        return open_explainer(inputs, rows[:1], shared_rules=True)[0], other
    # An example's model is compared with a model file.
    from ratherthan import Explainer

    if second.mapping is not None:
        raise click.UsageError("--other-mapping goes with --data, and not --example.")
    model = _load_model(second.model, second.steps)[1]
    explainer, _ = open_explainer(inputs, rows)
    example = EXAMPLES[inputs.example]
    with refusals(second.model):
        data = example.table().drop(columns=example.target)
        other = Explainer(
            model, data, explainer.rules, second.threshold, second.features, shared_rules=True
        )
    return explainer, other


def preload(inputs: Inputs) -> Preloaded:
    """Load and check what the dashboard is to open on. Rules alone wait there for a table."""
    from ratherthan import Rules
    from ratherthan_dashboard.work.data.choices import UploadChoices

    if inputs.example is not None:
        rules = _example_rules(inputs.example, inputs.rules)
        if inputs.rules:
            _open_example(inputs.example, None, rules, (), None)
        return Preloaded(UploadChoices(rules=rules), example=inputs.example)
    if inputs == Inputs(rules=inputs.rules):
        return Preloaded(UploadChoices(rules=load_rules(inputs.rules) or Rules()))
    loaded = _load_files(inputs)
    if inputs.model is not None:
        loaded.explainer(shared_rules=True).verdict(0)
    loaded.print_notes()
    return loaded.given  # the page reads the table itself, so that its options stay correctable


def load_rules(file: Path | None) -> Rules | None:
    """Read any rules file, or refuse with its name."""
    from ratherthan import Rules

    with refusals(file):
        return None if file is None else Rules.load(file)


def find_label(written: str | None, labels: Sequence[Any]) -> Any:
    """Find the label that was typed. Only numbers and booleans may be spelled another way."""
    from ratherthan.files import fold

    if written is None:
        return None
    exact = [label for label in labels if str(label) == written]
    alike = [each for each in labels if not isinstance(each, str) and fold(each) == fold(written)]
    if not (found := exact or alike):
        choices = ", ".join(map(repr, labels))
        raise click.UsageError(f"The model never gives {written!r}; choose from {choices}.")
    return found[0]


def _example_rules(name: str, rules: Path | None) -> Rules:
    """Return an example's rules, or a file's in their place, and refuse the other file options."""
    from ratherthan_dashboard.work.rules_link import labelled

    own_files = set(INPUT_NAMES) - {"example", "example_model", "rules"}
    if flags := typed(*own_files):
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
    terminal.show_step("Training the model")
    with libraries.importing():
        from ratherthan import Explainer, training  # noqa: F401
    return example.explainer(example.train(model), rules), foil


def _check_rows(table: str, rows: Sequence[int], count: int) -> None:
    for row in rows:
        if not 0 <= row < count:
            raise click.UsageError(f"{table} has no row {row}; rows run from 0 to {count - 1}.")


@dataclass(frozen=True, slots=True)
class _LoadedFiles:
    """The user's table and model. `given` is what the dashboard needs to load the same."""

    given: Preloaded
    table: TableFile
    model: Any  # behind its steps

    def explainer(self, *, shared_rules: bool) -> Explainer:
        terminal.status("Reading the model")
        with libraries.importing():
            from ratherthan import Explainer

        return Explainer(
            self.model,
            self.table.data,
            self.given.choices.rules,
            threshold=self.given.threshold,
            features=self.table.features,
            shared_rules=shared_rules,
        )

    def print_notes(self) -> None:
        """Tell, on standard error, what was left out, respelled or chosen for the user."""
        from ratherthan.files import model_inputs

        table, given = self.table, self.given.choices
        notes = list(table.notes)
        if len(table.layout.sheets) > 1 and given.reading.sheet is None:
            notes.append(f"Read the sheet {table.layout.sheet!r}. Choose another with --sheet.")
        if given.model is not None and given.features is None:
            inputs = model_inputs(self.model, table.data)
            if not inputs or inputs[0].name is None:
                taken = ", ".join(map(repr, table.features or table.data.columns))
                notes.append(
                    f"The model names no columns, so it gets {taken}, in that order. "
                    "If that is wrong, give --features."
                )
        for note in notes:
            terminal.say(f"Note: {note}")


def _load_files(inputs: Inputs) -> _LoadedFiles:
    """Load the table and any model, or refuse with the cause."""
    if inputs.data is None:
        raise click.UsageError("Give the table too, with --data FILE.")
    if inputs.model is None:
        if inputs.threshold is not None or inputs.features is not None:
            raise click.UsageError(
                "--threshold and --features describe a model; give --model FILE."
            )
        if flags := typed("steps", "mapping", "keep_unknown", "percent"):
            raise click.UsageError(f"Give --model FILE, or leave out {flags}.")
    with libraries.importing():
        from ratherthan import Rules
        from ratherthan.files import read_table
        from ratherthan_dashboard.work.data.choices import GivenTable, UploadChoices

    rules, reading = load_rules(inputs.rules) or Rules(), _read_options(inputs)
    files, model = _load_model(inputs.model, inputs.steps) if inputs.model else ((), None)
    terminal.status("Reading the table")
    with refusals(inputs.data):
        table = read_table(inputs.data, model=model, features=inputs.features, **vars(reading))
    choices = UploadChoices(
        GivenTable.at_launch(inputs.data),
        reading,
        rules=rules,
        model=files[0] if files else None,
        features=inputs.features,
        steps=files[1:],
    )
    return _LoadedFiles(Preloaded(choices, inputs.threshold), table, model)


def _read_options(inputs: Inputs) -> ReadOptions:
    from ratherthan.files import ValueMap
    from ratherthan_dashboard.work.data.choices import ReadOptions

    if not (inputs.mapping or inputs.keep_unknown or inputs.percent):
        return ReadOptions(**inputs.reading)
    with refusals(inputs.mapping):
        saved = ValueMap() if inputs.mapping is None else ValueMap.load(inputs.mapping)
    with refusals():
        flags = ValueMap(keep_unknown=list(inputs.keep_unknown), percent=inputs.percent or {})
    return ReadOptions(**inputs.reading, mapping=saved | flags)


def _load_model(file: Path, step_files: Sequence[Path]) -> tuple[tuple[GivenModel, ...], Any]:
    """Return the model followed by its steps, and the pipeline that joins them."""
    with libraries.importing():
        from ratherthan.files.models import load_path, load_step_path, with_steps
        from ratherthan_dashboard.work.data.choices import GivenModel

    terminal.status("Checking the model file")
    with refusals(file):
        model = load_path(file)
    steps = []
    for place, path in enumerate(step_files):
        with refusals(path):
            steps.append(GivenModel.at_launch(load_step_path(path), path.name, place))
    with refusals(file):
        joined = with_steps([step.model for step in steps], model) if steps else model
    return (GivenModel.at_launch(model, file.name), *steps), joined
