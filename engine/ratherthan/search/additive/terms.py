"""What each column adds to each class's score, read through the model's own encoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import LinearScores, UnreadableError
from ratherthan.tables.columns import KEEP, Column
from ratherthan.tables.table import Row, Table

LARGEST_TABLE = 10_000
SAMPLES_A_NUMBER = 65
CELLS_A_CALL = 4_000_000


@dataclass(frozen=True, slots=True)
class Term:
    """One column's class scores: a line for every position, or for the ends of a straight line."""

    knots: Floats
    size: int

    @property
    def is_straight(self) -> bool:
        return len(self.knots) < self.size

    def at(self, positions: Ints) -> Floats:
        """Return a line of class scores for each position."""
        if not self.is_straight:
            return self.knots[positions]
        slopes = (self.knots[1] - self.knots[0]) / (self.size - 1)
        return np.asarray(self.knots[0] + positions[:, None] * slopes)


class TermReader:
    """Splits a linear model's scores among the user's columns."""

    def __init__(self, form: LinearScores, classifier: Classifier, table: Table) -> None:
        self._classifier, self._table = classifier, table
        self._coefficients = form.coefficients
        sources = classifier.encoding.sources()
        if len(sources) != len(form.coefficients):
            raise UnreadableError("its features cannot be traced to the table's columns")
        self._features = [np.flatnonzero(sources == index) for index in range(len(table.columns))]

    def influential(self) -> list[int]:
        """List the columns that weigh differently in some two classes."""
        differs = np.ptp(self._coefficients, axis=1) > 0
        pairs = zip(self._table.columns, self._features, strict=True)
        return [i for i, (column, own) in enumerate(pairs) if column.size and differs[own].any()]

    def scores(self, points: Ints, row: Row | None = None) -> Floats:
        """Return scores by point, column and class. KEEP takes `row`'s value, or a blank."""
        parts = []
        step = max(CELLS_A_CALL // max(len(self._coefficients), 1), 1)
        for low in range(0, len(points), step):
            encoded = self._classifier.encode(self._table.frame(points[low : low + step], row))
            added = [encoded[:, own] @ self._coefficients[own] for own in self._features]
            parts.append(np.stack(added, axis=1))
        return np.concatenate(parts)

    def terms(self) -> list[Term]:
        """Read every column.

        Raises
        ------
        UnreadableError
            If a column is neither a straight line nor small enough to list.
        """
        columns = self._table.columns
        used = set(self.influential())
        axes = [samples(column, whole=index in used) for index, column in enumerate(columns)]
        sampled = self.scores(side_by_side(axes))
        # Pipelines keep narrow floats narrow, and their rounding is not a bend.
        narrow = any(c.dtype.kind == "f" and getattr(c.dtype, "itemsize", 8) < 8 for c in columns)
        terms = []
        for index, (column, axis) in enumerate(zip(columns, axes, strict=True)):
            scores = sampled[: len(axis), index]
            term = Term(scores, column.size)
            if len(axis) > 2 and (column.is_numeric or index not in used):
                term = Term(scores[[0, -1]], column.size)
                slack = np.abs(scores).max() * (1e-5 if narrow else 1e-9)
                if np.abs(term.at(axis) - scores).max() > slack:
                    term = self._list(index)
            if not np.isfinite(term.knots).all():
                raise UnreadableError(f"some values of {column.name!r} have no score")
            terms.append(term)
        return terms

    def _list(self, index: int) -> Term:
        columns = self._table.columns
        axes = [np.arange(min(column.size, 1)) for column in columns]
        axes[index] = _every_position(columns[index])
        return Term(self.scores(side_by_side(axes))[:, index].copy(), columns[index].size)


def samples(column: Column, *, whole: bool) -> Ints:
    """Return evenly spread positions, the ends included; with `whole`, every category."""
    if whole and not column.is_numeric:
        return _every_position(column)
    count = min(column.size, SAMPLES_A_NUMBER)
    return np.array([(column.size - 1) * i // max(count - 1, 1) for i in range(count)], np.int64)


def side_by_side(axes: Sequence[Ints]) -> Ints:
    """Return points that go through every column's positions at once, repeating short ones."""
    count = max(1, *map(len, axes))
    return np.column_stack([np.resize(axis if len(axis) else [KEEP], count) for axis in axes])


def _every_position(column: Column) -> Ints:
    if column.size > LARGEST_TABLE:
        raise UnreadableError(f"{column.name!r} has too many values that do not act in a line")
    return np.arange(column.size)
