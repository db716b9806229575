"""What every question needs from a search of one row, and the values that they exchange.

A *position* numbers one value of a column's domain. A *point* has a position for every column, with
KEEP for the row's own value. A point *hits* if the model gives it a label that is sought.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.rules.row import RowRules

SEARCHES = {
    "trees": "Tree search, which reads the model's own splits",
    "additive": "Additive search, which reads the model's own weights",
    "bounds": "Bounds search, which reads the model's own parts",
    "opaque": "Opaque search, which only asks the model for predictions",
}
# From this size on, one search of all columns is quicker to show that no set of them hits.
SIZES_BEFORE_ALL = 3


@dataclass(frozen=True, slots=True)
class Method:
    """Which search runs.

    Attributes
    ----------
    name, reason
        The search; and why it is the opaque one, or what its proofs assume.
    """

    name: str
    reason: str | None = None

    def describe(self) -> str:
        """Say which search runs, and why."""
        search = SEARCHES.get(self.name, f"{self.name.capitalize()} search")
        return f"{search}: {self.reason}" if self.reason else search

    def assumption(self) -> str:
        """Say what its proofs take on trust, if anything."""
        words = None if self.name == "opaque" else self.reason
        return f"{words[0].upper()}{words[1:]}." if words else ""


@dataclass(frozen=True, slots=True)
class Target:
    """The labels sought: `label` and any `others`, or with `negated` all but those."""

    label: Any
    negated: bool = False
    others: tuple[Any, ...] = ()

    def includes(self, label: Any) -> bool:
        return bool(label == self.label or label in self.others) != self.negated

    def marks(self, labels: Array) -> Bools:
        """Apply `includes` to an array."""
        named = [labels == label for label in (self.label, *self.others)]
        return np.asarray(np.any(named, axis=0) != self.negated)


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


class ScorePart(NamedTuple):
    """Class scores that count when each of some columns takes one of its chosen positions."""

    chosen: dict[int, Bools]
    scores: Floats


class UnsettledError(Exception):
    """`best_contingencies` gave up before it had proved that its last share is the greatest."""


class Search(ABC):
    """One row and one target. A *set* is an array's row of ascending column numbers.

    The methods that are not abstract are shortcuts, which a search may offer. Any method may raise
    `OutOfTimeError`; what it had yielded by then stands.
    """

    # The rules that it obeys, beyond the columns' domains.
    rules: RowRules | None = None
    # Whether it can show that a box holds no hit without trying every point in it.
    bounds_boxes = False
    # Whether it has a `glance`.
    glances = False
    # `hits` may see the clock only between two calls, so long lists are split.
    points_a_call = 64

    @abstractmethod
    def proves(self, size: int) -> bool:
        """Say whether sets of this size are searched over their whole domain."""

    @abstractmethod
    def hits(self, points: Ints) -> Bools:
        """Say which points get the target."""

    @abstractmethod
    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        """Yield batches that hold every set of `size` of the `columns` that can hit the target."""

    @abstractmethod
    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        """Yield a change for each set that can hit the target, given that no subset can.

        With `minimise_effort`, spend a little longer to lower its effort.
        """

    @abstractmethod
    def best_contingencies(
        self, column: int, contingencies: Ints, above: float
    ) -> Iterator[TippingPoint]:
        """Yield tipping points with ever greater shares, all over `above`, up to the greatest.

        A negative `above` also admits one that only weightless values give.
        """

    @abstractmethod
    def hitting_runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        """Return, for each change, the runs of its `dim`th column that hit, the others held."""

    @abstractmethod
    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        """Return runs of each box's `dim`th column with which the whole box provably hits.

        They include the change's own position; a number gets just the one run around it.
        """

    def reach_all(
        self, batches: Iterable[Ints], *, minimise_effort: bool = False
    ) -> Iterator[Change]:
        """Do as `reach`, for one batch of sets after another."""
        for sets in batches:
            yield from self.reach(sets, minimise_effort=minimise_effort)

    def glance(self, sets: Ints) -> list[Change]:
        """Return changes that hit for some of the sets, with little work on each and no proof."""
        return []

    def can_hit(self, columns: Sequence[int]) -> bool | None:
        """Say whether any values of these columns hit, the row's own among them; None if unsure."""
        return None

    def greedy_change(self, columns: Sequence[int]) -> GreedyChange:
        """Move one of the `columns` after another, each time as is best for the target."""
        return GreedyChange(None, 0)

    def local_search(self, columns: Sequence[int], least: int) -> list[Change]:
        """Return changes that hit, found by swapping columns, down to `least` of them."""
        return []

    def is_costly(self, size: int) -> bool:
        """Say whether `heuristic_changes` should be tried before the sets of this size."""
        return False

    def heuristic_changes(self, least: int, *, only_one: bool) -> Iterator[list[Change]]:
        """Yield ever smaller changes that hit, without proof, down to `least` columns."""
        return iter(())

    @property
    def searches_all_sizes(self) -> bool:
        """Whether `any_change` is quicker than going through the sizes in turn."""
        return False

    def any_change(self, columns: Sequence[int]) -> Change | None:
        """Find a change among `columns`, of whatever size."""
        sizes = range(1, len(columns) + 1)
        batches = (sets for size in sizes for sets in self.candidates(size, columns))
        return next(self.reach_all(batches), None)


class BoxSearch(Search):
    """A search of a compiled model, on which rules are built. Its sets may be in any order."""

    bounds_boxes = True

    def proves(self, size: int) -> bool:
        return True

    @abstractmethod
    def within(self, limits: Ints, costs: Floats | None = None) -> Self:
        """Return the search with each column's changes between its lowest and highest position.

        That binds `candidates`, `reach` and `best_contingencies`. `costs` multiply the efforts.
        """

    @abstractmethod
    def with_links(self, column: int, followers: Mapping[int, Ints]) -> Self | None:
        """Return a search in which other columns move with one, or None if that is too large.

        Each follower has a position for every one of the column's. Limits and costs start anew.
        """

    @abstractmethod
    def covers_own(self, column: int) -> bool:
        """Say whether some position within a column's limits does as well as its own value."""

    @abstractmethod
    def judge(self, columns: Ints, boxes: Ints) -> tuple[Bools, Bools]:
        """Say which boxes must hit throughout, and which may somewhere. A point is decided.

        A box has the lowest and highest position of each of the columns, or KEEP for both.
        """

    @abstractmethod
    def candidates(
        self, size: int, columns: Sequence[int], given: Sequence[int] = ()
    ) -> Iterator[Ints]:
        """The `given` columns may change as well, and are neither counted nor listed."""

    @abstractmethod
    def best_contingencies(
        self, column: int, contingencies: Ints, above: float, among: Ints | None = None
    ) -> Iterator[TippingPoint]:
        """Only the column's runs `among` count. The position may lie between two of them."""

    def warm_up(self, column: int) -> None:
        """Run the kernels that a search of one column would not reach."""
