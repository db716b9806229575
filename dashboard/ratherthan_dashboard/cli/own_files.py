"""Load the user's own table, new rows, model and rules, or refuse with the file's name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.inputs import LINES, Inputs
from ratherthan_dashboard.cli.labels import typed_classes
from ratherthan_dashboard.cli.options import typed
from ratherthan_dashboard.cli.refusals import refusals
from ratherthan_dashboard.cli.rows import Rows
from ratherthan_dashboard.server import libraries
from ratherthan_dashboard.server.launched import Preloaded

if TYPE_CHECKING:
    import pandas as pd

    from ratherthan import Explainer, Rules
    from ratherthan.files import TableFile
    from ratherthan_dashboard.work.data.choices import GivenModel, ReadOptions

MODEL_OPTIONS = (
    "steps",
    "mapping",
    "keep_unknown",
    "percent",
    "classes",
    "rows_a_call",
    "rows_a_question",
)


@dataclass(frozen=True, slots=True)
class OwnFiles:
    """The user's table and model. `given` is what the dashboard needs to load the same."""

    given: Preloaded
    table: TableFile
    new_rows: TableFile | None
    model: Any  # behind its steps
    classes: tuple[Any, ...] | None
    class_notes: list[str]

    @property
    def rows(self) -> Rows:
        """The rows that a question may be about."""
        file = self.new_rows or self.table
        return Rows(file.name, file.data, file.id_column, are_new=file is self.new_rows)

    def explainer(self, *, shared_rules: bool) -> Explainer:
        """Prepare the model for questions."""
        terminal.status("Reading the model")
        with libraries.importing():
            from ratherthan import Band, Explainer

        line = Band.read(self.given.threshold)
        return Explainer(
            self.model,
            self.table.data,
            self.given.choices.rules,
            threshold=None if line else cast("float | None", self.given.threshold),
            features=self.table.features,
            shared_rules=shared_rules,
            classes=self.classes,
            **(self.given.choices.model.caps if self.given.choices.model else {}),
            line=line,
        )

    def print_notes(self) -> None:
        """Tell, on standard error, what was left out, respelled or chosen for the user."""
        from ratherthan.files import model_inputs

        table, given = self.table, self.given.choices
        notes = list(table.notes)
        if len(table.layout.sheets) > 1 and given.reading.sheet is None:
            flag = "--reference-sheet" if self.new_rows else "--sheet"
            notes.append(f"Read the sheet {table.layout.sheet!r}. Choose another with {flag}.")
        if self.new_rows:
            notes = [f"{table.name}: {note}" for note in notes]
            notes += [f"{self.new_rows.name}: {note}" for note in self.new_rows.notes]
        if given.model is not None and given.features is None:
            inputs = model_inputs(self.model, table.data)
            if not inputs or inputs[0].name is None:
                taken = ", ".join(map(repr, table.features or table.data.columns))
                notes.append(
                    f"The model names no columns, so it gets {taken}, in that order. "
                    "If that is wrong, give --features."
                )
        for note in (*notes, *self.class_notes):
            terminal.say(f"Note: {note}")


def load_files(inputs: Inputs) -> OwnFiles:
    """Load the table, and any model and new rows."""
    if inputs.data is None:
        what = "the rows to explain" if inputs.reference else "the table"
        raise click.UsageError(f"Give {what} too, with --data FILE.")
    if inputs.model is None:
        if inputs.threshold is not None or inputs.features is not None:
            raise click.UsageError(
                "--threshold and --features describe a model; give --model FILE."
            )
        if flags := typed(*MODEL_OPTIONS, *LINES):
            raise click.UsageError(f"Give --model FILE, or leave out {flags}.")
    if inputs.reference_sheet is not None and inputs.reference is None:
        raise click.UsageError("Give --reference FILE, or leave out --reference-sheet.")
    with libraries.importing():
        from ratherthan.files import read_rows
        from ratherthan_dashboard.work.data.choices import (
            Auto,
            GivenTable,
            ReadOptions,
            UploadChoices,
        )

    rules, reading = load_rules(inputs), _read_options(inputs)
    files, model = load_model(inputs.model, inputs) if inputs.model else ((), None)
    terminal.status("Reading the table")
    path, new_rows = inputs.reference or inputs.data, None
    with refusals(path):
        table, table_reading = _read_table(inputs, reading, model)
        classes, notes = named_classes(inputs, model, table.data, table.features)
    if inputs.reference:
        with refusals(inputs.data):
            new_rows = read_rows(inputs.data, table, model=model, **vars(reading))
    choices = UploadChoices(
        GivenTable.at_launch(path),
        table_reading,
        target=inputs.target or Auto.AUTO,
        rules=rules,
        model=files[0] if files else None,
        features=inputs.features,
        steps=files[1:],
        classes=classes if inputs.classes else None,
        new_rows=GivenTable.at_launch(inputs.data) if inputs.reference else None,
        new_reading=reading if inputs.reference else ReadOptions(),
    )
    return OwnFiles(
        Preloaded(choices, inputs.line or inputs.threshold), table, new_rows, model, classes, notes
    )


def load_rules(inputs: Inputs, default: Rules | None = None) -> Rules:
    """Read any rules file, and give the rules any causal graph."""
    from ratherthan import Rules
    from ratherthan.rules import LARGEST_FILE

    with refusals(inputs.rules):
        rules = (default or Rules()) if inputs.rules is None else Rules.load(inputs.rules)
    if inputs.causes is None:
        return rules
    with refusals(inputs.causes), inputs.causes.open("rb") as file:
        return rules.with_graph(file.read(LARGEST_FILE + 1))


def load_model(file: Path, inputs: Inputs) -> tuple[tuple[GivenModel, ...], Any]:
    """Return the model followed by its steps, and the pipeline that joins them."""
    with libraries.importing():
        from ratherthan.files.models import load_path, load_step_path, with_steps
        from ratherthan_dashboard.work.data.choices import GivenModel

    terminal.status("Checking the model file")
    with refusals(file):
        model = load_path(file)
    steps = []
    for place, path in enumerate(inputs.steps):
        with refusals(path):
            steps.append(GivenModel.at_launch(load_step_path(path), path.name, place))
    with refusals(file):
        joined = with_steps([step.model for step in steps], model) if steps else model
    given = GivenModel.at_launch(
        model, file.name, rows_a_call=inputs.rows_a_call, rows_a_question=inputs.rows_a_question
    )
    return (given, *steps), joined


def named_classes(
    inputs: Inputs, model: Any, data: pd.DataFrame, features: Sequence[str] | None
) -> tuple[tuple[Any, ...] | None, list[str]]:
    """Return the labels for the model's classes, unless they are its own, and any note on them."""
    from ratherthan.files import match_classes

    match = match_classes(model, data, features=features, target=inputs.target)
    if inputs.classes is not None:
        return typed_classes(inputs.classes, match.values if match else ()), []
    if match is None:
        return None, []
    if not match.is_news:
        return match.classes, []
    fix = "If that is wrong, list" if match.is_matched else "To name them, list"
    return match.classes, [f"{match.sentence()} {fix} their labels, from code 0, with --classes."]


def _read_table(inputs: Inputs, reading: ReadOptions, model: Any) -> tuple[TableFile, ReadOptions]:
    """Read the explainer's table, and say with which options.

    The options describe `--data`, so a reference gets them only if it cannot be read without.
    """
    from ratherthan import DataError
    from ratherthan.files import read_table
    from ratherthan_dashboard.work.data.choices import ReadOptions

    def read(options: ReadOptions) -> tuple[TableFile, ReadOptions]:
        path = inputs.reference or inputs.data
        assert path is not None
        return read_table(path, model=model, features=inputs.features, **vars(options)), options

    if inputs.reference is None:
        return read(reading)
    shared = replace(reading, sheet=inputs.reference_sheet)
    detected = ReadOptions(shared.sheet, kinds=reading.kinds, mapping=reading.mapping)
    try:
        return read(detected)
    except DataError:
        if detected == shared:
            raise
    return read(shared)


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
