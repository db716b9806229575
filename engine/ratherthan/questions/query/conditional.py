"""The search for the counterfactuals that meet one condition, which it obeys as one more rule."""

import copy
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.language import Expression, to_text
from ratherthan.questions.query.conditions import narrow, uncounted
from ratherthan.questions.query.context import QueryContext
from ratherthan.rules.boxes import rules_out
from ratherthan.rules.row import RowRules
from ratherthan.search.constrained.search import searched_columns
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.guess import STARTS, drop_needless_changes, drop_needless_positions, guess
from ratherthan.search.interface import Change, Search
from ratherthan.search.points import as_points, with_columns
from ratherthan.search.polish import tighten
from ratherthan.tables.columns import KEEP

# Up to this many sets are written out, rather than picked from all the candidates of their size.
FEW_SETS = 5000


class ConditionalSearch:
    """Whatever meets the condition changes all the `needed` columns, and has one of the `sizes`.

    `padded` also takes in the columns that neither the model nor any condition reads.
    """

    def __init__(
        self,
        context: QueryContext,
        condition: Expression,
        deadline: Deadline,
        *,
        padded: bool = False,
    ) -> None:
        self._context, self._condition, self._deadline = context, condition, deadline
        model, self._table, self._row = context.model, context.table, context.row
        book = model.rulebook.requiring(to_text(condition))
        self.rules = RowRules(book, self._row)
        self.needed = narrow(self.rules)
        self._searcher = searcher = model.searcher
        self.search = searcher.start(self._row, context.target, deadline, self.rules)
        read = (
            range(len(self._table.columns)) if padded else searched_columns(searcher.columns, book)
        )
        self.columns = [column for column in read if self.rules.is_free[column]]
        most = len(self.columns) if set(self.needed) <= set(self.columns) else 0
        self.sizes = list(range(max(len(self.needed), 1), most + 1))
        if book.counts_changes:
            self.sizes = [size for size in self.sizes if not rules_out(self.rules, size)]
        elif rules_out(self.rules, 0):
            self.sizes = []

    def sets(self, size: int, among: Sequence[int]) -> Iterator[Ints]:
        """Yield batches with every set of `size` of these columns that can be what is sought."""
        free = [column for column in among if self.rules.is_free[column]]
        return sets_holding(self.search, size, free, self.needed)

    def of_any_size(self) -> tuple[Change | None, bool]:
        """Look at all sizes at once. Return a change or None, and whether that is proved."""
        if guessed := self._guess():
            return guessed[0], True
        if not self.search.bounds_boxes:
            return None, False
        wider = self
        if self.rules.book.counts_changes:
            wider = ConditionalSearch(self._context, uncounted(self._condition), self._deadline)
        if not wider.search.searches_all_sizes:
            return None, False
        found = wider.search.any_change(wider.columns) if wider.sizes else None
        if found is None:
            return None, wider.search.proves(len(wider.columns))
        if not self.search.hits(as_points(self._table, [found]))[0]:
            return None, False
        return drop_needless_changes(self.search, self._table, self._row, [found])[0], True

    def within(self, columns: tuple[int, ...], box: Ints) -> Change | None:
        """Find a change to exactly these columns, each between its two positions in `box`."""
        rules = copy.copy(self.rules)
        rules.limits = rules.limits.copy()
        rules.limits[[*columns]] = box
        search = self._searcher.start(self._row, self._context.target, self._deadline, rules)
        return next(search.reach(np.array([columns]), minimise_effort=False), None)

    def tight(self, change: Change) -> Change:
        """Move the values as near the row's own as they can go while all of them still change."""
        with suppress(OutOfTimeError):
            nearer = tighten(self.search, self._table, self._row, [change])[0].change
            if (
                nearer != change
                and (self._row.positions[[*nearer.columns]] != nearer.positions).all()
            ):
                return nearer
        return change

    def _guess(self) -> list[Change]:
        if not self.needed:
            return guess(self.search, self._table, self._row)
        # Few real rows have the values that are asked for, so they are given them.
        sample, needed, own = self._table.sample, list(self.needed), self._row.positions
        points = self.rules.confined(np.where(sample == own, KEEP, sample))
        low, high = self.rules.limits[needed].T
        given = np.where(low == own[needed], high, low)
        points[:, needed] = np.where(points[:, needed] == KEEP, given, points[:, needed])
        points = points[self.search.hits(points)]
        nearest = np.argsort((points != KEEP).sum(axis=1), kind="stable")[:STARTS]
        return drop_needless_positions(self.search.hits, points[nearest])


def sets_holding(
    search: Search, size: int, columns: Sequence[int], held: Sequence[int]
) -> Iterator[Ints]:
    """Yield batches with every set of `size` of the `columns` that holds `held` and can hit."""
    others, extra = [column for column in columns if column not in held], size - len(held)
    if not 0 <= extra <= len(others):
        return
    if held and (count := math.comb(len(others), extra)) <= FEW_SETS:
        rest = np.array(list(combinations(others, extra)), dtype=np.int64).reshape(count, extra)
        yield np.sort(with_columns(rest, held))
        return
    for sets in search.candidates(size, columns):
        holding = sets[np.isin(sets, held).sum(axis=1) == len(held)]
        if len(holding):
            yield holding
