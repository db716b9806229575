"""Many rows with the model's label for each, and any recorded outcome. Nothing is searched."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan import files
from ratherthan.arrays import Array, Floats
from ratherthan.audit.choosing import places_of
from ratherthan.audit.groups import is_quantity
from ratherthan.audit.new_rows import as_new_rows, cells_of, inputs_of
from ratherthan.errors import QuestionError
from ratherthan.loaded_model import LoadedModel
from ratherthan.rules.types import near
from ratherthan.search.cancelling import check_cancelled
from ratherthan.suggestions.collect import likely_favourable
from ratherthan.tables.categories import Categories
from ratherthan.tables.columns import plain
from ratherthan.tables.dates import holds_dates
from ratherthan.tables.numeric import holds_numbers
from ratherthan.wording import listed, split_label

# The model gets this many rows at a time, which bounds the memory that its encoders take.
BATCH_ROWS = 100_000


class Decisions:
    """Some rows that the model accepts. `refused` counts those that it does not.

    `rows` are as for `Explainer.audit`. Here a row goes by its place among those that are kept.
    """

    def __init__(self, model: LoadedModel, rows: Any = None) -> None:
        model.require_labels()
        self.model, self.new_rows = model, as_new_rows(model, rows)
        if self.new_rows is None:
            wanted = pd.unique(places_of(model.inputs.index, rows))
            self.places, self.labels = model.table_labels.of(wanted)
            is_whole = rows is None and len(self.places) == len(wanted)
            self.inputs = model.inputs if is_whole else model.inputs.iloc[self.places]
        else:
            wanted = self.places = np.arange(len(self.new_rows))
            self.inputs = inputs_of(model, self.new_rows)
            if model.grouping and not set(model.one_hot) <= set(self.inputs):
                self.inputs = model.grouping.collapse(self.inputs)
            self.inputs = self.inputs[model.inputs.columns]
            self.labels = self.ask(self.inputs)
        self.refused = len(wanted) - len(self.places)
        if not len(self.places):
            raise QuestionError("There is no row that the model accepts among those chosen.")

    def __len__(self) -> int:
        return len(self.places)

    @property
    def index(self) -> pd.Index[Any]:
        """The rows' index labels."""
        return self.inputs.index

    @property
    def protected(self) -> list[str]:
        """The protected columns that the rows have."""
        names, rows = self.model.rules.protected, self.new_rows
        return [n for n in names if rows is None or n in self.model.columns or n in map(str, rows)]

    def whole(self) -> pd.DataFrame:
        """Return `inputs`, with any other columns that the rules read."""
        book, rows = self.model.rulebook, self.inputs.copy(deep=False)
        for name in book.names:
            if name not in self.model.columns:
                rows[book.reader.cells(name).name] = self.cells(name).array
        return rows

    def ask(self, inputs: pd.DataFrame) -> Array:
        """Return the model's labels for rows with the columns of `inputs`."""
        labels = np.empty(len(inputs), dtype=object)
        for start in range(0, len(inputs), BATCH_ROWS):
            check_cancelled()
            batch = slice(start, start + BATCH_ROWS)
            labels[batch] = self.model.predictions(inputs.iloc[batch]).to_numpy()
        return labels

    def gives(self, label: Any, inputs: pd.DataFrame) -> Floats:
        """Return 1 for each of such rows that gets a label, and 0 for the others."""
        return np.asarray(self.ask(inputs) == label, dtype=float)

    def label(self, name: str) -> str:
        """Name any column of the table, without its unit."""
        return split_label(self.model.rules.labels.get(name, name))[0]

    def cells(self, name: str) -> pd.Series[Any]:
        """Return any column of the rows. Numbers that the model takes as names come as objects."""
        column = self.model.columns.get(name)
        if column is None:
            cells = _column(self.model, name, self.new_rows).iloc[self.places]
        else:
            cells = self.inputs[column.key]
        if isinstance(column, Categories):
            return cells.astype(object) if is_quantity(cells) else cells
        if cells.dtype == object and holds_dates(cells):
            return pd.to_datetime(cells, errors="coerce")
        return pd.to_numeric(cells) if cells.dtype == object and holds_numbers(cells) else cells

    def recorded(self, target: Hashable | pd.Series[Any]) -> Array:
        """Return the rows' true outcomes, as `recorded_of` does."""
        recorded: Array = recorded_of(self.model, target, self.new_rows)[self.places]
        return recorded

    def left_out(self) -> str:
        """Say how many rows the model refused, if any."""
        rows = "row is" if self.refused == 1 else "rows are"
        return f"{self.refused:,} {rows} left out, which the model refuses." if self.refused else ""


def recorded_of(model: LoadedModel, target: Any, new_rows: pd.DataFrame | None = None) -> Array:
    """Return the true outcome of each of the table's rows, or of the new ones, by `as_labels`."""
    index = (model.inputs if new_rows is None else new_rows).index
    if not pd.api.types.is_list_like(target):
        return as_labels(model, _column(model, str(target), new_rows))
    if not isinstance(target, pd.Series):
        if np.shape(target) != index.shape:
            raise QuestionError(
                f"target is a column's name, or {len(index):,} outcomes, one a row."
            )
        target = pd.Series(list(target), index)
    if not (target.index.equals(index) or target.index.is_unique):
        raise QuestionError("The target's index must name each row once, or be the table's.")
    return as_labels(model, target if target.index.equals(index) else target.reindex(index))


def _column(model: LoadedModel, name: str, new_rows: pd.DataFrame | None) -> pd.Series[Any]:
    for group, flags in model.one_hot.items():
        if name in map(str, flags):
            raise QuestionError(f"{name!r} is one of the values of {group!r}. Name that.")
    names = [*map(str, model.arguments["data"] if new_rows is None else new_rows), *model.one_hot]
    if name not in names:
        raise QuestionError(f"The table has no column {name!r}.{near(name, names)}")
    return (
        model.rulebook.reader.cells(name) if new_rows is None else cells_of(model, new_rows, name)
    )


def as_labels(model: LoadedModel, cells: pd.Series[Any]) -> Array:
    """Spell recorded outcomes as the model does, with None for an empty one.

    A number counts as its side of any line.

    Raises
    ------
    QuestionError
        If they are not the model's labels, or its words for them.
    """
    model.require_labels()
    if model.line and holds_numbers(cells):
        numbers = pd.to_numeric(cells).to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isnan(numbers), np.array(None), model.classifier.labels_of(numbers))
    codes, distinct = pd.factorize(cells)
    values, classes = [plain(value) for value in distinct], model.classes
    alike = {files.fold(model.outcomes.words(label)): label for label in classes}
    alike |= {files.fold(label): label for label in classes}
    found = [
        classes[classes.index(v)] if v in classes else alike.get(files.fold(v)) for v in values
    ]
    unknown = [value for value, label in zip(values, found, strict=True) if label is None]
    # A function lists no labels, so may have one that it never gave: the only other of two.
    if unknown and (model.lists_classes or len(values) != 2 or len(unknown) + len(classes) != 2):
        raise QuestionError(
            f"The true outcomes in {cells.name or 'the target'!r} hold {unknown[0]!r}, and the "
            f"model says only {listed([*map(repr, classes)], 'or')}."
        )
    labels = [value if label is None else label for value, label in zip(values, found, strict=True)]
    spelled: Array = np.array([*labels, None], dtype=object)[codes]
    return spelled


class Favourable(NamedTuple):
    """The label that people want. `evidence` is empty unless it had to be assumed."""

    label: Any
    evidence: str = ""


def favourable_of(model: LoadedModel, target: Any = None) -> Favourable | None:
    """Return the rules' favourable label, or else one that the labels' words make plain."""
    if (stated := model.outcomes.favourable) is not None:
        found = model.outcomes.find(stated, model.classes)
        return Favourable(stated if found is None else found)
    name = getattr(target, "name", None) if pd.api.types.is_list_like(target) else target
    if name is None:
        guess = model.likely_favourable
    else:
        guess = likely_favourable(model.classes, model.outcomes, [name])
    return None if guess is None else Favourable(guess.favourable, guess.evidence)
