"""Ask the model about versions of one row, in calls that are few and end before the deadline.

A call to `predict` cannot be interrupted, so each batch is sized to the time left, from the speed
of earlier calls.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.rules.row import RowRules
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Target
from ratherthan.search.opaque.allowance import rows_left
from ratherthan.tables.columns import plain
from ratherthan.tables.table import Row, Table

CELLS_A_CALL = 2_000_000

# A set of columns, ascending.
Set = tuple[int, ...]
# Columns, and the positions to try in each. It stands for every combination of them.
Block = tuple[Set, Sequence[Ints]]
# Says how far each point lies on the target's side of the cut-off.
Leads = Callable[[Ints], Floats]


class TimedModel:
    """Knows nothing of the model but the labels that it gives, and how fast."""

    def __init__(self, classifier: Classifier, table: Table) -> None:
        self.table, self.calls, self._classifier = table, classifier.calls, classifier
        self._timed_rows, self._seconds_per_row = 0, math.inf

    def labels(self, points: Ints, row: Row, rules: RowRules | None = None) -> Array:
        """Make one timed call to the model."""
        began = time.perf_counter()
        frame = rules.frame(points) if rules else self.table.frame(points, row)
        labels = self._classifier.labels(frame)
        pace = max(time.perf_counter() - began, 1e-6) / len(points)
        # A small call is mostly overhead, so it does not show that the model has slowed down.
        if pace < self._seconds_per_row or len(points) >= self._timed_rows:
            self._timed_rows, self._seconds_per_row = len(points), pace
        return labels

    def affordable(self, deadline: Deadline) -> int:
        """Return how many rows the next call may take without risking the deadline."""
        in_time = min(deadline.remaining(), 60.0) / 3 / self._seconds_per_row
        most = min(CELLS_A_CALL / len(self.table.columns), self.calls.rows_a_call)
        return max(int(min(in_time, most)), 1)


class Trials:
    """Says which versions of one row get the target. A forbidden one never does."""

    def __init__(
        self,
        model: TimedModel,
        row: Row,
        target: Target,
        deadline: Deadline,
        rules: RowRules | None = None,
    ) -> None:
        self.table, self.row, self.rules = model.table, row, rules
        self._model, self._target, self._deadline = model, target, deadline

    def hits(self, points: Ints) -> Bools:
        """Say which points get the target."""
        return np.concatenate([np.zeros(0, dtype=np.bool_), *self.hits_by_call(points)])

    def hits_by_call(self, points: Ints) -> Iterator[Bools]:
        """Yield `hits` in parts, so that running out of time loses none."""
        return self._predict(len(points), lambda low, high: points[low:high])

    def leads(self, points: Ints, leads: Leads) -> Floats:
        """Return the `leads` of points, with their followers moved; -inf where one is forbidden."""
        found, rules = np.full(len(points), -np.inf), self.rules
        allowed = np.flatnonzero(rules.allows(points)) if rules else np.arange(len(points))
        for low, high in self._calls(len(allowed)):
            part = points[allowed[low:high]]
            found[allowed[low:high]] = leads(rules.complete(part)[0] if rules else part)
        return found

    def rows_left(self) -> float:
        """Return how many more rows the question's cap leaves to this search."""
        return rows_left(self._model.calls, self._deadline)

    def blocks(self, blocks: Sequence[Block]) -> Iterator[Bools]:
        """Yield each block's hits, flat, predicting many blocks to a call."""
        ends = np.cumsum([0, *(math.prod(map(len, axes)) for _, axes in blocks)]).tolist()

        def points(low: int, high: int) -> Ints:
            batch = self.table.unchanged(high - low)
            index = int(np.searchsorted(ends, low, side="right")) - 1
            while ends[index] < high:
                first, last = max(ends[index], low), min(ends[index + 1], high)
                part = batch[first - low : last - low]
                # A row's number within its block has one digit for each axis.
                numbers = np.arange(first, last) - ends[index]
                for column, axis in reversed(list(zip(*blocks[index], strict=True))):
                    if len(axis) == 1:
                        part[:, column] = axis[0]
                    else:
                        numbers, digits = np.divmod(numbers, len(axis))
                        part[:, column] = axis[digits]
                index += 1
            return batch

        hits, done = np.zeros(ends[-1], dtype=np.bool_), 0
        chunks = self._predict(len(hits), points)
        for index in range(len(blocks)):
            while done < ends[index + 1]:
                chunk = next(chunks)
                hits[done : done + len(chunk)] = chunk
                done += len(chunk)
            yield hits[ends[index] : ends[index + 1]]

    def _predict(self, count: int, points: Callable[[int, int], Ints]) -> Iterator[Bools]:
        """Yield the hits among `count` points, a call at a time. `points` builds each batch."""
        for low, high in self._calls(count):
            part = points(low, high)
            if self.rules is None:
                yield self._ask(part)
            else:
                hits = self.rules.allows(part)
                hits[hits] = self._ask(part[hits]) if hits.any() else False
                yield hits

    def _calls(self, count: int) -> Iterator[tuple[int, int]]:
        """Split so many points between calls, each sized to the time and the rows then left."""
        done = 0
        while done < count:
            self._deadline.check()
            if (left := self.rows_left()) < 1:
                raise OutOfTimeError
            end = done + int(min(self._model.affordable(self._deadline), count - done, left))
            yield done, end
            done = end

    def _ask(self, points: Ints) -> Bools:
        labels = self._model.labels(points, self.row, self.rules)
        codes, distinct = pd.factorize(labels, use_na_sentinel=False)
        return np.array([self._target.includes(plain(label)) for label in distinct])[codes]
