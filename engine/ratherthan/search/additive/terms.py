"""Read what each column adds to each class's score in an additive model.

The scores are read through the pipeline's own `transform`. A column that acts linearly is held as
a straight line, under Gaussian naive Bayes as a parabola, and behind a binning as its bins, so its
domain may be of any size. Any other column is *listed*, with scores for every position.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.features import Shape
from ratherthan.models.forms import AdditiveScores, UnreadableError
from ratherthan.search.probe import Probe, monotone_starts
from ratherthan.tables.columns import Column
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.table import Row, Table

# Columns that follow no formula are listed value by value, up to these totals.
LARGEST_TABLE = 4_000_000
MOST_LISTED_SCORES = 24_000_000
# A short parabola is listed too, which keeps exact ties exact.
LISTED_PARABOLA = 256
SAMPLES_PER_NUMBER = 65


class Ruler:
    """Turns a column's values into *distances*, on a linear scale from 0 to `size - 1`.

    A line or parabola in the value is also one in the distance. A column with even steps needs no
    ruler, as its distances are its positions, unless the model rounds it to float32.
    """

    def __init__(self, column: Numbers, *, is_narrowed: bool = False) -> None:
        self._column, self.is_narrow = column, is_narrowed or column.stored == np.float32
        least, greatest = self._received(column.numbers(np.array([0, column.size - 1])))
        self.origin, self.unit = least, (greatest - least) / (column.size - 1) or 1.0

    def distances(self, numbers: Any) -> Any:
        return (self._received(numbers) - self.origin) / self.unit

    def at(self, positions: Ints) -> Floats:
        return np.asarray(self.distances(self._column.numbers(positions)))

    def offsets(self, distances: Floats) -> Floats:
        """Return where distances lie among the positions."""
        offset = self._column.domain.offset
        return np.array([offset(self.origin + each * self.unit) for each in distances])

    def bends(self) -> tuple[Ints, Floats]:
        """Return positions between which the numbers rise in a straight line, and their numbers."""
        positions = self._column.domain.bends()
        return positions, self._column.numbers(positions)

    def _received(self, numbers: Any) -> Any:
        """Round numbers as the model does on receiving them."""
        return np.asarray(numbers, np.float32).astype(float) if self.is_narrow else numbers


@dataclass(frozen=True, slots=True)
class Term:
    """One column's class scores, given at some positions, the *knots*.

    The knots are all its positions; or a straight line's ends; or a parabola's ends and `middle`;
    or, those at which its `bins` start.
    A line or parabola is a function of the position or, where there is a `ruler`, of the distance.
    """

    knots: Floats
    size: int
    middle: int = 0
    ruler: Ruler | None = None
    bins: Ints | None = None

    @property
    def is_listed(self) -> bool:
        return len(self.knots) == self.size

    @property
    def has_formula(self) -> bool:
        return not self.is_listed and self.bins is None

    def distances(self, positions: Ints) -> Array:
        return positions if self.ruler is None else self.ruler.at(positions)

    def formula(self) -> Floats:
        """Return each class's slope at distance 0, then its curve. Zeros without a formula."""
        if not self.has_formula:
            return np.zeros((2, self.knots.shape[1]))
        last, (first, *_, final) = self.size - 1, self.knots
        chord = (final - first) / last
        if len(self.knots) == 2:
            return np.array([chord, np.zeros_like(chord)])
        (middle,) = self.distances(np.array([self.middle]))
        curve = (chord - (self.knots[1] - first) / middle) / (last - middle)
        return np.array([chord - curve * last, curve])

    def at(self, positions: Ints) -> Floats:
        """Return a row of class scores for each position."""
        if self.is_listed:
            return self.knots[positions]
        if self.bins is not None:
            return self.knots[self.bins.searchsorted(positions, "right") - 1]
        (slope, curve), distances = self.formula(), self.distances(positions)[:, None]
        return np.asarray(self.knots[0] + (slope + curve * distances) * distances)

    def bounds(self) -> Ints:
        """Return where each stretch on which every margin is monotone starts, and the size."""
        if self.bins is not None:
            return np.append(self.bins, self.size)
        if self.is_listed:
            pairs = combinations(self.knots.T, 2)
            starts = [monotone_starts((first - second)[:, None]) for first, second in pairs]
        else:
            slopes, curves = (np.subtract.outer(part, part) for part in self.formula())
            turns = (-slopes[curves > 0] / (2 * curves[curves > 0])).clip(0, self.size)
            if self.ruler is not None:
                turns = self.ruler.offsets(turns).clip(min=0)
            starts = [np.ceil(turns).astype(np.int64)]
        return np.unique(np.concatenate([[0, self.size], *starts]))


class TermReader:
    """Splits an additive model's scores among the user's columns."""

    def __init__(self, form: AdditiveScores, classifier: Classifier, table: Table) -> None:
        self._form, self._classifier, self._table = form, classifier, table
        sources = classifier.encoding.sources()
        self._features = [np.flatnonzero(sources == index) for index in range(len(table.columns))]

    def influential(self) -> list[int]:
        """List the columns that weigh differently in some two classes."""
        pairs = enumerate(zip(self._table.columns, self._features, strict=True))
        return [i for i, (column, own) in pairs if column.size and self._form.matters[own].any()]

    def scores(self, positions: Ints, row: Row | None) -> Floats:
        """Return one point's scores by column and class. KEEP takes `row`'s value, or a blank."""
        encoded = self._classifier.encode(self._table.frame(positions[None], row))
        return np.concatenate([self._form.added(encoded[:, own], own) for own in self._features])

    def terms(self) -> list[Term]:
        """Read every column.

        Raises
        ------
        UnreadableError
            If the columns that follow no formula are too large to list.
        """
        columns, table = self._table.columns, self._table
        probe = Probe(
            columns,
            lambda points: self._classifier.encode(table.frame(points)),
            self._classifier.encoding.features(),
        )
        bins = self._bins(probe)
        axes = self._axes(bins)
        knots = [np.empty((len(axis), len(self._form.decision.base))) for axis in axes]
        for indices, encoded in probe.side_by_side(dict(enumerate(axes))):
            for scores, own in zip(knots, self._features, strict=True):
                part = scores[indices[0] : indices[-1] + 1]
                part[:] = self._form.added(encoded[: len(part), own], own)
        for column, scores in zip(columns, knots, strict=True):
            if not np.isfinite(scores).all():
                raise UnreadableError(f"some values of {column.name!r} have no score")
        narrowed = {each.column for each in self._classifier.encoding.features() if each.is_narrow}
        return [
            Term(scores, column.size, bins=axis)
            if index in bins
            else _term(scores, axis, column, is_narrowed=index in narrowed)
            for index, (scores, axis, column) in enumerate(zip(knots, axes, columns, strict=True))
        ]

    def _bins(self, probe: Probe) -> dict[int, Ints]:
        """Return where the bins start, for each number that acts only through its bin."""
        features, bins = self._classifier.encoding.features(), {}
        for index in self.influential():
            own = self._features[index]
            is_binned = np.array(
                [
                    features[i].shape == Shape.BINNED and not features[i].may_be_undefined
                    for i in own
                ]
            )
            if self._table.columns[index].is_numeric and is_binned[self._form.matters[own]].all():
                bins[index] = probe.stretches(index, own[is_binned])
        return bins

    def _axes(self, bins: dict[int, Ints]) -> list[Ints]:
        """Return the positions of each column's knots."""
        columns, features = self._table.columns, self._classifier.encoding.features()
        nonlinear = {
            feature.column
            for feature, matters in zip(features, self._form.matters, strict=True)
            if matters and (feature.shape != Shape.STRAIGHT or feature.markers)
        }
        form = self._form
        if form.is_linear:
            listed_up_to = 0.0
        elif form.is_quadratic:
            listed_up_to = LISTED_PARABOLA
        else:
            listed_up_to = math.inf
        listed = {
            index
            for index in self.influential()
            if index in nonlinear
            or not _is_finite(columns[index])
            or columns[index].size <= listed_up_to
        }.difference(bins)
        sizes = [columns[index].size for index in listed]
        scores = sum(sizes) * len(self._form.decision.base)
        if scores > MOST_LISTED_SCORES or max(sizes, default=0) > LARGEST_TABLE:
            largest = max((columns[index] for index in sorted(listed)), key=lambda each: each.size)
            raise UnreadableError(
                f"{largest.name!r} has {largest.size:,} values that do not act in a line, "
                "too many to list"
            )
        axes = []
        for index, column in enumerate(columns):
            if index in bins:
                axes.append(bins[index])
            elif index in listed or column.size <= (3 if form.is_quadratic else 2):
                axes.append(np.arange(column.size))
            elif form.is_quadratic:
                axes.append(np.array([0, _middle(column), column.size - 1]))
            else:
                axes.append(np.array([0, column.size - 1]))
        return axes


def _middle(column: Column) -> int:
    """Put a parabola's third knot among the real values, where its rounding matters most."""
    last = column.size - 1
    inside = column.seen[(column.seen > 0) & (column.seen < last)]
    if not (len(inside) and isinstance(column, Numbers) and _is_finite(column)):
        return last // 2
    real = np.quantile(inside, [0.1, 0.5, 0.9], method="nearest")
    return int(real[np.abs(Ruler(column).at(real) - last / 2).argmin()])


def _is_finite(column: Column) -> bool:
    """Say whether a column holds finite numbers, on which a formula can stand."""
    if not isinstance(column, Numbers):
        return False
    return math.isfinite(column.value(column.size - 1) - column.value(0))


def _term(knots: Floats, axis: Ints, column: Column, *, is_narrowed: bool) -> Term:
    if len(knots) == column.size:
        return Term(knots, column.size)
    ruler = None
    if isinstance(column, Numbers) and _is_finite(column):
        ruler = Ruler(column, is_narrowed=is_narrowed)
        ruler = None if column.has_even_steps and not ruler.is_narrow else ruler
    return Term(knots, column.size, int(axis[1]), ruler)


def samples(column: Column, *, whole: bool) -> Ints:
    """Return evenly spread positions, the ends included; with `whole`, every category."""
    if whole and not column.is_numeric:
        return np.arange(column.size)
    count = min(column.size, SAMPLES_PER_NUMBER)
    return np.array([(column.size - 1) * i // max(count - 1, 1) for i in range(count)], np.int64)


def corners_of(bounds: Ints) -> Ints:
    """Return the ends of a column's monotone stretches, where its extremes lie."""
    return np.union1d(bounds[:-1], bounds[1:] - 1)
