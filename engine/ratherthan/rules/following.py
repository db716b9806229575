"""Let links and causes follow a change, in many versions of one row or in many rows at once."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.language import Lookup, evaluate_arrays
from ratherthan.rules.book import Effect, Follower, RuleBook
from ratherthan.tables.columns import KEEP
from ratherthan.tables.numeric import Computed

# For each follower that any version may move: its values, and the versions that recompute it.
Followed = dict[Follower, tuple[Floats, Bools]]


class Following:
    """`own` has the code in each column that the rules read: one for a row, or an array."""

    def __init__(self, book: RuleBook, own: Mapping[str, Any]) -> None:
        self.book, self.reader, self.own = book, book.reader, own
        self._columns = book.table.columns

    @cached_property
    def starts(self) -> dict[str, tuple[Ints, Floats]]:
        """Where each caused column starts from, as its equation gives it."""
        return {effect.name: effect.equation.start(self.own) for effect in self.book.effects}

    def recompute(
        self,
        values: dict[Any, Any],
        moved: Mapping[int, Bools],
        shape: Any,
        held: Mapping[str, Any] | None = None,
    ) -> Followed:
        """Recompute the followers in `values`, in place, after the direct changes in `moved`.

        A follower keeps its own value in the versions where it is `held`.
        """
        followed: Followed = {}
        for follower in self.book.followers:
            if not (sources := follower.sources.intersection(moved)):
                continue
            name, own = follower.name, self.own[follower.name]
            is_recomputed = np.zeros(shape, dtype=bool)
            if isinstance(follower, Effect):
                result = follower.equation.value(self.own, values, self.starts[name])
                is_overridden = moved.get(follower.column, np.False_)
                is_recomputed |= differ(result, own) & ~is_overridden
            else:
                result = evaluate_arrays(follower.formula, values)
                for source in sources:
                    is_recomputed |= moved[source]
                is_recomputed &= ~(np.isnan(own) & np.isnan(result))
            if held and name in held:
                is_recomputed &= np.logical_not(held[name])
            values[name] = result = np.where(is_recomputed, result, values[name])
            values[Lookup("changed", name)] = differ(result, own)
            followed[follower] = result, is_recomputed
        return followed

    def place(self, index: int, values: Floats) -> Ints:
        """Return the positions of a linked column's coded values; KEEP for no category."""
        column = self._columns[index]
        if isinstance(column, Computed):
            return column.place(values)
        flat = values.ravel()
        return self.reader.categories_within(index, flat, flat)[0].reshape(values.shape)

    def positions(self, follower: Follower, values: Floats) -> Ints:
        """Return the positions of the values that a follower in the table takes."""
        if isinstance(follower, Effect):
            return follower.equation.axis.places(values)
        assert follower.column is not None
        return self.place(follower.column, values)

    def is_possible(self, follower: Follower, values: Floats) -> Bools:
        """Say which values a link may take: none that is empty, and no unknown category."""
        if follower.column is None or self._columns[follower.column].is_numeric:
            return np.asarray(~np.isnan(values))
        return np.asarray(self.positions(follower, values) != KEEP)

    def filled(self, frame: pd.DataFrame, followed: Followed) -> pd.DataFrame:
        """Write the followers into a frame. A link has its exact value, not the nearest."""
        for follower, (values, is_recomputed) in followed.items():
            if follower.column is None:
                continue
            column = self._columns[follower.column]
            if isinstance(column, Computed):
                cells = np.where(is_recomputed, values, self.own[follower.name])
                frame[column.key] = pd.Series(cells.astype(column.dtype)).set_axis(frame.index)
            elif is_recomputed.any():
                positions = np.maximum(self.positions(follower, values), 0)
                new = pd.Series(column.cells(positions, None)).set_axis(frame.index)
                frame[column.key] = _where(is_recomputed, new, frame[column.key])
        return frame


def differ(values: Floats, own: Any) -> Bools:
    """Say which codes are not the row's own."""
    return np.asarray((values != own) & ~(np.isnan(values) & np.isnan(own)))


def _where(chosen: Bools, new: "pd.Series[Any]", old: "pd.Series[Any]") -> "pd.Series[Any]":
    """Merge two columns, in a type that holds both."""
    both = pd.concat([old, new], ignore_index=True)
    return both.take(np.arange(len(old)) + len(old) * chosen).set_axis(old.index)
