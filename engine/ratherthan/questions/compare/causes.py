"""Miller's bi-factual pairs: what the actual causes of two decisions have in common."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.compare.decisive_sets import supersets_without
from ratherthan.questions.reserve import ReservingDeadline
from ratherthan.questions.why.contrast_search import ContrastSearch, Found
from ratherthan.rules.row import rules_for_row
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Box, Change, Target
from ratherthan.tables.table import Row

LARGEST_CAUSE = 3
MOST_SUPERSETS = 16

Names = frozenset[str]


@dataclass(frozen=True, slots=True)
class Causes:
    """One decision's actual causes, as names of columns. The list is complete to `proved_to`."""

    listed: tuple[tuple[str, ...], ...]
    proved_to: int
    searched: tuple[str, ...]  # the columns that can alter the label

    @classmethod
    def among(cls, model: LoadedModel, sets: Iterable[Collection[int]], proved_to: int) -> "Causes":
        """Keep the sets of up to three columns, by size and then in the model's order."""
        names = [column.name for column in model.table.columns]
        small = sorted((len(s), sorted(s)) for s in sets if len(s) <= LARGEST_CAUSE)
        searched = tuple(names[index] for index in model.searched_columns)
        listed = tuple(tuple(names[index] for index in columns) for _, columns in small)
        is_whole = proved_to >= min(LARGEST_CAUSE, len(searched))
        return cls(listed, LARGEST_CAUSE if is_whole else proved_to, searched)

    def supersets(self) -> list[Names]:
        """Return sets of columns within one of which any larger cause must lie."""
        alone = {cause[0] for cause in self.listed if len(cause) == 1}
        supersets = supersets_without(
            [frozenset(self.searched) - alone], self.listed, MOST_SUPERSETS
        )
        return [superset for superset in supersets if len(superset) > LARGEST_CAUSE]

    def lacks(self, causes: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
        """Return those of another decision's causes that are proved to be none of this one's."""
        own, searched = set(map(frozenset, self.listed)), set(self.searched)
        return tuple(
            cause
            for cause in causes
            if frozenset(cause) not in own
            and (
                len(cause) <= self.proved_to
                or not searched.issuperset(cause)
                or not own.isdisjoint(_subsets(cause))
            )
        )


class _Sets(ContrastSearch):
    """Contrasts of which only the columns are wanted."""

    def list_to(self, largest: int) -> None:
        for size in range(1, min(largest, len(self._columns)) + 1):
            proves = self._search.proves(size) and self.proved_to == size - 1
            try:
                for change in self._changes(size, False):
                    self._pending.append(change)
                    if proves:  # recorded at once, so that the deadline counts it
                        self._polish_pending()
            finally:
                self._polish_pending()
            self.proved_to += proves

    def _polish_pending(self) -> None:
        if any(len(change.columns) > self.proved_to + 1 for change in self._pending):
            super()._polish_pending()
        for change in self._pending:
            self.found[change.columns] = Found(Box(change, ()), ())
        self._pending = []


def find_causes(
    model: LoadedModel, row: Row, fact: Any, ends_at: float
) -> tuple[Causes, list[Change], bool]:
    """Return a decision's causes, a change that shows each, and whether time ran out."""
    if model.rulebook.broken(row):
        return Causes.among(model, (), 0), [], False
    out_of_time, target = False, Target(fact, negated=True)
    with closing(ReservingDeadline(ends_at, model.table)) as deadline:
        search = model.searcher.start(row, target, deadline, rules_for_row(model.rulebook, row))
        contrasts = _Sets(search, model.searched_columns, model.table, row)
        deadline.found = lambda: len(contrasts.found)
        try:
            contrasts.list_to(LARGEST_CAUSE)
        except OutOfTimeError:
            out_of_time = True
    changes = [found.box.change for found in contrasts.found.values()]
    return Causes.among(model, contrasts.found, contrasts.proved_to), changes, out_of_time


def bifactual(
    causes: Causes, others: Causes, differing: Names, unshared: Names
) -> tuple[list[Names], bool]:
    """Return the columns of each of Miller's pairs, and whether no larger cause could alter them.

    Two causes, either of which may be empty, cite their shared columns whose values are
    `differing`, and the `unshared` ones that only one model reads. The maximal results are kept.
    """
    sides = [defaultdict[Names, set[Names]](set) for _ in range(2)]
    for extras, side in zip(sides, (causes, others), strict=True):
        for cause in ((), *side.listed):
            for part in _subsets(differing.intersection(cause)):
                extras[part].add(unshared.intersection(cause))
    cited = {
        part | first | second
        for part in sides[0].keys() & sides[1].keys()
        for first, second in product(sides[0][part], sides[1][part])
    }
    within = {part for pair in cited for part in _subsets(pair) if part != pair}
    pairs, covered = [pair for pair in cited - within if pair], cited | within

    exact = causes.proved_to == others.proved_to == LARGEST_CAUSE and all(
        (superset & cause & differing) | ((superset | cause) & unshared) in covered
        for first, second in ((causes, others), (others, causes))
        for superset in first.supersets()
        for cause in (frozenset(), *second.supersets(), *map(frozenset, second.listed))
    )
    return pairs, exact


def _subsets(names: Collection[str]) -> Iterator[Names]:
    for size in range(len(names) + 1):
        yield from map(frozenset, combinations(names, size))
