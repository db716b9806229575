"""Search for the change of least effort. As it stands, this needs only the model's `predict`."""

from collections.abc import Callable, Sequence

from ratherthan.arrays import Ints
from ratherthan.rules.row import RowRules
from ratherthan.search.efforts import Efforts, Incumbent
from ratherthan.search.guess import drop_needless_changes, guess
from ratherthan.search.interface import Change, Search
from ratherthan.search.opaque.cheapest import try_cheapest
from ratherthan.search.points import as_points
from ratherthan.search.polish import Tight, tighten
from ratherthan.tables.table import Table


class CheapestSearch:
    """One row and one target. `start` begins the `search` that its methods take."""

    def __init__(
        self, start: Callable[[RowRules | None], Search], table: Table, efforts: Efforts
    ) -> None:
        self.start, self._table, self._efforts, self._row = start, table, efforts, efforts.row

    def solve(
        self, search: Search, rules: RowRules, columns: Sequence[int], incumbent: Incumbent
    ) -> None:
        """Improve the incumbent by changing `columns`, until it is proved or all is tried."""
        self.offer_guesses(search, incumbent)
        for size in range(1, min(len(columns), 2) + 1):
            for sets in search.candidates(size, columns):
                self._offer(search, list(search.reach(sets, minimise_effort=True)), incumbent)
        if incumbent.point is None and not search.proves(len(columns)):
            for changes in search.heuristic_changes(3, only_one=True):
                self._offer(search, changes, incumbent)
        try_cheapest(search, rules, columns, incumbent)

    def search_below(
        self,
        search: Search,
        rules: RowRules,
        columns: Sequence[int],
        incumbent: Incumbent,
        ceiling: float,
    ) -> bool:
        """Offer the incumbent whatever costs under `ceiling`. Returns False if it cannot tell."""
        return False

    def distinct_positions(self, index: int, low: int, high: int) -> Sequence[int] | Ints:
        """Return a column's positions within limits; of those that the model treats alike, one."""
        return range(low, high + 1)

    def offer_guesses(self, search: Search, incumbent: Incumbent) -> None:
        """Offer the incumbent changes that are taken from real rows."""
        self._offer(search, guess(search, self._table, self._row), incumbent)

    def tight(self, search: Search, change: Change) -> Tight:
        """Undo needless changes, and move each number back towards its own value."""
        while True:
            (tight,) = tighten(search, self._table, self._row, [change], one_sided=True)
            (change,) = drop_needless_changes(search, self._table, self._row, [tight.change])
            if change == tight.change:
                return tight

    def _offer(self, search: Search, changes: list[Change], incumbent: Incumbent) -> None:
        points = as_points(self._table, changes)
        incumbent.offer(points)
        if changes:
            best = changes[self._efforts.total(points).argmin()]
            incumbent.offer(as_points(self._table, [self.tight(search, best).change]))
