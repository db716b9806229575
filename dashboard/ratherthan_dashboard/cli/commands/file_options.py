"""The command line's options for a table and a model of one's own, and their loading."""

from __future__ import annotations

import csv
import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli.commands.options import together, typed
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


def _by_column(example: str, _context: click.Context, option: click.Option, given: Any) -> Any:
    pairs = [entry.rpartition("=") for entry in given]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter(f"write {option.metavar}, as in {example}.")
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
    click.option(
        "--step",
        "steps",
        type=FILE,
        multiple=True,
        help="A scaler or encoder that was saved apart from the model: skops, pickle or joblib. "
        "Repeat it in the order in which they are applied.",
    ),
    click.option("--mapping", type=FILE, help="A TOML file of the model's values for the table's."),
    click.option(
        "--keep-unknown",
        multiple=True,
        metavar="COLUMN",
        help="Go on although the model does not know some of its values. May be repeated.",
    ),
    click.option(
        "--percent",
        multiple=True,
        callback=partial(_by_column, "rate=fraction"),
        metavar="COLUMN=SCALE",
        help="Read 39% as points (39) or as a fraction (0.39). May be repeated.",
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
        callback=partial(_by_column, "zip=category"),
        metavar="COLUMN=KIND",
        help="Read a column as number, category, date, id or text. May be repeated.",
    ),
)


@dataclass(frozen=True, slots=True)
class Files:
    """What the options name, loaded."""

    given: Preloaded
    table: TableFile
    model: Any  # behind its steps

    def explainer(self, *, shared_rules: bool) -> Explainer:
        terminal.status("Reading the model")
        libraries.load("ratherthan.explainer")
        from ratherthan import Explainer

        return Explainer(
            self.model,
            self.table.data,
            self.given.rules,
            threshold=self.given.threshold,
            features=self.table.features,
            shared_rules=shared_rules,
        )

    def print_notes(self) -> None:
        """Tell, on standard error, what was left out, respelled or chosen for the user."""
        from ratherthan.files import model_inputs

        table, given = self.table, self.given
        notes = list(table.notes)
        if len(table.layout.sheets) > 1 and "sheet" not in given.read_options:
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


def load(
    data: Path | None,
    model: Path | None,
    rules: Path | None,
    threshold: float | None,
    features: tuple[str, ...] | None,
    steps: tuple[Path, ...],
    mapping: Path | None,
    keep_unknown: tuple[str, ...],
    percent: dict[str, Any] | None,
    **reading: Any,
) -> Files:
    """Load the table and any model, or refuse with the cause."""
    if data is None:
        raise click.UsageError("Give the table too, with --data FILE.")
    if model is None and (threshold is not None or features is not None):
        raise click.UsageError("--threshold and --features describe a model; give --model FILE.")
    if model is None and (flags := typed("steps", "mapping", "keep_unknown", "percent")):
        raise click.UsageError(f"Give --model FILE, or leave out {flags}.")
    libraries.load("ratherthan.files.models")
    from ratherthan.files import ValueMap, read_table

    stated = load_rules(rules)
    if mapping or keep_unknown or percent:
        with refusals(mapping):
            saved = ValueMap() if mapping is None else ValueMap.load(mapping)
        with refusals():
            reading["mapping"] = saved | ValueMap({}, [*keep_unknown], percent or {})
    classifier, named_steps, joined = load_model(model, steps) if model else (None, (), None)
    terminal.status("Reading the table")
    reading = {name: value for name, value in reading.items() if value is not None}
    with refusals(data):
        table = read_table(data, model=joined, features=features, **reading)
    given = Preloaded(
        data_path=data.absolute(),
        model_path=model and model.absolute(),
        model=classifier,
        features=features,
        threshold=threshold,
        rules=stated,
        read_options=reading,
        steps=named_steps,
    )
    return Files(given, table, joined)


def load_model(file: Path, steps: Sequence[Path]) -> tuple[Any, tuple[tuple[str, Any], ...], Any]:
    """Return a model, its steps by their files' names, and the two joined."""
    from ratherthan.files.models import load_path, load_step_path, with_steps

    terminal.status("Checking the model file")
    with refusals(file):
        model = load_path(file)
    named = []
    for path in steps:
        with refusals(path):
            named.append((path.name, load_step_path(path)))
    with refusals(file):
        joined = with_steps([step for _, step in named], model) if named else model
    return model, tuple(named), joined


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
        flags += _mapping_flags(error)
        hint = f" Use {' or '.join(flags)}." if flags else ""
        raise click.ClickException(message + hint) from error


def _mapping_flags(error: Exception) -> list[str]:
    from ratherthan.files import PercentScaleError, UnknownValuesError, ValueMap

    if isinstance(error, PercentScaleError):
        return [f"--percent {shlex.quote(f'{error.column}={s}')}" for s in ("points", "fraction")]
    if not isinstance(error, UnknownValuesError):
        return []
    value = error.unknown[0]
    new = error.suggested.get(value, next(iter(error.absent), "..."))
    ((old, new),) = ValueMap({"": {value: new}}).values[""].items()
    parts = (json.dumps(part, ensure_ascii=False) for part in (error.column, old, new))
    flags = ["--mapping FILE, with lines such as values.{}.{} = {}".format(*parts)]
    if error.cause == "words for codes":
        return ["--step FILE", *flags]
    if error.cause == "other values":
        return [f"--keep-unknown {shlex.quote(error.column)}", *flags]
    return flags
