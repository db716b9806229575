"""What one search has learnt about its large sets of columns, from one size to the next."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.deadline import Deadline
from ratherthan.search.large.sets import Hit, hitting_sets
from ratherthan.search.large.swaps import swaps
from ratherthan.search.trees.structures import Forest, Quest, replay_hits

# Smaller sets are quicker to try one by one, unless several margins must all be won.
LARGE, LARGE_FOR_SEVERAL = 4, 3
# Swaps get about a tenth of the work that the next size's proof will take.
VISITS_A_SWAP, FEWEST_SWAPS, SWAPS_TO_GUESS = 5, 16, 40


class LargeSets:
    """Lists exactly the sets that hit, at a size below which none does."""

    def __init__(self, forest: Forest, quest: Quest, deadline: Deadline) -> None:
        self._forest, self._quest, self._deadline = forest, quest, deadline
        self.cells: dict[tuple[int, ...], tuple[int, ...]] = {}  # a hit for each set listed
        self._ruled_out_to: dict[tuple[tuple[int, ...], ...], int] = {}
        self._visits = np.zeros(1, np.int64)
        self._swaps: dict[tuple[int, ...], tuple[Iterator[Ints | None], list[Hit]]] = {}

    def is_least(self, size: int, columns: Sequence[int], given: Sequence[int]) -> bool:
        """Say whether no fewer than `size` of the `columns` hit."""
        if self._ruled_out_to.get((tuple(columns), tuple(given)), 0) >= size - 1:
            return True
        return not any(self._hitting(size - 1, columns, given))

    def candidates(self, size: int, columns: Sequence[int], given: Sequence[int]) -> Iterator[Ints]:
        """Yield the sets that hit, one at a time. Swaps often find the first much sooner."""
        steps = FEWEST_SWAPS + int(self._visits[0]) // VISITS_A_SWAP
        guessed = [] if given else self._swap(columns, steps, size)[-1:]
        listed = set()
        for hits in (guessed, self._hitting(size, columns, given)):
            for changed, cells in hits:
                if len(changed) == size and changed not in listed:
                    listed.add(changed)
                    if not given:
                        self.cells[changed] = cells
                    yield np.array([changed], np.int64)

    def guesses(self, columns: Sequence[int]) -> list[Hit]:
        """Return the ever smaller hits that swaps have found, or else what a few more find."""
        return self._swap(columns, 0, 1) or self._swap(columns, SWAPS_TO_GUESS, 1)

    def _swap(self, columns: Sequence[int], steps: int, least: int) -> list[Hit]:
        """Swap on, until a change to `least` columns hits. Return every best so far, in turn."""
        own, key = self._quest.own, tuple(columns)
        spared = self._deadline.remaining() / 2  # for making use of what is found
        points, hits = self._swaps.setdefault(key, (swaps(self._forest, self._quest, key), []))
        for point in () if hits and len(hits[-1][0]) <= least else islice(points, steps):
            if point is not None:
                changed = np.flatnonzero(point != own)
                hits.append((tuple(changed.tolist()), tuple(point[changed].tolist())))
            if (hits and len(hits[-1][0]) <= least) or self._deadline.remaining() <= spared:
                break
        return hits

    def _hitting(self, size: int, columns: Sequence[int], given: Sequence[int]) -> Iterator[Hit]:
        asked = size, columns, given, self._deadline, self._visits
        is_empty = True
        for hit in hitting_sets(self._forest, self._quest, *asked):
            is_empty = False
            yield hit
        if is_empty:
            self._ruled_out_to[tuple(columns), tuple(given)] = size


def warm_up(forest: Forest, quest: Quest, column: int, deadline: Deadline) -> None:
    """Call every kernel that large sets need."""
    next(swaps(forest, quest, [column]), None)
    any(hitting_sets(forest, quest, 1, [column], (), deadline, np.zeros(1, np.int64)))
    replay_hits(forest, quest, np.array([column]), np.zeros(1, np.int64))
