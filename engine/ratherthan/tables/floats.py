"""Turn the positions of many float columns into values at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.tables.columns import KEEP, Column, Numbers


class FloatBlock:
    """A table's float64 columns. pandas, and most models, pay for each array that a frame holds."""

    def __init__(self, columns: Sequence[Column]) -> None:
        floats = {
            index: column
            for index, column in enumerate(columns)
            if type(column) is Numbers and column.dtype == np.float64
        }
        self.places = list(floats)
        self.others = [index for index in range(len(columns)) if index not in floats]
        self._keys = pd.Series(dict.fromkeys(column.key for column in columns)).index
        self._order = np.argsort(self.places + self.others)
        self._first_steps = np.array([column.first_step for column in floats.values()], np.int64)
        decimals = [column.decimals for column in floats.values()]
        # As `Numbers.numbers`: one of the two is always 1.
        self._divisors = np.array([10.0 ** max(each, 0) for each in decimals])
        self._factors = np.array([10.0 ** max(-each, 0) for each in decimals])

    def frame(self, points: Ints, own: Sequence[Any], others: list[Any]) -> pd.DataFrame:
        """Build whole rows, given the cells of the `others`. KEEP takes the `own` value."""
        positions = points[:, self.places]
        values = (positions + self._first_steps) / self._divisors
        values *= self._factors
        kept = np.array([own[index] for index in self.places], dtype=np.float64)
        np.copyto(values, kept, where=positions == KEEP)
        frame = pd.DataFrame(values, copy=False)
        if others:
            rest = pd.DataFrame(dict(enumerate(others)), copy=False)
            frame = pd.concat([frame, rest], axis=1, ignore_index=True).take(self._order, axis=1)
        frame.columns = self._keys.copy()
        return frame
