"""Turn the positions of many float columns into values at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.tables.columns import KEEP, Column, Numbers
from ratherthan.tables.domains import EvenSteps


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
        domains = [column.domain for column in floats.values()]
        self._uneven = {at: d for at, d in enumerate(domains) if not isinstance(d, EvenSteps)}
        self._first_steps = np.array([getattr(d, "first_step", 0) for d in domains], np.int64)
        self._divisors = np.array([getattr(d, "divisor", 1.0) for d in domains])

    def frame(self, points: Ints, own: Sequence[Any], others: list[Any]) -> pd.DataFrame:
        """Build whole rows, given the cells of the `others`. KEEP takes the `own` value."""
        positions = points[:, self.places]
        values = (positions + self._first_steps) / self._divisors
        moved = positions != KEEP
        for at in self._uneven.keys() & np.flatnonzero(moved.any(axis=0)).tolist():
            values[moved[:, at], at] = self._uneven[at].numbers(positions[moved[:, at], at])
        kept = np.array([own[index] for index in self.places], dtype=np.float64)
        np.copyto(values, kept, where=~moved)
        frame = pd.DataFrame(values, copy=False)
        if others:
            rest = pd.DataFrame(dict(enumerate(others)), copy=False)
            frame = pd.concat([frame, rest], axis=1, ignore_index=True).take(self._order, axis=1)
        frame.columns = self._keys.copy()
        return frame
