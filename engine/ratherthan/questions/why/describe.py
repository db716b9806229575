"""Turn positions back into the user's own columns and values."""

import math
from collections.abc import Container
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.why.contrast import Contrast, Interval, Linked, Pair
from ratherthan.questions.why.harm import Harm
from ratherthan.questions.why.score import Score, Witness
from ratherthan.questions.why.score_search import DIGITS, Evidence
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Box, Change, TippingPoint
from ratherthan.search.points import as_points
from ratherthan.tables.columns import KEEP, expand
from ratherthan.tables.table import Row

HARM_DIGITS = 6
NARROW = 0.05


class Describer:
    """Builds the parts of an answer about one row. `brief` contrasts lack their `unlike`."""

    def __init__(self, model: LoadedModel, row: Row, *, brief: bool = False) -> None:
        self._book, self._columns, self._row = model.rulebook, model.table.columns, row
        self._outcomes = model.outcomes
        self._resemblance = None if brief else model.resemblance

    def contrasts(
        self, boxes: list[Box], outcomes: list[Any], proved_to: int, barely: Container[Change] = ()
    ) -> tuple[Contrast, ...]:
        """Describe contrasts, ordered by size, then effort, then the model's column order.

        The changes in `barely` are those that barely tip.
        """
        changes = [box.change for box in boxes]
        steps = [self._steps(box) for box in boxes]
        efforts = self._efforts(set(chain.from_iterable(steps)))
        # Long lists of contrasts repeat the same few ranges.
        weigh, pair = cache(self._weigh), cache(self._pair)
        described = []
        followers = self._follows(changes)
        for box, moves, outcome, follows in zip(boxes, steps, outcomes, followers, strict=True):
            change, runs = box
            kept = self._row.positions.copy() if follows else self._row.positions
            for linked in follows:
                kept[self._book.reader.index[linked.column]] = KEEP
            unlike = self._resemblance().unmatched(kept, *change) if self._resemblance else []
            ends = [tuple(each.ravel().tolist()) for each in runs]
            contrast = Contrast(
                pairs=tuple(map(pair, *change, ends)),
                outcome=outcome,
                effort=round(sum(efforts[step] for step in moves), DIGITS),
                unlike=tuple(self._columns[column].name for column in unlike),
                minimal=len(runs) <= proved_to + 1,
                breadth=round(math.prod(map(weigh, change.columns, ends)), DIGITS),
                follows=follows,
                barely_tips=change in barely,
                outcomes=self._outcomes,
            )
            described.append(((len(runs), contrast.effort, change.columns), contrast))
        return tuple(contrast for _, contrast in sorted(described, key=lambda entry: entry[0]))

    def score(
        self, index: int, evidence: Evidence | None, largest: int, harm: Harm | None, *, helps: bool
    ) -> Score:
        """Describe one column. No witness is over `largest`.

        Without evidence it is unread, and without a harm it is not needed.
        """
        evidence = evidence or Evidence(no_witness_to=largest, no_share_to=largest)

        name = self._columns[index].name
        return Score(
            column=name,
            label=self._book.labels[name],
            actual=self._row.values[index],
            **evidence.scores(largest),
            needed=harm is not None,
            witness=self._witness(index, evidence.smallest),
            resp_witness=self._witness(index, evidence.heaviest),
            protected=name in self._book.rules.protected,
            held_by=self._book.held.get(index),
            harm=round(harm.size, HARM_DIGITS) if harm else 0.0,
            direction=harm.direction if harm else None,
            helps=harm is not None and helps,
        )

    def _follows(self, changes: list[Change]) -> list[tuple[Linked, ...]]:
        book, own = self._book, partial(self._book.reader.own, self._row)
        if not book.followers:
            return [()] * len(changes)
        return [
            tuple(
                Linked(name, book.labels[name], own(name), value, name in book.rules.causes)
                for name, value in values.items()
            )
            for values in RowRules(book, self._row).linked_values(as_points(book.table, changes))
        ]

    def _steps(self, box: Box) -> list[tuple[int, int]]:
        """List each column with the position to which its effort counts, before any rounding."""
        return [
            (index, self._columns[index].unshortened(position, runs, self._row.values[index]))
            for index, position, runs in zip(*box.change, box.runs, strict=True)
        ]

    def _efforts(self, steps: set[tuple[int, int]]) -> dict[tuple[int, int], float]:
        by_column: dict[int, list[int]] = {}
        for index, position in steps:
            by_column.setdefault(index, []).append(position)
        efforts: dict[tuple[int, int], float] = {}
        for index, positions in by_column.items():
            column = self._columns[index]
            distances = abs(
                column.ranks(np.array(positions)) - column.own_rank(self._row.values[index])
            )
            distances *= self._book.costs[index]
            efforts |= {(index, p): d for p, d in zip(positions, distances.tolist(), strict=True)}
        return efforts

    def _weigh(self, index: int, ends: tuple[int, ...]) -> float:
        return self._columns[index].weigh(np.array(ends).reshape(-1, 2))

    def _pair(self, index: int, position: int, ends: tuple[int, ...]) -> Pair:
        column = self._columns[index]
        also: Interval | tuple[Any, ...]
        shown, is_narrow = None, False
        if column.is_numeric:
            low, high = ends[:2]
            limits = column.open_ends(low, high)
            is_narrow = low > 0 and high < column.size - 1 and self._weigh(index, ends) < NARROW
            also = Interval(column.value(low), column.value(high), *limits)
            first, last = column.short_ends(low, high)
            if (first, last) != (low, high) and first <= position <= last:
                shown = Interval(column.value(first), column.value(last), *limits)
        else:
            also = tuple(map(column.value, expand(np.reshape(ends, (-1, 2))).tolist()))
        label = self._book.labels[column.name]
        protected = column.name in self._book.rules.protected
        values = self._row.values[index], column.value(position)
        is_from_code = column.is_code(values[0])
        return Pair(column.name, label, *values, also, protected, shown, is_from_code, is_narrow)

    def _witness(self, index: int, point: TippingPoint | None) -> Witness | None:
        if point is None:
            return None
        contingency = {
            self._columns[other].name: self._columns[other].value(position)
            for other, position in zip(*point.contingency, strict=True)
        }
        return Witness(contingency, self._columns[index].value(point.position))
