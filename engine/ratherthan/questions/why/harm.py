"""Measure how much each of a row's values counts against the foil, and how firmly a way tips it.

The contrasts say what *could* alter a decision, which near the cut-off is nearly everything. These
measures choose among them. They are averages over the table's rows, so nothing here is a proof.
"""

from collections.abc import Container, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.questions.question import Question
from ratherthan.questions.why.score import Direction
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Box, Change, Target
from ratherthan.search.points import as_points
from ratherthan.search.searcher import Searcher
from ratherthan.tables.columns import KEEP, Column, Ordered
from ratherthan.tables.table import Row, Table

# Each column is tried at so many values, and in so many rows that get the foil.
TRIALS = 12
# Where fewer rows than this get the foil, those that come nearest stand in.
FEWEST_FOIL_ROWS = 12
# A way barely tips if it passes the cut-off by under this share of what the foil's rows mostly do.
BARELY = 0.15


class FoilRows(NamedTuple):
    """Some of the table's rows that get the foil, as points, and their median lead.

    `values` has each column's quantiles among all such rows, so its rows are no real ones.
    """

    rows: Ints
    values: Ints
    usual_lead: float


class Harm(NamedTuple):
    """The lead that a value costs the foil, and what is wrong with the value."""

    size: float
    direction: Direction


_foil_rows: WeakKeyDictionary[Searcher, dict[Target, FoilRows]] = WeakKeyDictionary()


def measure(
    question: Question, rules: RowRules | None, columns: Sequence[int], boxes: Sequence[Box]
) -> tuple[dict[int, Harm], Container[Change]]:
    """Return the harm of each of the columns, and the changes of the boxes that barely tip.

    Harm is the mean of two averages: what the row gains with the values of rows that get the foil,
    and what those rows lose with its value.
    """
    table, foil = question.model.table, _foil_rows_for(question)
    count, trials = len(columns), len(foil.rows)
    tried = table.unchanged(count * trials).reshape(count, trials, -1)
    others = np.tile(foil.rows, (count + 1, 1, 1))
    for at, index in enumerate(columns):
        tried[at, :, index] = foil.values[:, index]
        others[at, :, index] = KEEP
    width = tried.shape[2]
    own = np.concatenate([table.unchanged(), _middles(question, boxes), tried.reshape(-1, width)])
    others = others.reshape(-1, width)
    if rules:
        own = rules.complete(rules.confined(own))[0]
    leads = question.model.searcher.leads(
        np.concatenate([own, others]), question.row, question.target
    )

    start, rooms, gains, rest = np.split(leads, np.cumsum([1, len(boxes), count * trials]))
    gains, rest = gains.reshape(count, trials) - start, rest.reshape(count + 1, trials)
    losses = rest[-1] - rest[:-1]
    harms = {}
    for index, gain, loss in zip(columns, gains, losses, strict=True):
        positions = np.concatenate([foil.values[:, index], foil.rows[:, index]])
        effects = np.concatenate([gain, loss])
        direction = _direction(table.columns[index], question.row.values[index], positions, effects)
        harms[index] = Harm(float(effects.mean()) / foil.usual_lead, direction)
    barely = compress(boxes, rooms < BARELY * foil.usual_lead)
    return harms, {box.change for box in barely}


def _foil_rows_for(question: Question) -> FoilRows:
    searcher, table = question.model.searcher, question.model.table
    kept = _foil_rows.setdefault(searcher, {})
    if question.target not in kept:
        sample, codes = usable_sample(table)
        leads = searcher.leads(sample, codes, question.target)
        order = np.argsort(-leads, kind="stable")[: max((leads > 0).sum(), FEWEST_FOIL_ROWS)]
        spread = ((np.arange(TRIALS) + 0.5) * len(order) / TRIALS).astype(np.int64)
        usual = float(np.median(np.abs(leads[order]))) or 1.0
        rows = sample[np.sort(order)]
        kept[question.target] = FoilRows(rows[spread], np.sort(rows, axis=0)[spread], usual)
    return kept[question.target]


def usable_sample(table: Table) -> tuple[Ints, Row]:
    """Return the table's sample as points that any model accepts, and the row that they keep.

    That row has each column's commonest code. Other empty cells take their column's middle value.
    """
    points, values, positions = table.sample.copy(), [], []
    for index, (column, cells) in enumerate(zip(table.columns, points.T, strict=True)):
        known = np.sort(cells[cells != KEEP])
        middle = int(known[len(known) // 2]) if len(known) else column.ordinary
        sampled = table.data.iloc[table.sampled_rows, index] if column.codes else None
        if sampled is not None and len(codes := sampled[sampled.isin(column.codes)]):
            values.append(column.read(codes.mode().iloc[0]))
            positions.append(KEEP)
        else:
            cells[cells == KEEP] = middle
            values.append(None if middle == KEEP else column.value(middle))
            positions.append(middle)
    return points, Row(tuple(values), np.array(positions, dtype=np.int64))


def _middles(question: Question, boxes: Sequence[Box]) -> Ints:
    """Return a point for each box, with every number at the median of the rows in its range."""
    table = question.model.table

    @cache
    def middle(index: int, low: int, high: int) -> int:
        column = table.columns[index]
        weights = column.weight_below(np.array([low, high + 1]))
        if weights[0] == weights[1]:
            return (low + high) // 2
        return int(column.weighted[column.weight_before.searchsorted(weights.mean()) - 1])

    changes = []
    for (columns, positions), runs in boxes:
        moved = (
            middle(index, *each[0].tolist()) if table.columns[index].is_numeric else position
            for index, position, each in zip(columns, positions, runs, strict=True)
        )
        changes.append(Change(columns, tuple(moved)))
    return as_points(table, changes)


def _direction(column: Column, own: object, positions: Ints, effects: Floats) -> Direction:
    if column.is_blank(own):
        return "empty" if own is None else "code"
    if not isinstance(column, Ordered):
        return "category"
    sides = np.sign(positions - column.offset(own)) * (positions != KEEP)
    return "too low" if effects @ sides > 0 else "too high"
