"""Search one row of a linear model or naive Bayes."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.additive import bisection
from ratherthan.search.additive.bisection import ANY_HIT, EFFORT, SHARE, Steps, Sums
from ratherthan.search.additive.terms import Term, corners_of
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Box, BoxSearch, Change, TippingPoint
from ratherthan.search.margins import hit
from ratherthan.search.runs import common, run
from ratherthan.search.sets import Options, candidate_sets
from ratherthan.tables.columns import KEEP, expand, runs_of
from ratherthan.tables.table import Row, Table

# Candidate sets need only bounds, and those leave room to be multiplied.
BITS_SPARED = 16
SETS_A_CALL = 1024


class AdditiveSearch(BoxSearch):
    """Exact for every size of set. Kernels take its `sums` and `steps`."""

    def __init__(
        self,
        sums: Sums,
        steps: Steps,
        terms: list[Term],
        corners: list[Ints],
        table: Table,
        row: Row,
        deadline: Deadline,
    ) -> None:
        self.sums, self.steps, self.row, self._deadline = sums, steps, row, deadline
        self.columns, self._terms, self.corners = table.columns, terms, corners
        self._best_gains: Ints | None = None

    def within(self, limits: Ints, costs: Floats | None = None) -> Self:
        view = copy.copy(self)
        view.sums, view._best_gains = self.sums._replace(limits=limits), None
        if costs is not None and (costs != 1).any():
            view.sums = view.sums._replace(own_ranks=self.sums.own_ranks * costs)
            by_step = np.repeat(costs, np.diff(self.steps.first))
            view.steps = self.steps._replace(ranks=self.steps.ranks * by_step)
        return view

    def with_links(self, column: int, followers: Mapping[int, Ints]) -> Self:
        sums, size = self.sums, self.columns[column].size
        moving = {column: np.arange(size), **followers}
        term = Term(np.sum([self._terms[c].at(at) for c, at in moving.items()], axis=0), size)
        bounds = np.split(sums.bounds, sums.first_bound[1:-1])
        bounds[column] = term.bounds()
        is_it = np.arange(len(bounds)) == column
        view = copy.copy(self)
        view.sums = sums._replace(
            is_listed=sums.is_listed | is_it,
            is_binned=sums.is_binned & ~is_it,
            first=np.where(np.append(is_it, False), len(sums.knots), sums.first),
            knots=np.concatenate([sums.knots, term.knots]),
            first_bound=np.cumsum([0, *map(len, bounds)], dtype=np.int64),
            bounds=np.concatenate(bounds),
            slopes=sums.slopes * ~is_it[:, None],
            curves=sums.curves * ~is_it[:, None],
            own=sums.own + np.outer(is_it, sums.own[list(followers)].sum(axis=0)),
        )
        view.corners, view._best_gains = list(self.corners), None
        view.corners[column] = corners_of(bounds[column])
        return view

    def covers_own(self, column: int) -> bool:
        low, high = self.sums.limits[column]
        if low <= self.row.positions[column] <= high:
            return True
        return len(self.sums.start) == 1 and bool(self.most()[column, 0] > 0)

    def judge(self, columns: Ints, boxes: Ints) -> tuple[Bools, Bools]:
        least, greatest = bisection.margin_bounds(self.sums, columns, boxes)
        return self._won(least), self._won(greatest)

    def can_hit(self, columns: Sequence[int]) -> bool:
        # The row misses unless any one margin is won, and each has its own best values.
        return bool(np.any(self.most()[list(columns)].sum(axis=0) + self.sums.start >= 0))

    def hits(self, points: Ints) -> Bools:
        totals = np.tile(self.sums.start, (len(points), 1))
        for column in np.flatnonzero((points != KEEP).any(axis=0)):
            columns = np.full(len(points), column)
            totals += bisection.gains(self.sums, columns, points[:, column].copy())
        return self._won(totals)

    def candidates(
        self, size: int, columns: Sequence[int], given: Sequence[int] = ()
    ) -> Iterator[Ints]:
        group = np.arange(len(self.columns))
        masks = np.zeros((len(group), (len(group) + 63) // 64), dtype=np.uint64)
        masks[group, group // 64] = np.uint64(1) << (group % 64).astype(np.uint64)
        masks[list(given)] = 0
        most, start = (-(-part >> BITS_SPARED) for part in (self.most(), self.sums.start))
        options = Options(group, masks, most, start)
        return candidate_sets(options, size, columns, self.sums.rivals, self._deadline)

    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        for low in range(0, len(sets), SETS_A_CALL):
            batch = sets[low : low + SETS_A_CALL]
            points = np.full(batch.shape, KEEP, dtype=np.int64)
            slack, finished = self._bisect(batch, ANY_HIT, points)
            batch, points = batch[slack >= 0], points[slack >= 0]
            if minimise_effort:
                self._bisect(batch, EFFORT, points)
            for chosen, positions in zip(batch, points, strict=True):
                yield Change(tuple(chosen.tolist()), tuple(positions.tolist()))
            if not finished:
                raise OutOfTimeError
            self._deadline.check()

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float, among: Ints | None = None
    ) -> Iterator[TippingPoint]:
        among = run(0, self.columns[column].size - 1) if among is None else among
        self.sums = self.sums._replace(among=np.ascontiguousarray(among))
        points = np.full(contingencies.shape, KEEP, dtype=np.int64)
        shares, finished = self._bisect(contingencies, SHARE, points, column, above)
        if (shares > above).any():
            best = int(shares.argmax())
            chosen = np.ascontiguousarray(contingencies[best], dtype=np.int64)
            point, runs = self._shortened(column, chosen, points[best])
            position = self.columns[column].nearest(common(runs, among), self.row.values[column])
            contingency = Change(tuple(chosen.tolist()), tuple(point.tolist()))
            yield TippingPoint(contingency, position, float(shares[best]))
        if not finished:
            raise OutOfTimeError

    def hitting_runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        self._deadline.check()
        columns = np.array([c for change in changes for c in change.columns], dtype=np.int64)
        positions = np.array([p for change in changes for p in change.positions], dtype=np.int64)
        firsts = np.cumsum([0, *(len(change.columns) for change in changes)])[:-1]
        positions[firsts + dim] = KEEP
        added = np.add.reduceat(bisection.gains(self.sums, columns, positions), firsts)
        return self._runs(columns[firsts + dim].tolist(), self.sums.start + added)

    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        owners, columns, parts = [], [], []
        for index, box in enumerate(boxes):
            for other, (column, runs) in enumerate(zip(box.change.columns, box.runs, strict=True)):
                if other != dim:
                    owners.append(index)
                    columns.append(column)
                    corners = self.corners[column][:, None]
                    inside = ((runs[:, 0] < corners) & (corners < runs[:, 1])).any(axis=1)
                    parts.append(np.append(runs, corners[inside]))
        # One group of margins must be won all over the other columns' runs.
        worst = np.tile(self.sums.start, (len(boxes), 1))
        for index, gains in zip(owners, self._gains_by_part(columns, parts), strict=True):
            worst[index] += gains.min(axis=0)
        found = self._runs([box.change.columns[dim] for box in boxes], worst)
        return [self._around(b.change, dim, runs) for b, runs in zip(boxes, found, strict=True)]

    def most(self) -> Ints:
        """Return the most that each column can add to each margin, within its limits."""
        if self._best_gains is None:
            counts = list(map(len, self.corners))
            columns = np.repeat(np.arange(len(counts)), counts)
            low, high = self.sums.limits[columns].T
            positions = np.minimum(np.maximum(np.concatenate(self.corners), low), high)
            self._best_gains = np.zeros(self.sums.own.shape, dtype=np.int64)
            np.maximum.at(self._best_gains, columns, bisection.gains(self.sums, columns, positions))
        return self._best_gains

    def _shortened(self, column: int, chosen: Ints, point: Ints) -> tuple[Ints, Ints]:
        """Return a contingency in values that are short to write, and the column's runs that hit.

        Longer values stay where short ones would tip the outcome, or lose weight.
        """
        short = point.copy()
        for dim, other in enumerate(chosen.tolist()):
            low, high = self.sums.limits[other].tolist()
            steps = (self.columns[other].shortened(point.item(dim), way) for way in (1, -1))
            short[dim] = next((at for at in steps if low <= at <= high), point[dim])
        both = [point] if (short == point).all() else [point, short]
        gains = (bisection.gains(self.sums, chosen, each).sum(axis=0) for each in both)
        totals = np.array([self.sums.start + gain for gain in gains])
        hitting = self._runs([column] * len(both), totals)
        exact, rounded = (common(runs, self.sums.among) for runs in (hitting[0], hitting[-1]))
        weigh, misses = self.columns[column].weigh, not self._won(totals + self.sums.doubt)[-1]
        if len(rounded) and weigh(rounded) == weigh(exact) and misses:
            return both[-1], hitting[-1]
        return point, hitting[0]

    def _around(self, change: Change, dim: int, runs: Ints) -> Ints:
        position = change.positions[dim]
        if not self.columns[change.columns[dim]].is_numeric:
            return runs_of(np.union1d(expand(runs), [position]))
        touching = [run for run in runs.tolist() if run[0] - 1 <= position <= run[1] + 1]
        ends = [position, *(end for run in touching for end in run)]
        return np.array([[min(ends), max(ends)]], dtype=np.int64)

    def _bisect(
        self, sets: Ints, goal: int, points: Ints, column: int = 0, above: float = -np.inf
    ) -> tuple[Floats, bool]:
        self._deadline.check()
        values = np.full(len(sets), above, dtype=np.float64)
        sets = np.array(sets, dtype=np.int64, order="C")
        done = bisection.bisect(
            self.sums, self.steps, sets, goal, int(column), values, points, self._deadline.flag
        )
        return values, done == len(sets)

    def _gains_by_part(self, columns: list[int], parts: list[Ints]) -> list[Ints]:
        counts = [len(part) for part in parts]
        repeated = np.repeat(np.array(columns, dtype=np.int64), counts)
        positions = np.concatenate([np.zeros(0, dtype=np.int64), *parts])
        gains = bisection.gains(self.sums, repeated, positions)
        return [gains[low:high] for low, high in pairwise(np.cumsum([0, *counts]).tolist())]

    def _won(self, totals: Ints) -> Bools:
        return hit(totals.T >= 0, self.sums.rivals)

    def _runs(self, columns: list[int], totals: Ints) -> list[Ints]:
        """Return the runs of each column that hit, when the rest add up to its row of totals."""
        runs, ends = bisection.hitting_runs(self.sums, np.array(columns, dtype=np.int64), totals)
        return [runs[low:high] for low, high in pairwise([0, *ends.tolist()])]
