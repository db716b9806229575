"""Find which way the model rewards each column across the table, so that advice avoids quirks.

A column's *trend* is the model's mean lead for the target when that column is set to each of a few
values in many of the table's rows: Friedman's partial dependence.
"""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.questions.question import Question
from ratherthan.questions.why.harm import usable_sample
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Target
from ratherthan.search.searcher import Searcher
from ratherthan.tables.columns import Column, Ordered
from ratherthan.tables.table import Row

QUANTILES = 8
MOST_CATEGORIES = 16
FEWEST_ROWS, MOST_ROWS, POINTS_IN_ALL = 8, 48, 12_000
# A column's effect is clear if its trend has this share of the greatest strength.
CLEAR = 0.15
# A direction is rewarded if it gains, on average, this share of the span of its column's trend.
REWARDED = 0.05


class Trend(NamedTuple):
    """The mean lead at some ascending positions of a column."""

    positions: Ints
    leads: Floats
    is_ordered: bool

    @property
    def span(self) -> float:
        return float(np.ptp(self.leads))

    @property
    def strength(self) -> float:
        """The span, less the more that a number's trend goes up and down, as that of noise does."""
        travelled = float(np.abs(np.diff(self.leads)).sum())
        return self.span**3 / travelled**2 if self.is_ordered and travelled else self.span

    def rewarded_direction(self, own: float) -> int:
        """Return 1 or -1 if going up or down from a position is rewarded, or else 0."""
        gains = self.leads - np.interp(own, self.positions, self.leads)
        up, down = (
            float(side.mean()) if len(side) else 0.0
            for side in (gains[self.positions > own], gains[self.positions < own])
        )
        if max(up, down) <= REWARDED * self.span:
            return 0
        return 1 if up > down else -1

    def rewarded_categories(self, own: int) -> Ints:
        """Return the categories that do better than one; than the worst, if it was not tried."""
        start = self.leads[self.positions == own].max(initial=self.leads.min())
        return np.compress(self.leads > start + REWARDED * self.span, self.positions)


_trends: WeakKeyDictionary[Searcher, dict[Target, dict[int, Trend]]] = WeakKeyDictionary()


def trends_for(question: Question, ends_at: float) -> dict[int, Trend] | None:
    """Return the trend of each column that can alter the label; None if that takes too long."""
    kept = _trends.setdefault(question.model.searcher, {})
    if question.target not in kept:
        trends = {}
        for index, trend in _each_trend(question):
            if time.monotonic() > ends_at:
                return None
            trends[index] = trend
        kept[question.target] = trends
    return kept[question.target]


def with_clear_effect(trends: dict[int, Trend]) -> set[int]:
    """Return the columns whose trend is strong enough to outlast a retraining."""
    strongest = max((trend.strength for trend in trends.values()), default=0.0)
    return {index for index, trend in trends.items() if trend.strength >= CLEAR * strongest}


def _each_trend(question: Question) -> Iterator[tuple[int, Trend]]:
    model, table = question.model, question.model.table
    sources = {source for each in model.rulebook.followers for source in each.sources}
    indices = sorted({*model.searcher.columns, *sources})
    grids = {index: _grid(table.columns[index]) for index in indices if table.columns[index].size}
    points_in_all = min(POINTS_IN_ALL, (model.classifier.calls.rows_a_question or math.inf) / 8)
    wanted = np.clip(
        int(points_in_all) // max(sum(map(len, grids.values())), 1), FEWEST_ROWS, MOST_ROWS
    )
    chosen = np.unique(np.linspace(0, len(table.sample) - 1, wanted).astype(np.int64))
    sample, codes = usable_sample(table)
    rows = sample[chosen]
    for index, grid in grids.items():
        points = np.repeat(rows[:, None], len(grid), axis=1)
        points[:, :, index] = grid
        if index in sources:
            for versions, row, number in zip(points, rows, table.sampled_rows[chosen], strict=True):
                _follow_links(question, versions, row, int(number))
        leads = model.searcher.leads(points.reshape(-1, rows.shape[1]), codes, question.target)
        means = leads.reshape(len(rows), -1).mean(axis=0)
        yield index, Trend(grid, means, isinstance(table.columns[index], Ordered))


def _grid(column: Column) -> Ints:
    """Choose the commonest categories; or quantiles of the rows, and of the distinct numbers."""
    if not len(column.weighted):
        return np.unique([0, column.size - 1])
    if not isinstance(column, Ordered):
        commonest = np.argsort(-np.diff(column.weight_before), kind="stable")[:MOST_CATEGORIES]
        return np.sort(column.weighted[commonest])
    shares = (np.arange(QUANTILES) + 0.5) / QUANTILES
    by_rows = column.weight_before.searchsorted(shares) - 1
    by_values = (shares * len(column.weighted)).astype(np.int64)
    return column.weighted[np.union1d(by_rows, by_values)]


def _follow_links(question: Question, versions: Ints, row: Ints, number: int) -> None:
    """Recompute, in place, the columns that follow, in versions of one of the table's rows."""
    columns = question.model.table.columns
    values = tuple(
        c.value(at) if at >= 0 else None for c, at in zip(columns, row.tolist(), strict=True)
    )
    followed = RowRules(question.model.rulebook, Row(values, row, number)).complete(versions)[0]
    np.copyto(versions, followed, where=followed >= 0)
