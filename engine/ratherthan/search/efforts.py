"""What changes cost, and how a search for the cheapest stands."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.rules.book import RuleBook
from ratherthan.search.deadline import Deadline
from ratherthan.tables.columns import KEEP, Ordered
from ratherthan.tables.table import Row

# Each changed column costs about this much more, so ties go to fewer columns, then earlier ones.
TIE_BREAK = 1e-10
# A saving must be this share of the effort, which is above the rounding of its sum.
LEAST_SAVING = 1e-13


class Efforts:
    """The effort of each change to one row, times its column's cost, plus `per_column`."""

    def __init__(self, book: RuleBook, row: Row, per_column: float = 0.0) -> None:
        self.book = book
        self.columns, self.row, self._costs = book.table.columns, row, book.costs
        self._ranks = [c.own_rank(v) for c, v in zip(self.columns, row.values, strict=True)]
        tie_break = TIE_BREAK * min(book.costs[book.costs > 0], default=1.0)
        earlier_first = 1 + np.arange(len(self.columns)) / len(self.columns) / 8
        self._charges = per_column + tie_break * earlier_first

    def of(self, index: int, positions: Ints) -> Floats:
        """Price new positions of one column. The row's own is free."""
        steps = np.abs(self.columns[index].ranks(positions) - self._ranks[index])
        moved = (positions != KEEP) & (positions != self.row.positions[index])
        return np.asarray((steps * self._costs[index] + self._charges[index]) * moved)

    def total(self, points: Ints) -> Floats:
        """Price points."""
        moved = np.flatnonzero((points != KEEP).any(axis=0)).tolist()
        return sum((self.of(index, points[:, index]) for index in moved), np.zeros(len(points)))

    def centre(self, index: int) -> int:
        """Return the position on either side of which a number's effort only rises."""
        column = self.columns[index]
        return round(column.offset(self.row.values[index])) if isinstance(column, Ordered) else 0


class NodeLimitError(Exception):
    """A search has opened as many boxes as it was allowed."""


@dataclass(slots=True)
class Incumbent:
    """The cheapest hit so far, and the effort below which there is provably none.

    The search in hand looks only below `ceiling`.
    """

    efforts: Efforts
    deadline: Deadline
    needs_proof: bool = True
    boxes_left: int = sys.maxsize
    point: Ints | None = None
    best: float = math.inf
    at_least: float = 0.0
    ceiling: float = math.inf

    @property
    def is_proved(self) -> bool:
        """Whether nothing is cheaper; with no hit, whether none exists."""
        return self.at_least >= self.best * (1 - LEAST_SAVING)

    def offer(self, points: Ints) -> None:
        """Keep the cheapest of some hits, if it is the best so far."""
        totals = self.efforts.total(points)
        if totals.min(initial=math.inf) < self.best:
            point, self.best = points[totals.argmin()], float(totals.min())
            self.point = np.where(point == self.efforts.row.positions, KEEP, point)
            self.look_below(self.ceiling)

    def look_below(self, ceiling: float) -> None:
        self.ceiling = min(ceiling, self.best * (1 - LEAST_SAVING))

    def count(self, boxes: int) -> None:
        """Note work done, and raise if no more is allowed."""
        self.boxes_left -= boxes
        self.deadline.check()
        if self.boxes_left <= 0:
            raise NodeLimitError
