"""Keep back the time that a long list of results will need once the search has ended."""

from collections.abc import Callable

from ratherthan.search.deadline import Deadline
from ratherthan.tables.table import Table

# To re-check and describe one result, and more for each column. About twice the usual need.
SECONDS_A_RESULT, SECONDS_A_COLUMN = 100e-6, 1e-6
# Moving the alarm is not worth it for less.
LEAST_MOVE = 0.005


class ReservingDeadline(Deadline):
    """A deadline that comes sooner with every result that `found` counts."""

    def __init__(self, at: float, table: Table) -> None:
        super().__init__(at)
        self.found: Callable[[], int] = _none
        self._seconds_each = SECONDS_A_RESULT + SECONDS_A_COLUMN * len(table.columns)
        self._ends_at, self._kept_back = at, 0.0

    def check(self) -> None:
        super().check()
        if (needed := self.found() * self._seconds_each) > self._kept_back + LEAST_MOVE:
            self._kept_back = needed
            self.postpone(self._ends_at)
            super().check()

    def postpone(self, at: float) -> None:
        self._ends_at = at
        super().postpone(at - self._kept_back)

    def close(self) -> None:
        # `found` refers to the search, and that to this. Its megabytes would await the collector.
        self.found = _none
        super().close()


def _none() -> int:
    return 0
