"""The options that name a table and a model. A command receives them as one `Inputs`."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard.cli.options import FILE, FILE_OR_FOLDER, Decorator, together, typed
from ratherthan_datasets import EXAMPLES

if TYPE_CHECKING:
    from ratherthan import Band


@dataclass(frozen=True, slots=True)
class Inputs:
    """The options as they were typed. `reading` holds those that are `ReadOptions`' own."""

    example: str | None = None
    example_model: str | None = None
    rules: Path | None = None
    causes: Path | None = None
    data: Path | None = None
    reference: Path | None = None
    reference_sheet: str | None = None
    model: Path | None = None
    steps: tuple[Path, ...] = ()
    mapping: Path | None = None
    keep_unknown: tuple[str, ...] = ()
    percent: dict[str, Any] | None = None
    threshold: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    features: tuple[str, ...] | None = None
    target: str | None = None
    classes: tuple[str, ...] | None = None
    rows_a_call: int | None = None
    rows_a_question: int | None = None
    reading: dict[str, Any] = field(default_factory=dict)

    @property
    def line(self) -> "Band | None":
        """The line on the model's score, if one was typed."""
        from ratherthan import at_least, at_most

        if self.at_least is not None and self.at_most is not None:
            raise click.UsageError("Give --at-least or --at-most, not both.")
        if self.threshold is not None and (self.at_least, self.at_most) != (None, None):
            raise click.UsageError("A line is on a score, and --threshold on a probability.")
        if self.at_least is not None:
            return at_least(self.at_least)
        return None if self.at_most is None else at_most(self.at_most)

    @property
    def paths(self) -> list[Path]:
        """The files that the options name."""
        named = self.data, self.reference, self.model, self.rules, self.causes, self.mapping
        return [path for path in (*named, *self.steps) if path is not None]


LINES = ("at_least", "at_most")
READING = ("sheet", "encoding", "separator", "decimal", "header_row", "day_first", "kinds")
INPUT_NAMES = (*(each.name for each in fields(Inputs)), *READING)


def _split_names(_context: click.Context, _option: click.Parameter, given: str | None) -> Any:
    if given is None:
        return None
    lines = csv.reader(given.splitlines(), skipinitialspace=True)
    names = tuple(name.strip() for line in lines for name in line)
    if not names or not all(names):
        raise click.BadParameter("write names with commas between them.")
    return names


def _by_column(example: str, _context: click.Context, option: click.Option, given: Any) -> Any:
    """Read repeated COLUMN=SETTING options as a dict."""
    pairs = [entry.rpartition("=") for entry in given]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter(f"write {option.metavar}, as in {example}.")
    return {column: setting for column, _, setting in pairs} or None


_example = click.option("--example", type=click.Choice(list(EXAMPLES)))
_example_model = click.option(
    "--example-model", metavar="KEY", help="One of the models that `examples` lists."
)
_files = together(
    click.option("--data", type=FILE, help="Your table: CSV, TSV, Excel or Parquet."),
    click.option(
        "--reference",
        type=FILE,
        help="The table that gives each column its values and weights, such as past cases. "
        "--data then holds only the rows to explain.",
    ),
    click.option("--reference-sheet", metavar="NAME", help="The reference's Excel sheet."),
    click.option(
        "--model",
        type=FILE_OR_FOLDER,
        help="Your model: skops, XGBoost, LightGBM, CatBoost or ONNX; or pickle or joblib, "
        "which run any code in them; or an MLflow folder of any of these.",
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
        "--causes",
        type=FILE,
        help="A DOT or GraphML file of arrows from causes to effects, along which changes flow. "
        "They replace any in the rules.",
    ),
    click.option(
        "--threshold",
        type=float,
        metavar="P",
        help="Give the second of two classes from this probability up.",
    ),
    click.option(
        "--at-least",
        type=float,
        metavar="NUMBER",
        help="For a model that gives a score: ask about this much or more.",
    ),
    click.option("--at-most", type=float, metavar="NUMBER", help="Or about this much or less."),
    click.option(
        "--features",
        callback=_split_names,
        metavar="A,B,C",
        help="The columns, in order, of a model that names none.",
    ),
    click.option("--target", metavar="COLUMN", help="The true outcomes. Default: detected."),
    click.option(
        "--classes",
        callback=_split_names,
        metavar="A,B,C",
        help="Labels for the model's classes, from code 0. Default, for an XGBoost or LightGBM "
        "file: matched to the target.",
    ),
    click.option(
        "--rows-a-call",
        type=click.IntRange(min=1),
        metavar="N",
        help="The most rows that the model is given at once. Default: 10,000.",
    ),
    click.option(
        "--rows-a-question",
        type=click.IntRange(min=1),
        metavar="N",
        help="The most rows that one question may send to a model that cannot be read.",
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
_second_model = together(
    click.option("--other-model", type=FILE_OR_FOLDER, help="A second model, for the same table."),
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
        callback=_split_names,
        metavar="A,B,C",
        help="--features for --other-model.",
    ),
    click.option(
        "--other-classes",
        callback=_split_names,
        metavar="A,B,C",
        help="--classes for --other-model.",
    ),
)


def _as_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Pass a command one `inputs` in place of the options that make it up."""

    @wraps(command)
    def run(*arguments: Any, **values: Any) -> None:
        given = {name: values.pop(name) for name in INPUT_NAMES if name in values}
        reading = {name: value for name in READING if (value := given.pop(name)) is not None}
        command(*arguments, inputs=Inputs(**given, reading=reading), **values)

    return run


def _as_second_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Pass a command `second`: its `inputs` with the other model, or None if there is none."""

    @wraps(command)
    def run(
        inputs: Inputs,
        other_model: Path | None,
        other_example_model: str | None,
        other_threshold: float | None,
        other_steps: tuple[Path, ...],
        other_mapping: Path | None,
        other_features: tuple[str, ...] | None,
        other_classes: tuple[str, ...] | None,
        **rest: Any,
    ) -> None:
        if other_example_model is not None and (other_model or not inputs.example):
            raise click.UsageError(
                "--other-example-model goes with --example, and not --other-model."
            )
        flags = typed(
            "other_threshold", "other_features", "other_steps", "other_mapping", "other_classes"
        )
        if flags and not other_model:
            raise click.UsageError(f"Give --other-model FILE, or leave out {flags}.")
        second = None
        if other_model or other_example_model:
            second = replace(
                inputs,
                model=other_model,
                example_model=other_example_model,
                threshold=other_threshold,
                steps=other_steps,
                mapping=other_mapping,
                features=other_features,
                classes=other_classes,
            )
        command(inputs=inputs, second=second, **rest)

    return run


# Each gives a command the argument `inputs`. The dashboard has its own choice of example model.
input_options: Decorator = together(_example, _example_model, _files, _as_inputs)
dashboard_input_options: Decorator = together(_example, _files, _as_inputs)
# Gives a command the argument `second`. It goes below `input_options`.
second_model_options: Decorator = together(_second_model, _as_second_inputs)
