"""Find the subset-minimal contrasts, smallest first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.guess import drop_needless_changes, guess
from ratherthan.search.interface import SIZES_BEFORE_ALL, Box, Change, Search
from ratherthan.search.points import without_supersets
from ratherthan.search.polish import Tight, tighten, untightened, widen
from ratherthan.tables.table import Row, Table

# Changes are polished a few at a time, so that little is pending when the budget ends.
POLISHED_TOGETHER, GLANCED_TOGETHER = 32, 128


class Found(NamedTuple):
    """A contrast in positions."""

    box: Box
    runs: tuple[Ints, ...]  # as in `Tight`
    has_no_needless_change: bool = True


class ContrastSearch:
    """The contrasts found so far, and how far the list is proved complete."""

    def __init__(self, search: Search, columns: Sequence[int], table: Table, row: Row) -> None:
        self._search, self._columns, self._table, self._row = search, columns, table, row
        self.found: dict[tuple[int, ...], Found] = {}
        self.depth = 0
        self.proved_to = 0
        self._pending: list[Change] = []
        self._guesses: list[Change] | None = None
        self._max_changes = 0
        self._spare: list[Change] = []  # for a hard row, in case the time runs out

    def search(self, max_changes: int, *, only_one: bool) -> None:
        """List every contrast up to `max_changes`, or else those of the smallest size."""
        if only_one:
            self._pending = [change] if (change := self.smallest()) else []
            self._polish_pending()
            return
        self._max_changes = max_changes
        for size in self._sizes(max_changes):
            for change in self._changes(size, only_one=False):
                self._pending.append(change)
                if len(self._pending) == POLISHED_TOGETHER:
                    self._polish_pending()
            self._polish_pending()

    def smallest(self) -> Change | None:
        """Find one change of the fewest columns, as yet unpolished."""
        greedy, self.proved_to = self._search.greedy_change(self._columns)
        self.depth = self.proved_to
        self._guesses = [greedy] if greedy else None
        if greedy and len(greedy.columns) == self.proved_to + 1:
            self.depth = len(greedy.columns)
            return greedy
        for size in self._sizes(0):
            for change in self._changes(size, only_one=True):
                return change
        return None

    def _sizes(self, max_changes: int) -> Iterator[int]:
        """Yield each size to search. To ask for the next is to say that this one is done."""
        for size in range(self.proved_to + 1, len(self._columns) + 1):
            if self.found and size > max_changes:
                return
            self.depth = size
            proves = self._search.proves(size) and self.proved_to == size - 1
            yield size
            self.proved_to += proves
            if size == SIZES_BEFORE_ALL and proves and not self.found and not self._guesses:
                self._spare = self._swapped(len(self._columns))
                if not self._spare and self._is_hopeless():
                    self.depth = self.proved_to = len(self._columns)
                    return

    def salvage(self, *, only_one: bool) -> None:
        """After a search was cut short, make the most of a little more time."""
        with suppress(OutOfTimeError):
            if not self.found and not self._pending:
                kept = 1 if only_one else None
                # The guesses at hand stand, should time run out on finding better ones.
                self._pending = (self._guesses or self._spare)[:kept]
                guesses = self._pending + self._swapped(self.proved_to + 1)
                guesses = guesses or guess(self._search, self._table, self._row)
                self._pending = sorted(guesses, key=lambda change: len(change.columns))[:kept]
            self._polish_pending()
            self._glance_at_the_rest()
        if self._pending and not self.found:
            self._record([untightened(self._pending[0])], has_no_needless_change=False)

    def _glance_at_the_rest(self) -> None:
        """A size whose proof took all the time must not hide the easy contrasts of later ones."""
        search = self._search
        for size in range(self.depth + 1, self._max_changes + 1) if search.glances else ():
            free = [column for column in self._columns if (column,) not in self.found]
            for sets in without_supersets(search.candidates(size, free), [*self.found]):
                for some in np.array_split(sets, len(sets) // GLANCED_TOGETHER + 1):
                    self._pending = search.glance(some)
                    self._polish_pending()

    def _swapped(self, least: int) -> list[Change]:
        found = self._search.local_search(self._columns, least)
        return sorted(found, key=lambda change: len(change.columns))[:1]

    def _is_hopeless(self) -> bool:
        """Under rules, bounds let through many sets that could only hit in forbidden ways."""
        search = self._search
        if not search.searches_all_sizes:
            return False
        return len(self._columns) > SIZES_BEFORE_ALL + 1 and not search.any_change(self._columns)

    def _changes(self, size: int, only_one: bool) -> Iterator[Change]:
        if only_one:
            self._search_heuristically(size, only_one=True)
            # Any hit settles a size, so a guess that hits spares the rest of the search.
            yield from self._guessed(size)
            if self._guesses and size > 1 and not self._search.proves(size):
                return
        free = [column for column in self._columns if (column,) not in self.found]
        if len(free) >= size:
            smaller = [columns for columns in self.found if len(columns) > 1]
            sets = without_supersets(self._search.candidates(size, free), smaller)
            yield from self._search.reach_all(sets, minimise_effort=not only_one)
        if not self._search.proves(size):
            self._search_heuristically(size, only_one=only_one)
            yield from self._guessed(size)

    def _search_heuristically(self, size: int, *, only_one: bool) -> None:
        """Gather changes without proof, once, where trying everything is costly."""
        search = self._search
        if self._guesses is None and search.is_costly(size):
            # Changes taken from real rows are larger than the heuristic ones, but more varied.
            self._guesses = real = [] if only_one else guess(search, self._table, self._row)
            if self.found or self._pending:
                return
            for found in search.heuristic_changes(size, only_one=only_one):
                self._guesses = found + real

    def _guessed(self, size: int) -> list[Change]:
        return [change for change in self._guesses or () if len(change.columns) == size]

    def _polish_pending(self) -> None:
        search, table, row = self._search, self._table, self._row
        while self._pending:
            size = min(len(change.columns) for change in self._pending)
            changes = [change for change in self._pending if len(change.columns) == size]
            later = [change for change in self._pending if len(change.columns) > size]
            tights = tighten(search, table, row, changes)
            if size > self.proved_to + 1:
                # A smaller set may have been overlooked, so part of a change may be needless.
                smaller = drop_needless_changes(
                    search, table, row, [tight.change for tight in tights]
                )
                later += [change for change in smaller if len(change.columns) < size]
                tights = [tight for tight in tights if tight.change in smaller]
            self._record(tights)
            self._pending = later

    def _record(self, tights: list[Tight], *, has_no_needless_change: bool = True) -> None:
        boxes = widen(self._search, self._table, tights) if tights else []
        for box, tight in zip(boxes, tights, strict=True):
            columns = box.change.columns
            if self._guesses is not None or len(columns) > self.proved_to + 1:
                if any(set(other) <= set(columns) for other in self.found):
                    continue
                self.found = {k: v for k, v in self.found.items() if not set(columns) < set(k)}
            self.found[columns] = Found(
                box, tight.runs, has_no_needless_change or len(columns) <= self.proved_to + 1
            )
