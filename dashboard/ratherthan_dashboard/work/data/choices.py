"""A table, a model and how to read them, as a visitor, the command line or `show` gave them.

These values never change; a choice makes new ones.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ratherthan import Rules
from ratherthan.files import Kind, ValueMap
from ratherthan.fingerprints import digest

if TYPE_CHECKING:
    from ratherthan.training import Trained


class Auto(Enum):
    """Marks a choice that is left to the reader's suggestion, where None means no column."""

    AUTO = "auto"


@dataclass(frozen=True, slots=True)
class GivenTable:
    """An upload's bytes, a path from the command line, or a frame from Python."""

    name: str
    digest: str
    content: bytes | Path | pd.DataFrame = field(compare=False, repr=False)

    @classmethod
    def at_launch(cls, source: Path | pd.DataFrame) -> Self:
        """Name the one table that the dashboard starts on, without reading it."""
        if isinstance(source, Path):
            return cls(source.name, digest("launch", source.absolute()), source.absolute())
        return cls("Your DataFrame", digest("launch"), source)


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_table`. None is detected."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    day_first: bool | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    mapping: ValueMap | None = None  # only for an uploaded model


@dataclass(frozen=True, slots=True)
class Recipe:
    """How to train a model. The same recipe on the same table gives the same model."""

    kind: str
    target: str
    left_out: list[str]


@dataclass(frozen=True, slots=True)
class TrainingRecord:
    """What a model that was trained here learnt from."""

    table: str  # its digest
    reading: ReadOptions
    recipe: Recipe
    trained: "Trained" = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class GivenModel:
    """A loaded or trained model, or a scaler or encoder that goes before one."""

    name: str
    digest: str
    model: Any = field(compare=False, repr=False)
    training: TrainingRecord | None = None
    size: int = 0  # an upload's, in bytes
    caps: Mapping[str, Any] = field(default_factory=dict)  # `Explainer`'s, on the rows that it gets

    @classmethod
    def at_launch(cls, model: Any, name: str = "", *place: int, **caps: int | None) -> Self:
        """Name the model that the dashboard starts on, or with a `place` one of its steps."""
        name = name or model_title(model)
        given = {key: rows for key, rows in caps.items() if rows is not None}
        return cls(name, digest("launch", *place, name), model, caps=given)


@dataclass(frozen=True, slots=True)
class UploadChoices:
    """Everything on the Data page but the threshold. Equal setups give equal answers."""

    table: GivenTable | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    target: str | Auto | None = Auto.AUTO
    id_column: str | Auto | None = Auto.AUTO
    rules: Rules = field(default_factory=Rules)
    model: GivenModel | None = None
    features: tuple[Hashable, ...] | None = None
    one_hot: Mapping[str, Sequence[Hashable]] | None = None
    steps: tuple[GivenModel, ...] = ()  # in the order in which they are applied
    classes: tuple[Any, ...] | None = None  # a label for each of the model's codes
    # Rows to explain beside the table, which is then their reference, and how to read them.
    new_rows: GivenTable | None = None
    new_reading: ReadOptions = field(default_factory=ReadOptions)

    @property
    def training(self) -> TrainingRecord | None:
        """The model's training, if that was on this very table, read in this very way."""
        training = self.model.training if self.model else None
        if training and self.table and training.table == self.table.digest:
            return training if training.reading == self.reading else None
        return None


def model_title(model: Any) -> str:
    """Call a model by its function or its class."""
    return str(getattr(model, "__name__", type(model).__name__))
