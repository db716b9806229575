"""Search one row under rules, over a model that can be searched box by box.

Fixed columns and directions only narrow the box. Conditions and links *couple* some columns. Their
changes are searched as if every one in a box were allowed and moved the links to the best place.
A box in which even that fails is ruled out; what it finds is checked, and if it fails, the box is
cut and its parts are searched.
"""

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, reduce

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.rules.book import RuleBook
from ratherthan.rules.boxes import rules_out
from ratherthan.rules.extents import has_room
from ratherthan.rules.row import RowRules
from ratherthan.search.constrained.contingencies import ContingencySearch
from ratherthan.search.constrained.parts import Ends, Parts
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import (
    Box,
    BoxSearch,
    Change,
    Search,
    TippingPoint,
)
from ratherthan.search.points import as_points, by_columns_among, with_columns
from ratherthan.search.runs import common, joined, run, run_around


def constrained(search: BoxSearch, deadline: Deadline, rules: RowRules | None) -> Search:
    """Make a search of the model alone obey the rules, if there are any."""
    return ConstrainedSearch(search, rules, deadline) if rules else search


def searched_columns(read_by_model: Sequence[int], book: RuleBook) -> list[int]:
    """List the columns whose change can matter under the rules, ascending."""
    # A column that the model ignores may still have to change, for the rules to allow the rest.
    columns = book.table.columns
    read = range(len(columns)) if book.counts_changes else book.coupled_columns
    causes = (c for each in book.effects if each.column in read_by_model for c in each.sources)
    return sorted({*read_by_model, *causes, *(c for c in read if columns[c].size)} - {*book.held})


class ConstrainedSearch(Search):
    """One row and one target. A forbidden version of the row never hits.

    `whole` searches the model within the rules' limits, and knows no condition or link.
    """

    rules: RowRules
    bounds_boxes = True

    def __init__(self, plain: BoxSearch, rules: RowRules, deadline: Deadline) -> None:
        self.rules, self._book, self._table = rules, rules.book, rules.book.table
        self._plain, self._deadline, self._own = plain, deadline, rules.row.positions.tolist()
        self._parts = Parts(plain, rules, deadline)
        self.whole, self.glances = self._parts.whole, plain.glances

    @cached_property
    def _has_room(self) -> bool:
        return not self._book.links or has_room(self.rules)

    def proves(self, size: int) -> bool:
        return self._has_room

    def hits(self, points: Ints) -> Bools:
        points, hits = self.rules.complete(points)
        hits[hits] = self._plain.hits(points[hits])
        return hits

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        if self._book.counts_changes and rules_out(self.rules, size):
            return
        free = [column for column in columns if self.rules.is_free[column]]
        sources = [column for column in free if column in self._book.sources]
        others = [column for column in free if column not in self._book.sources]
        for count in range(max(size - len(others), 0), min(size, len(sources)) + 1):
            for chosen in itertools.combinations(sources, count):
                self._deadline.check()
                if count == size:
                    yield np.array([chosen], dtype=np.int64)
                    continue
                exact = self._parts.exact_for(chosen) if count < 2 else None
                given = chosen + (() if exact else self._parts.linked_to(chosen))
                for sets in (exact or self.whole).candidates(size - count, others, given):
                    yield np.sort(with_columns(sets, chosen)) if chosen else sets

    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        sets = sets[self.rules.is_free[sets].all(axis=1)]
        if not self._book.coupled_columns and not self._book.has_required_condition:
            yield from self.whole.reach(sets, minimise_effort=minimise_effort)
            return
        for change in self._reach(sets, minimise_effort):
            apart, found = self._book.coupled_columns, [change]
            # Only a question about any set, minimal or not, can find a column to be needless.
            while self._book.has_required_condition and found and (kept := self._kept(found[0])):
                apart |= kept
                boxed = tuple(column for column in change.columns if column in apart)
                found = list(self._refine(np.array([change.columns]), boxed, minimise_effort))
            yield from found

    @property
    def searches_all_sizes(self) -> bool:
        return not self._book.counts_changes  # a search of all columns cannot count them

    def local_search(self, columns: Sequence[int], least: int) -> list[Change]:
        free = [column for column in columns if self.rules.is_free[column]]
        # The swaps know each column's limits, but no other rule.
        uncoupled = [column for column in free if column not in self._book.coupled_columns]
        found: list[Change] = []
        for chosen in filter(None, [free] if uncoupled == free else [free, uncoupled]):
            if changes := self.whole.local_search(chosen, least):
                found += itertools.compress(changes, self.hits(as_points(self._table, changes)))
        return found

    def glance(self, sets: Ints) -> list[Change]:
        found = self.whole.glance(sets[self.rules.is_free[sets].all(axis=1)])
        return list(itertools.compress(found, self.hits(as_points(self._table, found))))

    def can_hit(self, columns: Sequence[int]) -> bool | None:
        free = tuple(column for column in columns if self.rules.is_free[column])
        is_hopeless = self.whole.can_hit(free + self._parts.linked_to(free)) is False
        return False if is_hopeless and self._has_room else None

    def any_change(self, columns: Sequence[int]) -> Change | None:
        """Find a change among `columns`, of whatever size, without going through their sets."""
        if not self.searches_all_sizes:
            return super().any_change(columns)
        whole, coupled_columns = self.whole, self._book.coupled_columns
        free = tuple(column for column in columns if self.rules.is_free[column])
        moving = free + self._parts.linked_to(free)
        if self._book.effects and free and self.can_hit(free) is False:
            return None
        # A box of a column's new values mostly stands for keeping its own too.
        unlike = {column for column in moving if not whole.covers_own(column)}
        if not free or (
            not unlike and not any(whole.reach(np.array([moving]), minimise_effort=False))
        ):
            return None
        apart = [column for column in free if column in coupled_columns or column in unlike]
        for count in range(len(apart) + 1):
            for chosen in itertools.combinations(apart, count):
                if changed := sorted({*free} - {*apart} | {*chosen}):
                    boxed = tuple(column for column in chosen if column in coupled_columns)
                    for change in self._refine(np.array([changed]), boxed, minimise_effort=False):
                        return change
        return None

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float
    ) -> Iterator[TippingPoint]:
        if self.rules.is_free[column]:
            free = contingencies[self.rules.is_free[contingencies].all(axis=1)]
            yield from ContingencySearch(self, self._parts, self._deadline).search(
                column, free, above
            )

    def hitting_runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        found = self._by_model(
            changes, lambda on, at: on.hitting_runs([changes[i] for i in at], dim)
        )
        allowed = []
        for (columns, positions), runs in zip(changes, found, strict=True):
            if runs is None or not self.rules.is_plain[columns[dim]]:
                ends = {column: (at, at) for column, at in zip(columns, positions, strict=True)}
                runs = self._throughout(ends, columns[dim], runs)
            allowed.append(runs)
        return allowed

    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        changes = [box.change for box in boxes]
        found = self._by_model(changes, lambda on, at: on.widen([boxes[i] for i in at], dim))
        return [
            self._widened(box, dim, runs)
            if runs is None or not self.rules.is_plain[box.change.columns[dim]]
            else runs
            for box, runs in zip(boxes, found, strict=True)
        ]

    def _reach(self, sets: Ints, minimise_effort: bool) -> Iterator[Change]:
        for sources, group in by_columns_among(sets, self._book.sources):
            if not sources:
                # Most changes break no rule, so all these sets are first searched together.
                found = self.whole.reach(group, minimise_effort=minimise_effort)
                failed: list[tuple[int, ...]] = []
                check = self.rules.allows if self._book.conditions else None
                yield from self._checked(
                    found, group.shape[1], self._book.coupled_columns, check, failed
                )
                group = np.array(failed, dtype=np.int64).reshape(-1, sets.shape[1])
            for boxed, alike in by_columns_among(group, self._book.coupled_columns):
                yield from self._refine(alike, boxed, minimise_effort)

    def _refine(
        self, sets: Ints, boxed: tuple[int, ...], minimise_effort: bool
    ) -> Iterator[Change]:
        """Search sets that share the `boxed` columns, among them all their coupled ones."""
        size, solved = sets.shape[1], set[tuple[int, ...]]()
        stack = [(part, list(map(tuple, sets.tolist()))) for part in self._parts.roots(boxed, size)]
        while stack:
            part, waiting = stack.pop()
            waiting = failed = [columns for columns in waiting if columns not in solved]
            if waiting and not part.is_unsettled:
                (view, links), failed = self._parts.view(part), []
                found = view.reach(
                    with_columns(np.array(waiting), links), minimise_effort=minimise_effort
                )
                check = self.hits if links else None if part.is_allowed else self.rules.allows
                for change in self._checked(found, size, boxed, check, failed):
                    solved.add(change.columns)
                    yield change
            if failed:
                stack += [(child, failed) for child in self._parts.split(part)]

    def _checked(
        self,
        found: Iterator[Change],
        size: int,
        boxed: Collection[int],
        check: Callable[[Ints], Bools] | None,
        failed: list[tuple[int, ...]],
    ) -> Iterator[Change]:
        """Yield the changes that pass the `check`, and add the others' columns to `failed`."""
        batch = 1
        while changes := [Change(c[:size], p[:size]) for c, p in itertools.islice(found, batch)]:
            valid = check(as_points(self._table, changes)) if check else [True] * len(changes)
            for change, is_valid in zip(changes, valid, strict=True):
                kept = self._kept(change)
                # A needless column upsets the count of changes; `reach` then boxes it too.
                if (is_valid or (kept and self._book.counts_changes)) and kept.isdisjoint(boxed):
                    yield change
                else:
                    failed.append(change.columns)
            batch = min(8 * batch, 64)

    def _kept(self, change: Change) -> set[int]:
        return {column for column, at in zip(*change, strict=True) if at == self._own[column]}

    def _by_model(
        self, changes: Sequence[Change], ask: Callable[[BoxSearch, list[int]], list[Ints]]
    ) -> list[Ints | None]:
        """Put each change to the model that knows its links; None where there is none."""
        groups: dict[BoxSearch | None, list[int]] = {}
        for index, change in enumerate(changes):
            groups.setdefault(self._parts.exact_for(change.columns), []).append(index)
        answers: dict[int, Ints] = {}
        for search, places in groups.items():
            answers.update(zip(places, ask(search, places), strict=True) if search else ())
        return [answers.get(index) for index in range(len(changes))]

    def _throughout(self, ends: Ends, column: int, hitting: Ints | None) -> Ints:
        """Return a column's runs that are allowed and hit, wherever the others lie in `ends`."""
        others = {other: each for other, each in ends.items() if other != column}
        if hitting is None:
            return self._parts.hitting(others, column, len(ends))[0]
        return common(hitting, self._parts.allowed(others, column, len(ends))[0])

    def _widened(self, box: Box, dim: int, hitting: Ints | None) -> Ints:
        columns, position = box.change.columns, box.change.positions[dim]
        matters = self._book.coupled_columns if hitting is not None else set(columns)
        runs = [
            each if c in matters else each[:1] for c, each in zip(columns, box.runs, strict=True)
        ]
        corners = itertools.product(*(map(tuple, each.tolist()) for each in runs))
        boxes = (dict(zip(columns, corner, strict=True)) for corner in corners)
        safe = reduce(common, (self._throughout(ends, columns[dim], hitting) for ends in boxes))
        if not len(run_around(safe, position)):
            safe = joined(np.concatenate([safe, run(position, position)]))
        return run_around(safe, position) if self._table.columns[columns[dim]].is_numeric else safe
