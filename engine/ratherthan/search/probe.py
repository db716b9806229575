"""Find out how a pipeline encodes a column's values, by running it on chosen ones.

Each feature that the estimator sees depends on one column. So one frame can try different values
in all columns at once, and the pipeline is called far less often.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.features import Feature, Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.tables.columns import Column, Ordered

# Turns points, which hold a position for every column, into the features that the estimator sees.
Encode = Callable[[Ints], Floats]

# Encoded frames are dense, so wide ones are built a few rows at a time.
ENCODED_CELLS = 4_000_000
# A step of unknown shape is tried on every value of a column, up to this many.
MOST_TRIED = 250_000


class Probe:
    """Encodes chosen positions, with all columns side by side in one frame."""

    def __init__(self, columns: list[Column], encode: Encode, features: Sequence[Feature]) -> None:
        self._columns, self._encode, self._features = columns, encode, features
        self._filler = np.array([column.ordinary for column in columns], np.int64)
        self._batch_size = max(ENCODED_CELLS // max(len(features), len(columns)), 1)

    def __call__(self, columns: Ints, positions: Ints, features: Ints) -> Floats:
        """Return each of `features` with its column at the given position. `columns` ascend."""
        rows = np.arange(len(columns)) - np.searchsorted(columns, columns)
        values = np.empty(len(columns))
        for begin in range(0, rows.max(initial=-1) + 1, self._batch_size):
            part = np.flatnonzero((rows >= begin) & (rows < begin + self._batch_size))
            points = np.tile(self._filler, (rows[part].max() + 1 - begin, 1))
            points[rows[part] - begin, columns[part]] = positions[part]
            values[part] = self._encode(points)[rows[part] - begin, features[part]]
        return values

    def interpolate(self, columns: Ints, low: Ints, high: Ints, shares: Floats) -> Ints:
        """Return the positions whose values lie these shares of the way from `low` to `high`."""
        shares = np.clip(np.nan_to_num(shares), 0, 1)
        positions = np.floor(low + shares * (high - low)).astype(np.int64)
        for index in np.unique(columns).tolist():
            column, its = self._columns[index], columns == index
            if isinstance(column, Ordered) and not column.has_even_steps:
                below, above = low[its], high[its] + 1
                least, greatest = column.numbers(below), column.numbers(above - 1)
                wanted = least + shares[its] * (greatest - least)
                while (above - below > 1).any():
                    middle = (below + above) // 2
                    is_under = column.numbers(middle) <= wanted
                    below = np.where(is_under, middle, below)
                    above = np.where(is_under, above, middle)
                positions[its] = below
        return positions

    def side_by_side(self, axes: dict[int, Ints]) -> Iterator[tuple[Ints, Floats]]:
        """Encode each column's axis of positions. Yield batches of indices, and their rows.

        Row `i` has every column at entry `i` of its axis, or at an ordinary value past its end.
        """
        count = max(map(len, axes.values()), default=0)
        for begin in range(0, count, self._batch_size):
            indices = np.arange(begin, min(begin + self._batch_size, count))
            points = np.tile(self._filler, (len(indices), 1))
            for column, axis in axes.items():
                part = axis[begin : begin + self._batch_size]
                points[: len(part), column] = part
            yield indices, self._encode(points)

    def stretches(self, index: int, tested: Ints) -> Ints:
        """Return the first position of each stretch on which the `tested` features are monotone.

        Raises
        ------
        UnreadableError
            If only trying every value would tell, and there are too many.
        """
        column, features = self._columns[index], [self._features[each] for each in tested]
        assert isinstance(column, Ordered)
        offsets = {math.floor(column.offset(at)) for each in features for at in each.markers}
        around = {offset + step for offset in offsets for step in range(3)}
        starts = np.array(sorted({0} | {at for at in around if 0 < at < column.size}), np.int64)
        shapes = {feature.shape for feature in features}
        if Shape.ANY not in shapes and any(feature.may_be_undefined for feature in features):
            ends = np.concatenate([starts, np.append(starts[1:], column.size) - 1])
            if np.isnan(self._along(index, ends, tested)).any():
                shapes.add(Shape.ANY)
        if Shape.ANY in shapes:
            if column.size > MOST_TRIED:
                raise UnreadableError(
                    f"{column.name!r} has {column.size:,} values, too many to try each "
                    "through a step of unknown shape"
                )
            return monotone_starts(self._along(index, np.arange(column.size), tested))
        return self._bins(index, starts) if Shape.BINNED in shapes else starts

    def _bins(self, index: int, starts: Ints) -> Ints:
        """Halve stretches until both ends of each are in one bin."""
        wanted = (index, Shape.BINNED)
        binned = np.flatnonzero([(each.column, each.shape) == wanted for each in self._features])
        low, high = starts, np.append(starts[1:], self._columns[index].size) - 1
        while len(low):
            first, last = np.split(self._along(index, np.concatenate([low, high]), binned), 2)
            low, high = (end[(first != last).any(axis=1) & (low < high)] for end in (low, high))
            starts = np.union1d(starts, high[high - low == 1])
            low, high = (end[high - low > 1] for end in (low, high))
            middle = (low + high) // 2
            low, high = np.concatenate([low, middle]), np.concatenate([middle, high])
        return starts

    def _along(self, index: int, positions: Ints, features: Ints) -> Floats:
        """Return some features at each of one column's positions."""
        parts = self.side_by_side({index: positions})
        return np.concatenate([encoded[:, features] for _, encoded in parts])


def monotone_starts(values: Floats) -> Ints:
    """Return the first row of each stretch on which every column of `values` is monotone or NaN."""
    starts = [np.zeros(1, np.int64)]
    for series in values.T:
        rises = series[1:] > series[:-1]
        moves = np.flatnonzero(rises | (series[1:] < series[:-1]))
        starts.append(moves[1:][np.diff(rises[moves])] + 1)
        starts.append(np.flatnonzero(np.diff(np.isnan(series))) + 1)
    return np.unique(np.concatenate(starts))
