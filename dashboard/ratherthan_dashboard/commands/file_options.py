"""The command line's options for a table and a model of one's own, and their loading."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.commands.options import together
from ratherthan_dashboard.server import libraries
from ratherthan_dashboard.server.launched import Preloaded

if TYPE_CHECKING:
    from ratherthan import Explainer, Rules
    from ratherthan.files import TableFile

# The engine names a setting in words, since it also speaks to the page and to Python.
_FLAGS = {
    r"set the (other )?decimal mark": "--decimal",
    r"set the date order": "--day-first or --month-first",
    r"set (the column's|its) kind": "--kind COLUMN=KIND",
    r"set its encoding": "--encoding",
    r"set the separator": "--separator",
    r"(set|or) the header row": "--header-row",
    r"list its features|with features=": "--features A,B,C",
}


def split_names(_context: click.Context, _option: click.Parameter, given: str | None) -> Any:
    if given is None:
        return None
    lines = csv.reader(given.splitlines(), skipinitialspace=True)
    names = tuple(name.strip() for line in lines for name in line)
    if not names or not all(names):
        raise click.BadParameter("write column names with commas between them.")
    return names


def _kinds(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = [entry.rpartition("=") for entry in given]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter("write COLUMN=KIND, as in zip=category.")
    return {column: kind for column, _, kind in pairs} or None


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# What `load` takes.
file_options = together(
    click.option("--data", type=FILE, help="Your table: CSV, TSV, Excel or Parquet."),
    click.option(
        "--model",
        type=FILE,
        help="Your classifier: skops, XGBoost, LightGBM, CatBoost or ONNX; or pickle or joblib, "
        "which run any code in them.",
    ),
    click.option("--rules", type=FILE, help="A TOML file of what may change, and how."),
    click.option(
        "--threshold",
        type=float,
        metavar="P",
        help="Give the second of two classes from this probability up.",
    ),
    click.option(
        "--features",
        callback=split_names,
        metavar="A,B,C",
        help="The columns, in order, of a model that names none.",
    ),
    click.option("--sheet", metavar="NAME", help="The Excel sheet."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1250."),
    click.option("--separator", metavar="CHAR", help=r"What parts the values; '\t' for a tab."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "--header-row",
        type=click.IntRange(min=0),
        metavar="N",
        help="The line of column names, counted from 1; 0 if there is none.",
    ),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
    click.option(
        "--kind",
        "kinds",
        multiple=True,
        callback=_kinds,
        metavar="COLUMN=KIND",
        help="Read a column as number, category, date, id or text. May be repeated.",
    ),
)


@dataclass(frozen=True, slots=True)
class Files:
    """What the options name, loaded."""

    given: Preloaded
    table: TableFile

    def explainer(self) -> Explainer:
        terminal.status("Reading the model")
        libraries.load("ratherthan.explainer")
        from ratherthan import Explainer

        return Explainer(
            self.given.model,
            self.table.data,
            self.given.rules,
            threshold=self.given.threshold,
            features=self.table.features,
        )

    def print_notes(self) -> None:
        """Tell, on standard error, what was left out, respelled or chosen for the user."""
        from ratherthan.files.inputs import model_inputs

        table, given = self.table, self.given
        notes = list(table.notes)
        if len(table.layout.sheets) > 1 and "sheet" not in given.read_options:
            notes.append(f"Read the sheet {table.layout.sheet!r}. Choose another with --sheet.")
        if given.model is not None and given.features is None:
            inputs = model_inputs(given.model, table.data)
            if not inputs or inputs[0].name is None:
                taken = ", ".join(map(repr, table.features or table.data.columns))
                notes.append(
                    f"The model names no columns, so it gets {taken}, in that order. "
                    "If that is wrong, give --features."
                )
        for note in notes:
            terminal.say(f"Note: {note}")


def load(
    data: Path | None,
    model: Path | None,
    rules: Path | None,
    threshold: float | None,
    features: tuple[str, ...] | None,
    **reading: Any,
) -> Files:
    """Load the table and any model, or refuse with the cause."""
    if data is None:
        raise click.UsageError("Give the table too, with --data FILE.")
    if model is None and (threshold is not None or features is not None):
        raise click.UsageError("--threshold and --features describe a model; give --model FILE.")
    libraries.load("ratherthan.files.models")
    from ratherthan.files import read_table
    from ratherthan.files.models import load_path

    classifier, stated = None, load_rules(rules)
    if model is not None:
        terminal.status("Checking the model file")
        with refusals(model):
            classifier = load_path(model)
    terminal.status("Reading the table")
    reading = {name: value for name, value in reading.items() if value is not None}
    with refusals(data):
        table = read_table(data, model=classifier, features=features, **reading)
    given = Preloaded(
        data_path=data.absolute(),
        model_path=model and model.absolute(),
        model=classifier,
        features=features,
        threshold=threshold,
        rules=stated,
        read_options=reading,
    )
    return Files(given, table)


def load_rules(file: Path | None) -> Rules | None:
    """Read any rules file, or refuse with its name."""
    from ratherthan import Rules

    with refusals(file):
        return None if file is None else Rules.load(file)


@contextmanager
def refusals(file: Path | None = None) -> Iterator[None]:
    """Turn the engine's refusals into the command's, with the file and the option that helps."""
    from ratherthan import RatherThanError

    try:
        yield
    except RatherThanError as error:
        message = str(error) if file is None else f"{file.name}: {error}"
        flags = [flag for words, flag in _FLAGS.items() if re.search(words, str(error), re.I)]
        hint = f" Use {' or '.join(flags)}." if flags else ""
        raise click.ClickException(message + hint) from error
