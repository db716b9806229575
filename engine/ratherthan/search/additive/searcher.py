"""A linear model or naive Bayes, read once for all rows."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import AdditiveScores
from ratherthan.models.table_labels import TableLabels
from ratherthan.search.additive import bisection
from ratherthan.search.additive.bisection import Rulers, Steps, Sums
from ratherthan.search.additive.row_pairs import AdditiveRowPairSearch
from ratherthan.search.additive.search import AdditiveSearch
from ratherthan.search.additive.terms import Term, TermReader, corners_of, samples
from ratherthan.search.compiled import CompiledSearcher
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts
from ratherthan.search.interface import ScorePart, Target
from ratherthan.search.margins import leads_of, margins_of
from ratherthan.search.opaque.row_pairs import RowPairSearch
from ratherthan.search.points import side_by_side
from ratherthan.search.row_pair import RowPair
from ratherthan.search.searcher import ScoreParts, Searcher
from ratherthan.tables.columns import KEEP, Column, Ordered, plain
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.table import Row, Table

if TYPE_CHECKING:
    from ratherthan.search.additive.cells import AdditiveCells

# Margins are scaled to whole numbers of this many bits, which floats still hold exactly.
BITS = 51
# The model itself settles a lead below this share of the scores, as it may compute in float32.
CLEAR_LEAD = 1e-5
# Shares of a row's scores by which the model's sum may differ from ours: in float64, and float32.
ROUNDINGS = (1e-12, 2e-7, CLEAR_LEAD)


class AdditiveSearcher(CompiledSearcher):
    """An additive model as one term for each of the user's columns.

    Raises
    ------
    UnreadableError
        If some column's term cannot be read.
    """

    name = "additive"
    # A change must win by this share of the row's scores. With 0, exact ties go by the tie rule.
    rounding = 0.0

    def __init__(self, form: AdditiveScores, classifier: Classifier, table: Table) -> None:
        super().__init__(form, classifier, table)
        self._reader = TermReader(form, classifier, table)
        self.columns = self._reader.influential()
        terms = self._reader.terms()
        self._first = np.cumsum([0, *(len(term.knots) for term in terms)], dtype=np.int64)
        self._knots = np.concatenate([term.knots for term in terms])
        # Views, so that a long list of scores is held once.
        views = np.split(self._knots, self._first[1:-1])
        self._terms = [replace(term, knots=knots) for knots, term in zip(views, terms, strict=True)]
        self._rulers = _rulers(terms)
        self._measured = {at: term.ruler for at, term in enumerate(terms) if term.ruler}
        bounds = [term.bounds() for term in terms]
        self._first_bound = np.cumsum([0, *map(len, bounds)], dtype=np.int64)
        self._bounds = np.concatenate(bounds)
        self._corners = list(map(corners_of, bounds))
        self._limits = np.array([[0, term.size - 1] for term in terms], dtype=np.int64)
        self._is_listed = np.array([term.is_listed for term in terms])
        self._is_binned = np.array([term.bins is not None for term in terms]) & ~self._is_listed
        self._formulas = np.stack([term.formula() for term in terms], axis=1)
        extremes = map(Term.at, terms, self._corners)
        self._widest = sum(np.ptp(scores, axis=1).max(initial=0) for scores in extremes)
        self._last_scored: tuple[Row, Floats] | None = None
        self._blank_scores: dict[tuple[int, Any], Floats] = {}
        self._steps = _steps(table.columns)

    def after_disagreement(self) -> Searcher | None:
        """First try copies that keep ever further from the boundary, where rounding decides."""
        other = copy.copy(self)
        other.rounding = next((share for share in ROUNDINGS if share > self.rounding), 0.0)
        return other if other.rounding else super().after_disagreement()

    def for_stricter(
        self, classifier: Classifier, factors: Floats | None, labels: TableLabels
    ) -> Searcher:
        stricter = super().for_stricter(classifier, factors, labels)
        if isinstance(stricter, AdditiveSearcher):
            stricter.rounding = self.rounding
        return stricter

    def label(self, row: Row) -> Any:
        decision, parts = self.decision, self.row_scores(row)
        scores = (decision.base + parts.sum(axis=0)) / decision.divisor
        second, best = np.sort(scores)[-2:]
        if best - second > CLEAR_LEAD * (1 + np.abs(parts).sum() + np.abs(decision.base).sum()):
            return self.classes[scores.argmax()]
        return plain(self.classifier.labels(self.table.frame(self.table.unchanged(), row))[0])

    def scores(self, points: Ints) -> Floats:
        """Return the final class scores of each point. KEEP is a blank."""
        blank = (points == KEEP).any(axis=0)
        blanks = self._own_scores(np.where(blank, KEEP, self.table.filled_sample[0]), None)
        return self._summed(points, blanks)

    def leads(self, points: Ints, row: Row, target: Target) -> Floats:
        return leads_of(self._summed(points, self.row_scores(row)), target, self.classes)

    def _summed(self, points: Ints, own_scores: Floats) -> Floats:
        scores = np.tile(self.decision.base, (len(points), 1))
        for term, positions, own in zip(self._terms, points.T, own_scores, strict=True):
            kept = positions == KEEP
            scores[kept] += own
            scores[~kept] += term.at(positions[~kept])
        return scores / self.decision.divisor

    def row_scores(self, row: Row) -> Floats:
        """Return what each of a row's values adds to each class."""
        last = self._last_scored
        if last and last[0] is row:
            return last[1]
        steps = row.positions.astype(np.float64)
        has_formula = ~self._is_listed & ~self._is_binned
        for index in np.flatnonzero((row.positions == KEEP) & has_formula).tolist():
            column, value = self.table.columns[index], row.values[index]
            # A formula also holds between two positions, which spares a call to the pipeline.
            if isinstance(column, Numbers) and KEEP not in column.neighbours(value):
                steps[index] = column.offset(value)
        known = steps != KEEP
        for index, ruler in self._measured.items():
            if known[index]:
                steps[index] = ruler.distances(row.values[index])
        scores = self._scores_outside(row, known)
        knots = self._knots[(self._first[:-1] + row.positions * self._is_listed)[known]]
        (slopes, curves), at = self._formulas[:, known], steps[known, None]
        scores[known] = knots + (slopes + curves * at) * at
        for index in np.flatnonzero(known & self._is_binned).tolist():
            scores[index] = self._terms[index].at(row.positions[index])
        self._last_scored = row, scores
        return scores

    def _scores_outside(self, row: Row, known: Bools) -> Floats:
        """Score the values that only the pipeline can. Empty cells and codes recur, so are kept."""
        outside = [(index, row.values[index]) for index in np.flatnonzero(~known).tolist()]
        if all(each in self._blank_scores for each in outside):
            scores = np.zeros((len(known), len(self.decision.base)))
            for index, value in outside:
                scores[index] = self._blank_scores[index, value]
            return scores
        scores = self._own_scores(np.where(known, row.positions.clip(min=0), KEEP), row)
        for index, value in outside:
            if self.table.columns[index].is_blank(value):
                self._blank_scores[index, value] = scores[index].copy()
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
        columns = enumerate(self.table.columns)
        axes = [samples(column, whole=index in self.columns) for index, column in columns]
        shuffled = list(map(np.random.default_rng(0).permutation, axes))
        return np.concatenate([side_by_side(axes), side_by_side(shuffled)])

    def start_row_pair(self, pair: RowPair, target: Target, deadline: Deadline) -> RowPairSearch:
        if pair.has_links:  # a linked column takes more than two values
            return super().start_row_pair(pair, target, deadline)
        scores = self.row_scores(pair.own), self.row_scores(pair.other)
        return AdditiveRowPairSearch(self.decision, scores, self.classifier, pair, target, deadline)

    def cells(self, search: AdditiveSearch, efforts: Efforts) -> "AdditiveCells":
        from ratherthan.search.additive.cells import AdditiveCells

        return AdditiveCells(search, efforts)

    def score_parts(self, row: Row, positions: Sequence[Ints], most: int) -> ScoreParts:
        groups = {}
        for index, (column, offered) in enumerate(zip(self.table.columns, positions, strict=True)):
            scores = self.column_scores(row, index, offered)
            chosen = np.eye(len(scores), dtype=bool)
            groups[f"What {column.name} adds"] = [
                ScorePart({index: only}, each) for only, each in zip(chosen, scores, strict=True)
            ]
        return groups, self.decision

    def start_box_search(self, row: Row, target: Target, deadline: Deadline) -> AdditiveSearch:
        model = self._sums(row, target), self._steps, self._terms, self._corners
        return AdditiveSearch(*model, self.table, row, deadline)

    def _own_scores(self, positions: Ints, row: Row | None) -> Floats:
        """Return the class scores of the columns whose position is KEEP; zero for the others."""
        kept = positions == KEEP
        if not kept.any():
            return np.zeros((len(kept), len(self.decision.base)))
        return np.where(kept[:, None], self._reader.scores(positions, row), 0.0)

    def _sums(self, row: Row, target: Target) -> Sums:
        margins = margins_of(target, self.classes, self.decision)
        columns = self.table.columns

        def between(scores: Floats) -> Floats:
            return np.ascontiguousarray(scores[..., margins.winners] - scores[..., margins.losers])

        base = between(self.decision.base)
        own = np.where((row.positions == KEEP)[:, None], between(self.row_scores(row)), 0.0)
        largest = self._widest + np.abs(base).max() + np.abs(own).max(axis=1).sum()
        # A power of two changes no digit, so exact ties stay ties.
        scale = 2.0 ** min(BITS - math.frexp(largest)[1], 1000)
        slopes, curves = between(self._formulas) * scale
        magnitude = np.abs(self.row_scores(row)).sum() + np.abs(self.decision.base).sum()
        doubt = int(min(self.rounding * magnitude, largest) * scale)
        sums = Sums(
            start=np.where(
                margins.wins_ties, np.floor(base * scale), np.ceil(base * scale) - 1
            ).astype(np.int64),
            rivals=margins.rivals,
            is_listed=self._is_listed,
            is_binned=self._is_binned,
            first=self._first,
            knots=self._knots,
            first_bound=self._first_bound,
            bounds=self._bounds,
            winners=margins.winners,
            losers=margins.losers,
            scale=scale,
            slopes=slopes,
            curves=curves,
            rulers=self._rulers,
            doubt=2 * doubt,
            own=np.zeros(own.shape, dtype=np.int64),
            own_ranks=np.array([c.own_rank(v) for c, v in zip(columns, row.values, strict=True)]),
            closest=np.array(list(map(_closest, columns, row.values)), dtype=np.int64),
            limits=self._limits,
            among=self._limits[:0],
        )
        actual = bisection.gains(sums, np.arange(len(columns)), row.positions)
        actual += np.rint(own * scale).astype(np.int64)
        start = sums.start + actual.sum(axis=0) - doubt
        # The model says that the row misses. If rounding here says otherwise, the model is right.
        for group in start.reshape(-1, margins.rivals):
            group[group.argmin()] = min(group.min(), -1)
        return sums._replace(start=start, own=actual)


def _closest(column: Column, own: Any) -> int:
    if not isinstance(column, Ordered):
        return KEEP
    return min(max(round(column.offset(own)), 0), column.size - 1)


def _rulers(terms: Sequence[Term]) -> Rulers:
    rulers = [term.ruler for term in terms]
    none = np.zeros(0, np.int64), np.zeros(0)
    bends, numbers = zip(*(ruler.bends() if ruler else none for ruler in rulers), strict=True)
    return Rulers(
        first=np.cumsum([0, *map(len, bends)], dtype=np.int64),
        bends=np.concatenate(bends),
        numbers=np.concatenate(numbers),
        origins=np.array([ruler.origin if ruler else 0.0 for ruler in rulers]),
        units=np.array([ruler.unit if ruler else 1.0 for ruler in rulers]),
        is_narrow=np.array([ruler is not None and ruler.is_narrow for ruler in rulers]),
    )


def _steps(columns: Sequence[Column]) -> Steps:
    edges = []
    for column in columns:
        marked = [column.seen] if column.weighted is column.seen else [column.seen, column.weighted]
        # Merging sorted runs is several times quicker than `np.unique`.
        changes = np.concatenate([[0, column.size], *marked, *(each + 1 for each in marked)])
        changes.sort(kind="stable")
        edges.append(changes[np.diff(changes, prepend=-1) > 0])
    pairs = list(zip(columns, edges, strict=True))
    return Steps(
        np.cumsum([0, *map(len, edges)], dtype=np.int64),
        np.concatenate(edges),
        np.concatenate([column.ranks(positions) for column, positions in pairs]),
        np.concatenate([column.weight_below(positions) for column, positions in pairs]),
    )
