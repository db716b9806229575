"""What every question needs from a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ratherthan.arrays import Bools, Ints
from ratherthan.search.deadline import Deadline
from ratherthan.tables.table import Row


@dataclass(frozen=True, slots=True)
class Target:
    """The labels sought: `label` itself, or with `negated` any other."""

    label: Any
    negated: bool = False

    def includes(self, label: Any) -> bool:
        return bool(label == self.label) != self.negated


class Change(NamedTuple):
    """New positions for some columns, in ascending column order. The rest keep the row's values."""

    columns: tuple[int, ...]
    positions: tuple[int, ...]


class Tip(NamedTuple):
    """After `contingency` the target is still missed; moving one column to `position` hits it.

    `share` is the weight of all that column's values that would.
    """

    contingency: Change
    position: int
    share: float


class Box(NamedTuple):
    """A change, and inclusive runs of positions for its columns that all hit the target."""

    change: Change
    runs: tuple[Ints, ...]


class Search(Protocol):
    """One row and one target. A *set* is a line of ascending column numbers.

    Any method may raise `OutOfTimeError`; what it had yielded by then stands.
    """

    def proves(self, size: int) -> bool:
        """Say whether sets of this size are searched over their whole domain."""

    def hits(self, points: Ints) -> Bools:
        """Say which lines of positions, one for every column, get the target."""

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        """Yield batches that hold every set of `size` of the `columns` that can hit the target."""

    def reach(self, sets: Ints, *, thrifty: bool) -> Iterator[Change]:
        """Yield a change for each set that can hit the target, given that no subset can.

        With `thrifty`, spend a little longer to lower its effort.
        """

    def tips(self, column: int, contingencies: Ints, above: float) -> Iterator[Tip]:
        """Yield tips with ever greater shares, all over `above`; the last is the greatest.

        A negative `above` also admits a tip that only weightless values give.
        """

    def lines(self, changes: Sequence[Change], slot: int) -> list[Ints]:
        """Return, for each change, the runs of its `slot`th column that hit, the others held."""

    def widen(self, boxes: Sequence[Box], slot: int) -> list[Ints]:
        """Return runs of each box's `slot`th column with which the whole box provably hits.

        They include the change's own position; a number gets just the one run around it.
        """


class Searcher(Protocol):
    """A model made ready for searching."""

    @property
    def columns(self) -> Sequence[int]:
        """The columns that can alter the label, ascending."""

    def label(self, row: Row) -> Any:
        """Return the row's label."""

    def start(self, row: Row, target: Target, deadline: Deadline) -> Search:
        """Begin a search from a row that misses the target."""
