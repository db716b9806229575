"""Go through every counterfactual that counts and meets a condition, value by value."""

import math
from collections.abc import Iterator

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.language import Expression
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.ways import Ways
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Change

# A box of this many points is tried whole; a larger one is halved.
FEW_POINTS = 4096


class Stream:
    """The `changes` of each size: a tight one for each set of columns, and then all the others."""

    def __init__(
        self, context: QueryContext, condition: Expression, deadline: Deadline, *, one_per_set: bool
    ) -> None:
        self._context, self._deadline = context, deadline
        self.ways = Ways(context, condition, deadline, padded=context.among == "all")
        self.sought = self.ways.sought
        self.changes = self._changes(one_per_set)

    def _changes(self, one_per_set: bool) -> Iterator[Change]:
        firsts = []
        for change in self.ways.changes():
            if change is not None:
                firsts.append(self.sought.tight(change))
                yield firsts[-1]
                continue
            for first in () if one_per_set else firsts:
                yield from (other for other in self._points(first) if other != first)
            firsts = []

    def _points(self, first: Change) -> Iterator[Change]:
        """Yield every change to exactly these columns, halving boxes and dropping empty ones."""
        sought, columns = self.sought, first.columns
        own = self._context.row.positions[[*columns]]
        boxes: list[tuple[Ints, Change | None]] = [(sought.rules.limits[[*columns]], first)]
        while boxes:
            self._deadline.check()
            box, inside = boxes.pop()
            widths = (box[:, 1] - box[:, 0] + 1).tolist()
            if math.prod(widths) <= FEW_POINTS:
                grid = np.indices(widths).reshape(len(widths), -1).T + box[:, 0]
                grid = grid[(grid != own).all(axis=1)]
                points = self._context.table.unchanged(len(grid))
                points[:, columns] = grid
                for positions in grid[sought.search.hits(points)].tolist():
                    self._deadline.check()
                    yield Change(columns, tuple(positions))
                continue
            if inside is None and sought.search.bounds_boxes:
                inside = sought.within(columns, box)
                if inside is None:
                    continue
            dim, lower, upper = widths.index(max(widths)), box.copy(), box.copy()
            lower[dim, 1] = middle = box[dim].sum() // 2
            upper[dim, 0] = middle + 1
            is_upper = inside is not None and inside.positions[dim] > middle
            boxes += (
                [(lower, None), (upper, inside)] if is_upper else [(upper, None), (lower, inside)]
            )
