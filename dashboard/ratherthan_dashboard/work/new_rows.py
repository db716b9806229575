"""Rows to explain that are not in the table, and so add nothing to its domains or weights."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from ratherthan import Explainer
from ratherthan.audit import cells_of, inputs_of
from ratherthan.files import TableFile


@dataclass(frozen=True, slots=True, eq=False)
class NewRows:
    """A file of new rows. They are numbered on from the table's last row.

    `inputs` has the model's columns, as `Explainer.inputs` does.
    """

    file: TableFile
    data: pd.DataFrame
    inputs: pd.DataFrame
    ids: "pd.Series[Any] | None"

    @classmethod
    def beside(cls, explainer: Explainer, file: TableFile) -> Self:
        """Number a file's rows, or raise a `DataError` if the model or rules need other columns."""
        first = len(explainer.inputs)
        data = file.data.set_axis(pd.RangeIndex(first, first + len(file.data)))
        inputs_of(explainer, data)
        columns = explainer.columns.values()
        inputs = pd.DataFrame({each.key: cells_of(explainer, data, each.name) for each in columns})
        ids = None if file.id_column is None else data.rename(columns=str)[file.id_column]
        return cls(file, data, inputs, ids)

    @property
    def numbers(self) -> range:
        """The rows' numbers on the pages."""
        return range(self.data.index[0], self.data.index[-1] + 1)

    def cells(self, row: int) -> dict[Any, Any]:
        """Return a row's cells, each in its own column's type."""
        return {key: cells[row] for part in (self.data, self.inputs) for key, cells in part.items()}

    def names(self) -> "pd.Series[Any]":
        """Return each row's id, or else its place in the file."""
        places = pd.Series([f"new row {place}" for place in range(len(self.data))], self.data.index)
        return places if self.ids is None else self.ids.astype(object).fillna(places)

    def name(self, row: int) -> str:
        """Call a row by its id, or else by its place in the file."""
        if self.ids is None or pd.isna(self.ids[row]) is True:
            return f"new row {row - self.numbers.start}"
        return f"{row_noun(self.ids)} {self.ids[row]}".lstrip()


def row_noun(ids: "pd.Series[Any] | None") -> str:
    """Return the word before a row's id. An id that starts with a letter is a name by itself."""
    if ids is None or ids.name is None:
        return "row"
    return "" if all(str(each)[:1].isalpha() for each in ids.head(100).dropna()) else str(ids.name)
