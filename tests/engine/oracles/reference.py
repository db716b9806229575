"""The definitions, by brute force: ask the model about every point of the domain.

Nothing here comes from the engine, so that the two can disagree.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce

import numpy as np
import pandas as pd


def domain(cells, categorical):
    """List the categories in the data, or every number in its range at its own precision."""
    filled = cells.dropna().tolist()
    if categorical:
        return sorted(set(filled))
    numbers = [Decimal(str(number)).normalize() for number in cells.dropna().to_numpy()]
    scale = 10 ** max(0, *(-number.as_tuple().exponent for number in numbers))
    steps = range(int(min(numbers) * scale), int(max(numbers) * scale) + 1)
    return list(steps) if scale == 1 else [step / scale for step in steps]


def shares(cells, values):
    """Give each value its share of the column's non-empty cells."""
    counts = cells.dropna().value_counts(normalize=True)
    if pd.api.types.is_float_dtype(cells):
        counts.index = [float(str(number)) for number in counts.index.to_numpy()]
    counts = counts.to_dict()
    return np.array([counts.get(value, 0.0) for value in values])


@dataclass(frozen=True)
class Axis:
    """A column's domain, followed by the row's own value if the domain lacks it."""

    name: str
    categorical: bool
    domain: list
    values: list
    own: int
    shares: np.ndarray
    weights: np.ndarray
    codes: tuple = ()

    @property
    def actual(self):
        return self.values[self.own]


def _axis(cells, own, categorical, weights, listed, codes):
    cells = cells[~cells.isin(codes)]
    listed = listed or domain(cells, categorical)
    own = None if pd.isna(own) else own
    own = float(str(own)) if isinstance(own, np.float32) else own  # as it is written
    values = listed if own in listed else [*listed, own]
    by_rows = weighed = shares(cells, values)
    if weights is not None:
        weighed = np.array([weights.get(value, 0) for value in values], dtype=float)
        weighed /= weighed.sum() or 1
    at = values.index(own)
    return Axis(str(cells.name), categorical, listed, values, at, by_rows, weighed, codes)


def _typed(values, cells):
    """Hold values in the column's own type, where that type can hold them."""
    blank = next(iter(cells[cells.isna()]), np.nan)
    loose = pd.Series([blank if value is None else value for value in values], dtype=object)
    if cells.dtype == object:
        return loose
    if pd.api.types.is_float_dtype(cells) or all(
        value in cells.array for value in values if value is not None or not cells.hasnans
    ):
        return loose.astype(cells.dtype)
    return loose.mask(loose.isna(), np.nan).infer_objects()


@dataclass
class Laws:
    """Rules as plain functions of the new values and the old ones.

    A link is its name, the columns that set it off, and its formula.
    """

    bans: list = field(default_factory=list)
    links: list = field(default_factory=list)
    domains: dict = field(default_factory=dict)
    costs: dict = field(default_factory=dict)
    codes: dict = field(default_factory=dict)

    def apply(self, frame, moved, own):
        """Recompute the links in `frame`, and say which of its rows are allowed."""
        banned = np.zeros(len(frame), dtype=bool)
        for name, sources, formula in self.links:
            set_off = np.any([moved[source] for source in sources], axis=0)
            values = pd.Series(formula(frame, own)).replace([np.inf, -np.inf], np.nan)
            is_empty = values.isna().to_numpy()
            banned |= moved[name] | (set_off & is_empty & (own[name] is not None))
            frame[name] = values.where(set_off & ~is_empty, frame[name])
        for ban in self.bans:
            banned |= np.asarray(ban(frame, own))
        return ~banned


class Grid:
    """The model's label for every version of one row, and whether `laws` allow that version."""

    def __init__(self, predict, data, row, categorical=(), weights=None, laws=None):
        self.laws, weights = laws or Laws(), weights or {}
        domains, codes = self.laws.domains, self.laws.codes
        self.axes = [
            _axis(
                data[k], row[k], k in categorical, weights.get(k), domains.get(k), codes.get(k, ())
            )
            for k in data
        ]
        shape = [len(axis.values) for axis in self.axes]
        points = np.indices(shape).reshape(len(shape), -1)
        frame = pd.DataFrame(
            {
                key: _typed(axis.values, data[key]).take(places).reset_index(drop=True)
                for key, axis, places in zip(data, self.axes, points, strict=True)
            }
        )
        moved = {a.name: places != a.own for a, places in zip(self.axes, points, strict=True)}
        own = {axis.name: axis.actual for axis in self.axes}
        self.frame, self.allowed = frame, self.laws.apply(frame, moved, own).reshape(shape)
        codes, classes = pd.factorize(np.asarray(predict(frame)))
        self.codes, self.classes = codes.reshape(shape), classes.tolist()
        self.own = tuple(axis.own for axis in self.axes)
        self.fact = self.classes[self.codes[self.own]]
        self.names = [axis.name for axis in self.axes]
        # One bit for each column in which a version differs from the row.
        bits = [(np.arange(len(a.values)) != a.own) << i for i, a in enumerate(self.axes)]
        self.changed = reduce(np.add.outer, bits)
        self.distance = reduce(np.add.outer, [(each > 0) * 1 for each in bits])

    def axis(self, name):
        return self.axes[self.names.index(name)]

    def point(self, changes):
        """Index the version with these changes. A value outside the domain is an error."""
        return tuple(
            axis.domain.index(changes[axis.name]) if axis.name in changes else axis.own
            for axis in self.axes
        )

    def label(self, changes):
        return self.classes[self.codes[self.point(changes)]]


@dataclass(frozen=True)
class Scores:
    """A column's scores, and the changes (its own included) behind each; None if there are none."""

    x_resp: float
    counter: float
    resp: float
    x_resp_changes: int | None
    resp_changes: int | None


class Truth:
    """The right answer to "why the fact rather than `foil`?". A tuple is any of its labels."""

    def __init__(self, grid, foil=None):
        self.grid, self.foil = grid, foil
        self.foils = foil if isinstance(foil, tuple) else (foil,)
        sought = [x != grid.fact if foil is None else x in self.foils for x in grid.classes]
        self.hits = np.array(sought)[grid.codes] & grid.allowed
        self.minimal_sets = self._minimal_sets()
        self.scores = {name: self._scores(index) for index, name in enumerate(grid.names)}

    def line(self, changes, name):
        """Say which of one column's values give the foil, after the other changes."""
        point = list(self.grid.point(changes))
        point[self.grid.names.index(name)] = slice(None)
        return self.hits[tuple(point)]

    def share(self, changes, name):
        """Weigh the values of one column that give the foil, among those that are allowed."""
        point = list(self.grid.point(changes))
        point[self.grid.names.index(name)] = slice(None)
        weights = self.grid.axis(name).weights * self.grid.allowed[tuple(point)]
        return float(self.hits[tuple(point)] @ weights / (weights.sum() or 1))

    def _minimal_sets(self):
        """List the minimal sets of columns, by size and then in the model's order."""
        left, found = np.unique(self.grid.changed[self.hits]), []
        while len(left):
            least = left[0]  # a proper subset would be a smaller number
            found.append([index for index in range(len(self.grid.names)) if least >> index & 1])
            left = left[left & least != least]
        found.sort(key=lambda columns: (len(columns), columns))
        return [tuple(self.grid.names[index] for index in columns) for columns in found]

    def _scores(self, index):
        axis = self.grid.axes[index]
        lines = np.moveaxis(self.hits, index, -1).reshape(-1, len(axis.values))
        sizes = self.grid.distance.take(axis.own, index).ravel()
        allowed = np.moveaxis(self.grid.allowed, index, -1).reshape(lines.shape)
        tips = allowed[:, axis.own] & ~lines[:, axis.own] & lines.any(axis=1)
        share = lines @ axis.weights / np.maximum(allowed @ axis.weights, 1e-300)
        weighty = tips & (share > 0)
        x_changes = int(sizes[tips].min()) + 1 if tips.any() else None
        changes = int(sizes[weighty].min()) + 1 if weighty.any() else None
        return Scores(
            x_resp=1 / x_changes if x_changes else 0.0,
            counter=self.share({}, axis.name),
            resp=float(share[weighty & (sizes == changes - 1)].max()) / changes if changes else 0.0,
            x_resp_changes=x_changes,
            resp_changes=changes,
        )
