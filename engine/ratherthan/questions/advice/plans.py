"""Find plans in positions: the cheapest, its alternatives, and their tight values and ranges."""

import itertools
import math
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.questions.prepare import under
from ratherthan.questions.why.explain import Subject
from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.boxes import Cells
from ratherthan.search.cheapest.compiled import Cheapest
from ratherthan.search.constrained import ConstrainedSearch
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.efforts import Efforts, Incumbent, NodeLimitError
from ratherthan.search.guess import drop_needless_changes, guess
from ratherthan.search.interface import Box, BoxSearch, Change, Search, Target
from ratherthan.search.opaque import OpaqueSearch
from ratherthan.search.opaque.cheapest import try_cheapest
from ratherthan.search.points import as_points, changes_at
from ratherthan.search.polish import Tight, tighten, untightened, widen
from ratherthan.search.runs import common, run
from ratherthan.search.warm_up import A_DAY
from ratherthan.tables.columns import Ordered
from ratherthan.tables.table import Row, Table

# An alternative needs no proof, and gets only the tries. A count, so that answers repeat.
BOXES_A_TRY = 1000
MOST_CHOICES = 8


def fixing(subject: Subject, names: Sequence[str]) -> Subject:
    """Return the subject with these columns fixed too."""
    rules = subject.rulebook.rules
    return under(subject, replace(rules, fixed=[*dict.fromkeys([*rules.fixed, *names])]))


class Planner:
    """One row and one target. Close it, to stop its clock."""

    def __init__(self, subject: Subject, row: Row, target: Target) -> None:
        self._subject, self._table, self._row, self._target = subject, subject.table, row, target
        self._efforts = Efforts(subject.rulebook, row)
        self._deadline = Deadline(time.monotonic() + A_DAY)
        self._plain = subject.plain.start(row, target, self._deadline)
        self._search = self._start(subject)
        self._failed: list[set[int]] = []
        self.rules, self.out_of_time = self._search.rules, False
        if not isinstance(self._plain, OpaqueSearch):
            self._cells = Cells(cast("BoxSearch", self._plain), self._efforts)
            self._cells.warm_up(self._deadline)

    def close(self) -> None:
        self._deadline.close()

    def cheapest(self, ends_at: float) -> Incumbent:
        """Search for the cheapest plan until it is proved, or the time is up."""
        self._deadline.postpone(ends_at)
        return self._solve(self._subject, self._search, Incumbent(self._efforts, self._deadline))

    def plans(self, first: Incumbent, count: int, ends_at: float) -> list[Box]:
        """Polish the first plan, and add others."""
        self._deadline.postpone(ends_at)
        if first.point is None and self.out_of_time:
            with suppress(OutOfTimeError):
                self._offer(self._search, guess(self._search, self._table, self._row), first)
        boxes, point = list[Box](), first.point
        while point is not None:
            boxes.append(self._polished(changes_at(point[None])[0]))
            point = self._alternative(boxes) if len(boxes) < count else None
        return boxes

    def _alternative(self, earlier: list[Box]) -> Ints | None:
        """Find the cheapest plan that spares a column of each earlier one; its main, if it can."""
        choices = itertools.product(*(self._dearest_first(box.change) for box in earlier))
        for held in map(set, itertools.islice(choices, MOST_CHOICES)):
            if not any(failed <= held for failed in self._failed):
                subject = fixing(self._subject, [self._table.columns[c].name for c in sorted(held)])
                incumbent = Incumbent(self._efforts, self._deadline, needs_proof=False)
                self._solve(subject, self._start(subject), incumbent)
                if not self._deadline.remaining():
                    break  # it could not be tightened
                if incumbent.point is not None:
                    return incumbent.point
                self._failed.append(held)
        return None

    def _start(self, subject: Subject) -> Search:
        if isinstance(self._plain, OpaqueSearch):
            return subject.searcher.start(self._row, self._target, self._deadline)
        rules = subject.rulebook.for_row(self._row)
        plain = cast("BoxSearch", self._plain)
        return ConstrainedSearch(plain, rules, self._deadline) if rules else plain

    def _solve(self, subject: Subject, search: Search, incumbent: Incumbent) -> Incumbent:
        rules, columns = RowRules(subject.rulebook, self._row), subject.searcher.columns
        try:
            if isinstance(search, OpaqueSearch):
                self._try(search, columns, incumbent)
                try_cheapest(search, rules, columns, incumbent)
            else:
                self._prove(
                    search, Cheapest(self._cells, search, rules, columns, incumbent), incumbent
                )
        except OutOfTimeError:
            self.out_of_time = True
        if not search.proves(0):
            incumbent.at_least = 0.0
        return incumbent

    def _prove(self, search: Search, cheapest: Cheapest, incumbent: Incumbent) -> None:
        """Where the proof is slow, first find a good plan to fall back on."""
        incumbent.boxes_left = BOXES_A_TRY
        with suppress(NodeLimitError):
            cheapest.prove()
        if not incumbent.is_proved:
            self._offer(search, guess(search, self._table, self._row), incumbent)
            incumbent.boxes_left = BOXES_A_TRY
            with suppress(NodeLimitError):
                cheapest.sweep(math.inf)
            if incumbent.needs_proof:
                incumbent.boxes_left = sys.maxsize
                cheapest.prove()

    def _try(self, search: OpaqueSearch, columns: Sequence[int], incumbent: Incumbent) -> None:
        """Gather hits from the grids of single columns and pairs, and from real rows."""
        self._offer(search, guess(search, self._table, self._row), incumbent)
        for size in range(1, min(len(columns), 2) + 1):
            for sets in search.candidates(size, columns):
                self._offer(search, list(search.reach(sets, minimise_effort=True)), incumbent)
        if incumbent.point is None and not search.proves(len(columns)):
            for changes in search.genetic_search(3, only_one=True):
                self._offer(search, changes, incumbent)

    def _offer(self, search: Search, changes: list[Change], incumbent: Incumbent) -> None:
        points = as_points(self._table, changes)
        incumbent.offer(points)
        if changes:
            best = changes[self._efforts.total(points).argmin()]
            incumbent.offer(as_points(self._table, [self._tight(best).change]))

    def _dearest_first(self, change: Change) -> list[int]:
        efforts = {c: self._efforts.of(c, np.array([at]))[0] for c, at in zip(*change, strict=True)}
        return sorted(efforts, key=efforts.__getitem__, reverse=True)

    def _polished(self, change: Change) -> Box:
        tight = untightened(change)
        with suppress(OutOfTimeError):
            tight = self._tight(change)
        return widen(self._search, self._table, [tight])[0]

    def _tight(self, change: Change) -> Tight:
        """Undo needless changes, and move each number back towards its own value."""
        one_sided = cast("Search", _OneSided(self._search, self._table, self._row))
        while True:
            (tight,) = tighten(one_sided, self._table, self._row, [change])
            (change,) = drop_needless_changes(self._search, self._table, self._row, [tight.change])
            if change == tight.change:
                return tight


class _OneSided:
    """Keeps a number on its side of the row's own value: a nearer one beyond may cost more."""

    def __init__(self, search: Search, table: Table, row: Row) -> None:
        self._search, self._table, self._row = search, table, row

    def hits(self, points: Ints) -> Bools:
        return self._search.hits(points)

    def lines(self, changes: Sequence[Change], slot: int) -> list[Ints]:
        found = self._search.lines(changes, slot)
        return [
            common(runs, self._side(change.columns[slot], change.positions[slot]))
            for change, runs in zip(changes, found, strict=True)
        ]

    def _side(self, index: int, position: int) -> Ints:
        column, own = self._table.columns[index], self._row.positions[index]
        if not isinstance(column, Ordered):
            return np.array([[0, own - 1], [own + 1, column.size - 1]])
        offset = column.offset(self._row.values[index])
        if position < offset:
            return run(0, own - 1 if own >= 0 else math.floor(offset))
        return run(own + 1 if own >= 0 else math.ceil(offset), column.size - 1)
