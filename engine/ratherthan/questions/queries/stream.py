"""Go through every counterfactual that counts and meets a condition, value by value."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ratherthan.language import Expression
from ratherthan.questions.queries.inquiry import Inquiry
from ratherthan.questions.queries.ways import Ways
from ratherthan.search.deadline import Deadline
from ratherthan.search.protocol import Change
from ratherthan.search.ruled.parts import Ends, Parts, spans_of

# A box of this many points is tried whole; a larger one is cut into so many pieces.
FEW_POINTS, PIECES = 4096, 16


class Stream:
    """The `changes` of each size: a tight one for each set of columns, and then all the others."""

    def __init__(
        self, inquiry: Inquiry, condition: Expression, deadline: Deadline, *, one_per_set: bool
    ) -> None:
        self._inquiry, self._deadline = inquiry, deadline
        self.ways = Ways(inquiry, condition, deadline, padded=inquiry.among == "all")
        self.sought = sought = self.ways.sought
        self._parts = Parts(sought.model, sought.rules, deadline) if sought.model else None
        self.changes = self._changes(one_per_set)

    def _changes(self, one_per_set: bool) -> Iterator[Change]:
        firsts = []
        for change in self.ways.changes():
            if change is not None:
                firsts.append(self.sought.tight(change))
                yield firsts[-1]
                continue
            for first in () if one_per_set else firsts:
                yield from (other for other in self._points(first.columns) if other != first)
            firsts = []

    def _points(self, columns: tuple[int, ...]) -> Iterator[Change]:
        """Yield every change to exactly these columns that is sought."""
        limits, own = self.sought.rules.limits, self._inquiry.row.positions[[*columns]]
        boxes: list[Ends] = [{c: (int(limits[c, 0]), int(limits[c, 1])) for c in columns}]
        while boxes:
            self._deadline.check()
            box = boxes.pop()
            widths = [high - low + 1 for low, high in box.values()]
            if math.prod(widths) > FEW_POINTS:
                boxes += self._pieces(box, columns[widths.index(max(widths))])[::-1]
                continue
            grid = np.indices(widths).reshape(len(widths), -1).T + [low for low, _ in box.values()]
            grid = grid[(grid != own).all(axis=1)]
            points = self._inquiry.table.unchanged(len(grid))
            points[:, columns] = grid
            for positions in grid[self.sought.search.hits(points)].tolist():
                yield Change(columns, tuple(positions))

    def _pieces(self, box: Ends, column: int) -> list[Ends]:
        """Cut a box, and drop the pieces in which a compiled model shows that nothing hits."""
        low, high = box[column]
        edges = sorted({low + (high - low + 1) * piece // PIECES for piece in range(PIECES + 1)})
        pieces = [box | {column: (first, past - 1)} for first, past in pairwise(edges)]
        if self._parts is None:
            return pieces
        may = self._parts.verdicts(spans_of(pieces), len(pieces), len(box))[1]
        return [piece for piece, is_kept in zip(pieces, may, strict=True) if is_kept]
