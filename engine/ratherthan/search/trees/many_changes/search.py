"""Combine the local search and the exact search for many changes, from one size to the next.

The local search (`swaps`) keeps a small valid change in hand, so that the exact search (`sets`)
mostly has only the smaller sizes to refute.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.deadline import Deadline
from ratherthan.search.points import without_supersets
from ratherthan.search.trees.many_changes.sets import Hit, hitting_sets
from ratherthan.search.trees.many_changes.swaps import swaps
from ratherthan.search.trees.structures import Forest, RowContext, replay_hits

# Smaller sets are quicker to try one by one, unless several margins must all be won.
MANY, MANY_WITH_RIVALS = 5, 3
# The local search gets about a tenth of the work that the next size's proof will take.
SWAPS_PER_COLUMN, VISITS_PER_SWAP = 6, 5
DEFAULT_SWAPS = 40


class ManyChanges:
    """The sets that hit, the sizes that are ruled out, and the best that swaps have found."""

    def __init__(self, forest: Forest, context: RowContext, deadline: Deadline) -> None:
        self._forest, self._context, self._deadline = forest, context, deadline
        self.cells: dict[tuple[int, ...], tuple[int, ...]] = {}  # a hit for each set listed
        self._ruled_out_to: dict[tuple[tuple[int, ...], ...], int] = {}
        self._visits = np.zeros(1, np.int64)
        self._swaps: dict[tuple[int, ...], tuple[Iterator[Ints | None], list[Hit]]] = {}

    def candidates(
        self,
        size: int,
        columns: Sequence[int],
        given: Sequence[int],
        by_bound: Callable[[], Iterator[Ints]],
    ) -> Iterator[Ints]:
        """Yield the sets that hit, one at a time. Swaps often find the first much sooner.

        If a smaller set hits, so do most that contain it, and listing those `by_bound` is quicker.
        """
        steps = SWAPS_PER_COLUMN * size + int(self._visits[0]) // VISITS_PER_SWAP
        guessed = [] if given else self.guesses(columns, size, steps)[-1:]
        listed = set[tuple[int, ...]]()
        for changed, cells in chain(guessed, self._hitting(size, columns, given)):
            if len(changed) > size or changed in listed:
                continue
            if len(changed) == size:
                listed.add(changed)
                if not given:
                    self.cells[changed] = cells
                yield np.array([changed], np.int64)
            if len(changed) < size or not self._is_ruled_out(size - 1, columns, given):
                yield from without_supersets(by_bound(), listed)
                return

    def guesses(self, columns: Sequence[int], least: int, steps: int = DEFAULT_SWAPS) -> list[Hit]:
        """Continue the local search, and return its ever smaller hits so far.

        It stops at a hit on `least` columns, after `steps` steps, or with half of the time left.
        """
        own, key = self._context.own, tuple(columns)
        reserve = self._deadline.remaining() / 2  # for making use of what is found
        points, hits = self._swaps.setdefault(key, (swaps(self._forest, self._context, key), []))
        if hits and len(hits[-1][0]) <= least:
            return hits
        for point in islice(points, steps):
            if point is not None:
                changed = np.flatnonzero(point != own)
                hits.append((tuple(changed.tolist()), tuple(point[changed].tolist())))
            if (hits and len(hits[-1][0]) <= least) or self._deadline.remaining() <= reserve:
                break
        return hits

    def _is_ruled_out(self, size: int, columns: Sequence[int], given: Sequence[int]) -> bool:
        known = self._ruled_out_to.get((tuple(columns), tuple(given)), -1)
        return size <= known or not any(self._hitting(size, columns, given))

    def _hitting(self, size: int, columns: Sequence[int], given: Sequence[int]) -> Iterator[Hit]:
        """Run the exact search, and remember if it rules the size out."""
        is_empty = True
        for hit in hitting_sets(
            self._forest, self._context, size, columns, given, self._deadline, self._visits
        ):
            is_empty = False
            yield hit
        if is_empty:
            self._ruled_out_to[tuple(columns), tuple(given)] = size


def warm_up(forest: Forest, context: RowContext, column: int, deadline: Deadline) -> None:
    """Call every kernel that large sets need."""
    next(swaps(forest, context, [column]), None)
    any(hitting_sets(forest, context, 1, [column], (), deadline, np.zeros(1, np.int64)))
    replay_hits(forest, context, np.array([column]), np.zeros(1, np.int64))
