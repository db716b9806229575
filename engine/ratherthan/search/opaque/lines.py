"""Find the values of one column that hit, while the others are held or range over a box.

A *line* is the set of points that differ from a change in just one column, given by its index
`dim` among the change's columns. A short line is predicted in full. A long one is sampled, and the
gap between the row's value and the nearest hit on each side is narrowed round by round.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.interface import Box, Change
from ratherthan.search.opaque.grids import Grids
from ratherthan.search.opaque.trials import Block, Trials
from ratherthan.tables.columns import expand, runs_of

# A call costs a model as much as some hundreds of rows, so a few lines are cut finer.
PARTS_PER_GAP, PARTS_PER_CALL = 24, 384


class Lines:
    """Reads lines from whole grids where a size is proved, and otherwise samples them."""

    def __init__(self, trials: Trials, grids: Grids) -> None:
        self._trials, self._grids = trials, grids
        self._row, self._columns = trials.row, trials.table.columns
        # Set when only one change is wanted, so that a whole grid would be predicted just for it.
        self.single_answer = False

    def runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        """Return, for each change, the runs of its column `dim` that hit."""
        known: list[dict[int, bool]] = [{} for _ in changes]
        pending = {
            index: self._first_samples(change, dim, len(changes))
            for index, change in enumerate(changes)
            if not self._reads_whole(len(change.columns))
        }
        while pending:
            blocks = [_line(changes[index], dim, axis) for index, axis in pending.items()]
            for (index, axis), hits in zip(
                pending.items(), self._trials.blocks(blocks), strict=True
            ):
                known[index].update(zip(axis.tolist(), hits.tolist(), strict=True))
            gaps = {i: self._gaps(changes[i], dim, known[i], len(pending)) for i in pending}
            pending = {index: axis for index, axis in gaps.items() if len(axis)}
        found = []
        for (chosen, positions), tried in zip(changes, known, strict=True):
            hitting = np.array(sorted(p for p, hit in tried.items() if hit), dtype=np.int64)
            if not tried:
                at: Any = (*positions[:dim], slice(None), *positions[dim + 1 :])
                hitting = np.flatnonzero(self._grids.whole(chosen)[at])
            # Joining samples would show a range that ends where the sampling did, not the hits.
            if tried and not self._is_complete(chosen[dim], tried):
                found.append(np.column_stack([hitting, hitting]))
            else:
                found.append(runs_of(hitting))
        return found

    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        """Return the runs of each box's column `dim` with which all of the box hits."""
        allowance = min(self._grids.proved_rows // 4 // max(len(boxes), 1), self._grids.coarse_rows)
        if self.single_answer:
            allowance = self._grids.probe_rows
        blocks = [self._widening(box, dim, allowance) for box in boxes]
        predicted = self._trials.blocks(
            [block for block in blocks if not self._reads_whole(len(block[0]))]
        )
        found = []
        for box, (chosen, axes) in zip(boxes, blocks, strict=True):
            hits = (
                self._grids.whole(chosen)[np.ix_(*axes)]
                if self._reads_whole(len(chosen))
                else next(predicted)
            )
            lines = np.moveaxis(hits.reshape([len(axis) for axis in axes]), dim, 0)
            position = box.change.positions[dim]
            throughout = axes[dim][lines.reshape(len(lines), -1).all(axis=1)]
            runs = runs_of(np.union1d(throughout, [position]))
            around = (runs[:, 0] <= position) & (position <= runs[:, 1])
            found.append(runs[around] if self._columns[chosen[dim]].is_numeric else runs)
        return found

    def _reads_whole(self, size: int) -> bool:
        return self._grids.has_wholes(size) and not self.single_answer

    def _is_complete(self, column: int, known: dict[int, bool]) -> bool:
        span = self._grids.spans[column]
        return len(known) >= len(span) and known.keys() >= set(span)

    def _own_position(self, column: int) -> int:
        """Return a number's position that is nearest to the row's own value."""
        domain = self._columns[column]
        return domain.nearest(np.array([[0, domain.size - 1]]), self._row.values[column])

    def _short(self, column: int, position: int) -> list[int]:
        """Return the positions around one that are short to write, so that they can be shown."""
        around = (self._columns[column].shortened(position, direction) for direction in (1, -1))
        return [at for at in around if at in self._grids.spans[column]]

    def _first_samples(self, change: Change, dim: int, lines: int) -> Ints:
        """Return the positions to try first on one line, when so many `lines` are wanted."""
        column, position = change.columns[dim], change.positions[dim]
        domain, span = self._columns[column], self._grids.spans[column]
        # A single column's line is asked for only once, and is all of its range.
        alone, joint = (
            (self._grids.coarse_rows, self._grids.probe_rows)
            if self.single_answer
            else (self._grids.proved_rows // 2, self._grids.coarse_rows)
        )
        allowance = alone if len(change.columns) == 1 else joint
        if not domain.is_numeric or len(span) * lines <= allowance:
            return np.arange(span.start, span.stop)
        own = self._own_position(column)
        # Trying the next step inwards settles a value that is already tight in one call.
        ends = [own, position, position + np.sign(own - position), *self._short(column, position)]
        between = np.linspace(own, position, _parts(lines)).astype(np.int64)
        return np.unique(np.concatenate([self._grids.axis(column, PARTS_PER_GAP), between, ends]))

    def _gaps(self, change: Change, dim: int, known: dict[int, bool], lines: int) -> Ints:
        """Return untried positions just short of the nearest hit on each side of the row."""
        column = change.columns[dim]
        if self._is_complete(column, known):
            return np.zeros(0, dtype=np.int64)
        own, tried = self._own_position(column), sorted(known)
        if self._grids.proves(len(change.columns)):
            # A proved answer is tight, so every value that could be nearer is tried.
            reach = min((abs(p - own) for p in tried if known[p]), default=0) + 1
            nearer = np.arange(
                max(own - reach, 0), min(own + reach + 1, self._columns[column].size)
            )
            hits = (p for p in tried if known[p] and abs(p - own) < reach)
            short = [at for hit in hits for at in self._short(column, hit)]
            return np.setdiff1d([*nearer, *short], tried)
        middle, parts = tried.index(own), _parts(lines)
        fresh: set[int] = set()
        for side in (tried[middle:], tried[middle::-1]):
            if first := next((index for index, position in enumerate(side) if known[position]), 0):
                miss, gap = side[first - 1], side[first] - side[first - 1]
                fresh.update(miss + gap * part // parts for part in range(parts))
                fresh.update(self._short(column, side[first]))
        return np.array(sorted(fresh - known.keys()), dtype=np.int64)

    def _widening(self, box: Box, dim: int, allowance: int) -> Block:
        """Try the whole column if affordable, or else the side that faces away from the row."""
        column, position = box.change.columns[dim], box.change.positions[dim]
        domain = self._columns[column]
        others = [runs for index, runs in enumerate(box.runs) if index != dim]
        volume = math.prod(int((runs[:, 1] - runs[:, 0] + 1).sum()) for runs in others)
        spans = [whole := self._grids.spans[column]]
        if not self._reads_whole(len(box.runs)):
            if domain.is_numeric:
                rises = position >= self._own_position(column)
                spans.append(
                    range(position, whole.stop) if rises else range(whole[0], position + 1)
                )
            spans = [span for span in spans if len(span) * volume <= allowance]
        if not spans:
            return _line(box.change, dim, np.array([position]))
        axes = [expand(runs) for runs in others]
        axes.insert(dim, np.arange(spans[0].start, spans[0].stop))
        return box.change.columns, axes


def _parts(lines: int) -> int:
    """Return how many parts to cut a gap into, when so many `lines` share a call."""
    return max(PARTS_PER_GAP, PARTS_PER_CALL // lines)


def _line(change: Change, dim: int, axis: Ints) -> Block:
    """Return the block of a change in which column `dim` takes every value of `axis`."""
    axes = [np.array([position]) for position in change.positions]
    axes[dim] = axis
    return change.columns, axes
