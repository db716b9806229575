"""What every question needs from a search."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.rules.row import RowRules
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


class TippingPoint(NamedTuple):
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


class GreedyChange(NamedTuple):
    """A change that hits, though fewer columns might; and the size up to which none can."""

    change: Change | None
    ruled_out_to: int


class UnsettledError(Exception):
    """`tips` gave up before it had proved its last tip the heaviest."""


class Search(Protocol):
    """One row and one target. A *set* is a line of ascending column numbers.

    Any method may raise `OutOfTimeError`; what it had yielded by then stands.
    """

    @property
    def rules(self) -> RowRules | None:
        """The rules that it obeys, beyond the columns' domains."""

    def proves(self, size: int) -> bool:
        """Say whether sets of this size are searched over their whole domain."""

    def hits(self, points: Ints) -> Bools:
        """Say which lines of positions, one for every column, get the target."""

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        """Yield batches that hold every set of `size` of the `columns` that can hit the target."""

    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        """Yield a change for each set that can hit the target, given that no subset can.

        With `minimise_effort`, spend a little longer to lower its effort.
        """

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float
    ) -> Iterator[TippingPoint]:
        """Yield tips with ever greater shares, all over `above`; the last is the greatest.

        A negative `above` also admits a tip that only weightless values give.
        """

    def lines(self, changes: Sequence[Change], slot: int) -> list[Ints]:
        """Return, for each change, the runs of its `slot`th column that hit, the others held."""

    def widen(self, boxes: Sequence[Box], slot: int) -> list[Ints]:
        """Return runs of each box's `slot`th column with which the whole box provably hits.

        They include the change's own position; a number gets just the one run around it.
        """


class Climber(Protocol):
    """A search that can find a good change at once."""

    def greedy_change(self, columns: Sequence[int]) -> GreedyChange:
        """Move one of the `columns` after another, each time as is best for the target."""


class BoxSearch(Search, Protocol):
    """A search of a compiled model, on which rules are built. Its sets may be in any order."""

    def within(self, limits: Ints, costs: Floats | None = None) -> Self:
        """Return the search with each column's changes between its lowest and highest position.

        That binds `candidates`, `reach` and `tips`. `costs` multiply the efforts, from here on.
        """

    def with_links(self, column: int, followers: Mapping[int, Ints]) -> Self | None:
        """Return a search in which other columns move with one, or None if that is too large.

        Each follower has a position for every one of the column's. Limits and costs start anew.
        """

    def covers_own(self, column: int) -> bool:
        """Say whether some position within a column's limits does as well as its own value."""

    def judge(self, columns: Ints, boxes: Ints) -> tuple[Bools, Bools]:
        """Say which boxes must hit throughout, and which may somewhere. A point is decided.

        A box has the lowest and highest position of each of the columns, or KEEP for both.
        """

    def candidates(
        self, size: int, columns: Sequence[int], given: Sequence[int] = ()
    ) -> Iterator[Ints]:
        """The `given` columns may change as well, and are neither counted nor listed."""

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float, among: Ints | None = None
    ) -> Iterator[TippingPoint]:
        """Only the column's runs `among` count. The position may lie between two of them."""


class Searcher(Protocol):
    """A model made ready for searching."""

    @property
    def columns(self) -> Sequence[int]:
        """The columns that can alter the label, ascending."""

    def label(self, row: Row) -> Any:
        """Return the row's label."""

    def start(self, row: Row, target: Target, deadline: Deadline) -> Search:
        """Begin a search from a row that misses the target."""
