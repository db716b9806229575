"""Search any model through its predictions: whole domains where they are small, else samples."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.protocol import Box, Change, Target, Tip
from ratherthan.tables.columns import KEEP, Column, expand, plain, runs_of
from ratherthan.tables.table import Row, Table

PROVED_ROWS = 200_000
COARSE_ROWS = 20_000
# What a side question may cost: ranking the columns, or weighing a tip.
PROBE_ROWS = 2_000
CELLS_A_CALL = 2_000_000
PARTS_A_GAP = 24

Set = tuple[int, ...]
# Columns, and the positions to try in each. It stands for every combination of them.
Block = tuple[Set, Sequence[Ints]]


class OpaqueSearcher:
    """Knows nothing of the model but the labels that it gives, and how fast."""

    def __init__(self, classifier: Classifier, table: Table) -> None:
        self.table = table
        self.columns = [index for index, column in enumerate(table.columns) if column.size]
        self._classifier = classifier
        self._timed_rows, self._seconds_a_row = 0, math.inf

    def label(self, row: Row) -> Any:
        return plain(self.labels(self.table.unchanged(), row)[0])

    def start(self, row: Row, target: Target, deadline: Deadline) -> "OpaqueSearch":
        return OpaqueSearch(self, row, target, deadline)

    def labels(self, points: Ints, row: Row) -> Array:
        """Make one timed call to the model."""
        began = time.perf_counter()
        labels = self._classifier.labels(self.table.frame(points, row))
        pace = max(time.perf_counter() - began, 1e-6) / len(points)
        # A small call is mostly overhead, so it does not show that the model has slowed down.
        if pace < self._seconds_a_row or len(points) >= self._timed_rows:
            self._timed_rows, self._seconds_a_row = len(points), pace
        return labels

    def affordable(self, deadline: Deadline) -> int:
        """Return how many rows the next call may take without risking the deadline."""
        in_time = min(deadline.remaining(), 60.0) / 3 / self._seconds_a_row
        return max(int(min(in_time, CELLS_A_CALL / len(self.table.columns))), 1)


class OpaqueSearch:
    """Predicts a grid for each set of columns, once. A grid leaves out the row's own values."""

    def __init__(
        self, searcher: OpaqueSearcher, row: Row, target: Target, deadline: Deadline
    ) -> None:
        self._searcher, self._row, self._target, self._deadline = searcher, row, target, deadline
        self._table = searcher.table
        self._columns = searcher.table.columns
        self._own: list[int] = row.positions.tolist()
        self._others = [
            c.size - (own != KEEP) for c, own in zip(self._columns, self._own, strict=True)
        ]
        within = np.cumsum(_rows_by_size(self._others, len(self._others))[1:])
        self._first_unproved = next(iter(np.flatnonzero(within > PROVED_ROWS) + 1), math.inf)
        self._tipped_sizes: set[int] = set()
        self._details: dict[int, int] = {}
        self._axes: dict[tuple[int, int], Ints] = {}
        self._grids: dict[tuple[Set, int], Bools] = {}
        self._wholes: dict[Set, Bools] = {}

    def proves(self, size: int) -> bool:
        return bool(size < self._first_unproved)

    def hits(self, points: Ints) -> Bools:
        chunks = self._predict(len(points), lambda low, high: points[low:high])
        return np.concatenate([np.zeros(0, dtype=np.bool_), *chunks])

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        detail = self._detail(size)
        free = [column for column in columns if self._others[column]]
        if not self.proves(size) and self._rows(free, size, detail) > COARSE_ROWS:
            free.sort(key=lambda column: -self._influence[column])
            while self._rows(free, size, detail) > COARSE_ROWS:
                self._deadline.check()
                del free[-1 - len(free) // 50 :]
        sets = list(combinations(sorted(free), size))
        try:
            self._fill(sets, detail)
        except OutOfTimeError:
            yield from self._hitting(sets, detail)
            raise
        yield from self._hitting(sets, detail)

    def reach(self, sets: Ints, *, thrifty: bool) -> Iterator[Change]:
        detail = self._detail(sets.shape[1])
        asked = self._within_means(sets)
        self._fill(asked, detail)
        for chosen in asked:
            grid = self._grids[chosen, detail]
            if grid.any():
                steps = (self._efforts(column, self._axis(column, detail)) for column in chosen)
                efforts = np.where(grid, reduce(np.add.outer, steps).ravel(), np.inf)
                yield self._change(chosen, detail, int(efforts.argmin()))

    def tips(self, column: int, contingencies: Ints, above: float) -> Iterator[Tip]:
        size = contingencies.shape[1] + 1
        detail = self._detail(size)
        joined = np.column_stack([contingencies, np.full(len(contingencies), column)])
        sets = self._within_means(np.sort(joined, axis=1))
        wanted, free = sets, [index for index in self._searcher.columns if self._others[index]]
        # Other columns' tips will need the rest, and one call is cheaper than many.
        if size not in self._tipped_sizes and self._rows(free, size, detail) <= COARSE_ROWS:
            wanted = list(combinations(free, size))
        self._fill([*wanted, *(face for s in wanted for face in combinations(s, size - 1))], detail)
        self._tipped_sizes.add(size)
        axis = self._axis(column, detail)
        weights = _weights(self._columns[column], axis)
        found: list[tuple[int, Tip]] = []
        for chosen in sets:
            self._deadline.check()
            slot = chosen.index(column)
            rest = chosen[:slot] + chosen[slot + 1 :]
            grid = self._grids[chosen, detail].reshape(self._shape(chosen, detail))
            lines = np.moveaxis(grid, slot, -1).reshape(-1, len(axis))
            tipping = np.flatnonzero(lines.any(axis=1) & ~self._grids[rest, detail])
            if not len(tipping):
                continue
            shares = lines[tipping] @ weights
            best = int(tipping[shares.argmax()])
            position = self._nearest(column, axis[lines[best]])
            tip = Tip(self._change(rest, detail, best), position, min(float(shares.max()), 1.0))
            found.append((int(lines[best].sum()), tip))
            if tip.share > above:
                above = tip.share
                yield tip
        if found and len(np.setdiff1d(self._columns[column].weighted, [self._own[column], *axis])):
            found.sort(key=lambda counted: -counted[0])
            tip = self._weigh(column, [tip for _, tip in found])
            if tip.share > above:
                yield tip

    def lines(self, changes: Sequence[Change], slot: int) -> list[Ints]:
        known: list[dict[int, bool]] = [{} for _ in changes]
        asked = {
            index: self._first_samples(change, slot, len(changes))
            for index, change in enumerate(changes)
            if not self.proves(len(change.columns))
        }
        while asked:
            blocks = [_line(changes[index], slot, axis) for index, axis in asked.items()]
            for (index, axis), hits in zip(asked.items(), self._try(blocks), strict=True):
                known[index].update(zip(axis.tolist(), hits.tolist(), strict=True))
            gaps = {i: self._gaps(changes[i].columns[slot], known[i]) for i in asked}
            asked = {index: axis for index, axis in gaps.items() if len(axis)}
        found = []
        for (chosen, positions), tried in zip(changes, known, strict=True):
            hitting = np.array(sorted(p for p, hit in tried.items() if hit), dtype=np.int64)
            if not tried:
                at: Any = (*positions[:slot], slice(None), *positions[slot + 1 :])
                hitting = np.flatnonzero(self._whole(chosen)[at])
            # Joining samples would show a range that ends where the sampling did, not the hits.
            sampled = 0 < len(tried) < self._columns[chosen[slot]].size
            found.append(np.column_stack([hitting, hitting]) if sampled else runs_of(hitting))
        return found

    def widen(self, boxes: Sequence[Box], slot: int) -> list[Ints]:
        allowance = min(PROVED_ROWS // 4 // max(len(boxes), 1), COARSE_ROWS)
        blocks = [self._widening(box, slot, allowance) for box in boxes]
        predicted = self._try([block for block in blocks if not self.proves(len(block[0]))])
        found = []
        for box, (chosen, axes) in zip(boxes, blocks, strict=True):
            hits = (
                self._whole(chosen)[np.ix_(*axes)] if self.proves(len(chosen)) else next(predicted)
            )
            lines = np.moveaxis(hits.reshape([len(axis) for axis in axes]), slot, 0)
            position = box.change.positions[slot]
            throughout = axes[slot][lines.reshape(len(lines), -1).all(axis=1)]
            runs = runs_of(np.union1d(throughout, [position]))
            around = (runs[:, 0] <= position) & (position <= runs[:, 1])
            found.append(runs[around] if self._columns[chosen[slot]].is_numeric else runs)
        return found

    def _predict(self, count: int, points: Callable[[int, int], Ints]) -> Iterator[Bools]:
        done = 0
        while done < count:
            self._deadline.check()
            end = min(done + self._searcher.affordable(self._deadline), count)
            labels = self._searcher.labels(points(done, end), self._row)
            codes, distinct = pd.factorize(labels, use_na_sentinel=False)
            yield np.array([self._target.includes(plain(label)) for label in distinct])[codes]
            done = end

    def _try(self, blocks: Sequence[Block]) -> Iterator[Bools]:
        """Yield each block's hits, flat, predicting many blocks to a call."""
        ends = np.cumsum([0, *(math.prod(map(len, axes)) for _, axes in blocks)]).tolist()

        def points(low: int, high: int) -> Ints:
            lines = self._table.unchanged(high - low)
            index = int(np.searchsorted(ends, low, side="right")) - 1
            while ends[index] < high:
                first, last = max(ends[index], low), min(ends[index + 1], high)
                part, numbers = (
                    lines[first - low : last - low],
                    np.arange(first, last) - ends[index],
                )
                for column, axis in reversed(list(zip(*blocks[index], strict=True))):
                    if len(axis) == 1:
                        part[:, column] = axis[0]
                    else:
                        numbers, digits = np.divmod(numbers, len(axis))
                        part[:, column] = axis[digits]
                index += 1
            return lines

        hits, done = np.zeros(ends[-1], dtype=np.bool_), 0
        chunks = self._predict(len(hits), points)
        for index in range(len(blocks)):
            while done < ends[index + 1]:
                chunk = next(chunks)
                hits[done : done + len(chunk)] = chunk
                done += len(chunk)
            yield hits[ends[index] : ends[index + 1]]

    def _fill(self, sets: Iterable[Set], detail: int) -> None:
        self._grids[(), detail] = np.zeros(1, dtype=np.bool_)
        new = list(dict.fromkeys(chosen for chosen in sets if (chosen, detail) not in self._grids))
        axes = {column: self._axis(column, detail) for column in set().union(*new)}
        blocks = [(chosen, [axes[column] for column in chosen]) for chosen in new]
        for chosen, hits in zip(new, self._try(blocks), strict=True):
            self._grids[chosen, detail] = hits

    def _hitting(self, sets: list[Set], detail: int) -> Iterator[Ints]:
        grids = self._grids
        if found := [
            s for s in sets if (s, detail) in grids and np.count_nonzero(grids[s, detail])
        ]:
            yield np.array(found, dtype=np.int64)

    def _whole(self, chosen: Set) -> Bools:
        """Return a proved set's hits by position, the row's own values put back in."""
        if chosen not in self._wholes:
            self._fill([chosen], PROVED_ROWS)
            whole = np.zeros([self._columns[column].size for column in chosen], dtype=np.bool_)
            axes = [self._axis(column, PROVED_ROWS) for column in chosen]
            grid = self._grids[chosen, PROVED_ROWS]
            whole[np.ix_(*axes)] = grid.reshape(self._shape(chosen, PROVED_ROWS))
            for slot, column in enumerate(chosen):
                if self._own[column] != KEEP:
                    face = self._whole(chosen[:slot] + chosen[slot + 1 :])
                    np.moveaxis(whole, slot, 0)[self._own[column]] = face
            self._wholes[chosen] = whole
        return self._wholes[chosen]

    def _detail(self, size: int) -> int:
        """Return how many values of a number are tried in sets of this size."""
        if size not in self._details:
            low, high = (PROVED_ROWS, PROVED_ROWS) if self.proves(size) else (2, PROBE_ROWS)
            while low < high:
                middle = (low + high + 1) // 2
                fits = self._rows(self._searcher.columns, size, middle) <= COARSE_ROWS
                low, high = (middle, high) if fits else (low, middle - 1)
            self._details[size] = low
        return self._details[size]

    def _shape(self, chosen: Iterable[int], detail: int) -> list[int]:
        # Categories have no extremes to stand for the rest, so more of them are tried.
        return [
            min(self._others[column], detail * (1 if self._columns[column].is_numeric else 2))
            for column in chosen
        ]

    def _rows(self, columns: Sequence[int], size: int, detail: int) -> float:
        return float(_rows_by_size(self._shape(columns, detail), size)[size])

    def _within_means(self, sets: Ints) -> list[Set]:
        detail = self._detail(sets.shape[1])
        shape = np.array(self._shape(range(len(self._columns)), detail), dtype=np.float64)
        rows = np.minimum(shape[sets], PROVED_ROWS + 1)[:, :50].prod(axis=1)
        return list(map(tuple, sets[(rows > 0) & (rows <= PROVED_ROWS)].tolist()))

    def _axis(self, column: int, detail: int) -> Ints:
        if (column, detail) not in self._axes:
            (count,) = self._shape([column], detail)
            ordered = _telling_first(self._columns[column], count + 1)
            self._axes[column, detail] = np.sort(ordered[ordered != self._own[column]][:count])
        return self._axes[column, detail]

    def _change(self, chosen: Set, detail: int, index: int) -> Change:
        digits = np.unravel_index(index, self._shape(chosen, detail))
        pairs = zip(chosen, digits, strict=True)
        return Change(chosen, tuple(int(self._axis(c, detail)[digit]) for c, digit in pairs))

    def _efforts(self, column: int, positions: Ints) -> Floats:
        domain = self._columns[column]
        return np.abs(domain.ranks(positions) - domain.own_rank(self._row.values[column]))

    def _nearest(self, column: int, positions: Ints) -> int:
        return self._columns[column].nearest(runs_of(positions), self._row.values[column])

    @cached_property
    def _influence(self) -> Floats:
        """Count, for each column, the real rows that lose the target on taking the row's value."""
        real = self._table.sample[self.hits(self._table.sample)]
        width = len(self._columns)
        real = real[: max(2 * PROBE_ROWS // width, 1)]
        restored = np.where(np.eye(width, dtype=np.bool_)[:, None, :], KEEP, real)
        lost = ~self.hits(restored.reshape(-1, width)).reshape(width, len(real))
        # Among equals, prefer the columns in which those rows differ most from this one.
        distances = [self._efforts(index, real[:, index]).sum() for index in range(width)]
        return np.asarray(lost.sum(axis=1) + np.array(distances) / (len(real) + 1))

    def _weigh(self, column: int, tips: list[Tip]) -> Tip:
        """Return the best of the first few tips, having tried every value that has a weight."""
        domain = self._columns[column]
        heaviest = np.argsort(-np.diff(domain.weight_before), kind="stable")[:COARSE_ROWS]
        axis = domain.weighted[heaviest]
        tips = tips[: max(PROBE_ROWS // max(len(axis), 1), 1)]
        blocks = [
            ((*columns, column), [*np.array(positions, dtype=np.int64)[:, None], axis])
            for (columns, positions), _, _ in tips
        ]
        shares = np.array(list(self._try(blocks))) @ _weights(domain, axis)
        return tips[int(shares.argmax())]._replace(share=min(float(shares.max()), 1.0))

    def _offset(self, column: int) -> int:
        """Return a number's position that is nearest to the row's own value."""
        domain = self._columns[column]
        return domain.nearest(np.array([[0, domain.size - 1]]), self._row.values[column])

    def _first_samples(self, change: Change, slot: int, lines: int) -> Ints:
        column, position = change.columns[slot], change.positions[slot]
        domain = self._columns[column]
        # A lone column's line is asked for only once, and is all of its range.
        allowance = PROVED_ROWS // 2 if len(change.columns) == 1 else COARSE_ROWS
        if not domain.is_numeric or domain.size * lines <= allowance:
            return np.arange(domain.size)
        own = self._offset(column)
        # Trying the next step inwards settles a value that is already tight in one call.
        ends = [own, position, position + np.sign(own - position)]
        between = np.linspace(own, position, PARTS_A_GAP).astype(np.int64)
        return np.unique(np.concatenate([self._axis(column, PARTS_A_GAP), between, ends]))

    def _gaps(self, column: int, known: dict[int, bool]) -> Ints:
        """Return untried positions just short of the nearest hit on each side of the row."""
        if len(known) == self._columns[column].size:
            return np.zeros(0, dtype=np.int64)
        own, tried = self._offset(column), sorted(known)
        middle = tried.index(own)
        fresh: set[int] = set()
        for side in (tried[middle:], tried[middle::-1]):
            if first := next((index for index, position in enumerate(side) if known[position]), 0):
                miss, gap = side[first - 1], side[first] - side[first - 1]
                fresh.update(miss + gap * part // PARTS_A_GAP for part in range(PARTS_A_GAP))
        return np.array(sorted(fresh - known.keys()), dtype=np.int64)

    def _widening(self, box: Box, slot: int, allowance: int) -> Block:
        """Try the whole column if affordable, or else the side that faces away from the row."""
        chosen, position = box.change.columns[slot], box.change.positions[slot]
        domain = self._columns[chosen]
        others = [runs for index, runs in enumerate(box.runs) if index != slot]
        volume = math.prod(int((runs[:, 1] - runs[:, 0] + 1).sum()) for runs in others)
        spans = [range(domain.size)]
        if not self.proves(len(box.runs)):
            if domain.is_numeric:
                rises = position >= self._offset(chosen)
                spans.append(range(position, domain.size) if rises else range(position + 1))
            spans = [span for span in spans if len(span) * volume <= allowance]
        if not spans:
            return _line(box.change, slot, np.array([position]))
        axes = [expand(runs) for runs in others]
        axes.insert(slot, np.arange(spans[0].start, spans[0].stop))
        return box.change.columns, axes


def _line(change: Change, slot: int, axis: Ints) -> Block:
    axes = [np.array([position]) for position in change.positions]
    axes[slot] = axis
    return change.columns, axes


def _weights(column: Column, positions: Ints) -> Floats:
    return column.weight_below(positions + 1) - column.weight_below(positions)


def _rows_by_size(counts: Sequence[int], largest: int) -> Floats:
    """Count the rows at each number of changes, up to a ceiling beyond every limit."""
    rows = np.zeros(largest + 1)
    rows[0] = 1
    for count in counts:
        rows[1:] = np.minimum(rows[1:] + rows[:-1] * count, 1e18)
    return rows


def _telling_first(column: Column, count: int) -> Ints:
    """List `count` positions or more: the commonest categories, or extremes and then quantiles."""
    if column.size <= count and column.is_numeric:
        return np.roll(np.arange(column.size), 1)
    if not column.is_numeric:
        return np.argsort(column.ranks(np.arange(column.size)), kind="stable")
    halvings = range(1, count.bit_length() + 2)
    fractions = np.concatenate([np.arange(1, 2**depth, 2) / 2**depth for depth in halvings])
    even = (fractions * column.size).astype(np.int64)
    seen = column.seen  # none, if a range leaves out all of the data
    quantiles = seen[np.searchsorted(column.ranks(seen)[:-1], fractions)] if len(seen) else even
    ordered = np.concatenate([[0, column.size - 1], np.column_stack([quantiles, even]).ravel()])
    return np.asarray(pd.unique(ordered)[:count])
