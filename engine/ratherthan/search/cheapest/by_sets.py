"""The cheapest hit of a search that can price its boxes: go through the sets, smallest first."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.search import CheapestSearch
from ratherthan.search.constrained.search import constrained
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts, Incumbent
from ratherthan.search.graph.structures import NO_PRICES, Allowance, Prices
from ratherthan.search.interface import SIZES_BEFORE_ALL, BoxSearch, Search
from ratherthan.search.points import as_points
from ratherthan.tables.columns import KEEP

# Once there is a plan, a size with more sets than this is left unproved; or, for an alternative,
# unsearched.
MOST_SETS, MOST_SETS_WITHOUT_PROOF = 20_000, 500


class CheapestBySets(CheapestSearch):
    """Effects cost nothing. Its `start` takes the rules that it was made with, or stricter ones.

    The `priced` search keeps to the prices in the `allowance`.
    """

    def __init__(
        self, priced: BoxSearch, allowance: Allowance, efforts: Efforts, deadline: Deadline
    ) -> None:
        self._allowance, self._book = allowance, efforts.book
        super().__init__(partial(constrained, priced, deadline), efforts.book.table, efforts)

    def solve(
        self, search: Search, rules: RowRules, columns: Sequence[int], incumbent: Incumbent
    ) -> None:
        least = {c: self._least_price(rules, c) for c in columns if rules.is_free[c]}
        for size in range(1, len(least) + 1):
            # A change to so many columns, or more, costs at least this.
            prices = sorted(least.values())
            incumbent.at_least = min(sum(prices[:size]), incumbent.ceiling)
            spare = incumbent.ceiling - sum(prices[: size - 1])
            free = [column for column, price in least.items() if price < spare]
            if incumbent.is_proved or len(free) < size:
                break
            if size == SIZES_BEFORE_ALL:
                self._prepare_for_large_sets(search, rules, list(least), incumbent)
                if incumbent.point is None and search.can_hit(free) is False:
                    break
            most = MOST_SETS if incumbent.needs_proof else MOST_SETS_WITHOUT_PROOF
            if incumbent.point is not None and math.comb(len(free), size) > most:
                return
            self._search_size(search, size, free, incumbent)
        incumbent.at_least = incumbent.ceiling

    def _prepare_for_large_sets(
        self, search: Search, rules: RowRules, columns: Sequence[int], incumbent: Incumbent
    ) -> None:
        """Find a good change to fall back on, as these sizes may not be finished."""
        self.offer_guesses(search, incumbent)

    def _search_size(
        self, search: Search, size: int, free: list[int], incumbent: Incumbent
    ) -> None:
        """Conditions may hide a set's cheapest hit behind another, so each that hits is retried."""
        ceiling = self._allowance
        ceiling.prices, ceiling.price = self._prices, incumbent.ceiling
        try:
            for sets in search.candidates(size, free):
                while len(sets):
                    improved = []
                    for change in search.reach(sets, minimise_effort=False):
                        best = incumbent.best
                        incumbent.offer(as_points(self._table, [change]))
                        ceiling.price = incumbent.ceiling
                        improved += [change.columns] if incumbent.best < best else []
                        improved += [change.columns] if self._book.coupled_columns else []
                    sets = np.array([*dict.fromkeys(improved)], np.int64)
        finally:
            ceiling.prices, ceiling.price = NO_PRICES, math.inf

    def _least_price(self, rules: RowRules, index: int) -> float:
        low, high = rules.limits[index].tolist()
        positions = np.arange(low, high + 1) if self._prices.centres[index] == KEEP else None
        if positions is None:
            positions = np.clip(np.arange(-1, 2) + self._prices.centres[index], low, high)
            positions = np.append(positions, [min(low + 1, high), max(high - 1, low)])
        positions = positions[positions != self._row.positions[index]]
        return float(self._efforts.of(index, positions).min(initial=math.inf))

    @cached_property
    def _prices(self) -> Prices:
        """A price changes only at a value that the table holds, and after it."""
        edges, values, centres = [], [], []
        for index, column in enumerate(self._table.columns):
            own = self._row.positions[index]
            marks = np.concatenate([[0, own, own + 1], column.seen, column.seen + 1])
            edges.append(np.unique(marks.clip(0, max(column.size - 1, 0))))
            is_linked = column.name in self._book.rules.links
            values.append(
                np.zeros(len(edges[-1])) if is_linked else self._efforts.of(index, edges[-1])
            )
            centres.append(max(self._efforts.centre(index), 0) if column.is_numeric else KEEP)
        first = np.cumsum([0, *map(len, edges)], dtype=np.int64)
        return Prices(first, np.concatenate(edges), np.concatenate(values), np.array(centres))
