"""Search one row of any model, through grids of its predictions."""

import math
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Box, Change, Search, TippingPoint
from ratherthan.search.opaque.genetic import genetic_search
from ratherthan.search.opaque.grids import Grids
from ratherthan.search.opaque.lines import Lines
from ratherthan.search.opaque.trials import Leads, Trials
from ratherthan.search.points import as_points
from ratherthan.tables.columns import KEEP, Column, runs_of

SAMPLED_ROWS = 500


class OpaqueSearch(Search):
    """Tries whole domains where they are small, and else coarse grids."""

    points_a_call = sys.maxsize  # its trials watch the clock themselves

    def __init__(self, trials: Trials, deadline: Deadline, leads: Leads | None = None) -> None:
        self._leads = leads
        self._trials, self._deadline, self.rules = trials, deadline, trials.rules
        self._row, self._table, self._columns = trials.row, trials.table, trials.table.columns
        self._grids = Grids(trials)
        self._lines = Lines(trials, self._grids)
        self._witnessed_sizes: set[int] = set()

    def proves(self, size: int) -> bool:
        return self._grids.proves(size)

    def hits(self, points: Ints) -> Bools:
        return self._trials.hits(points)

    def can_hit(self, columns: Sequence[int]) -> bool | None:
        table = self._table
        # KEEP is one below the first position.
        lows = np.where(self._row.positions[columns] == KEEP, KEEP, 0)
        sizes = np.array([table.columns[column].size for column in columns]) - lows
        volume = math.prod(sizes.tolist())
        if volume > SAMPLED_ROWS:
            random, shape = np.random.default_rng(0), (SAMPLED_ROWS, len(columns))
            # A number's ends are the likeliest to hit.
            drawn = np.clip(random.integers(-sizes, 2 * sizes, shape), 0, sizes - 1)
            points = table.unchanged(SAMPLED_ROWS)
            points[:, columns] = drawn + lows
            if self.hits(points).any():
                return True
        if volume > self._grids.proved_rows:
            return None
        points = table.unchanged(volume)
        points[:, columns] = np.column_stack(np.unravel_index(np.arange(volume), sizes)) + lows
        return bool(self.hits(points).any())

    def is_costly(self, size: int) -> bool:
        return self._grids.within(size) > 2 * self._grids.probe_rows

    def heuristic_changes(self, least: int, *, only_one: bool) -> Iterator[list[Change]]:
        self._lines.single_answer = only_one
        for changes in genetic_search(self._trials, self._grids, least, self._leads):
            if only_one:  # with a hit in hand, a finer grid seldom betters it
                self._grids.singles_rows = 2 * self._grids.probe_rows
            yield changes

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        detail = self._grids.detail(size)
        free = sorted(set(columns) & set(self._grids.free))
        if not self.proves(size) and self._grids.rows(free, size, detail) > self._grids.coarse_rows:
            free.sort(key=lambda column: -self._influence[column])
            while self._grids.rows(free, size, detail) > self._grids.coarse_rows:
                self._deadline.check()
                del free[-1 - len(free) // 50 :]
        sets = list(combinations(sorted(free), size))
        try:
            self._grids.fill(sets, detail)
        except OutOfTimeError:
            yield from self._grids.hitting(sets, detail)
            raise
        yield from self._grids.hitting(sets, detail)

    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        detail = self._grids.detail(sets.shape[1])
        asked = self._grids.affordable(sets)
        self._grids.fill(asked, detail)
        for chosen in asked:
            grid = self._grids[chosen, detail]
            if grid.any():
                steps = (
                    self._grids.efforts(column, self._grids.axis(column, detail))
                    for column in chosen
                )
                efforts = np.where(grid, reduce(np.add.outer, steps).ravel(), np.inf)
                yield self._grids.change(chosen, detail, int(efforts.argmin()))

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float
    ) -> Iterator[TippingPoint]:
        size = contingencies.shape[1] + 1
        detail = self._grids.detail(size)
        joined = np.column_stack([contingencies, np.full(len(contingencies), column)])
        sets = self._grids.affordable(np.sort(joined, axis=1))
        wanted, free = sets, self._grids.free
        # Other columns' witnesses will need the rest, and one call is cheaper than many.
        if (
            size not in self._witnessed_sizes
            and self._grids.rows(free, size, detail) <= self._grids.coarse_rows
        ):
            wanted = list(combinations(free, size))
        self._grids.fill(
            [*wanted, *(face for s in wanted for face in combinations(s, size - 1))], detail
        )
        self._witnessed_sizes.add(size)
        axis = self._grids.axis(column, detail)
        if not len(axis):
            return
        weights = _weights(self._columns[column], axis)
        found: list[tuple[int, TippingPoint]] = []
        for chosen in sets:
            self._deadline.check()
            dim = chosen.index(column)
            rest = chosen[:dim] + chosen[dim + 1 :]
            grid = self._grids[chosen, detail].reshape(self._grids.shape(chosen, detail))
            lines = np.moveaxis(grid, dim, -1).reshape(-1, len(axis))
            tipping = np.flatnonzero(lines.any(axis=1) & ~self._grids[rest, detail])
            shares = lines[tipping] @ weights
            if self.rules and len(tipping):
                points = self._grids.points(rest, detail, tipping)
                allowed = self.rules.allows(points)
                tipping = tipping[allowed]
                shares = self.rules.shares(points[allowed], column, shares[allowed])
            if not len(tipping):
                continue
            best = int(tipping[shares.argmax()])
            position = self._nearest(column, axis[lines[best]])
            witness = TippingPoint(
                self._grids.change(rest, detail, best), position, min(float(shares.max()), 1.0)
            )
            found.append((int(lines[best].sum()), witness))
            if witness.share > above:
                above = witness.share
                yield witness
        tried = [self._row.positions[column], *axis]
        if found and len(np.setdiff1d(self._columns[column].weighted, tried)):
            found.sort(key=lambda counted: -counted[0])
            witness = self._weigh(column, [witness for _, witness in found])
            if witness.share > above:
                yield witness

    def hitting_runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        return self._lines.runs(changes, dim)

    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        return self._lines.widen(boxes, dim)

    def _nearest(self, column: int, positions: Ints) -> int:
        return self._columns[column].nearest(runs_of(positions), self._row.values[column])

    @cached_property
    def _influence(self) -> Floats:
        """Count, for each column, the real rows that lose the target on taking the row's value."""
        real = self.rules.confined(self._table.sample) if self.rules else self._table.sample
        real = real[self.hits(real)]
        width = len(self._columns)
        real = real[: max(2 * self._grids.probe_rows // width, 1)]
        restored = np.where(np.eye(width, dtype=np.bool_)[:, None, :], KEEP, real)
        lost = ~self.hits(restored.reshape(-1, width)).reshape(width, len(real))
        # Among equals, prefer the columns in which those rows differ most from this one.
        distances = [self._grids.efforts(index, real[:, index]).sum() for index in range(width)]
        return np.asarray(lost.sum(axis=1) + np.array(distances) / (len(real) + 1))

    def _weigh(self, column: int, witnesses: list[TippingPoint]) -> TippingPoint:
        """Return the best of the first few witnesses, having tried every value with a weight."""
        domain = self._columns[column]
        heaviest = np.argsort(-np.diff(domain.weight_before), kind="stable")[
            : self._grids.coarse_rows
        ]
        axis = domain.weighted[heaviest]
        witnesses = witnesses[: max(self._grids.probe_rows // max(len(axis), 1), 1)]
        blocks = [
            ((*columns, column), [*np.array(positions, dtype=np.int64)[:, None], axis])
            for (columns, positions), _, _ in witnesses
        ]
        shares = np.array(list(self._trials.blocks(blocks))) @ _weights(domain, axis)
        if self.rules:
            points = as_points(self._table, [witness.contingency for witness in witnesses])
            shares = self.rules.shares(points, column, shares)
        return witnesses[int(shares.argmax())]._replace(share=min(float(shares.max()), 1.0))


def _weights(column: Column, positions: Ints) -> Floats:
    return column.weight_below(positions + 1) - column.weight_below(positions)
