"""Search mixtures through any model's predictions. Compiled models improve on each step."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Target
from ratherthan.search.margins import hit
from ratherthan.search.opaque.grids import PROVED_ROWS
from ratherthan.search.opaque.trials import TimedModel, Trials
from ratherthan.search.row_pair import RowPair, mixed_points

SETS_A_CALL = 8192
# A compiled model's margins, at this many points, fill 32 MB.
MOST_MARGINS = 1 << 22


class RowPairSearch:
    """One direction of a comparison. `columns` are the copyable ones that can alter the label.

    It does not know which mixtures are forbidden.
    """

    def __init__(
        self, classifier: Classifier, pair: RowPair, target: Target, deadline: Deadline
    ) -> None:
        self.pair, self.deadline = pair, deadline
        self.columns = pair.copyable
        self.most_tabulated = PROVED_ROWS
        self._trials = Trials(TimedModel(classifier, pair), pair.own, target, deadline)

    def hits(self, copied: Bools) -> Bools:
        """Say which mixtures get the target."""
        return self._trials.hits(mixed_points(copied))

    def proves(self, size: int) -> bool:
        """Say whether `candidates` can afford sets of this size."""
        return sum(math.comb(len(self.columns), k) for k in range(size + 1)) <= PROVED_ROWS

    def cost(self, size: int, count: int) -> int:
        """Estimate the sets that `candidates` weighs among `count` columns, but does not yield."""
        return 0

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        """Yield batches that hold every set of `size` of the `columns` that hits."""
        sets = combinations(columns, size)
        while batch := list(islice(sets, SETS_A_CALL)):
            yield np.array(batch, dtype=np.int64)

    def may_hit(self, columns: Sequence[int]) -> bool:
        """Return False only if no mixture that copies from among these columns hits."""
        return bool(columns)

    def tabulate(self, columns: Sequence[int]) -> Bools:
        """Say which of all the mixtures of `columns` hit, by their numbers."""
        hits, unsure = self._estimate(columns)
        numbers = np.flatnonzero(unsure)
        for low in range(0, len(numbers), PROVED_ROWS):
            part = numbers[low : low + PROVED_ROWS]
            hits[part] = self.hits(self.pair.numbered(columns, part))
        return hits

    def _estimate(self, columns: Sequence[int]) -> tuple[Bools, Bools]:
        """Return the mixtures that surely hit, and those that must be tried."""
        return np.zeros(1 << len(columns), dtype=bool), np.ones(1 << len(columns), dtype=bool)


def decide(possible: Bools, certain: Bools, rivals: int) -> tuple[Bools, Bools]:
    """Turn the wins that are possible and certain, a row for each margin, into hits and doubts."""
    hits = hit(certain, rivals)
    return hits, np.asarray(hit(possible, rivals) & ~hits)
