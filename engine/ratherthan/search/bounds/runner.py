"""Run the kernels on one row and one target, and let the model settle what rounding decides."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.parts.operations import RADIAL
from ratherthan.search.bounds import branch
from ratherthan.search.bounds.structures import (
    COUNT,
    DOUBTS,
    FIRST,
    HIT,
    IS_WARY,
    MISS,
    MOST_TIED,
    NODE,
    NUMBERS,
    OPERATION,
    TIED,
    Context,
    Inputs,
    Network,
)
from ratherthan.search.deadline import Deadline
from ratherthan.search.graph.structures import HOME, NO_PRICES, OWN, SIZE, Graph
from ratherthan.tables.table import Row, Table

T = TypeVar("T")

FIRST_DOUBTS, MOST_DOUBTS = 256, 16_384


class Runner:
    """Holds the `context`. The `unlinked` graph has no arrows. `ask` says which points hit.

    `scores` are the nodes of the classes that are sought, and of the others. Without `ask`, the
    search is wary.
    """

    def __init__(
        self,
        network: Network,
        inputs: Inputs,
        scores: tuple[Ints, Ints],
        table: Table,
        row: Row,
        deadline: Deadline,
        ask: Callable[[Ints], Bools] | None = None,
    ) -> None:
        self.table, self.row, self.deadline, self._ask = table, row, deadline, ask
        self._model, width = (network, inputs), len(table.columns)
        columns = np.zeros((width, 8), np.int64)
        columns[:, SIZE] = sizes = [column.size for column in table.columns]
        columns[:, OWN] = columns[:, HOME] = row.positions
        equations, arrows = np.zeros((0, 5), np.int64), np.zeros((0, 3), np.int64)
        self.unlinked = Graph(
            columns, np.zeros(width), np.zeros((0, 5)), equations, arrows, np.zeros((0, 1))
        )
        self.nothing = np.zeros(width, bool)
        margins = len(scores[0]) * len(scores[1]) + 1
        size = max(network.layers[-1, [FIRST, COUNT]].sum(), inputs.sources[:, NODE].max() + 1)
        categories = (n for n, c in zip(sizes, table.columns, strict=True) if not c.is_numeric)
        vectors = network.numbers[
            network.layers[network.layers[:, OPERATION] == RADIAL, NUMBERS] + 1
        ]
        self.context = Context(
            np.zeros((len(inputs.sources), 2)),
            *scores,
            is_cause=np.zeros(width, bool),
            flag=deadline.flag,
            counters=np.zeros(IS_WARY + 1, np.int64),
            nodes=np.zeros((TIED + MOST_TIED, size)),
            margins=np.zeros((margins, 4)),
            dims=np.zeros((margins, 4, width)),
            tallies=np.zeros(len(network.wires)),
            totals=np.zeros(max([4 * int(vectors.max(initial=0)), *categories])),
            shortcuts=np.empty_like(network.links),
            waiting=np.empty(len(network.splits) + 2, np.int64),
            rulings=np.zeros((2, 0), np.int64),
            doubts=np.empty((FIRST_DOUBTS, 2 + width), np.int64),
        )
        self.context.counters[IS_WARY] = ask is None

    def run(self, kernel: Callable[..., T], graph: Graph, *arguments: Any) -> T:
        """Run a kernel until every verdict that it assumed is the model's own.

        It may have stopped early, if the deadline has passed.
        """
        while True:
            context = self.context
            context.counters[DOUBTS] = 0
            result = kernel(*self._model, context, graph, *arguments)
            if not (count := int(context.counters[DOUBTS])):
                return result
            self.deadline.check()
            room, noted = len(context.doubts), context.doubts[:count]
            keys, firsts = np.unique(noted[:, 0], return_index=True)
            assert self._ask is not None
            verdicts = np.where(self._ask(noted[firsts, 2:]), HIT, MISS)
            rulings = np.hstack([context.rulings, [keys, verdicts]])
            rulings = np.ascontiguousarray(rulings[:, rulings[0].argsort()])
            self.context = context._replace(rulings=rulings)
            if count >= room:
                doubts = np.empty((min(4 * room, MOST_DOUBTS), noted.shape[1]), np.int64)
                self.context = self.context._replace(doubts=doubts)
            elif (verdicts[keys.searchsorted(noted[:, 0])] == noted[:, 1]).all():
                return result

    def judge(self, graph: Graph, sets: Ints, boxes: Ints) -> tuple[Ints, Floats]:
        """Return the verdict on a box of each set, and the bounds of its lead."""
        asked = sets, boxes, self.nothing, branch.VERDICT, 1, NO_PRICES, np.inf, 1
        verdicts, _, leads = self.run(branch.find, graph, *asked)
        if len(verdicts) and verdicts[-1] == branch.UNFINISHED:
            self.deadline.check()
        return verdicts, leads

    def judge_points(self, points: Ints) -> tuple[Ints, Floats]:
        """Do as `judge` for points, from which nothing follows."""
        moved = np.flatnonzero((points >= 0).any(axis=0))
        boxes = np.ascontiguousarray(np.repeat(points[:, moved], 2, axis=1), dtype=np.int64)
        return self.judge(self.unlinked, np.tile(moved, (len(points), 1)), boxes)
