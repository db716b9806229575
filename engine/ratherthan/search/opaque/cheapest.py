"""The cheapest hit of a model that can only be asked: try the cheapest versions of the row."""

import math
from collections.abc import Sequence

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.rules.row import RowRules
from ratherthan.search.efforts import Incumbent
from ratherthan.search.interface import Search
from ratherthan.search.opaque.grids import COARSE_ROWS, PROVED_ROWS
from ratherthan.tables.columns import KEEP

# Each column's positions, KEEP among them, and their efforts; the cheapest first.
Axes = dict[int, tuple[Ints, Floats]]

FIRST_BATCH = 500
BINS = 512
VARIANTS = 6000
# Rounds without a saving worth having.
PATIENCE = 3


def try_cheapest(
    search: Search, rules: RowRules, columns: Sequence[int], incumbent: Incumbent
) -> None:
    """Try all versions that are cheaper than the best hit; if they are too many, the cheapest."""
    axes, ceiling = _axes(rules, columns, incumbent)
    if ceiling < incumbent.ceiling or _affordable(axes, ceiling, COARSE_ROWS) < ceiling:
        _improve(search, rules, incumbent)
        axes, ceiling = _axes(rules, columns, incumbent)
    most = PROVED_ROWS if incumbent.needs_proof else COARSE_ROWS
    if ceiling < incumbent.ceiling or _affordable(axes, ceiling, most) < ceiling:
        ceiling = _affordable(axes, ceiling, most // 10)
    points, efforts = _versions(axes, ceiling, len(rules.limits))
    done = 0
    while done < len(points) and efforts[done] < incumbent.ceiling:
        batch = points[done : 4 * done + FIRST_BATCH]
        incumbent.offer(batch[search.hits(batch)])
        done += len(batch)
        incumbent.at_least = min(float(efforts[done - 1]), incumbent.ceiling)
    incumbent.at_least = min(ceiling, incumbent.ceiling)


def _improve(search: Search, rules: RowRules, incumbent: Incumbent) -> None:
    """Vary the best hit at random, seeded, for as long as that finds cheaper ones."""
    random, sample, stalled = np.random.default_rng(0), rules.book.table.sample, 0
    centres = np.array([incumbent.efforts.centre(index) for index in range(sample.shape[1])])
    is_number = np.array([column.is_numeric for column in incumbent.efforts.columns])
    shape = VARIANTS, len(centres)
    while incumbent.point is not None and stalled < PATIENCE:
        best, is_changed = incumbent.best, incumbent.point != KEEP
        # Each cell that is varied goes some of the way from the row's own value to another.
        real = np.take_along_axis(sample, random.integers(len(sample), size=shape), axis=0)
        goals = np.where(is_changed & (random.random(shape) < 0.6), incumbent.point, real)
        steps = np.rint((goals - centres) * 1.2 * random.random(shape)).astype(np.int64)
        fresh = np.where(is_number, centres + steps, real)
        fresh[(random.random(shape) < 0.3) & is_changed] = KEEP
        chance = np.where(is_changed, 1.2 / (is_changed.sum() + 1), 1.5 / rules.is_free.sum())
        points = rules.confined(np.where(random.random(shape) < chance, fresh, incumbent.point))
        points = points[incumbent.efforts.total(points) < best][: VARIANTS // 4]
        incumbent.offer(points[search.hits(points)])
        stalled = 0 if incumbent.best < 0.98 * best else stalled + 1


def _axes(rules: RowRules, columns: Sequence[int], incumbent: Incumbent) -> tuple[Axes, float]:
    """Also return the effort below which the axes are complete."""
    axes, ceiling = {}, incumbent.ceiling
    for index in filter(rules.is_free.__getitem__, columns):
        low, high = rules.limits[index].tolist()
        centre = min(max(incumbent.efforts.centre(index), low), high)
        near = np.arange(max(low, centre - PROVED_ROWS), min(high, centre + PROVED_ROWS) + 1)
        efforts = incumbent.efforts.of(index, near)
        ceiling = min([ceiling, *efforts[[0, -1]][near[[0, -1]] != [low, high]]])
        kept = np.flatnonzero((efforts < ceiling) & (near != rules.row.positions[index]))
        kept = kept[np.argsort(efforts[kept], kind="stable")]
        axes[index] = np.append(KEEP, near[kept]), np.append(0.0, efforts[kept])
    return axes, ceiling


def _affordable(axes: Axes, ceiling: float, most: int) -> float:
    """Return an effort, up to `ceiling`, below which there are at most so many versions."""
    if math.prod(len(positions) for positions, _ in axes.values()) <= most + 1:
        return ceiling
    top = min(ceiling, sum(efforts[-1] for _, efforts in axes.values()))
    counts = np.ones(1)
    for _, efforts in axes.values():
        # Rounding efforts down can only count too many.
        bins = (efforts[efforts <= top] * (BINS / top)).astype(np.int64)
        counts = np.minimum(np.convolve(counts, np.bincount(bins))[: BINS + 1], most + 1)
    fitting = int(np.searchsorted(np.cumsum(counts), most, side="right"))
    return ceiling if fitting == len(counts) else top * fitting / BINS


def _versions(axes: Axes, ceiling: float, width: int) -> tuple[Ints, Floats]:
    """List the versions whose effort is under `ceiling`, the cheapest first, and their efforts."""
    totals, steps = np.zeros(1), []
    for _, efforts in axes.values():
        counts = np.searchsorted(efforts, ceiling - totals)
        parents = np.repeat(np.arange(len(totals)), counts)
        places = np.arange(len(parents)) - (np.cumsum(counts) - counts)[parents]
        totals = totals[parents] + efforts[places]
        steps.append((parents, places))
    versions = order = np.argsort(totals, kind="stable")[1:]
    points = np.full((len(order), width), KEEP)
    for index, (parents, places) in zip(reversed(axes), reversed(steps), strict=True):
        points[:, index], versions = axes[index][0][places[versions]], parents[versions]
    return points, totals[order]
