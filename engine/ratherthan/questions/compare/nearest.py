"""Find the real rows that are most like a given one, but get another label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.questions.compare.rows_result import Neighbour
from ratherthan.questions.question import Question
from ratherthan.tables.columns import KEEP, Ordered, plain
from ratherthan.tables.table import Row, Table

FIRST_BATCH, GROWTH = 256, 8
# Distances are added up in blocks that stay in the processor's cache.
BLOCK = 32_768
# Numbers this many standard deviations apart are as far apart as two categories.
FARTHEST = 2


def nearest_rows(
    question: Question, count: int, recorded: Array | None = None
) -> tuple[Neighbour, ...]:
    """Ask the model about ever more distant rows, until `count` allowed ones get the target.

    With each row's `recorded` outcome, only those count that the model gets right.
    """
    model, row, target, table = question.model, question.row, question.target, question.model.table
    distances = _distances(table, row)
    found: list[Neighbour] = []
    for batch in _nearest_first(distances):
        numbers, labels = model.table_labels.of(batch)
        is_right = True if recorded is None else labels == recorded[numbers]
        for at in np.flatnonzero(target.marks(labels) & is_right):
            number = int(numbers[at])
            real = table.row(table.data.iloc[number : number + 1].to_dict("records")[0])
            if model.rulebook.broken(replace(real, origin=number)):
                continue
            differences = sum(a != b for a, b in zip(row.values, real.values, strict=True))
            label, distance = plain(table.data.index[number]), round(float(distances[number]), 4)
            found.append(Neighbour(label, number, plain(labels[at]), differences, distance))
            if len(found) == count:
                return tuple(found)
    return tuple(found)


def _distances(table: Table, row: Row) -> Array:
    """Add up each column's distance, which runs from 0 for equal values to 1."""
    total = np.zeros(len(table.data), dtype=np.float32)
    for column, own, at, seen in zip(
        table.columns, row.values, row.positions, table.sample.T, strict=True
    ):
        seen = seen[seen != KEEP]
        spread = FARTHEST * seen.std() if len(seen) else 0
        for low in range(0, len(total), BLOCK):
            positions = column.positions[low : low + BLOCK]
            if isinstance(column, Ordered) and not column.is_blank(own) and spread:
                steps = np.abs(positions - column.offset(own)) / spread
                total[low : low + BLOCK] += np.maximum(np.minimum(steps, 1), positions == KEEP)
            else:
                total[low : low + BLOCK] += positions != at
    return total


def _nearest_first(distances: Array) -> Iterator[Ints]:
    """Yield ever larger batches of row numbers, without sorting the rows that are not needed."""
    done, size = 0, FIRST_BATCH
    while done < len(distances):
        end = min(done + size, len(distances))
        near = np.flatnonzero(distances <= np.partition(distances, end - 1)[end - 1])
        yield near[np.argsort(distances[near], kind="stable")][done:end]
        done, size = end, size * GROWTH
