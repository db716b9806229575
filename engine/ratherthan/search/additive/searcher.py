"""The search protocol for linear models and naive Bayes."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import AdditiveScores
from ratherthan.search.additive import bisection
from ratherthan.search.additive.bisection import SHARE, SLACK, THRIFT, Steps, Sums
from ratherthan.search.additive.terms import Term, TermReader, samples, side_by_side
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.margins import margins_of
from ratherthan.search.protocol import Box, Change, Target, Tip
from ratherthan.search.sets import Options, candidate_sets
from ratherthan.tables.columns import KEEP, Column, expand, plain, runs_of
from ratherthan.tables.table import Row, Table

# Margins are scaled to whole numbers of this many bits, which floats still hold exactly.
BITS = 51
# Candidate sets need only bounds, and those leave room to be multiplied.
BITS_SPARED = 16
SETS_A_CALL = 1024


class AdditiveSearcher:
    """An additive model as one term for each of the user's columns.

    Raises
    ------
    UnreadableError
        If some column's term cannot be read.
    """

    def __init__(self, form: AdditiveScores, classifier: Classifier, table: Table) -> None:
        self._decision, self._classifier, self._table = form.decision, classifier, table
        self._reader = TermReader(form, classifier, table)
        self.columns = self._reader.influential()
        terms = self._reader.terms()
        self._first = np.cumsum([0, *(len(term.knots) for term in terms)], dtype=np.int64)
        self._knots = np.concatenate([term.knots for term in terms])
        # Views, so that a long list of scores is held once.
        views = np.split(self._knots, self._first[1:-1])
        self._terms = [Term(knots, term.size) for knots, term in zip(views, terms, strict=True)]
        bounds = [term.bounds() for term in terms]
        self._first_bound = np.cumsum([0, *map(len, bounds)], dtype=np.int64)
        self._bounds = np.concatenate(bounds)
        self._corners = [np.union1d(each[:-1], each[1:] - 1) for each in bounds]
        self._widest = sum(np.ptp(term.knots, axis=1).max(initial=0) for term in terms)
        self._steps = _steps(table.columns)

    def label(self, row: Row) -> Any:
        return plain(self._classifier.labels(self._table.frame(self._table.unchanged(), row))[0])

    def scores(self, points: Ints) -> Floats:
        """Return the final class scores of each line of positions. KEEP is a blank."""
        blank = (points == KEEP).any(axis=0)
        blanks = self._own_scores(np.where(blank, KEEP, 0), None)
        scores = np.tile(self._decision.base, (len(points), 1))
        for term, positions, own in zip(self._terms, points.T, blanks, strict=True):
            kept = positions == KEEP
            scores[kept] += own
            scores[~kept] += term.at(positions[~kept])
        return scores / self._decision.divisor

    def probes(self) -> Ints:
        """Return points that take each column through its range, in and out of step."""
        columns = enumerate(self._table.columns)
        axes = [samples(column, whole=index in self.columns) for index, column in columns]
        shuffled = list(map(np.random.default_rng(0).permutation, axes))
        return np.concatenate([side_by_side(axes), side_by_side(shuffled)])

    def start(self, row: Row, target: Target, deadline: Deadline) -> "AdditiveSearch":
        return AdditiveSearch(
            self._sums(row, target), self._steps, self._corners, self._table, row, deadline
        )

    def _own_scores(self, positions: Ints, row: Row | None) -> Floats:
        """Return the class scores of the columns whose position is KEEP; zero for the others."""
        kept = positions == KEEP
        if not kept.any():
            return np.zeros((len(kept), len(self._decision.base)))
        return np.where(kept[:, None], self._reader.scores(positions, row), 0.0)

    def _sums(self, row: Row, target: Target) -> Sums:
        margins = margins_of(target, self._classifier.classes or [], self._decision)
        columns, terms = self._table.columns, self._terms

        def between(scores: Floats) -> Floats:
            return np.ascontiguousarray(scores[..., margins.winners] - scores[..., margins.losers])

        base, own = between(self._decision.base), between(self._own_scores(row.positions, row))
        largest = self._widest + sum(np.abs(part).max(initial=0) for part in [base, *own])
        # A power of two changes no digit, so exact ties stay ties.
        scale = 2.0 ** min(BITS - math.frexp(largest)[1], 1000)
        slopes = np.zeros_like(own)
        for index, term in enumerate(terms):
            if term.is_straight:
                low, high = between(term.knots)
                slopes[index] = (high - low) * scale / (term.size - 1)
        sums = Sums(
            start=np.where(
                margins.wins_ties, np.floor(base * scale), np.ceil(base * scale) - 1
            ).astype(np.int64),
            need_all=margins.need_all,
            sizes=np.array([term.size for term in terms], dtype=np.int64),
            is_straight=np.array([term.is_straight for term in terms]),
            first=self._first,
            knots=self._knots,
            first_bound=self._first_bound,
            bounds=self._bounds,
            winners=margins.winners,
            losers=margins.losers,
            scale=scale,
            slopes=slopes,
            own=np.zeros(own.shape, dtype=np.int64),
            own_ranks=np.array([c.own_rank(v) for c, v in zip(columns, row.values, strict=True)]),
            closest=np.array(list(map(_closest, columns, row.values)), dtype=np.int64),
        )
        actual = bisection.gains(sums, np.arange(len(columns)), row.positions)
        actual += np.rint(own * scale).astype(np.int64)
        start = sums.start + actual.sum(axis=0)
        # The model says that the row misses. If rounding here says otherwise, the model is right.
        if not margins.need_all:
            start = np.minimum(start, -1)
        elif start.min() >= 0:
            start[start.argmin()] = -1
        return sums._replace(start=start, own=actual)


class AdditiveSearch:
    """Exact for every size of set."""

    def __init__(
        self,
        sums: Sums,
        steps: Steps,
        corners: list[Ints],
        table: Table,
        row: Row,
        deadline: Deadline,
    ) -> None:
        self._sums, self._steps, self._row, self._deadline = sums, steps, row, deadline
        self._columns = table.columns
        # A column's extremes lie at its corners: the ends of its monotone stretches.
        self._corners = corners
        self._corner_gains = self._gains_by_part(list(range(len(corners))), corners)

    def proves(self, size: int) -> bool:
        return True

    def hits(self, points: Ints) -> Bools:
        totals = np.tile(self._sums.start, (len(points), 1))
        for column in np.flatnonzero((points != KEEP).any(axis=0)):
            columns = np.full(len(points), column)
            totals += bisection.gains(self._sums, columns, points[:, column].copy())
        return self._won(totals)

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        group = np.arange(len(self._columns))
        masks = np.zeros((len(group), (len(group) + 63) // 64), dtype=np.uint64)
        masks[group, group // 64] = np.uint64(1) << (group % 64).astype(np.uint64)
        most = np.array([gains.max(axis=0, initial=0) for gains in self._corner_gains])
        most, start = (-(-part >> BITS_SPARED) for part in (most, self._sums.start))
        options = Options(group, masks, most, start)
        return candidate_sets(options, size, columns, self._sums.need_all, self._deadline)

    def reach(self, sets: Ints, *, thrifty: bool) -> Iterator[Change]:
        for low in range(0, len(sets), SETS_A_CALL):
            batch = sets[low : low + SETS_A_CALL]
            points = np.full(batch.shape, KEEP, dtype=np.int64)
            slack, finished = self._bisect(batch, SLACK, points)
            batch, points = batch[slack >= 0], points[slack >= 0]
            if thrifty:
                self._bisect(batch, THRIFT, points)
            for chosen, positions in zip(batch, points, strict=True):
                yield Change(tuple(chosen.tolist()), tuple(positions.tolist()))
            if not finished:
                raise OutOfTimeError
            self._deadline.check()

    def tips(self, column: int, contingencies: Ints, above: float) -> Iterator[Tip]:
        points = np.full(contingencies.shape, KEEP, dtype=np.int64)
        shares, finished = self._bisect(contingencies, SHARE, points, column, above)
        if (shares > above).any():
            best = int(shares.argmax())
            chosen = np.ascontiguousarray(contingencies[best], dtype=np.int64)
            totals = self._sums.start + bisection.gains(self._sums, chosen, points[best]).sum(
                axis=0
            )
            (runs,) = self._runs([column], totals[None])
            position = self._columns[column].nearest(runs, self._row.values[column])
            contingency = Change(tuple(chosen.tolist()), tuple(points[best].tolist()))
            yield Tip(contingency, position, float(shares[best]))
        if not finished:
            raise OutOfTimeError

    def lines(self, changes: Sequence[Change], slot: int) -> list[Ints]:
        columns = np.array([c for change in changes for c in change.columns], dtype=np.int64)
        positions = np.array([p for change in changes for p in change.positions], dtype=np.int64)
        firsts = np.cumsum([0, *(len(change.columns) for change in changes)])[:-1]
        positions[firsts + slot] = KEEP
        added = np.add.reduceat(bisection.gains(self._sums, columns, positions), firsts)
        return self._runs(columns[firsts + slot].tolist(), self._sums.start + added)

    def widen(self, boxes: Sequence[Box], slot: int) -> list[Ints]:
        owners, columns, parts = [], [], []
        for index, box in enumerate(boxes):
            for other, (column, runs) in enumerate(zip(box.change.columns, box.runs, strict=True)):
                if other != slot:
                    owners.append(index)
                    columns.append(column)
                    corners = self._corners[column][:, None]
                    inside = ((runs[:, 0] < corners) & (corners < runs[:, 1])).any(axis=1)
                    parts.append(np.append(runs, corners[inside]))
        # Where any margin would do, one of them must be won all over the other columns' runs.
        worst = np.tile(self._sums.start, (len(boxes), 1))
        for index, gains in zip(owners, self._gains_by_part(columns, parts), strict=True):
            worst[index] += gains.min(axis=0)
        found = self._runs([box.change.columns[slot] for box in boxes], worst)
        return [self._around(b.change, slot, runs) for b, runs in zip(boxes, found, strict=True)]

    def _around(self, change: Change, slot: int, runs: Ints) -> Ints:
        position = change.positions[slot]
        if not self._columns[change.columns[slot]].is_numeric:
            return runs_of(np.union1d(expand(runs), [position]))
        touching = [run for run in runs.tolist() if run[0] - 1 <= position <= run[1] + 1]
        ends = [position, *(end for run in touching for end in run)]
        return np.array([[min(ends), max(ends)]], dtype=np.int64)

    def _bisect(
        self, sets: Ints, goal: int, points: Ints, tipper: int = 0, above: float = -np.inf
    ) -> tuple[Floats, bool]:
        self._deadline.check()
        values = np.full(len(sets), above, dtype=np.float64)
        sets = np.array(sets, dtype=np.int64, order="C")
        done = bisection.bisect(
            self._sums, self._steps, sets, goal, int(tipper), values, points, self._deadline.flag
        )
        return values, done == len(sets)

    def _gains_by_part(self, columns: list[int], parts: list[Ints]) -> list[Ints]:
        counts = [len(part) for part in parts]
        repeated = np.repeat(np.array(columns, dtype=np.int64), counts)
        positions = np.concatenate([np.zeros(0, dtype=np.int64), *parts])
        gains = bisection.gains(self._sums, repeated, positions)
        return [gains[low:high] for low, high in pairwise(np.cumsum([0, *counts]).tolist())]

    def _won(self, totals: Ints) -> Bools:
        won = totals >= 0
        return np.asarray(won.all(axis=1) if self._sums.need_all else won.any(axis=1))

    def _runs(self, columns: list[int], totals: Ints) -> list[Ints]:
        """Return the runs of each column that hit, when the rest add up to its line of totals."""
        runs, ends = bisection.hitting_runs(self._sums, np.array(columns, dtype=np.int64), totals)
        return [runs[low:high] for low, high in pairwise([0, *ends.tolist()])]


def _closest(column: Column, own: Any) -> int:
    return column.nearest(np.array([[0, column.size - 1]]), own) if column.is_numeric else KEEP


def _steps(columns: Sequence[Column]) -> Steps:
    edges = []
    for column in columns:
        marked = np.union1d(column.seen, column.weighted)
        changes = np.concatenate([[0, column.size], marked, marked + 1])
        edges.append(np.unique(changes))
    pairs = list(zip(columns, edges, strict=True))
    return Steps(
        np.cumsum([0, *map(len, edges)], dtype=np.int64),
        np.concatenate(edges),
        np.concatenate([column.ranks(positions) for column, positions in pairs]),
        np.concatenate([column.weight_below(positions) for column, positions in pairs]),
    )
