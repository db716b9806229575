"""Turn positions back into the user's own columns and values."""

import copy
import math
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from ratherthan.questions.why.answer import Contrast, Interval, Linked, Pair, Score, Witness
from ratherthan.questions.why.scores import Evidence, size_of
from ratherthan.rules.book import RuleBook
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Box, Change, TippingPoint
from ratherthan.search.points import as_points
from ratherthan.tables.columns import KEEP, expand
from ratherthan.tables.resemblance import Resemblance
from ratherthan.tables.table import Row

# Shares are sums of weights; this many digits hide the order in which they were added.
DIGITS = 12


class Describer:
    """Builds the parts of an answer for any row of one table. See `Explainer.in_brief`."""

    def __init__(self, book: RuleBook, *, is_brief: bool = False) -> None:
        self._book, self._columns, self.is_brief = book, book.table.columns, is_brief

    def under(self, book: RuleBook) -> "Describer":
        """Return a describer of the same table under other rules."""
        other = copy.copy(self)
        other._book = book
        return other

    @cached_property
    def _resemblance(self) -> Resemblance:
        return Resemblance(self._columns)

    def contrasts(
        self, row: Row, boxes: list[Box], outcomes: list[Any], proved_to: int
    ) -> tuple[Contrast, ...]:
        """Describe contrasts, ordered by size, then effort, then the model's column order."""
        changes = [box.change for box in boxes]
        steps = [self._steps(row, box) for box in boxes]
        efforts = self._efforts(row, set(chain.from_iterable(steps)))
        # Long lists of contrasts repeat the same few ranges.
        weigh, pair = cache(self._weigh), cache(partial(self._pair, row))
        described = []
        followers = self._follows(row, changes)
        for box, moves, outcome, follows in zip(boxes, steps, outcomes, followers, strict=True):
            change, runs = box
            kept = row.positions.copy() if follows else row.positions
            for linked in follows:
                kept[self._book.reader.index[linked.column]] = KEEP
            unlike = [] if self.is_brief else self._resemblance.unmatched(kept, *change)
            ends = [tuple(each.ravel().tolist()) for each in runs]
            contrast = Contrast(
                pairs=tuple(map(pair, *change, ends)),
                outcome=outcome,
                effort=round(sum(efforts[step] for step in moves), DIGITS),
                unlike=tuple(self._columns[column].name for column in unlike),
                minimal=len(runs) <= proved_to + 1,
                breadth=round(math.prod(map(weigh, change.columns, ends)), DIGITS),
                follows=follows,
            )
            described.append(((len(runs), contrast.effort, change.columns), contrast))
        return tuple(contrast for _, contrast in sorted(described, key=lambda entry: entry[0]))

    def score(
        self, row: Row, index: int, evidence: Evidence | None, largest: int, needed: bool
    ) -> Score:
        """Describe one column. No tip is larger than `largest`; no evidence means never read."""
        evidence = evidence or Evidence(no_tip_to=largest, no_share_to=largest)
        smallest, heaviest = evidence.smallest, evidence.heaviest
        resp = round(heaviest.share / size_of(heaviest), DIGITS) if heaviest else 0.0

        def at_most(ruled_out_to: int) -> float:
            return 1 / (ruled_out_to + 1) if ruled_out_to < largest else 0.0

        name = self._columns[index].name
        return Score(
            column=name,
            label=self._book.labels[name],
            actual=row.values[index],
            x_resp=1 / size_of(smallest) if smallest else 0.0,
            x_resp_at_most=at_most(evidence.no_tip_to),
            resp=resp,
            resp_at_most=resp if evidence.heaviest_is_proved else at_most(evidence.no_share_to),
            counter=resp if heaviest and size_of(heaviest) == 1 else 0.0,
            needed=needed,
            witness=self._witness(index, smallest),
            resp_witness=self._witness(index, heaviest),
            protected=name in self._book.rules.protected,
            held_by=self._book.held.get(index),
        )

    def _follows(self, row: Row, changes: list[Change]) -> list[tuple[Linked, ...]]:
        book = self._book
        if not book.links:
            return [()] * len(changes)
        return [
            tuple(
                Linked(link.name, book.labels[link.name], book.reader.own(row, link.name), value)
                for link, value in values.items()
            )
            for values in RowRules(book, row).linked_values(as_points(book.table, changes))
        ]

    def _steps(self, row: Row, box: Box) -> list[tuple[int, int]]:
        """List each column with the position to which its effort counts, before any rounding."""
        return [
            (index, self._columns[index].unshortened(position, runs, row.values[index]))
            for index, position, runs in zip(*box.change, box.runs, strict=True)
        ]

    def _efforts(self, row: Row, steps: set[tuple[int, int]]) -> dict[tuple[int, int], float]:
        by_column: dict[int, list[int]] = {}
        for index, position in steps:
            by_column.setdefault(index, []).append(position)
        efforts: dict[tuple[int, int], float] = {}
        for index, positions in by_column.items():
            column = self._columns[index]
            distances = abs(column.ranks(np.array(positions)) - column.own_rank(row.values[index]))
            distances *= self._book.costs[index]
            efforts |= {(index, p): d for p, d in zip(positions, distances.tolist(), strict=True)}
        return efforts

    def _weigh(self, index: int, ends: tuple[int, ...]) -> float:
        return self._columns[index].weigh(np.array(ends).reshape(-1, 2))

    def _pair(self, row: Row, index: int, position: int, ends: tuple[int, ...]) -> Pair:
        column = self._columns[index]
        also: Interval | tuple[Any, ...]
        shown = None
        if column.is_numeric:
            low, high = ends[:2]
            limits = low == 0, high == column.size - 1
            also = Interval(column.value(low), column.value(high), *limits)
            first, last = column.short_ends(low, high)
            if (first, last) != (low, high) and first <= position <= last:
                shown = Interval(column.value(first), column.value(last), *limits)
        else:
            also = tuple(map(column.value, expand(np.reshape(ends, (-1, 2))).tolist()))
        label = self._book.labels[column.name]
        protected = column.name in self._book.rules.protected
        values = row.values[index], column.value(position)
        return Pair(column.name, label, *values, also, protected, shown)

    def _witness(self, index: int, tip: TippingPoint | None) -> Witness | None:
        if tip is None:
            return None
        contingency = {
            self._columns[other].name: self._columns[other].value(position)
            for other, position in zip(*tip.contingency, strict=True)
        }
        return Witness(contingency, self._columns[index].value(tip.position))
