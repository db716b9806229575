"""The additive search, on what each column adds when it is copied."""

from collections.abc import Iterator, Sequence

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import Decision
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Target
from ratherthan.search.margins import margins_of
from ratherthan.search.opaque.row_pairs import MOST_MARGINS, RowPairSearch, decide
from ratherthan.search.row_pair import RowPair
from ratherthan.search.sets import Options, candidate_sets

# Margins are whole numbers, of which the largest possible sum of scores holds this many.
UNITS = 2.0**36
# The model itself decides margins this near zero, as it may compute in float32.
DOUBT = 2**16


class AdditiveRowPairSearch(RowPairSearch):
    """Exact for every size of set. `row_scores` hold what each value of the two rows adds."""

    def __init__(
        self,
        decision: Decision,
        row_scores: tuple[Floats, Floats],
        classifier: Classifier,
        pair: RowPair,
        target: Target,
        deadline: Deadline,
    ) -> None:
        super().__init__(classifier, pair, target, deadline)
        margins = margins_of(target, classifier.classes or [], decision)
        own, other = row_scores
        base = decision.base
        scale = UNITS / (sum(np.abs(part).sum() for part in (base, own, other)) or 1.0)
        start, gains = (
            (scores[..., margins.winners] - scores[..., margins.losers]) * scale
            for scores in (base + own.sum(axis=0), other - own)
        )
        self.columns = [column for column in self.columns if gains[column].any()]
        self._start, self._gains = np.rint(start).astype(np.int64), np.rint(gains).astype(np.int64)
        self._rivals = margins.rivals
        self.most_tabulated = MOST_MARGINS // len(start)

    def hits(self, copied: Bools) -> Bools:
        self.deadline.check()
        hits, unsure = self._decide((self._start + copied @ self._gains).T)
        hits[unsure] = super().hits(copied[unsure])
        return hits

    def proves(self, size: int) -> bool:
        return True

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        group = np.arange(len(self._gains))
        masks = np.zeros((len(group), (len(group) + 63) // 64), dtype=np.uint64)
        masks[group, group // 64] = np.uint64(1) << (group % 64).astype(np.uint64)
        options = Options(group, masks, np.ascontiguousarray(self._gains), self._start + DOUBT)
        return candidate_sets(options, size, columns, self._rivals, self.deadline)

    def may_hit(self, columns: Sequence[int]) -> bool:
        most = self._start + self._gains[list(columns)].clip(min=0).sum(axis=0)
        return bool(columns) and bool(np.any(self._decide(most[:, None])))

    def _estimate(self, columns: Sequence[int]) -> tuple[Bools, Bools]:
        totals = np.empty((len(self._start), 1 << len(columns)), np.int64)
        totals[:, 0] = self._start
        for bit, gain in enumerate(self._gains[list(columns)]):
            np.add(totals[:, : 1 << bit], gain[:, None], out=totals[:, 1 << bit : 2 << bit])
        return self._decide(totals)

    def _decide(self, totals: Ints) -> tuple[Bools, Bools]:
        return decide(totals >= -DOUBT, totals > DOUBT, self._rivals)
