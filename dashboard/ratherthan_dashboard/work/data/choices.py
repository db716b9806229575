"""What a visitor has given and chosen. These values never change; a choice makes new ones."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

import pandas as pd

from ratherthan import Rules
from ratherthan.files import Kind, ValueMap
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


@dataclass(frozen=True, slots=True)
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
class TrainingRecord:
    """What a model that was trained here learnt from."""

    table: str  # its digest
    reading: ReadOptions
    target: str
    trained: Trained = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class GivenModel:
    """A loaded or trained model, or a scaler or encoder that goes before one."""

    name: str
    digest: str
    model: Any = field(compare=False, repr=False)
    training: TrainingRecord | None = None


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

    @property
    def training(self) -> TrainingRecord | None:
        """The model's training, if that was on this very table, read in this very way."""
        training = self.model.training if self.model else None
        if training and self.table and training.table == self.table.digest:
            return training if training.reading == self.reading else None
        return None
