"""Lay a compiled model out in cells, price them, and run the kernels over one box of changes."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.search.cheapest.branch import DONE, FOUND, FULL, advance
from ratherthan.search.cheapest.structures import (
    NO_CENTRE,
    Model,
    Prices,
    Stack,
    Trees,
    blank_trees,
)
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts, Incumbent
from ratherthan.search.interface import BoxSearch
from ratherthan.search.kernels import dispatchers
from ratherthan.tables.columns import KEEP

FIRST_HEIGHT = 64
# So many of the worst margins are blended in pairs, in steps of one in so many parts.
BLENDED, PARTS = 3, 8

S = TypeVar("S", bound=BoxSearch)


class Span(NamedTuple):
    """The positions to which a column may move; whether it may stay; and whether that is free."""

    low: int
    high: int
    may_stay: bool = True
    is_free: bool = False


class Priced(NamedTuple):
    """One column's cells within a span, and the lowest and highest that a box may take."""

    efforts: Floats
    centre: int
    ends: tuple[int, int]
    added: Ints


class CellLayout(NamedTuple):
    """A model in cells. A column's `bounds` hold each cell's first position, and then its size."""

    model: Model
    bounds: list[Ints]
    own_cells: Ints
    rivals: int  # the margins in a group; a hit wins all those of some group


class ModelCells(ABC, Generic[S]):
    """One row's model as cells: stretches of a column that the kernels choose among."""

    def __init__(self, search: S, efforts: Efforts) -> None:
        self.search, self._efforts = search, efforts
        self._model, self._bounds, self._own, self._rivals = self._layout()
        start = self._model.start
        self._blends = _blends(start, self._rivals == len(start) and not len(self._model.roots))
        if len(self._blends) > len(start):
            self._model = self._model._replace(start=blend(self._blends, start))
        self._size = int((self._model.first + self._model.odd).max()) + 1
        self._priced: dict[tuple[int, Span], Priced] = {}

    def warm_up(self, deadline: Deadline) -> None:
        """Compile the kernels, or load them from the cache."""
        if advance not in dispatchers:
            list(self.hits({}, Incumbent(self._efforts, deadline, ceiling=0.0)))

    def hits(self, spans: Mapping[int, Span], incumbent: Incumbent) -> Iterator[Ints]:
        """Yield hits that cost under the incumbent's ceiling, which must fall after each."""
        box = np.column_stack([self._own, self._own])
        prices = Prices(np.zeros(self._size), np.full(len(box), NO_CENTRE))
        added_cells = 0 if len(self._model.roots) else self._size
        added = np.zeros((len(self._blends), added_cells), np.int64)
        for column, span in spans.items():
            if (column, span) not in self._priced:
                self._priced[column, span] = self._price(column, span)
            priced, first = self._priced[column, span], self._model.first[column]
            prices.efforts[first:][: len(priced.efforts)] = priced.efforts
            prices.centre[column], box[column] = priced.centre, priced.ends
            added[:, first:][:, : priced.added.shape[1]] = priced.added
        for model in _by_groups(self._model._replace(added=added), self._rivals):
            stack, outcome, refused = _stack(model, box), FULL, False
            judged = set[bytes]()  # a refused point comes back until it is cut off from the rest
            while outcome != DONE:
                asked = incumbent.ceiling, refused, incumbent.boxes_left, incumbent.deadline.flag
                outcome, opened = advance(model, prices, stack, *asked)
                incumbent.count(opened)
                refused = refused and outcome == FULL and not opened
                if outcome == FULL:
                    stack = _doubled(stack)
                elif outcome == FOUND:
                    cells = stack.point.tobytes()
                    point = None if cells in judged else self._point(stack.point, spans)
                    judged.add(cells)
                    refused = point is None
                    if point is not None:
                        yield point

    def distinct(self, index: int, span: Span) -> Sequence[int] | Ints:
        """Return the positions within a span that the model tells apart."""
        return range(span.low, span.high + 1)

    @abstractmethod
    def _layout(self) -> CellLayout: ...

    def _added(self, index: int, span: Span, low: int, high: int) -> Ints:
        """Bound what each of a column's cells from `low` to `high` adds to each blended margin."""
        return np.zeros((1, 0), np.int64)

    def _hit_within(self, point: Ints, limits: Ints) -> Ints | None:
        """Move a point that misses, within its cells' `limits`, so that it hits."""
        return None

    def _price(self, index: int, span: Span) -> Priced:
        bounds, own = self._bounds[index], int(self._own[index])
        low, high = (bounds.searchsorted([span.low, span.high], "right") - 1).tolist()
        nearest = self._nearest(index, span, np.arange(low, high + 1))
        efforts = np.full(len(bounds), np.inf)
        efforts[low : high + 1] = 0 if span.is_free else self._efforts.of(index, nearest)
        is_number = self._efforts.columns[index].is_numeric
        if span.may_stay:
            efforts[own] = 0.0
        elif not (is_number or span.is_free):
            efforts[:-1][bounds[:-1] == self._efforts.row.positions[index]] = np.inf
        centre = int(efforts[:-1].argmin()) if is_number else NO_CENTRE
        ends = (min(low, own), max(high, own)) if span.may_stay else (low, high)
        return Priced(efforts, centre, ends, self._added(index, span, low, high))

    def _nearest(self, index: int, span: Span, cells: Any) -> Any:
        bounds = self._bounds[index]
        inside = np.minimum(np.maximum(self._efforts.centre(index), span.low), span.high)
        return np.minimum(np.maximum(inside, bounds[cells]), bounds[cells + 1] - 1)

    def _point(self, cells: Ints, spans: Mapping[int, Span]) -> Ints | None:
        """Return positions in these cells that hit. The kernels' margins are only upper bounds."""
        point = np.full(len(cells), KEEP)
        limits = np.zeros((len(cells), 2), np.int64)
        for column, span in spans.items():
            if not span.may_stay or cells[column] != self._own[column]:
                point[column] = self._nearest(column, span, cells[column])
                low, past = self._bounds[column][cells[column] :][:2]
                limits[column] = max(low, span.low), min(past - 1, span.high)
        if self.search.hits(point[None])[0]:
            return point
        return self._hit_within(point, limits)


def _by_groups(model: Model, rivals: int) -> list[Model]:
    """Give each group of margins a search of its own. Only a lone group has blends."""
    if rivals == len(model.winners):
        return [model]
    fields = ("winners", "losers", "start", "added")
    return [
        model._replace(**{name: getattr(model, name)[group] for name in fields})
        for group in np.arange(len(model.start)).reshape(-1, rivals)
    ]


def _blends(start: Ints, is_due: bool) -> Ints:
    """Weigh each margin alone, and the worst in pairs: such averages bound a conflict better."""
    alone = np.eye(len(start), dtype=np.int64)
    pairs = itertools.combinations(alone[np.argsort(start)[: BLENDED if is_due else 0]], 2)
    mixed = [part * a + (PARTS - part) * b for a, b in pairs for part in range(1, PARTS)]
    return np.vstack([PARTS * alone, *mixed])


def blend(blends: Ints, margins: Ints) -> Ints:
    """Round up, so that whatever wins all the margins wins their blends."""
    return np.asarray(-(-(blends @ margins) // PARTS))


def _stack(model: Model, box: Ints) -> Stack:
    boxes = np.empty((FIRST_HEIGHT, *box.shape), np.int64)
    roots, ends = np.empty((len(boxes), len(model.roots)), np.int64), np.zeros(len(boxes), np.int64)
    boxes[0], roots[0] = box, model.roots
    trees = blank_trees(4 * len(model.trees.nodes))
    return Stack(np.ones(1, np.int64), boxes, roots, ends, trees, np.empty(len(box), np.int64))


def _doubled(stack: Stack) -> Stack:
    def twice(array: Array) -> Array:
        return np.concatenate([array, array])

    if stack.height[0] == len(stack.boxes):
        boxes, roots, ends = map(twice, (stack.boxes, stack.roots, stack.ends))
        return stack._replace(boxes=boxes, roots=roots, ends=ends)
    return stack._replace(trees=Trees(*map(twice, stack.trees)))
