"""A linear model or naive Bayes, read once for all rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import AdditiveScores
from ratherthan.search.additive import bisection
from ratherthan.search.additive.bisection import Steps, Sums
from ratherthan.search.additive.search import AdditiveSearch
from ratherthan.search.additive.terms import Term, TermReader, corners_of, samples, side_by_side
from ratherthan.search.deadline import Deadline
from ratherthan.search.margins import margins_of
from ratherthan.search.protocol import Target
from ratherthan.tables.columns import KEEP, Column, plain
from ratherthan.tables.table import Row, Table

# Margins are scaled to whole numbers of this many bits, which floats still hold exactly.
BITS = 51


class AdditiveSearcher:
    """An additive model as one term for each of the user's columns.

    Raises
    ------
    UnreadableError
        If some column's term cannot be read.
    """

    def __init__(self, form: AdditiveScores, classifier: Classifier, table: Table) -> None:
        self.decision, self._classifier, self._table = form.decision, classifier, table
        self._reader = TermReader(form, classifier, table)
        self.columns = self._reader.influential()
        terms = self._reader.terms()
        self._first = np.cumsum([0, *(len(term.knots) for term in terms)], dtype=np.int64)
        self._knots = np.concatenate([term.knots for term in terms])
        # Views, so that a long list of scores is held once.
        views = np.split(self._knots, self._first[1:-1])
        self._terms = [Term(knots, term.size) for knots, term in zip(views, terms, strict=True)]
        bounds = [term.bounds() for term in terms]
        self._first_bound = np.cumsum([0, *map(len, bounds)], dtype=np.int64)
        self._bounds = np.concatenate(bounds)
        self._corners = list(map(corners_of, bounds))
        self._limits = np.array([[0, term.size - 1] for term in terms], dtype=np.int64)
        self._widest = sum(np.ptp(term.knots, axis=1).max(initial=0) for term in terms)
        self._steps = _steps(table.columns)

    def label(self, row: Row) -> Any:
        return plain(self._classifier.labels(self._table.frame(self._table.unchanged(), row))[0])

    def scores(self, points: Ints) -> Floats:
        """Return the final class scores of each line of positions. KEEP is a blank."""
        blank = (points == KEEP).any(axis=0)
        blanks = self._own_scores(np.where(blank, KEEP, 0), None)
        scores = np.tile(self.decision.base, (len(points), 1))
        for term, positions, own in zip(self._terms, points.T, blanks, strict=True):
            kept = positions == KEEP
            scores[kept] += own
            scores[~kept] += term.at(positions[~kept])
        return scores / self.decision.divisor

    def row_scores(self, row: Row) -> Floats:
        """Return what each of a row's values adds to each class."""
        scores = self._own_scores(row.positions, row)
        for index in np.flatnonzero(row.positions != KEEP).tolist():
            scores[index] = self._terms[index].at(row.positions[index : index + 1])[0]
        return scores

    def column_scores(self, row: Row, index: int, positions: Ints) -> Floats:
        """Return what one column adds to each class at these positions. KEEP is the row's own."""
        scores = self._terms[index].at(positions[positions != KEEP])
        if len(scores) == len(positions):
            return scores
        own = self.row_scores(row)[index]
        return np.insert(scores, np.flatnonzero(positions == KEEP), own, axis=0)

    def probes(self) -> Ints:
        """Return points that take each column through its range, in and out of step."""
        columns = enumerate(self._table.columns)
        axes = [samples(column, whole=index in self.columns) for index, column in columns]
        shuffled = list(map(np.random.default_rng(0).permutation, axes))
        return np.concatenate([side_by_side(axes), side_by_side(shuffled)])

    def start(self, row: Row, target: Target, deadline: Deadline) -> AdditiveSearch:
        model = self._sums(row, target), self._steps, self._terms, self._corners
        return AdditiveSearch(*model, self._table, row, deadline)

    def _own_scores(self, positions: Ints, row: Row | None) -> Floats:
        """Return the class scores of the columns whose position is KEEP; zero for the others."""
        kept = positions == KEEP
        if not kept.any():
            return np.zeros((len(kept), len(self.decision.base)))
        return np.where(kept[:, None], self._reader.scores(positions, row), 0.0)

    def _sums(self, row: Row, target: Target) -> Sums:
        margins = margins_of(target, self._classifier.classes or [], self.decision)
        columns, terms = self._table.columns, self._terms

        def between(scores: Floats) -> Floats:
            return np.ascontiguousarray(scores[..., margins.winners] - scores[..., margins.losers])

        base, own = between(self.decision.base), between(self._own_scores(row.positions, row))
        largest = self._widest + sum(np.abs(part).max(initial=0) for part in [base, *own])
        # A power of two changes no digit, so exact ties stay ties.
        scale = 2.0 ** min(BITS - math.frexp(largest)[1], 1000)
        slopes = np.zeros_like(own)
        for index, term in enumerate(terms):
            if term.is_straight:
                low, high = between(term.knots)
                slopes[index] = (high - low) * scale / (term.size - 1)
        sums = Sums(
            start=np.where(
                margins.wins_ties, np.floor(base * scale), np.ceil(base * scale) - 1
            ).astype(np.int64),
            need_all=margins.need_all,
            is_straight=np.array([term.is_straight for term in terms]),
            first=self._first,
            knots=self._knots,
            first_bound=self._first_bound,
            bounds=self._bounds,
            winners=margins.winners,
            losers=margins.losers,
            scale=scale,
            slopes=slopes,
            own=np.zeros(own.shape, dtype=np.int64),
            own_ranks=np.array([c.own_rank(v) for c, v in zip(columns, row.values, strict=True)]),
            closest=np.array(list(map(_closest, columns, row.values)), dtype=np.int64),
            limits=self._limits,
            among=self._limits[:0],
        )
        actual = bisection.gains(sums, np.arange(len(columns)), row.positions)
        actual += np.rint(own * scale).astype(np.int64)
        start = sums.start + actual.sum(axis=0)
        # The model says that the row misses. If rounding here says otherwise, the model is right.
        if not margins.need_all:
            start = np.minimum(start, -1)
        elif start.min() >= 0:
            start[start.argmin()] = -1
        return sums._replace(start=start, own=actual)


def _closest(column: Column, own: Any) -> int:
    return column.nearest(np.array([[0, column.size - 1]]), own) if column.is_numeric else KEEP


def _steps(columns: Sequence[Column]) -> Steps:
    edges = []
    for column in columns:
        marked = np.union1d(column.seen, column.weighted)
        changes = np.concatenate([[0, column.size], marked, marked + 1])
        edges.append(np.unique(changes))
    pairs = list(zip(columns, edges, strict=True))
    return Steps(
        np.cumsum([0, *map(len, edges)], dtype=np.int64),
        np.concatenate(edges),
        np.concatenate([column.ranks(positions) for column, positions in pairs]),
        np.concatenate([column.weight_below(positions) for column, positions in pairs]),
    )
