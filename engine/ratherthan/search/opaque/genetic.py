"""Find ever smaller changes that hit, by a genetic algorithm on labels and without proof.

A label does not say how near a miss came. But the values that still hit when few columns change
are the strong ones. So the fitness of a hit is how few columns it changes, and each generation
recombines the smallest hits so far, mutates them, and undoes some of their changes. Where there
are probabilities, a beam search on them gives the first generation.
"""

from collections.abc import Iterator

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.interface import Change
from ratherthan.search.opaque.beam import beam_search
from ratherthan.search.opaque.grids import Grids
from ratherthan.search.opaque.trials import Leads, Trials
from ratherthan.search.points import changes_at
from ratherthan.tables.columns import KEEP

CHILDREN = 1000
PARENTS = 100
# The most generations without a smaller hit. A best hit of fewer columns gets only that many.
MAX_STALLED = 6
# The most changes in one result.
MAX_RESULTS = 12


def genetic_search(
    trials: Trials, grids: Grids, least: int, leads: Leads | None
) -> Iterator[list[Change]]:
    """Yield the smallest hits whenever they shrink. None has fewer than `least` columns."""
    sampler = _Sampler(trials, grids)
    initialisers = [sampler.first_generation]
    if leads:
        initialisers.insert(0, lambda: beam_search(trials, sampler.singles(), leads))
    elif least == 1:
        initialisers.insert(0, sampler.singles)
    parents, best, stalled = trials.table.unchanged(0), len(trials.table.columns) + 1, 0
    # Single columns have a finer search of their own, so two is small enough.
    while (
        (len(parents) or initialisers) and best > max(least, 2) and stalled < min(best, MAX_STALLED)
    ):
        if len(parents):
            stalled += 1
            points = sampler.children(parents)
        else:
            points = initialisers.pop(0)()
        # How the points are split into calls depends on the clock, so must not alter the outcome.
        old_parents, to_beat, hits = parents, best, np.zeros(0, dtype=np.bool_)
        for part in trials.hits_by_call(points):
            hits = np.concatenate([hits, part])
            parents = _smallest(np.concatenate([points[: len(hits)][hits], old_parents]))
            if len(parents) and (sizes := _sizes(parents))[0] < to_beat:
                best, stalled = int(sizes[0]), 0
                yield _least_effort(parents[sizes == best], trials, grids)


class _Sampler:
    """Makes points to try. Its random numbers are seeded, so a question has one answer."""

    def __init__(self, trials: Trials, grids: Grids) -> None:
        self._table, self._own, self._grids = trials.table, trials.row.positions, grids
        self._sizes = np.array([column.size for column in self._table.columns])
        self._rules, self._count = trials.rules, int(min(CHILDREN, 1 + trials.rows_left() / 16))
        self._random = np.random.default_rng(0)

    def singles(self) -> Ints:
        """Change each column alone, to a few informative values."""
        detail = min(max(self._grids.probe_rows // 2 // len(self._sizes), 4), 32)
        axes = {column: self._grids.axis(column, detail) for column in self._grids.free}
        columns = np.repeat(list(axes), [len(axis) for axis in axes.values()])
        points = self._table.unchanged(len(columns))
        points[np.arange(len(columns)), columns] = np.concatenate(list(axes.values()))
        return points

    def first_generation(self) -> Ints:
        """Return real rows, and random changes of every size, the small ones most often."""
        sizes = np.geomspace(2, len(self._sizes) + 1, self._count).astype(np.int64)
        fresh = self._truncated(self._random_points(self._count), sizes)
        return np.concatenate([self._normalised(self._table.sample[: self._count]), fresh])

    def children(self, parents: Ints) -> Ints:
        """Cross pairs of parents, vary them, and cut most to fewer changes than the best has."""
        random, best = self._random, int(_sizes(parents[:1])[0])
        first, second = parents[(random.random((2, self._count)) ** 2 * len(parents)).astype(int)]
        fresh, shape = self._random_points(self._count), first.shape
        crossed = random.random((self._count, 1)) < 0.6
        takes = (second != KEEP) & crossed & ((first == KEEP) | (random.random(shape) < 0.5))
        points = np.where(takes, second, first)
        chance = np.where(points == KEEP, 1 / shape[1], 0.5 / best)
        points = np.where(random.random(shape) < chance, fresh, points)
        # Children as large as the best cannot beat it, but often hit, and so make good parents.
        fewer = random.choice([0, 1, 1, 1, 1 + best // 5, 1 + best // 3], self._count)
        return _distinct(self._truncated(points, np.maximum(best - fewer, 1)))

    def _random_points(self, count: int) -> Ints:
        """Draw each column on its own: from the data, from its whole domain, or from its ends."""
        random, sample, shape = self._random, self._table.sample, (count, len(self._sizes))
        real = np.take_along_axis(sample, random.integers(len(sample), size=shape), axis=0)
        even = random.integers(np.maximum(self._sizes, 1), size=shape)
        ends = random.integers(2, size=shape) * (self._sizes - 1)
        numeric = np.array([column.is_numeric for column in self._table.columns])
        kind = random.integers(3, size=shape)
        drawn = np.where((kind == 0) & numeric, ends, np.where(kind == 1, real, even))
        return self._normalised(np.where(drawn == self._own, even, drawn))

    def _normalised(self, points: Ints) -> Ints:
        """Move points within the rules' limits, and write KEEP where they do not change the row."""
        points = self._rules.confined(points) if self._rules else points
        return np.where((points == self._own) | (self._sizes == 0), KEEP, points)

    def _truncated(self, points: Ints, sizes: Ints) -> Ints:
        """Undo changes at random, until each point has at most its size."""
        priorities = np.where(points == KEEP, np.inf, self._random.random(points.shape))
        last = np.minimum(sizes, points.shape[1])[:, None] - 1
        return np.where(
            priorities <= np.take_along_axis(np.sort(priorities), last, axis=1), points, KEEP
        )


def _sizes(points: Ints) -> Ints:
    return np.asarray((points != KEEP).sum(axis=1))


def _distinct(points: Ints) -> Ints:
    return points[list({point.tobytes(): index for index, point in enumerate(points)}.values())]


def _smallest(points: Ints) -> Ints:
    """Select the next parents: the distinct points that change the fewest columns."""
    points = _distinct(points[_sizes(points) > 0])
    return points[np.argsort(_sizes(points), kind="stable")[:PARENTS]]


def _least_effort(points: Ints, trials: Trials, grids: Grids) -> list[Change]:
    """Return the point of least effort for each of a few sets of columns."""
    efforts = np.zeros(len(points))
    for column in np.flatnonzero((points != KEEP).any(axis=0)).tolist():
        changed = points[:, column] != KEEP
        efforts[changed] += grids.efforts(column, points[changed, column])
        # A large domain is costly to tighten and may get no range, so it comes last.
        efforts[changed] += trials.table.columns[column].size > grids.probe_rows
    by_set: dict[tuple[int, ...], Change] = {}
    for change in changes_at(points[np.argsort(efforts, kind="stable")]):
        by_set.setdefault(change.columns, change)
    return list(by_set.values())[:MAX_RESULTS]
