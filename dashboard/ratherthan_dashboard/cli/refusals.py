"""Turn the engine's errors into the command's, with the options that would help."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ratherthan.files import UnknownValuesError

# The flag for each keyword that an `OptionError` can name.
FLAGS = {
    "decimal": "--decimal",
    "day_first": "--day-first or --month-first",
    "kinds": "--kind COLUMN=KIND",
    "encoding": "--encoding",
    "separator": "--separator",
    "header_row": "--header-row",
    "features": "--features A,B,C",
}


@contextmanager
def refusals(file: Path | None = None) -> Iterator[None]:
    """Raise any of the engine's errors as a `ClickException`, after the name of `file`."""
    from ratherthan import NoLineError, RatherThanError

    try:
        yield
    except NoLineError as error:
        raise click.UsageError(
            "This model gives a score, not a label. Give --at-least NUMBER or --at-most NUMBER."
        ) from error
    except RatherThanError as error:
        message = str(error) if file is None else f"{file.name}: {error}"
        if flags := _helpful_flags(error):
            message += f" Use {' or '.join(flags)}."
        raise click.ClickException(message) from error


def _helpful_flags(error: Exception) -> list[str]:
    from ratherthan.files import OptionError, PercentScaleError, UnknownValuesError

    if isinstance(error, PercentScaleError):
        settings = (f"{error.column}={scale}" for scale in ("points", "fraction"))
        return [f"--percent {shlex.quote(setting)}" for setting in settings]
    if not isinstance(error, OptionError):
        return []
    flags = [FLAGS[option] for option in error.options]
    if isinstance(error, UnknownValuesError):
        if error.cause == "words for codes":
            flags.append("--step FILE")
        elif error.cause == "other values":
            flags.append(f"--keep-unknown {shlex.quote(error.column)}")
        flags.append(f"--mapping FILE, with lines such as {_mapping_line(error)}")
    return flags


def _mapping_line(error: UnknownValuesError) -> str:
    """Write the line of a mapping file for the first unknown value."""
    from ratherthan.files import ValueMap

    value = error.unknown[0]
    guess = error.suggested.get(value, next(iter(error.absent), "..."))
    # A map spells both sides as its file does.
    (entry,) = ValueMap({error.column: {value: guess}}).values[error.column].items()
    column, old, new = (json.dumps(part, ensure_ascii=False) for part in (error.column, *entry))
    return f"values.{column}.{old} = {new}"
