"""`--row` and `--id`: which row of the table, or of the new rows, a command is about."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from ratherthan_dashboard.cli.options import together

if TYPE_CHECKING:
    import pandas as pd

ROWS_NAMED = 5


@dataclass(frozen=True, slots=True)
class RowChoice:
    """A row as it was typed: by its number, or by its value in the id column."""

    number: int | None = None
    id: str | None = None
    id_column: str | None = None

    def among(self, rows: Rows) -> Row:
        """Find the row, or refuse. A lone new row need not be named."""
        count, number = len(rows.data), self.number
        ids = rows.ids(self.id_column)
        if self.id is not None:
            number = _number_of(self.id, ids, rows.name)
        elif number is None and not (rows.are_new and count == 1):
            raise click.UsageError(f"{rows.name} has {count:,} rows; give --row N or --id VALUE.")
        number = number or 0
        if not 0 <= number < count:
            raise click.UsageError(
                f"{rows.name} has no row {number}; rows run from 0 to {count - 1}."
            )
        own_id = None if ids is None else next(iter(ids.iloc[[number]].dropna().tolist()), None)
        name = f"row {number}" if ids is None or self.id is None else f"{ids.name} {own_id}"
        return Row(rows.data.iloc[[number]] if rows.are_new else number, name, number, own_id)


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    """The rows of `--data` or of an example. With `--reference` they `are_new`."""

    name: str
    data: pd.DataFrame
    id_column: str | None = None
    are_new: bool = False

    def ids(self, chosen: str | None) -> pd.Series[Any] | None:
        """Return the chosen id column, or else the detected one."""
        from ratherthan.files import find_columns

        if chosen is not None:
            return self.data[find_columns([chosen], list(self.data), "--id-column names")[0]]
        return None if self.id_column is None else self.data[self.id_column]


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """A row that was found. `asked` is what an explainer takes for it."""

    asked: Any
    name: str
    number: int
    id: Any = None


def _number_of(wanted: str, ids: pd.Series[Any] | None, table: str) -> int:
    """Find an id as it is written, or else whatever its case and leading zeros."""
    from ratherthan.files import fold, key_of

    if ids is None:
        raise click.UsageError(
            f"{table} has no column that looks like an id; give --id-column NAME, or --row N."
        )
    written = [key_of(value).strip() for value in ids.tolist()]
    numbers = [number for number, text in enumerate(written) if text == wanted.strip()]
    numbers = numbers or [n for n, text in enumerate(written) if fold(text) == fold(wanted)]
    if not numbers:
        raise click.UsageError(f"No row of {table} has {wanted!r} in {ids.name!r}.")
    if len(numbers) > 1:
        raise click.UsageError(
            f"{len(numbers):,} rows of {table} have {wanted!r} in {ids.name!r}; choose one with "
            f"--row, such as {' or '.join(map(str, numbers[:ROWS_NAMED]))}."
        )
    return numbers[0]


def _as_choice(command: Callable[..., None]) -> Callable[..., None]:
    """Pass a command one `choice` in place of the options that make it up."""

    @wraps(command)
    def run(row: int | None, row_id: str | None, id_column: str | None, **rest: Any) -> None:
        if row is not None and row_id is not None:
            raise click.UsageError("Give --row or --id, not both.")
        command(choice=RowChoice(row, row_id, id_column), **rest)

    return run


options = together(
    click.option("--row", type=int, metavar="N", help="The data row, counted from 0."),
    click.option(
        "--id", "row_id", metavar="VALUE", help="The row with this id, in place of --row."
    ),
    click.option("--id-column", metavar="NAME", help="The column of ids. Default: detected."),
    _as_choice,
)
