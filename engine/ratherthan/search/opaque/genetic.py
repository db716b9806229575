"""Breed ever smaller changes that hit the target, from labels alone and without proof.

A label does not say how near a miss came. But the values that still hit when few columns change
are the strong ones, so each round recombines the smallest hits so far, and cuts them shorter.
"""

from collections.abc import Iterator

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.interface import Change
from ratherthan.search.opaque.grids import PROBE_ROWS, Grids
from ratherthan.search.opaque.trials import Trials
from ratherthan.search.points import changes_at
from ratherthan.tables.columns import KEEP

CHILDREN = 1000
PARENTS = 100
# Rounds without a smaller hit before giving up, at most. Two columns get two rounds, and so on.
PATIENCE = 6
SHOWN = 12


def genetic_search(trials: Trials, grids: Grids, least: int) -> Iterator[list[Change]]:
    """Yield the smallest hits whenever they shrink. None has fewer than `least` columns."""
    breeder = _Breeder(trials, grids)
    openings = [breeder.founders] if least > 1 else [breeder.singles, breeder.founders]
    parents, best, stalled = trials.table.unchanged(0), len(trials.table.columns) + 1, 0
    # Lone columns have a finer search of their own, so two is small enough.
    while (len(parents) or openings) and best > max(least, 2) and stalled < min(best, PATIENCE):
        stalled += bool(len(parents))
        points = breeder.children(parents) if len(parents) else openings.pop(0)()
        # How a round is split into calls depends on the clock, so it must not alter the outcome.
        elders, to_beat, hits = parents, best, np.zeros(0, dtype=np.bool_)
        for part in trials.hits_by_call(points):
            hits = np.concatenate([hits, part])
            parents = _smallest(np.concatenate([points[: len(hits)][hits], elders]))
            if len(parents) and (sizes := _sizes(parents))[0] < to_beat:
                best, stalled = int(sizes[0]), 0
                yield _easiest(parents[sizes == best], trials, grids)


class _Breeder:
    """Makes points to try. Its random numbers are seeded, so a question has one answer."""

    def __init__(self, trials: Trials, grids: Grids) -> None:
        self._table, self._own, self._grids = trials.table, trials.row.positions, grids
        self._sizes = np.array([column.size for column in self._table.columns])
        self._rules = trials.rules
        self._random = np.random.default_rng(0)

    def singles(self) -> Ints:
        """Change each column alone, to a few telling values."""
        detail = min(max(PROBE_ROWS // 2 // len(self._sizes), 4), 32)
        axes = {column: self._grids.axis(column, detail) for column in self._grids.free}
        columns = np.repeat(list(axes), [len(axis) for axis in axes.values()])
        points = self._table.unchanged(len(columns))
        points[np.arange(len(columns)), columns] = np.concatenate(list(axes.values()))
        return points

    def founders(self) -> Ints:
        """Return real rows, and random changes of every size, the small ones most often."""
        sizes = np.geomspace(2, len(self._sizes) + 1, CHILDREN).astype(np.int64)
        fresh = self._cut(self._values(CHILDREN), sizes)
        return np.concatenate([self._tidy(self._table.sample), fresh])

    def children(self, parents: Ints) -> Ints:
        """Cross pairs of parents, vary them, and cut most to fewer changes than the best has."""
        random, best = self._random, int(_sizes(parents[:1])[0])
        first, second = parents[(random.random((2, CHILDREN)) ** 2 * len(parents)).astype(int)]
        fresh, shape = self._values(CHILDREN), first.shape
        crossed = random.random((CHILDREN, 1)) < 0.6
        takes = (second != KEEP) & crossed & ((first == KEEP) | (random.random(shape) < 0.5))
        points = np.where(takes, second, first)
        chance = np.where(points == KEEP, 1 / shape[1], 0.5 / best)
        points = np.where(random.random(shape) < chance, fresh, points)
        # Children as large as the best cannot win, but they hit often enough to improve the stock.
        fewer = random.choice([0, 1, 1, 1, 1 + best // 5, 1 + best // 3], CHILDREN)
        return _distinct(self._cut(points, np.maximum(best - fewer, 1)))

    def _values(self, count: int) -> Ints:
        """Draw every cell apart: from the data, from the whole domain, or at one of its ends."""
        random, sample, shape = self._random, self._table.sample, (count, len(self._sizes))
        real = np.take_along_axis(sample, random.integers(len(sample), size=shape), axis=0)
        even = random.integers(np.maximum(self._sizes, 1), size=shape)
        ends = random.integers(2, size=shape) * (self._sizes - 1)
        numeric = np.array([column.is_numeric for column in self._table.columns])
        kind = random.integers(3, size=shape)
        drawn = np.where((kind == 0) & numeric, ends, np.where(kind == 1, real, even))
        return self._tidy(np.where(drawn == self._own, even, drawn))

    def _tidy(self, points: Ints) -> Ints:
        points = self._rules.confined(points) if self._rules else points
        return np.where((points == self._own) | (self._sizes == 0), KEEP, points)

    def _cut(self, points: Ints, sizes: Ints) -> Ints:
        """Undo changes at random, until each point has at most its size."""
        lots = np.where(points == KEEP, np.inf, self._random.random(points.shape))
        last = np.minimum(sizes, points.shape[1])[:, None] - 1
        return np.where(lots <= np.take_along_axis(np.sort(lots), last, axis=1), points, KEEP)


def _sizes(points: Ints) -> Ints:
    return np.asarray((points != KEEP).sum(axis=1))


def _distinct(points: Ints) -> Ints:
    return points[list({point.tobytes(): line for line, point in enumerate(points)}.values())]


def _smallest(points: Ints) -> Ints:
    points = _distinct(points[_sizes(points) > 0])
    return points[np.argsort(_sizes(points), kind="stable")[:PARENTS]]


def _easiest(points: Ints, trials: Trials, grids: Grids) -> list[Change]:
    """Return the point of least effort for each of a few sets of columns."""
    efforts = np.zeros(len(points))
    for column in np.flatnonzero((points != KEEP).any(axis=0)).tolist():
        changed = points[:, column] != KEEP
        efforts[changed] += grids.efforts(column, points[changed, column])
        # A large domain is dear to tighten and may get no range, so it comes last.
        efforts[changed] += trials.table.columns[column].size > PROBE_ROWS
    by_set: dict[tuple[int, ...], Change] = {}
    for change in changes_at(points[np.argsort(efforts, kind="stable")]):
        by_set.setdefault(change.columns, change)
    return list(by_set.values())[:SHOWN]
