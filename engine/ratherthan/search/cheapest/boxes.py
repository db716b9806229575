"""Lay a compiled model out in cells, price them, and run the kernels over one box of changes."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.search.additive import bisection
from ratherthan.search.additive.search import AdditiveSearch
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
from ratherthan.search.trees.search import TreeSearch
from ratherthan.tables.columns import KEEP

FIRST_HEIGHT = 64
BLENDED, PARTS = 3, 8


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


class Cells:
    """One row's model as cells. `bounds` holds the first position of each, and then the size."""

    def __init__(self, search: BoxSearch, efforts: Efforts) -> None:
        self.search, self._efforts = search, efforts
        laid_out = _of_trees(search) if isinstance(search, TreeSearch) else _of_sums(search)
        self._model, self._bounds, self._own, self._need_all = laid_out
        start = self._model.start
        self._blends = _blends(start, self._need_all and not len(self._model.roots))
        if len(self._blends) > len(start):
            self._model = self._model._replace(start=_blend(self._blends, start))
        self._size = int((self._model.first + self._model.odd).max()) + 1
        self._priced: dict[tuple[int, Span], Priced] = {}

    def warm_up(self, deadline: Deadline) -> None:
        """Compile the kernels, or load them from the cache."""
        if not advance.signatures:  # type: ignore[attr-defined]
            list(self.hits({}, Incumbent(self._efforts, deadline, ceiling=0.0)))

    def hits(self, spans: Mapping[int, Span], incumbent: Incumbent) -> Iterator[Ints]:
        """Yield points that hit and cost under the tally's ceiling, which must fall after each."""
        box = np.column_stack([self._own, self._own])
        prices = Prices(np.zeros(self._size), np.full(len(box), NO_CENTRE))
        added = np.zeros((len(self._blends), self._size * (not len(self._model.roots))), np.int64)
        for column, span in spans.items():
            if (column, span) not in self._priced:
                self._priced[column, span] = self._price(column, span)
            priced, first = self._priced[column, span], self._model.first[column]
            prices.efforts[first:][: len(priced.efforts)] = priced.efforts
            prices.centre[column], box[column] = priced.centre, priced.ends
            added[:, first:][:, : priced.added.shape[1]] = priced.added
        for model in _by_margins(self._model._replace(added=added), self._need_all):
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
                    yield from [] if point is None else [point]

    def distinct(self, index: int, span: Span) -> Sequence[int] | Ints:
        """Return the positions that the model tells apart: for trees, the nearest of each cell."""
        if not isinstance(self.search, TreeSearch):
            return range(span.low, span.high + 1)
        low, high = self._bounds[index].searchsorted([span.low, span.high], "right") - 1
        return np.asarray(self._nearest(index, span, np.arange(low, high + 1)))

    def _price(self, index: int, span: Span) -> Priced:
        bounds, own = self._bounds[index], int(self._own[index])
        low, high = (bounds.searchsorted([span.low, span.high], "right") - 1).tolist()
        nearest = self._nearest(index, span, np.arange(low, high + 1))
        efforts, added = np.full(len(bounds), np.inf), np.zeros((1, 0), np.int64)
        efforts[low : high + 1] = 0 if span.is_free else self._efforts.of(index, nearest)
        is_number = self._efforts.columns[index].is_numeric
        if span.may_stay:
            efforts[own] = 0.0
        elif not (is_number or span.is_free):
            efforts[:-1][bounds[:-1] == self._efforts.row.positions[index]] = np.inf
        if isinstance(self.search, AdditiveSearch):
            # In a cell every margin is monotone, so its ends bound the gains.
            edges = bounds[low : high + 2].clip(span.low, span.high + 1)
            asked = self.search.sums, np.full(len(nearest), index)
            at_ends = (bisection.gains(*asked, at).T for at in (edges[:-1].copy(), edges[1:] - 1))
            added = np.zeros((len(self._blends), len(bounds)), np.int64)
            added[:, low : high + 1] = np.maximum(*(_blend(self._blends, each) for each in at_ends))
        centre = int(efforts[:-1].argmin()) if is_number else NO_CENTRE
        ends = (min(low, own), max(high, own)) if span.may_stay else (low, high)
        return Priced(efforts, centre, ends, added)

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
        moved = np.flatnonzero(point != KEEP)
        if isinstance(self.search, AdditiveSearch) and len(moved):
            for change in self.search.within(limits).reach(moved[None], minimise_effort=False):
                point[moved] = change.positions
                return point
        return None


def _of_trees(search: TreeSearch) -> tuple[Model, list[Ints], Ints, bool]:
    forest, context = search.forest, search.context
    first, count = forest.first_cell, forest.cell_count
    model = Model(
        *(
            context.winners,
            context.losers,
            context.start,
            np.zeros((len(context.start), 0), np.int64),
        ),
        first=first,
        odd=count,
        trees=Trees(forest.nodes, context.odd_left),
        roots=forest.roots,
        depth=forest.depth,
        sides=forest.sides,
        values=forest.values,
        scale=forest.scale,
    )
    bounds = [forest.cell_start[at : at + size + 1] for at, size in zip(first, count, strict=True)]
    return model, bounds, context.own, context.need_all


def _of_sums(search: BoxSearch) -> tuple[Model, list[Ints], Ints, bool]:
    """A cell is a stretch of one effort, on which every margin is monotone. Own values are odd."""
    assert isinstance(search, AdditiveSearch)
    sums, steps = search.sums, search.steps
    edges = np.split(steps.positions, steps.first[1:-1])
    owns = np.maximum(search.row.positions[:, None] + np.arange(2), 0)
    bounds = [
        np.union1d(each, [*corners + 1, *own]) if column.is_numeric else np.arange(column.size + 1)
        for column, each, corners, own in zip(
            search.columns, edges, search.corners, owns, strict=True
        )
    ]
    counts = np.array([len(each) - 1 for each in bounds])
    first, added = np.cumsum(counts + 1) - counts - 1, np.zeros((len(sums.start), 0), np.int64)
    return (
        Model(sums.winners, sums.losers, sums.start, added, first, counts),
        bounds,
        counts,
        sums.need_all,
    )


def _by_margins(model: Model, need_all: bool) -> list[Model]:
    """Where any one margin would do, give each a search of its own."""
    if need_all:
        return [model]
    fields = ("winners", "losers", "start", "added")
    return [
        model._replace(**{name: getattr(model, name)[[margin]] for name in fields})
        for margin in range(len(model.start))
    ]


def _blends(start: Ints, is_due: bool) -> Ints:
    """Weigh each margin alone, and the worst in pairs: such averages bound a conflict better."""
    alone = np.eye(len(start), dtype=np.int64)
    pairs = itertools.combinations(alone[np.argsort(start)[: BLENDED * is_due]], 2)
    mixed = [part * a + (PARTS - part) * b for a, b in pairs for part in range(1, PARTS)]
    return np.vstack([PARTS * alone, *mixed])


def _blend(blends: Ints, margins: Ints) -> Ints:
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
